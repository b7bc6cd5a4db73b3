//! The hyperbolic functions, by the addition theorems for `|x| = k·ln 2 + r`, in which nothing cancels for small `x`.

use super::exp::{self, Factors};
use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

/// The sine and the cosine of a magnitude that is within the exponential's limit and is not negligible.
fn sine_and_cosine(size: Value) -> (Pair, Pair) {
    let ((k, shifted), ln2) = (exp::nearest_multiple(size), size.numbers("ln2"));
    let r = k.mul_add(-ln2[0], size).plus_smaller(k * -ln2[1]);
    let z = r.high * r.high;
    // cosh r - 1, and sinh r less the high part of r.
    let even = (z * z).mul_add(z.polynomial(z.numbers("cosh")), r.high.mul_add(r.high * 0.5, r.high * r.low));
    let odd = (r.high * z).mul_add(z.polynomial(z.numbers("sinh")), r.low);

    // 2^-k stops falling where it no longer matters, so that its products do not underflow.
    let power = exp::scale_of(shifted);
    let capped = power.at_most(two_to(size.fraction_bits() / 2 + 6));
    let (up, down) =
        (power * 0.5, (capped.bits().constant(size.bits_of(two_to(size.exponent_bias() - 1))) - capped.bits()).real());
    let (sine, cosine) = (up.plus_smaller(-down), up.plus_smaller(down));
    let [sine, cosine] = [(sine, cosine), (cosine, sine)].map(|(value, slope)| {
        let linear = value.plus_smaller(slope.times(r.high));
        Pair { high: linear.high, low: value.high.mul_add(even, slope.high.mul_add(odd, linear.low)) }
    });
    (sine, cosine)
}

fn admitted(x: Value) -> Value {
    x.admit(x.is_within(exp::limit(x)), 0.0)
}

pub fn common_sine(x: Value) -> Value {
    let x = admitted(x);
    sine_and_cosine(x.size()).0.sum().with_sign_of(x).unless(x.is_negligible(), x)
}

pub fn common_cosine(x: Value) -> Value {
    sine_and_cosine(admitted(x).size()).1.sum()
}

pub fn common_tangent(x: Value) -> Value {
    let x = x.admit(!x.is_nan(), 0.0);
    // Beyond this size the result rounds to 1.
    let limit = x.by_precision(10.0, 20.0);
    if x.kit.is_rough {
        let excess = exp::less_one(x.abs().at_most(limit) * 2.0);
        return (excess / (excess + 2.0)).with_sign_of(x);
    }
    let (sine, cosine) = sine_and_cosine(x.size().at_most(limit));
    sine.normalized().over(cosine.normalized()).sum().with_sign_of(x).unless(x.is_negligible(), x)
}

pub fn general_cosine(x: Value) -> Value {
    let factors = Factors::of(exp::saturate(x.abs()), None);
    factors.scale_fully(factors.fraction.sum() * 0.5).unless(!x.is_finite(), x.abs()).or_nan_of(x)
}

pub fn general_sine(x: Value) -> Value {
    general_cosine(x).with_sign_of(x)
}
