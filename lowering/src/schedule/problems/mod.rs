//! Decides which loops over independent problems (columns, lines, cells) get a vector lane for each problem.
//!
//! It takes the loops that the search for a plan cannot: those with long bodies, error exits or shared work arrays. It
//! runs before fusion and splitting, which serve vectors along the inner loops, and estimates what those would gain.

mod variant;

use fhoist_dialects::loops::{Loop, ObjectId, Scalar, Stmt, StmtKind, visit_stmts};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use self::variant::Variant;
use super::is_unit;
use crate::analysis::cover::work_arrays;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{accesses_of, has_loop, loops_in, visit_accesses};
use crate::cost::{Blocking, compute_cycles, memory_cycles, total, walks_rows};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::reshape::version::Assumptions;
use crate::transform::vectorize::{self, Shape};
use crate::{Outcome, Pass, Remark};

/// A loop of unknown length in a nest of many is taken to be no longer than this.
const USUAL_LENGTH: f64 = 48.0;
/// Lanes across problems must take this share of the time, or less, to be worth their code.
const GAIN: f64 = 0.8;
/// Inner loops that already fill this share of the lanes are left as they are.
const GOOD_USE: f64 = 0.5;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let planner = Planner { reads: Reads::of(body) };
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let nest = vec![outer.clone().at(span)];
        let loops = loops_in(&nest);
        if outer.hints.is_cold || !loops.iter().any(|inner| is_beyond_search(inner, cx)) {
            return Some(nest);
        }
        cx.trips.guess(&nest, USUAL_LENGTH, &cx.options.recorded.trips);
        let best = planner.best(outer, span, live_after, cx);
        cx.remarks.extend(best.remarks);
        Some(best.code)
    });
}

/// Whether the search would not try lanes on this loop, or might need private arrays for them.
fn is_beyond_search(outer: &Loop, cx: &Context) -> bool {
    let is_filled_first = |object: ObjectId| {
        let mut first = None;
        visit_accesses(&outer.body, &mut |access, writes| {
            first = first.or((access.object() == object).then_some(writes))
        });
        first == Some(true)
    };
    let has_work_array = || work_arrays(outer, &cx.facts).iter().any(|view| is_filled_first(view.object));
    has_loop(&outer.body) && (!is_unit(outer) || has_work_array())
}

/// How often each object is loaded from or passed to a call.
struct Reads(FxHashMap<ObjectId, usize>);

impl Reads {
    fn of(block: &[Stmt]) -> Self {
        let mut reads = FxHashMap::default();
        visit_stmts(block, &mut |stmt| {
            accesses_of(stmt, &mut |access, writes| *reads.entry(access.object()).or_default() += usize::from(!writes));
            if let StmtKind::Call(call) = &stmt.kind {
                call.reads.iter().chain(&call.writes).for_each(|&object| *reads.entry(object).or_default() += 1);
            }
        });
        Self(reads)
    }
}

/// The best that was found for a loop and those inside it.
struct Best {
    code: Vec<Stmt>,
    /// The cycles that vectors save in one run of the loop, whether this step makes them or the search will.
    saved: f64,
    remarks: Vec<Remark>,
}

struct Planner {
    /// Those of the whole procedure.
    reads: Reads,
}

impl Planner {
    fn best(&self, outer: &Loop, span: Span, live_after: &Vars, cx: &mut Context) -> Best {
        let nest = vec![outer.clone().at(span)];
        let scalar = cycles(&nest, cx);
        if !has_loop(&outer.body) {
            let saved = inner_vector_cycles(outer, span, live_after, cx).map_or(0.0, |vector| scalar - vector);
            return Best { code: nest, saved: saved.max(0.0), remarks: Vec::new() };
        }
        let mut inside = self.best_inside(outer, span, live_after, cx);
        let remaining = (scalar - inside.saved).max(0.0);
        let lanes = f64::from(cx.machine.lanes(Scalar::F64).count);
        if remaining * lanes * GOOD_USE < scalar {
            return inside;
        }
        let (outcome, remarks) = cx.quietly(|cx| self.in_lanes(outer, span, live_after, remaining, cx));
        match outcome {
            Ok((code, cycles)) => Best { code, saved: scalar - cycles, remarks },
            Err(obstacle) => {
                inside.remarks.extend(remarks.into_iter().filter(|remark| remark.outcome == Outcome::Declined));
                if is_beyond_search(outer, cx)
                    && inside.remarks.iter().all(|remark| remark.outcome == Outcome::Declined)
                {
                    let what = "not run with a lane for each iteration";
                    inside.remarks.push(obstacle.remark(Pass::Vectorize, span, what, &cx.facts.locals));
                }
                inside
            }
        }
    }

    fn best_inside(&self, outer: &Loop, span: Span, live_after: &Vars, cx: &mut Context) -> Best {
        let (mut nest, mut saved, mut remarks) = (outer.clone().at(span), 0.0, Vec::new());
        let live = cx.liveness.at_end_of_blocks(&nest, live_after);
        for body in nest.blocks_mut() {
            cx.rewrite_loops(body, &live, Order::OuterFirst, &mut |cx, inner, span, live_after| {
                let best = self.best(inner, span, live_after, cx);
                saved += best.saved;
                remarks.extend(best.remarks);
                Some(best.code)
            });
        }
        Best { code: vec![nest], saved: saved * cx.trips.length(outer), remarks }
    }

    /// The code and its cycles, if they are clearly fewer than `rival`.
    fn in_lanes(
        &self,
        outer: &Loop,
        span: Span,
        live_after: &Vars,
        rival: f64,
        cx: &mut Context,
    ) -> Result<(Vec<Stmt>, f64), Obstacle> {
        let nest = vec![outer.clone().at(span)];
        let own = Reads::of(&outer.body).0;
        let is_unread = |&object: &ObjectId| cx.facts.is_private(object) && self.reads.0[&object] == own[&object];
        let unread: Vec<_> = own.keys().copied().filter(is_unread).collect();
        let variant = Variant::of(outer, span, live_after, &unread, cx)?;
        let (lanes, cycles) = variant.best_width(cx)?;
        let with_memory =
            |compute: f64, blocking: Blocking| total(compute, memory_cycles(&nest, &blocking, cx.machine, &cx.trips));
        let blocking = [(outer.counter, f64::from(lanes.count))].into_iter().collect();
        // Where the problems lie side by side, the inner loops walk across rows, which costs more than is estimated.
        let gain = if walks_rows(outer.counter, &outer.body) { 1.0 } else { GAIN };
        if with_memory(cycles, blocking) > gain * with_memory(rival, Blocking::default()) {
            return Err(Obstacle::NoGain);
        }
        if variant.is_plain {
            return Ok((nest, cycles));
        }
        // A pass takes as long as this many iterations do without it.
        let least = (f64::from(lanes.count) * cycles / rival).ceil() as i64;
        Ok((variant.realize(outer, lanes, least, cx), cycles))
    }
}

fn cycles(nest: &[Stmt], cx: &Context) -> f64 {
    compute_cycles(nest, &cx.facts.locals, cx.machine, cx.options.floats, &cx.trips)
}

/// The cycles of an innermost loop in vectors of one register, with arrays taken to be contiguous.
fn inner_vector_cycles(inner: &Loop, span: Span, live_after: &Vars, cx: &mut Context) -> Option<f64> {
    cx.tentatively(|cx| {
        let mut nest = [inner.clone().at(span)];
        Assumptions::default().unit_strides(&mut nest, cx);
        let inner = nest[0].as_loop()?;
        let element = vectorize::analyze(inner, live_after, cx).ok()?.element;
        let shape = Shape::of(cx.machine.lanes(element));
        Some(cycles(&vectorize::vectorize(inner, shape, live_after, Detail::Sketch, span, cx).ok()?, cx))
    })
}
