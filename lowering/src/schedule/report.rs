//! Remarks on what a plan leaves out.

use fhoist_dialects::loops::Stmt;

use super::choice::Part;
use super::lanes::rereads;
use super::plan::{Jam, Plan};
use crate::Pass;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{has_jump, has_loop, loops_in};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::vectorize::analyze;

/// Says for each innermost loop that runs in no vector what is in the way.
pub fn why_scalar(nest: &Stmt, live_after: &Vars, plan: &Plan, cx: &mut Context) {
    let mut block = vec![nest.clone()];
    cx.rewrite_loops(&mut block, live_after, Order::OuterFirst, &mut |cx, inner, span, live_after| {
        if plan.vectors.contains_key(&inner.counter) {
            return Some(Vec::new());
        } else if loops_in(&inner.body).is_empty() {
            let legal = cx.require(Pass::Vectorize).and_then(|()| analyze(inner, live_after, cx));
            let obstacle = match legal {
                Ok(legal) => legal.ordered_sums().next().map_or(Obstacle::NoGain, Obstacle::Ordered),
                Err(obstacle) => obstacle,
            };
            cx.declined(Pass::Vectorize, span, "not vectorized", &obstacle);
        }
        None
    });
}

/// Gives a reason for each other step that a plan could have, and does not.
pub fn why_no_more(part: &Part, cx: &mut Context) {
    let Part { nest, live_after, plan, large, .. } = part;
    cx.rewrite_loops(&mut nest.clone(), live_after, Order::OuterFirst, &mut |cx, outer, span, live_after| {
        if let Some(shape) = plan.vectors.get(&outer.counter) {
            if !shape.packs {
                let unread = Obstacle::Form("no loop inside it reads the same operands again");
                cx.passed_over(Pass::Pack, span, if rereads(outer) { &Obstacle::NoGain } else { &unread });
            }
            if !shape.realigns {
                cx.passed_over(Pass::Realign, span, &Obstacle::NoGain);
            }
        } else if has_loop(&outer.body) && !plan.jams.contains_key(&outer.counter) {
            for jam in [false, true].map(|is_skewed| Jam { factor: 2, is_skewed }) {
                let obstacle = match has_jump(nest) {
                    true => Some(Obstacle::Jump),
                    false => cx.tentatively(|cx| jam.apply(outer, live_after, Detail::Sketch, span, cx).err()),
                };
                cx.passed_over(jam.pass(), span, &obstacle.unwrap_or(Obstacle::NoGain));
            }
        }
        None
    });
    let span = nest[0].span;
    if plan.jams.is_empty() || plan.vectors.is_empty() {
        cx.passed_over(Pass::Interleave, span, &Obstacle::Form("it has no jammed iterations in vectors"));
    }
    if large.is_none() {
        for pass in [Pass::Tile, Pass::Prefetch, Pass::Stream] {
            cx.passed_over(pass, span, &Obstacle::Form("it gets no version for large arrays"));
        }
    }
}
