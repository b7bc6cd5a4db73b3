//! What the functions share: the fields of a real, tests that raise nothing, polynomials, and sums of two reals.

use fhoist_dialects::loops::{Op, Scalar};

use super::coefficients;
use super::kit::{Operand, Value};

pub(super) fn two_to(power: i64) -> f64 {
    2f64.powi(power as i32)
}

/// A number held as the sum of two reals, for more digits than one has.
#[derive(Clone, Copy)]
pub(super) struct Pair<'k> {
    pub high: Value<'k>,
    pub low: Value<'k>,
}

impl<'k> Value<'k> {
    pub fn is_single(self) -> bool {
        self.scalar().bytes() == 4
    }

    /// The one of two things that suits this value's precision.
    pub fn by_precision<T>(self, single: T, double: T) -> T {
        if self.is_single() { single } else { double }
    }

    pub fn fraction_bits(self) -> i64 {
        self.by_precision(23, 52)
    }

    pub fn exponent_bias(self) -> i64 {
        self.by_precision(127, 1023)
    }

    /// The row of `coefficients.txt` for this value's precision.
    pub fn numbers(self, name: &str) -> &'static [f64] {
        coefficients::row(name, self.scalar())
    }

    /// A row of two numbers.
    pub fn pair(self, name: &str) -> Pair<'k> {
        let parts = self.numbers(name);
        Pair { high: self.constant(parts[0]), low: self.constant(parts[1]) }
    }

    pub fn bits(self) -> Self {
        self.cast(Op::Bitcast, self.by_precision(Scalar::I32, Scalar::I64))
    }

    /// The bits of a constant of this value's precision.
    pub fn bits_of(self, number: f64) -> i64 {
        self.by_precision((number as f32).to_bits().into(), number.to_bits() as i64)
    }

    /// The real that has these bits.
    pub fn real(self) -> Self {
        self.cast(Op::Bitcast, self.by_precision(Scalar::F32, Scalar::F64))
    }

    pub fn abs(self) -> Self {
        self.unary(Op::Abs)
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.binary(Op::CopySign, other)
    }

    // These tests look at the bits, since a comparison of reals raises the invalid exception for a NaN.

    /// Whether the magnitude is below a limit. That of a NaN is not.
    pub fn is_within(self, limit: f64) -> Self {
        self.magnitude_bits().below(self.bits_of(limit))
    }

    /// Whether `least <= self < limit`, for positive bounds.
    pub fn is_between(self, least: f64, limit: f64) -> Self {
        // With the least value moved to the least integer, one signed comparison tests both bounds.
        let shift = self.bits_of(-0.0).wrapping_sub(self.bits_of(least));
        (self.bits() + shift).below(self.bits_of(limit).wrapping_add(shift))
    }

    pub fn is_positive_and_normal(self) -> Self {
        self.is_between(two_to(1 - self.exponent_bias()), f64::INFINITY)
    }

    pub fn has_magnitude(self, magnitude: f64) -> Self {
        self.magnitude_bits().equals(self.bits_of(magnitude))
    }

    pub fn is_finite(self) -> Self {
        self.is_within(f64::INFINITY)
    }

    pub fn is_nan(self) -> Self {
        self.magnitude_bits().above(self.bits_of(f64::INFINITY))
    }

    pub fn has_sign(self) -> Self {
        self.bits().below(0)
    }

    pub fn magnitude_bits(self) -> Self {
        self.bits() & !self.bits_of(-0.0)
    }

    /// A magnitude below which a number is lost beside 1. Powers of larger ones in `polynomial` do not underflow.
    pub fn negligible(self) -> f64 {
        two_to(-self.fraction_bits() - 5)
    }

    /// For a number, not a NaN.
    pub fn is_negligible(self) -> Self {
        self.abs().below(self.negligible())
    }

    /// The magnitude of a number, raised to the least that is not negligible.
    pub fn size(self) -> Self {
        self.abs().binary(Op::Max, self.negligible())
    }

    /// For a number, not a NaN.
    pub fn at_most(self, limit: f64) -> Self {
        self.binary(Op::Min, limit)
    }

    /// This result, or a quiet NaN where the argument is a NaN.
    pub fn or_nan_of(self, argument: Self) -> Self {
        let is_nan = argument.is_nan();
        self.unless(is_nan, argument.guarded(!is_nan, 0.0) + 1.0)
    }

    /// This result, or a NaN, with the invalid exception, where the condition holds.
    pub fn or_invalid(self, condition: Self) -> Self {
        let infinite = self.constant(0.0).guarded(condition, f64::INFINITY);
        self.unless(condition, infinite * 0.0)
    }

    /// This result, or infinity, with the exception of a division by zero, where the condition holds.
    pub fn or_pole(self, condition: Self) -> Self {
        let one = self.constant(1.0);
        self.unless(condition, one / one.guarded(condition, 0.0))
    }

    /// The leading half of the digits. The product of two such halves is exact.
    pub fn upper_half(self) -> Self {
        (self.bits() & -1i64 << self.by_precision(12, 27)).real()
    }

    /// A real whose last bits are those of the nearest whole number to a small real, once that is added to it.
    pub fn rounder(self) -> f64 {
        1.5 * two_to(self.fraction_bits())
    }

    /// Two to the power of this integer, which is within the range of normal reals.
    pub fn power_of_two(self) -> Self {
        ((self + self.exponent_bias()) << self.fraction_bits()).real()
    }

    /// The polynomial with these coefficients, lowest first. Terms are paired to shorten the chain of operations, so it
    /// forms the square, and in double precision the fourth power, which the caller keeps from underflowing.
    pub fn polynomial(self, coefficients: &[impl Operand<'k>]) -> Self {
        let mut terms = Vec::from_iter(coefficients.iter().map(|coefficient| self.constant(*coefficient)));
        let mut power = self;
        for _ in 0..self.by_precision(1, 2) {
            if terms.len() > 3 {
                let join = |pair: &[Self]| pair.get(1).map_or(pair[0], |higher| higher.mul_add(power, pair[0]));
                terms = terms.chunks(2).map(join).collect();
                power = power * power;
            }
        }
        terms.into_iter().rev().reduce(|sum, term| sum.mul_add(power, term)).expect("there are coefficients")
    }

    /// `base + square·P(self)`. The lower terms are added while the higher ones are summed, which saves a step of waiting.
    /// It forms the fourth power, and of more than six coefficients the sixth.
    pub fn series(self, square: Self, coefficients: &[f64], base: Self) -> Self {
        let (count, power) = if coefficients.len() > 6 { (4, square * square * square) } else { (2, square * square) };
        let (lower, higher) = coefficients.split_at(count);
        power.mul_add(self.polynomial(higher), square.mul_add(self.polynomial(lower), base))
    }

    /// The exact sum, provided that this value is zero or that its exponent is not below the other's.
    pub fn plus_smaller(self, other: impl Operand<'k>) -> Pair<'k> {
        let high = self + other;
        Pair { high, low: (self - high) + other }
    }

    /// The product, to twice the digits.
    pub fn times(self, other: impl Operand<'k>) -> Pair<'k> {
        let (other, high) = (other.beside(self), self * other);
        Pair { high, low: self.product_less(other, high) }
    }

    /// `self * other - near`, to all its digits, where `near` agrees with the product in half of them.
    pub fn product_less(self, other: Self, near: Self) -> Self {
        if self.kit.fuses {
            return self.mul_add(other, -near);
        }
        let (left, right) = (self.upper_half(), other.upper_half());
        (left * right - near) + ((self - left) * other + left * (other - right))
    }
}

impl<'k> Pair<'k> {
    pub fn sum(self) -> Value<'k> {
        self.high + self.low
    }

    /// The same number, with a low part of at most half a unit in the last place of the high one.
    pub fn normalized(self) -> Self {
        self.high.plus_smaller(self.low)
    }

    pub fn plus_low(self, term: Value<'k>) -> Self {
        Self { high: self.high, low: self.low + term }
    }

    /// The sum with a number that is smaller than this one.
    pub fn plus_smaller(self, other: Self) -> Self {
        self.high.plus_smaller(other.high).plus_low(self.low + other.low)
    }

    pub fn of(high: Value<'k>) -> Self {
        Self { high, low: high.constant(-0.0) }
    }

    pub fn map(self, change: impl Fn(Value<'k>) -> Value<'k>) -> Self {
        Self { high: change(self.high), low: change(self.low) }
    }

    pub fn unless(self, condition: Value<'k>, other: Self) -> Self {
        Self { high: self.high.unless(condition, other.high), low: self.low.unless(condition, other.low) }
    }

    /// The quotient by a normalized pair. Its high part is only as good as this pair's.
    pub fn over(self, divisor: Self) -> Self {
        let reciprocal = self.high.constant(1.0) / divisor.high;
        let high = self.high * reciprocal;
        let excess = high.product_less(divisor.high, self.high) + high.mul_add(divisor.low, -self.low);
        Self { high, low: -(excess * reciprocal) }
    }

    /// One of the two must be normalized.
    pub fn times_pair(self, other: Self) -> Self {
        let product = self.times(other.high);
        Self { high: product.high, low: (self.high + self.low).mul_add(other.low, product.low) }
    }

    pub fn times(self, factor: Value<'k>) -> Self {
        let product = self.high.times(factor);
        Self { high: product.high, low: self.low.mul_add(factor, product.low) }
    }
}
