//! The offset as flang computes it: `Σ (subscript − lower)·stride`, dimension by dimension.

use fhoist_dialects::fir::{Arithmetic, Axis, Bounds, Coordinate, Value};

use super::Lowering;
use super::number::{Number, OBJECT_BYTES, UNBOUNDED};

impl<'c> Lowering<'_, 'c> {
    pub(super) fn textbook(&self, coordinate: &Coordinate<'c>) -> Value<'c> {
        // Each partial sum is the distance between two elements.
        let add = |total, next| self.apply_within(Arithmetic::Add, total, next, OBJECT_BYTES);
        let distances = coordinate.axes.iter().map(|axis| self.distance(axis));
        let offset = add(distances.fold(self.constant(0), add), self.constant(coordinate.component));
        self.step(coordinate.base, offset, Bounds::Inside)
    }

    fn distance(&self, axis: &Axis<'c>) -> Number<'c> {
        let subscript = match axis.triplet {
            None if !self.switches.promote => self.number(axis.index),
            _ => self.total(&self.subscript(axis)),
        };
        let position = self.apply_within(Arithmetic::Sub, subscript, self.number(axis.lower), UNBOUNDED - 1);
        self.apply_within(Arithmetic::Mul, position, self.number(axis.stride), OBJECT_BYTES)
    }

    /// `bounds` holds if the subscripts are in bounds.
    pub(super) fn step(&self, pointer: Value<'c>, bytes: Number<'c>, bounds: Bounds) -> Value<'c> {
        if self.builder.as_constant(bytes.value) == Some(0) {
            return pointer;
        }
        let is_known = self.switches.nsw && self.in_bounds && !self.is_vector(bytes);
        self.builder.offset(pointer, self.wide(bytes), if is_known { bounds } else { Bounds::Anywhere })
    }
}
