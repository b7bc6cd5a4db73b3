//! Which objects have an address that goes further than to their own accesses.

use fhoist_dialects::loops::{Expr, ExprKind, ObjectId, Procedure, Sharing, StmtKind, Storage, VarId, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

/// The objects whose addresses are stored, returned or passed to a call.
pub fn escaping_objects(procedure: &Procedure) -> FxHashSet<ObjectId> {
    let mut values: FxHashMap<VarId, Vec<&Expr>> = FxHashMap::default();
    let (mut pending, mut escaping) = (Vec::new(), FxHashSet::default());
    visit_stmts(&procedure.body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(var, value) => values.entry(*var).or_default().push(value),
        StmtKind::Store(_, value) => pending.push(value),
        StmtKind::Return(results) => pending.extend(results),
        StmtKind::Call(call) => {
            pending.extend(&call.arguments);
            escaping.extend(call.reads.iter().chain(&call.writes));
        }
        _ => {}
    });
    let dummies = procedure.locals.association.dummies.iter().flatten();
    let bases: FxHashMap<_, _> = dummies.map(|dummy| (&dummy.view.base, dummy.view.object)).collect();
    while let Some(expr) = pending.pop() {
        escaping.extend(bases.get(expr));
        match expr.kind() {
            ExprKind::Address(object) => _ = escaping.insert(*object),
            ExprKind::Var(var) => pending.extend(values.remove(var).unwrap_or_default()),
            ExprKind::Op(_, operands) => pending.extend(operands),
            _ => {}
        }
    }
    escaping
}

/// Makes private the local objects whose addresses went only to calls that are now inlined.
pub fn hide_local_objects(procedure: &mut Procedure) {
    let escaping = escaping_objects(procedure);
    for (id, object) in (0..).map(ObjectId).zip(&mut procedure.locals.objects) {
        let is_local = matches!(object.storage, Storage::Stack { .. } | Storage::Scratch);
        if is_local && object.sharing == Sharing::Exclusive && !escaping.contains(&id) {
            object.visible_to_calls = false;
        }
    }
}
