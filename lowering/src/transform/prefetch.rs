//! Fetches ahead for a nest that goes through its arrays from start to end, but not in the order of their addresses,
//! which the processor's own prefetchers do not follow: rows that are jammed, and records that are transposed.
//!
//! The rows are taken to lie end to end. Where they do not, the prefetches are useless and harmless.

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, ObjectId, Stmt, StmtKind, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::edit::{when, with_value};
use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::place::{Step, apparent_step};
use crate::analysis::poly::Poly;
use crate::analysis::shape::length;
use crate::analysis::sites::{Site, sites_in};
use crate::cost::{Blocking, footprint, stream};

const LINE_BYTES: i64 = 64;
/// Far enough to cover the latency of memory at its full bandwidth.
const AHEAD_BYTES: i64 = 4096;
/// More in one iteration would only wait for each other.
const MAX_LINES: i64 = 48;
const SHORT_ROW: i64 = 256;

/// For each innermost loop, named by the counters around it and its own, what its iterations should fetch, and on
/// what condition.
pub type Prefetches = FxHashMap<Vec<VarId>, Vec<(Expr, Access)>>;

/// For a nest whose loops are yet to be blocked.
pub fn plan(nest: &[Stmt], streamed: &[ObjectId], blocking: &Blocking, cx: &Context) -> Prefetches {
    let (mut prefetches, mut seen, effects) = (Prefetches::default(), FxHashSet::default(), Effects::of(nest));
    // Of the neighbours in a stencil, the one that is furthest ahead fetches for the rest.
    let mut sites = sites_in(nest);
    sites.sort_by_cached_key(|site| {
        site.access.subscripts.iter().rev().map(|index| -Poly::of(index).constant).collect::<Vec<_>>()
    });
    sites.retain(|site| !streamed.contains(&site.access.object()) && !cx.facts.is_private(site.access.object()));
    let is_huge =
        footprint(nest, &cx.facts).compare(Comparison::Gt, &Expr::index(cx.machine.last_cache_bytes as i64 / 2));
    for site in sites.iter().filter(|_| cx.enables(Pass::Prefetch)) {
        let is_counter = |part: &Expr| site.loops.iter().any(|around| part.as_var() == Some(around.counter));
        let is_regular = site.access.operands().all(|operand| {
            !can_trap(operand) && !operand.any(&mut |part| !is_counter(part) && effects.changes_node(part, &cx.facts))
        });
        let Some(innermost) = site.loops.last().filter(|inner| is_regular && !can_trap(&length(inner))) else {
            continue;
        };
        // From the last cache, the hardware keeps up with long rows.
        let is_wanted = if site.loops.len() > 1 {
            is_huge.or(&length(innermost).compare(Comparison::Lt, &Expr::index(SHORT_ROW)))
        } else {
            Expr::bool(true)
        };
        if seen.insert((innermost.counter, stream(site.access))) {
            prefetches.entry(site.loops.iter().map(|around| around.counter).collect()).or_default().extend(
                lines_ahead(site, innermost, blocking).into_iter().flatten().map(|line| (is_wanted.clone(), line)),
            );
        }
    }
    prefetches.retain(|_, lines| (1..=MAX_LINES).contains(&(lines.len() as i64)));
    prefetches
}

fn lines_ahead(site: &Site, innermost: &Loop, blocking: &Blocking) -> Option<Vec<Access>> {
    let block = |around: &Loop| blocking.get(&around.counter).map_or(1, |block| *block as i64);
    let moves = |around: &&Loop| site.access.moves_with(around.counter);
    let Step::Bytes(step) = apparent_step(site.access, innermost.counter) else { return None };
    let rows = site.loops.iter().rev().nth(1).map_or(1, |around| block(around));
    let is_shuffled = rows > 1 || block(innermost) > 1 && step > LINE_BYTES;
    if !is_shuffled || step == 0 || !site.loops.iter().all(moves) {
        return None;
    }
    // While the rows advance together, the prefetches run through as many rows one after the other.
    let done = (innermost.index() - &innermost.start) * rows;
    let position = if step > 0 { &innermost.start + done } else { &innermost.end - done };
    let mut access = site.access.map(&mut |operand| with_value(operand, innermost.counter, &position));
    if let Some(around) = site.loops.iter().rev().nth(1).filter(|_| rows > 1) {
        access = access.map(&mut |operand| with_value(operand, around.counter, &(around.index() + rows)));
    }
    let bytes =
        step.checked_abs()?.checked_mul(rows * block(innermost)).filter(|bytes| *bytes <= MAX_LINES * LINE_BYTES)?;
    Some(
        (0..bytes)
            .step_by(LINE_BYTES as usize)
            .map(|line| Access { offset: AHEAD_BYTES + line, ..access.clone() })
            .collect(),
    )
}

/// Puts the prefetches into the loops that take whole blocks, leaving out the remainders.
pub fn apply(block: &mut [Stmt], prefetches: &Prefetches, blocking: &Blocking, cx: &mut Context) {
    in_block(block, &mut Vec::new(), prefetches, blocking, cx);
}

fn in_block(block: &mut [Stmt], path: &mut Vec<VarId>, prefetches: &Prefetches, blocking: &Blocking, cx: &mut Context) {
    for stmt in block {
        let span = stmt.span;
        match stmt.as_loop_mut() {
            Some(inner)
                if inner.step.as_int() == Some(blocking.get(&inner.counter).map_or(1, |block| *block as i64)) =>
            {
                path.push(inner.counter);
                in_block(&mut inner.body, path, prefetches, blocking, cx);
                if let Some(lines) = prefetches.get(path) {
                    let fetches = lines.iter().map(|(_, line)| StmtKind::Prefetch(line.clone()).at(span)).collect();
                    inner.body.splice(0..0, when(lines[0].0.clone(), fetches, span));
                    cx.applied(Pass::Prefetch, span, "large arrays are fetched ahead of their use");
                }
                path.pop();
            }
            Some(_) => {}
            None => stmt.blocks_mut().for_each(|arm| in_block(arm, path, prefetches, blocking, cx)),
        }
    }
}
