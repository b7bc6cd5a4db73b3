//! The search for the cheapest plan: over distribution and loop orders, then greedily over vectors and jams.

use fhoist_dialects::loops::{Lanes, Loop, Stmt, StmtKind, VarId, visit_stmts_mut};

use super::order::{Style, reorder};
use super::plan::{Jam, Plan};
use super::{large, report};
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{constant_length, has_jump, has_loop, loops_in, size};
use crate::cost::{compute_cycles, memory_cycles, total, walks_rows};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::vectorize::{self, Shape};
use crate::transform::{collapse, distribute, fission, reuse};
use crate::{Level, Outcome, Pass, Remark};

/// A plan must take this share of the time of a simpler one, or less, to replace it.
const GAIN: f64 = 0.93;
const MODEST_GAIN: f64 = 0.7;
/// A plan this many times slower than the best is not refined.
const HOPELESS: f64 = 2.5;
/// Cache misses matter to a nest once they take this share of the time that its arithmetic does.
const MEMORY_BOUND: f64 = 0.6;
/// The shares of the time of its cache misses below which a nest's arithmetic is taken to be hidden.
const HIDDEN_WHEN_NARROW: f64 = 0.65;
const HIDDEN_WHEN_UNJAMMED: f64 = 0.7;
const LEAST_VECTOR_GAIN: f64 = 0.2;
const JAM_FACTORS: [i64; 4] = [2, 4, 6, 8];
const MAX_JAMS: usize = 3;
/// The most registers that one vector fills.
const MAX_REGISTERS: u16 = 8;
/// The most operations in a body, counted once for each copy and each register.
const MAX_EXPANDED_SIZE: usize = 1100;

/// Nests in their new order, each with its plan.
pub struct Choice {
    pub cycles: f64,
    reserves: Vec<Stmt>,
    parts: Vec<Part>,
    remarks: Vec<Remark>,
}

pub struct Part {
    pub nest: Vec<Stmt>,
    pub live_after: Vars,
    pub plan: Plan,
    /// The plan for large arrays, if the nest would wait for memory on those.
    pub large: Option<Plan>,
}

impl Choice {
    pub fn is_vectorized(&self) -> bool {
        self.parts.iter().any(|part| !part.plan.vectors.is_empty())
    }

    pub fn in_one_version(mut self) -> Self {
        self.parts.iter_mut().for_each(|part| part.large = None);
        self
    }

    pub fn apply(self, cx: &mut Context) -> Vec<Stmt> {
        cx.remarks.extend(self.remarks);
        let release = |reserve: &Stmt| {
            if let StmtKind::Reserve(object, _) = reserve.kind {
                Some(StmtKind::Release(object).at(reserve.span))
            } else {
                None
            }
        };
        let mut out = self.reserves.clone();
        for part in self.parts {
            part.nest.iter().for_each(|stmt| report::why_scalar(stmt, &part.live_after, &part.plan, cx));
            out.extend(large::realize(&part, part.nest[0].span, cx));
        }
        out.extend(self.reserves.iter().filter_map(release));
        out
    }
}

pub fn best(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Choice {
    let whole = best_order(nest, orders(nest, live_after, cx), live_after, cx);
    if has_jump(std::slice::from_ref(nest)) {
        return whole;
    }
    let rivals = [best_distributed(nest, live_after, cx), with_fission(nest, live_after, &whole, cx)];
    rivals.into_iter().flatten().fold(whole, |best, rival| if rival.cycles < GAIN * best.cycles { rival } else { best })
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
    let mut all = Choice { cycles: 0.0, reserves: distributed.reserves, parts: Vec::new(), remarks };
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
    tuners.swap_remove(position).into_choice(best, cx)
}

#[derive(Clone, Default)]
struct Scored {
    plan: Plan,
    cycles: f64,
    compute: f64,
    memory: f64,
}

/// A loop that can be vectorized, with the fewest lanes worth trying.
struct Candidate {
    counter: VarId,
    lanes: Lanes,
    is_innermost: bool,
}

/// Finds plans for one order of a nest.
struct Tuner<'a> {
    nest: Vec<Stmt>,
    remarks: Vec<Remark>,
    live_after: &'a Vars,
    candidates: Vec<Candidate>,
    /// The loops that probably run once, as their rows have been joined.
    collapsed: Vec<VarId>,
}

impl<'a> Tuner<'a> {
    fn new(nest: Stmt, mut remarks: Vec<Remark>, live_after: &'a Vars, cx: &mut Context) -> Self {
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
            let element = cx.tentatively(|cx| {
                cx.require(Pass::Vectorize)?;
                vectorize::analyze(&vectorize::prepare(inner, cx), live_after, cx).map(|legal| legal.element)
            });
            if std::env::var_os("FHOIST_TRACE").is_some() {
                eprintln!("{} -> {element:?}", inner.counter.0);
            }
            let lanes = element.map(|element| first_lanes(inner, cx.machine.lanes(element)));
            candidates.extend(lanes.map(|lanes| Candidate {
                counter: inner.counter,
                lanes,
                is_innermost: !has_loop(&inner.body),
            }));
            None
        });
        candidates.retain(|candidate| !collapsed.contains(&candidate.counter));
        Self { nest, remarks, live_after, candidates, collapsed }
    }

    fn into_choice(mut self, Scored { plan, cycles, compute, memory }: Scored, cx: &mut Context) -> Choice {
        let large = (memory > MEMORY_BOUND * compute && cx.options.level == Level::O3)
            .then(|| self.for_large_data(plan.clone(), cx));
        // LLVM would use gathers where they are slow.
        let is_refused = |counter| {
            self.candidates.iter().any(|candidate| candidate.counter == counter) && !plan.vectors.contains_key(&counter)
        };
        visit_stmts_mut(&mut self.nest, &mut |stmt| {
            stmt.as_loop_mut().into_iter().for_each(|inner| inner.hints.scalar = is_refused(inner.counter))
        });
        let parts = vec![Part { nest: self.nest, live_after: self.live_after.clone(), plan, large }];
        Choice { cycles, reserves: Vec::new(), parts, remarks: self.remarks }
    }

    /// The plan without what only speeds up arithmetic that memory hides anyway. Prefetchers follow plain rows best, and
    /// 256-bit accesses better than wider ones (Zen 5: a third faster on `periodic_laplace` and `offset_add`).
    fn for_large_data(&self, mut plan: Plan, cx: &mut Context) -> Plan {
        let is_hidden = |plan: &Plan, share: f64, cx: &mut Context| {
            self.score(plan.clone(), cx).filter(|scored| scored.compute < share * scored.memory)
        };
        let streams = plan
            .vectors
            .keys()
            .filter_map(|counter| self.find(*counter))
            .all(|inner| walks_rows(inner.counter, &inner.body));
        let Some(full) = is_hidden(&plan, HIDDEN_WHEN_UNJAMMED, cx).filter(|_| streams && !plan.vectors.is_empty())
        else {
            return plan;
        };
        let mut narrow = plan.clone();
        for candidate in
            self.candidates.iter().filter(|candidate| cx.machine.vector_bytes > 32 && candidate.lanes.count > 4)
        {
            if let Some(shape) =
                narrow.vectors.get_mut(&candidate.counter).filter(|shape| shape.lanes == candidate.lanes)
            {
                shape.lanes.count /= 2;
            }
        }
        if is_hidden(&narrow, HIDDEN_WHEN_NARROW, cx).is_some() {
            plan = narrow;
        }
        let unjammed = Plan { jams: Default::default(), ..plan.clone() };
        is_hidden(&unjammed, HIDDEN_WHEN_UNJAMMED, cx)
            .filter(|scored| scored.memory <= full.memory)
            .map_or(plan, |scored| scored.plan)
    }

    fn find(&self, counter: VarId) -> Option<&Loop> {
        loops_in(&self.nest).into_iter().find(|inner| inner.counter == counter)
    }

    fn score(&self, plan: Plan, cx: &mut Context) -> Option<Scored> {
        let compute = cx.tentatively(|cx| {
            let (sketch, is_legal) = plan.apply(&self.nest, self.live_after, Detail::Sketch, cx);
            is_legal.then(|| compute_cycles(&sketch, &cx.facts.locals, cx.machine, cx.options.floats, &cx.trips))
        })?;
        let memory = memory_cycles(&self.nest, &plan.blocking(), cx.machine, &cx.trips);
        if std::env::var_os("FHOIST_TRACE").is_some() {
            let order: Vec<_> = loops_in(&self.nest)
                .iter()
                .map(|inner| format!("{}{}", cx.facts.locals[inner.counter].name, inner.counter.0))
                .collect();
            eprintln!(
                "{order:?} jam {:?} vec {:?}: {compute:.0} {memory:.0} -> {:.0}",
                plan.jams.iter().map(|(c, j)| (c.0, j.factor, j.is_skewed)).collect::<Vec<_>>(),
                plan.vectors.iter().map(|(c, s)| (c.0, s.lanes.count, s.packs)).collect::<Vec<_>>(),
                total(compute, memory)
            );
        }

        Some(Scored { cycles: total(compute, memory), plan, compute, memory })
    }

    /// Whether the plan keeps the largest body within bounds.
    fn is_small(&self, plan: &Plan) -> bool {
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
    fn improve(&self, best: &mut Scored, plan: Plan, cx: &mut Context) -> bool {
        let scored = self.is_small(&plan).then(|| self.score(plan, cx)).flatten();
        let is_better = |scored: &Scored| {
            scored.cycles < GAIN * best.cycles || scored.compute < GAIN * best.compute && scored.memory <= best.memory
        };
        scored.filter(is_better).map(|scored| *best = scored).is_some()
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
        while count <= MAX_REGISTERS * candidate.lanes.count && self.improve(&mut best, plan(count), cx) {
            count *= 2;
        }
        Some(best)
    }

    /// The plan that vectorizes each innermost loop where that pays, and one for each outer loop.
    fn vector_plans(&self, cx: &mut Context) -> Vec<Scored> {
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
        plans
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
        let rereads =
            self.find(counter).is_some_and(|outer| loops_in(&outer.body).iter().any(|middle| has_loop(&middle.body)));
        if rereads && cx.enables(Pass::Pack) {
            let mut plan = best.plan.clone();
            plan.vectors.entry(counter).and_modify(|shape| shape.packs = true);
            self.improve(&mut best, plan, cx);
        }
        best
    }

    fn with_jams(&self, mut best: Scored, cx: &mut Context) -> Scored {
        // Unrolling a loop inside a vector lets each lane fetch a row at a time.
        let vectors = loops_in(&self.nest).into_iter().filter(|outer| best.plan.vectors.contains_key(&outer.counter));
        let inside: Vars = vectors.flat_map(|outer| loops_in(&outer.body)).map(|inner| inner.counter).collect();
        let is_free = |outer: &&Loop| {
            (has_loop(&outer.body) || inside.contains(&outer.counter))
                && !has_jump(&self.nest)
                && !self.collapsed.contains(&outer.counter)
                && !best.plan.vectors.contains_key(&outer.counter)
        };
        let mut outers: Vec<_> = loops_in(&self.nest).into_iter().filter(is_free).collect();
        // Each round takes the one loop whose jam gains most.
        let (base, mut gaining) = (best.clone(), Vec::new());
        for _ in 0..MAX_JAMS {
            let mut tried: Vec<_> = outers
                .iter()
                .map(|&outer| (outer, self.with_jam(&best, outer, cx)))
                .filter(|(_, scored)| scored.cycles < best.cycles)
                .collect();
            tried.sort_by(|first, second| first.1.cycles.total_cmp(&second.1.cycles));
            let Some((winner, scored)) = tried.first() else { break };
            gaining.push(winner.counter);
            gaining.extend(tried.get(1).map(|(second, _)| second.counter));
            best = scored.clone();
            outers = tried[1..].iter().map(|(outer, _)| *outer).collect();
        }
        // One loop may have used up the room that two would use better.
        if let ([first, second, ..], 1) = (&gaining[..], best.plan.jams.len()) {
            let mut plan = Plan { vectors: best.plan.vectors.clone(), ..base.plan };
            plan.jams.extend(
                [(*first, 2), (*second, 4)].map(|(counter, factor)| (counter, Jam { factor, is_skewed: false })),
            );
            let both = self.is_small(&plan).then(|| self.score(plan, cx)).flatten();
            best = both.filter(|both| both.cycles < best.cycles).unwrap_or(best);
        }
        best
    }

    fn with_jam(&self, base: &Scored, outer: &Loop, cx: &mut Context) -> Scored {
        let mut best = base.clone();
        let is_scalar = has_loop(&outer.body)
            && !loops_in(&outer.body).iter().any(|inner| base.plan.vectors.contains_key(&inner.counter));
        let kinds = [(true, is_scalar && cx.enables(Pass::Skew)), (false, cx.enables(Pass::Jam))];
        for (is_skewed, _) in kinds.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            for factor in jam_factors(outer) {
                let mut plan = best.plan.clone();
                plan.jams.insert(outer.counter, Jam { factor, is_skewed });
                // The copies share the registers with the lanes.
                let narrower = self.halved(&plan);
                let has_gained = self.improve(&mut best, plan, cx);
                if !(narrower.is_some_and(|narrower| self.improve(&mut best, narrower, cx)) || has_gained)
                    && factor != 6
                {
                    break;
                }
            }
            if best.cycles < base.cycles {
                break;
            }
        }
        best
    }

    fn halved(&self, plan: &Plan) -> Option<Plan> {
        let mut narrower = plan.clone();
        for candidate in &self.candidates {
            narrower.vectors.entry(candidate.counter).and_modify(|shape| {
                shape.lanes.count = shape.lanes.count.min(candidate.lanes.count).max(shape.lanes.count / 2)
            });
        }
        (narrower != *plan).then_some(narrower)
    }
}

/// A register's worth, or less for a loop that is known to be shorter.
fn first_lanes(inner: &Loop, register: Lanes) -> Lanes {
    let length = constant_length(inner)
        .and_then(|length| u16::try_from(length).ok())
        .filter(|&length| length < register.count && !register.scalable);
    length.map_or(register, |length| Lanes::fixed(length.max(2).next_power_of_two()))
}

/// For a short loop of known length, only the factors that leave nothing over.
fn jam_factors(outer: &Loop) -> Vec<i64> {
    match constant_length(outer).filter(|&length| length <= 2 * JAM_FACTORS[JAM_FACTORS.len() - 1]) {
        Some(length) => (2..=length.min(10)).filter(|factor| length % factor == 0).collect(),
        None => JAM_FACTORS.to_vec(),
    }
}
