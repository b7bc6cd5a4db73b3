//! The search for the cheapest plan: over distribution and loop orders, then greedily over vectors and jams.

use fhoist_dialects::loops::{Loop, Stmt};

use super::choice::Choice;
use super::finalists::{self, Entry};
use super::order::{Style, reorder};
use super::plan::Plan;
use super::tuner::{GAIN, Tuner};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::has_jump;
use crate::transform::context::{Context, Order};
use crate::transform::reshape::filter::Guarded;
use crate::transform::reshape::{distribute, fission};
use crate::transform::vectorize::{Shape, analyze};
use crate::{Outcome, Pass, Remark};

/// In a version that rarely runs, vectors must take this share of the time of scalar code, or less.
const MODEST_GAIN: f64 = 0.7;
/// The same for lanes that are added up one by one, which costs more than is estimated (`gravity`).
const ORDERED_GAIN: f64 = 0.8;
/// A plan this many times slower than the best is not refined.
const HOPELESS: f64 = 2.5;
/// A shorter loop, such as one over a list of neighbours, has probably been filtered already.
const LEAST_FILTERED_TRIPS: f64 = 32.0;
const IN_VECTORS: Obstacle = Obstacle::Form("it runs in vectors without that");

pub fn best(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Choice {
    if !cx.enables(Pass::Search) {
        return modest(nest, live_after, cx);
    }
    let mut best = best_order(nest, orders(nest, live_after, cx), live_after, cx);
    if best.is_forced {
        return best;
    }
    let mut rivals = vec![(Pass::Filter, with_filter(nest, live_after, &best, cx))];
    if !has_jump(std::slice::from_ref(nest)) {
        rivals.push((Pass::Distribute, best_distributed(nest, live_after, cx)));
        rivals.push((Pass::Fission, with_fission(nest, live_after, &best, cx)));
    }
    for (pass, rival) in rivals {
        match rival {
            Ok(rival) if rival.is_forced || rival.cycles < GAIN * best.cycles => best = rival,
            Ok(_) => cx.passed_over(pass, nest.span, &Obstacle::NoGain),
            Err(obstacle) => cx.passed_over(pass, nest.span, &obstacle),
        }
    }
    best
}

/// For a nest whose guarded work is serial, or has sums that keep their order.
fn with_filter(nest: &Stmt, live_after: &Vars, rival: &Choice, cx: &mut Context) -> Result<Choice, Obstacle> {
    cx.require(Pass::Filter)?;
    if rival.has_outer_vector() {
        return Err(IN_VECTORS);
    }
    let (mut block, mut remarks) = (vec![nest.clone()], Vec::new());
    let mut refusal = Obstacle::NoGain;
    cx.rewrite_loops(&mut block, live_after, Order::InnerFirst, &mut |cx, inner, span, live_after| {
        let guarded = Guarded::of(inner, live_after, cx).map_err(|obstacle| refusal = obstacle).ok()?;
        if cx.trips.length(inner) < LEAST_FILTERED_TRIPS || !is_serial(inner, live_after, cx) {
            return None;
        }
        remarks.push(Remark::applied(Pass::Filter, span, "its test is made ahead, and only those that pass go on"));
        Some(vec![guarded.filtered(span, cx).at(span)])
    });
    if remarks.is_empty() {
        return Err(refusal);
    }
    in_vectors(&block[0], remarks, live_after, cx)
}

fn is_serial(inner: &Loop, live_after: &Vars, cx: &mut Context) -> bool {
    cx.tentatively(|cx| match analyze(inner, live_after, cx) {
        Ok(legal) => legal.ordered_sums().count() > 1 || legal.has_sums_in_memory(),
        Err(_) => true,
    })
}

/// For a nest that nothing else gets into vectors.
fn with_fission(nest: &Stmt, live_after: &Vars, rival: &Choice, cx: &mut Context) -> Result<Choice, Obstacle> {
    cx.require(Pass::Fission)?;
    if rival.is_vectorized() {
        return Err(IN_VECTORS);
    }
    let (mut block, mut refusal) = (vec![nest.clone()], Obstacle::NoGain);
    let ((), remarks) = cx.quietly(|cx| {
        cx.rewrite_loops(&mut block, live_after, Order::OuterFirst, &mut |cx, inner, span, live_after| {
            Some(vec![fission::split(inner, live_after, span, cx).map_err(|obstacle| refusal = obstacle).ok()?])
        })
    });
    if block[0] == *nest {
        return Err(refusal);
    }
    in_vectors(&block[0], remarks, live_after, cx)
}

/// The best plan for a nest that was only rewritten to get a part of it into vectors.
fn in_vectors(nest: &Stmt, remarks: Vec<Remark>, live_after: &Vars, cx: &mut Context) -> Result<Choice, Obstacle> {
    let choice = best_order(nest, Orders { variants: Vec::new(), remarks }, live_after, cx);
    if choice.is_vectorized() { Ok(choice) } else { Err(Obstacle::NoGain) }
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

fn best_distributed(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Result<Choice, Obstacle> {
    cx.require(Pass::Distribute)?;
    let (distributed, remarks) = cx.quietly(|cx| distribute::fully(nest, live_after, cx));
    if distributed.pieces == std::slice::from_ref(nest) {
        return Err(Obstacle::Form("it has no place between its loops across which nothing leads back"));
    }
    let (mut live, mut pieces) = (live_after.clone(), Vec::new());
    for piece in distributed.pieces.iter().rev() {
        pieces.insert(0, (piece, orders(piece, &live, cx), live.clone()));
        cx.liveness.step_back(piece, &mut live);
    }
    if pieces.iter().all(|(_, orders, _)| orders.variants.is_empty()) {
        return Err(Obstacle::Form("its pieces would get no better order"));
    }
    let mut all = Choice { reserves: distributed.reserves, tests: distributed.tests, remarks, ..Choice::default() };
    for (piece, orders, live) in pieces {
        let choice = best_order(piece, orders, &live, cx);
        all.cycles += choice.cycles;
        all.is_forced |= choice.is_forced;
        all.parts.extend(choice.parts);
        all.remarks.extend(choice.remarks);
    }
    Ok(all)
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
    if let Some((position, forced)) = forced(&tuners, cx) {
        return Choice { is_forced: true, ..tuners.swap_remove(position).into_choice(forced, cx).in_one_version() };
    }
    let starts: Vec<_> = tuners.iter().map(|tuner| tuner.vector_plans(cx)).collect();
    let least = starts.iter().flatten().map(|start| start.cycles).fold(f64::INFINITY, f64::min);
    let (mut best, mut others) = (None::<Entry>, Vec::new());
    for (position, starts) in starts.into_iter().enumerate() {
        for start in starts.into_iter().filter(|start| start.cycles <= HOPELESS * least) {
            let refined = tuners[position].with_jams(start, cx);
            let is_better = |(own, best): &Entry| {
                let adds_in_order = tuners[position].adds_in_order(&refined.plan);
                let gain = if adds_in_order && !tuners[*own].adds_in_order(&best.plan) { ORDERED_GAIN } else { GAIN };
                refined.cycles < gain * best.cycles
            };
            if best.as_ref().is_none_or(is_better) {
                others.extend(best.replace((position, refined)));
            } else {
                others.push((position, refined));
            }
        }
    }
    let (best, kind) = (best.unwrap_or_default(), nest.as_loop().map(|outer| outer.hints.finalist).unwrap_or_default());
    let (position, best) = finalists::pick(kind, &best, others, &tuners, cx).unwrap_or(best);
    let tuner = tuners.swap_remove(position);
    let best = tuner.with_halves(tuner.with_realignment(best, cx), cx);
    let crowded = tuner.for_crowded_sets(&best, cx);
    let mut choice = tuner.into_choice(best, cx);
    choice.parts[0].crowded = crowded;
    choice
}

/// The plan of `--plan` that names the loops of one of these orders, and the position of that order.
fn forced(tuners: &[Tuner], cx: &mut Context) -> Option<Entry> {
    let named = |(position, tuner): (usize, &Tuner)| {
        Some((position, cx.options.forced_plans.iter().find_map(|forced| forced.of(&tuner.nest, cx))?))
    };
    let (position, plan) = tuners.iter().enumerate().find_map(named)?;
    let tuner = &tuners[position];
    let may_jam = plan.jams.is_empty() || !has_jump(&tuner.nest);
    let scored = if may_jam { tuner.score(plan, cx) } else { None };
    if scored.is_none() {
        cx.declined(Pass::Search, tuner.nest[0].span, "plan not forced", &Obstacle::Form("a step of it is not legal"));
    }
    Some((position, scored?))
}
