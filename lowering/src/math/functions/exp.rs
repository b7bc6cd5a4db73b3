//! The exponential: `x = k·ln 2 + r` with `|r| <= ln 2 / 2`, and `exp x = 2^k · (1 + r + r²·P(r))`.

use std::f64::consts::LOG2_E;

use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

/// Beyond this magnitude the result in double precision is zero or infinite.
const SATURATED: f64 = 1100.0;

/// The two factors of an exponential.
pub struct Factors<'k> {
    /// Between √½ and √2. The high part is `1 + r`.
    pub fraction: Pair<'k>,
    /// `k` plus the exponent's bias, in the last bits.
    shifted: Value<'k>,
}

impl<'k> Factors<'k> {
    /// Those of `exp(x + correction)`, where the correction lies beyond the digits of `x`.
    pub fn of(x: Value<'k>, correction: Option<Value<'k>>) -> Self {
        let ln2 = x.numbers("ln2");
        // Too small to matter, this keeps the powers of a tiny argument from underflowing.
        let nudge = two_to(-x.fraction_bits() - 9);
        let (k, shifted) = nearest_multiple(if x.kit.fuses { x } else { x + nudge });
        let (high, low) = (k.mul_add(-ln2[0], x), k.mul_add(-ln2[1], nudge));
        let low = correction.map_or(low, |correction| low + correction);
        let r = high + low;
        let linear = x.constant(1.0).plus_smaller(high).plus_low(low);
        let square = if x.is_single() { r.mul_add(r, nudge * two_to(-18)) } else { r * r };
        let low = r.series(square, x.numbers("exp"), linear.low);
        Self { fraction: Pair { high: linear.high, low }, shifted }
    }

    /// `2^k`, which must be a normal number.
    pub fn scale(&self) -> Value<'k> {
        scale_of(self.shifted)
    }

    /// `value · 2^k` for any `k`, rounded once.
    pub fn scale_fully(&self, value: Value<'k>) -> Value<'k> {
        let k = self.shifted.bits() - value.bits_of(rounder(value));
        let half = k / 2;
        value * half.power_of_two() * (k - half).power_of_two()
    }
}

fn rounder(x: Value) -> f64 {
    x.rounder() + x.exponent_bias() as f64
}

/// `k`, as a real and in the form that `scale_of` takes.
pub fn nearest_multiple(x: Value) -> (Value, Value) {
    let shifted = x.mul_add(LOG2_E, rounder(x));
    (shifted - rounder(x), shifted)
}

pub fn scale_of(shifted: Value) -> Value {
    (shifted.bits() << shifted.fraction_bits()).real()
}

/// Within this magnitude both factors and the result are normal numbers.
pub fn limit(x: Value) -> f64 {
    x.by_precision(87.0, 708.0)
}

pub fn common(x: Value) -> Value {
    let factors = Factors::of(x.admit(x.is_within(limit(x)), 0.0), None);
    factors.fraction.sum() * factors.scale()
}

/// The exponential of a double, to the digits of a single.
pub fn roughly(x: Value) -> Value {
    let (k, shifted) = nearest_multiple(x);
    let r = k.mul_add(-std::f64::consts::LN_2, x);
    r.series(r * r, x.numbers("rough_exp"), r + 1.0) * scale_of(shifted)
}

/// `exp x - 1` of a positive number within the limit, to two units in the last place.
pub fn less_one(x: Value) -> Value {
    let ((k, shifted), ln2) = (nearest_multiple(x), x.numbers("ln2"));
    let (r, scale) = (k.mul_add(-ln2[1], k.mul_add(-ln2[0], x)), scale_of(shifted));
    (r * r).mul_add(r.polynomial(x.numbers("exp")), r).mul_add(scale, scale - 1.0)
}

/// A finite argument, cut down to one with the same overflow or underflow. Others become zero.
pub fn saturate(x: Value) -> Value {
    x.unless(!x.is_within(SATURATED), x.constant(SATURATED).with_sign_of(x)).guarded(!x.is_finite(), 0.0)
}

/// The exponential of a finite sum of any size.
pub fn of_pair(x: Pair) -> Value {
    let factors = Factors::of(saturate(x.high), Some(x.low.guarded(!x.high.is_within(SATURATED), 0.0)));
    factors.scale_fully(factors.fraction.sum())
}

pub fn general(x: Value) -> Value {
    let factors = Factors::of(saturate(x), None);
    let finite = factors.scale_fully(factors.fraction.sum());
    finite.unless(!x.is_finite(), x.unless(x.has_sign(), 0.0)).or_nan_of(x)
}
