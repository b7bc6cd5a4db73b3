//! Which loops to vectorize, and how wide.

use super::plan::Plan;
use super::tuner::{Candidate, Scored, Tuner};
use crate::Pass;
use crate::analysis::shape::{has_loop, loops_in};
use crate::cost::{LINE_BYTES, compute_cycles, walks_rows};
use crate::transform::context::Context;
use crate::transform::vectorize::Shape;
use fhoist_dialects::loops::{Lanes, Loop, VarId, visit_stmts_mut};

/// The share of a loop's time that vectors must be estimated to save (`sparse_product` loses with less).
const LEAST_VECTOR_GAIN: f64 = 0.2;

/// Half registers must take this share of the time of whole ones, or less.
const HALVES_GAIN: f64 = 0.85;

/// The most registers that one vector fills.
const MAX_REGISTERS: u16 = 8;
const MAX_PACKED_REGISTERS: u16 = 4;
/// The same where the lanes finish one by one: more masks than that spill (`mixed_layer`).
const MAX_RAGGED_REGISTERS: u16 = 4;

/// Whether the loop holds a nest, whose inner loop may read the same vectors in each iteration of its outer one.
pub fn rereads(outer: &Loop) -> bool {
    loops_in(&outer.body).iter().any(|middle| has_loop(&middle.body))
}

impl Tuner<'_> {
    /// The plan that vectorizes each innermost loop where that pays, and one for each outer loop.
    pub fn vector_plans(&self, cx: &mut Context) -> Vec<Scored> {
        let mut inner = self.score(Plan::default(), cx).unwrap_or_default();
        for candidate in self.candidates.iter().filter(|candidate| candidate.is_innermost) {
            let vectorized = self.with_vector(&inner.plan, candidate, cx);
            inner = vectorized
                .filter(|vectorized| {
                    vectorized.cycles < inner.cycles
                        && self.is_clear_gain(candidate, inner.compute - vectorized.compute, cx)
                })
                .unwrap_or(inner);
        }
        let mut plans = vec![inner.clone()];
        for candidate in self.candidates.iter().filter(|candidate| !candidate.is_innermost) {
            let mut base = inner.plan.clone();
            for nested in self.find(candidate.counter).map_or(Vec::new(), |outer| loops_in(&outer.body)) {
                base.vectors.remove(&nested.counter);
            }
            plans.extend(
                self.with_vector(&base, candidate, cx).map(|scored| self.with_packing(scored, candidate.counter, cx)),
            );
        }
        // An ordered sum gains from vectors only once a jam has put others beside it.
        let mut ordered = inner.plan.clone();
        for candidate in self.candidates.iter().filter(|candidate| !candidate.lanes.scalable && candidate.keeps_order) {
            ordered.vectors.entry(candidate.counter).or_insert(Shape::of(candidate.lanes));
        }
        if ordered != inner.plan && loops_in(&self.nest).len() > 1 && !cx.nest.budget.is_frugal {
            plans.extend(self.score(ordered, cx));
        }
        // The first of equals wins.
        plans.sort_by_key(|start| self.adds_in_order(&start.plan));
        plans
    }

    pub fn adds_in_order(&self, plan: &Plan) -> bool {
        self.candidates.iter().any(|candidate| candidate.keeps_order && plan.vectors.contains_key(&candidate.counter))
    }

    /// Shuffles can only replace loads that straddle cache lines, as nearly all do that are as long as one.
    pub fn with_realignment(&self, mut best: Scored, cx: &mut Context) -> Scored {
        if cx.machine.vector_bytes >= LINE_BYTES && cx.enables(Pass::Realign) && !best.plan.vectors.is_empty() {
            let mut plan = best.plan.clone();
            plan.vectors.values_mut().for_each(|shape| shape.realigns = true);
            self.improve(&mut best, plan, cx);
        }
        best
    }

    /// Half a register pays in a sweep that waits for loads and stores, if whole ones would each cross a cache line.
    pub fn with_halves(&self, best: Scored, cx: &mut Context) -> Scored {
        let is_sweep = |counter: &VarId| {
            self.find(*counter).is_some_and(|inner| !has_loop(&inner.body) && walks_rows(inner.counter, &inner.body))
        };
        if !cx.machine.may_prefer_halves() || !best.plan.vectors.keys().all(is_sweep) {
            return best;
        }
        let mut plan = self.resized(&best.plan, |own, register| if own == register && own > 4 { own / 2 } else { own });
        plan.vectors.values_mut().for_each(|shape| shape.realigns = false);
        self.score(plan, cx).filter(|halved| halved.compute < HALVES_GAIN * best.compute).unwrap_or(best)
    }

    /// The plan with other numbers of lanes, each worked out from its own and a register's.
    pub fn resized(&self, plan: &Plan, lanes: impl Fn(u16, u16) -> u16) -> Plan {
        let mut resized = plan.clone();
        for candidate in &self.candidates {
            resized
                .vectors
                .entry(candidate.counter)
                .and_modify(|shape| shape.lanes.count = lanes(shape.lanes.count, candidate.lanes.count));
        }
        resized
    }

    /// The plan with one more loop vectorized, as wide as pays.
    fn with_vector(&self, base: &Plan, candidate: &Candidate, cx: &mut Context) -> Option<Scored> {
        let plan = |count: u16| {
            let mut plan = base.clone();
            plan.vectors.insert(candidate.counter, Shape::of(Lanes { count, ..candidate.lanes }));
            plan
        };
        // A dependence at a short distance allows only fewer lanes.
        let mut counts = std::iter::successors(Some(candidate.lanes.count), |count| (*count > 2).then_some(count / 2));
        let mut best = counts.find_map(|count| self.score(plan(count), cx))?;
        let mut count = 2 * candidate.lanes.count;
        let most = if candidate.is_ragged { MAX_RAGGED_REGISTERS } else { MAX_REGISTERS };
        while count <= most * candidate.lanes.count && self.improve(&mut best, plan(count), cx) {
            count *= 2;
        }
        Some(best)
    }

    /// Whether saving these cycles is more than the estimates' error for the candidate's loop.
    fn is_clear_gain(&self, candidate: &Candidate, saved: f64, cx: &Context) -> bool {
        let mut alone = self.nest.clone();
        visit_stmts_mut(&mut alone, &mut |stmt| {
            stmt.blocks_mut().for_each(|block| {
                block.retain(|stmt| {
                    stmt.as_loop().is_none()
                        || loops_in(std::slice::from_ref(stmt)).iter().any(|inner| inner.counter == candidate.counter)
                })
            });
        });
        saved > LEAST_VECTOR_GAIN * compute_cycles(&alone, &cx.facts.locals, cx.machine, cx.options.floats, &cx.trips)
    }

    fn with_packing(&self, mut best: Scored, counter: VarId, cx: &mut Context) -> Scored {
        if self.find(counter).is_some_and(rereads) && cx.enables(Pass::Pack) {
            let mut plan = best.plan.clone();
            plan.vectors.entry(counter).and_modify(|shape| shape.packs = true);
            // Once its loads are aligned, a wider vector may pay.
            let wider = self.resized(&plan, |own, register| (2 * own).min(MAX_PACKED_REGISTERS * register).max(own));
            if self.improve(&mut best, plan, cx) {
                self.improve(&mut best, wider, cx);
            }
        }
        best
    }
}
