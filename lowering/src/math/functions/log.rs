//! Logarithms: `x = 2^k · z` with `z` near 1, and `log x = k·ln 2 - log c + log(1 + r)` with `r = c·z - 1`.
//!
//! `c` is one of 16 numbers, each near `1/z` and of so few digits that `r` is exact. A table of 16 fits in registers.

use fhoist_dialects::loops::Scalar;

use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

const INDEX_BITS: i64 = 4;
/// Multiplying by this power of two makes a subnormal double normal.
const SUBNORMAL_SHIFT: i64 = 54;

pub struct Reduced<'k> {
    k: Value<'k>,
    index: Value<'k>,
    z: Value<'k>,
    c: Value<'k>,
}

impl<'k> Reduced<'k> {
    /// For a positive normal number. Any other gives nonsense, but raises no exception.
    pub fn of(x: Value<'k>) -> Self {
        let (fraction, least) = (x.fraction_bits(), x.bits_of(x.numbers("log_least")[0]));
        let moved = x.bits() + (x.bits_of(1.0) - least);
        let k =
            (moved >> fraction | x.bits_of(two_to(fraction))).real() - (two_to(fraction) + x.exponent_bias() as f64);
        let index = moved >> (fraction - INDEX_BITS);
        let z = ((moved & ((1 << fraction) - 1)) + least).real();
        Self { k, index, z, c: index.look_up(x.numbers("log_inverses"), x.scalar()) }
    }

    /// For a positive finite double.
    pub fn of_any(x: Value<'k>) -> Self {
        let is_subnormal = x.is_within(f64::MIN_POSITIVE);
        let reduced = Self::of(x.unless(is_subnormal, x.guarded(!is_subnormal, 1.0) * two_to(SUBNORMAL_SHIFT)));
        Self { k: reduced.k.unless(is_subnormal, reduced.k - SUBNORMAL_SHIFT as f64), ..reduced }
    }

    fn r(&self) -> Value<'k> {
        if self.z.kit.fuses {
            return self.z.mul_add(self.c, -1.0);
        }
        let upper = self.z.upper_half();
        (upper * self.c - 1.0) + (self.z - upper) * self.c
    }

    fn entry(&self, table: &str) -> Value<'k> {
        self.index.look_up(self.z.numbers(table), self.z.scalar())
    }

    /// `r`, and the logarithm up to its term in `r`.
    fn linear(&self) -> (Value<'k>, Pair<'k>) {
        let (r, ln2) = (self.r(), self.z.numbers("ln2"));
        // The high parts are short, so this sum is exact.
        let high = self.k.mul_add(ln2[0], self.entry("log_high"));
        (r, high.plus_smaller(r).plus_low(self.k.mul_add(ln2[1], self.entry("log_low"))))
    }

    /// With about four bits more than one real has.
    pub fn logarithm(&self) -> Pair<'k> {
        let (r, linear) = self.linear();
        Pair { high: linear.high, low: (r * r).mul_add(r.polynomial(r.numbers("log")), linear.low) }
    }

    /// The logarithm of a double, with an error near 2⁻⁶⁸.
    pub fn extended(&self) -> Pair<'k> {
        let (r, linear) = self.linear();
        let quadratic = linear.plus_smaller(r.times(r * -0.5));
        let low = (r * r * r).mul_add(r.polynomial(r.numbers("extended_log")), quadratic.low);
        quadratic.high.plus_smaller(low)
    }

    /// The logarithm of a double, with a relative error near 2⁻⁶⁸.
    pub fn precise(&self) -> Pair<'k> {
        let (r, linear) = self.linear();
        let square = r.times(r);
        let cube = square.times(r);
        let cubic = cube.times_pair(r.pair("third"));
        let series = linear.plus_smaller(square.map(|part| part * -0.5)).plus_smaller(cubic);
        series.plus_low(square.high * square.high * r.polynomial(r.numbers("precise_log"))).normalized()
    }
}

/// The logarithm of a single as a double, with ten bits more than a single has. It is exact for 1.
pub fn widened(x: Value) -> Value {
    let reduced = Reduced::of(x.convert(Scalar::F64));
    let r = reduced.z.mul_add(reduced.c, -1.0);
    let linear = reduced.k.mul_add(std::f64::consts::LN_2, reduced.entry("log_high")) + r;
    r.series(r * r, r.numbers("rough_log"), linear)
}

fn decimal(natural: Pair) -> Value {
    let &[short, rest, whole] = natural.high.numbers("log10_e") else { unreachable!("it has three forms") };
    let upper = natural.high.upper_half();
    upper.mul_add(short, ((natural.high - upper) + natural.low).mul_add(whole, upper * rest))
}

fn of_common(x: Value) -> Pair {
    Reduced::of(x.admit(x.is_positive_and_normal(), 1.0)).logarithm()
}

pub fn common(x: Value) -> Value {
    of_common(x).sum()
}

pub fn common_decimal(x: Value) -> Value {
    decimal(of_common(x))
}

fn with_special_cases<'k>(x: Value<'k>, finite: Value<'k>) -> Value<'k> {
    let is_zero = x.has_magnitude(0.0);
    let unsigned = finite.unless(!x.is_finite(), x).unless(is_zero, -x.or_pole(is_zero));
    unsigned.or_invalid(x.has_sign() & !is_zero & !x.is_nan()).or_nan_of(x)
}

pub fn general(x: Value) -> Value {
    with_special_cases(x, Reduced::of_any(x).logarithm().sum())
}

pub fn general_decimal(x: Value) -> Value {
    with_special_cases(x, decimal(Reduced::of_any(x).logarithm()))
}
