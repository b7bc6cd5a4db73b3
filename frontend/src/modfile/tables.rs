//! The fields of the tables in which gfortran describes derived types at run time.

use std::collections::BTreeMap;
use std::path::Path;

use crate::ast::{Binding, Declaration, DerivedType, GenericName, Statement, StatementKind};
use crate::source::Sources;

/// A translation lists them as the members of a type-bound generic of this name, which no source can have.
pub(super) const TABLE_FIELDS: &str = "_table";

pub(crate) fn table_fields(definition: &DerivedType) -> Option<Vec<String>> {
    definition.bindings.iter().find_map(|binding| match binding {
        Binding::Generic { name: GenericName::Name(name), specifics } if name.text == TABLE_FIELDS => {
            Some(specifics.iter().map(|field| field.text.clone()).collect())
        }
        _ => None,
    })
}

/// The tables of a module's own types, by the types' names. A file that cannot be read has none.
pub fn type_tables(path: &Path) -> BTreeMap<String, Vec<String>> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let file =
        std::fs::read(path).ok().and_then(|bytes| super::from_bytes(&mut Sources::default(), &name, path, &bytes).ok());
    let table = |statement: &Statement| {
        let StatementKind::Declaration(declaration) = &statement.kind else { return None };
        let Declaration::DerivedType(definition) = &**declaration else { return None };
        Some((definition.name.text.clone(), table_fields(definition)?))
    };
    file.iter().flat_map(|file| &file.scope.body).filter_map(table).collect()
}
