//! Puts the loops of a perfect nest in another order.
//!
//! ```text
//! do i = 1, n                 do j = 1, m
//!   do j = 1, m        =>       do i = 1, n
//!     a(i,j) = b(i,j)             a(i,j) = b(i,j)
//! ```
//!
//! Legal when no dependence reverses and the variables allow it. Triangular bounds are solved for the new order.

use std::cmp::Ordering;

use fhoist_dialects::loops::{Claim, Expr, Loop, Op, Stmt};
use fhoist_frontend::Span;

use crate::analysis::constraints::{System, bounds};
use crate::analysis::dependence::{conflicts_in, forbid};
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::has_unit_step;
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::Context;
use crate::transform::edit::over;

/// The directions of a dependence grow exponentially with the depth.
const MAX_DEPTH: usize = 6;

/// Loops that each hold only the next, outermost first.
pub struct Band<'a> {
    pub loops: Vec<(&'a Loop, Span)>,
}

impl<'a> Band<'a> {
    pub fn at(outer: &'a Loop, span: Span) -> Self {
        let mut loops = vec![(outer, span)];
        while let [only] = &loops[loops.len() - 1].0.body[..]
            && let Some(inner) = only.as_loop().filter(|_| loops.len() < MAX_DEPTH)
        {
            loops.push((inner, only.span));
        }
        Self { loops }
    }

    pub fn body(&self) -> &'a [Stmt] {
        &self.loops[self.loops.len() - 1].0.body
    }

    /// The nest with its loops in `order`, which lists their present depths, outermost first.
    pub fn permute(&self, order: &[usize], live_after: &Vars, cx: &Context) -> Result<Stmt, Obstacle> {
        self.check(order, live_after, cx)?;
        let ranges = self.ranges(order).ok_or(Obstacle::Form("their bounds cannot be solved for that order"))?;
        let all_claimed =
            self.loops.iter().all(|(inner, _)| matches!(inner.hints.claim, Claim::AnyOrder | Claim::Disjoint));
        let mut body = self.body().to_vec();
        for (position, (&depth, (start, end))) in order.iter().zip(ranges).enumerate().rev() {
            let (original, span) = self.loops[depth];
            let mut moved = over(original, start, end, body);
            moved.hints.source_type = original.hints.source_type;
            // A claim is about iterations that agree in the loops that were around it.
            let keeps_outer_loops = (0..depth).all(|outer| order[..position].contains(&outer));
            if !all_claimed && (!keeps_outer_loops || original.hints.claim == Claim::Lockstep) {
                moved.hints.claim = Claim::Nothing;
            }
            body = vec![moved.at(span)];
        }
        Ok(body.remove(0))
    }

    fn check(&self, order: &[usize], live_after: &Vars, cx: &Context) -> Result<(), Obstacle> {
        let (outermost, effects) = (self.loops[0].0, Effects::of(self.body()));
        let is_fixed = |bound: &Expr| !can_trap(bound) && !effects.changes(bound, &cx.facts);
        if !self.loops.iter().all(|(inner, _)| has_unit_step(inner) && is_fixed(&inner.start) && is_fixed(&inner.end)) {
            return Err(Obstacle::Form("their bounds are not known in advance"));
        }
        let innermost = self.loops[self.loops.len() - 1].0;
        Scalars::of(innermost, live_after).allow_reordering(self.body(), cx.options.floats)?;
        let sites = sites_in_loop(outermost);
        forbid(&conflicts_in(outermost, &sites, &cx.facts)?, |conflict| {
            conflict.directions(order.len()).iter().any(|signs| {
                let carrier = signs.iter().position(|sign| sign.is_ne()).unwrap_or(0);
                let reverses =
                    order.iter().map(|&depth| signs[depth]).find(|sign| sign.is_ne()) == Some(Ordering::Less);
                reverses && !conflict.is_order_free(carrier, &sites, &cx.facts)
            })
        })
    }

    fn is_counted(&self, poly: &Poly) -> bool {
        self.loops.iter().any(|(inner, _)| poly.mentions(inner.counter))
    }

    /// The start and end of each loop in the new order, found by projecting the inner ones away.
    fn ranges(&self, order: &[usize]) -> Option<Vec<(Expr, Expr)>> {
        let is_constant = |bound: &Expr| !self.is_counted(&Poly::of(bound));
        if self.loops.iter().all(|(inner, _)| is_constant(&inner.start) && is_constant(&inner.end)) {
            return Some(
                order
                    .iter()
                    .map(|&depth| self.loops[depth].0)
                    .map(|inner| (inner.start.clone(), inner.end.clone()))
                    .collect(),
            );
        }
        let mut constraints: Vec<Poly> = self.loops.iter().flat_map(|(inner, _)| bounds(inner)).collect();
        let mut ranges = Vec::new();
        for counter in order.iter().rev().map(|&depth| self.loops[depth].0.counter) {
            let (mut own, mut outer): (Vec<_>, Vec<_>) =
                constraints.into_iter().partition(|poly| poly.mentions(counter));
            for position in (0..own.len()).rev() {
                let others = System {
                    zero: Vec::new(),
                    non_negative: [&own[..position], &own[position + 1..], &outer].concat(),
                };
                let is_one_of_several = |sign| {
                    own.iter().filter(|poly| poly.linear_in(counter).is_some_and(|split| split.0 == sign)).count() > 1
                };
                if is_one_of_several(own[position].linear_in(counter)?.0) && others.implies(&own[position]) {
                    own.remove(position);
                }
            }
            let (mut starts, mut ends) = (Vec::new(), Vec::new());
            for poly in own {
                match poly.linear_in(counter)? {
                    (1, rest) => starts.push(-rest),
                    (-1, rest) => ends.push(rest),
                    _ => return None,
                }
            }
            let projected = starts.iter().flat_map(|start| ends.iter().map(move |end| end.clone() - start));
            outer.extend(projected.filter(|poly| self.is_counted(poly)));
            let join = |limits: &[Poly], op: Op| {
                limits.iter().map(Poly::to_expr).reduce(|all, limit| all.binary(op.clone(), &limit))
            };
            ranges.insert(0, (join(&starts, Op::Max)?, join(&ends, Op::Min)?));
            constraints = outer;
        }
        Some(ranges)
    }
}
