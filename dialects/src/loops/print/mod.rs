//! The loop IR as text, for `--emit=loops` and for remarks.

mod expr;
mod stmt;

use std::fmt::{self, Display, Formatter};

use self::expr::{ExprPrinter, Style};
use super::spelling::FIRST_LINE;
use super::{Access, Expr, Global, Locals, Module, Procedure, Scalar, Stmt, Type};

impl Locals {
    /// An expression much as the source would write it: plain names, and no integer conversions.
    pub fn show(&self, expr: &Expr) -> String {
        ExprPrinter::new(self, Style::Source).expr(expr)
    }

    /// A reference much as the source would write it, such as `a(i + 1, j)`.
    pub fn show_access(&self, access: &Access) -> String {
        ExprPrinter::new(self, Style::Source).access(access)
    }

    /// An expression with nothing left out.
    pub fn dump(&self, expr: &Expr) -> String {
        ExprPrinter::new(self, Style::exact(self)).expr(expr)
    }

    /// Statements with nothing left out, one to a line.
    pub fn dump_block(&self, block: &[Stmt]) -> String {
        stmt::block_text(self, block)
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{FIRST_LINE}")?;
        self.globals.iter().try_for_each(|global| writeln!(f, "{global}"))?;
        self.procedures
            .iter()
            .try_for_each(|procedure| write!(f, "\n{}", stmt::procedure_text(procedure, &self.globals)))
    }
}

impl Display for Global {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let keyword = if self.constant { "constant" } else { "global" };
        write!(f, "{keyword} @{}: {}, {} bytes, aligned {}", self.symbol, word(self.linkage), self.bytes, self.align)?;
        if !self.initial.is_empty() {
            write!(f, ", starts {}", hex::encode(&self.initial))?;
        }
        self.addresses.iter().try_for_each(|(offset, symbol)| write!(f, ", @{symbol} at {offset}"))
    }
}

impl Display for Procedure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&stmt::procedure_text(self, &[]))
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&word(self))
    }
}

/// `f64`, `f64x4`, or `f64x2s` if scalable.
impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.scalar)?;
        if self.is_vector() {
            write!(f, "x{}{}", self.lanes.count, if self.lanes.scalable { "s" } else { "" })?;
        }
        Ok(())
    }
}

/// The name of an enum's variant, in lower case.
fn word(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
