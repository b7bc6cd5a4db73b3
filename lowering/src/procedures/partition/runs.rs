//! Chooses the runs of statements in a block that become parts.

use std::collections::BTreeSet;
use std::ops::Range;

use fhoist_dialects::loops::{LabelId, Stmt, StmtKind, visit_stmts};
use rustc_hash::FxHashMap;

use super::storage::Extents;
use super::weight;

/// How many parts, and how many of the smallest runs that are worth a call, weigh as much as a long procedure.
const PARTS_IN_LIMIT: usize = 10;
const SMALLEST_IN_LIMIT: usize = 100;

/// What no run contains.
const NEVER: Range<usize> = 0..usize::MAX;

/// The runs, in order.
pub fn choose(block: &[Stmt], movable: &Extents, limit: usize) -> Vec<Range<usize>> {
    let weights: Vec<_> = block.chunks(1).map(weight).collect();
    let jumps = jump_extents(block);
    let needs: Vec<_> = (0..block.len())
        .map(|at| if weights[at] > limit { NEVER } else { companions(&block[at], at, &jumps, movable) })
        .collect();
    let mut waiting = by_weight(&weights, limit / PARTS_IN_LIMIT);
    let mut runs = Vec::new();
    while let Some(run) = waiting.pop() {
        match run.clone().find(|at| !contains(&run, &needs[*at])) {
            Some(stays) => waiting.extend([run.start..stays, stays + 1..run.end]),
            None if weights[run.clone()].iter().sum::<usize>() > limit / SMALLEST_IN_LIMIT => runs.push(run),
            None => {}
        }
    }
    runs.reverse();
    runs
}

pub fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Whether a jump may run a statement of the block again.
pub fn jumps_back(block: &[Stmt]) -> bool {
    let jumps = jump_extents(block);
    let is_behind = |at, label| jumps.get(&label).is_some_and(|from| from.end > at);
    block.iter().enumerate().any(|(at, stmt)| matches!(stmt.kind, StmtKind::Label(label) if is_behind(at, label)))
}

/// The labels outside the block that it jumps to.
pub fn exits(block: &[Stmt]) -> BTreeSet<LabelId> {
    let mut labels: BTreeSet<_> = block.iter().flat_map(Stmt::blocks).flat_map(|inner| exits(inner)).collect();
    for stmt in block {
        if let StmtKind::Goto(label) = stmt.kind {
            labels.insert(label);
        }
    }
    for stmt in block {
        if let StmtKind::Label(label) = &stmt.kind {
            labels.remove(label);
        }
    }
    labels
}

/// For each label, the statements from the first that jumps to it to the last.
fn jump_extents(block: &[Stmt]) -> FxHashMap<LabelId, Range<usize>> {
    let mut extents = FxHashMap::default();
    for at in 0..block.len() {
        exits(&block[at..=at]).into_iter().for_each(|label| extents.entry(label).or_insert(at..at).end = at + 1);
    }
    extents
}

/// The statements that must be in the same procedure: the jumps to a label, and the uses of what is reserved.
fn companions(stmt: &Stmt, at: usize, jumps: &FxHashMap<LabelId, Range<usize>>, movable: &Extents) -> Range<usize> {
    let mut needed = at..at + 1;
    if let StmtKind::Label(label) = &stmt.kind {
        return jumps.get(label).cloned().unwrap_or(needed);
    }
    visit_stmts(std::slice::from_ref(stmt), &mut |inner| {
        let more = match &inner.kind {
            StmtKind::Reserve(object, _) | StmtKind::Release(object) => movable.get(object).unwrap_or(&NEVER),
            StmtKind::Return(_) => &NEVER,
            _ => return,
        };
        needed = needed.start.min(more.start)..needed.end.max(more.end);
    });
    needed
}

/// Runs that each weigh no more than `most`, or are one statement.
fn by_weight(weights: &[usize], most: usize) -> Vec<Range<usize>> {
    let (mut runs, mut total) = (Vec::<Range<usize>>::new(), 0);
    for (at, weight) in weights.iter().enumerate() {
        total += weight;
        match runs.last_mut() {
            Some(run) if total <= most => run.end = at + 1,
            _ => {
                runs.push(at..at + 1);
                total = *weight;
            }
        }
    }
    runs
}
