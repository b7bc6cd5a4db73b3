//! Sine, cosine and tangent: `x = k·π/2 + r` with `|r| <= π/4`, then one polynomial for `sin r` and one for `cos r`.
//!
//! Singles are computed as doubles, which needs no low parts and only one polynomial. So are rough doubles.

use std::f64::consts::{FRAC_1_PI, FRAC_2_PI};

use fhoist_dialects::loops::Scalar;

use super::huge_angle;
use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

/// Below this power of two, the products of `k` with the short parts of π/2 are exact.
const LIMIT: i64 = 20;

/// The sine and cosine of `r`.
struct Angle<'k> {
    /// `k` in the last bits.
    quadrant: Value<'k>,
    sine: Pair<'k>,
    cosine: Pair<'k>,
}

impl<'k> Angle<'k> {
    fn of_reduced(quadrant: Value<'k>, r: Pair<'k>) -> Self {
        let square = r.high.times(r.high);
        let z = square.high;
        let quadratic = z.constant(1.0).plus_smaller(z * -0.5);
        let cube = square.low.mul_add(r.high, z * r.high);
        let sine = cube.mul_add(z.polynomial(z.numbers("sin")), r.low * quadratic.high);
        let correction = (-r.high).mul_add(r.low, square.low.mul_add(-0.5, quadratic.low));
        let cosine = (z * z).mul_add(z.polynomial(z.numbers("cos")), correction);
        Self { quadrant, sine: Pair { high: r.high, low: sine }, cosine: Pair { high: quadratic.high, low: cosine } }
    }

    fn of_common(x: Value<'k>) -> Self {
        let (x, parts) = (x.guarded(x.is_negligible(), 0.0), x.numbers("half_pi_parts"));
        let shifted = x.mul_add(FRAC_2_PI, x.rounder());
        let k = shifted - x.rounder();
        let mut r = Pair::of(k.mul_add(-parts[0], x));
        for part in &parts[1..3] {
            let high = k.mul_add(-part, r.high);
            r = Pair { high, low: r.low + k.mul_add(-part, r.high - high) };
        }
        Self::of_reduced(shifted.bits(), Pair { high: r.high, low: k.mul_add(-parts[3], r.low) })
    }

    fn of_huge(x: Value<'k>) -> Self {
        let (quadrant, r) =
            huge_angle::reduce(x.guarded(!x.abs().is_between(two_to(LIMIT), f64::INFINITY), two_to(LIMIT)));
        Self::of_reduced(quadrant, r)
    }

    /// The sine, this many right angles further on.
    fn sine_after(&self, right_angles: i64) -> Value<'k> {
        let quadrant = self.quadrant + right_angles;
        let size = self.sine.sum().unless((quadrant & 1).equals(1), self.cosine.sum());
        (size.bits() ^ (quadrant & 2) << 62).real()
    }

    fn tangent(&self) -> Value<'k> {
        let (sine, cosine, is_odd) = (self.sine.normalized(), self.cosine.normalized(), (self.quadrant & 1).equals(1));
        let size = sine.unless(is_odd, cosine).over(cosine.unless(is_odd, sine).map(Value::fenced)).sum();
        (size.bits() ^ self.quadrant << 63).real()
    }
}

/// `sin(x + half_turns·π)` as a double, from `x = k·π + r`.
fn plain_sine(x: Value, half_turns: f64) -> Value {
    let (is_single, x) = (x.is_single(), x.convert(Scalar::F64));
    let parts = x.numbers("half_pi_parts");
    let (shifted, k) = if half_turns == 0.0 {
        let shifted = x.mul_add(FRAC_1_PI, x.rounder());
        (shifted, shifted - x.rounder())
    } else {
        let shifted = x.mul_add(FRAC_1_PI, half_turns) + x.rounder();
        (shifted, shifted - x.rounder() - half_turns)
    };
    let parts = if is_single { &[parts[0], parts[1] + parts[2]] } else { parts };
    let r = parts.iter().fold(x, |r, part| k.mul_add(-2.0 * part, r));
    let (z, signed) = (r * r, (r.bits() ^ shifted.bits() << 63).real());
    if is_single {
        return signed * z.mul_add(z.polynomial(x.numbers("rough_sin")), 1.0);
    }
    // Rounding could carry it past 1.
    (r * z).mul_add(z.polynomial(x.numbers("long_sin")), r).abs().at_most(1.0).with_sign_of(signed)
}

fn admitted(x: Value) -> Value {
    x.admit(x.is_within(two_to(LIMIT)), 0.0)
}

pub fn common_sine(x: Value) -> Value {
    let x = admitted(x);
    if x.is_single() || x.kit.is_rough {
        return plain_sine(x, 0.0).convert(x.scalar());
    }
    Angle::of_common(x).sine_after(0).unless(x.is_negligible(), x)
}

pub fn common_cosine(x: Value) -> Value {
    let x = admitted(x);
    if x.is_single() || x.kit.is_rough {
        return plain_sine(x, 0.5).convert(x.scalar());
    }
    Angle::of_common(x).sine_after(1)
}

pub fn common_tangent(x: Value) -> Value {
    let x = admitted(x);
    if x.is_single() {
        return (plain_sine(x, 0.0) / plain_sine(x, 0.5)).convert(Scalar::F32);
    }
    Angle::of_common(x).tangent().unless(x.is_negligible(), x)
}

fn with_special_cases<'k>(x: Value<'k>, finite: Value<'k>) -> Value<'k> {
    finite.or_invalid(x.has_magnitude(f64::INFINITY)).or_nan_of(x)
}

pub fn general_sine(x: Value) -> Value {
    with_special_cases(x, Angle::of_huge(x).sine_after(0))
}

pub fn general_cosine(x: Value) -> Value {
    with_special_cases(x, Angle::of_huge(x).sine_after(1))
}

pub fn general_tangent(x: Value) -> Value {
    with_special_cases(x, Angle::of_huge(x).tangent())
}
