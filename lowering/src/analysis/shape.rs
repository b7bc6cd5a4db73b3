//! Simple questions about the form of code.

use fhoist_dialects::loops::{
    Access, Comparison, Expr, LabelId, Loop, ObjectId, Stmt, StmtKind, VarId, any_stmt, visit_exprs, visit_stmts,
};
use rustc_hash::FxHashSet;

use super::poly::Poly;

pub fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. })
}

pub fn has_loop(block: &[Stmt]) -> bool {
    any_stmt(block, &mut is_loop)
}

pub fn holds_loop(stmt: &Stmt) -> bool {
    has_loop(std::slice::from_ref(stmt))
}

/// Whether control may enter or leave a statement other than at its ends.
pub fn has_jump(block: &[Stmt]) -> bool {
    use StmtKind::{Goto, Label, Return, Unreachable};
    any_stmt(block, &mut |stmt| matches!(stmt.kind, Goto(_) | Label(_) | Return(_) | Unreachable))
}

/// Whether a jump or a return leaves the block.
pub fn has_exit(block: &[Stmt]) -> bool {
    let mut labels: FxHashSet<LabelId> = FxHashSet::default();
    visit_stmts(block, &mut |stmt| {
        if let StmtKind::Label(label) = stmt.kind {
            labels.insert(label);
        }
    });
    any_stmt(block, &mut |stmt| match &stmt.kind {
        StmtKind::Goto(label) => !labels.contains(label),
        StmtKind::Return(_) | StmtKind::Unreachable => true,
        _ => false,
    })
}

/// The first statement that calls a procedure or manages storage.
pub fn find_call(block: &[Stmt]) -> Option<&Stmt> {
    block.iter().find_map(|stmt| match stmt.kind {
        StmtKind::Call(_) | StmtKind::Reserve(..) | StmtKind::Release(_) => Some(stmt),
        _ => stmt.blocks().find_map(|inner| find_call(inner)),
    })
}

/// Whether the block holds only assignments, stores, conditionals and loops.
pub fn is_plain(block: &[Stmt]) -> bool {
    find_call(block).is_none() && !has_jump(block)
}

/// The counted loops at any depth, outer ones first.
pub fn loops_in(block: &[Stmt]) -> Vec<&Loop> {
    let mut loops = Vec::new();
    visit_stmts(block, &mut |stmt| loops.extend(stmt.as_loop()));
    loops
}

/// The number of operations and accesses, leaving out those in subscripts.
pub fn size(block: &[Stmt]) -> usize {
    let mut total = 0;
    visit_stmts(block, &mut |stmt| {
        total += 1;
        match &stmt.kind {
            StmtKind::Store(_, value) => total += operations(value),
            _ => stmt.for_each_operand(&mut |operand| total += operations(operand)),
        }
    });
    total
}

/// The size, and for each loop what its versions and remainders add.
pub fn weight(block: &[Stmt]) -> usize {
    const LOOP_WEIGHT: usize = 20;
    let mut loops = 0;
    visit_stmts(block, &mut |stmt| loops += usize::from(is_loop(stmt)));
    size(block) + LOOP_WEIGHT * loops
}

pub fn operations(expr: &Expr) -> usize {
    match expr.as_op() {
        Some((_, operands)) => 1 + operands.iter().map(operations).sum::<usize>(),
        None => expr.as_load().is_some().into(),
    }
}

/// The accesses that a statement itself makes, loads first.
pub fn accesses_of<'a>(stmt: &'a Stmt, f: &mut impl FnMut(&'a Access, bool)) {
    stmt.for_each_operand(&mut |operand| {
        operand.visit(&mut |part| part.as_load().into_iter().for_each(|load| f(load, false)))
    });
    if let StmtKind::Store(access, _) = &stmt.kind {
        f(access, true);
    }
}

/// Visits each access at any depth, and says whether it is a store.
pub fn visit_accesses<'a>(block: &'a [Stmt], f: &mut impl FnMut(&'a Access, bool)) {
    visit_stmts(block, &mut |stmt| accesses_of(stmt, f));
}

/// The objects that are accessed or passed to a call.
pub fn objects_in(block: &[Stmt]) -> FxHashSet<ObjectId> {
    let mut objects = FxHashSet::default();
    visit_stmts(block, &mut |stmt| {
        accesses_of(stmt, &mut |access, _| objects.extend([access.object()]));
        if let StmtKind::Call(call) = &stmt.kind {
            objects.extend(call.reads.iter().chain(&call.writes));
        }
    });
    objects
}

/// Whether the loop goes from one element, column or particle to the next, and not merely from step to step.
pub fn walks_arrays(inner: &Loop) -> bool {
    let mut moving: FxHashSet<VarId> = [inner.counter].into_iter().collect();
    let mut walks = false;
    visit_stmts(&inner.body, &mut |stmt| {
        let mut moves = |expr: &Expr| expr.any(&mut |part| part.as_var().is_some_and(|var| moving.contains(&var)));
        accesses_of(stmt, &mut |access, _| walks |= access.subscripts.iter().any(&mut moves));
        match &stmt.kind {
            StmtKind::Assign(var, value) if value.scalar().is_integer() && moves(value) => _ = moving.insert(*var),
            // The counter of a DO loop is in memory if it is passed.
            StmtKind::Store(access, value) => {
                walks |= access.subscripts.is_empty() && value.scalar().is_integer() && moves(value)
            }
            StmtKind::Call(call) => {
                let mut sections = call.actuals.iter().filter_map(|actual| actual.section.as_ref());
                walks |= sections.any(|section| section.first.subscripts.iter().any(&mut moves));
            }
            _ => {}
        }
    });
    walks
}

pub fn count_reads(block: &[Stmt], var: VarId) -> usize {
    let mut count = 0;
    visit_exprs(block, &mut |expr| count += usize::from(expr.as_var() == Some(var)));
    count
}

/// Whether the vectorizer has made the loop. The analyses do not hold for the code in it.
pub fn is_vector_loop(inner: &Loop) -> bool {
    inner.hints.scheduled && !has_unit_step(inner)
}

pub fn has_unit_step(inner: &Loop) -> bool {
    inner.step.as_int() == Some(1)
}

/// The number of counter values from the start to the end, where that is a constant.
pub fn constant_length(inner: &Loop) -> Option<i64> {
    let length = Poly::difference(&inner.end, &inner.start) + 1;
    if length.terms().is_empty() && length.constant < 0 { Some(0) } else { length.as_constant() }
}

/// The number of counter values from the start to the end.
pub fn length(inner: &Loop) -> Expr {
    let (count, zero) = (&inner.end - &inner.start + 1, Expr::index(0));
    match constant_length(inner) {
        Some(length) => Expr::index(length),
        None if inner.hints.is_wide => runs(inner).select(&count, &zero),
        None => count.max(&zero),
    }
}

/// The condition that the body runs at least once.
pub fn runs(inner: &Loop) -> Expr {
    constant_length(inner)
        .map_or_else(|| inner.start.compare(Comparison::Le, &inner.end), |length| Expr::bool(length > 0))
}
