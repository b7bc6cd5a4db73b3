//! The grammar of single statements. It reads bytes and not tokens, because fixed form does not part its words.

mod action;
mod binding;
mod construct;
mod declaration;
mod directive;
mod entity;
mod expression;
mod header;
mod io;
mod literal;
mod token;
mod types;
mod unsupported;

use chumsky::extra::SimpleState;
use chumsky::prelude::*;

pub use self::expression::intrinsic_operator;
pub use self::literal::dotted_name;
use self::token::{Reading, Rule, whole};
use super::depth;
use super::piece::Piece;
use crate::Diagnostic;
use crate::source::{Form, Language, SourceStatement};

/// Where a statement stands, which settles what `real function f(n)` or `module procedures` is in fixed form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    TopLevel,
    /// After CONTAINS, or in an interface block.
    Procedures,
    /// After the CONTAINS of a type.
    Bindings,
    Body,
}

pub struct Grammar<'a> {
    form: Form,
    top_level: Rule<'a, Piece>,
    procedures: Rule<'a, Piece>,
    bindings: Rule<'a, Piece>,
    body: Rule<'a, Piece>,
    openmp: Rule<'a, Piece>,
    vendor: Rule<'a, Piece>,
}

impl<'a> Grammar<'a> {
    pub fn new(form: Form) -> Self {
        let parts = expression::Parts::new();
        let assignment = action::assignment(&parts);
        let action = action::keyword_statement(&parts);
        let statement = whole(vec![
            assignment.clone().map(Piece::Statement).boxed(),
            construct::statement(&parts, whole(vec![assignment, action.clone()])),
            action.map(Piece::Statement).boxed(),
            declaration::statement(&parts),
            unsupported::specification(&parts),
        ]);
        let unit = header::unit();
        let procedure = header::procedure(&parts);
        let binding = binding::statement();
        Self {
            form,
            top_level: whole(vec![unit.clone(), procedure.clone(), statement.clone()]),
            procedures: whole(vec![procedure.clone(), statement.clone(), unit.clone()]),
            bindings: whole(vec![binding.clone(), statement.clone()]),
            // Misplaced statements parse too, so that the error can say that they are misplaced.
            body: whole(vec![statement, procedure, unit, binding]),
            openmp: directive::openmp(&parts),
            vendor: directive::vendor(),
        }
    }

    pub fn parse(&self, statement: &'a SourceStatement, context: Context) -> Result<Piece, Diagnostic> {
        depth::check(&statement.text).map_err(|problem| Diagnostic::limit(statement.whole(), problem))?;
        let rule = match (statement.language, context) {
            (Language::OpenMp, _) => &self.openmp,
            (Language::Vendor, _) => &self.vendor,
            (Language::Fortran, Context::TopLevel) => &self.top_level,
            (Language::Fortran, Context::Procedures) => &self.procedures,
            (Language::Fortran, Context::Bindings) => &self.bindings,
            (Language::Fortran, Context::Body) => &self.body,
        };
        let mut reading = SimpleState(Reading::new(statement, self.form));
        rule.parse_with_state(&statement.text, &mut reading).into_output().ok_or_else(|| reading.error())
    }
}
