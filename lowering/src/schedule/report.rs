//! Remarks on the loops that a plan leaves scalar.

use fhoist_dialects::loops::Stmt;

use super::plan::Plan;
use crate::Pass;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::loops_in;
use crate::transform::context::{Context, Order};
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
