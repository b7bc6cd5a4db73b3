//! Frees a loop of the variables whose values follow from its counter.
//!
//! ```text
//! do i = 1, n               do i = 1, n
//!   y(k) = x(i)      =>       y(k + (i - 1)*inc) = x(i)
//!   k = k + inc             k = k + max(n, 0)*inc
//! ```
//!
//! A variable that is only wanted for its last value, such as an inner DO variable, is assigned after the loop.

use fhoist_dialects::loops::{Expr, Loop, Op, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;

use crate::Pass;
use crate::analysis::effects::{Effects, assigned_in, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{count_reads, has_jump, has_unit_step, length, runs};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{assign, rename, when};

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::InnerFirst, &mut rewrite);
}

fn rewrite(cx: &mut Context, original: &Loop, span: Span, live_after: &Vars) -> Option<Vec<Stmt>> {
    let effects = Effects::of(&original.body);
    let has_fixed_bounds = !effects.changes(&original.start, &cx.facts) && !effects.changes(&original.end, &cx.facts);
    if has_jump(&original.body) || !has_unit_step(original) || !has_fixed_bounds {
        return None;
    }
    let scalars = Scalars::of(original, live_after);
    let is_invariant =
        |value: &Expr, cx: &Context| !effects.changes(value, &cx.facts) && !value.mentions(original.counter);
    let (mut changed, mut after) = (original.clone(), Vec::new());
    for &var in &scalars.carried {
        let total = increment(var, &original.body).filter(|total| is_invariant(total, cx) && !can_trap(total));
        let Some(total) = total else {
            if cx.facts.locals[var].ty.scalar.is_integer() {
                cx.passed_over(Pass::Induction, span, &Obstacle::Uneven(var));
            }
            continue;
        };
        let (value, inside) = (cx.read(var), cx.copy_of(var));
        let advanced = |count: Expr| &value + count.convert(value.scalar()) * &total;
        rename(&mut changed.body, &[(var, inside)].into_iter().collect());
        changed.body.insert(0, assign(inside, advanced(original.index() - &original.start), span));
        after.push(assign(var, advanced(length(original)), span));
        cx.applied(Pass::Induction, span, format!("`{}` is computed from the loop counter", cx.facts.locals[var].name));
    }
    for &var in &scalars.last {
        let Some(last) = last_value(var, original, &effects, cx) else { continue };
        rename(&mut changed.body, &[(var, cx.copy_of(var))].into_iter().collect());
        after.extend(when(runs(original), vec![last], span));
        cx.applied(
            Pass::Induction,
            span,
            format!("`{}` gets its last value after the loop", cx.facts.locals[var].name),
        );
    }
    (!after.is_empty()).then(|| [vec![changed.at(span)], after].concat())
}

/// What each iteration adds to an integer that it only ever adds to, unconditionally.
fn increment(var: VarId, body: &[Stmt]) -> Option<Expr> {
    let mut total: Option<Expr> = None;
    for stmt in body.iter().filter(|stmt| assigned_in(std::slice::from_ref(stmt)).contains(&var)) {
        let StmtKind::Assign(_, value) = &stmt.kind else { return None };
        let amount = added_to(value, var).filter(|_| value.scalar().is_integer())?;
        total = Some(total.map_or(amount.clone(), |total| total + amount));
    }
    total
}

fn added_to(value: &Expr, var: VarId) -> Option<Expr> {
    match value.as_op() {
        Some((Op::Add, [left, right])) => {
            added_to(left, var).map(|amount| amount + right).or_else(|| Some(added_to(right, var)? + left))
        }
        Some((Op::Sub, [left, right])) => Some(added_to(left, var)? - right),
        _ => (value.as_var() == Some(var)).then(|| Expr::number(value.ty(), 0)),
    }
}

/// A statement that gives the variable the value it has after the last iteration, if that needs only the counter.
fn last_value(var: VarId, outer: &Loop, effects: &Effects, cx: &Context) -> Option<Stmt> {
    let mut assigning = outer.body.iter().filter(|stmt| assigned_in(std::slice::from_ref(stmt)).contains(&var));
    let mut last = assigning.next_back()?.clone();
    let is_fixed = |expr: &Expr| !effects.changes(expr, &cx.facts);
    if let StmtKind::Assign(_, value) = &mut last.kind {
        let is_known = is_fixed(value);
        *value = value.with_value(outer.counter, &outer.end);
        return is_known.then_some(last);
    }
    // What this step leaves after an inner loop: an assignment under conditions that no iteration changes.
    let mut stmt = &last;
    while let StmtKind::If { condition, then, otherwise } = &stmt.kind {
        let ([only], []) = (&then[..], &otherwise[..]) else { return None };
        stmt = is_fixed(condition).then_some(only)?;
    }
    let is_known = matches!(&stmt.kind, StmtKind::Assign(_, value) if is_fixed(value));
    let is_same_each_time = count_reads(std::slice::from_ref(&last), outer.counter) == 0 && assigning.next().is_none();
    (is_known && is_same_each_time).then_some(last)
}
