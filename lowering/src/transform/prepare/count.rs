//! Adds up small whole numbers that are kept as reals, such as flags of 0 and 1, in an integer. Each partial sum is
//! exact, so the order does not matter, and the loop can run in vectors.
//!
//! ```text
//! s = 0.0                          c = 0
//! do i; s = s + flag(i)     =>     do i; c = c + int(flag(i))
//!                                  s = real(c)
//! ```

use fhoist_dialects::loops::{
    Expr, ExprKind, ObjectId, Op, Scalar, Stmt, StmtKind, VarId, visit_stmts, visit_stmts_mut,
};
use rustc_hash::FxHashSet;

use crate::Pass;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::scalars::Accumulation;
use crate::analysis::shape::is_plain;
use crate::transform::context::Context;
use crate::transform::edit::assign;

/// A sum of 2^43 of them is exact in double precision, and no loop is that long.
const LARGEST: f64 = 1024.0;

type Objects = FxHashSet<ObjectId>;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let whole = whole_arrays(body, cx);
    in_block(body, &whole, cx);
}

/// The private arrays that only ever hold small whole numbers.
fn whole_arrays(body: &[Stmt], cx: &Context) -> Objects {
    let (mut whole, mut others) = (Objects::default(), Objects::default());
    visit_stmts(body, &mut |stmt| match &stmt.kind {
        StmtKind::Store(access, value) if is_whole(value, &[access.object()].into_iter().collect()) => {
            whole.insert(access.object());
        }
        StmtKind::Store(access, _) => others.extend([access.object()]),
        StmtKind::Call(call) => others.extend(&call.writes),
        _ => {}
    });
    whole.retain(|&object| cx.facts.is_private(object) && !others.contains(&object));
    whole
}

fn is_whole(value: &Expr, arrays: &Objects) -> bool {
    value.ty() == Scalar::F64.into()
        && match value.kind() {
            ExprKind::Real(bits) => f64::from_bits(*bits).fract() == 0.0 && f64::from_bits(*bits).abs() <= LARGEST,
            ExprKind::Load(access) => arrays.contains(&access.object()),
            ExprKind::Op(Op::Select, operands) => operands[1..].iter().all(|operand| is_whole(operand, arrays)),
            ExprKind::Op(Op::Convert, operands) => matches!(operands[0].scalar(), Scalar::Bool | Scalar::I8),
            _ => false,
        }
}

fn in_block(block: &mut Vec<Stmt>, whole: &Objects, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        let mut after = Vec::new();
        if stmt.as_loop().is_some() && is_plain(std::slice::from_ref(&stmt)) {
            for sum in zeros_at_end(block) {
                after.extend(count_in(&mut stmt, sum, whole, block, cx));
            }
        }
        stmt.blocks_mut().for_each(|inner| in_block(inner, whole, cx));
        block.push(stmt);
        block.append(&mut after);
    }
}

/// The variables that the assignments at the end of the block leave at a real zero.
fn zeros_at_end(block: &[Stmt]) -> Vec<VarId> {
    let (mut zeros, mut seen) = (Vec::new(), FxHashSet::default());
    for stmt in block.iter().rev() {
        let StmtKind::Assign(var, value) = &stmt.kind else { break };
        if seen.insert(*var) && *value == Expr::real(Scalar::F64, 0.0) {
            zeros.push(*var);
        }
    }
    zeros
}

/// Rewrites the nest if it only adds whole numbers to the sum, and returns the statement that goes after it.
fn count_in(nest: &mut Stmt, sum: VarId, whole: &Objects, before: &mut Vec<Stmt>, cx: &mut Context) -> Option<Stmt> {
    let (span, total, nest) = (nest.span, cx.read(sum), std::slice::from_mut(nest));
    let term = |update: &Expr| match update.as_op()? {
        (Op::Add, [left, right]) if *left == total && is_whole(right, whole) => Some(right.clone()),
        _ => None,
    };
    if !Accumulation::of(sum, nest)?.updates.iter().all(|update| term(update).is_some()) {
        cx.passed_over(Pass::Count, span, &Obstacle::Form("its terms are not known to be small whole numbers"));
        return None;
    }
    let count = cx.new_var("count", Scalar::I64);
    visit_stmts_mut(nest, &mut |stmt| {
        if let StmtKind::Assign(var, update) = &stmt.kind
            && let Some(term) = term(update).filter(|_| *var == sum)
        {
            stmt.kind = StmtKind::Assign(count, cx.read(count) + term.convert(Scalar::I32).convert(Scalar::I64));
        }
    });
    before.push(assign(count, Expr::index(0), span));
    cx.applied(Pass::Count, span, "its terms are small whole numbers, so they are added as integers, in any order");
    Some(assign(sum, cx.read(count).convert(Scalar::F64), span))
}
