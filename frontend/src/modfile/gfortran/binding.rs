//! Type-bound procedures as Fortran statements.

use super::symbol::{Symbol, Symbols};
use super::tree::Node;
use super::writer::Writer;
use crate::modfile::tables::TABLE_FIELDS;

/// A type numbers its operators as a module lists them, but with a gap before assignment.
const ASSIGNMENT: u32 = 26;

/// No scope has this name, so a call of a binding to it is left to the host.
const UNKNOWN: &str = "_unknown";

fn intrinsic_generic(number: u32) -> Option<String> {
    match number {
        ASSIGNMENT => Some("assignment(=)".to_owned()),
        _ => super::INTRINSIC_OPERATORS.get(number as usize).map(|spelling| format!("operator({spelling})")),
    }
}

/// The type that gfortran has made for the table of `symbol`. Its field `_def_init` points to an object of that type.
fn table_type<'a>(symbols: &'a Symbols<'a>, symbol: &Symbol) -> Option<&'a Symbol<'a>> {
    let describes = |table: &Symbol| {
        let initial = table.components.iter().find(|field| field.name == "_def_init")?;
        let described = symbols.get(&initial.object.type_spec.at(1)?.number()?)?;
        Some(described.name == symbol.name && described.module == symbol.module)
    };
    symbols.values().find(|table| table.object.attributes.has("VTYPE") && describes(table) == Some(true))
}

impl<'a> Writer<'a> {
    /// What follows the CONTAINS of a type.
    pub fn bindings(&mut self, symbol: &'a Symbol<'a>) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        if let Some(table) = table_type(self.symbols, symbol) {
            let fields: Vec<_> = table.components.iter().map(|field| field.name).collect();
            lines.push(format!("generic :: {TABLE_FIELDS} => {}", fields.join(", ")));
        }
        let [finalizers, named, defined, intrinsic] = symbol.type_bound.list()? else {
            return symbol.type_bound.is_empty().then_some(lines);
        };
        lines.extend((!finalizers.is_empty()).then(|| "final :: _final".to_owned()));
        for entry in named.list()? {
            lines.push(self.binding(entry.at(0)?.quoted()?, entry.at(1)?)?);
        }
        for entry in defined.list()? {
            lines.push(self.binding(&format!("operator(.{}.)", entry.at(0)?.quoted()?), entry.at(1)?)?);
        }
        for entry in intrinsic.list()? {
            lines.push(self.binding(&intrinsic_generic(entry.at(0)?.number()?)?, entry.at(1)?)?);
        }
        Some(lines)
    }

    /// `(access overriding passing genericity ppc 'passed-dummy' position target)`.
    fn binding(&mut self, name: &str, binding: &Node) -> Option<String> {
        let target = binding.at(7)?;
        if binding.at(3)?.word()? == "GENERIC" {
            let specifics: Vec<_> = target.list()?.iter().filter_map(Node::quoted).collect();
            return Some(format!("generic :: {name} => {}", specifics.join(", ")));
        }
        let procedure = self.refer(target.number()?).unwrap_or_else(|| UNKNOWN.to_owned());
        let access = if binding.at(0)?.word()? == "PRIVATE" { "private" } else { "public" };
        let attributes = format!("{access}, {}", super::symbol::passing(binding)?);
        Some(match binding.at(1)?.word()? {
            "DEFERRED" => format!("procedure({procedure}), deferred, {attributes} :: {name}"),
            "NON_OVERRIDABLE" => format!("procedure, non_overridable, {attributes} :: {name} => {procedure}"),
            _ => format!("procedure, {attributes} :: {name} => {procedure}"),
        })
    }
}
