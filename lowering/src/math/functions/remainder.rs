//! The remainder of reals, which is exact.

use fhoist_dialects::loops::{Op, Scalar, StmtKind};

use crate::math::kit::Value;
use crate::math::real::two_to;

/// How far a remainder of 53 bits can be shifted in an integer.
const BITS_IN_A_STEP: i64 = 10;

pub fn common<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    if x.is_single() {
        return common(x.convert(Scalar::F64), y.convert(Scalar::F64)).convert(Scalar::F32);
    }
    // The division precedes every test, so that it leaves a loop in which the divisor does not change.
    let is_moderate = y.abs().is_between(two_to(-900), two_to(900));
    let divisor = y.abs().guarded(!is_moderate, 1.0);
    let reciprocal = x.constant(1.0) / divisor;
    // Without fusion, the quotient must be short enough for exact products with the halves of the divisor.
    let quotient_bits = if x.kit.fuses { 48 } else { 24 };
    let is_near = x.magnitude_bits().below(divisor.bits() + (quotient_bits << x.fraction_bits()));
    let size = x.abs().admit(is_moderate & is_near, 0.0);

    let dividend = size.binary(Op::Max, divisor);
    let quotient = dividend.mul_add(reciprocal, x.rounder()) - x.rounder();
    let rest = if x.kit.fuses {
        (-quotient).mul_add(divisor, dividend)
    } else {
        let upper = divisor.upper_half();
        (dividend - quotient * upper) - quotient * (divisor - upper)
    };
    rest.unless(rest.below(0.0), rest + divisor).unless(size.below(divisor), size).with_sign_of(x)
}

/// A positive double as an integer, and the biased exponent of the leading bit that a normal one has.
fn fields(x: Value) -> (Value, Value) {
    let exponent = (x.bits() >> x.fraction_bits()).binary(Op::Max, 1);
    (x.bits() - ((exponent - 1) << x.fraction_bits()), exponent)
}

/// By long division of the digits as integers.
pub fn general<'k>(x: Value<'k>, y: Value<'k>) -> Value<'k> {
    let is_invalid = !x.is_finite() | y.has_magnitude(0.0);
    let is_kept = x.magnitude_bits().below(y.magnitude_bits());
    let [(dividend, from), (divisor, to)] =
        [x, y].map(|operand| fields(operand.abs().guarded(is_invalid | is_kept, 1.0)));
    let (rest, distance) = (dividend % divisor, from - to);
    let body = x.kit.block(|| {
        let step = distance.binary(Op::Min, BITS_IN_A_STEP);
        rest.set((rest << step) % divisor);
        distance.set(distance - step);
    });
    let mut condition = None;
    let head = x.kit.block(|| condition = Some(distance.above(0).in_any_lane()));
    x.kit.push(StmtKind::While { head, condition: condition.expect("the head has run"), body });

    let size = rest.convert(Scalar::F64) * two_to(-x.fraction_bits()) * (to - x.exponent_bias()).power_of_two();
    let result = size.with_sign_of(x).unless(is_kept, x).or_invalid(is_invalid & !x.is_nan() & !y.is_nan());
    result.or_nan_of(y).or_nan_of(x)
}
