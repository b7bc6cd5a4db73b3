//! Type-bound procedures.

use super::{Access, GenericName, Name};

#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    Specific(SpecificBinding),
    Generic { name: GenericName, specifics: Vec<Name> },
    Final(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpecificBinding {
    pub name: Name,
    /// For a deferred binding, its interface.
    pub procedure: Name,
    pub passing: Passing,
    pub is_deferred: bool,
    pub is_overridable: bool,
    pub access: Option<Access>,
}

/// Which dummy receives the object through which a procedure is called.
#[derive(Clone, Debug, PartialEq)]
pub enum Passing {
    First,
    Named(Name),
    Nothing,
}
