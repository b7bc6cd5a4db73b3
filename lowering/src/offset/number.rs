//! Arithmetic in 64 bits that keeps a bound on each result, and sets `nsw` exactly where the bounds prove it.

use fhoist_dialects::fir::{Arithmetic, Definition, Overflow, Value};
use fhoist_dialects::loops::Scalar;

use super::Lowering;

/// No two addresses of one object lie further apart: neither target has more address bits.
pub(super) const OBJECT_BYTES: u128 = 1 << 57;
/// The bound of an `i64` about which nothing is known.
pub(super) const UNBOUNDED: u128 = 1 << 63;

/// An integer or a vector of them. A narrow one stands for its sign extension.
#[derive(Clone, Copy)]
pub(super) struct Number<'c> {
    pub value: Value<'c>,
    /// No magnitude is larger.
    pub bound: u128,
    /// The depth of the innermost loop with which it varies.
    pub depth: usize,
}

impl Number<'_> {
    pub(super) fn at_most(self, bound: u128) -> Self {
        Self { bound: self.bound.min(bound), ..self }
    }
}

pub(super) fn bound_of(scalar: Scalar) -> u128 {
    1 << (8 * scalar.bytes() - 1)
}

impl<'c> Lowering<'_, 'c> {
    pub(super) fn number(&self, value: Value<'c>) -> Number<'c> {
        let bound = match self.builder.definition(value) {
            Definition::Constant(number) => number.unsigned_abs().into(),
            Definition::Extension(narrow) => bound_of(self.builder.type_of(narrow).scalar),
            _ => bound_of(self.builder.type_of(value).scalar),
        };
        Number { value, bound, depth: self.depths.of(value) }
    }

    pub(super) fn constant(&self, value: i64) -> Number<'c> {
        Number { value: self.builder.index(value), bound: value.unsigned_abs().into(), depth: 0 }
    }

    pub(super) fn is_vector(&self, number: Number<'c>) -> bool {
        self.builder.type_of(number.value).is_vector()
    }

    pub(super) fn wide(&self, number: Number<'c>) -> Value<'c> {
        self.builder.resize(number.value, Scalar::I64, Overflow::Never)
    }

    /// An addition, subtraction or multiplication, about whose result nothing else is known.
    pub(super) fn apply(&self, kind: Arithmetic, left: Number<'c>, right: Number<'c>) -> Number<'c> {
        self.apply_within(kind, left, right, UNBOUNDED)
    }

    /// The same, where the exact result is known to be no larger than `known` if the subscripts are in bounds.
    pub(super) fn apply_within(
        &self,
        kind: Arithmetic,
        left: Number<'c>,
        right: Number<'c>,
        known: u128,
    ) -> Number<'c> {
        let builder = self.builder;
        match (kind, builder.as_constant(left.value), builder.as_constant(right.value)) {
            (_, Some(left), Some(right)) => return self.constant(folded(kind, left, right)),
            (Arithmetic::Add | Arithmetic::Sub, _, Some(0)) | (Arithmetic::Mul, _, Some(1)) => {
                return left.at_most(known);
            }
            (Arithmetic::Add, Some(0), _) | (Arithmetic::Mul, Some(1), _) => return right.at_most(known),
            _ => {}
        }
        let derived = if kind == Arithmetic::Mul { left.bound * right.bound } else { left.bound + right.bound };
        let bound = derived.min(known).min(UNBOUNDED);
        let overflow = if self.in_bounds && bound < UNBOUNDED { Overflow::Never } else { Overflow::Wraps };
        let lanes = builder.type_of(if self.is_vector(left) { left.value } else { right.value }).lanes;
        let [first, second] = [left, right].map(|operand| builder.splat(self.wide(operand), lanes));
        Number { value: builder.integer(kind, first, second, overflow), bound, depth: left.depth.max(right.depth) }
    }

    pub(super) fn sum(&self, numbers: impl IntoIterator<Item = Number<'c>>) -> Number<'c> {
        let total = numbers.into_iter().reduce(|total, next| self.apply(Arithmetic::Add, total, next));
        total.unwrap_or_else(|| self.constant(0))
    }
}

fn folded(kind: Arithmetic, left: i64, right: i64) -> i64 {
    match kind {
        Arithmetic::Add => left.wrapping_add(right),
        Arithmetic::Sub => left.wrapping_sub(right),
        _ => left.wrapping_mul(right),
    }
}
