//! All that the front end makes of one file.

use crate::source::{Form, Sources};
use crate::{Diagnostic, FileId, ast, typed};

/// A file with no error in it, though parts of it may be outside the subset.
pub struct Analyzed {
    pub sources: Sources,
    pub file: FileId,
    pub form: Form,
    pub syntax: ast::File,
    pub program: typed::Program,
    pub diagnostics: Vec<Diagnostic>,
}
