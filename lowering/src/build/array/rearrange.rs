//! The intrinsic functions that only change where each element is taken from.

use super::{Cost, choose, linear_position, with, without};
use crate::build::*;

/// `at` with entry `axis` replaced.
fn replaced(at: &[Expr], axis: &Expr, entry: &Expr) -> Vec<Expr> {
    (0..).zip(at).map(|(number, old)| axis.compare(Eq, &Expr::index(number)).select(entry, old)).collect()
}

impl Builder<'_> {
    pub(super) fn transpose(&mut self, matrix: &typed::Expr) -> Array {
        let matrix = self.array(matrix);
        let swapped = |list: &[Expr]| list.iter().rev().cloned().collect::<Vec<_>>();
        let extents = swapped(&matrix.extents);
        match matrix.source {
            Source::Stored(reference) => {
                Array { extents, element: matrix.element, ..Array::stored(reference.transposed()) }
            }
            _ => matrix.rearranged(extents, move |_, at| swapped(at)),
        }
    }

    pub(super) fn spread(&mut self, source: &typed::Expr, dim: &typed::Expr, copies: &typed::Expr) -> Array {
        let (source, axis) = (self.reusable_array(source), self.axis_number(dim));
        let copies = self.index(copies).max(&Expr::index(0));
        let extents = with(&source.extents, &axis, &self.code.hold(&copies));
        source.rearranged(extents, move |_, at| without(at, &axis))
    }

    /// The elements of a short integer vector.
    fn index_list(&mut self, list: &typed::Expr, count: u8) -> Vec<Expr> {
        if let Some(constant) = list.as_constant() {
            return constant.elements().iter().filter_map(|value| value.as_integer().map(Expr::index)).collect();
        }
        if let typed::ExprKind::Array { items, .. } = &list.kind {
            let scalars = items.iter().map(|item| {
                if let typed::ArrayItem::Value(value) = item { (value.rank == 0).then_some(value) } else { None }
            });
            if let Some(scalars) = scalars.collect::<Option<Vec<_>>>() {
                return scalars.into_iter().map(|value| self.pinned_index("t", value)).collect();
            }
        }
        let list = self.array(list);
        let entry = |at: u8| {
            let value = list.at(self, &[Expr::index(at.into())]).index();
            self.code.pin(&value)
        };
        (0..count).map(entry).collect()
    }

    /// The elements in array element order, as a contiguous vector.
    fn flattened(&mut self, array: Array) -> Reference {
        let packed = match &array.source {
            Source::Stored(reference) if reference.axes.len() == 1 => return reference.clone(),
            Source::Stored(reference) if reference.packed => reference.clone(),
            _ => self.materialize(&array),
        };
        self.code.overlay(&packed, array.element.clone(), &[Axis::from_one(&array.size())])
    }

    pub(super) fn reshape(
        &mut self,
        source: &typed::Expr,
        shape: &typed::Expr,
        pad: Option<&typed::Expr>,
        order: Option<&typed::Expr>,
        rank: u8,
    ) -> Array {
        let source = self.array(source);
        let (element, size, source) = (source.element.clone(), source.size(), self.flattened(source));
        let extents = self.index_list(shape, rank);
        if pad.is_none() && order.is_none() && source.packed {
            let axes: Vec<_> = extents.iter().map(Axis::from_one).collect();
            return Array::stored(self.code.overlay(&source, element, &axes));
        }
        let mut axes: Vec<_> = (0..rank).map(|axis| Expr::index(axis.into())).collect();
        if let Some(order) = order {
            let present = self.presence(order);
            let mut given = axes.clone();
            self.provided(&present, |b| given = b.index_list(order, rank));
            axes = given.iter().zip(&axes).map(|(given, plain)| present.select(&(given - 1), plain)).collect();
        }
        let mut padding = None;
        if let Some(pad) = pad {
            let present = self.presence(pad);
            self.provided(&present, |b| {
                let pad = b.array(pad);
                padding = Some(b.flattened(pad));
            });
        }
        Array::computed(element.clone(), extents.clone(), move |b, at| {
            let ordered = |list: &[Expr]| axes.iter().map(|axis| choose(axis, list)).collect::<Vec<_>>();
            let position = linear_position(&ordered(at), &ordered(&extents));
            let given = b.code.load(&source.at(std::slice::from_ref(&position)));
            let Some(padding) = &padding else { return given };
            let (result, padded) =
                (b.scalar_temporary("t", &element), b.code.load(&padding.at(&[(&position - &size) % padding.size()])));
            b.branch(&position.compare(Lt, &size), |b| b.write(&result, &given), |b| b.write(&result, &padded));
            b.code.read(&result)
        })
    }

    pub(super) fn circular_shift(&mut self, array: &typed::Expr, shift: &typed::Expr, dim: &typed::Expr) -> Array {
        let array = self.array_costing_at_most(array, Cost::High);
        let (shifts, axis) = (self.reusable_array(shift), self.axis_number(dim));
        let (extents, extent) = (array.extents.clone(), choose(&axis, &array.extents));
        let (constant, uniform) = (shift.as_integer(), shifts.extents.is_empty().then(|| shifts.at(self, &[]).index()));
        let uniform = uniform.map(|shift| self.code.normal_shift(&shift, &extent));
        array.rearranged(extents, move |b, at| {
            let shift = uniform.clone().unwrap_or_else(|| {
                let shift = shifts.at(b, &without(at, &axis)).index();
                b.code.normal_shift(&shift, &extent)
            });
            let (position, zero) = (choose(&axis, at), Expr::index(0));
            let unless_past = |moved: Expr, wrapped: &Expr| moved.compare(Lt, &extent).select(&moved, wrapped);
            let unless_before = |moved: Expr, wrapped: &Expr| moved.compare(Ge, &zero).select(&moved, wrapped);
            let general = unless_past(&position + &shift, &(&position + &shift - &extent));
            // A constant shift stays in sight, so that the loop can be split where it wraps.
            let from = match constant {
                Some(1) => unless_past(&position + 1, &zero),
                Some(-1) => unless_before(&position + -1, &(&extent - 1)),
                Some(by @ 0..) => unless_past(&position + by, &general),
                Some(by) => unless_before(&position + by, &general),
                None => general,
            };
            replaced(at, &axis, &from)
        })
    }

    pub(super) fn end_off_shift(
        &mut self,
        array: &typed::Expr,
        shift: &typed::Expr,
        boundary: Option<&typed::Expr>,
        dim: &typed::Expr,
    ) -> Array {
        let array = self.array_costing_at_most(array, Cost::High);
        let (shifts, axis) = (self.reusable_array(shift), self.axis_number(dim));
        let element = array.element.clone();
        let boundary = match (boundary, element.ty) {
            (Some(boundary), Type::Record(_)) => self.reusable_array(boundary),
            (_, Type::Character) => {
                let blank = Array::stored(self.constant_text(b""));
                self.optional_array(boundary, Array { element: element.clone(), ..blank })
            }
            (_, ty) => self.optional_array(boundary, Array::uniform(Value::whole(ty, 0), ty)),
        };
        let (extent, cost) = (choose(&axis, &array.extents), array.cost.max(Cost::Arithmetic));
        let recipe = {
            let (array, element) = (array.clone(), element.clone());
            move |b: &mut Builder, at: &[Expr]| {
                let across = without(at, &axis);
                let shift = shifts.at(b, &across).index();
                let moved = choose(&axis, at) + &shift;
                let (above, below) = (moved.compare(Ge, &Expr::index(0)), moved.compare(Lt, &extent));
                let inside = shift.as_int().map_or(above.and(&below), |shift| if shift < 0 { above } else { below });
                let result = b.scalar_temporary("shifted", &element);
                let take = |b: &mut Builder, from: &Array, at: &[Expr]| {
                    let value = from.at(b, at);
                    b.write(&result, &value);
                };
                b.branch(&inside, |b| take(b, &array, &replaced(at, &axis, &moved)), |b| take(b, &boundary, &across));
                b.code.read(&result)
            }
        };
        Array::computed(element, array.extents, recipe).costing(cost)
    }
}

impl Code<'_> {
    /// A shift brought into `0..extent`.
    fn normal_shift(&mut self, shift: &Expr, extent: &Expr) -> Expr {
        let normal = self.modulo(shift, &extent.max(&Expr::index(1)));
        self.pin(&normal)
    }
}
