//! Writes the results of a nest past the caches when they are too large to stay there, which spares reading each line
//! before it is overwritten.
//!
//! Legal for an array that the nest does not read, with a fence after the nest. Pays when each element is stored once,
//! in memory order, and only for the aligned vectors of a loop that fills whole lines. A run-time test finds those.

use std::collections::BTreeSet;

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, ObjectId, Stmt, StmtKind};
use fhoist_frontend::Span;
use rustc_hash::FxHashSet;

use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::obstacle::Obstacle;
use crate::analysis::place::{Place, Step, address, apparent_step};
use crate::analysis::shape::{has_loop, has_unit_step, length};
use crate::analysis::sites::{Site, sites_in};
use crate::cost::{Blocking, LINE_BYTES};
use crate::transform::context::Context;
use crate::transform::edit::{all_of, branch, when};
use crate::transform::fallback;

/// The lines at the ends of a row are read anyway, so a shorter one has too few others.
const LEAST_ROW_BYTES: i64 = 512;

/// The fields of larger records are not stored in the order of their addresses.
const MAX_RECORD_BYTES: i64 = 32;
/// The processor combines the halves of lines in a few buffers.
pub const MAX_HALF_LINE_ROWS: usize = 3;

/// The arrays whose stores should stream, and the condition on which that pays.
pub struct Outputs {
    pub objects: Vec<ObjectId>,
    pub is_worthwhile: Expr,
    /// How many rows are written side by side.
    pub rows: usize,
}

impl Outputs {
    pub fn none() -> Self {
        Self { objects: Vec::new(), is_worthwhile: Expr::bool(false), rows: 0 }
    }
}

/// For a nest whose loops are yet to be blocked.
pub fn outputs(nest: &[Stmt], blocking: &Blocking, cx: &Context) -> Result<Outputs, Obstacle> {
    cx.require(Pass::Stream)?;
    if !cx.machine.streams_stores {
        return Err(Obstacle::Form("stores that bypass the caches are no faster on this processor"));
    }
    let (sites, effects) = (sites_in(nest), Effects::of(nest));
    let row_bytes = |site: &Site| {
        row_bytes(site, &sites, blocking).filter(|bytes| !can_trap(bytes) && !effects.changes(bytes, &cx.facts))
    };
    let is_output = |object: ObjectId| {
        let mut own = sites.iter().filter(|site| cx.facts.objects_overlap(site.access.object(), object));
        !cx.facts.is_private(object) && own.all(|site| site.writes && (row_bytes(site).is_some() || is_edge(site)))
    };
    let stores = sites.iter().filter(|site| site.writes);
    let mut stores: Vec<_> = stores.filter_map(|site| Some((site.access, row_bytes(site)?))).collect();
    stores.retain(|(access, _)| is_output(access.object()));
    if stores.is_empty() {
        return Err(Obstacle::Form("it fills no array in memory order that it does not also read"));
    }
    let is_long = |(_, bytes): &(_, Expr)| bytes.compare(Comparison::Ge, &Expr::index(LEAST_ROW_BYTES));
    let mut tests: Vec<_> = stores.iter().map(is_long).collect();
    let one_byte = Expr::index(1);
    // To stream into an array that the nest also reads, under another name, evicts each line just before its use.
    for load in sites.iter().filter(|site| !site.writes).map(|site| site.access) {
        for (store, _) in stores.iter().filter(|(store, _)| cx.facts.may_be_passed_twice(store, load)) {
            let test = fallback::start_apart([store, load].map(|access| (access, &one_byte)), cx);
            if !can_trap(&test) && !effects.changes(&test, &cx.facts) {
                fallback::add_test(&mut tests, test);
            }
        }
    }
    let is_worthwhile = all_of(&tests);
    let rows = stores.iter().map(|(access, _)| Place::of(access).family).collect::<FxHashSet<_>>().len();
    // Only one row is aligned, and the others are if they lie as it does.
    let lie_alike = stores.iter().all(|(access, _)| access.subscripts == stores[0].0.subscripts);
    if is_worthwhile.as_int() == Some(0) || rows > MAX_HALF_LINE_ROWS && !lie_alike {
        return Err(Obstacle::NoGain);
    }
    let objects: BTreeSet<_> = stores.iter().map(|(access, _)| access.object()).collect();
    Ok(Outputs { objects: objects.into_iter().collect(), is_worthwhile, rows })
}

fn is_edge(site: &Site) -> bool {
    site.loops.last().is_none_or(|inner| inner.hints.is_cold)
}

/// The length of the rows that the store and its neighbours fill, one after the other and each element once.
fn row_bytes(store: &Site, sites: &[Site], blocking: &Blocking) -> Option<Expr> {
    let (inner, outer) = store.loops.split_last()?;
    let takes_next_row =
        |around: &&Loop| !blocking.contains_key(&around.counter) && store.access.moves_with(around.counter);
    let is_beside =
        |other: &&Site| other.access.view == store.access.view && other.shared_loops(store) == store.loops.len();
    let written = sites.iter().filter(is_beside).count() as i64 * store.access.ty.scalar.bytes();
    let Step::Bytes(step) = apparent_step(store.access, inner.counter) else { return None };
    let is_dense = (1..=written.min(MAX_RECORD_BYTES)).contains(&step);
    (is_dense && store.guards.is_empty() && blocking.contains_key(&inner.counter) && outer.iter().all(takes_next_row))
        .then(|| length(inner) * step)
}

/// Makes the stores to the arrays stream when the condition holds.
pub fn apply(block: &mut Vec<Stmt>, outputs: &Outputs, is_huge: &Expr, span: Span, cx: &mut Context) {
    let mut streamed = Vec::new();
    mark(block, false, outputs, is_huge, &mut streamed);
    if !streamed.is_empty() {
        block.extend(when(is_huge.clone(), vec![StmtKind::StoreFence.at(span)], span));
        let objects = outputs.objects.iter().filter(|object| streamed.contains(object));
        let names: Vec<_> = objects.map(|&object| format!("`{}`", cx.facts.locals[object].name)).collect();
        cx.applied(
            Pass::Stream,
            span,
            format!("{} is written past the caches when the data is too large for them", names.join(", ")),
        );
    }
}

/// `in_vectors` says whether the block is the body of a vector loop, and not one of its remainders.
fn mark(block: &mut Vec<Stmt>, in_vectors: bool, outputs: &Outputs, is_huge: &Expr, streamed: &mut Vec<ObjectId>) {
    for mut stmt in std::mem::take(block) {
        match &stmt.kind {
            StmtKind::Store(access, value)
                if in_vectors && outputs.objects.contains(&access.object()) && is_whole(access) =>
            {
                streamed.push(access.object());
                let streaming = Access { streams: true, ..access.clone() };
                // No address passes for a short row, which spares the loop a second test.
                let low_bits = outputs.is_worthwhile.select(&Expr::index(streaming.alignment() - 1), &Expr::index(-1));
                let excess = address(access).and(&low_bits);
                let streaming = StmtKind::Store(streaming, value.clone());
                let (span, is_aligned) = (stmt.span, excess.compare(Comparison::Eq, &Expr::index(0)));
                block.extend(branch(is_huge.and(&is_aligned), vec![streaming.at(span)], vec![stmt], span));
            }
            _ => {
                let in_vectors =
                    stmt.as_loop().map_or(in_vectors, |inner| !has_unit_step(inner) && !has_loop(&inner.body));
                stmt.blocks_mut().for_each(|inner| mark(inner, in_vectors, outputs, is_huge, streamed));
                block.push(stmt);
            }
        }
    }
}

fn is_whole(store: &Access) -> bool {
    store.ty.bytes() >= LINE_BYTES / 2 && store.mask.is_none() && !store.is_gather()
}
