//! Operators and conversions on scalar constants.
//!
//! A `real(4)` operation is done in `f64` and rounded. For `+ - * /` and the square root, that second
//! rounding never changes the result, because `f64` has more than twice the digits.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::{Fault, Folded, OVERFLOW};
use crate::typed::{BinaryOp, Comparison, Type, UnaryOp, Value};

pub(in crate::sema) fn integer_range(kind: u8) -> RangeInclusive<i64> {
    let huge = i64::MAX >> (64 - 8 * u32::from(kind));
    -huge - 1..=huge
}

/// The integer of a kind that has the low bits of `bits`.
pub(super) fn wrapped(bits: u64, kind: u8) -> i64 {
    let unused = 64 - 8 * u32::from(kind);
    ((bits << unused) as i64) >> unused
}

pub(super) fn integer(value: impl Into<i128>, ty: Type) -> Folded<Value> {
    let range = integer_range(ty.kind().unwrap_or(8));
    i64::try_from(value.into()).ok().filter(|value| range.contains(value)).map(Value::Integer).ok_or(OVERFLOW)
}

pub(super) fn rounded(value: f64, ty: Type) -> f64 {
    if ty.kind() == Some(4) { f64::from(value as f32) } else { value }
}

pub(super) fn zero(ty: Type) -> Value {
    convert(&Value::Integer(0), ty).unwrap_or(Value::Logical(false))
}

pub(super) fn one(ty: Type) -> Value {
    convert(&Value::Integer(1), ty).unwrap_or(Value::Logical(true))
}

pub(super) fn convert(value: &Value, ty: Type) -> Folded<Value> {
    let (re, im) = match (value, ty) {
        (Value::Logical(_), Type::Logical(_)) => return Ok(value.clone()),
        (Value::Integer(value), Type::Integer(_)) => return integer(*value, ty),
        (Value::Integer(value), _) if ty.kind() == Some(4) => (f64::from(*value as f32), 0.0),
        (Value::Integer(value), _) => (*value as f64, 0.0),
        (Value::Real(value), _) => (*value, 0.0),
        (Value::Complex(re, im), _) => (*re, *im),
        _ => return Err(Fault::NotConstant),
    };
    match ty {
        Type::Integer(_) if re.is_nan() => Err(OVERFLOW),
        Type::Integer(_) => integer(re as i128, ty),
        Type::Real(_) => Ok(Value::Real(rounded(re, ty))),
        Type::Complex(_) => Ok(Value::Complex(rounded(re, ty), rounded(im, ty))),
        _ => Err(Fault::NotConstant),
    }
}

pub(super) fn unary(op: UnaryOp, operand: &Value, ty: Type) -> Folded<Value> {
    match (op, operand) {
        (UnaryOp::Parentheses, _) => Ok(operand.clone()),
        (_, Value::Integer(value)) => integer(-i128::from(*value), ty),
        (_, Value::Real(value)) => Ok(Value::Real(-value)),
        (_, Value::Complex(re, im)) => Ok(Value::Complex(-re, -im)),
        (_, Value::Logical(value)) => Ok(Value::Logical(!value)),
        _ => Err(Fault::NotConstant),
    }
}

pub(super) fn binary(op: BinaryOp, left: &Value, right: &Value, ty: Type) -> Folded<Value> {
    match (left, right) {
        (Value::Integer(a), Value::Integer(b)) => integer_binary(op, (*a).into(), (*b).into(), ty),
        (_, Value::Integer(exponent)) => whole_power(left, *exponent, ty),
        (Value::Real(a), Value::Real(b)) => Ok(Value::Real(real_binary(op, *a, *b, ty))),
        (Value::Complex(a, b), Value::Complex(c, d)) => complex_binary(op, (*a, *b), (*c, *d), ty),
        (Value::Character(a), Value::Character(b)) => Ok(Value::Character([&a[..], b].concat().into())),
        (Value::Logical(a), Value::Logical(b)) => Ok(Value::Logical(match op {
            BinaryOp::And => *a && *b,
            BinaryOp::Or => *a || *b,
            BinaryOp::Eqv => a == b,
            _ => a != b,
        })),
        _ => Err(Fault::NotConstant),
    }
}

fn integer_binary(op: BinaryOp, a: i128, b: i128, ty: Type) -> Folded<Value> {
    let value = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a.checked_div(b).ok_or(Fault::DivisionByZero)?,
        _ if a == 0 && b < 0 => return Err(Fault::DivisionByZero),
        _ if a == -1 => 1 - 2 * (b & 1),
        _ if a == 1 || b == 0 => 1,
        _ if a == 0 || b < 0 => 0,
        _ => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)).ok_or(OVERFLOW)?,
    };
    integer(value, ty)
}

fn real_binary(op: BinaryOp, a: f64, b: f64, ty: Type) -> f64 {
    let value = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ if ty.kind() == Some(4) => (a as f32).powf(b as f32).into(),
        _ => a.powf(b),
    };
    rounded(value, ty)
}

fn complex_binary(op: BinaryOp, (a, b): (f64, f64), (c, d): (f64, f64), ty: Type) -> Folded<Value> {
    let r = |value| rounded(value, ty);
    let (re, im) = match op {
        BinaryOp::Add => (a + c, b + d),
        BinaryOp::Subtract => (a - c, b - d),
        BinaryOp::Multiply => (r(a * c) - r(b * d), r(a * d) + r(b * c)),
        // Smith's method, which divides by the larger part to avoid overflow.
        BinaryOp::Divide if c.abs() < d.abs() => {
            let ratio = r(c / d);
            let scale = r(r(c * ratio) + d);
            (r(r(a * ratio) + b) / scale, r(r(b * ratio) - a) / scale)
        }
        BinaryOp::Divide => {
            let ratio = r(d / c);
            let scale = r(r(d * ratio) + c);
            (r(r(b * ratio) + a) / scale, r(b - r(a * ratio)) / scale)
        }
        _ => return Err(Fault::Unsupported),
    };
    Ok(Value::Complex(r(re), r(im)))
}

/// As flang does it: from the lowest bit up, it multiplies or divides by the squares.
fn whole_power(base: &Value, exponent: i64, ty: Type) -> Folded<Value> {
    let op = if exponent < 0 { BinaryOp::Divide } else { BinaryOp::Multiply };
    let (mut square, mut power, mut bits) = (base.clone(), one(ty), exponent.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            power = binary(op, &power, &square, ty)?;
        }
        square = binary(BinaryOp::Multiply, &square, &square, ty)?;
        bits >>= 1;
    }
    Ok(power)
}

pub(super) fn compare(comparison: Comparison, left: &Value, right: &Value) -> bool {
    let order = left.order(right);
    match comparison {
        Comparison::Eq => order == Some(Ordering::Equal),
        Comparison::Ne => order != Some(Ordering::Equal),
        Comparison::Lt => order.is_some_and(Ordering::is_lt),
        Comparison::Le => order.is_some_and(Ordering::is_le),
        Comparison::Gt => order.is_some_and(Ordering::is_gt),
        Comparison::Ge => order.is_some_and(Ordering::is_ge),
    }
}

impl Value {
    /// How Fortran orders two scalars of one type.
    pub(in crate::sema) fn order(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Integer(a), Value::Integer(b)) => a.partial_cmp(b),
            (Value::Real(a), Value::Real(b)) => a.partial_cmp(b),
            (Value::Logical(a), Value::Logical(b)) => a.partial_cmp(b),
            (Value::Character(a), Value::Character(b)) => {
                let length = Some(a.len().max(b.len()) as i64);
                self.clone().fitted(length).text().partial_cmp(other.clone().fitted(length).text())
            }
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}
