//! Lays out a vectorized loop: passes over several registers, passes over one, and the iterations that are left.

use fhoist_dialects::loops::{Comparison, Expr, Hints, Lanes, Loop, Op, Stmt, visit_stmts_mut};
use fhoist_frontend::Span;

use super::pack;
use super::registers::Registers;
use super::widen::{self, Group};
use super::{Legal, Shape, lane_count, reduce};
use crate::analysis::shape::{constant_length, has_loop, length, size};
use crate::cost::{LINE_BYTES, Masking};
use crate::transform::context::Context;
use crate::transform::edit::{branch, over, when};

/// A larger body gets a masked remainder, which takes less code than an overlapping one.
const MAX_OVERLAPPED_SIZE: usize = 300;
/// A larger body has enough arithmetic to make up for masked gathers.
const MAX_HALVED_SIZE: usize = 150;
/// A narrower vector saves too little to be worth another copy of the body.
const LEAST_LANES: u16 = 4;

/// A masked pass adds a term for every lane, which only this many sums together make up for.
const LEAST_MASKED_SUMS: usize = 5;

/// How the iterations that do not fill a register are run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// The last vector is moved back to end where the loop does. The lanes that it repeats give the same values again.
    Overlapped,
    Masked,
    /// In ever narrower vectors, and then one by one.
    Halving,
    Scalar,
}

pub(super) struct Layout<'a, 'b> {
    pub original: &'a Loop,
    pub prepared: &'a Loop,
    pub legal: &'a Legal,
    pub shape: Shape,
    pub span: Span,
    pub cx: &'a mut Context<'b>,
}

/// The counter's range, in variables or constants.
struct Range {
    start: Expr,
    end: Expr,
    count: Expr,
}

impl Layout<'_, '_> {
    pub fn sketch(&mut self) -> Vec<Stmt> {
        self.one_loop(&self.original.start, &self.original.end, false)
    }

    pub fn one_loop(&mut self, start: &Expr, end: &Expr, is_masked: bool) -> Vec<Stmt> {
        let limit = is_masked.then_some(end);
        self.stage(self.shape.lanes, start, |layout, registers| vec![layout.vector_loop(registers, start, end, limit)])
    }

    pub fn whole(&mut self) -> Vec<Stmt> {
        let mut out = Vec::new();
        let start = self.settle("first", self.original.start.clone(), &mut out);
        let end = self.settle("last", self.original.end.clone(), &mut out);
        let count = constant_length(self.original)
            .map_or_else(|| length(&over(self.original, start.clone(), end.clone(), Vec::new())), Expr::index);
        let range = Range { count: self.settle("count", count, &mut out), start, end };
        let (ending, width) = (self.ending(&range), lane_count(self.narrow()));
        let suits = self.settle("suits", self.suits(ending, &range), &mut out);
        let mut covered = multiple_of(&range.count, &lane_count(self.granule()));
        if ending == Ending::Overlapped {
            let spared = if self.legal.is_repeatable { Expr::index(1) } else { &width + 1 };
            covered = suits.select(&multiple_of(&(&range.count - spared).max(&Expr::index(0)), &width), &covered);
        }
        let covered = self.settle("covered", covered, &mut out);
        // One masked loop for all that the wide passes leave saves a copy of a large body.
        let masks_all = ending == Ending::Masked
            && suits.as_int() == Some(1)
            && (self.shape.is_short || self.shape.lanes != self.narrow())
            && has_loop(&self.prepared.body);
        let masks_wide = masks_all && self.legal.is_ragged;
        let next = self.wide_passes(&range, &covered, masks_wide, &mut out);
        let rest = &range.start + &covered;
        let narrow = self.stage(self.narrow(), &range.start, |layout, registers| {
            if masks_all {
                return vec![layout.vector_loop(registers, &next, &range.end, Some(&range.end))];
            }
            let mut stmts = vec![layout.vector_loop(registers, &next, &(&rest - 1), None)];
            if ending == Ending::Masked {
                let masked =
                    layout.body(registers, Group { starts: vec![rest.clone()], limit: Some(range.end.clone()) });
                stmts.extend(when(suits.and(&rest.compare(Comparison::Le, &range.end)), masked, layout.span));
            }
            stmts
        });
        let is_needed =
            if self.legal.carried.is_empty() { Expr::bool(true) } else { next.compare(Comparison::Le, &range.end) };
        out.extend(when(is_needed, narrow, self.span));
        let preferred = match ending {
            Ending::Overlapped => self.overlapped(&rest, &range.end),
            Ending::Masked => Vec::new(),
            Ending::Halving => self.halving(&rest, &range),
            Ending::Scalar => vec![self.scalar_loop(rest.clone(), range.end.clone())],
        };
        let otherwise = if suits.as_int() == Some(1) { Vec::new() } else { self.halving(&rest, &range) };
        out.extend(branch(suits, preferred, otherwise, self.span));
        out
    }

    fn settle(&mut self, name: &str, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        if value.as_int().is_some() { value } else { self.cx.bind(name, value, out, self.span) }
    }

    /// The lanes of one register.
    fn narrow(&self) -> Lanes {
        self.shape.lanes.min(self.cx.machine.lanes(self.legal.element))
    }

    /// The main loops take the iterations in multiples of this.
    fn granule(&self) -> Lanes {
        let line = Lanes::fixed((LINE_BYTES / self.legal.element.bytes()) as u16);
        if self.shape.fills_lines && !self.shape.is_compact { self.narrow().max(line) } else { self.narrow() }
    }

    fn ending(&self, range: &Range) -> Ending {
        let (legal, body, is_scalable) = (self.legal, &self.prepared.body, self.shape.lanes.scalable);
        let is_exact = (&range.count % lane_count(self.narrow())).as_int() == Some(0);
        let can_mask = self.cx.machine.masking != Masking::None;
        let is_simple = legal.carried.is_empty() && !is_scalable && !has_loop(body) && !legal.calls_lanes;
        let lacks_masked_ending =
            if is_scalable { !can_mask } else { (1..LEAST_MASKED_SUMS).contains(&legal.ordered_sums().count()) };
        if self.granule() != self.narrow() {
            Ending::Halving
        } else if is_exact || self.shape.is_compact || lacks_masked_ending {
            Ending::Scalar
        } else if self.cx.nest.budget.is_frugal && !is_scalable {
            if can_mask && !legal.scatters && !(is_simple && self.shape.is_revisited) {
                Ending::Masked
            } else {
                Ending::Scalar
            }
        } else if is_simple && legal.is_independent && size(body) <= MAX_OVERLAPPED_SIZE {
            // Repeated lanes cost as much as new ones if each has its own access.
            if legal.scatters || self.shape.is_revisited { Ending::Halving } else { Ending::Overlapped }
        } else if self.masks_slowly() {
            Ending::Halving
        } else if can_mask && (legal.is_independent || !is_simple) {
            Ending::Masked
        } else {
            Ending::Halving
        }
    }

    /// Whether a masked pass would be mostly gathers and scatters, where a whole one has loads and shuffles.
    fn masks_slowly(&self) -> bool {
        let (legal, body) = (self.legal, &self.prepared.body);
        legal.scatters
            && !self.cx.machine.has_fast_scatter
            && !legal.is_ragged
            && has_loop(body)
            && size(body) <= MAX_HALVED_SIZE
    }

    /// The condition on which the ending is used, rather than halving.
    ///
    /// On data from beyond the second cache, a row that ends in a 512-bit access which is masked or out of step runs
    /// a third slower, and a masked load of any width is not prefetched (Zen 5, `offset_add` and `block_diagonal`).
    fn suits(&self, ending: Ending, range: &Range) -> Expr {
        let width = lane_count(self.narrow());
        match ending {
            Ending::Overlapped => {
                // One narrower vector, or one element, costs less than a whole vector.
                let left = range.count.and(&(&width - 1));
                let takes_steps = left.and(&(&left - 1)).or(&left.and(&Expr::index(i64::from(LEAST_LANES) - 2)));
                let is_worth_a_vector =
                    takes_steps.compare(Comparison::Ne, &Expr::index(0)).or(&Expr::bool(!self.shape.has_fixed_length));
                let is_narrow = i64::from(self.narrow().count) * self.legal.element.bytes() <= 32;
                let is_harmless = !self.shape.is_large || is_narrow && !self.shape.fills_lines;
                Expr::bool(is_harmless).and(&range.count.compare(Comparison::Ge, &width)).and(&is_worth_a_vector)
            }
            Ending::Masked if self.legal.carried.is_empty() && !self.shape.is_short && !self.narrow().scalable => {
                Expr::bool(!self.shape.is_large)
            }
            _ => Expr::bool(true),
        }
    }

    /// Runs what it can of the first `covered` iterations several registers at a time, and returns the next. A body that
    /// waits for its masks anyway also takes, `masked`, what is left beyond one register.
    fn wide_passes(&mut self, range: &Range, covered: &Expr, masked: bool, out: &mut Vec<Stmt>) -> Expr {
        if self.shape.lanes == self.narrow() {
            return range.start.clone();
        }
        let width = lane_count(self.shape.lanes);
        let covered = if masked { &range.count + &width - lane_count(self.narrow()) - 1 } else { covered.clone() };
        let next = &range.start + multiple_of(&covered, &width);
        let passes = self.stage(self.shape.lanes, &range.start, |layout, registers| {
            vec![layout.vector_loop(registers, &range.start, &(&next - 1), masked.then_some(&range.end))]
        });
        out.extend(when(covered.compare(Comparison::Ge, &width), passes, self.span));
        next
    }

    /// A loop that reads what it stores runs its last two vectors as one, so that both load before either stores.
    fn overlapped(&mut self, rest: &Expr, end: &Expr) -> Vec<Stmt> {
        let last = end - (lane_count(self.narrow()) - 1);
        let starts = if self.legal.is_repeatable { vec![last] } else { vec![rest.clone(), last] };
        let lanes = Lanes::fixed(self.narrow().count * starts.len() as u16);
        self.stage(lanes, rest, |layout, registers| layout.body(registers, Group { starts, limit: None }))
    }

    fn halving(&mut self, rest: &Expr, range: &Range) -> Vec<Stmt> {
        let (mut out, mut next, mut count) = (Vec::new(), rest.clone(), self.granule().count / 2);
        while (LEAST_LANES..=self.narrow().count).contains(&count) {
            let group = Group { starts: vec![next.clone()], limit: None };
            let pass = self.stage(Lanes::fixed(count), &next, |layout, registers| layout.body(registers, group));
            let taken = range.count.and(&Expr::index(count.into()));
            out.extend(when(taken.compare(Comparison::Ne, &Expr::index(0)), pass, self.span));
            (next, count) = (next + taken, count / 2);
        }
        out.push(self.scalar_loop(next, range.end.clone()));
        out
    }

    /// Code of one vector length, between the setting up of its accumulators and their folding into the scalars.
    fn stage(
        &mut self,
        lanes: Lanes,
        start: &Expr,
        code: impl FnOnce(&mut Self, &Registers) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (mut registers, mut stmts) = Registers::new(self.prepared, self.legal, lanes, start, self.span, self.cx);
        registers.realigns = self.shape.realigns;
        stmts.extend(code(self, &registers));
        stmts.extend(reduce::finish(self.legal, &registers, self.span, self.cx));
        stmts
    }

    fn body(&mut self, registers: &Registers, group: Group) -> Vec<Stmt> {
        let mut body = widen::body(self.prepared, self.legal, registers, group, self.span, self.cx);
        if self.shape.packs {
            pack::pack(&mut body, self.span, self.cx);
        }
        body
    }

    /// With `limit`, the lanes past that counter value are masked off.
    fn vector_loop(&mut self, registers: &Registers, start: &Expr, end: &Expr, limit: Option<&Expr>) -> Stmt {
        let body = self.body(registers, Group { starts: vec![self.original.index()], limit: limit.cloned() });
        let hints = Hints { claim: self.original.hints.claim, scheduled: true, ..Hints::default() };
        let plain = Loop::new(self.original.counter, start.clone(), end.clone(), body);
        Loop { step: lane_count(registers.lanes), hints, ..plain }.at(self.span)
    }

    fn scalar_loop(&self, start: Expr, end: Expr) -> Stmt {
        let mut rest = [over(self.original, start, end, self.original.body.clone()).at(self.span)];
        visit_stmts_mut(&mut rest, &mut |stmt| {
            stmt.as_loop_mut().into_iter().for_each(|inner| inner.hints.scheduled = true)
        });
        let [rest] = rest;
        rest
    }
}

/// Vector lengths are powers of two.
fn multiple_of(count: &Expr, width: &Expr) -> Expr {
    count.and(&width.unary(Op::Neg))
}
