//! The offset as one address step for each loop depth, outermost first.
//!
//! Constants come last, so that `a(i-1)`, `a(i)` and `a(i+1)` share an address register. Vectors come after them, so
//! that a gather is one scalar base and a vector of subscripts.

use std::collections::BTreeMap;

use fhoist_dialects::fir::{Arithmetic, Axis, Bounds, Coordinate, Definition, Overflow, Value};
use fhoist_dialects::loops::Scalar;

use super::Lowering;
use super::linear::{Linear, Term};
use super::number::{Number, OBJECT_BYTES, UNBOUNDED};

/// When a part of the offset is added.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Varying {
        depth: usize,
        is_neighbour: bool,
    },
    /// The place within a row, outside the loop along it: its remainder then uses that loop's row addresses.
    AlongRow,
    Constant,
}

/// The offset, taken apart.
#[derive(Default)]
struct Parts<'c> {
    scalars: BTreeMap<Turn, Vec<Number<'c>>>,
    /// The lanes of each dimension that has any, and its stride.
    vectors: Vec<(Linear<'c>, Number<'c>)>,
}

impl<'c> Lowering<'_, 'c> {
    pub(super) fn reassociated(&self, coordinate: &Coordinate<'c>) -> Value<'c> {
        let mut parts = Parts::default();
        parts.scalars.insert(Turn::Constant, vec![self.constant(coordinate.component)]);
        coordinate.axes.iter().for_each(|axis| self.take_apart(axis, &mut parts));
        let mut steps: Vec<_> = parts.scalars.into_values().map(|numbers| self.sum(numbers)).collect();
        steps.retain(|step| self.builder.as_constant(step.value) != Some(0));
        // Between two steps the address may lie outside the array.
        let bounds = if steps.len() == 1 && parts.vectors.is_empty() { Bounds::Inside } else { Bounds::Anywhere };
        let base = steps.into_iter().fold(coordinate.base, |pointer, bytes| self.scaled_step(pointer, bytes, bounds));
        self.with_lanes(base, &parts.vectors)
    }

    /// A step by a multiple of a constant is written as an index, which is how the machine will take it.
    fn scaled_step(&self, pointer: Value<'c>, bytes: Number<'c>, bounds: Bounds) -> Value<'c> {
        if let Definition::Arithmetic(Arithmetic::Mul, index, factor, _) = self.builder.definition(bytes.value)
            && let Some(scale @ (2 | 4 | 8 | 16)) = self.builder.as_constant(factor)
        {
            return self.builder.scaled_offset(pointer, index, scale as u32);
        }
        self.step(pointer, bytes, bounds)
    }

    fn take_apart(&self, axis: &Axis<'c>, parts: &mut Parts<'c>) {
        // Rebuilt, the stride is hoisted and shared like the rest.
        let (subscript, stride) = (self.subscript(axis), self.total(&self.linear(axis.stride)));
        let position = subscript.clone().plus(-1, &self.linear(axis.lower));
        let (mut groups, mut lanes) = (BTreeMap::<Turn, Linear>::new(), Linear::default());
        let varying = |depth: usize| Turn::Varying { depth: depth.max(stride.depth), is_neighbour: false };
        let is_scale = matches!(self.builder.as_constant(stride.value), Some(1 | 2 | 4 | 8));
        let turn = |term: &Term| {
            let is_of_subscript = subscript.terms.iter().any(|own| own.number.value == term.number.value);
            if is_scale && is_of_subscript && self.depths.is_between_loops() {
                Turn::AlongRow
            } else {
                varying(term.number.depth)
            }
        };
        for term in &position.terms {
            let group = if self.is_vector(term.number) { &mut lanes } else { groups.entry(turn(term)).or_default() };
            group.terms.push(*term);
        }
        let mut add_constant = |turn, constant: i64| {
            if constant != 0 {
                groups.entry(turn).or_default().constant = constant;
            }
        };
        if self.builder.as_constant(stride.value).is_some() {
            add_constant(Turn::Constant, position.constant);
        } else if subscript.depth() > stride.depth {
            // `a(i, j+1)` is one stride beyond `a(i, j)`, which needs no further value for the whole nest.
            add_constant(Turn::Varying { depth: subscript.depth(), is_neighbour: true }, subscript.constant);
            add_constant(varying(0), position.constant.wrapping_sub(subscript.constant));
        } else {
            add_constant(varying(0), position.constant);
        }
        for (turn, group) in groups {
            let rest = position.clone().plus(-1, &group);
            parts.scalars.entry(turn).or_default().push(self.in_bytes(&group, &rest, stride));
        }
        parts.vectors.extend((!lanes.terms.is_empty()).then_some((lanes, stride)));
    }

    /// `part·stride`, where `(part + rest)·stride` is the distance between two elements.
    fn in_bytes(&self, part: &Linear<'c>, rest: &Linear<'c>, stride: Number<'c>) -> Number<'c> {
        let total = self.total(part);
        if rest.bound() == 0 {
            return self.apply_within(Arithmetic::Mul, total, stride, OBJECT_BYTES);
        }
        let position = match self.builder.as_constant(stride.value) {
            None | Some(0) => UNBOUNDED,
            Some(bytes) => OBJECT_BYTES / u128::from(bytes.unsigned_abs()),
        };
        self.apply(Arithmetic::Mul, total.at_most(position.saturating_add(rest.bound())), stride)
    }

    fn with_lanes(&self, base: Value<'c>, vectors: &[(Linear<'c>, Number<'c>)]) -> Value<'c> {
        let builder = self.builder;
        if let [(lanes, stride)] = vectors
            && let [Term { coefficient, number }] = lanes.terms[..]
            && let Some(scale) = builder.as_constant(stride.value).and_then(|bytes| bytes.checked_mul(coefficient))
            && let Ok(scale @ 1..) = u32::try_from(scale)
        {
            let width = builder.type_of(number.value).scalar.max(Scalar::I32);
            return builder.scaled_offset(base, builder.resize(number.value, width, Overflow::Never), scale);
        }
        let in_bytes =
            |(lanes, stride): &(Linear<'c>, Number<'c>)| self.apply(Arithmetic::Mul, self.total(lanes), *stride);
        let mut distances: Vec<_> = vectors.iter().map(in_bytes).collect();
        distances.sort_by_key(|distance| distance.depth);
        self.step(base, self.sum(distances), Bounds::Anywhere)
    }
}
