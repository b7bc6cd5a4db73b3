//! The exponential and the square root of `a + b·i`, each as its two parts. Their special cases are those of C.

use fhoist_dialects::loops::{Op, Scalar};

use super::sides::Sides;
use super::{Path, circular, complete, exp, hypot};
use crate::math::kit::Value;
use crate::math::real::two_to;

pub fn common_exp_real<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    exp::common(a) * circular::common_cosine(b)
}

pub fn common_exp_imaginary<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    exp::common(a) * circular::common_sine(b)
}

/// `exp a` times a circular function of `b`, which may be finite although the exponential is not.
fn scaled_by_exp<'k>(a: Value<'k>, b: Value<'k>, common: fn(Value) -> Value, general: fn(Value) -> Value) -> Value<'k> {
    let vanishes = a.has_magnitude(f64::INFINITY) & a.has_sign() & !b.is_finite();
    let factor =
        complete(Path::Unary(common), Path::Unary(general), &[b.guarded(vanishes, b.constant(0.0).with_sign_of(b))]);
    let is_halved = !a.is_within(exp::limit(a)) & !a.has_sign();
    // A factor of zero or NaN is the result, whatever the exponential would raise.
    let is_decided = factor.has_magnitude(0.0) | factor.is_nan();
    let exponent = a.unless(is_halved, a.guarded(!is_halved, 0.0) * 0.5).guarded(is_decided, 0.0);
    let power = complete(Path::Unary(exp::common), Path::Unary(exp::general), &[exponent]);
    power * factor * power.guarded(!is_halved, 1.0)
}

pub fn general_exp_real<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    let is_infinite = a.has_magnitude(f64::INFINITY) & !a.has_sign() & !b.is_finite();
    scaled_by_exp(a, b, circular::common_cosine, circular::general_cosine).unless(is_infinite, a)
}

pub fn general_exp_imaginary<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    scaled_by_exp(a, b, circular::common_sine, circular::general_sine)
}

/// The parts of the root, from the magnitude of its larger one.
fn root_parts<'k>(a: Value<'k>, b: Value<'k>, larger: Value<'k>) -> [Value<'k>; 2] {
    let smaller = (b.abs() / (larger + larger).guarded(a.has_magnitude(0.0), 1.0)).unless(a.has_magnitude(0.0), larger);
    [larger.unless(a.has_sign(), smaller), smaller.unless(a.has_sign(), larger).with_sign_of(b)]
}

/// `√((|a| + |z|)/2)`, for the sides of `b` and `a`.
fn larger_part<'k>(sides: &Sides<'k>) -> Value<'k> {
    ((sides.long.unless(sides.is_steep, sides.short) + hypot::length(sides)) * 0.5).unary(Op::Sqrt)
}

pub fn common_root<'k>(a: Value<'k>, b: Value<'k>) -> [Value<'k>; 2] {
    if a.is_single() {
        let is_common = a.is_finite() & b.is_finite();
        let [a, b] = [a, b].map(|part| part.admit(is_common, 0.0).convert(Scalar::F64));
        let larger = ((a.abs() + a.mul_add(a, b * b).unary(Op::Sqrt)) * 0.5).unary(Op::Sqrt);
        return root_parts(a, b, larger).map(|part| part.convert(Scalar::F32));
    }
    let is_moderate = |part: Value<'k>| part.abs().is_between(two_to(-380), two_to(500)) | part.has_magnitude(0.0);
    let is_common = is_moderate(a) & is_moderate(b);
    let [a, b] = [a, b].map(|part| part.admit(is_common, 0.0));
    root_parts(a, b, larger_part(&Sides::of(b, a)))
}

pub fn general_root<'k>(a: Value<'k>, b: Value<'k>) -> [Value<'k>; 2] {
    let is_finite = a.is_finite() & b.is_finite();
    let [finite_a, finite_b] = [a, b].map(|part| part.guarded(!is_finite, 0.0));
    let (sides, scale) = Sides::of(finite_b, finite_a).scaled();
    let [real, imaginary] = root_parts(finite_a, finite_b, larger_part(&sides) * scale.unary(Op::Sqrt));

    // So far both parts are zero unless the number is finite.
    let [a_is_infinite, b_is_infinite] = [a, b].map(|part| part.has_magnitude(f64::INFINITY));
    let with_limits = |part: Value<'k>, is_larger: Value<'k>| {
        part.or_nan_of(a).or_nan_of(b).unless(b_is_infinite | a_is_infinite & is_larger, f64::INFINITY)
    };
    [with_limits(real, !a.has_sign()), with_limits(imaginary, a.has_sign()).with_sign_of(b)]
}
