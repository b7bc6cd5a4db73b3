//! `hypot`, as the square root of a sum of squares that is rounded once.

use fhoist_dialects::loops::{Op, Scalar};

use super::sides::Sides;
use crate::math::kit::Value;
use crate::math::real::two_to;

/// For a long side whose square is far from overflow and underflow.
pub fn length<'k>(sides: &Sides<'k>) -> Value<'k> {
    let short = sides.short.guarded(sides.is_flat(), 0.0);
    sides.long.times(sides.long).plus_smaller(short.times(short)).sum().unary(Op::Sqrt)
}

pub fn common<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    if x.is_single() {
        let is_common = x.is_finite() & y.is_finite();
        let [x, y] = [x, y].map(|side| side.admit(is_common, 0.0).convert(Scalar::F64));
        return x.mul_add(x, y * y).unary(Op::Sqrt).convert(Scalar::F32);
    }
    let sides = Sides::of(x, y);
    let is_common = sides.long.is_between(two_to(-380), two_to(500)) | sides.long.has_magnitude(0.0);
    length(&Sides { short: sides.short.admit(is_common, 0.0), long: sides.long.admit(is_common, 0.0), ..sides })
}

pub fn general<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    let is_finite = x.is_finite() & y.is_finite();
    let (sides, scale) = Sides::of(x.guarded(!is_finite, 0.0), y.guarded(!is_finite, 0.0)).scaled();
    let is_infinite = x.has_magnitude(f64::INFINITY) | y.has_magnitude(f64::INFINITY);
    (length(&sides) * scale).or_nan_of(y).or_nan_of(x).unless(is_infinite, f64::INFINITY)
}
