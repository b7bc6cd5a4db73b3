//! A second version of a nest that waits for memory, for data that outgrows the second cache.

use fhoist_dialects::loops::{Comparison, Expr, Loop, Stmt};
use fhoist_frontend::Span;

use super::bandwidth::Large;
use super::choice::Part;
use super::plan::Plan;
use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{constant_length, count_reads, has_jump, has_loop, length, loops_in, size};
use crate::cost::{crosses_rows, footprint};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::edit::{assuming, branch};
use crate::transform::reshape::interchange::Band;
use crate::transform::reshape::tile;
use crate::transform::tune::{prefetch, stream};

/// The extents of a cache tile, outer first.
const TILE: [i64; 2] = [128, 512];
/// A strip this narrow is a tile already.
const MAX_UNTILED: i64 = 16;
/// Shorter rows, such as the species of one cell, run as they do in a cache.
const LEAST_ROW: i64 = 16;
const MAX_LIGHT_SIZE: usize = 100;

/// The code for one part of a choice: one version, or two behind a test of the size.
pub fn realize(part: &Part, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let Part { nest, live_after, plan, large, .. } = part;
    let cached = plan.realize(nest, live_after, cx);
    let is_simpler = large.as_ref().is_some_and(|large| large.plan.blocking() != plan.blocking());
    let Some(Large { plan, beyond }) = large.as_ref().filter(|_| !has_jump(nest) && cx.enables(Pass::Version)) else {
        return cached;
    };
    let (blocking, bytes) = (plan.blocking(), footprint(nest, &cx.facts));
    let tiled = tiled(nest, live_after, cx);
    if cx.nest.budget.is_frugal && tiled.is_none() {
        return cached;
    }
    let outputs = stream::outputs(nest, &blocking, cx);
    let outputs = cx.unless_refused(Pass::Stream, span, outputs).unwrap_or_else(stream::Outputs::none);
    let mut out = Vec::new();
    let exceeds = |capacity: f64| bytes.compare(Comparison::Gt, &Expr::index(capacity as i64));
    let outgrows_all = exceeds(cx.machine.last_cache_bytes);
    let is_huge = cx.bind("huge", outgrows_all.clone(), &mut out, span);
    let prefetches = if tiled.is_some() {
        Default::default()
    } else {
        prefetch::plan(nest, &outputs.objects, &blocking, &is_huge, cx)
    };
    if prefetches.is_empty() {
        cx.passed_over(Pass::Prefetch, span, &Obstacle::Form("it has no row that the processor would not fetch ahead"));
    }
    let has_rows = nest.iter().any(|stmt| stmt.blocks().any(|inner| has_loop(inner)));
    let has_outer_vector = !plan.loops_in_vectors(nest).is_empty();
    let walks_rows_differently =
        has_rows && !plan.vectors.is_empty() && (is_simpler || cx.machine.vector_bytes > 32 || has_outer_vector);
    let is_large = match tiled.is_some() || !prefetches.is_empty() || walks_rows_differently {
        true => exceeds(*beyond),
        false if outputs.objects.is_empty() => return cached,
        false => outgrows_all.and(&outputs.is_worthwhile),
    };
    if is_large.as_int() == Some(0) {
        return cached;
    }
    let mut large = cx.quietly(|cx| plan.apply(tiled.as_ref().unwrap_or(nest), live_after, Detail::Full, cx).code).0;
    prefetch::apply(&mut large, &prefetches, &blocking, cx);
    stream::apply(&mut large, &outputs, &is_huge, span, cx);
    unswitch(&mut large, &is_huge, is_large != exceeds(cx.machine.second_cache_bytes));
    cx.applied(Pass::Version, span, "a run-time test chooses a version for large arrays");
    let is_large = if tiled.is_some() || !part.plan.jams.is_empty() {
        is_large
    } else {
        is_large.and(&have_long_rows(nest, plan, cx))
    };
    out.extend(branch(is_large, large, cached, span));
    out
}

/// The condition that some vector loop is long enough to repay the aligning and prefetching that each row starts with.
fn have_long_rows(nest: &[Stmt], plan: &Plan, cx: &Context) -> Expr {
    let effects = Effects::of(nest);
    let is_long = |row: &Loop| {
        let length = length(row);
        let is_known = constant_length(row).is_none() && !can_trap(&length) && !effects.changes(&length, &cx.facts);
        // Any other loop may end in a masked pass, whose loads the hardware does not prefetch.
        let is_light = !has_loop(&row.body) && size(&row.body) <= MAX_LIGHT_SIZE;
        if is_known && is_light { length.compare(Comparison::Ge, &Expr::index(LEAST_ROW)) } else { Expr::bool(true) }
    };
    let rows = loops_in(nest).into_iter().filter(|row| plan.vectors.contains_key(&row.counter));
    rows.map(is_long).reduce(|any, next| any.or(&next)).unwrap_or_else(|| Expr::bool(true))
}

/// Takes the test of a variable out of the innermost loops, each of which gets a copy for both answers unless the
/// answer is known to be yes.
fn unswitch(block: &mut Vec<Stmt>, flag: &Expr, holds: bool) {
    let Some(var) = flag.as_var() else { return };
    for mut stmt in std::mem::take(block) {
        if stmt.as_loop().is_some_and(|inner| !has_loop(&inner.body) && count_reads(&inner.body, var) > 0) {
            let [yes, no] = [true, false].map(|answer| assuming(std::slice::from_ref(&stmt), var, answer));
            block.extend(branch(flag.or(&Expr::bool(holds)), yes, no, stmt.span));
        } else {
            stmt.blocks_mut().for_each(|inner| unswitch(inner, flag, holds));
            block.push(stmt);
        }
    }
}

/// The nest in cache tiles, if any part of it needs them.
fn tiled(nest: &[Stmt], live_after: &Vars, cx: &mut Context) -> Option<Vec<Stmt>> {
    let mut block = nest.to_vec();
    cx.require(Pass::Tile).ok()?;
    cx.rewrite_loops(&mut block, live_after, Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let band = Band::at(outer, span);
        let [(outer, _), (inner, _)] = band.loops[..] else { return None };
        let is_narrow =
            [outer, inner].iter().any(|side| constant_length(side).is_some_and(|length| length <= MAX_UNTILED));
        if is_narrow || has_loop(band.body()) || !crosses_rows(outer.counter, inner.counter, band.body()) {
            cx.passed_over(Pass::Tile, span, &Obstacle::Form("it reads no wide array across its rows"));
            return None;
        }
        match tile::tile(&band, TILE, live_after, cx) {
            Ok(tiles) => {
                cx.applied(Pass::Tile, span, "large arrays are run in tiles");
                Some(vec![tiles])
            }
            Err(obstacle) => {
                cx.declined(Pass::Tile, span, "not tiled", &obstacle);
                None
            }
        }
    });
    (block != nest).then_some(block)
}
