//! Fetches ahead for a nest that goes through its arrays from start to end. The processor's own prefetchers do not
//! follow rows that are jammed or records that are transposed, and run too little ahead of a loop with much to do.
//!
//! The rows are taken to lie end to end. Where they do not, the prefetches are useless and harmless.

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, ObjectId, Stmt, StmtKind, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::place::{Step, apparent_step};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{constant_length, has_loop, length, size};
use crate::analysis::sites::{Site, sites_in};
use crate::cost::{Blocking, LINE_BYTES, stream};
use crate::transform::context::Context;
use crate::transform::edit::when;

/// Far enough to cover the latency of memory at its full bandwidth.
const AHEAD_BYTES: i64 = 4096;
/// Plain rows share this much of the first cache for what they fetch ahead, and each gets a part within these bounds.
const SHARED_AHEAD_BYTES: i64 = 20_480;
const OWN_AHEAD_BYTES: (i64, i64) = (1024, 8192);
/// More in one iteration would only wait for each other.
const MAX_LINES: i64 = 48;
const SHORT_ROW: i64 = 256;
/// With fewer operations for each array, the processor looks far enough ahead by itself (Zen 5, `time_filter`).
const LEAST_SIZE_PER_ARRAY: usize = 5;
const ROWS_AHEAD: i64 = 3;

/// For each loop, named by the counters around it and its own, what its iterations should fetch, and on what condition.
pub type Prefetches = FxHashMap<Vec<VarId>, Vec<(Expr, Access)>>;

/// For a nest whose loops are yet to be blocked. `is_huge` says that its data outgrows all caches.
pub fn plan(nest: &[Stmt], streamed: &[ObjectId], blocking: &Blocking, is_huge: &Expr, cx: &Context) -> Prefetches {
    let (mut prefetches, mut seen) = (Prefetches::default(), FxHashSet::default());
    let mut sites = sites_in(nest);
    let walked: Vars = sites
        .iter()
        .flat_map(|site| {
            site.loops.iter().map(|around| around.counter).filter(|&counter| site.access.moves_with(counter))
        })
        .collect();
    sites.retain(|site| cx.enables(Pass::Prefetch) && is_predictable(site, &walked, cx));
    // Of the neighbours in a stencil, the one that is furthest ahead fetches for the rest.
    sites.sort_by_cached_key(|site| {
        site.access.subscripts.iter().rev().map(|index| -Poly::of(index).constant).collect::<Vec<_>>()
    });
    sites.retain(|site| seen.insert((site.loops[site.loops.len() - 1].counter, stream(site.access))));
    sites.sort_by_key(|site| site.writes);
    let (outputs, inputs): (Vec<_>, Vec<_>) = sites.iter().partition(|site| streamed.contains(&site.access.object()));
    let arrays = inputs.iter().map(|site| site.access.object()).collect::<FxHashSet<_>>().len().max(1);
    let is_plain = !inputs.iter().any(|site| is_shuffled(site, blocking));
    let share = (SHARED_AHEAD_BYTES / arrays as i64).clamp(OWN_AHEAD_BYTES.0, OWN_AHEAD_BYTES.1) & -LINE_BYTES;
    let mut add = |loops: &[&Loop], condition: Expr, lines: Option<Vec<Access>>| {
        let path = loops.iter().map(|around| around.counter).collect();
        let (known, lines) = (prefetches.entry(path).or_default(), lines.unwrap_or_default());
        if known.len() + lines.len() <= MAX_LINES as usize {
            known.extend(lines.into_iter().map(|line| (condition.clone(), line)));
        }
    };
    for site in inputs {
        let innermost = site.loops[site.loops.len() - 1];
        // Beside an inner loop, one element at a time is no load on memory.
        let sweeps = blocking.contains_key(&innermost.counter) || !has_loop(&innermost.body);
        if is_shuffled(site, blocking) {
            // From the last cache, the hardware keeps up with long rows.
            let is_short = length(innermost).compare(Comparison::Lt, &Expr::index(SHORT_ROW));
            let is_wanted = is_huge.or(&is_short).or(&Expr::bool(site.loops.len() == 1));
            add(&site.loops, is_wanted, lines_ahead(site, AHEAD_BYTES, blocking));
        } else if is_plain && sweeps && size(&innermost.body) >= LEAST_SIZE_PER_ARRAY * arrays {
            add(&site.loops, is_huge.clone(), lines_ahead(site, share, blocking));
        }
    }
    for site in outputs {
        add(&site.loops[..site.loops.len() - 1], is_huge.clone(), row_ends(site));
    }
    prefetches.retain(|_, lines| !lines.is_empty());
    prefetches
}

/// Whether the site sweeps through an array that may be large, at places that only the counters move it to. The loops
/// that no access moves with, as those over time steps, only repeat the sweep.
fn is_predictable(site: &Site, walked: &Vars, cx: &Context) -> bool {
    let Some(innermost) = site.loops.last().filter(|inner| !inner.hints.is_cold) else { return false };
    let effects = Effects::of(&site.loops[site.loops.len().saturating_sub(2)].body);
    let is_counter = |part: &Expr| site.loops.iter().any(|around| part.as_var() == Some(around.counter));
    let is_known = |operand: &Expr| {
        !can_trap(operand) && !operand.any(&mut |part| !is_counter(part) && effects.changes_node(part, &cx.facts))
    };
    site.access.moves_with(innermost.counter)
        && site
            .loops
            .iter()
            .skip_while(|around| !walked.contains(&around.counter))
            .all(|around| site.access.moves_with(around.counter) || constant_length(around).is_some())
        && !cx.facts.is_private(site.access.object())
        && site.access.operands().chain([&innermost.start, &innermost.end]).all(is_known)
}

/// Whether the elements are touched out of the order of their addresses.
fn is_shuffled(site: &Site, blocking: &Blocking) -> bool {
    let mut blocked = site.loops.iter().rev().map(|around| blocking.contains_key(&around.counter).then_some(around));
    let is_record =
        |inner: &&Loop| matches!(apparent_step(site.access, inner.counter), Step::Bytes(step) if step > LINE_BYTES);
    blocked.next().flatten().is_some_and(is_record) || blocked.next().flatten().is_some()
}

fn lines_ahead(site: &Site, ahead: i64, blocking: &Blocking) -> Option<Vec<Access>> {
    let block = |around: &Loop| blocking.get(&around.counter).map_or(1, |block| *block as i64);
    let (innermost, outer) = site.loops.split_last()?;
    let Step::Bytes(step @ (..=-1 | 1..)) = apparent_step(site.access, innermost.counter) else { return None };
    let rows = outer.last().map_or(1, |around| block(around));
    let mut access = site.access.clone();
    if let Some(around) = outer.last().filter(|_| rows > 1) {
        // While the rows advance together, the prefetches run through as many rows one after the other.
        let done = (innermost.index() - &innermost.start) * rows;
        let position = if step > 0 { &innermost.start + done } else { &innermost.end - done };
        access = at(&at(&access, innermost, &position), around, &(around.index() + rows));
    }
    let bytes =
        step.checked_abs()?.checked_mul(rows * block(innermost)).filter(|bytes| *bytes <= MAX_LINES * LINE_BYTES)?;
    let direction = if rows > 1 { 1 } else { step.signum() };
    let mut planes = vec![access];
    for around in outer.iter().rev().skip(1).filter(|around| site.access.moves_with(around.counter)) {
        planes = (0..block(around))
            .flat_map(|copy| planes.iter().map(move |plane| at(plane, around, &(around.index() + copy))))
            .collect();
    }
    let lines = planes.iter().flat_map(|plane| {
        (0..bytes)
            .step_by(LINE_BYTES as usize)
            .map(move |line| Access { offset: direction * (ahead + line), ..plane.clone() })
    });
    Some(lines.collect())
}

/// The lines at the ends of a later row that streams, which are only partly written and so must be read.
fn row_ends(site: &Site) -> Option<Vec<Access>> {
    let [.., around, inner] = site.loops[..] else { return None };
    let later = |end| at(&at(site.access, inner, end), around, &(around.index() + ROWS_AHEAD));
    Some(vec![later(&inner.start), later(&inner.end)])
}

fn at(access: &Access, around: &Loop, value: &Expr) -> Access {
    access.map(&mut |operand| operand.with_value(around.counter, value))
}

/// Puts the prefetches into the loops that take whole blocks, leaving out the remainders.
pub fn apply(block: &mut [Stmt], prefetches: &Prefetches, blocking: &Blocking, cx: &mut Context) {
    in_block(block, &mut Vec::new(), prefetches, blocking, cx);
}

fn in_block(block: &mut [Stmt], path: &mut Vec<VarId>, prefetches: &Prefetches, blocking: &Blocking, cx: &mut Context) {
    for stmt in block {
        let span = stmt.span;
        let Some(inner) = stmt.as_loop_mut() else {
            stmt.blocks_mut().for_each(|arm| in_block(arm, path, prefetches, blocking, cx));
            continue;
        };
        if inner.step.as_int() == Some(blocking.get(&inner.counter).map_or(1, |block| *block as i64)) {
            path.push(inner.counter);
            in_block(&mut inner.body, path, prefetches, blocking, cx);
            if let Some(lines) = prefetches.get(path) {
                let fetches = lines.iter().map(|(_, line)| StmtKind::Prefetch(line.clone()).at(span)).collect();
                inner.body.splice(0..0, when(lines[0].0.clone(), fetches, span));
                cx.applied(Pass::Prefetch, span, "large arrays are fetched ahead of their use");
            }
            path.pop();
        }
    }
}
