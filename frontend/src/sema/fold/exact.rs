//! Constants as gfortran works them out: each operation and function gives its exact result, rounded once.
//!
//! A named constant must have the same bits here as in the host's module file.

use super::operator::rounded;
use crate::typed::{BinaryOp, Math, Type, Value};

/// `None` where the plain operation is exact enough.
pub(super) fn binary(op: BinaryOp, left: &Value, right: &Value, ty: Type) -> Option<Value> {
    let real = |value: f64| Some(Value::Real(rounded(value, ty)));
    let Pair(re, im) = match (op, left, right) {
        (BinaryOp::Power, Value::Real(base), Value::Real(exponent)) => return real(pxfm::f_pow(*base, *exponent)),
        (BinaryOp::Power, Value::Real(base), Value::Integer(times)) => return real(pxfm::f_pow(*base, *times as f64)),
        (BinaryOp::Power, _, Value::Integer(times)) => Pair::of(left)?.power(*times),
        (BinaryOp::Multiply, ..) => Pair::of(left)?.times(Pair::of(right)?),
        (BinaryOp::Divide, ..) => Pair::of(left)?.over(Pair::of(right)?),
        _ => return None,
    };
    // The plain way gives zeros their signs, and knows the ends of the range.
    let Ok(Value::Complex(plain_re, plain_im)) = super::operator::binary(op, left, right, ty) else { return None };
    let part = |wide: Wide, plain: f64| match rounded(wide.0, ty) {
        0.0 if plain != 0.0 => 0.0,
        value if value.is_normal() => value,
        _ => plain,
    };
    Some(Value::Complex(part(re, plain_re), part(im, plain_im)))
}

/// Rounding this to `real(4)` rounds twice, which matters to about one argument in 2^29.
pub(super) fn math(function: Math, x: f64, y: f64) -> Option<f64> {
    Some(match function {
        Math::Sqrt => x.sqrt(),
        Math::Exp => pxfm::f_exp(x),
        Math::Log => pxfm::f_log(x),
        Math::Log10 => pxfm::f_log10(x),
        Math::Sin => pxfm::f_sin(x),
        Math::Cos => pxfm::f_cos(x),
        Math::Tan => pxfm::f_tan(x),
        Math::Asin => pxfm::f_asin(x),
        Math::Acos => pxfm::f_acos(x),
        Math::Atan => pxfm::f_atan(x),
        Math::Sinh => pxfm::f_sinh(x),
        Math::Cosh => pxfm::f_cosh(x),
        Math::Tanh => pxfm::f_tanh(x),
        Math::Asinh => pxfm::f_asinh(x),
        Math::Acosh => pxfm::f_acosh(x),
        Math::Atanh => pxfm::f_atanh(x),
        Math::Erf => pxfm::f_erf(x),
        Math::Erfc => pxfm::f_erfc(x),
        Math::Gamma => pxfm::f_tgamma(x),
        Math::LogGamma => pxfm::f_lgamma(x),
        Math::BesselJ0 | Math::BesselJ1 | Math::BesselY0 | Math::BesselY1 => return None,
        Math::Atan2 => pxfm::f_atan2(x, y),
        Math::Hypot => pxfm::f_hypot(x, y),
    })
}

/// The functions of a complex number that come down to those of one real.
pub(super) fn complex_math(function: Math, re: f64, im: f64) -> Option<(f64, f64)> {
    match function {
        Math::Exp if re == 0.0 => Some((pxfm::f_cos(im), pxfm::f_sin(im))),
        Math::Sqrt if im == 0.0 && re >= 0.0 => Some((re.abs().sqrt(), im)),
        Math::Sqrt if im == 0.0 => Some((0.0, re.abs().sqrt().copysign(im))),
        _ => None,
    }
}

/// A number of twice the precision: a rounded value, and what the rounding lost.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

impl Wide {
    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let from_b = sum - a;
        Self(sum, (a - (sum - from_b)) + (b - from_b))
    }

    fn plus(self, other: Self) -> Self {
        let (high, low) = (Self::sum(self.0, other.0), Self::sum(self.1, other.1));
        let most = Self::sum(high.0, high.1 + low.0);
        Self::sum(most.0, most.1 + low.1)
    }

    fn minus(self, other: Self) -> Self {
        self.plus(Self(-other.0, -other.1))
    }

    fn times(self, other: Self) -> Self {
        let product = self.0 * other.0;
        Self::sum(product, self.0.mul_add(other.0, -product) + (self.0 * other.1 + self.1 * other.0))
    }

    fn over(self, other: Self) -> Self {
        let quotient = self.0 / other.0;
        Self::sum(quotient, self.minus(other.times(Self(quotient, 0.0))).0 / other.0)
    }
}

/// A complex number.
#[derive(Clone, Copy)]
struct Pair(Wide, Wide);

impl Pair {
    const ONE: Self = Self(Wide(1.0, 0.0), Wide(0.0, 0.0));

    fn of(value: &Value) -> Option<Self> {
        if let Value::Complex(re, im) = *value { Some(Self(Wide(re, 0.0), Wide(im, 0.0))) } else { None }
    }

    fn times(self, Self(c, d): Self) -> Self {
        let Self(a, b) = self;
        Self(a.times(c).minus(b.times(d)), a.times(d).plus(b.times(c)))
    }

    fn over(self, Self(c, d): Self) -> Self {
        let (Self(a, b), square) = (self, c.times(c).plus(d.times(d)));
        Self(a.times(c).plus(b.times(d)).over(square), b.times(c).minus(a.times(d)).over(square))
    }

    fn power(self, times: i64) -> Self {
        let step = |power: Self, bit: u32| match times.unsigned_abs() >> bit & 1 {
            0 => power.times(power),
            _ => power.times(power).times(self),
        };
        let power = (0..i64::BITS).rev().fold(Self::ONE, step);
        if times < 0 { Self::ONE.over(power) } else { power }
    }
}
