//! Takes out of a nest what a switch turns off, as in `if (debug) write (*, *) i, u(i)`.
//!
//! The nest tests each switch once, before it does anything else. If one is on, the host's own code runs instead.

use super::profit::{Heat, heat};
use super::references::{Reference, References};
use crate::Span;
use crate::typed::*;

/// A loop without the branches that only the host compiles.
pub struct Pruned {
    /// Conditions that the loop does not change. While all are false, none of those branches runs.
    switches: Vec<Expr>,
    pub statement: Stmt,
}

impl Pruned {
    /// The loop, after a RETURN at `span` that is taken if any switch is on.
    pub fn behind_switches(self, span: Span) -> impl Iterator<Item = Stmt> {
        let either = |left: Expr, right: Expr| Expr {
            ty: left.ty,
            rank: 0,
            span,
            kind: ExprKind::Binary(BinaryOp::Or, Box::new(left), Box::new(right)),
        };
        let leave = vec![Stmt { kind: StmtKind::Return(None), span }];
        let arms = self.switches.into_iter().reduce(either).map(|any| (any, leave)).into_iter().collect();
        [Stmt { kind: StmtKind::If { arms, otherwise: Vec::new() }, span: self.statement.span }, self.statement]
            .into_iter()
    }
}

struct Pruner<'a> {
    program: &'a Program,
    whole: References<'a>,
    switches: Vec<Expr>,
}

/// `None` also if a switch that is on would cost some inner nest its speed, or if the loop is there only to print.
pub fn prune(program: &Program, original: &Stmt) -> Option<Pruned> {
    matches!(original.kind, StmtKind::Loop(_)).then_some(())?;
    let whole = References::of(program, std::slice::from_ref(original));
    let mut pruner = Pruner { program, whole, switches: Vec::new() };
    let statement = pruner.statement(original)?;
    let rest = References::of(program, std::slice::from_ref(&statement));
    let may_change_switches = rest.synchronizes || rest.calls.iter().any(|&(callee, _)| !program[callee].pure);
    (!pruner.switches.is_empty() && !may_change_switches && computes_on_arrays(&statement))
        .then_some(Pruned { switches: pruner.switches, statement })
}

fn needs_host(statement: &Stmt) -> bool {
    let mut found = false;
    statement.walk(&mut |inner| found |= matches!(inner.kind, StmtKind::Unsupported { .. } | StmtKind::Runtime(_)));
    found
}

fn computes_on_arrays(statement: &Stmt) -> bool {
    let is_subscripted = |part: &Designator| part.path.iter().any(|step| matches!(step, Selector::Subscripts(_)));
    let mut found = false;
    statement.walk(&mut |inner| {
        for operand in inner.expressions().into_iter().filter(|_| matches!(inner.kind, StmtKind::Assign(_))) {
            operand.walk(&mut |part| found |= part.as_designator().is_some_and(is_subscripted));
        }
    });
    found
}

impl Pruner<'_> {
    fn statement(&mut self, original: &Stmt) -> Option<Stmt> {
        if !needs_host(original) {
            return (heat(self.program, original) != Heat::Hot).then(|| original.clone());
        }
        let mut pruned = original.clone();
        match &mut pruned.kind {
            StmtKind::Unsupported { .. } | StmtKind::Runtime(_) => return None,
            StmtKind::If { arms, otherwise } => {
                arms.retain(|(condition, body)| !(body.iter().any(needs_host) && self.take_switch(condition)));
                if arms.is_empty() {
                    pruned.kind = StmtKind::Block { variables: Vec::new(), body: std::mem::take(otherwise) };
                }
            }
            _ => {}
        }
        for nested in pruned.blocks_mut().into_iter().flatten() {
            *nested = self.statement(nested)?;
        }
        Some(pruned)
    }

    /// Notes a steady condition without which `condition` is false, if there is one.
    fn take_switch(&mut self, condition: &Expr) -> bool {
        match &condition.kind {
            ExprKind::Constant(Value::Logical(true)) => false,
            _ if self.is_steady(condition) => {
                self.switches.push(condition.clone());
                true
            }
            ExprKind::Binary(BinaryOp::And, left, right) => self.take_switch(left) || self.take_switch(right),
            ExprKind::Unary(UnaryOp::Parentheses, inner) => self.take_switch(inner),
            _ => false,
        }
    }

    /// Whether it has one value throughout the loop, and can be evaluated where the source would not evaluate it.
    fn is_steady(&self, expr: &Expr) -> bool {
        matches!(expr.ty, Type::Integer(_) | Type::Logical(_))
            && match &expr.kind {
                ExprKind::Constant(_) => true,
                ExprKind::Designator(designator) => self.is_steady_variable(designator),
                ExprKind::Unary(..)
                | ExprKind::Convert(_)
                | ExprKind::Compare(..)
                | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                    expr.children().into_iter().all(|operand| self.is_steady(operand))
                }
                _ => false,
            }
    }

    fn is_steady_variable(&self, designator: &Designator) -> bool {
        let variable = &self.program[designator.base];
        let is_plain =
            |(declared, _): (&Declared, _)| declared.rank() == 0 && declared.indirection == Indirection::Direct;
        designator.entities(self.program).into_iter().all(is_plain)
            && !matches!(variable.storage, Storage::Associate | Storage::Dummy(Dummy { optional: true, .. }))
            && !variable.target
            && !self.whole.is_inner(designator.base)
            && !self.whole.variables.iter().any(|other| other.written && self.may_overlap(other, designator))
    }

    fn may_overlap(&self, written: &Reference, switch: &Designator) -> bool {
        let variable = &self.program[written.base];
        match (variable.storage, self.program[switch.base].storage) {
            _ if written.base == switch.base => written.path.iter().zip(&switch.path).all(|(a, b)| a == b),
            (Storage::Group { group, .. }, Storage::Group { group: other, .. }) => group == other,
            (Storage::Associate, _) => !matches!(variable.declared.ty, Type::Real(_) | Type::Complex(_)),
            _ => false,
        }
    }
}
