//! Comparisons of strings that no loop can change are made once, in front of the loops. In a loop they would be calls.

use fhoist_dialects::loops::{Comparison, Storage};
use typed::ArrayFunction;

use crate::build::*;

/// The code that goes in front of an open loop.
pub struct Preamble {
    /// The number of variables that were there before the loop.
    older_variables: usize,
    code: Vec<Stmt>,
}

/// The operand of a TRIM, which means nothing to a comparison, since that pads with blanks.
pub fn untrimmed(expr: &typed::Expr) -> &typed::Expr {
    match &expr.kind {
        typed::ExprKind::ArrayFunction(ArrayFunction::Trim, arguments) => arguments[0].as_ref().unwrap_or(expr),
        _ => expr,
    }
}

impl Builder<'_> {
    pub fn with_preamble(&mut self, build_loop: impl FnOnce(&mut Self)) {
        let start = self.code.statements.len();
        self.code.loops.preambles.push(Preamble { older_variables: self.code.locals.vars.len(), code: Vec::new() });
        build_loop(self);
        let preamble = self.code.loops.preambles.pop().expect("it was pushed above");
        self.code.statements.splice(start..start, preamble.code);
    }

    /// For code that may move to a procedure of its own.
    pub fn without_preambles(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.code.loops.preambles);
        build(self);
        self.code.loops.preambles = outer;
    }

    pub(super) fn compare_text_once(&mut self, comparison: Comparison, left: &Reference, right: &Reference) -> Expr {
        let suits = |preamble: &Preamble| [left, right].iter().all(|text| self.is_fixed_before(text, preamble));
        let Some(outermost) = self.code.loops.preambles.iter().position(suits) else {
            return self.compare_text(comparison, left, right);
        };
        let (code, holds) = self.detached(|b| {
            let holds = b.compare_text(comparison, left, right);
            b.code.variable_with("matches", &holds)
        });
        self.code.loops.preambles[outermost].code.extend(code);
        holds
    }

    /// Whether the string is a constant or a whole argument that cannot change, and can be read in front of the loop.
    fn is_fixed_before(&self, text: &Reference, preamble: &Preamble) -> bool {
        let is_older = |value: &Expr| {
            value
                .as_var()
                .is_some_and(|var| (var.0 as usize) < preamble.older_variables && self.code.settled.contains(&var))
        };
        let object = &self.code.locals[text.object()];
        let is_whole = match object.storage {
            Storage::Global(global) => text.length().as_int() == Some(self.output.module[global].bytes as i64),
            _ => is_older(&text.view.base) && is_older(&text.length()),
        };
        object.read_only
            && object.always_present
            && text.picks.is_empty()
            && text.offset.as_int() == Some(0)
            && is_whole
    }
}
