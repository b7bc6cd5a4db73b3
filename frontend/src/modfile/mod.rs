//! The hosts' module files, as syntax trees of the declarations in them.

use std::path::PathBuf;

use crate::source::Sources;
use crate::{Diagnostic, ast};

/// What a module file declares. Its procedures have declarations but no executable statements.
#[derive(Debug)]
pub struct ModuleFile {
    /// gfortran copies into a module file what the module takes from others. These are those parts, one for each
    /// module of origin and in order of dependence. A USE in this file means them, and not the whole modules.
    /// An entity is the same wherever its module and name are the same.
    pub excerpts: Vec<(ast::Name, ast::Scope)>,
    pub name: ast::Name,
    pub scope: ast::Scope,
}

/// Reads the first `name.mod` in `dirs`, if there is one. Spans in the result lie in a file added to `sources`.
pub fn read(_sources: &mut Sources, name: &ast::Name, _dirs: &[PathBuf]) -> Result<Option<ModuleFile>, Diagnostic> {
    Err(Diagnostic::unsupported(name.span, "module files"))
}
