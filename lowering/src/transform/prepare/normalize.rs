//! Gives one form to code that can be spelled in several, so that the later transforms need to know only that one.
//!
//! ```text
//! do while (i <= n)                          do i = i, n
//!   if (modulo(i, 2) /= c) cycle      =>       if (iand(i, 1) == c) a(i) = 0
//!   a(i) = 0; i = i + 1
//! ```

use fhoist_dialects::loops::{Comparison, Expr, Loop, Op, Scalar, Stmt, StmtKind, VarId, visit_stmts_mut};

use crate::Pass;
use crate::analysis::effects::{Effects, assigned_in, can_trap};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{find_call, has_exit, has_jump, is_loop};
use crate::transform::context::Context;
use crate::transform::edit::{assign, rename};

/// Turns each WHILE loop that only counts up to a limit into a counted loop.
pub fn loops(block: &mut Vec<Stmt>, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| loops(inner, cx));
        block.extend(counted(&stmt, cx).unwrap_or_else(|| vec![stmt]));
    }
}

fn counted(stmt: &Stmt, cx: &mut Context) -> Option<Vec<Stmt>> {
    let StmtKind::While { head, condition, body } = &stmt.kind else { return None };
    let (index, limit, margin) = match condition.as_op()? {
        (Op::Compare(Comparison::Le), [index, limit]) | (Op::Compare(Comparison::Ge), [limit, index]) => {
            (index, limit, 0)
        }
        (Op::Compare(Comparison::Lt), [index, limit]) | (Op::Compare(Comparison::Gt), [limit, index]) => {
            (index, limit, 1)
        }
        _ => return None,
    };
    let var = index.as_var().filter(|_| index.scalar() == Scalar::I32)?;
    // With its test at the end it runs once at least, and a call might stop it before the limit is read.
    let runs_once = body.is_empty() && find_call(head).is_none();
    let (head, body) = if runs_once { (body, head) } else { (head, body) };
    if !head.is_empty() || has_exit(body) || !goes_up_by_one(var, body) || Effects::of(body).changes(limit, &cx.facts) {
        return None;
    }
    let (span, mut out) = (stmt.span, Vec::new());
    let end = limit.convert(Scalar::I64) - margin;
    let end = cx.bind("end", if runs_once { end.max(&index.convert(Scalar::I64)) } else { end }, &mut out, span);
    let name = cx.facts.locals[var].name.clone();
    let (inside, counter) = (cx.copy_of(var), cx.new_var(&name, Scalar::I64));
    let mut body = body.clone();
    rename(&mut body, &[(var, inside)].into_iter().collect());
    body.insert(0, assign(inside, cx.read(counter).convert(Scalar::I32), span));
    out.push(Loop::new(counter, index.convert(Scalar::I64), end.clone(), body).at(span));
    out.push(assign(var, index.convert(Scalar::I64).max(&(end + 1)).convert(Scalar::I32), span));
    cx.applied(Pass::Normalize, span, "the WHILE loop became a counted one");
    Some(out)
}

fn goes_up_by_one(var: VarId, body: &[Stmt]) -> bool {
    let Some(first) = body.iter().position(|stmt| assigned_in(std::slice::from_ref(stmt)).contains(&var)) else {
        return false;
    };
    let (StmtKind::Assign(_, value), rest) = (&body[first].kind, &body[first + 1..]) else { return false };
    // A jump to a later label could skip the step.
    !assigned_in(rest).contains(&var)
        && !has_jump(rest)
        && Poly::difference(value, &Expr::var(var, value.ty())).as_constant() == Some(1)
}

/// Puts the conditionals inside loops in their plain forms.
pub fn conditions(body: &mut [Stmt], cx: &mut Context) {
    for stmt in body {
        if is_loop(stmt) {
            visit_stmts_mut(std::slice::from_mut(stmt), &mut |inner| conditional(inner, cx));
        } else {
            stmt.blocks_mut().for_each(|inner| conditions(inner, cx));
        }
    }
}

fn conditional(stmt: &mut Stmt, cx: &mut Context) {
    let StmtKind::If { condition, then, otherwise } = &mut stmt.kind else { return };
    let written = condition.clone();
    face_forward(condition, then, otherwise);
    while otherwise.is_empty()
        && let [Stmt { kind: StmtKind::If { condition: next, then: inner, otherwise: other }, .. }] = &mut then[..]
    {
        face_forward(next, inner, other);
        // The second test is then made where the first fails too.
        if !other.is_empty() || can_trap(condition) || can_trap(next) {
            break;
        }
        *condition = condition.and(next);
        *then = std::mem::take(inner);
    }
    if *condition != written {
        cx.applied(Pass::Normalize, stmt.span, "the condition is put in its plain form");
    }
}

/// A conditional with one arm has it first.
fn face_forward(condition: &mut Expr, then: &mut Vec<Stmt>, otherwise: &mut Vec<Stmt>) {
    if then.is_empty() {
        std::mem::swap(then, otherwise);
        *condition = condition.not();
    }
    *condition = plain(condition);
}

fn plain(condition: &Expr) -> Expr {
    match condition.as_op() {
        Some((Op::And | Op::Or, _)) => condition.map(&mut plain),
        Some((Op::Not, [inner])) => opposite(&plain(inner)),
        Some((Op::Compare(comparison @ (Comparison::Eq | Comparison::Ne)), [left, right]))
            if left.scalar().is_integer() =>
        {
            parity_test(*comparison, left, right)
                .or_else(|| parity_test(*comparison, right, left))
                .unwrap_or_else(|| condition.clone())
        }
        _ => condition.clone(),
    }
}

fn opposite(condition: &Expr) -> Expr {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    match condition.as_op() {
        Some((Op::And, [left, right])) => opposite(left).or(&opposite(right)),
        Some((Op::Or, [left, right])) => opposite(left).and(&opposite(right)),
        // A NaN is neither less than a number nor at least that number.
        Some((Op::Compare(comparison), [left, right])) if !left.scalar().is_real() => {
            let inverse = match comparison {
                Eq => Ne,
                Ne => Eq,
                Lt => Ge,
                Le => Gt,
                Gt => Le,
                Ge => Lt,
            };
            left.compare(inverse, right)
        }
        _ => condition.not(),
    }
}

/// The comparison with the parity on the left, as `iand(x, 1)` unless MOD's sign matters.
fn parity_test(comparison: Comparison, parity: &Expr, wanted: &Expr) -> Option<Expr> {
    let (op, [value, operand]) = parity.as_op()? else { return None };
    let (zero, low_bit) = (Expr::number(parity.ty(), 0), |value: &Expr| value.and(&Expr::number(value.ty(), 1)));
    let is_half = |half: &Expr| *half == wanted / 2;
    let (parity, wanted) = match (op, operand.as_int()) {
        (Op::Modulo, Some(2)) | (Op::And, Some(1)) => (low_bit(value), wanted),
        (Op::And, None) if is_lowest_bit(operand) => (low_bit(value), wanted),
        (Op::Rem, Some(2)) if *wanted == zero => (low_bit(value), wanted),
        (Op::Rem, Some(2)) => (parity.clone(), wanted),
        (Op::Mul, Some(2)) if is_half(value) => (low_bit(wanted), &zero),
        (Op::Mul, None) if value.as_int() == Some(2) && is_half(operand) => (low_bit(wanted), &zero),
        _ => return None,
    };
    Some(parity.compare(comparison, wanted))
}

/// The mask of `btest(x, 0)`.
fn is_lowest_bit(mask: &Expr) -> bool {
    matches!(mask.as_op(), Some((Op::ShiftLeft, [one, distance])) if one.as_int() == Some(1) && distance.as_int() == Some(0))
}
