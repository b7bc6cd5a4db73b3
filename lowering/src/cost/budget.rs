//! How much code a nest may have. Each version, remainder and wide pass is a copy of its body that takes time to compile.

use fhoist_dialects::loops::{Finalist, Stmt, StmtKind, VarId};
use rustc_hash::FxHashMap;

use crate::analysis::shape::{has_loop, walks_arrays, weight};

/// From this many nests that no call runs together with the others, as for the options of the BLAS, most code is idle.
const LEAST_IDLE_NESTS: usize = 3;
/// A procedure of this weight is a chain of processes, which models call for a block of a few columns.
const LONG_PROCEDURE: usize = 5000;
/// The most iterations that a loop over such a block, or over the values of one cell, is expected to have.
const BLOCK_LENGTH: f64 = 48.0;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The body gets no more copies than it needs.
    pub is_frugal: bool,
    /// The nest's data is expected to be in a cache, so it needs no version for large arrays.
    pub is_cached: bool,
    /// No loop is guessed to be longer.
    pub most_trips: f64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { is_frugal: false, is_cached: false, most_trips: f64::INFINITY }
    }
}

/// The budget of each loop of a procedure, by its counter.
pub fn budgets(body: &[Stmt]) -> FxHashMap<VarId, Budget> {
    let has_idle_nests = nests(body, usize::saturating_add) - nests(body, usize::max) >= LEAST_IDLE_NESTS;
    let whole = match weight(body) > LONG_PROCEDURE {
        true => Budget { is_frugal: true, is_cached: true, most_trips: BLOCK_LENGTH },
        false => Budget { is_frugal: has_idle_nests, ..Budget::default() },
    };
    let mut all = FxHashMap::default();
    share(body, whole, 0, &mut all);
    all
}

/// `walks` counts the loops around the block that go from one row or cell to the next.
fn share(block: &[Stmt], whole: Budget, walks: usize, all: &mut FxHashMap<VarId, Budget>) {
    for stmt in block {
        let Some(inner) = stmt.as_loop() else {
            stmt.blocks().for_each(|inside| share(inside, whole, walks, all));
            continue;
        };
        let is_innermost = !has_loop(&inner.body);
        let is_cached = whole.is_cached || walks >= 2 || walks == 1 && is_innermost;
        all.insert(inner.counter, Budget { is_cached, ..whole });
        if !is_innermost {
            share(&inner.body, whole, walks + usize::from(walks_arrays(inner)), all);
        }
    }
}

/// Counts the outermost loops, and joins the counts of two branches with `either`.
fn nests(block: &[Stmt], either: fn(usize, usize) -> usize) -> usize {
    let of_stmt = |stmt: &Stmt| match &stmt.kind {
        // The finalists of a nest are all in use.
        StmtKind::Loop(inner) => usize::from(inner.hints.finalist == Finalist::Best),
        StmtKind::If { then, otherwise, .. } => either(nests(then, either), nests(otherwise, either)),
        _ => 0,
    };
    block.iter().map(of_stmt).sum()
}
