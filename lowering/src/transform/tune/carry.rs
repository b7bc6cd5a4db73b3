//! Shortens the recurrences of a scalar inner loop.
//!
//! What one iteration stores and the next loads goes from one to the other in a variable. A product that is added to
//! a recurrence is kept from fusing with the addition, where a fused operation would take longer.

use fhoist_dialects::loops::{Access, Expr, Loop, Op, Stmt, StmtKind, replace_exprs};
use fhoist_frontend::Span;

use crate::Pass;
use crate::analysis::dependence::{Distance, conflicts_in};
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::place::Place;
use crate::analysis::scalars::{Accumulation, Scalars};
use crate::analysis::shape::{constant_length, has_unit_step, runs};
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::Context;
use crate::transform::edit::{assign, assign_if};

/// With more recurrences than this side by side, the number of operations matters more than their latency.
const MAX_UNFUSED_CHAINS: usize = 4;

/// The recurrence of a loop that is known to be this short overlaps with that of the next.
const SHORT_CHAIN: i64 = 32;

/// The loop must be innermost, and free of jumps and calls.
pub fn forward_stores(original: &Loop, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let (mut inner, mut before) = (original.clone(), Vec::new());
    let mut heads = Vec::new();
    for (position, loaded) in relays(original, cx).into_iter().rev() {
        let name = cx.facts.locals[loaded.object()].name.clone();
        let next = cx.new_var(&name, loaded.ty);
        before.push((next, Expr::load(loaded.clone()).with_value(inner.counter, &inner.start)));
        let (previous, place) = (cx.bind(&name, cx.read(next), &mut heads, span), Place::of(&loaded));
        replace_exprs(&mut inner.body, &mut |part| {
            part.as_load()
                .filter(|other| other.view == loaded.view && Place::of(other) == place)
                .map(|_| previous.clone())
        });
        if let StmtKind::Store(_, value) = &mut inner.body[position].kind {
            let value = std::mem::replace(value, cx.read(next));
            inner.body.insert(position, assign(next, value, inner.body[position].span));
        }
        cx.applied(
            Pass::Reuse,
            span,
            format!("each iteration hands its element of `{name}` to the next in a register"),
        );
    }
    inner.body.splice(0..0, heads);
    [assign_if(&runs(&inner), before, span), vec![inner.at(span)]].concat()
}

/// The positions of stores, in order, each with the load that reads its value one iteration later.
fn relays(inner: &Loop, cx: &Context) -> Vec<(usize, Access)> {
    let (sites, effects) = (sites_in_loop(inner), Effects::of(&inner.body));
    let is_eligible = has_unit_step(inner) && !can_trap(&runs(inner));
    let Some(conflicts) = conflicts_in(inner, &sites, &cx.facts).ok().filter(|_| is_eligible) else {
        return Vec::new();
    };
    let mut relays = Vec::new();
    for store in
        sites.iter().filter(|site| site.writes && site.guards.is_empty() && !effects.redirects(site.access, &cx.facts))
    {
        let earlier =
            Place::of(&store.access.map(&mut |operand| operand.with_value(inner.counter, &(inner.index() - 1))));
        let is_relayed = |access: &Access| access.view == store.access.view && Place::of(access) == earlier;
        let Some(load) = sites.iter().find(|site| !site.writes && site.guards.is_empty() && is_relayed(site.access))
        else {
            continue;
        };
        let is_overwritten = conflicts
            .iter()
            .filter(|conflict| conflict.first.writes && is_relayed(conflict.second.access))
            .any(|conflict| {
                let is_own = std::ptr::eq(conflict.first, store);
                conflict.occurs_at(&[Distance(Some(0), Some(if is_own { 0 } else { 1 }))])
            });
        if !is_overwritten {
            relays.push((store.top, load.access.clone()));
        }
    }
    relays
}

pub fn unfuse(inner: &mut Loop, cx: &Context) {
    let floats = cx.options.floats;
    if !floats.contract || floats.reorder || !cx.machine.has_fma {
        return;
    }
    let mut chained: Vars = Scalars::of(inner, &Vars::default()).carried.into_iter().collect();
    let sums = chained.iter().filter(|&&var| Accumulation::of(var, &inner.body).is_some()).count();
    let prefers_addition = cx.machine.processor.add_latency < cx.machine.processor.multiply_add_latency
        && sums <= MAX_UNFUSED_CHAINS
        && constant_length(inner).is_none_or(|length| length > SHORT_CHAIN);
    for stmt in &mut inner.body {
        if let StmtKind::Assign(var, value) = &mut stmt.kind {
            let (relaxed, is_chained) = relax(value, &chained, prefers_addition);
            *value = relaxed;
            if is_chained {
                chained.insert(*var)
            } else {
                chained.remove(var)
            };
        }
    }
}

/// The expression with products fenced off from the recurrence, and whether it depends on the recurrence.
fn relax(expr: &Expr, chained: &Vars, prefers_addition: bool) -> (Expr, bool) {
    let Some((op, operands)) = expr.as_op() else {
        return (expr.clone(), expr.as_var().is_some_and(|var| chained.contains(&var)));
    };
    let (mut operands, on_chain): (Vec<_>, Vec<_>) =
        operands.iter().map(|operand| relax(operand, chained, prefers_addition)).unzip();
    let is_product = |operand: &Expr| matches!(operand.as_op(), Some((Op::Mul, _)));
    if matches!(op, Op::Add | Op::Sub) && expr.scalar().is_real() && on_chain[0] != on_chain[1] {
        let (on, off) = if on_chain[0] { (0, 1) } else { (1, 0) };
        if is_product(&operands[off]) && (prefers_addition || is_product(&operands[on])) {
            operands[off] = operands[off].unary(Op::Fence);
        }
    }
    (Expr::op(op.clone(), expr.ty(), operands), on_chain.contains(&true))
}
