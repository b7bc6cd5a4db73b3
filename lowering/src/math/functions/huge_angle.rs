//! Payne and Hanek's reduction of a huge angle: a long multiplication by those digits of 2/π that matter to it.

use crate::math::kit::Value;
use crate::math::real::{Pair, two_to};

/// Sums of a few products of such digits are exact in a double.
const DIGIT_BITS: i64 = 24;
const DIGITS_OF_X: usize = 4;
/// The columns of the product, from the units on. No double is within 2⁻⁶² of a multiple of π/2.
const COLUMNS: usize = 8;
/// The first three hold all whole right angles, and add up exactly once those are taken out.
const WHOLE_COLUMNS: usize = 3;
/// The table of the digits of 2/π starts with this many zeros.
const LEADING_ZEROS: i64 = 3;

/// `k` in the last two bits, and `r`, such that `x = k·π/2 + r`. `x` is a finite double of at least 2⁴.
pub fn reduce(x: Value) -> (Value, Pair) {
    // x is a whole number of four digits, times the base to the power `place`.
    let units = x.exponent_bias() + x.fraction_bits();
    let whole_places = units / DIGIT_BITS + 1;
    let place =
        ((x.magnitude_bits() >> x.fraction_bits()) + (whole_places * DIGIT_BITS - units)) / DIGIT_BITS - whole_places;
    let digits = digits_of(x * (place * -DIGIT_BITS).power_of_two());
    let entry = |offset| (place + (LEADING_ZEROS - 1 + offset as i64)).look_up(x.numbers("two_over_pi"), x.scalar());
    let entries = Vec::from_iter((0..COLUMNS + DIGITS_OF_X - 1).map(entry));

    let (mut quadrant, mut fraction) = (place.constant(0), Pair::of(x.constant(0.0)));
    for column in 0..COLUMNS {
        let products = digits.iter().zip(&entries[column..]);
        let sum = products.fold(x.constant(0.0), |sum, (digit, entry)| digit.mul_add(*entry, sum));
        let term = sum * two_to(-DIGIT_BITS * column as i64);
        if column < WHOLE_COLUMNS {
            let total = fraction.high + term;
            let shifted = total + x.rounder();
            (quadrant, fraction.high) = (quadrant + shifted.bits(), total - (shifted - x.rounder()));
        } else {
            fraction = fraction.plus_smaller(Pair::of(term));
        }
    }
    (quadrant, fraction.times_pair(x.pair("half_pi")).normalized())
}

/// The signed digits of a whole number, lowest first.
fn digits_of(mut whole: Value) -> Vec<Value> {
    let mut digits = Vec::new();
    for place in (0..DIGITS_OF_X as i64).rev() {
        let digit = whole.mul_add(two_to(-DIGIT_BITS * place), whole.rounder()) - whole.rounder();
        whole = digit.mul_add(-two_to(DIGIT_BITS * place), whole);
        digits.insert(0, digit);
    }
    digits
}
