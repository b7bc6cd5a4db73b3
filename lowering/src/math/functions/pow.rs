//! Real powers, as `exp(y · log x)` with a logarithm of extra digits.

use fhoist_dialects::loops::Scalar;

use super::exp::{self, Factors};
use super::log::{self, Reduced};
use crate::math::kit::Value;
use crate::math::real::two_to;

/// A larger exponent would magnify the error of the common path's logarithm too much.
const LARGEST_COMMON_EXPONENT: f64 = 256.0;

pub fn common<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    if x.is_single() {
        return common_single(x, y);
    }
    // The logarithm precedes every test, so that it leaves a loop in which the base does not change.
    let logarithm = Reduced::of(x).extended();
    let y = y.admit(x.is_positive_and_normal() & y.is_within(LARGEST_COMMON_EXPONENT), 0.0);
    let product = logarithm.times(away_from_underflow(y));
    let high = product.high.admit(product.high.is_within(exp::limit(x)), 0.0);
    let factors = Factors::of(high, Some(product.low));
    factors.fraction.sum() * factors.scale()
}

fn common_single<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    let logarithm = log::widened(x);
    let y = y.admit(x.is_positive_and_normal() & y.is_finite(), 0.0);
    let product = y.convert(Scalar::F64) * logarithm;
    exp::roughly(product.admit(product.is_within(exp::limit(product)), 0.0)).convert(Scalar::F32)
}

/// It changes only an exponent so small that the power is 1 either way.
fn away_from_underflow(y: Value) -> Value {
    y + two_to(-150)
}

/// Whether a finite number is whole, and whether it is odd.
fn parity(y: Value) -> (Value, Value) {
    let (size, unit) = (y.abs(), two_to(y.fraction_bits()));
    let has_fraction = size.is_within(unit);
    let shifted = size.unless(has_fraction, size + unit);
    let is_whole = !has_fraction | (shifted - unit).equals(size);
    (is_whole, is_whole & size.is_within(2.0 * unit) & (shifted.bits() & 1).equals(1))
}

pub fn general<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    // Every base but 1 overflows or underflows with this exponent, which is whole and even as all larger ones are.
    let huge = two_to(64);
    let bounded = y.guarded(!y.is_within(huge), y.constant(huge).with_sign_of(y));
    let (is_whole, is_odd) = parity(bounded);
    let is_zero = x.has_magnitude(0.0);
    let is_limit = is_zero | !x.is_finite() | !y.is_finite();
    let is_invalid = x.has_sign() & !is_whole & !is_limit;

    let exponent = away_from_underflow(bounded.guarded(is_limit | is_invalid, 0.0));
    let finite = exp::of_pair(Reduced::of_any(x.abs()).precise().times(exponent));

    let grows = x.is_within(1.0) ^ !y.has_sign();
    let limit = grows
        .select(x.constant(f64::INFINITY), 0.0)
        .or_pole(is_zero & y.has_sign() & y.is_finite() & !y.has_magnitude(0.0));
    let size = finite.unless(is_limit & !x.has_magnitude(1.0), limit);
    let signed = size.unless(x.has_sign() & is_odd, -size).or_invalid(is_invalid);
    let is_one = y.has_magnitude(0.0) | x.bits().equals(x.bits_of(1.0));
    signed.or_nan_of(y).or_nan_of(x).unless(is_one, 1.0)
}
