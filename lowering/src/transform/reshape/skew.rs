//! Runs several rows of a wavefront together, each a few columns behind the one before, so that their recurrences
//! overlap.
//!
//! ```text
//! do j; do i                           do j = …, 2; do i
//!   u(i,j) = u(i-1,j) + u(i,j-1)   =>    u(i,j)     = u(i-1,j)   + u(i,j-1)
//!                                        u(i-1,j+1) = u(i-2,j+1) + u(i-1,j)
//! ```
//!
//! The lag is the least at which the rows of one step do not depend on each other.

use fhoist_dialects::loops::{Expr, Loop, Scalar, Stmt};
use fhoist_frontend::Span;

use super::jam::Copies;
use crate::analysis::dependence::{Distance, conflicts_in, forbid};
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{has_loop, has_unit_step, runs};
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::{Context, Detail};
use crate::transform::edit::{instantiate, over, when};

const MAX_LAG: i64 = 3;

/// The loop must be free of jumps and calls.
pub fn skew(
    outer: &Loop,
    rows: i64,
    live_after: &Vars,
    detail: Detail,
    span: Span,
    cx: &mut Context,
) -> Result<Vec<Stmt>, Obstacle> {
    let effects = Effects::of(&outer.body);
    let is_fixed =
        |bound: &Expr| !bound.mentions(outer.counter) && !can_trap(bound) && !effects.changes(bound, &cx.facts);
    let is_row = |inner: &&Loop| {
        outer.body.len() == 1
            && has_unit_step(inner)
            && !has_loop(&inner.body)
            && is_fixed(&inner.start)
            && is_fixed(&inner.end)
    };
    let inner = outer
        .body
        .first()
        .and_then(Stmt::as_loop)
        .filter(is_row)
        .ok_or(Obstacle::Form("it is not a rectangular nest of two loops"))?;
    let lag = least_lag(outer, rows, cx)?;
    let copies = Copies::of(outer, rows, live_after, cx)?;
    let row_span = outer.body[0].span;
    let step = (0..rows)
        .flat_map(|row| copies.block(&instantiate(&inner.body, inner.counter, &(inner.index() - row * lag)), row));
    let first_full = &inner.start + (rows - 1) * lag;
    let mut body = vec![Loop::new(inner.counter, first_full.clone(), inner.end.clone(), step.collect()).at(row_span)];
    if detail == Detail::Full {
        let row = cx.new_var("row", Scalar::I64);
        let behind = cx.read(row) * lag;
        let corner = |start: Expr, end: Expr| {
            let mut part = over(inner, start, end, inner.body.clone());
            part.hints.scheduled = true;
            copies.in_turn(&[part.at(row_span)], row, &cx.facts.locals, span)
        };
        body.insert(0, corner(inner.start.clone(), inner.end.min(&(&first_full - &behind - 1))));
        body.push(corner(first_full.max(&(&inner.end + 1)) - &behind, inner.end.clone()));
    }
    if inner.hints.is_wide {
        body = when(runs(inner), body, span);
    }
    Ok(copies.with_remainder(body, detail, span))
}

fn least_lag(outer: &Loop, rows: i64, cx: &Context) -> Result<i64, Obstacle> {
    let sites = sites_in_loop(outer);
    let conflicts = conflicts_in(outer, &sites, &cx.facts)?;
    let check = |lag: i64| {
        forbid(&conflicts, |conflict| {
            (1..rows).any(|apart| conflict.occurs_at(&[Distance::exactly(apart), Distance(None, Some(-lag * apart))]))
        })
    };
    check(MAX_LAG)?;
    if !conflicts.iter().any(|conflict| conflict.occurs_at(&[Distance::within(rows)])) {
        return Err(Obstacle::NoGain);
    }
    Ok((1..MAX_LAG).find(|&lag| check(lag).is_ok()).unwrap_or(MAX_LAG))
}
