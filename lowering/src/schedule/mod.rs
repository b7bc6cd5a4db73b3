//! Chooses the shape of each nest: the order of its loops, which are jammed, and which is vectorized how wide.
//!
//! Plans are ranked by applying the transforms themselves, without remainders, and estimating the result. So a plan
//! that is not legal cannot be chosen, and the cost model never has to guess what a transform would do.

mod bandwidth;
mod choice;
mod finalists;
mod jams;
mod lanes;
mod large;
mod order;
mod plan;
pub mod problems;
pub mod recorded;
mod report;
mod search;
mod sets;
mod spelling;
mod tuner;

use fhoist_dialects::loops::{Loop, Stmt, visit_stmts_mut};
use fhoist_frontend::Span;

use self::choice::Choice;
pub use self::order::sweeps;
pub use self::spelling::ForcedPlan;
use crate::Pass;
use crate::analysis::failure::without_failures;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{find_call, has_exit, has_jump, has_loop, loops_in, size};
use crate::analysis::sites::{Site, sites_in_loop};
use crate::cost::{Extents, budgets};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::edit::{all_of, branch, with_body};
use crate::transform::reshape::jam;
use crate::transform::reshape::version::Assumptions;
use crate::transform::vectorize;

/// A larger nest is scheduled in parts, since the search takes time in proportion to both.
const MAX_INNER_LOOPS: usize = 6;
const MAX_SIZE: usize = 1500;
const MAX_INNERMOST_SIZE: usize = 40_000;
/// A version that guesses the layout of short vectors must save this much to be worth its code.
const SPECIAL_VERSION_GAIN: f64 = 0.85;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let budgets = budgets(body);
    cx.extents = Extents::of(body);
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let nest = outer.clone().at(span);
        if outer.hints.is_cold && !outer.hints.is_fallback {
            return Some(vec![nest]);
        }
        let mut scheduled = None;
        if is_unit(outer) {
            scheduled = cx.in_nest(&nest, budgets[&outer.counter], |cx| match outer.hints.is_fallback {
                true => Some(cx.quietly(|cx| schedule_fallback(&nest, live_after, cx)).0),
                false if only_repeats(&nest, live_after, cx) => None,
                false => schedule(&nest, span, live_after, cx),
            });
        }
        if scheduled.is_none() && !outer.hints.is_fallback && !has_loop(&outer.body) {
            report::why_scalar(&nest, live_after, &plan::Plan::default(), cx);
        }
        scheduled
    });
}

/// Whether the loop is scheduled as a whole with those inside it.
fn is_unit(outer: &Loop) -> bool {
    let outer = with_body(outer, without_failures(&outer.body));
    let inner = loops_in(&outer.body);
    let is_small = inner.is_empty() && size(&outer.body) <= MAX_INNERMOST_SIZE
        || inner.iter().filter(|inner| !has_loop(&inner.body)).count() <= MAX_INNER_LOOPS
            && size(&outer.body) <= MAX_SIZE;
    // Jumps can only become masks, in the innermost loop that holds both their ends.
    let holds_jumps_best = !inner.iter().any(|inner| has_jump(&inner.body) && !has_exit(&inner.body));
    is_small && holds_jumps_best && find_call(&outer.body).is_none() && !has_exit(&outer.body)
}

/// Whether the loop holds several deep nests, and its own iterations can be neither run together nor reordered.
///
/// Each nest then gets a plan of its own, since a gain in one would vanish beside the guessed time of another.
fn only_repeats(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> bool {
    let Some(outer) = nest.as_loop() else { return false };
    let is_deep = |stmt: &&Stmt| loops_in(std::slice::from_ref(stmt)).iter().any(|inner| has_loop(&inner.body));
    let sites = sites_in_loop(outer);
    if outer.body.iter().filter(is_deep).count() < 2 || has_jump(&outer.body) {
        return false;
    }
    let refills = |site: &Site| site.writes && !site.access.moves_with(outer.counter);
    sites.iter().any(refills)
        && cx.tentatively(|cx| {
            vectorize::analyze(outer, live_after, cx).is_err()
                && jam::jam(outer, 2, live_after, Detail::Sketch, nest.span, cx).is_err()
        })
}

fn schedule(nest: &Stmt, span: Span, live_after: &Vars, cx: &mut Context) -> Option<Vec<Stmt>> {
    let original = std::slice::from_ref(nest);
    let (mut general, mut assumed) = (vec![nest.clone()], Assumptions::default());
    if cx.enables(Pass::Version) {
        assumed.usual(&mut general, cx);
    }
    let (fast, tests) = assumed.trusted(cx, |cx| {
        let choice = search::best(&general[0], live_after, cx);
        let (tests, is_wanted) = (choice.tests.clone(), !has_jump(original) || choice.is_vectorized());
        (is_wanted.then(|| with_special_version(&general[0], choice, live_after, cx)), tests)
    });
    if !tests.is_empty() {
        assumed.tests.extend(tests);
        assumed.statements.push("no array passed twice".to_owned());
    }
    if assumed.tests.is_empty() {
        cx.passed_over(Pass::Version, span, &Obstacle::Form("its strides and overlaps need no run-time test"));
    }
    let slow = |cx: &mut Context| cx.quietly(|cx| search::modest(nest, live_after, cx).apply(cx)).0;
    Some(guard(&assumed, fast?, slow, span, cx))
}

/// What a host would make of the nest: plain vectors for unit stride, and scalar loops for any other.
fn schedule_fallback(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Vec<Stmt> {
    let (mut contiguous, mut strided, mut assumed) = ([nest.clone()], vec![nest.clone()], Assumptions::default());
    if cx.enables(Pass::Version) {
        assumed.unit_strides(&mut contiguous, cx);
    }
    visit_stmts_mut(&mut strided, &mut |stmt| {
        stmt.as_loop_mut().into_iter().for_each(|inner| inner.hints.scheduled = true)
    });
    let fast = search::modest(&contiguous[0], live_after, cx).apply(cx);
    branch(all_of(&assumed.tests), fast, strided, nest.span)
}

fn with_special_version(nest: &Stmt, general: Choice, live_after: &Vars, cx: &mut Context) -> Vec<Stmt> {
    let (mut tight, mut assumed) = ([nest.clone()], Assumptions::default());
    if cx.enables(Pass::Version) {
        assumed.short_vectors(&mut tight, cx);
    }
    let special = (!assumed.tests.is_empty()).then(|| search::best(&tight[0], live_after, cx));
    match special.filter(|special| special.cycles < SPECIAL_VERSION_GAIN * general.cycles) {
        Some(special) => {
            assumed.tests.extend_from_slice(&special.tests);
            let fast = special.apply(cx);
            guard(&assumed, fast, |cx| cx.quietly(|cx| general.in_one_version().apply(cx)).0, nest.span, cx)
        }
        None => general.apply(cx),
    }
}

fn guard(
    assumed: &Assumptions,
    fast: Vec<Stmt>,
    slow: impl FnOnce(&mut Context) -> Vec<Stmt>,
    span: Span,
    cx: &mut Context,
) -> Vec<Stmt> {
    if assumed.tests.is_empty() {
        return fast;
    }
    assumed.remark(span, cx);
    branch(all_of(&assumed.tests), fast, slow(cx), span)
}
