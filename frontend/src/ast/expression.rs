//! Expressions and designators.

use super::{Label, Name, TypeSpec};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `kind` is the suffix after `_`: an `Integer` or a `Name`. The same holds for the other literals.
    Integer {
        digits: String,
        kind: Option<Box<Expr>>,
    },
    /// `text` suits `str::parse`: its exponent letter is always `e`.
    Real {
        text: String,
        exponent: ExponentLetter,
        kind: Option<Box<Expr>>,
    },
    Logical {
        value: bool,
        kind: Option<Box<Expr>>,
    },
    Character {
        bytes: Vec<u8>,
        kind: Option<Box<Expr>>,
    },
    /// `z'ff'`, `o'17'` or `b'01'`.
    Boz {
        radix: u32,
        digits: String,
    },
    /// `(1.0, -2.0)`.
    Complex(Box<Expr>, Box<Expr>),
    Name(Name),
    /// `base(arguments)`: an element, section, substring, function call or structure constructor.
    Apply {
        base: Box<Expr>,
        arguments: Vec<Argument>,
    },
    /// `base%name`.
    Component {
        base: Box<Expr>,
        name: Name,
    },
    Parenthesized(Box<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    /// `[type :: items]` or `(/ items /)`.
    Constructor {
        type_spec: Option<Box<TypeSpec>>,
        items: Vec<Expr>,
    },
    /// Only among the items of a constructor or the objects of DATA.
    ImpliedDo(Box<ImpliedDo>),
    /// A coindexed object, a Hollerith constant, `%val(x)` and the like, with the expressions inside it.
    Unsupported {
        construct: &'static str,
        operands: Vec<Expr>,
    },
}

/// `E` also stands for a literal with no exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExponentLetter {
    E,
    D,
    Q,
}

#[derive(Clone, Debug, PartialEq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    /// `.name.`, without the dots.
    Defined(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Concatenate,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    Equivalent,
    /// `.neqv.` and `.xor.`.
    NotEquivalent,
    /// `.name.`, without the dots.
    Defined(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub keyword: Option<Name>,
    pub value: ArgumentValue,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArgumentValue {
    Expr(Expr),
    Range(Box<Range>),
    /// `*10`.
    AlternateReturn(Label),
    /// A lone `*`, as in `unit=*`.
    Star,
}

/// `lower:upper:stride`.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub lower: Option<Expr>,
    pub upper: Option<Expr>,
    pub stride: Option<Expr>,
}

/// `(items, variable = start, end, step)`.
#[derive(Clone, Debug, PartialEq)]
pub struct ImpliedDo {
    pub items: Vec<Expr>,
    pub type_spec: Option<TypeSpec>,
    pub control: Counter,
}

/// `variable = start, end, step` in a DO, or `variable = start:end:step` in a concurrent header.
#[derive(Clone, Debug, PartialEq)]
pub struct Counter {
    pub variable: Name,
    pub start: Expr,
    pub end: Expr,
    pub step: Option<Expr>,
}
