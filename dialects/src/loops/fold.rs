//! Folding of integer and condition operations as they are built. Real arithmetic is left to LLVM.

use super::{Comparison, Expr, Op, Scalar, Type};

pub(super) fn fold(op: &Op, ty: Type, operands: &[Expr]) -> Option<Expr> {
    match (op, operands) {
        (Op::Select, [condition, then, otherwise]) => match condition.as_int() {
            Some(0) => Some(otherwise.clone()),
            Some(_) => Some(then.clone()),
            None => (then == otherwise).then(|| then.clone()),
        },
        (Op::Convert, [value]) => conversion(ty, value),
        (Op::Offset, [pointer, bytes]) => (bytes.as_int() == Some(0)).then(|| pointer.clone()),
        (Op::Compare(comparison), [left, right]) => compare(*comparison, left, right),
        _ if ty.scalar.is_real() => None,
        (Op::Modulo, [left, right]) => {
            left.as_int().and(right.as_int()).filter(|divisor| *divisor > 0).map(|_| left.modulo_by_remainder(right))
        }
        (_, [value]) => unary(op, ty, value),
        (_, [left, right]) => match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) if !ty.is_vector() => Some(Expr::int(ty.scalar, binary(op, left, right)?)),
            _ => identity(op, left, right),
        },
        _ => None,
    }
}

fn conversion(ty: Type, value: &Expr) -> Option<Expr> {
    if value.ty() == ty {
        return Some(value.clone());
    }
    match (value.as_int(), value.as_op()) {
        (Some(number), _) if ty.scalar == Scalar::F32 => Some(Expr::real(ty.scalar, f64::from(number as f32))),
        (Some(number), _) => Some(Expr::number(ty, number)),
        (_, Some((Op::Convert, [inner]))) if ty.scalar.is_integer() && widens(inner, value) => {
            Some(inner.convert(ty.scalar))
        }
        _ => None,
    }
}

fn widens(from: &Expr, to: &Expr) -> bool {
    from.scalar().is_integer() && to.scalar().is_integer() && from.scalar() < to.scalar()
}

fn compare(comparison: Comparison, left: &Expr, right: &Expr) -> Option<Expr> {
    if let (Some((Op::Convert, [condition])), Some(0), Comparison::Ne) = (left.as_op(), right.as_int(), comparison)
        && condition.scalar() == Scalar::Bool
    {
        return Some(condition.clone());
    }
    let order = match (left.as_int(), right.as_int()) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ if left == right && !left.scalar().is_real() && !left.ty().is_vector() => std::cmp::Ordering::Equal,
        _ => return None,
    };
    Some(Expr::bool(match comparison {
        Comparison::Eq => order.is_eq(),
        Comparison::Ne => order.is_ne(),
        Comparison::Lt => order.is_lt(),
        Comparison::Le => order.is_le(),
        Comparison::Gt => order.is_gt(),
        Comparison::Ge => order.is_ge(),
    }))
}

fn unary(op: &Op, ty: Type, value: &Expr) -> Option<Expr> {
    if let (Op::Not | Op::Neg, Some((inner, [operand]))) = (op, value.as_op())
        && inner == op
    {
        return Some(operand.clone());
    }
    let number = value.as_int()?;
    let result = match op {
        Op::Neg => number.wrapping_neg(),
        Op::Abs => number.wrapping_abs(),
        Op::Not => !number,
        _ => return None,
    };
    Some(Expr::int(ty.scalar, result))
}

fn binary(op: &Op, left: i64, right: i64) -> Option<i64> {
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::Div => left.checked_div(right)?,
        Op::Rem => left.checked_rem(right)?,
        Op::Min => left.min(right),
        Op::Max => left.max(right),
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        _ => return None,
    })
}

fn identity(op: &Op, left: &Expr, right: &Expr) -> Option<Expr> {
    let is_condition = left.scalar() == Scalar::Bool;
    let kept = match (op, left.as_int(), right.as_int()) {
        (Op::Add | Op::Sub | Op::Or | Op::Xor, _, Some(0)) | (Op::Mul | Op::Div, _, Some(1)) => left,
        (Op::Add | Op::Or | Op::Xor, Some(0), _) | (Op::Mul, Some(1), _) => right,
        (Op::Mul | Op::And, Some(0), _) => left,
        (Op::Mul | Op::And, _, Some(0)) => right,
        (Op::And, _, Some(1)) | (Op::Or, Some(1), _) if is_condition => left,
        (Op::And, Some(1), _) | (Op::Or, _, Some(1)) if is_condition => right,
        (Op::Min | Op::Max | Op::And | Op::Or, ..) if left == right => left,
        (Op::Sub, ..) if left == right => return Some(Expr::number(left.ty(), 0)),
        _ => return None,
    };
    Some(kept.clone())
}
