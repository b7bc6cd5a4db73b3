//! The search for the cheapest plan: over distribution and loop orders, then greedily over vectors and jams.

use fhoist_dialects::loops::Stmt;

use super::choice::Choice;
use super::order::{Style, reorder};
use super::plan::Plan;
use super::tuner::{GAIN, Scored, Tuner};
use crate::analysis::liveness::Vars;
use crate::analysis::shape::has_jump;
use crate::transform::context::{Context, Order};
use crate::transform::filter::Guarded;
use crate::transform::vectorize::{Shape, analyze};
use crate::transform::{distribute, fission};
use crate::{Outcome, Pass, Remark};

/// The same, for a version that rarely runs.
const MODEST_GAIN: f64 = 0.7;
/// A plan this many times slower than the best is not refined.
const HOPELESS: f64 = 2.5;
/// A shorter loop, such as one over a list of neighbours, has probably been filtered already.
const LEAST_FILTERED_TRIPS: f64 = 32.0;

pub fn best(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Choice {
    let whole = best_order(nest, orders(nest, live_after, cx), live_after, cx);
    let mut rivals = vec![with_filter(nest, live_after, &whole, cx)];
    if !has_jump(std::slice::from_ref(nest)) {
        rivals.extend([best_distributed(nest, live_after, cx), with_fission(nest, live_after, &whole, cx)]);
    }
    rivals.into_iter().flatten().fold(whole, |best, rival| if rival.cycles < GAIN * best.cycles { rival } else { best })
}

/// For a nest whose guarded work is serial, or has sums that keep their order.
fn with_filter(nest: &Stmt, live_after: &Vars, rival: &Choice, cx: &mut Context) -> Option<Choice> {
    if !cx.enables(Pass::Filter) || rival.has_outer_vector() {
        return None;
    }
    let (mut block, mut remarks) = (vec![nest.clone()], Vec::new());
    cx.rewrite_loops(&mut block, live_after, Order::InnerFirst, &mut |cx, inner, span, live_after| {
        let guarded = Guarded::of(inner, live_after, cx).filter(|_| cx.trips.length(inner) >= LEAST_FILTERED_TRIPS)?;
        let is_serial = cx.tentatively(|cx| {
            analyze(inner, live_after, cx)
                .map_or(true, |legal| legal.ordered_sums().count() > 1 || legal.has_sums_in_memory())
        });
        is_serial.then(|| {
            remarks.push(Remark::applied(Pass::Filter, span, "its test is made ahead, and only those that pass go on"));
            vec![guarded.filtered(span, cx).at(span)]
        })
    });
    if remarks.is_empty() {
        return None;
    }
    Some(best_order(&block[0], Orders { variants: Vec::new(), remarks }, live_after, cx)).filter(Choice::is_vectorized)
}

/// For a nest that nothing else gets into vectors.
fn with_fission(nest: &Stmt, live_after: &Vars, rival: &Choice, cx: &mut Context) -> Option<Choice> {
    let mut block = vec![nest.clone()];
    cx.require(Pass::Fission).ok().filter(|()| !rival.is_vectorized())?;
    let ((), remarks) = cx.quietly(|cx| {
        cx.rewrite_loops(&mut block, live_after, Order::OuterFirst, &mut |cx, inner, span, live_after| {
            Some(vec![fission::split(inner, live_after, span, cx)?])
        })
    });
    (block[0] != *nest)
        .then(|| best_order(&block[0], Orders { variants: Vec::new(), remarks }, live_after, cx))
        .filter(Choice::is_vectorized)
}

/// For a version that rarely runs: inner loops get one vector each, where that gains much, and no more code.
pub fn modest(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Choice {
    let tuner = Tuner::new(nest.clone(), Vec::new(), live_after, cx);
    let mut best = tuner.score(Plan::default(), cx).unwrap_or_default();
    for candidate in tuner.candidates.iter().filter(|candidate| candidate.is_innermost) {
        let mut plan = best.plan.clone();
        plan.vectors.insert(candidate.counter, Shape { is_compact: true, ..Shape::of(candidate.lanes) });
        best = tuner.score(plan, cx).filter(|scored| scored.cycles < MODEST_GAIN * best.cycles).unwrap_or(best);
    }
    tuner.into_choice(best, cx).in_one_version()
}

fn best_distributed(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Option<Choice> {
    cx.require(Pass::Distribute).ok()?;
    let (distributed, remarks) = cx.quietly(|cx| distribute::fully(nest, live_after, cx));
    if distributed.pieces == std::slice::from_ref(nest) {
        return None;
    }
    let (mut live, mut pieces) = (live_after.clone(), Vec::new());
    for piece in distributed.pieces.iter().rev() {
        pieces.insert(0, (piece, orders(piece, &live, cx), live.clone()));
        cx.liveness.step_back(piece, &mut live);
    }
    // Distribution only pays through the orders that it allows.
    if pieces.iter().all(|(_, orders, _)| orders.variants.is_empty()) {
        return None;
    }
    let mut all =
        Choice { cycles: 0.0, reserves: distributed.reserves, tests: distributed.tests, parts: Vec::new(), remarks };
    for (piece, orders, live) in pieces {
        let choice = best_order(piece, orders, &live, cx);
        all.cycles += choice.cycles;
        all.parts.extend(choice.parts);
        all.remarks.extend(choice.remarks);
    }
    Some(all)
}

/// The other orders of a nest.
#[derive(Default)]
struct Orders {
    variants: Vec<(Stmt, Vec<Remark>)>,
    /// About the nest in the order that it has, such as why it cannot have memory order.
    remarks: Vec<Remark>,
}

fn orders(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Orders {
    let mut orders = Orders::default();
    if has_jump(std::slice::from_ref(nest)) || !cx.enables(Pass::Interchange) {
        return orders;
    }
    for style in [Style::Memory, Style::Accumulating, Style::Panel] {
        let (variant, remarks) = cx.quietly(|cx| reorder(nest, style, live_after, cx));
        let (applied, refused) = remarks.into_iter().partition(|remark| remark.outcome == Outcome::Applied);
        if style == Style::Memory {
            orders.remarks = refused;
        }
        if variant != *nest && orders.variants.iter().all(|(known, _)| *known != variant) {
            orders.variants.push((variant, applied));
        }
    }
    orders
}

fn best_order(nest: &Stmt, orders: Orders, live_after: &Vars, cx: &mut Context) -> Choice {
    let mut tuners: Vec<_> = std::iter::once((nest.clone(), orders.remarks))
        .chain(orders.variants)
        .map(|(variant, remarks)| Tuner::new(variant, remarks, live_after, cx))
        .collect();
    let starts: Vec<_> = tuners.iter().map(|tuner| tuner.vector_plans(cx)).collect();
    let least = starts.iter().flatten().map(|start| start.cycles).fold(f64::INFINITY, f64::min);
    let mut best: Option<(usize, Scored)> = None;
    for (position, starts) in starts.into_iter().enumerate() {
        for start in starts.into_iter().filter(|start| start.cycles <= HOPELESS * least) {
            let refined = tuners[position].with_jams(start, cx);
            if best.as_ref().is_none_or(|(_, best)| refined.cycles < GAIN * best.cycles) {
                best = Some((position, refined));
            }
        }
    }
    let (position, best) = best.unwrap_or_default();
    let tuner = tuners.swap_remove(position);
    let best = tuner.with_realignment(best, cx);
    let crowded = tuner.for_crowded_sets(&best, cx);
    let mut choice = tuner.into_choice(best, cx);
    choice.parts[0].crowded = crowded;
    choice
}
