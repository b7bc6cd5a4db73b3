//! What operations do to one lane.

use std::cmp::Ordering;

use super::value::JUNK;
use super::{Fault, math};
use crate::loops::{Comparison, Op, Scalar};

/// The lane whose low bits are those of `bits`.
pub(super) fn normalize(scalar: Scalar, bits: u64) -> u64 {
    if scalar == Scalar::F32 { bits & 0xffff_ffff } else { scalar.wrap(bits as i64) as u64 }
}

pub(super) fn from_real(scalar: Scalar, value: f64) -> u64 {
    if scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

pub(super) fn to_real(scalar: Scalar, bits: u64) -> f64 {
    if scalar == Scalar::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

fn unsigned(scalar: Scalar, bits: u64) -> u64 {
    bits & (u64::MAX >> (64 - 8 * scalar.bytes()))
}

/// Applies an operation that works lane by lane on one or two operands of type `from`; a missing one is ignored.
pub(super) fn apply(op: &Op, from: Scalar, to: Scalar, a: u64, b: u64) -> Result<u64, Fault> {
    Ok(match op {
        Op::Compare(comparison) => compare(*comparison, from, a, b).into(),
        Op::Convert => convert(from, to, a),
        Op::ZeroExtend => unsigned(from, a),
        Op::Fence => a,
        Op::Math(function) if from == Scalar::F32 => {
            math::single(*function, [a, b].map(|bits| f32::from_bits(bits as u32))).to_bits().into()
        }
        // An f64 has over twice the digits of an f32, so rounding twice gives what f32 arithmetic gives.
        _ if from.is_real() => from_real(from, real(op, to_real(from, a), to_real(from, b))),
        _ => normalize(to, integer(op, from, a as i64, b as i64)? as u64),
    })
}

pub(super) fn mul_add(scalar: Scalar, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands.map(|bits| to_real(scalar, bits));
    from_real(
        scalar,
        if scalar == Scalar::F32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) },
    )
}

fn compare(comparison: Comparison, scalar: Scalar, a: u64, b: u64) -> bool {
    let order = if scalar.is_real() {
        to_real(scalar, a).partial_cmp(&to_real(scalar, b))
    } else {
        Some((a as i64).cmp(&(b as i64)))
    };
    match comparison {
        Comparison::Eq => order == Some(Ordering::Equal),
        Comparison::Ne => order != Some(Ordering::Equal),
        Comparison::Lt => order.is_some_and(Ordering::is_lt),
        Comparison::Le => order.is_some_and(Ordering::is_le),
        Comparison::Gt => order.is_some_and(Ordering::is_gt),
        Comparison::Ge => order.is_some_and(Ordering::is_ge),
    }
}

fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    match (from.is_real(), to) {
        (false, Scalar::F32) => (bits as i64 as f32).to_bits().into(),
        (false, Scalar::F64) => (bits as i64 as f64).to_bits(),
        (false, _) => normalize(to, bits),
        (true, Scalar::F32 | Scalar::F64) => from_real(to, to_real(from, bits)),
        (true, _) => {
            let (whole, limit) = (to_real(from, bits).trunc(), 2f64.powi(8 * to.bytes() as i32 - 1));
            if (-limit..limit).contains(&whole) { whole as i64 as u64 } else { normalize(to, JUNK) }
        }
    }
}

fn real(op: &Op, a: f64, b: f64) -> f64 {
    match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Min if a < b => a,
        Op::Max if a > b => a,
        Op::Min | Op::Max => b,
        Op::Sqrt => a.sqrt(),
        Op::CopySign => a.copysign(b),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Round => a.round(),
        Op::Math(function) => math::double(*function, [a, b]),
        _ => unreachable!("the verifier refuses {op:?} on reals"),
    }
}

fn integer(op: &Op, scalar: Scalar, a: i64, b: i64) -> Result<i64, Fault> {
    let width = 8 * scalar.bytes();
    Ok(match op {
        Op::Add | Op::Offset => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div | Op::Rem | Op::Modulo if a.checked_div(b).is_none_or(|quotient| scalar.wrap(quotient) != quotient) => {
            return Err(Fault::Division);
        }
        Op::Div => a / b,
        Op::Rem => a % b,
        Op::Modulo => (i128::from(a % b) + i128::from(b)).wrapping_rem(b.into()) as i64,
        Op::Neg => a.wrapping_neg(),
        Op::Abs => a.wrapping_abs(),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::ShiftLeft | Op::ShiftRightLogical | Op::ShiftRightArithmetic if !(0..width).contains(&b) => JUNK as i64,
        Op::ShiftLeft => a << b,
        Op::ShiftRightLogical => (unsigned(scalar, a as u64) >> b) as i64,
        Op::ShiftRightArithmetic => a >> b,
        Op::PopCount => unsigned(scalar, a as u64).count_ones().into(),
        Op::LeadingZeros => i64::from(unsigned(scalar, a as u64).leading_zeros()) - (64 - width),
        Op::TrailingZeros => i64::from(a.trailing_zeros()).min(width),
        _ => unreachable!("the verifier refuses {op:?} on integers"),
    })
}

pub(super) fn is_nan(scalar: Scalar, bits: u64) -> bool {
    scalar.is_real() && to_real(scalar, bits).is_nan()
}
