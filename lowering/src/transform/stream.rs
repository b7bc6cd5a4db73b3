//! Writes the results of a nest past the caches when they are too large to stay there, which spares reading each line
//! before it is overwritten.
//!
//! Legal for an array that the nest does not read, with a fence after the nest. Pays when each element is stored once,
//! in memory order, and there are few enough such rows for the processor to combine the writes to each.

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, ObjectId, Stmt, StmtKind};
use fhoist_frontend::Span;
use rustc_hash::FxHashSet;

use super::context::Context;
use super::edit::{all_of, branch, when};
use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::place::{Place, Step, apparent_step};
use crate::analysis::shape::length;
use crate::analysis::sites::{Site, sites_in};
use crate::cost::Blocking;

/// The processor combines writes in a few buffers of one line each.
const MAX_ROWS: usize = 3;
/// A line that is written in part, at the end of a row, costs as much as many whole ones.
const LEAST_ROW_BYTES: i64 = 2048;
/// The fields of larger records are not stored in the order of their addresses.
const MAX_RECORD_BYTES: i64 = 32;

/// The arrays whose stores should stream, and the condition that their rows are long enough.
pub struct Outputs {
    pub objects: Vec<ObjectId>,
    pub have_long_rows: Expr,
}

/// For a nest whose loops are yet to be blocked.
pub fn outputs(nest: &[Stmt], blocking: &Blocking, cx: &Context) -> Outputs {
    let (sites, effects) = (sites_in(nest), Effects::of(nest));
    let row_bytes = |site: &Site| {
        row_bytes(site, &sites, blocking).filter(|bytes| !can_trap(bytes) && !effects.changes(bytes, &cx.facts))
    };
    let is_output = |object: ObjectId| {
        let mut own = sites.iter().filter(|site| cx.facts.objects_overlap(site.access.object(), object));
        !cx.facts.is_private(object) && own.all(|site| site.writes && (row_bytes(site).is_some() || is_edge(site, cx)))
    };
    let (mut objects, mut rows, mut tests) = (Vec::new(), FxHashSet::default(), Vec::new());
    for site in sites.iter().filter(|site| cx.machine.streams_stores && cx.enables(Pass::Stream) && site.writes) {
        if let Some(bytes) = row_bytes(site).filter(|_| is_output(site.access.object())) {
            objects.extend((!objects.contains(&site.access.object())).then_some(site.access.object()));
            rows.insert(Place::of(site.access).family);
            tests.push(bytes.compare(Comparison::Ge, &Expr::index(LEAST_ROW_BYTES)));
        }
    }
    let have_long_rows = all_of(&tests);
    Outputs {
        objects: if rows.len() <= MAX_ROWS && have_long_rows.as_int() != Some(0) { objects } else { Vec::new() },
        have_long_rows,
    }
}

fn is_edge(site: &Site, cx: &Context) -> bool {
    site.loops.last().is_none_or(|inner| cx.cold.contains(&inner.counter))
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
pub fn apply(block: &mut Vec<Stmt>, objects: &[ObjectId], is_huge: &Expr, span: Span, cx: &mut Context) {
    if !objects.is_empty() {
        mark(block, objects, is_huge);
        block.extend(when(is_huge.clone(), vec![StmtKind::StoreFence.at(span)], span));
        let names: Vec<_> = objects.iter().map(|&object| format!("`{}`", cx.facts.locals[object].name)).collect();
        cx.applied(
            Pass::Stream,
            span,
            format!("{} is written past the caches when the data is too large for them", names.join(", ")),
        );
    }
}

fn mark(block: &mut Vec<Stmt>, objects: &[ObjectId], is_huge: &Expr) {
    let streamed = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Store(access, value)
            if objects.contains(&access.object()) && access.mask.is_none() && !access.is_gather() =>
        {
            Some(StmtKind::Store(Access { streams: true, ..access.clone() }, value.clone()).at(stmt.span))
        }
        _ => None,
    };
    for run in
        std::mem::take(block).chunk_by_mut(|first, second| streamed(first).is_some() && streamed(second).is_some())
    {
        match run.iter().map(streamed).collect::<Option<Vec<_>>>() {
            Some(streaming) => block.extend(branch(is_huge.clone(), streaming, run.to_vec(), run[0].span)),
            None => {
                run[0].blocks_mut().for_each(|inner| mark(inner, objects, is_huge));
                block.push(std::mem::replace(&mut run[0], StmtKind::Unreachable.at(Span::default())));
            }
        }
    }
}
