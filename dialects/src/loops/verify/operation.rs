//! The types that each operation takes and gives.

use crate::loops::{Comparison, Expr, Lanes, Op, Reduction, Scalar, Type};

pub(super) fn is_well_typed(op: &Op, ty: Type, operands: &[Expr]) -> bool {
    let types: Vec<Type> = operands.iter().map(Expr::ty).collect();
    if let Some((arity, accepts)) = uniform(op) {
        return accepts(ty.scalar) && types.len() == arity && types.iter().all(|operand| *operand == ty);
    }
    let index = Type::from(Scalar::I64);
    let condition = Scalar::Bool.with(ty.lanes);
    match (op, &types[..]) {
        (Op::Compare(comparison), &[left, right]) => {
            let ordered = left.scalar != Scalar::Bool || matches!(comparison, Comparison::Eq | Comparison::Ne);
            ordered && left == right && left.lanes == ty.lanes && ty == condition
        }
        (Op::Select, &[test, then, otherwise]) => {
            (test == condition || test == Scalar::Bool.into()) && then == ty && otherwise == ty
        }
        (Op::Convert, &[from]) => from.lanes == ty.lanes && from.scalar != Scalar::Ptr && is_number(ty.scalar),
        (Op::ZeroExtend, &[from]) => {
            from.lanes == ty.lanes && is_bits(from.scalar) && ty.scalar.is_integer() && from.scalar < ty.scalar
        }
        (Op::Bitcast, &[from]) => bits(from) == bits(ty) && from.lanes.scalable == ty.lanes.scalable,
        (Op::Offset, &[pointer, bytes]) => {
            ty.scalar == Scalar::Ptr && pointer == ty && bytes == Scalar::I64.with(ty.lanes)
        }
        (Op::Lookup(table), &[from]) => {
            table.len().is_power_of_two() && from.scalar.is_integer() && from.lanes == ty.lanes && ty.scalar.is_real()
        }
        (Op::VScale, []) => ty == index,
        (Op::Splat, &[from]) => ty.is_vector() && from == ty.scalar.into(),
        (Op::Iota, []) => ty.is_vector() && ty.scalar.is_integer(),
        (Op::ActiveLanes, &[first, end]) => ty.is_vector() && ty == condition && first == index && end == index,
        (Op::Extract, &[vector, lane]) => is_lane_of(ty, vector) && lane.scalar.is_integer() && !lane.is_vector(),
        (Op::Concat, _) => joined_lanes(ty, &types) == Some(ty.lanes.count.into()),
        (Op::Shuffle(picks), [first] | [first, _]) => {
            let picks_exist = |lanes| picks.iter().all(|pick| usize::from(*pick) < lanes);
            first.is_vector()
                && picks.len() == ty.lanes.count.into()
                && joined_lanes(ty, &types).is_some_and(picks_exist)
        }
        (Op::Compress, &[from, chosen]) => ty.is_vector() && from == ty && chosen == Scalar::Bool.with(ty.lanes),
        (Op::Even | Op::Odd, &[from]) => ty.is_vector() && from == ty.doubled(),
        (Op::Zip, &[even, odd]) => even.is_vector() && even == odd && ty == even.doubled(),
        (Op::Reverse, &[from]) => ty.is_vector() && from == ty,
        (Op::Reduce(reduction), &[start, vector]) => {
            start == ty && is_lane_of(ty, vector) && reduces(*reduction, ty.scalar)
        }
        _ => false,
    }
}

type Accepts = fn(Scalar) -> bool;

/// The number of operands and the scalars allowed, if the operands all have the result's type.
fn uniform(op: &Op) -> Option<(usize, Accepts)> {
    Some(match op {
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Min | Op::Max => (2, is_number),
        Op::Neg | Op::Abs | Op::Fence => (1, is_number),
        Op::And | Op::Or | Op::Xor => (2, is_bits),
        Op::Not => (1, is_bits),
        Op::Rem | Op::Modulo | Op::ShiftLeft | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            (2, Scalar::is_integer)
        }
        Op::PopCount | Op::LeadingZeros | Op::TrailingZeros => (1, Scalar::is_integer),
        Op::MulAdd => (3, Scalar::is_real),
        Op::CopySign => (2, Scalar::is_real),
        Op::Math(function) => (function.arguments(), Scalar::is_real),
        Op::Sqrt | Op::Floor | Op::Ceil | Op::Trunc | Op::Round => (1, Scalar::is_real),
        _ => return None,
    })
}

fn reduces(reduction: Reduction, scalar: Scalar) -> bool {
    match reduction {
        Reduction::Add | Reduction::Mul | Reduction::Min | Reduction::Max => is_number(scalar),
        Reduction::And | Reduction::Or | Reduction::Xor => is_bits(scalar),
    }
}

/// The lanes of the parts end to end, if they are fixed and of one type, and `ty` is a fixed vector of their scalar.
fn joined_lanes(ty: Type, parts: &[Type]) -> Option<usize> {
    let count = parts.first()?.lanes.count;
    let alike = parts.iter().all(|part| *part == ty.scalar.with(Lanes::fixed(count)));
    (alike && ty.is_vector() && !ty.lanes.scalable).then_some(parts.len() * usize::from(count))
}

fn is_lane_of(lane: Type, vector: Type) -> bool {
    vector.is_vector() && lane == vector.scalar.into()
}

fn is_number(scalar: Scalar) -> bool {
    scalar.is_integer() || scalar.is_real()
}

fn is_bits(scalar: Scalar) -> bool {
    scalar.is_integer() || scalar == Scalar::Bool
}

fn bits(ty: Type) -> i64 {
    i64::from(ty.lanes.count) * if ty.scalar == Scalar::Bool { 1 } else { 8 * ty.scalar.bytes() }
}
