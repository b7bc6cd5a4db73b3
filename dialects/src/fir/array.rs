//! The operations of the `fir` dialect, written from and read into one description of an array reference.

use melior::ir::attribute::IntegerAttribute;
use melior::ir::operation::OperationLike;
use melior::ir::{self, Attribute};

use super::inspect::{integer_attribute, is_named, producer};
use super::{Builder, Operation, Value};
use crate::loops::{Lanes, Scalar};

/// The address `base + Σ (subscript − lower)·stride + component`.
#[derive(Clone)]
pub struct Coordinate<'c> {
    pub base: Value<'c>,
    pub axes: Vec<Axis<'c>>,
    /// In bytes.
    pub component: i64,
    /// Whether the subscripts may be out of bounds.
    pub masked: bool,
}

/// One dimension of a reference. All are `i64`s, and only `index` may be a vector.
#[derive(Clone, Copy)]
pub struct Axis<'c> {
    /// The subscript, or with a triplet the number of steps from its start.
    pub index: Value<'c>,
    pub triplet: Option<Triplet<'c>>,
    pub lower: Value<'c>,
    /// −1 if it is not known.
    pub extent: Value<'c>,
    /// In bytes.
    pub stride: Value<'c>,
}

#[derive(Clone, Copy)]
pub struct Triplet<'c> {
    pub first: Value<'c>,
    pub step: Value<'c>,
}

impl<'c> Builder<'c> {
    pub fn xarray_coor(&self, coordinate: &Coordinate<'c>) -> Value<'c> {
        let axes = &coordinate.axes;
        let each = |field: fn(&Axis<'c>) -> Value<'c>| axes.iter().map(field).collect::<Vec<_>>();
        let shape = self.pure("fir.shape", &each(|axis| axis.extent), self.ranked("shape_type", axes), &[]);
        let fields = [vec![coordinate.base, shape], each(|axis| axis.stride)].concat();
        let array = self.pure("fir.embox", &fields, self.ranked("box", axes), &[]);
        let shift = self.pure("fir.shift", &each(|axis| axis.lower), self.ranked("shift_type", axes), &[]);
        let slice = Vec::from_iter(self.slice(coordinate));

        let is_vector = |index: &Value<'c>| self.type_of(*index).is_vector();
        let indices = each(|axis| axis.index);
        let dimensions = indices.iter().rev().fold(0, |bits, index| 2 * bits + i64::from(is_vector(index)));
        let (vectors, scalars): (Vec<_>, Vec<_>) = indices.into_iter().partition(is_vector);
        let lanes = vectors.first().map_or(Lanes::ONE, |vector| self.type_of(*vector).lanes);
        let groups = [vec![array], vec![shift], slice, scalars, vectors];
        let attributes = [
            ("operandSegmentSizes", self.numbers(&groups.each_ref().map(|group| group.len() as i32))),
            ("masked", self.truth(coordinate.masked)),
            ("vector_dimensions", self.number(dimensions)),
        ];
        self.pure("fir.xarray_coor", &groups.concat(), self.ty(Scalar::Ptr.with(lanes)), &attributes)
    }

    /// What the operation says, if it is an `xarray_coor`.
    pub fn coordinate(&self, operation: Operation<'c>) -> Option<Coordinate<'c>> {
        if !is_named(operation, "fir.xarray_coor") {
            return None;
        }
        let parts = |value| producer(value).expect("an array is described in place").operands().collect::<Vec<_>>();
        let operands: Vec<_> = operation.operands().collect();
        let (array, lowers) = (parts(operands[0]), parts(operands[1]));
        let (slice, indices) = operands[2..].split_at(operands.len() - 2 - lowers.len());
        let (extents, triplets) = (parts(array[1]), slice.first().copied().map(parts));
        let dimensions = integer_attribute(operation, "vector_dimensions");
        let (scalars, vectors) = indices.split_at(indices.len() - dimensions.count_ones() as usize);
        let mut indices = [scalars.iter(), vectors.iter()];
        let axis = |d: usize| Axis {
            index: *indices[(dimensions >> d & 1) as usize].next().expect("each dimension has a subscript"),
            triplet: triplets.as_ref().map(|pairs| Triplet { first: pairs[2 * d], step: pairs[2 * d + 1] }).filter(
                |triplet| (self.as_constant(triplet.first), self.as_constant(triplet.step)) != (Some(0), Some(1)),
            ),
            lower: lowers[d],
            extent: extents[d],
            stride: array[2 + d],
        };
        Some(Coordinate {
            base: array[0],
            axes: (0..lowers.len()).map(axis).collect(),
            component: slice.first().copied().and_then(producer).map_or(0, |op| integer_attribute(op, "component")),
            masked: integer_attribute(operation, "masked") != 0,
        })
    }

    fn slice(&self, Coordinate { axes, component, .. }: &Coordinate<'c>) -> Option<Value<'c>> {
        if *component == 0 && axes.iter().all(|axis| axis.triplet.is_none()) {
            return None;
        }
        let pair = |axis: &Axis<'c>| match axis.triplet {
            Some(Triplet { first, step }) => [first, step],
            None => [self.index(0), self.index(1)],
        };
        let triplets: Vec<_> = axes.iter().flat_map(pair).collect();
        Some(self.pure(
            "fir.slice",
            &triplets,
            self.ranked("slice_type", axes),
            &[("component", self.number(*component))],
        ))
    }

    fn ranked(&self, name: &str, axes: &[Axis]) -> ir::Type<'c> {
        self.parsed_type(&format!("!fir.{name}<{}>", axes.len()))
    }

    fn truth(&self, value: bool) -> Attribute<'c> {
        IntegerAttribute::new(self.ty(Scalar::Bool), value.into()).into()
    }
}
