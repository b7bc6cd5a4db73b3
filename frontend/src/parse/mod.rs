//! Statements to a syntax tree. `grammar` parses one statement at a time, so that an error spoils only its own
//! statement, and `nest` builds constructs and program units from the pieces. chumsky stays inside.

mod depth;
mod grammar;
mod nest;
mod piece;

use crate::source::{SourceOptions, Sources, read_statements};
use crate::{Diagnostic, FileId, ast, limits};

/// The tree is complete only if no diagnostic is fatal.
#[derive(Debug, Default)]
pub struct Parsed {
    pub file: ast::File,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses `file`, and adds the files that it includes to `sources`.
pub fn parse(sources: &mut Sources, file: FileId, options: &SourceOptions) -> Parsed {
    let mut diagnostics = Vec::new();
    let statements = read_statements(sources, file, options, &mut diagnostics);
    let file = nest::file(&statements, options, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| (!diagnostic.past_limit, !diagnostic.is_fatal(), diagnostic.span));
    diagnostics.truncate(limits::ERRORS);
    Parsed { file, diagnostics }
}
