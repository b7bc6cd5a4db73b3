//! A second version of a nest that waits for memory, for data that outgrows the second cache.

use fhoist_dialects::loops::{Comparison, Expr, Stmt};
use fhoist_frontend::Span;

use super::search::Part;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{has_jump, has_loop};
use crate::cost::{crosses_rows, footprint};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::edit::branch;
use crate::transform::interchange::Band;
use crate::transform::{prefetch, stream, tile};
use crate::{Level, Pass};

/// The extents of a cache tile, outer first.
const TILE: [i64; 2] = [128, 512];

/// The code for one part of a choice: one version, or two behind a test of the size.
pub fn realize(part: &Part, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let Part { nest, live_after, plan, is_memory_bound } = part;
    let cached = plan.apply(nest, live_after, Detail::Full, cx).0;
    if !is_memory_bound || has_jump(nest) || cx.options.level < Level::O3 || !cx.enables(Pass::Version) {
        return cached;
    }
    let (blocking, bytes) = (plan.blocking(), footprint(nest, &cx.facts));
    let tiled = tiled(nest, live_after, cx);
    let outputs = stream::outputs(nest, &blocking, cx);
    let prefetches = if tiled.is_some() { Default::default() } else { prefetch::plan(nest, &blocking, cx) };
    let has_rows = nest.iter().any(|stmt| stmt.blocks().any(|inner| has_loop(inner)));
    let ends_rows_differently = has_rows && cx.machine.vector_bytes > 32 && !plan.vectors.is_empty();
    let exceeds = |capacity: f64| bytes.compare(Comparison::Gt, &Expr::index(capacity as i64));
    let is_huge = exceeds(cx.machine.last_cache_bytes / 2.0);
    let is_large = match tiled.is_some() || !prefetches.is_empty() || ends_rows_differently {
        true => exceeds(cx.machine.second_cache_bytes),
        false if outputs.is_empty() => return cached,
        false => is_huge.clone(),
    };
    if is_large.as_int() == Some(0) {
        return cached;
    }
    let mut out = Vec::new();
    let is_huge = if is_huge == is_large { Expr::bool(true) } else { cx.bind("huge", is_huge, &mut out, span) };
    cx.is_large = Expr::bool(true);
    let mut large = cx.quietly(|cx| plan.apply(tiled.as_ref().unwrap_or(nest), live_after, Detail::Full, cx).0).0;
    cx.is_large = Expr::bool(false);
    prefetch::apply(&mut large, &prefetches, &blocking, cx);
    stream::apply(&mut large, &outputs, &is_huge, span, cx);
    cx.applied(Pass::Version, span, "a run-time test chooses a version for large arrays");
    out.extend(branch(is_large, large, cached, span));
    out
}

/// The nest with the loops that transpose an array in tiles, if it has any.
fn tiled(nest: &[Stmt], live_after: &Vars, cx: &mut Context) -> Option<Vec<Stmt>> {
    let mut block = nest.to_vec();
    cx.require(Pass::Tile).ok()?;
    cx.rewrite_loops(&mut block, live_after, Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let band = Band::at(outer, span);
        let [_, (inner, _)] = band.loops[..] else { return None };
        if has_loop(&inner.body) || !crosses_rows(outer.counter, inner.counter, &inner.body) {
            return None;
        }
        match tile::tile(&band, TILE, live_after, cx) {
            Ok(tiles) => {
                cx.applied(Pass::Tile, span, format!("large arrays are run in tiles of {} by {}", TILE[1], TILE[0]));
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
