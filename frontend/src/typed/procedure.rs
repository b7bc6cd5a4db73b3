//! Procedures and their interfaces.

use super::{Block, ModuleId, ProcId, Unsupported, VarId};
use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Several entries may name one external procedure: its definition and each scope's declaration of it.
    External,
    Module(ModuleId),
    Internal {
        host: ProcId,
    },
    /// Only an interface: abstract, or that of a dummy procedure or a procedure pointer.
    Interface,
    /// The main program, which is outside the subset.
    Main,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: String,
    pub span: Span,
    pub linkage: Linkage,
    /// BIND(C) calling conventions apply.
    pub bind_c: bool,
    /// The binding label, which replaces the mangled name.
    pub binding: Option<String>,
    /// When false `dummies` is empty, and each call's actual arguments decide what is passed.
    pub explicit_interface: bool,
    /// In order, without the `*` of alternate returns.
    pub dummies: Vec<VarId>,
    /// Present for a function. Its bounds and length may refer to `dummies`.
    pub result: Option<VarId>,
    pub alternate_returns: bool,
    pub pure: bool,
    pub elemental: bool,
    pub recursive: bool,
    /// PRIVATE in its module.
    pub private: bool,
    /// Present when this file defines the procedure.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Every variable of the procedure's own scope, with dummies, result and temporaries. Each comes
    /// after those that its bounds and length refer to. Constructs list their own.
    pub variables: Vec<VarId>,
    pub statements: Block,
    pub internals: Vec<ProcId>,
    /// Every declaration and statement of this procedure that is outside the subset.
    pub unsupported: Vec<Unsupported>,
    /// The END statement.
    pub end: Span,
}
