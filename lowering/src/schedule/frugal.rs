//! Finds the procedures whose nests are mostly alternatives, as those of the BLAS are for their options.
//!
//! A call runs few of them, yet each costs its time to compile, so they get no more copies of a body than they need.

use fhoist_dialects::loops::{Stmt, StmtKind};

/// From this many nests that no call runs together with the others, a procedure's code is kept small.
const LEAST_IDLE_NESTS: usize = 3;

pub fn is_frugal(body: &[Stmt]) -> bool {
    nests(body, usize::saturating_add) - nests(body, usize::max) >= LEAST_IDLE_NESTS
}

/// Counts the outermost loops, and joins the counts of two branches with `either`.
fn nests(block: &[Stmt], either: fn(usize, usize) -> usize) -> usize {
    let of_stmt = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Loop(_) => 1,
        StmtKind::If { then, otherwise, .. } => either(nests(then, either), nests(otherwise, either)),
        _ => 0,
    };
    block.iter().map(of_stmt).sum()
}
