//! Scores the plans for one order of a nest.

use super::choice::{Choice, Part};
use super::plan::{Alignment, Applied, Plan};
use super::spelling::spell;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{constant_length, has_jump, has_loop, loops_in, size};

use crate::cost::{compute_cycles, memory_cycles, total};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::prepare::collapse;
use crate::transform::tune::reuse;
use crate::transform::vectorize::{self};
use crate::{Level, Pass, Remark};
use fhoist_dialects::loops::{Lanes, Loop, Stmt, VarId, visit_stmts_mut};

/// A plan must take this share of the time of a simpler one, or less, to replace it.
pub const GAIN: f64 = 0.93;
/// Cache misses matter to a nest once they take this share of the time that its arithmetic does.
const MEMORY_BOUND: f64 = 0.6;
/// The most operations in a body, counted once for each copy and each register.
const MAX_EXPANDED_SIZE: usize = 1100;

/// The most operations in a scalar loop that gains from unrolling (`sparse_product`).
const MAX_UNROLLED_SIZE: usize = 8;

#[derive(Clone, Default)]
pub struct Scored {
    pub plan: Plan,
    pub cycles: f64,
    pub compute: f64,
    pub memory: f64,
}

/// A loop that can be vectorized, with the fewest lanes worth trying.
pub struct Candidate {
    pub counter: VarId,
    pub lanes: Lanes,
    pub is_innermost: bool,
    /// It has a sum whose terms must be added one by one.
    pub keeps_order: bool,
    /// Its lanes leave an inner loop one by one.
    pub is_ragged: bool,
}

/// Finds plans for one order of a nest.
pub struct Tuner<'a> {
    pub nest: Vec<Stmt>,
    remarks: Vec<Remark>,
    live_after: &'a Vars,
    pub candidates: Vec<Candidate>,
    /// The loops that probably run once, as their rows have been joined.
    pub collapsed: Vec<VarId>,
}

impl<'a> Tuner<'a> {
    pub fn new(nest: Stmt, mut remarks: Vec<Remark>, live_after: &'a Vars, cx: &mut Context) -> Self {
        let mut nest = vec![nest];
        if !has_jump(&nest) && cx.enables(Pass::Reuse) {
            remarks.extend(cx.quietly(|cx| reuse::in_nest(&mut nest, cx)).1);
        }
        let mut collapsed = Vec::new();
        if !has_jump(&nest) && cx.enables(Pass::Collapse) {
            remarks.extend(cx.quietly(|cx| collapsed = collapse::in_nest(&mut nest, cx)).1);
        }
        let mut candidates = Vec::new();
        cx.rewrite_loops(&mut nest, live_after, Order::InnerFirst, &mut |cx, inner, _, live_after| {
            let legal = cx.tentatively(|cx| {
                cx.require(Pass::Vectorize)?;
                vectorize::analyze(inner, live_after, cx)
            });
            candidates.extend(legal.map(|legal| Candidate {
                counter: inner.counter,
                lanes: first_lanes(inner, cx.machine.lanes(legal.element)),
                is_innermost: !has_loop(&inner.body),
                is_ragged: legal.is_ragged,
                keeps_order: legal.ordered_sums().next().is_some(),
            }));
            None
        });
        candidates.retain(|candidate| !collapsed.contains(&candidate.counter));
        Self { nest, remarks, live_after, candidates, collapsed }
    }

    pub fn into_choice(mut self, Scored { mut plan, cycles, compute, memory }: Scored, cx: &mut Context) -> Choice {
        let is_one_row = loops_in(&self.nest).len() == self.collapsed.len() + 1;
        if is_one_row {
            plan.alignment = Alignment::FirstRow;
        }
        let large = (memory > MEMORY_BOUND * compute && cx.options.level == Level::O3 && !cx.nest.budget.is_cached)
            .then(|| self.for_large_data(plan.clone(), cx));
        // LLVM would use gathers where they are slow. On SVE they are not, so it may have a loop that we refuse.
        let is_refused = |counter| {
            !cx.machine.is_scalable
                && self.candidates.iter().any(|candidate| candidate.counter == counter)
                && !plan.vectors.contains_key(&counter)
        };
        let may_unroll = plan.jams.is_empty() && !cx.nest.budget.is_frugal && cx.enables(Pass::Unroll);
        visit_stmts_mut(&mut self.nest, &mut |stmt| {
            if let Some(inner) = stmt.as_loop_mut() {
                inner.hints.scalar = is_refused(inner.counter);
                inner.hints.unrolled = may_unroll
                    && inner.hints.scalar
                    && !has_loop(&inner.body)
                    && size(&inner.body) <= MAX_UNROLLED_SIZE;
            }
        });
        if cx.options.gives_all_reasons {
            let message =
                format!("plan {}, estimated at {cycles:.0} cycles", spell(&plan, &self.nest, &cx.facts.locals));
            self.remarks.push(Remark::applied(Pass::Search, self.nest[0].span, message));
        }
        let parts = vec![Part { nest: self.nest, live_after: self.live_after.clone(), plan, large, crowded: None }];
        Choice { cycles, parts, remarks: self.remarks, ..Choice::default() }
    }

    pub fn find(&self, counter: VarId) -> Option<&Loop> {
        loops_in(&self.nest).into_iter().find(|inner| inner.counter == counter)
    }

    pub fn score(&self, plan: Plan, cx: &mut Context) -> Option<Scored> {
        let compute = cx.tentatively(|cx| {
            let Applied { code, is_legal, .. } = plan.apply(&self.nest, self.live_after, Detail::Sketch, cx);
            is_legal.then(|| compute_cycles(&code, &cx.facts.locals, cx.machine, cx.options.floats, &cx.trips))
        })?;
        let memory = memory_cycles(&self.nest, &plan.blocking(), cx.machine, &cx.trips);
        Some(Scored { cycles: total(compute, memory), plan, compute, memory })
    }

    /// Whether the plan keeps the largest body within bounds.
    pub fn is_small(&self, plan: &Plan) -> bool {
        fn expanded(block: &[Stmt], copies: &impl Fn(VarId) -> usize) -> usize {
            let of_stmt = |stmt: &Stmt| match stmt.as_loop() {
                Some(inner) => copies(inner.counter) * expanded(&inner.body, copies),
                None if has_loop(std::slice::from_ref(stmt)) => stmt.blocks().map(|arm| expanded(arm, copies)).sum(),
                None => size(std::slice::from_ref(stmt)),
            };
            block.iter().map(of_stmt).sum()
        }
        let registers = |counter| {
            let base = self.candidates.iter().find(|candidate| candidate.counter == counter)?.lanes.count;
            Some(usize::from(plan.vectors.get(&counter)?.lanes.count.div_ceil(base)))
        };
        let copies =
            |counter| plan.jams.get(&counter).map_or(1, |jam| jam.factor as usize) * registers(counter).unwrap_or(1);
        expanded(&self.nest, &copies) <= size(&self.nest) + MAX_EXPANDED_SIZE
    }

    /// Makes the plan the best if it is clearly better.
    pub fn improve(&self, best: &mut Scored, plan: Plan, cx: &mut Context) -> bool {
        let scored = self.is_small(&plan).then(|| self.score(plan, cx)).flatten();
        let is_better = |scored: &Scored| {
            scored.cycles < GAIN * best.cycles || scored.compute < GAIN * best.compute && scored.memory <= best.memory
        };
        scored.filter(is_better).map(|scored| *best = scored).is_some()
    }
}

/// A register's worth, or less for a loop that is known to be shorter.
fn first_lanes(inner: &Loop, register: Lanes) -> Lanes {
    let length = constant_length(inner)
        .and_then(|length| u16::try_from(length).ok())
        .filter(|&length| length < register.count && !register.scalable);
    length.map_or(register, |length| Lanes::fixed(length.max(2).next_power_of_two()))
}
