//! Writes the results of a nest past the caches when they are too large to stay there, which spares reading each line
//! before it is overwritten.
//!
//! Legal for an array that the nest does not read, with a fence after the nest. Pays when each element is stored once,
//! in memory order, and there are few enough such rows for the processor to combine the writes to each.

use fhoist_dialects::loops::{Access, Expr, Loop, ObjectId, Stmt, StmtKind};
use fhoist_frontend::Span;

use super::context::Context;
use super::edit::{branch, when};
use crate::Pass;
use crate::analysis::place::{Step, apparent_step};
use crate::analysis::poly::Poly;
use crate::analysis::sites::{Site, sites_in};
use crate::cost::Blocking;

const MAX_ROWS: f64 = 4.0;

/// The arrays whose stores should stream, in a nest whose loops are yet to be blocked.
pub fn outputs(nest: &[Stmt], blocking: &Blocking, cx: &Context) -> Vec<ObjectId> {
    let sites = sites_in(nest);
    let mut rows = Vec::new();
    let mut objects: Vec<_> = sites.iter().filter(|site| site.writes).map(|site| site.access.object()).collect();
    objects.sort();
    objects.dedup();
    objects.retain(|&object| {
        let mut own = sites.iter().filter(|site| cx.facts.objects_overlap(site.access.object(), object));
        cx.machine.streams_stores
            && cx.enables(Pass::Stream)
            && !cx.facts.is_private(object)
            && own.all(|site| site.writes && fills_lines(site, &sites))
    });
    for site in sites.iter().filter(|site| objects.contains(&site.access.object())) {
        let Some((innermost, outer)) = site.loops.split_last() else { continue };
        let first = site.access.subscripts.iter().position(|index| index.mentions(innermost.counter)).unwrap_or(0);
        let copies: f64 = outer.iter().filter_map(|around| blocking.get(&around.counter)).product();
        let row = (
            site.access.object(),
            site.access.subscripts[first + 1..].iter().map(Poly::of).collect::<Vec<_>>(),
            copies,
        );
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    if rows.iter().map(|(.., copies)| copies).sum::<f64>() <= MAX_ROWS { objects } else { Vec::new() }
}

/// Whether the store and its neighbours leave no gaps as their loop runs, and come back to no element.
fn fills_lines(store: &Site, sites: &[Site]) -> bool {
    let moves = |counter| store.access.subscripts.iter().any(|index| index.mentions(counter));
    let is_beside = |other: &&Site| {
        other.access.object() == store.access.object() && other.shared_loops(store) == store.loops.len()
    };
    let written = sites.iter().filter(is_beside).count() as i64 * store.access.ty.scalar.bytes();
    let is_dense = |inner: &&Loop| matches!(apparent_step(store.access, inner.counter), Step::Bytes(bytes) if bytes != 0 && bytes.abs() <= written);
    store.guards.is_empty()
        && store.loops.iter().all(|around| moves(around.counter))
        && store.loops.last().is_none_or(is_dense)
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
