//! Conditional arms that end the program, such as those that report an error.
//!
//! Nothing runs after one, so what it changes does not matter to the loops around it.

use fhoist_dialects::loops::{ObjectId, Reach, Stmt, StmtKind, any_stmt};

use super::alias::Facts;

pub fn is_failure(block: &[Stmt]) -> bool {
    let leaves = |stmt: &Stmt| match stmt.kind {
        StmtKind::Goto(label) => !any_stmt(block, &mut |other| other.as_label() == Some(label)),
        _ => matches!(stmt.kind, StmtKind::Return(_)),
    };
    block.last().is_some_and(|last| last.kind == StmtKind::Unreachable) && !any_stmt(block, &mut |stmt| leaves(stmt))
}

/// Visits every statement at any depth, parents first, but for those in the failures inside the block.
pub fn visit_survivors<'a>(block: &'a [Stmt], f: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        f(stmt);
        stmt.blocks().filter(|inner| !is_failure(inner)).for_each(|inner| visit_survivors(inner, f));
    }
}

/// Offers each failure to `change`, but for those inside another.
pub fn change_failures(block: &mut [Stmt], change: &mut impl FnMut(&mut Vec<Stmt>)) {
    for inner in block.iter_mut().flat_map(Stmt::blocks_mut) {
        if is_failure(inner) { change(inner) } else { change_failures(inner, change) }
    }
}

/// A copy of the block in which each failure does nothing, for questions about the paths that go on.
pub fn without_failures(block: &[Stmt]) -> Vec<Stmt> {
    let mut copy = block.to_vec();
    change_failures(&mut copy, &mut Vec::clear);
    copy
}

/// Whether a call in the block may read the object.
pub fn calls_may_read(block: &[Stmt], object: ObjectId, facts: &Facts) -> bool {
    reads_with(Reach::AtExit, block, object, facts)
}

/// The same, but for exit handlers, which find the iterations of a failed vector loop half done anyway.
pub fn messages_may_read(block: &[Stmt], object: ObjectId, facts: &Facts) -> bool {
    reads_with(Reach::Reads, block, object, facts)
}

fn reads_with(least: Reach, block: &[Stmt], object: ObjectId, facts: &Facts) -> bool {
    any_stmt(block, &mut |stmt| {
        let StmtKind::Call(call) = &stmt.kind else { return false };
        call.reach >= least && facts.locals[object].visible_to_calls
            || call.reads.iter().chain(&call.writes).any(|&passed| facts.objects_overlap(passed, object))
    })
}
