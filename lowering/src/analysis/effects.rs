//! What a piece of code changes.

use fhoist_dialects::loops::{Access, Expr, ExprKind, Hazard, Loop, ObjectId, Op, Reach, Stmt, StmtKind, visit_stmts};
use rustc_hash::FxHashSet;

use super::alias::Facts;
use super::failure::visit_survivors;
use super::liveness::Vars;

#[derive(Debug, Default)]
pub struct Effects {
    /// Loop counters included.
    pub assigned: Vars,
    /// One store for each view and offset that is stored to.
    pub stores: Vec<Access>,
    /// Objects that calls write, or whose storage is reserved or released.
    replaced: FxHashSet<ObjectId>,
    calls_anything: bool,
}

impl Effects {
    /// What a failure inside the block changes is left out, since no other code sees it.
    pub fn of(block: &[Stmt]) -> Self {
        let mut effects = Self::default();
        let mut stored = FxHashSet::default();
        visit_survivors(block, &mut |stmt| {
            effects.assigned.extend(assigned_by(stmt));
            match &stmt.kind {
                StmtKind::Store(access, _) if stored.insert((&access.view, access.offset, access.ty, access.role)) => {
                    effects.stores.push(access.clone());
                }
                StmtKind::Call(call) => {
                    effects.replaced.extend(&call.writes);
                    effects.calls_anything |= call.reach == Reach::Anything;
                }
                StmtKind::Reserve(object, _) | StmtKind::Release(object) => effects.replaced.extend([object]),
                _ => {}
            }
        });
        effects
    }

    pub fn of_stmt(stmt: &Stmt) -> Self {
        Self::of(std::slice::from_ref(stmt))
    }

    /// What differs from one iteration to the next.
    pub fn of_loop(outer: &Loop) -> Self {
        let mut effects = Self::of(&outer.body);
        effects.assigned.insert(outer.counter);
        effects
    }

    /// Whether the expression can be evaluated once, in front of the code, even where that would not evaluate it.
    pub fn is_invariant(&self, expr: &Expr, facts: &Facts) -> bool {
        !can_trap(expr) && !self.changes(expr, facts)
    }

    /// Whether the expression's value may differ after the code has run, or while it runs.
    pub fn changes(&self, expr: &Expr, facts: &Facts) -> bool {
        expr.any(&mut |part| self.changes_node(part, facts))
    }

    /// As `changes`, leaving the node's operands aside.
    pub fn changes_node(&self, expr: &Expr, facts: &Facts) -> bool {
        match expr.kind() {
            ExprKind::Var(var) => self.assigned.contains(var),
            ExprKind::Address(object) => self.moves(*object, facts),
            ExprKind::Load(access) => self.overwrites(access, facts),
            _ => false,
        }
    }

    /// Whether the access may name another place after the code has run.
    pub fn redirects(&self, access: &Access, facts: &Facts) -> bool {
        access.operands().any(|operand| self.changes(operand, facts))
    }

    pub fn overwrites(&self, access: &Access, facts: &Facts) -> bool {
        let object = &facts.locals[access.object()];
        !object.read_only
            && (self.calls_anything && object.visible_to_calls
                || self.replaced.iter().any(|&other| facts.objects_overlap(other, access.object()))
                || self.stores.iter().any(|store| facts.may_alias(store, access)))
    }

    /// Whether the other code changes anything that this code changes.
    pub fn meets(&self, other: &Self, facts: &Facts) -> bool {
        !self.assigned.is_disjoint(&other.assigned)
            || !self.replaced.is_disjoint(&other.replaced)
            || other.stores.iter().any(|store| self.overwrites(store, facts))
    }

    fn moves(&self, object: ObjectId, facts: &Facts) -> bool {
        !facts.locals[object].always_present && self.replaced.contains(&object)
    }
}

/// The variables that a statement itself assigns.
pub fn assigned_by(stmt: &Stmt) -> &[fhoist_dialects::loops::VarId] {
    match &stmt.kind {
        StmtKind::Assign(var, _) => std::slice::from_ref(var),
        StmtKind::Loop(inner) => std::slice::from_ref(&inner.counter),
        StmtKind::Call(call) => &call.results,
        _ => &[],
    }
}

pub fn assigned_in(block: &[Stmt]) -> Vars {
    let mut assigned = Vars::default();
    visit_stmts(block, &mut |stmt| assigned.extend(assigned_by(stmt)));
    assigned
}

/// Whether it is unsafe to evaluate the expression where the source does not. Signalling NaNs are left aside.
pub fn can_trap(expr: &Expr) -> bool {
    let can_raise = |part: &Expr| part.hazard().is_some_and(|hazard| hazard != Hazard::Signalling);
    expr.any(&mut |part| part.as_load().is_some() || is_unsafe_division(part) || can_raise(part))
}

pub fn is_unsafe_division(expr: &Expr) -> bool {
    matches!(expr.as_op(), Some((Op::Div | Op::Rem | Op::Modulo, [_, divisor]))
        if expr.scalar().is_integer() && divisor.as_int().is_none_or(|divisor| divisor == 0 || divisor == -1))
}
