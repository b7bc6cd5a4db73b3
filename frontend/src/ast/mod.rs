//! The syntax tree. It knows no symbols, so `a(i)` is not yet an array element or a call.

mod binding;
mod declaration;
mod directive;
mod expression;
mod io;
mod names;
mod statement;
mod unit;
mod walk;

pub use binding::*;
pub use declaration::*;
pub use directive::*;
pub use expression::*;
pub use io::*;
pub use statement::*;
pub use unit::*;

use crate::Span;

/// An identifier, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A statement label, where it is defined or used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub value: u32,
    pub span: Span,
}
