//! A loop made ready for a lane in each iteration, and the code that runs it so.
//!
//! ```text
//! next = 1
//! if (n >= least .and. the assumptions hold) then
//!   do i = 1, n - 1, 8; one pass, with private arrays
//!   next = n
//! do i = next, n; the source's body
//! ```

use fhoist_dialects::loops::{Comparison, Expr, Lanes, Loop, ObjectId, Op, Stmt, StmtKind, any_stmt};
use fhoist_frontend::Span;

use super::cycles;
use crate::Pass;
use crate::analysis::failure::without_failures;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{has_exit, has_jump, has_unit_step, length, size};
use crate::cost::Masking;
use crate::schedule::is_unit;
use crate::transform::context::Context;
use crate::transform::edit::{all_of, assign, over, when};
use crate::transform::fallback;
use crate::transform::prepare::{hoist, simplify, unroll};
use crate::transform::reshape::privatize::{self, Private};
use crate::transform::reshape::stage;
use crate::transform::reshape::version::Assumptions;
use crate::transform::vectorize::{self, Legal, lane_count};

/// The lanes' copies of the work arrays may take this much memory.
const MAX_PRIVATE_BYTES: i64 = 16 << 20;
/// A larger body has enough to do at once without a second register for each value.
const MAX_DOUBLED_SIZE: usize = 1500;
/// A wider vector idles more often, so it must take this share of the time, or less.
const WIDER_GAIN: f64 = 0.85;

pub struct Variant {
    /// Computes what the tests and the private arrays need.
    before: Vec<Stmt>,
    private: Private,
    assumed: Assumptions,
    legal: Legal,
    span: Span,
    /// Whether the search for a plan can do as well.
    pub is_plain: bool,
}

impl Variant {
    /// `unread` are the private objects that no code outside the loop reads.
    pub fn of(
        outer: &Loop,
        span: Span,
        live_after: &Vars,
        unread: &[ObjectId],
        cx: &mut Context,
    ) -> Result<Self, Obstacle> {
        check_statements(outer)?;
        let (mut nest, mut before) = (vec![outer.clone().at(span)], Vec::new());
        if cx.enables(Pass::Unroll) {
            nest[0].blocks_mut().for_each(|body| unroll::short_loops(body, cx));
        }
        cx.quietly(|cx| simplify::run(&mut nest, cx));
        let Some(StmtKind::Loop(mut looped)) = nest.pop().map(|stmt| stmt.kind) else { return Err(Obstacle::NoGain) };
        hoist::arithmetic(&mut looped, &mut before, cx);
        let may_privatize = cx.enables(Pass::Privatize);
        let entered = if may_privatize { privatize::scalars(&mut looped, live_after, cx) } else { Vec::new() };
        let mut looped = vectorize::prepare(&looped, live_after, cx);
        if has_jump(&without_failures(&looped.body)) {
            return Err(Obstacle::Jump);
        }
        let mut private = if may_privatize { privatize::arrays(&mut looped, unread, cx)? } else { Private::default() };
        private.tests.extend(entered);
        let is_plain = is_unit(outer) && private.is_plain(&cx.confined_to(&outer.body));
        if !is_plain && cx.enables(Pass::Stage) && cx.enables(Pass::Version) {
            stage::columns(&mut looped, &mut private, span, cx);
        }
        private.refusals.iter().for_each(|(pass, obstacle)| cx.passed_over(*pass, span, obstacle));
        let (mut nest, mut assumed) = ([looped.at(span)], Assumptions::default());
        if cx.enables(Pass::Version) {
            assumed.usual(&mut nest, cx);
        } else if !private.tests.is_empty() {
            return Err(Obstacle::Disabled);
        }
        let [Stmt { kind: StmtKind::Loop(looped), .. }] = nest else { unreachable!("it was made from a loop") };
        let arrays: Vec<_> = private.views().map(|view| view.object).collect();
        let legal = assumed.trusted(cx, |cx| vectorize::analyze_prepared(looped, &arrays, live_after, cx))?;
        Ok(Self { before, private, assumed, legal, span, is_plain })
    }

    /// The lanes that are estimated to be fastest, and the cycles of the loop with them.
    pub fn best_width(&self, cx: &mut Context) -> Result<(Lanes, f64), Obstacle> {
        let register = cx.machine.lanes(self.legal.element);
        self.legal.allows(register, cx)?;
        let (looped, doubled) = (self.legal.looped(), Lanes { count: 2 * register.count, ..register });
        let estimate = |lanes, cx: &mut Context| {
            cx.tentatively(|cx| cycles(&self.vector_code(lanes, &looped.start, &looped.end, cx), cx))
        };
        let narrow = estimate(register, cx);
        if is_masked(cx) && size(&looped.body) <= MAX_DOUBLED_SIZE && self.legal.allows(doubled, cx).is_ok() {
            let wide = estimate(doubled, cx);
            if wide < WIDER_GAIN * narrow {
                return Ok((doubled, wide));
            }
        }
        Ok((register, narrow))
    }

    fn vector_code(&self, lanes: Lanes, start: &Expr, end: &Expr, cx: &mut Context) -> Vec<Stmt> {
        self.assumed
            .trusted(cx, |cx| vectorize::in_one_loop(&self.legal, lanes, [start, end], is_masked(cx), self.span, cx))
    }

    /// With fewer than `least` iterations for the lanes, the source's loop runs.
    pub fn realize(&self, original: &Loop, lanes: Lanes, least: i64, cx: &mut Context) -> Vec<Stmt> {
        let (span, mut out) = (self.span, Vec::new());
        let first = cx.bind("first", original.start.clone(), &mut out, span);
        let last = cx.bind("last", original.end.clone(), &mut out, span);
        out.extend_from_slice(&self.before);
        let mut count =
            length(&over(original, first.clone(), last.clone(), Vec::new())) - i64::from(self.private.spares_last);
        if !is_masked(cx) {
            count = count.and(&lane_count(lanes).unary(Op::Neg));
        }
        let count = cx.bind("count", count, &mut out, span);
        let next = cx.new_var("next", first.ty());
        out.push(assign(next, first.clone(), span));
        let mut passes = self.vector_code(lanes, &first, &(&first + &count - 1), cx);
        passes.push(assign(next, &first + &count, span));
        let is_long = count.compare(Comparison::Ge, &Expr::index(least.max(1)));
        let tests = [is_long, self.fits(lanes)];
        out.extend(when(all_of(tests.iter().chain(&self.private.tests).chain(&self.assumed.tests)), passes, span));
        out.extend(fallback::copy(&[over(original, cx.read(next), last, original.body.clone()).at(span)], cx));
        self.remark(lanes, cx);
        out
    }

    /// The condition that the private arrays are of a bearable size.
    fn fits(&self, lanes: Lanes) -> Expr {
        let bytes = self.private.views().map(|view| {
            view.dims
                .iter()
                .flat_map(|dim| &dim.extent)
                .fold(Expr::index(view.element_bytes), |bytes, extent| bytes * extent)
        });
        let most = Expr::index(MAX_PRIVATE_BYTES / i64::from(lanes.count));
        bytes.fold(Expr::index(0), |all, bytes| all + bytes).compare(Comparison::Le, &most)
    }

    fn remark(&self, lanes: Lanes, cx: &mut Context) {
        let copies = [
            (Pass::Privatize, "gets its own", &self.private.arrays),
            (Pass::Stage, "works on a copy of its column of", &self.private.columns),
        ];
        for (pass, what, arrays) in copies.into_iter().filter(|(_, _, arrays)| !arrays.is_empty()) {
            let mut names: Vec<_> =
                arrays.iter().map(|(object, _)| format!("`{}`", cx.facts.locals[*object].name)).collect();
            names.dedup();
            cx.applied(pass, self.span, format!("each iteration {what} {}", names.join(", ")));
        }
        self.assumed.remark(self.span, cx);
        cx.applied(Pass::Vectorize, self.span, vectorize::describe(self.legal.looped(), lanes));
    }
}

/// Where masks are cheap, the one vector loop also takes the iterations that do not fill it.
fn is_masked(cx: &Context) -> bool {
    cx.machine.masking == Masking::Fast
}

/// What can be seen at once to be in the way.
fn check_statements(outer: &Loop) -> Result<(), Obstacle> {
    let (body, mut call) = (without_failures(&outer.body), None);
    any_stmt(&body, &mut |stmt| {
        call = matches!(stmt.kind, StmtKind::Call(_)).then_some(stmt.span);
        call.is_some()
    });
    match call {
        Some(call) => Err(Obstacle::Call(call)),
        None if has_exit(&body) => Err(Obstacle::Jump),
        None if !has_unit_step(outer) => Err(Obstacle::Form("its step is not one")),
        None => Ok(()),
    }
}
