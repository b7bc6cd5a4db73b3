//! Small edits that several transforms make.

use fhoist_dialects::loops::{Access, Expr, Hints, Loop, Stmt, StmtKind, VarId, replace_exprs, visit_stmts_mut};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use super::context::Context;
use crate::analysis::shape::loops_in;

/// `if (condition) then`, or less where the condition is a constant.
pub fn when(condition: Expr, then: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    branch(condition, then, Vec::new(), span)
}

pub fn branch(condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    match condition.as_int() {
        Some(0) => otherwise,
        Some(_) => then,
        None if then.is_empty() && otherwise.is_empty() => then,
        None => vec![StmtKind::If { condition, then, otherwise }.at(span)],
    }
}

pub fn all_of<'a>(conditions: impl IntoIterator<Item = &'a Expr>) -> Expr {
    conditions.into_iter().fold(Expr::bool(true), |all, condition| all.and(condition))
}

pub fn assign(var: VarId, value: Expr, span: Span) -> Stmt {
    StmtKind::Assign(var, value).at(span)
}

/// A copy of the block that reads `value` for the variable.
pub fn instantiate(block: &[Stmt], var: VarId, value: &Expr) -> Vec<Stmt> {
    let mut copy = block.to_vec();
    replace_exprs(&mut copy, &mut |part| (part.as_var() == Some(var)).then(|| value.clone()));
    copy
}

/// A copy of the block for one value of a condition, without the branches that this settles.
pub fn assuming(block: &[Stmt], flag: VarId, holds: bool) -> Vec<Stmt> {
    settled(instantiate(block, flag, &Expr::bool(holds)))
}

/// The block without the branches whose conditions are constants.
pub fn settled(block: Vec<Stmt>) -> Vec<Stmt> {
    let of_stmt = |mut stmt: Stmt| {
        stmt.blocks_mut().for_each(|inner| *inner = settled(std::mem::take(inner)));
        match stmt.kind {
            StmtKind::If { condition, then, otherwise } => branch(condition, then, otherwise, stmt.span),
            _ => vec![stmt],
        }
    };
    block.into_iter().flat_map(of_stmt).collect()
}

pub fn rename(block: &mut [Stmt], names: &FxHashMap<VarId, VarId>) {
    replace_exprs(block, &mut |part| Some(Expr::var(*names.get(&part.as_var()?)?, part.ty())));
    visit_stmts_mut(block, &mut |stmt| {
        if let StmtKind::Assign(var, _) | StmtKind::Loop(Loop { counter: var, .. }) = &mut stmt.kind {
            *var = *names.get(var).unwrap_or(var);
        }
    });
}

/// A copy whose loops have counters of their own.
pub fn with_new_counters(block: &[Stmt], cx: &mut Context) -> Vec<Stmt> {
    let names = loops_in(block).iter().map(|inner| (inner.counter, cx.copy_of(inner.counter))).collect();
    let mut copy = block.to_vec();
    rename(&mut copy, &names);
    copy
}

/// A copy for the rare case, which later transforms leave alone.
pub fn cold_copy(block: &[Stmt], cx: &mut Context) -> Vec<Stmt> {
    let mut copy = with_new_counters(block, cx);
    visit_stmts_mut(&mut copy, &mut |stmt| {
        stmt.as_loop_mut().into_iter().for_each(|inner| (inner.hints.is_cold, inner.hints.is_fallback) = (true, false))
    });
    copy
}

/// The loop over another range, with the same counter and claims.
pub fn over(original: &Loop, start: Expr, end: Expr, body: Vec<Stmt>) -> Loop {
    Loop {
        start,
        end,
        body,
        step: original.step.clone(),
        hints: Hints { source_type: None, ..original.hints },
        ..*original
    }
}

pub fn with_body(original: &Loop, body: Vec<Stmt>) -> Loop {
    Loop { hints: original.hints, ..over(original, original.start.clone(), original.end.clone(), body) }
}

/// Replaces the accesses, loads and stores alike, for which `f` has a replacement.
pub fn replace_accesses(block: &mut [Stmt], f: &impl Fn(&Access) -> Option<Access>) {
    fn in_expr(expr: &Expr, f: &impl Fn(&Access) -> Option<Access>) -> Expr {
        let expr = expr.map(&mut |operand| in_expr(operand, f));
        expr.as_load().and_then(f).map_or(expr.clone(), Expr::load)
    }
    visit_stmts_mut(block, &mut |stmt| {
        stmt.map_operands(&mut |operand| in_expr(operand, f));
        if let StmtKind::Store(access, _) = &mut stmt.kind
            && let Some(replacement) = f(access)
        {
            *access = replacement;
        }
    });
}

/// Makes the accesses for which `holder` names a variable read and assign that variable.
pub fn redirect_to_variables(block: &mut [Stmt], holder: &impl Fn(&Access) -> Option<VarId>) {
    visit_stmts_mut(block, &mut |stmt| {
        if let StmtKind::Store(access, value) = &stmt.kind
            && let Some(var) = holder(access)
        {
            stmt.kind = StmtKind::Assign(var, value.clone());
        }
    });
    replace_exprs(block, &mut |part| Some(Expr::var(holder(part.as_load()?)?, part.ty())));
}

/// Assignments made only if the condition holds. Otherwise the variables are zero, since without any value they would
/// seem to come from an earlier iteration of the loops around.
pub fn assign_if(condition: &Expr, values: Vec<(VarId, Expr)>, span: Span) -> Vec<Stmt> {
    let zero = |(var, value): &(VarId, Expr)| assign(*var, Expr::number(value.ty(), 0), span);
    let zeros: Vec<_> = values.iter().map(zero).collect();
    let assignments = values.into_iter().map(|(var, value)| assign(var, value, span)).collect();
    [zeros, when(condition.clone(), assignments, span)].concat()
}
