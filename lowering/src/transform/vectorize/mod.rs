//! Runs the iterations of a loop side by side, one in each lane of a vector. The loop need not be innermost.
//!
//! Branches become masks, loops inside run until their last lane is done, and each lane does the source's operations
//! in the source's order. This file lays out the main loop and what follows it; `widen` translates one body.

mod access;
mod calls;
mod legality;
mod prepare;
mod reduce;
mod shuffle;
mod uniformity;
mod widen;

use fhoist_dialects::loops::{Comparison, Expr, Hints, Lanes, Loop, Op, Scalar, Stmt, visit_stmts_mut};
use fhoist_frontend::Span;

pub use self::legality::{Legal, analyze};
pub use self::prepare::prepare;
use self::widen::{Group, Registers};
use super::context::{Context, Detail};
use super::edit::{branch, over, when};
use super::pack;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{constant_length, has_loop, length, size};
use crate::cost::Masking;

/// A larger body gets a masked remainder, which takes less code than an overlapping one.
const MAX_OVERLAPPED_SIZE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The iterations in one pass of the main loop, which may fill several registers.
    pub lanes: Lanes,
    pub packs: bool,
    /// The iterations that are left over run in a scalar loop, which takes the least code.
    pub is_compact: bool,
}

impl Shape {
    pub fn of(lanes: Lanes) -> Self {
        Self { lanes, packs: false, is_compact: false }
    }
}

/// How the iterations that do not fill a vector are run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    /// The last vector is moved back to end where the loop does. The lanes that it repeats give the same values again.
    Overlapped,
    Masked,
    Scalar,
}

pub fn lane_count(lanes: Lanes) -> Expr {
    let count = Expr::index(lanes.count.into());
    if lanes.scalable { Expr::op(Op::VScale, Scalar::I64, []) * count } else { count }
}

pub fn vectorize(
    original: &Loop,
    shape: Shape,
    live_after: &Vars,
    detail: Detail,
    span: Span,
    cx: &mut Context,
) -> Result<Vec<Stmt>, Obstacle> {
    let prepared = prepare(original, cx);
    let legal = analyze(&prepared, live_after, cx)?;
    legal.allows(shape.lanes, cx)?;
    let mut layout = Layout { original, prepared: &prepared, legal: &legal, shape, span, cx };
    Ok(match detail {
        Detail::Sketch => layout.stage(shape.lanes, &original.start, |layout, registers| {
            vec![layout.vector_loop(registers, original.start.clone(), original.end.clone(), None)]
        }),
        Detail::Full => layout.whole(),
    })
}

struct Layout<'a, 'b> {
    original: &'a Loop,
    prepared: &'a Loop,
    legal: &'a Legal,
    shape: Shape,
    span: Span,
    cx: &'a mut Context<'b>,
}

impl Layout<'_, '_> {
    /// The lanes of one register.
    fn narrow(&self) -> Lanes {
        self.shape.lanes.min(self.cx.machine.lanes(self.legal.element))
    }

    fn tail(&self) -> Tail {
        let can_mask = self.cx.machine.masking != Masking::None && !self.cx.options.floats.trapping;
        let can_overlap = self.legal.is_independent && self.legal.carried.is_empty() && !self.shape.lanes.scalable;
        let is_small = !has_loop(&self.prepared.body)
            && size(&self.prepared.body) <= MAX_OVERLAPPED_SIZE
            && !self.legal.calls_lanes;
        if self.shape.is_compact {
            Tail::Scalar
        } else if can_overlap && is_small {
            Tail::Overlapped
        } else if can_mask && (self.shape.lanes.scalable || !self.legal.keeps_order()) {
            Tail::Masked
        } else {
            Tail::Scalar
        }
    }

    fn whole(&mut self) -> Vec<Stmt> {
        let (mut out, span) = (Vec::new(), self.span);
        let known = constant_length(self.original);
        let mut settle = |name: &str, value: Expr| {
            if value.as_int().is_none() { self.cx.bind(name, value, &mut out, span) } else { value }
        };
        let (start, end) = (settle("first", self.original.start.clone()), settle("last", self.original.end.clone()));
        let count = known.map_or_else(
            || settle("count", length(&over(self.original, start.clone(), end.clone(), Vec::new()))),
            Expr::index,
        );
        let width = lane_count(self.narrow());
        let is_exact = width.as_int().zip(known).is_some_and(|(width, known)| known % width == 0);
        let tail = if is_exact { Tail::Scalar } else { self.tail() };
        if tail != Tail::Overlapped {
            out.extend(self.with_tail(&start, &end, &count, tail));
            return out;
        }
        let last = &end - (&width - 1);
        let spared = if self.legal.is_repeatable { Expr::index(1) } else { &width + 1 };
        let whole = multiple_of(&(&count - spared).max(&Expr::index(0)), &width);
        let starts = if self.legal.is_repeatable { vec![last] } else { vec![&start + &whole, last] };
        let mut long = self.with_tail(&start, &(&start + &whole - 1), &whole, Tail::Overlapped);
        let lanes = Lanes::fixed(self.narrow().count * starts.len() as u16);
        long.extend(
            self.stage(lanes, &start, |layout, registers| layout.body(registers, Group { starts, limit: None })),
        );
        let short = match self.cx.machine.masking {
            Masking::Fast if !self.cx.options.floats.trapping => {
                self.stage(self.narrow(), &start, |layout, registers| layout.masked_once(registers, &start, &end))
            }
            _ => vec![self.scalar_loop(start.clone(), end.clone())],
        };
        out.extend(branch(count.compare(Comparison::Ge, &width), long, short, span));
        out
    }

    /// Runs `count` iterations: in wide passes, then one register at a time, then as `tail` says unless that is left to the caller.
    fn with_tail(&mut self, start: &Expr, end: &Expr, count: &Expr, tail: Tail) -> Vec<Stmt> {
        let (wide, narrow) = (self.shape.lanes, self.narrow());
        let after = |lanes: Lanes| start + multiple_of(count, &lane_count(lanes));
        let (mut out, mut next) = (Vec::new(), start.clone());
        if wide != narrow {
            next = after(wide);
            let main = self.stage(wide, start, |layout, registers| {
                vec![layout.vector_loop(registers, start.clone(), &next - 1, None)]
            });
            out.extend(when(count.compare(Comparison::Ge, &lane_count(wide)), main, self.span));
        }
        let rest = after(narrow);
        // One masked loop for all that the wide passes leave saves a copy of a large body.
        let masks_all = tail == Tail::Masked && wide != narrow && has_loop(&self.prepared.body);
        let narrow_stage = self.stage(narrow, start, |layout, registers| {
            if masks_all {
                return vec![layout.vector_loop(registers, next.clone(), end.clone(), Some(end))];
            }
            let mut stmts = vec![layout.vector_loop(registers, next.clone(), &rest - 1, None)];
            stmts.extend(if tail == Tail::Masked { layout.masked_once(registers, &rest, end) } else { Vec::new() });
            stmts
        });
        let is_needed =
            if self.legal.carried.is_empty() { Expr::bool(true) } else { next.compare(Comparison::Le, end) };
        out.extend(when(is_needed, narrow_stage, self.span));
        out.extend((tail == Tail::Scalar).then(|| self.scalar_loop(rest, end.clone())));
        out
    }

    /// Code of one vector length, between the setting up of its accumulators and their folding into the scalars.
    fn stage(
        &mut self,
        lanes: Lanes,
        start: &Expr,
        code: impl FnOnce(&mut Self, &Registers) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (registers, mut stmts) = Registers::new(self.prepared, self.legal, lanes, start, self.span, self.cx);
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
    fn vector_loop(&mut self, registers: &Registers, start: Expr, end: Expr, limit: Option<&Expr>) -> Stmt {
        let body = self.body(registers, Group { starts: vec![self.original.index()], limit: limit.cloned() });
        let hints = Hints { claim: self.original.hints.claim, scheduled: true, ..Hints::default() };
        Loop { step: lane_count(registers.lanes), hints, ..Loop::new(self.original.counter, start, end, body) }
            .at(self.span)
    }

    fn masked_once(&mut self, registers: &Registers, start: &Expr, end: &Expr) -> Vec<Stmt> {
        let group = Group { starts: vec![start.clone()], limit: Some(end.clone()) };
        when(start.compare(Comparison::Le, end), self.body(registers, group), self.span)
    }

    fn scalar_loop(&self, start: Expr, end: Expr) -> Stmt {
        let mut rest = over(self.original, start, end, self.original.body.clone());
        visit_stmts_mut(&mut rest.body, &mut |stmt| {
            stmt.as_loop_mut().into_iter().for_each(|inner| inner.hints.scheduled = true)
        });
        rest.hints.scheduled = true;
        rest.at(self.span)
    }
}

/// Vector lengths are powers of two.
fn multiple_of(count: &Expr, width: &Expr) -> Expr {
    count.and(&width.unary(Op::Neg))
}
