//! Removes what nothing needs, however long the chain: above all, the addresses and descriptors of inlined calls.

use fhoist_dialects::loops::{Expr, ExprKind, Locals, ObjectId, Procedure, Sharing, Stmt, StmtKind, Storage};
use fhoist_dialects::loops::{VarId, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Var(VarId),
    Object(ObjectId),
}

pub fn run(procedure: &mut Procedure) {
    let mut targets = FxHashSet::default();
    visit_stmts(&procedure.body, &mut |stmt| {
        if let StmtKind::Goto(label) = stmt.kind {
            targets.insert(label);
        }
    });
    sweep(&mut procedure.body, &|stmt| stmt.as_label().is_none_or(|label| targets.contains(&label)));
    drop_unreached(&mut procedure.body);
    let needed = needed_names(&procedure.body, &procedure.locals);
    sweep(&mut procedure.body, &|stmt| defined(stmt, &procedure.locals).is_none_or(|name| needed.contains(&name)));
}

/// Drops the arms that constant conditions rule out, and what follows the end of the program.
fn drop_unreached(block: &mut Vec<Stmt>) {
    let mut is_reached = true;
    block.retain(|stmt| {
        let keeps = is_reached || stmt.as_label().is_some();
        is_reached = keeps && stmt.kind != StmtKind::Unreachable;
        keeps
    });
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(drop_unreached);
        if let StmtKind::If { condition, then, otherwise } = &mut stmt.kind
            && let Some(holds) = condition.as_int()
        {
            let (taken, left) = if holds == 0 { (otherwise, then) } else { (then, otherwise) };
            left.clear();
            if taken.iter().all(|inner| inner.as_label().is_none()) {
                block.append(taken);
                continue;
            }
        }
        block.push(stmt);
    }
}

/// What the statement gives a value to, if it has no other effect.
fn defined(stmt: &Stmt, locals: &Locals) -> Option<Name> {
    let object = match &stmt.kind {
        StmtKind::Assign(var, _) => return Some(Name::Var(*var)),
        StmtKind::Store(access, _) => access.object(),
        StmtKind::Reserve(object, _) | StmtKind::Release(object) => *object,
        _ => return None,
    };
    let is_local = matches!(locals[object].storage, Storage::Stack { .. } | Storage::Scratch);
    (is_local && locals[object].sharing == Sharing::Exclusive).then_some(Name::Object(object))
}

fn needed_names(body: &[Stmt], locals: &Locals) -> FxHashSet<Name> {
    let (mut definitions, mut pending) = (FxHashMap::<Name, Vec<&Stmt>>::default(), Vec::new());
    visit_stmts(body, &mut |stmt| match defined(stmt, locals) {
        Some(name) => definitions.entry(name).or_default().push(stmt),
        None => pending.push(stmt),
    });
    let mut needed = FxHashSet::default();
    while let Some(stmt) = pending.pop() {
        let mut need = |name: Name| {
            needed.insert(name);
            pending.extend(definitions.remove(&name).unwrap_or_default());
        };
        stmt.for_each_operand(&mut |operand| operand.visit(&mut |part| used(part).into_iter().for_each(&mut need)));
        if let StmtKind::Call(call) = &stmt.kind {
            call.reads.iter().chain(&call.writes).for_each(|object| need(Name::Object(*object)));
        }
    }
    needed
}

fn used(expr: &Expr) -> Option<Name> {
    match expr.kind() {
        ExprKind::Var(var) => Some(Name::Var(*var)),
        ExprKind::Address(object) => Some(Name::Object(*object)),
        ExprKind::Load(access) => Some(Name::Object(access.object())),
        _ => None,
    }
}

fn sweep(block: &mut Vec<Stmt>, is_needed: &impl Fn(&Stmt) -> bool) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(|inner| sweep(inner, is_needed));
        let is_empty = matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Loop(_)) && stmt.blocks().all(Vec::is_empty);
        !is_empty && is_needed(stmt)
    });
}
