//! Makes the test that guards the body of a serial loop ahead, a strip at a time, so that it can run in vectors. The
//! body then runs only for the iterations that passed, with no branch to mispredict.
//!
//! ```text
//! do j = 1, n                          do first = 1, n, 256
//!   if (near(j)) update(j)      =>       do j = first, …; if (near(j)) append j to hits
//!                                        do j in hits; if (near(j)) update(j)
//! ```
//!
//! Legal when an iteration that fails the test does nothing, and the loop changes nothing that the test reads.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, Loop, Scalar, Stmt, StmtKind, View};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::analysis::effects::{Effects, assigned_in};
use crate::analysis::failure::without_failures;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{has_exit, has_unit_step};
use crate::cost::Masking;
use crate::transform::context::Context;
use crate::transform::edit::{assign, instantiate, rename, when};

/// Long enough to hold several hits, and short enough for the data to be in the first cache when they run.
const STRIP: i64 = 256;
/// The share of the iterations that are guessed to pass.
const USUAL_SHARE: f64 = 0.25;

/// A loop whose body is a test and what it guards.
pub struct Guarded<'a> {
    original: &'a Loop,
    /// Assignments, and the condition that follows them, for each conditional from the outermost.
    tests: Vec<(&'a [Stmt], &'a Expr)>,
}

impl<'a> Guarded<'a> {
    pub fn of(original: &'a Loop, live_after: &Vars, cx: &Context) -> Result<Self, Obstacle> {
        let mut effects = Effects::of(&original.body);
        let has_fixed_range = has_unit_step(original) && !effects.changes(&original.end, &cx.facts);
        if !has_fixed_range || original.hints.is_wide {
            return Err(Obstacle::CHANGING_RANGE);
        } else if has_exit(&without_failures(&original.body)) {
            return Err(Obstacle::Jump);
        }
        let private = Scalars::of(original, live_after).private;
        let (mut tests, mut body) = (Vec::new(), original.body.as_slice());
        'levels: while let Some((last, lead)) = body.split_last()
            && let StmtKind::If { condition, then, otherwise } = &last.kind
            && otherwise.is_empty()
        {
            for stmt in lead {
                match &stmt.kind {
                    StmtKind::Assign(var, value) if private.contains(var) && !effects.changes(value, &cx.facts) => {
                        effects.assigned.remove(var)
                    }
                    _ => break 'levels,
                };
            }
            if effects.changes(condition, &cx.facts) {
                break;
            }
            tests.push((lead, condition));
            body = then;
        }
        if tests.is_empty() {
            return Err(Obstacle::Form("no test guards its body, or the loop changes what the test reads"));
        }
        Ok(Self { original, tests })
    }

    /// The tests around `passed`, with variables of their own.
    fn around(&self, passed: Vec<Stmt>, span: Span, cx: &mut Context) -> Vec<Stmt> {
        let wrap = |inside, (lead, condition): &(&[Stmt], &Expr)| {
            [lead.to_vec(), when((*condition).clone(), inside, span)].concat()
        };
        let mut body = self.tests.iter().rev().fold(passed, wrap);
        let mut own: Vec<_> = self.tests.iter().flat_map(|(lead, _)| assigned_in(lead)).collect();
        own.sort();
        own.dedup();
        let names: FxHashMap<_, _> = own.into_iter().map(|var| (var, cx.copy_of(var))).collect();
        rename(&mut body, &names);
        body
    }

    /// The loop over strips. The first loop in it makes the tests.
    pub fn filtered(&self, span: Span, cx: &mut Context) -> Loop {
        let Loop { counter, start, end, body, .. } = self.original;
        let (strips, count) = (cx.copy_of(*counter), cx.new_var("hits", Scalar::I64));
        let (first, hits) = (cx.read(strips), cx.read(count));
        let (last, list) = (end.min(&(&first + (STRIP - 1))), buffer("hit", span, cx));
        let slot = |view: &Rc<View>, index: Expr| Access::new(view.clone(), vec![index], Scalar::I32);
        let place = self.original.index() - &first;
        let append = StmtKind::Store(slot(&list, hits.clone()), place.convert(Scalar::I32)).at(span);
        let passes = if cx.machine.masking == Masking::Fast {
            vec![self.around(vec![append, assign(count, &hits + 1, span)], span, cx)]
        } else {
            // With no instruction that packs lanes, a scalar loop packs the flags.
            let (flag, flags) = (cx.new_var("passed", Scalar::I32), slot(&buffer("passed", span, cx), place));
            let set = |value| assign(flag, Expr::int(Scalar::I32, value), span);
            let mut tests = [vec![set(0)], self.around(vec![set(1)], span, cx)].concat();
            tests.push(StmtKind::Store(flags.clone(), cx.read(flag)).at(span));
            vec![tests, vec![append, assign(count, &hits + Expr::load(flags).convert(Scalar::I64), span)]]
        };
        let mut strip = vec![assign(count, Expr::index(0), span)];
        for pass in passes {
            let own = cx.copy_of(*counter);
            cx.trips.set(own, STRIP as f64);
            strip.push(
                Loop::new(own, first.clone(), last.clone(), instantiate(&pass, *counter, &cx.read(own))).at(span),
            );
        }
        let (turn, mut serial) = (cx.new_var("turn", Scalar::I64), Vec::new());
        cx.trips.set(turn, USUAL_SHARE * STRIP as f64);
        let chosen = &first + Expr::load(slot(&list, cx.read(turn))).convert(Scalar::I64);
        let chosen = cx.bind("chosen", chosen, &mut serial, span);
        serial.extend(instantiate(body, *counter, &chosen));
        strip.push(Loop::new(turn, Expr::index(0), hits - 1, serial).at(span));
        Loop { step: Expr::index(STRIP), ..Loop::new(strips, start.clone(), end.clone(), strip) }
    }
}

fn buffer(name: &str, span: Span, cx: &mut Context) -> Rc<View> {
    let bytes = Scalar::I32.bytes();
    let (object, _) = cx.new_scratch(name, Expr::index(STRIP * bytes), span);
    Rc::new(View::packed(object, Expr::address(object), bytes, [(Expr::index(0), Expr::index(STRIP))]))
}
