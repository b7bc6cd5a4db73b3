//! Turns what was collected about a name into an entity.

mod bindings;
mod data;
mod initial;
mod procedures;
mod records;
mod storage;
mod types;
mod variables;

use super::names::{Entity, Source, SymbolId};
use super::{Analyzer, Result};
use crate::ast::Attribute;

pub(super) use initial::Runs;
pub(super) use records::RecordState;

impl<'a> Analyzer<'a> {
    pub(super) fn declare_entity(&mut self, symbol: SymbolId) -> Result<Entity<'a>> {
        match self[symbol].source.clone() {
            Source::Object(attributes) if attributes.has(&Attribute::Intrinsic) => {
                Ok(Entity::Intrinsic(self[symbol].name.text.as_str().into()))
            }
            Source::Object(attributes) => self.declare_object(symbol, &attributes),
            Source::Definition(procedure, linkage) => {
                Ok(Entity::Procedure(self.declare_interface(procedure, linkage, Some(symbol))))
            }
            Source::Record(definition) => Ok(Entity::Record(self.declare_record(symbol, definition))),
            Source::Generic(_) => Ok(Entity::Generic),
            Source::Enumerator { value, previous } => self.declare_enumerator(symbol, value, previous),
            Source::Given => unreachable!("such a symbol is resolved as it is made"),
        }
    }
}
