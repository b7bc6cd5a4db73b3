//! Expressions. Operators, conversions and elemental calls apply element by element and broadcast scalars.

use super::{ArrayFunction, Elemental, Inquiry, ProcId, Reduction, Type, Value, VarId};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub rank: u8,
    pub span: Span,
}

impl Expr {
    pub fn as_constant(&self) -> Option<&Value> {
        if let ExprKind::Constant(value) = &self.kind { Some(value) } else { None }
    }

    pub fn as_integer(&self) -> Option<i64> {
        self.as_constant()?.as_integer()
    }

    pub fn as_designator(&self) -> Option<&Designator> {
        if let ExprKind::Designator(designator) = &self.kind { Some(designator) } else { None }
    }

    /// The variable, if the expression is all of one.
    pub fn as_variable(&self) -> Option<VarId> {
        self.as_designator().filter(|designator| designator.path.is_empty()).map(|designator| designator.base)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `NULL()` is `Value::Null`, with the type and rank of the pointer that receives it.
    Constant(Value),
    Designator(Designator),
    /// The operand has the expression's type.
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have the expression's type, except that an exponent may be an integer of any kind.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Both operands have one type. Characters compare as if padded with blanks.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// To the expression's type: between any two numeric types, or between kinds of logical.
    Convert(Box<Expr>),
    Call(Box<Call>),
    /// Arguments in the order that each variant documents. KIND arguments are gone: see `ty`.
    Elemental(Elemental, Vec<Expr>),
    Inquiry(Inquiry, Vec<Expr>),
    Reduce(Box<Reduce>),
    /// One slot per documented argument; `None` where an optional one is left out.
    ArrayFunction(ArrayFunction, Vec<Option<Expr>>),
    /// Items have the expression's type. Characters are padded or cut to `length` if it is given.
    Array {
        items: Vec<ArrayItem>,
        length: Option<Box<Expr>>,
    },
    /// One value per component, with defaults filled in. Each is assigned to its component,
    /// or pointer-assigned to a pointer. `Value::Null` leaves an allocatable unallocated.
    Structure(Vec<Expr>),
    /// A procedure as an actual argument or a pointer's target.
    Procedure(ProcId),
    /// A statement function: evaluates the bindings, gives each to its scalar temporary, then yields `value`.
    /// The temporaries are among the procedure's variables.
    Let {
        bindings: Vec<(VarId, Expr)>,
        value: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    /// Makes a value of a variable, and bars reassociation.
    Parentheses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Concatenate,
    And,
    Or,
    Eqv,
    Neqv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A variable or a part of one. Pointers and allocatables on the way are followed implicitly.
#[derive(Clone, Debug, PartialEq)]
pub struct Designator {
    pub base: VarId,
    pub path: Vec<Selector>,
}

/// Subscripts and substring bounds are integers of any kind.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// Applies to the variable or component just before it.
    Subscripts(Vec<Subscript>),
    /// Indexes the record's components. An inherited component is reached through the parent component.
    Component(usize),
    Substring {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
    },
    RealPart,
    ImaginaryPart,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subscript {
    Index(Expr),
    Triplet {
        lower: Option<Expr>,
        upper: Option<Expr>,
        stride: Option<Expr>,
    },
    /// An integer array of rank one.
    Vector(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Direct(ProcId),
    /// A dummy procedure or a procedure pointer.
    Indirect(Designator),
    Bound(Box<super::Dispatch>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Callee,
    /// Describes the callee; for a direct call it is the callee.
    pub interface: ProcId,
    /// With an explicit interface one per dummy, `None` where it is left out.
    pub arguments: Vec<Option<Expr>>,
}

/// `dim` is a scalar integer, not always constant. `mask` is a logical scalar or conforms to `array`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduce {
    pub op: Reduction,
    pub array: Expr,
    pub dim: Option<Expr>,
    pub mask: Option<Expr>,
    /// What FINDLOC looks for. It has the type of `array`.
    pub value: Option<Expr>,
    pub back: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArrayItem {
    /// Of any rank.
    Value(Expr),
    /// The counter is a temporary among the procedure's variables.
    Loop { range: Box<LoopRange>, items: Vec<ArrayItem> },
}

/// The counter is a scalar integer variable, and the three expressions have its type.
#[derive(Clone, Debug, PartialEq)]
pub struct LoopRange {
    pub counter: VarId,
    pub start: Expr,
    pub end: Expr,
    pub step: Expr,
}
