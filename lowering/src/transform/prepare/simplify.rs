//! Forward substitution: constants, copies and index arithmetic replace the variables that hold them, so that later
//! steps see subscripts in terms of loop counters.
//!
//! ```text
//! ip = i + 1
//! if (ip > n) ip = 1    =>    b(i) = a(select(i + 1 > n, 1, i + 1))
//! b(i) = a(ip)
//! ```

use std::ops::Range;
use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Comparison, Expr, ExprKind, LabelId, Loop, Op, Scalar, Stmt, StmtKind, VarId, visit_stmts,
};
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::effects::{assigned_by, assigned_in, can_trap};
use crate::analysis::liveness::{Vars, add_reads};
use crate::analysis::place::constant_at;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{constant_length, operations, visit_accesses};
use crate::transform::context::Context;
use crate::transform::edit::assign;

/// A larger expression stays in its variable, so that substitution cannot snowball.
const MAX_OPERATIONS: usize = 24;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let mut simplifier = Simplifier { cx, known: Known::default(), counters: Vec::new(), unclamped: Vec::new() };
    simplifier.block(body);
}

/// The values of variables at the place being visited.
#[derive(Default)]
struct Known {
    values: FxHashMap<VarId, Expr>,
    /// The same, for values that are not substituted. They still show that a second variable is a copy.
    kept: FxHashMap<VarId, Expr>,
    holders: FxHashMap<Expr, VarId>,
    /// The variables whose values mention a variable.
    users: FxHashMap<VarId, Vec<VarId>>,
    /// The variables in the order that they became known.
    log: Vec<VarId>,
}

impl Known {
    fn learn(&mut self, var: VarId, value: Expr, is_substituted: bool) {
        value.visit(&mut |part| {
            part.as_var().into_iter().for_each(|used| self.users.entry(used).or_default().push(var))
        });
        self.log.push(var);
        if is_substituted {
            self.values.insert(var, value);
        } else {
            self.holders.insert(value.clone(), var);
            self.kept.insert(var, value);
        }
    }

    fn holder(&self, value: &Expr) -> Option<Expr> {
        let var = self.holders.get(value).filter(|var| self.kept.get(var) == Some(value))?;
        Some(Expr::var(*var, value.ty()))
    }

    fn drop_value(&mut self, var: VarId) {
        self.values.remove(&var);
        self.kept.remove(&var);
    }

    fn forget(&mut self, var: VarId) {
        self.drop_value(var);
        self.users.remove(&var).unwrap_or_default().into_iter().for_each(|user| self.drop_value(user));
    }

    fn forget_since(&mut self, mark: usize) {
        self.log.split_off(mark.min(self.log.len())).into_iter().for_each(|var| self.drop_value(var));
    }
}

struct Simplifier<'a, 'b> {
    cx: &'a mut Context<'b>,
    known: Known,
    counters: Vec<VarId>,
    /// The extents whose values hold only inside the loops being visited.
    unclamped: Vec<VarId>,
}

impl Simplifier<'_, '_> {
    fn block(&mut self, block: &mut Vec<Stmt>) {
        if !self.counters.is_empty() {
            self.select_subscripts(block);
        }
        let mut tangles = tangles(block).into_iter().peekable();
        let mut tangle_mark = self.known.log.len();
        let mut pending = std::mem::take(block);
        for position in 0..pending.len() {
            if let Some(tangle) = tangles.next_if(|tangle| tangle.start == position) {
                self.forget_assigned(&pending[tangle]);
                tangle_mark = self.known.log.len();
            }
            if matches!(pending[position].kind, StmtKind::Label(_)) {
                self.known.forget_since(tangle_mark);
            }
            let span = pending[position].span;
            self.stmt(std::mem::replace(&mut pending[position], StmtKind::Unreachable.at(span)), block);
        }
    }

    fn scoped(&mut self, block: &mut Vec<Stmt>) {
        let mark = self.known.log.len();
        self.block(block);
        self.known.forget_since(mark);
    }

    fn forget_assigned(&mut self, block: &[Stmt]) {
        assigned_in(block).into_iter().for_each(|var| self.known.forget(var));
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        if matches!(stmt.kind, StmtKind::While { .. }) {
            self.forget_assigned(std::slice::from_ref(&stmt));
        }
        match &mut stmt.kind {
            StmtKind::Store(access, value) => (*access, *value) = (self.access(access), self.expr(value)),
            // Too long a value would hide from the subscripts that use it how it moves with the inner counter.
            StmtKind::Assign(_, value) if is_index_arithmetic(value) => {
                *value = Some(self.expr(value)).filter(is_index_arithmetic).unwrap_or_else(|| value.clone())
            }
            _ => stmt.map_operands(&mut |operand| self.expr(operand)),
        }
        assigned_by(&stmt).iter().for_each(|&var| self.known.forget(var));
        match &mut stmt.kind {
            StmtKind::Assign(var, value) if value.as_var() == Some(*var) => return,
            StmtKind::Assign(var, value)
                if (is_simple(value) || is_index_arithmetic(value)) && !value.mentions(*var) =>
            {
                *value = self.known.holder(value).unwrap_or_else(|| value.clone());
                self.known.learn(*var, value.clone(), self.is_worth_substituting(value));
            }
            StmtKind::If { condition, then, otherwise } if condition.as_int().is_some() => {
                let taken = if condition.as_int() == Some(0) { otherwise } else { then };
                if !taken.iter().any(|inner| matches!(inner.kind, StmtKind::Label(_))) {
                    self.cx.applied(Pass::Simplify, stmt.span, "the condition is known, so only one branch is kept");
                    self.block(taken);
                    return out.append(taken);
                }
                stmt.blocks_mut().for_each(|inner| self.scoped(inner));
            }
            StmtKind::Loop(inner) if constant_length(inner) == Some(0) => return,
            StmtKind::Loop(inner) => {
                self.forget_assigned(&inner.body);
                let outer_extents = self.unclamped.len();
                inner.end = self.plain_upper_bound(inner).unwrap_or_else(|| inner.end.clone());
                self.unclamp_bounds(inner);
                self.counters.push(inner.counter);
                self.scoped(&mut inner.body);
                self.counters.pop();
                self.unclamped.drain(outer_extents..).for_each(|extent| _ = self.known.values.remove(&extent));
            }
            _ => stmt.blocks_mut().for_each(|inner| self.scoped(inner)),
        }
        out.push(stmt);
    }

    /// UBOUND is zero for an empty dimension. A loop that is empty then either way can end at the lower bound plus the
    /// extent, less one.
    fn plain_upper_bound(&self, inner: &Loop) -> Option<Expr> {
        let definition = |poly: Poly| {
            let [(monomial, 1)] = poly.terms() else { return None };
            let [unknown] = &monomial[..] else { return None };
            Some((unknown.as_var().and_then(|var| self.known.kept.get(&var)).unwrap_or(unknown).clone(), poly.constant))
        };
        let (named, outside) = definition(Poly::of(&inner.end))?;
        let (bound, inside) = definition(Poly::of(&named))?;
        let (Op::Select, [is_empty, zero, upper]) = bound.as_op()? else { return None };
        let (Op::Compare(Comparison::Eq), [extent, none]) = is_empty.as_op()? else { return None };
        let (shift, if_empty) = (i64::try_from(outside + inside).ok()?, Poly::difference(upper, extent).as_constant()?);
        let is_same = [zero, none].iter().all(|zero| zero.as_int() == Some(0))
            && inner.start.as_int()? > if_empty.max(0).checked_add(shift)?;
        is_same.then(|| upper.convert(Scalar::I64) + shift)
    }

    /// An extent is `max(x, 0)`. A loop that is empty when the extent is zero can use `x`, in its bounds and its body,
    /// which shows how the extents of an array and of its sections are related.
    fn unclamp_bounds(&mut self, inner: &mut Loop) {
        let outer_extents = self.unclamped.len();
        while let (start, end) = (Poly::of(&inner.start), Poly::of(&inner.end))
            && let ([(monomial, -1)], []) | ([], [(monomial, 1)]) = (start.terms(), end.terms())
            && let [extent] = &monomial[..]
            && end.constant < start.constant
            && let Some((Op::Max, [unclamped, zero])) =
                extent.as_var().and_then(|var| self.known.kept.get(&var)).unwrap_or(extent).as_op()
            && zero.as_int() == Some(0)
        {
            if start.terms().is_empty() {
                inner.end = unclamped.convert(Scalar::I64) + end.constant as i64;
            } else {
                inner.start = Expr::index(start.constant as i64) - unclamped.convert(Scalar::I64);
            }

            let (unclamped, Some(extent)) = (unclamped.clone(), extent.as_var()) else { continue };
            for earlier in &self.unclamped[outer_extents..] {
                self.known.values.entry(*earlier).and_modify(|value| *value = value.with_value(extent, &unclamped));
            }
            self.known.values.insert(extent, unclamped);
            self.unclamped.push(extent);
        }
    }

    fn expr(&self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Var(var) => self.known.values.get(var).unwrap_or(expr).clone(),
            ExprKind::Load(access) => {
                let access = self.access(access);
                constant_at(&access, &self.cx.facts.locals, self.cx.globals).unwrap_or_else(|| Expr::load(access))
            }
            _ => {
                let expr = expr.map(&mut |operand| self.expr(operand));
                if self.cx.machine.rounds { expr } else { without_rounding(&expr).unwrap_or(expr) }
            }
        }
    }

    /// Views take only constants and copies, so that they stay small and equal to each other.
    fn access(&self, access: &Access) -> Access {
        let simple = |part: &Expr| {
            let var = part.as_var().filter(|var| !self.unclamped.contains(var))?;
            self.known.values.get(&var).filter(|value| is_simple(value)).cloned()
        };
        let view = access.view.map(&mut |operand| operand.replace(&mut |part| simple(part)));
        Access {
            view: if view == *access.view { access.view.clone() } else { Rc::new(view) },
            subscripts: access.subscripts.iter().map(|subscript| self.expr(subscript)).collect(),
            mask: access.mask.as_ref().map(|mask| self.expr(mask)),
            ..*access
        }
        .folded()
    }

    fn is_worth_substituting(&self, value: &Expr) -> bool {
        let is_linear = |part: &Expr| match part.as_op() {
            Some((Op::Mul, operands)) => operands.iter().any(|operand| operand.as_int().is_some()),
            Some((Op::Select, _)) => !self.counters.is_empty(),
            Some((op, _)) => matches!(op, Op::Add | Op::Sub | Op::Neg | Op::Convert),
            None => true,
        };
        is_simple(value)
            || !value.any(&mut |part| !is_linear(part))
            || self.counters.iter().any(|&counter| value.mentions(counter))
    }

    /// Turns conditionals that only choose subscripts into selections, which can then be substituted.
    fn select_subscripts(&mut self, block: &mut Vec<Stmt>) {
        if !block.iter().any(|stmt| matches!(stmt.kind, StmtKind::If { .. })) {
            return;
        }
        let mut in_subscripts = Vars::default();
        visit_accesses(block, &mut |access, _| {
            access.subscripts.iter().for_each(|index| add_reads(index, &mut in_subscripts))
        });
        let chooses = |stmt: &Stmt| {
            matches!(&stmt.kind, StmtKind::Assign(var, value)
                if in_subscripts.contains(var) && is_index_arithmetic(value) && !can_trap(value))
        };
        for stmt in std::mem::take(block) {
            match &stmt.kind {
                StmtKind::If { condition, then, otherwise } if stmt.blocks().flatten().all(chooses) => {
                    let condition = self.cx.bind("choice", condition.clone(), block, stmt.span);
                    block.extend(selections(&condition, then, otherwise));
                }
                _ => block.push(stmt),
            }
        }
    }
}

/// FLOOR or CEILING by truncation and a test, for a machine on which rounding is a call.
fn without_rounding(expr: &Expr) -> Option<Expr> {
    let (Op::Convert, [rounded]) = expr.as_op().filter(|_| expr.scalar().is_integer())? else { return None };
    let (comparison, correction, value) = match rounded.as_op()? {
        (Op::Floor, [value]) => (Comparison::Lt, Op::Sub, value),
        (Op::Ceil, [value]) => (Comparison::Gt, Op::Add, value),
        _ => return None,
    };
    let whole = value.convert(expr.scalar());
    let is_past = value.compare(comparison, &whole.convert(value.scalar()));
    (operations(value) <= MAX_OPERATIONS).then(|| whole.binary(correction, &is_past.convert(expr.scalar())))
}

/// Assignments with the effect of a conditional whose arms only assign.
fn selections(condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Vec<Stmt> {
    let parts = |stmt: &Stmt| {
        if let StmtKind::Assign(var, value) = &stmt.kind { Some((*var, value.clone(), stmt.span)) } else { None }
    };
    let (then, otherwise): (Vec<_>, Vec<_>) =
        (then.iter().filter_map(parts).collect(), otherwise.iter().filter_map(parts).collect());
    if then.iter().map(|part| part.0).eq(otherwise.iter().map(|part| part.0)) {
        let both = then.iter().zip(&otherwise);
        return both
            .map(|((var, first, span), (_, second, _))| assign(*var, condition.select(first, second), *span))
            .collect();
    }
    let arm = |parts: Vec<(VarId, Expr, _)>, condition: Expr| {
        parts
            .into_iter()
            .map(move |(var, value, span)| assign(var, condition.select(&value, &Expr::var(var, value.ty())), span))
    };
    arm(then, condition.clone()).chain(arm(otherwise, condition.not())).collect()
}

/// A constant, a variable, or one of them widened or narrowed.
fn is_simple(value: &Expr) -> bool {
    match value.kind() {
        ExprKind::Op(Op::Convert, operands) => {
            value.scalar().is_integer() && operands[0].scalar().is_integer() && is_simple(&operands[0])
        }
        ExprKind::Op(..) | ExprKind::Load(_) | ExprKind::Address(_) => false,
        _ => true,
    }
}

fn is_index_arithmetic(value: &Expr) -> bool {
    let is_other = |part: &Expr| {
        part.as_load().is_some()
            || part.ty().is_vector()
            || !(part.scalar().is_integer() || part.scalar() == Scalar::Bool)
    };
    !value.any(&mut |part| is_other(part)) && operations(value) <= MAX_OPERATIONS
}

/// The stretches of the list within which control may jump, in order.
fn tangles(block: &[Stmt]) -> Vec<Range<usize>> {
    let labelled = |(position, stmt): (usize, &Stmt)| {
        if let StmtKind::Label(label) = stmt.kind { Some((label, position..position + 1)) } else { None }
    };
    let mut ranges: FxHashMap<LabelId, Range<usize>> = block.iter().enumerate().filter_map(labelled).collect();
    if ranges.is_empty() {
        return Vec::new();
    }
    for position in 0..block.len() {
        visit_stmts(&block[position..=position], &mut |stmt| {
            if let StmtKind::Goto(label) = &stmt.kind
                && let Some(range) = ranges.get_mut(label)
            {
                *range = range.start.min(position)..range.end.max(position + 1);
            }
        });
    }
    let mut ranges: Vec<_> = ranges.into_values().collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    ranges
}
