//! Frees a loop of the variables that only hand a value on to the next iteration, which computes it again instead.
//!
//! ```text
//! do i = 1, n                          b(1) = old - a(1)**2
//!   new = a(i)**2             =>       do i = 2, n
//!   b(i) = old - new                     old = a(i-1)**2
//!   old = new                            b(i) = old - a(i)**2
//! ```
//!
//! Legal when the value comes from the counter and from memory that the loop does not write. Such a variable is how
//! old code lets the caller pass one array as input and output, so a run-time test keeps the source's loop for that.

use fhoist_dialects::loops::{Expr, Loop, Op, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::effects::{Effects, assigned_in};
use crate::analysis::liveness::{Vars, add_reads};
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{find_call, has_loop, has_unit_step, is_plain, runs, size};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{all_of, assign, branch, instantiate, over, rename, when, with_body};
use crate::transform::{fallback, vectorize};

/// How many iterations a value may be handed on for. Each writes the body once more.
const MAX_LAG: usize = 4;
const MAX_SIZE: usize = 300;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let original = [outer.clone().at(span)];
        if find_call(&original).is_some() || size(&original) > fallback::MAX_COPIED_SIZE {
            return None;
        }
        let (mut nest, mut tests, effects) = (original.to_vec(), Vec::new(), Effects::of(&original));
        cx.rewrite_loops(&mut nest, live_after, Order::InnerFirst, &mut |cx, inner, span, live_after| {
            let (mut out, rest) = peel(inner, live_after, span, cx)?;
            tests.extend(rereads_are_safe(inner, &rest, &effects, span, cx));
            cx.applied(Pass::Induction, span, "what each iteration hands to the next is computed again there");
            out.push(rest.at(span));
            Some(out)
        });
        if !tests.is_empty() {
            let (slow, confined) = (fallback::copy(&original, cx), cx.confined_to(&original));
            nest = branch(all_of(&tests), nest, fallback::with_own_scratch(slow, &confined, cx), span);
        }
        cx.uses.replace(&original, &nest);
        Some(nest)
    });
}

/// The first iterations, and a loop over the rest that can be vectorized.
fn peel(original: &Loop, live_after: &Vars, span: Span, cx: &mut Context) -> Option<(Vec<Stmt>, Loop)> {
    if !is_eligible(original, cx) {
        return None;
    }
    let (mut first, mut rest) = (Vec::new(), original.clone());
    for _ in 0..MAX_LAG {
        first.extend(when(runs(&rest), instantiate(&rest.body, rest.counter, &rest.start), span));
        rest = after_first(&rest, span, cx)?;
        if cx.tentatively(|cx| vectorize::analyze(&vectorize::prepare(&rest, live_after, cx), live_after, cx).is_ok()) {
            return Some((first, rest));
        }
    }
    None
}

/// The tests that no array which is read a second time has been stored to under another name.
fn rereads_are_safe(original: &Loop, rest: &Loop, effects: &Effects, span: Span, cx: &Context) -> Vec<Expr> {
    let added = rest.body[..rest.body.len() - original.body.len()].to_vec();
    let parts = [added, original.body.clone()].map(|body| with_body(original, body).at(span));
    fallback::different_arrays(&parts, effects, cx)
}

fn is_eligible(inner: &Loop, cx: &Context) -> bool {
    let effects = Effects::of(&inner.body);
    has_unit_step(inner)
        && !inner.hints.is_wide
        && !has_loop(&inner.body)
        && is_plain(&inner.body)
        && size(&inner.body) <= MAX_SIZE
        && [&inner.start, &inner.end].iter().all(|bound| !effects.changes(bound, &cx.facts))
        && !Scalars::of(inner, &Vars::default()).carried.is_empty()
}

/// The loop from its second iteration on, if it can then do without some of the variables that it carries.
fn after_first(inner: &Loop, span: Span, cx: &mut Context) -> Option<Loop> {
    let mut front = Vec::new();
    for var in Scalars::of(inner, &Vars::default()).carried {
        let Some(recipe) = recipe(var, &inner.body, cx) else { continue };
        let mut recipe = instantiate(&recipe, inner.counter, &(inner.index() - 1));
        let mut assigned = Vec::from_iter(assigned_in(&recipe));
        assigned.sort();
        let names: FxHashMap<_, _> = assigned.into_iter().map(|own| (own, cx.copy_of(own))).collect();
        rename(&mut recipe, &names);
        front.extend(recipe);
        front.push(assign(var, cx.read(names[&var]), span));
    }
    (!front.is_empty()).then(|| over(inner, &inner.start + 1, inner.end.clone(), [front, inner.body.clone()].concat()))
}

/// The assignments from which an iteration gets the last value of a variable, if they need no earlier iteration.
fn recipe(var: VarId, body: &[Stmt], cx: &Context) -> Option<Vec<Stmt>> {
    let effects = Effects::of(body);
    let is_unfit = |part: &Expr| match part.as_load() {
        Some(load) => effects.overwrites(load, &cx.facts),
        None => matches!(part.as_op(), Some((Op::Math(_), _))),
    };
    let (mut wanted, mut recipe) = (Vars::from_iter([var]), Vec::new());
    for stmt in body.iter().rev() {
        if assigned_in(std::slice::from_ref(stmt)).is_disjoint(&wanted) {
            continue;
        }
        let StmtKind::Assign(target, value) = &stmt.kind else { return None };
        if value.any(&mut |part| is_unfit(part)) {
            return None;
        }
        wanted.remove(target);
        add_reads(value, &mut wanted);
        recipe.insert(0, stmt.clone());
    }
    wanted.is_disjoint(&effects.assigned).then_some(recipe)
}
