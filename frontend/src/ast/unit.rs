//! Program units.

use super::{Bind, Block, Name, TypeSpec};
use crate::Span;

/// A source file, with what it includes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    Module {
        name: Name,
        scope: Scope,
    },
    Procedure(Box<Procedure>),
    Program {
        name: Option<Name>,
        scope: Scope,
    },
    /// `submodule (ancestor:parent) name`.
    Submodule {
        name: Name,
        ancestor: Name,
        parent: Option<Name>,
        scope: Scope,
    },
    BlockData {
        name: Option<Name>,
        scope: Scope,
    },
}

/// The inside of a program unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Declarations and executable statements, in source order.
    pub body: Block,
    /// What follows CONTAINS.
    pub procedures: Vec<Procedure>,
    /// The first statement. It is empty for a main program with no PROGRAM statement.
    pub header: Span,
    pub contains: Option<Span>,
    /// The END statement.
    pub end: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Procedure {
    pub kind: ProcedureKind,
    pub name: Name,
    pub prefixes: Vec<Prefix>,
    /// The type before FUNCTION.
    pub type_spec: Option<TypeSpec>,
    pub dummies: Vec<Dummy>,
    pub result: Option<Name>,
    pub bind: Option<Bind>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcedureKind {
    Subroutine,
    Function,
    /// `module procedure name`, whose interface is elsewhere.
    Separate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Elemental,
    Impure,
    Module,
    NonRecursive,
    Pure,
    Recursive,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dummy {
    Name(Name),
    /// `*`.
    AlternateReturn(Span),
}

impl Unit {
    pub fn scope(&self) -> &Scope {
        match self {
            Unit::Procedure(procedure) => &procedure.scope,
            Unit::Module { scope, .. }
            | Unit::Program { scope, .. }
            | Unit::Submodule { scope, .. }
            | Unit::BlockData { scope, .. } => scope,
        }
    }
}

impl Scope {
    /// From the first statement to the END statement.
    pub fn span(&self) -> Span {
        self.header.to(self.end)
    }
}
