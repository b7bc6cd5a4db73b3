//! Runs a loop without its reallocations once its arrays have their final shapes, so that their addresses and bounds
//! are read once, and its array statements can fuse.
//!
//! ```text
//! do j = 1, m                          j = 1
//!   if (shape differs) reallocate w    do while (j <= m .and. shape differs); as before; j = j + 1
//!   w(:) = a(:,j)               =>     do j = j, m; w(:) = a(:,j)
//! ```
//!
//! Legal when nothing but the reallocations can change the outcome of their tests.

use fhoist_dialects::loops::{Comparison, Expr, Loop, Role, Stmt, StmtKind, any_stmt, visit_stmts_mut};
use fhoist_frontend::Span;

use super::{hoist, simplify};
use crate::Pass;
use crate::analysis::effects::Effects;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{has_loop, has_unit_step, size};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{all_of, assign, instantiate, over};
use crate::transform::fallback;

/// The loop is written twice.
const MAX_SIZE: usize = 6000;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, _| {
        if outer.hints.is_cold || !any_stmt(&outer.body, &mut |stmt| is_reallocation(stmt)) {
            return None;
        }
        let (settled, _) = cx.quietly(|cx| settle(outer, span, cx));
        let settled = cx.unless_refused(Pass::Settle, span, settled)?;
        cx.applied(Pass::Settle, span, "once its arrays have their shapes, it runs without testing them");
        Some(settled)
    });
}

/// Whether the statement may give an array other storage, and does nothing else.
fn is_reallocation(stmt: &Stmt) -> bool {
    let StmtKind::If { then, otherwise, .. } = &stmt.kind else { return false };
    let describes = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Store(access, _) if access.role == Role::Descriptor);
    let calls = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Call(_));
    otherwise.is_empty() && then.iter().any(describes) && any_stmt(then, &mut |stmt| calls(stmt)) && !has_loop(then)
}

fn settle(original: &Loop, span: Span, cx: &mut Context) -> Result<Vec<Stmt>, Obstacle> {
    if !has_unit_step(original) {
        return Err(Obstacle::CHANGING_RANGE);
    } else if size(&original.body) > MAX_SIZE {
        return Err(Obstacle::TooLarge);
    }
    let mut out = Vec::new();
    let (next, last) = (cx.copy_of(original.counter), cx.bind("last", original.end.clone(), &mut out, span));
    out.push(assign(next, original.start.clone(), span));
    let mut head = vec![over(original, cx.read(next), last.clone(), original.body.clone()).at(span)];
    // While each reallocation is a bare failure, hoisting takes no account of it.
    let (unreachable, mut reallocations) = (vec![StmtKind::Unreachable.at(span)], 0);
    visit_stmts_mut(&mut head, &mut |stmt| {
        if is_reallocation(stmt) {
            reallocations += 1;
            stmt.blocks_mut().take(1).for_each(|arm| arm.clone_from(&unreachable));
        }
    });
    for _ in 0..2 {
        hoist::run(&mut head, cx);
        simplify::run(&mut head, cx);
    }
    let position = head.iter().position(|stmt| stmt.as_loop().is_some_and(|inner| inner.counter == original.counter));
    let mut fast = head.split_off(position.ok_or(Obstacle::NoGain)?);
    let (effects, mut tests, mut found) = (Effects::of(&fast[..1]), Vec::new(), 0);
    visit_stmts_mut(&mut fast[..1], &mut |stmt| {
        if let StmtKind::If { condition, then, .. } = &mut stmt.kind
            && *then == unreachable
        {
            found += 1;
            fallback::add_test(&mut tests, std::mem::replace(condition, Expr::bool(false)).not());
        }
    });
    // A reallocation that always happens has lost its test.
    if found != reallocations || !tests.iter().all(|test| effects.is_invariant(test, &cx.facts)) {
        return Err(Obstacle::Form("an array may need another shape in any iteration"));
    }
    let mut body = fallback::copy(&instantiate(&original.body, original.counter, &cx.read(next)), cx);
    body.push(assign(next, cx.read(next) + 1, span));
    let condition = cx.read(next).compare(Comparison::Le, &last).and(&all_of(&tests).not());
    out.push(StmtKind::While { head, condition, body }.at(span));
    Ok([out, fast].concat())
}
