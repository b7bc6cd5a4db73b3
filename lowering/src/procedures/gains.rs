//! What a procedure's loops would gain if some of its expressions were constants. It is only an estimate.

use std::fmt;

use fhoist_dialects::loops::{Expr, ExprKind, Locals, Procedure, Stmt, StmtKind, Storage, VarId};
use rustc_hash::FxHashMap;

use super::outline::SHORT;
use crate::analysis::shape::{accesses_of, is_loop};

/// An expression of a procedure, and its value in some calls.
pub type Fact = (Expr, Expr);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gain {
    ShortLoop,
    /// One that lies within another loop.
    ShortInnerLoop,
    Test,
    Callee,
    Subscript,
}

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ShortLoop | Self::ShortInnerLoop => "a short loop has a constant length",
            Self::Test => "a test in a loop is settled",
            Self::Callee => "the procedure that a loop calls is known",
            Self::Subscript => "a local array has constant subscripts",
        })
    }
}

pub fn value_of<'a>(expr: &Expr, facts: &'a [Fact]) -> Option<&'a Expr> {
    facts.iter().find(|(known, _)| known == expr).map(|(_, value)| value)
}

pub fn is_constant(value: &Expr) -> bool {
    matches!(value.kind(), ExprKind::Int(_) | ExprKind::Procedure(_))
}

pub fn is_short(length: &Expr) -> bool {
    length.as_int().is_some_and(|length| (2..=SHORT).contains(&length))
}

/// One for each place that gains.
pub fn gains(procedure: &Procedure, facts: &[Fact]) -> Vec<Gain> {
    let mut estimate =
        Estimate { locals: &procedure.locals, facts, constants: FxHashMap::default(), gains: Vec::new() };
    if !facts.is_empty() {
        estimate.block(&procedure.body, false);
    }
    estimate.gains
}

struct Estimate<'a> {
    locals: &'a Locals,
    facts: &'a [Fact],
    /// A variable is taken to keep the last value that the facts gave it.
    constants: FxHashMap<VarId, Expr>,
    gains: Vec<Gain>,
}

impl Estimate<'_> {
    /// The constant that the facts make of an expression.
    fn settled(&self, expr: &Expr) -> Option<Expr> {
        let known = |part: &Expr| value_of(part, self.facts).or_else(|| self.constants.get(&part.as_var()?)).cloned();
        Some(expr.replace(&mut |part| known(part))).filter(|value| value != expr && is_constant(value))
    }

    fn block(&mut self, block: &[Stmt], in_loop: bool) {
        for stmt in block {
            self.gains.extend(self.gain(stmt, in_loop));
            if let StmtKind::Assign(var, value) = &stmt.kind {
                match self.settled(value) {
                    Some(constant) => self.constants.insert(*var, constant),
                    None => self.constants.remove(var),
                };
            }
            stmt.blocks().for_each(|inner| self.block(inner, in_loop || is_loop(stmt)));
        }
    }

    fn gain(&self, stmt: &Stmt, in_loop: bool) -> Option<Gain> {
        match &stmt.kind {
            StmtKind::Loop(inner) => {
                let gain = if in_loop { Gain::ShortInnerLoop } else { Gain::ShortLoop };
                self.settled(&(&inner.end - &inner.start + 1)).filter(is_short).map(|_| gain)
            }
            _ if !in_loop => None,
            StmtKind::If { condition, .. } => self.settled(condition).map(|_| Gain::Test),
            StmtKind::Call(call) => self.settled(&call.callee).map(|_| Gain::Callee),
            _ => {
                let mut gain = None;
                accesses_of(stmt, &mut |access, _| {
                    let is_local =
                        matches!(self.locals[access.object()].storage, Storage::Stack { .. } | Storage::Scratch);
                    if is_local && matches!(&access.subscripts[..], [only] if self.settled(only).is_some()) {
                        gain = Some(Gain::Subscript);
                    }
                });
                gain
            }
        }
    }
}
