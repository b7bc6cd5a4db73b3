//! What a call of a procedure does, with all that it calls in turn.

use fhoist_dialects::loops::{Call, Locals, ObjectId, Procedure, Reach, Sharing, Stmt, StmtKind, Storage};
use fhoist_dialects::loops::{Provenance, any_stmt, visit_stmts};
use rustc_hash::FxHashSet;

use super::escape::escaping_objects;
use crate::analysis::shape::accesses_of;

#[derive(Clone, Debug)]
pub struct Summary {
    /// The parameters of the dummies that it neither changes nor keeps the address of, nor those of their contents.
    unchanged: Vec<usize>,
    reach: Reach,
    pub returns: bool,
}

impl Summary {
    /// Its own calls should have been narrowed first.
    pub fn of(procedure: &Procedure) -> Self {
        let (locals, body) = (&procedure.locals, &procedure.body);
        let returns = any_stmt(body, &mut |stmt| matches!(stmt.kind, StmtKind::Return(_)));
        let Some(dummies) = &locals.association.dummies else {
            return Self { unchanged: Vec::new(), reach: Reach::Anything, returns };
        };
        let (read, written) = touched_objects(body);
        let stops = any_stmt(body, &mut |stmt| stmt.kind == StmtKind::Unreachable);
        // Of a procedure that never returns, only what it reads can matter to its caller.
        let mut reach = if stops && returns { Reach::Anything } else { furthest_reach(body) };
        // Scratch space on the stack makes a call count as one that other frames may lie under.
        let has_scratch = any_stmt(body, &mut |stmt| matches!(stmt.kind, StmtKind::Reserve(..)));
        if has_scratch && returns || read.iter().any(|&object| is_outside(object, locals)) {
            reach = reach.max(Reach::Reads);
        }
        if returns && written.iter().any(|&object| is_outside(object, locals)) {
            reach = Reach::Anything;
        }
        let escaping = escaping_objects(procedure);
        let at_risk = written.iter().chain(escaping.iter().filter(|object| locals[**object].visible_to_calls));
        let changed: FxHashSet<_> = at_risk.flat_map(|&object| locals.association.lineage(object)).collect();
        let is_unchanged = |object| !changed.contains(&object) && locals[object].sharing == Sharing::Exclusive;
        let unchanged = dummies.iter().filter(|dummy| is_unchanged(dummy.view.object));
        Self { unchanged: unchanged.map(|dummy| dummy.parameter).collect(), reach, returns }
    }

    /// Takes from a call of the procedure the effects that it cannot have.
    pub fn narrow(&self, call: &mut Call, locals: &Locals) {
        let association = &locals.association;
        let (kept, changed): (Vec<_>, Vec<_>) =
            call.actuals.iter().partition(|actual| self.unchanged.contains(&actual.parameter));
        let is_only_read = |object: &ObjectId| {
            let lineage: Vec<_> = association.lineage(*object).collect();
            kept.iter().any(|actual| lineage.contains(&actual.object))
                && !changed.iter().any(|actual| lineage.contains(&actual.object))
        };
        let (read, written): (Vec<_>, Vec<_>) = call.writes.iter().copied().partition(is_only_read);
        call.reads.extend(read);
        call.writes = written;
        // A callee may run from one variable of a COMMON block on into the next.
        let is_part = |object: &ObjectId| matches!(association.sources.get(object), Some(Provenance::Part(_)));
        let least = if call.writes.iter().any(is_part) {
            Reach::Anything
        } else if call.reads.iter().any(is_part) {
            Reach::Reads
        } else {
            Reach::Nothing
        };
        call.reach = call.reach.min(self.reach.max(least));
    }
}

pub fn furthest_reach(block: &[Stmt]) -> Reach {
    let mut reach = Reach::Nothing;
    visit_stmts(block, &mut |stmt| {
        if let StmtKind::Call(call) = &stmt.kind {
            reach = reach.max(call.reach);
        }
    });
    reach
}

/// The objects that the code reads, and those that it writes.
pub fn touched_objects(block: &[Stmt]) -> (FxHashSet<ObjectId>, FxHashSet<ObjectId>) {
    let (mut read, mut written) = (FxHashSet::default(), FxHashSet::default());
    visit_stmts(block, &mut |stmt| {
        accesses_of(stmt, &mut |access, writes| {
            if writes { &mut written } else { &mut read }.insert(access.object());
        });
        if let StmtKind::Call(call) = &stmt.kind {
            read.extend(&call.reads);
            written.extend(&call.writes);
        }
    });
    (read, written)
}

/// Whether the procedure reaches the object other than through its arguments, and it may change.
fn is_outside(object: ObjectId, locals: &Locals) -> bool {
    is_library_state(object, locals)
        || locals.association.lineage(object).any(|outer| match locals[outer].storage {
            Storage::Global(_) => !locals[outer].read_only,
            _ => locals[outer].sharing == Sharing::Pointee,
        })
}

/// Whether the object stands for what a library keeps to itself, as for input and output.
pub fn is_library_state(object: ObjectId, locals: &Locals) -> bool {
    let mut dummies = locals.association.dummies.iter().flatten();
    locals[object].storage == Storage::Indirect
        && locals[object].visible_to_calls
        && !locals.association.sources.contains_key(&object)
        && !dummies.any(|dummy| dummy.view.object == object)
}

/// Whether the statements end the program, and so run at most once.
pub fn is_cold(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| last.kind == StmtKind::Unreachable)
}
