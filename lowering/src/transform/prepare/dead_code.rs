//! Removes assignments and stores that nothing reads, and the statements that are left empty.

use fhoist_dialects::loops::{Expr, ExprKind, ObjectId, Stmt, StmtKind, VarId, visit_stmts};
use rustc_hash::FxHashSet;

use crate::analysis::effects::assigned_by;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{accesses_of, count_reads};
use crate::transform::context::Context;

/// How far back the definition of a copied variable is looked for.
const COPY_WINDOW: usize = 8;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let needed = needed_objects(body);
    Sweeper { cx, needed }.block(body, Vars::default());
}

/// The objects that are read, or whose address is used for more than a store.
fn needed_objects(body: &[Stmt]) -> FxHashSet<ObjectId> {
    let mut needed = FxHashSet::default();
    visit_stmts(body, &mut |stmt| {
        accesses_of(stmt, &mut |access, writes| needed.extend((!writes).then(|| access.object())));
        let mut note = |operand: &Expr| {
            operand.visit(&mut |part| {
                if let ExprKind::Address(object) = part.kind() {
                    needed.insert(*object);
                }
            });
        };
        match &stmt.kind {
            StmtKind::Store(_, value) => note(value),
            _ => stmt.for_each_operand(&mut note),
        }
    });
    needed
}

struct Sweeper<'a, 'b> {
    cx: &'a Context<'b>,
    needed: FxHashSet<ObjectId>,
}

impl Sweeper<'_, '_> {
    fn block(&self, block: &mut Vec<Stmt>, mut live: Vars) {
        let mut kept = Vec::with_capacity(block.len());
        while let Some(mut stmt) = block.pop() {
            if stmt.blocks().next().is_some() {
                let inside = self.cx.liveness.at_end_of_blocks(&stmt, &live);
                stmt.blocks_mut().for_each(|inner| self.block(inner, inside.clone()));
            }
            if self.is_dead(&stmt, &live) || coalesce(&stmt, block, &live) {
                continue;
            }
            self.cx.liveness.step_back(&stmt, &mut live);
            kept.push(stmt);
        }
        block.extend(kept.into_iter().rev());
    }

    fn is_dead(&self, stmt: &Stmt, live: &Vars) -> bool {
        let is_unneeded = |object| self.cx.facts.is_private(object) && !self.needed.contains(&object);
        match &stmt.kind {
            StmtKind::Assign(var, _) => !live.contains(var),
            StmtKind::Store(access, _) => is_unneeded(access.object()),
            StmtKind::Reserve(object, _) | StmtKind::Release(object) => is_unneeded(*object),
            StmtKind::If { .. } | StmtKind::Loop(_) => stmt.blocks().all(Vec::is_empty),
            _ => false,
        }
    }
}

/// Turns `t = e; …; v = t` into `v = e; …`, so that a sum that goes through a temporary is still seen as one.
fn coalesce(copy: &Stmt, earlier: &mut [Stmt], live: &Vars) -> bool {
    let StmtKind::Assign(target, value) = &copy.kind else { return false };
    let Some(source) = value.as_var().filter(|source| !live.contains(source)) else { return false };
    let touches =
        |stmt: &Stmt, var: VarId| assigned_by(stmt).contains(&var) || count_reads(std::slice::from_ref(stmt), var) > 0;
    for stmt in earlier.iter_mut().rev().take(COPY_WINDOW) {
        if let StmtKind::Assign(var, _) = &mut stmt.kind
            && *var == source
        {
            *var = *target;
            return true;
        }
        if !matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Store(..))
            || touches(stmt, source)
            || touches(stmt, *target)
        {
            break;
        }
    }
    false
}
