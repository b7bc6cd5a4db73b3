//! The error function and its complement, from a polynomial for each of 16 intervals.
//!
//! Those of `erf` are of equal length. `erfc x` is `exp(-x²)` times a factor that varies ever more slowly, for which
//! there are four intervals to each doubling of `x + 2`.

use fhoist_dialects::loops::Op;

use super::exp::Factors;
use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

const INTERVALS: usize = 16;
const ERF_INTERVAL: f64 = 25.0 / 64.0;
/// Beyond this size `erf` rounds to 1.
const SATURATED: f64 = 6.0;

/// The polynomial of an interval, at a distance from its middle. The first two coefficients have two parts each.
fn piecewise<'k>(name: &str, interval: Value<'k>, distance: Pair<'k>) -> Pair<'k> {
    let d = distance.high;
    let terms = Vec::from_iter(d.numbers(name).chunks(INTERVALS).map(|table| interval.look_up(table, d.scalar())));
    let [value, slope] = [0, 2].map(|first| Pair { high: terms[first], low: terms[first + 1] });
    let linear = value.plus_smaller(slope.times(d));
    let low = distance.low.mul_add(slope.high, linear.low);
    Pair { high: linear.high, low: (d * d).mul_add(d.polynomial(&terms[4..]), low) }
}

pub fn common(x: Value) -> Value {
    let x = x.admit(!x.is_nan() & (!x.is_within(x.negligible()) | x.has_magnitude(0.0)), 0.0);
    let size = x.abs().at_most(SATURATED);
    let shifted = size.mul_add(1.0 / ERF_INTERVAL, x.rounder());
    let distance = (shifted - x.rounder()).mul_add(-ERF_INTERVAL, size);
    piecewise("erf", shifted.bits(), Pair::of(distance)).sum().with_sign_of(x)
}

/// For an argument so small that the function is linear.
pub fn general(x: Value) -> Value {
    let scaled = x.guarded(x.is_nan(), 0.0) * two_to(200);
    let product = Pair::of(scaled).times_pair(x.pair("erf_slope"));
    (product.sum() * two_to(-200)).or_nan_of(x)
}

/// `erfc` of a magnitude below 30 that is not negligible, as a pair and the exponential whose scale it lacks.
fn unscaled_complement(size: Value) -> (Pair, Factors) {
    let place = size.fraction_bits() - 2;
    let interval = ((size + 2.0).bits() - size.bits_of(2.0)) >> place;
    let middle = ((interval << place) + (size.bits_of(2.0) + (1 << (place - 1)))).real() - 2.0;
    let factor = piecewise("erfc", interval, (-middle).plus_smaller(size));
    let square = size.times(-size);
    let factors = Factors::of(square.high, Some(square.low));
    (factors.fraction.times_pair(factor.normalized()), factors)
}

pub fn common_complement(x: Value) -> Value {
    // Up to this limit the result is a normal number.
    let is_common = x.is_within(x.by_precision(9.0, 26.0)) | x.has_sign() & !x.is_nan();
    let x = x.admit(is_common, 0.0);
    let is_negative = x.has_sign();
    let (unscaled, factors) = unscaled_complement(x.binary(Op::Max, -SATURATED).size());
    let weight = -factors.scale().guarded(!is_negative, 0.0);
    let reflected = Pair::of(x.constant(2.0)).plus_smaller(unscaled.map(|part| part * weight));
    (unscaled.sum() * factors.scale()).unless(is_negative, reflected.sum())
}

pub fn general_complement(x: Value) -> Value {
    let (unscaled, factors) = unscaled_complement(x.guarded(!x.is_finite(), 1.0).size().at_most(29.0));
    factors.scale_fully(unscaled.sum()).unless(!x.is_finite(), 0.0).or_nan_of(x)
}
