//! The hosts' module files, as syntax trees of the declarations in them. Each is first turned into Fortran text.

mod flang;
mod gfortran;
mod tables;

use std::path::{Path, PathBuf};

pub(crate) use self::tables::table_fields;
pub use self::tables::type_tables;
use crate::source::{OpenMpMode, SourceOptions, Sources};
use crate::{Diagnostic, ast, parse};

/// What a module file declares. Its procedures have declarations but no executable statements.
#[derive(Debug)]
pub struct ModuleFile {
    /// gfortran copies into a module file what the module takes from others. These are those parts, one for each
    /// module of origin and in order of dependence. A USE in this file means them, and not the whole modules.
    /// An entity is the same wherever its module and name are the same.
    pub excerpts: Vec<(ast::Name, ast::Scope)>,
    pub name: ast::Name,
    pub scope: ast::Scope,
    pub host: Host,
}

/// What a submodule sees beyond its file.
#[derive(Debug, PartialEq)]
pub enum Host {
    /// It is a module, or its file repeats all that it sees, as gfortran's do.
    Nothing,
    Ancestor,
    Parent(ast::Name),
}

/// Joins the names of an ancestor module and a submodule into one Fortran name.
pub const SUBMODULE_MARK: &str = "$$";

/// Fortran for the excerpts and then the module.
#[derive(Default)]
struct Translation {
    text: Vec<u8>,
    /// The module and name of each entity that the text could not express.
    opaque: Vec<(String, String)>,
}

const DAMAGED: &str = "a damaged module file";

/// Reads the first `name.mod` in `dirs`, if there is one. Spans in the result lie in a file added to `sources`.
pub fn read(sources: &mut Sources, name: &ast::Name, dirs: &[PathBuf]) -> Result<Option<ModuleFile>, Diagnostic> {
    let file_name = format!("{}.mod", name.text);
    let Some(path) = dirs.iter().map(|dir| dir.join(&file_name)).find(|path| path.is_file()) else { return Ok(None) };
    let bytes = std::fs::read(&path)
        .map_err(|error| Diagnostic::error(name.span, format!("cannot read `{}`: {error}", path.display())))?;
    from_bytes(sources, &name.text, &path, &bytes)
        .map(Some)
        .map_err(|problem| Diagnostic::unsupported(name.span, format!("{problem}, `{}`", path.display())))
}

/// Reads the contents of the file of the module `name`. The error completes "not supported: ".
pub fn from_bytes(sources: &mut Sources, name: &str, path: &Path, bytes: &[u8]) -> Result<ModuleFile, String> {
    let Translation { text, opaque } = if gfortran::wrote(bytes) {
        gfortran::translate(bytes, &name.replace(SUBMODULE_MARK, "."))?
    } else {
        flang::translate(bytes)?
    };
    let file = sources.add(path, text);
    let parsed = parse::parse(sources, file, &SourceOptions { openmp: OpenMpMode::On, ..SourceOptions::default() });
    if let Some(fault) = parsed.diagnostics.iter().find(|diagnostic| diagnostic.is_fatal()) {
        let line = sources.locate(fault.span).line;
        return Err(format!("the declaration on line {line} of a module file"));
    }
    let mut host = Host::Nothing;
    let modules = parsed.file.units.into_iter().filter_map(|unit| match unit {
        ast::Unit::Module { name, scope } => Some((name, scope)),
        ast::Unit::Submodule { name, ancestor, parent, scope } => {
            host = parent.map_or(Host::Ancestor, Host::Parent);
            Some((submodule_name(&ancestor, &name), scope))
        }
        _ => None,
    });
    let mut excerpts: Vec<_> = modules.collect();
    for (module, scope) in &mut excerpts {
        let own = opaque.iter().filter(|(owner, _)| *owner == module.text);
        scope.body.extend(own.map(|(_, text)| refusal(ast::Name { text: text.clone(), span: module.span })));
    }
    let (name, scope) = excerpts.pop().filter(|(found, _)| found.text == name).ok_or(DAMAGED)?;
    Ok(ModuleFile { excerpts, name, scope, host })
}

pub fn submodule_name(ancestor: &ast::Name, name: &ast::Name) -> ast::Name {
    ast::Name { text: format!("{}{SUBMODULE_MARK}{}", ancestor.text, name.text), span: name.span }
}

/// Declares a name that only the host can use.
fn refusal(name: ast::Name) -> ast::Statement {
    let span = name.span;
    let entity = ast::Entity { name, shape: None, coarray: false, length: None, initializer: None, span };
    let attributes = vec![ast::Attribute::Unsupported("this kind of entity in a module file")];
    let declaration = ast::Declaration::Entities(ast::Entities { type_spec: None, attributes, entities: vec![entity] });
    ast::Statement { label: None, kind: declaration.into(), span }
}
