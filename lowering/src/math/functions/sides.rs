//! The two legs of a right triangle, as `atan2` and `hypot` need them.

use crate::math::kit::Value;
use crate::math::real::two_to;

/// The magnitudes of two numbers, in order.
pub struct Sides<'k> {
    pub short: Value<'k>,
    pub long: Value<'k>,
    /// Whether the first number is the larger.
    pub is_steep: Value<'k>,
}

impl<'k> Sides<'k> {
    pub fn of(y: Value<'k>, x: Value<'k>) -> Self {
        let is_steep = y.magnitude_bits().above(x.magnitude_bits());
        Self { short: y.abs().unless(is_steep, x.abs()), long: x.abs().unless(is_steep, y.abs()), is_steep }
    }

    /// Whether the short side is negligible beside the long one, if that is a normal number.
    pub fn is_flat(&self) -> Value<'k> {
        let distance = self.long.bits_of(1.0) - self.long.bits_of(self.long.negligible());
        self.short.bits().below(self.long.bits() - distance)
    }

    /// Both, multiplied by a power of two that brings a finite long side of a double well within range; and its inverse.
    pub fn scaled(&self) -> (Self, Value<'k>) {
        let (is_tiny, is_huge) = (self.long.is_within(two_to(-300)), !self.long.is_within(two_to(300)));
        let power = self.long.bits().constant(0).unless(is_tiny, 700).unless(is_huge, -700);
        let scale = power.power_of_two().fenced();
        // A negligible side might underflow.
        let short = self.short.guarded(is_huge & self.is_flat(), 0.0);
        (Self { short: short * scale, long: self.long * scale, ..*self }, (-power).power_of_two())
    }
}
