//! The inverse circular functions. Each is a multiple of π/4 plus the arc of an argument of at most ½.

use std::f64::consts::FRAC_PI_4;

use fhoist_dialects::loops::Op;

use super::sides::Sides;
use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

/// `eighths·π/4 + arc`, where the arc is the smaller unless there are no eighths.
fn turned<'k>(eighths: Value<'k>, arc: Pair<'k>) -> Value<'k> {
    eighths.pair("quarter_pi").map(|part| part * eighths).plus_smaller(arc).sum()
}

/// Whether `|x|` is above ½, and if so `asin √((1 - |x|)/2)`, or else `asin |x|`.
fn folded_arcsine(x: Value) -> (Value, Pair) {
    let size = x.size();
    let is_large = size.above(0.5);
    let gap = size.mul_add(-0.5, 0.5);
    let root = gap.unary(Op::Sqrt);
    // This division need not wait for the root. The addend only keeps its divisor from being zero.
    let reciprocal = x.constant(-0.5) / (gap + x.negligible() * x.negligible());
    let correction = root.product_less(root, gap) * (root * reciprocal);
    let (z, sine) =
        ((size * size).unless(is_large, gap), Pair::of(size).unless(is_large, Pair { high: root, low: correction }));
    let low = (sine.high * z).mul_add(z.polynomial(x.numbers("asin")), sine.low);
    (is_large, Pair { high: sine.high, low })
}

fn within_domain(x: Value) -> Value {
    x.admit(!x.magnitude_bits().above(x.bits_of(1.0)), 0.0)
}

pub fn common_sine(x: Value) -> Value {
    let x = within_domain(x);
    let (is_large, arc) = folded_arcsine(x);
    let (eighths, factor) = (is_large.select(x.constant(2.0), 0.0), is_large.select(x.constant(-2.0), 1.0));
    turned(eighths, arc.map(|part| part * factor)).with_sign_of(x).unless(x.is_negligible(), x)
}

pub fn common_cosine(x: Value) -> Value {
    let x = within_domain(x);
    let (is_large, arc) = folded_arcsine(x);
    let two = x.constant(2.0).with_sign_of(x);
    let (eighths, factor) = (is_large.select(-two + 2.0, 2.0), is_large.select(two, two * -0.5));
    turned(eighths, arc.map(|part| part * factor))
}

pub fn outside_domain(x: Value) -> Value {
    x.or_invalid(x.magnitude_bits().above(x.bits_of(1.0)) & !x.is_nan()).or_nan_of(x)
}

impl<'k> Sides<'k> {
    /// The angle from the positive x axis to a point above it. The sides are not flat, unless the short one is zero.
    fn angle(&self, is_leftward: Value<'k>) -> Value<'k> {
        let Self { short, long, is_steep } = *self;
        // atan(s/l) = π/4 + atan((s - l)/(s + l)), in which the difference is exact.
        let is_wide = (short + short).above(long);
        let divisor = long.plus_smaller(is_wide.select(short, 0.0));
        let dividend = short.unless(is_wide, short - long);
        let sign = (is_steep ^ is_leftward).select(long.constant(-1.0), 1.0);
        let axis = long.constant(0.0).unless(is_leftward, 4.0).unless(is_steep, 2.0);
        let eighths = axis.unless(is_wide, axis + sign);
        if long.kit.is_rough {
            let t = dividend / divisor.high * sign;
            return eighths.mul_add(FRAC_PI_4, (t * t * t).mul_add((t * t).polynomial(t.numbers("atan")), t));
        }
        let tangent = Pair::of(dividend).over(divisor);
        let (t, z) = (tangent.high, tangent.high * tangent.high);
        let low = (t * z).mul_add(z.polynomial(t.numbers("atan")), tangent.low * (-z + 1.0));
        turned(eighths, Pair { high: t, low }.map(|part| part * sign))
    }
}

pub fn common_angle<'k>(y: Value<'k>, x: Value<'k>) -> Value<'k> {
    let (sides, range) = (Sides::of(y, x), x.by_precision(40, 400));
    let is_common =
        sides.long.is_between(two_to(-range), two_to(range)) & (!sides.is_flat() | sides.short.has_magnitude(0.0));
    let sides = Sides { short: sides.short.admit(is_common, 0.0), long: sides.long.admit(is_common, 1.0), ..sides };
    sides.angle(x.has_sign()).with_sign_of(y)
}

pub fn general_angle<'k>(y: Value<'k>, x: Value<'k>) -> Value<'k> {
    let given = Sides::of(y, x);
    let is_limit = !given.long.is_finite() | given.long.has_magnitude(0.0);
    let short = given.short.guarded(is_limit, given.short.is_finite().select(x.constant(0.0), 1.0));
    let finite = Sides { short, long: given.long.guarded(is_limit, 1.0), ..given };
    let (scaled, _) = finite.scaled();
    let is_flat = scaled.is_flat();
    let angle = Sides { short: scaled.short.guarded(is_flat, 0.0), ..scaled }.angle(x.has_sign());
    // Beside the positive x axis the angle is the quotient itself, which may underflow.
    let is_slight = is_flat & !given.is_steep & !x.has_sign();
    let slight = finite.short.guarded(!is_slight, 0.0) / finite.long;
    angle.unless(is_slight, slight).with_sign_of(y).or_nan_of(x).or_nan_of(y)
}

pub fn common_tangent(x: Value) -> Value {
    let x = x.admit(!x.is_nan(), 0.0);
    let size = x.size().at_most(1.0 / x.negligible());
    let sides = Sides { short: size.at_most(1.0), long: size.binary(Op::Max, 1.0), is_steep: size.above(1.0) };
    let is_leftward = x.constant(1.0).has_sign();
    sides.angle(is_leftward).with_sign_of(x).unless(x.is_negligible(), x)
}
