//! Statements to a syntax tree. chumsky stays inside.

use crate::source::{SourceOptions, Sources};
use crate::{Diagnostic, FileId, ast};

/// The tree is complete only if no diagnostic is fatal.
#[derive(Debug, Default)]
pub struct Parsed {
    pub file: ast::File,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses `file`, and adds the files that it includes to `sources`.
pub fn parse(_sources: &mut Sources, file: FileId, _options: &SourceOptions) -> Parsed {
    let span = crate::Span { file, start: 0, end: 0 };
    Parsed { file: ast::File::default(), diagnostics: vec![Diagnostic::unsupported(span, "parsing")] }
}
