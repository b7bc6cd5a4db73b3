//! Assignment to a whole allocatable, which takes on the shape and deferred length of the value.

use fhoist_dialects::loops::{Access, Claim, Role};

use crate::build::*;

/// A condition: the two shapes are the same.
fn has_shape(old: &Reference, axes: &[Axis]) -> Expr {
    let equal = axes.iter().zip(old.extents()).map(|(new, old)| new.length().compare(Eq, &old));
    equal.fold(Expr::bool(true), |all, equal| all.and(&equal))
}

impl Builder<'_> {
    pub fn assign_allocatable(&mut self, handle: &Handle, value: &Array) {
        if handle.format.polymorphic {
            let value = value.at(self, &[]);
            return self.assign_polymorphic(handle, value.memory());
        }
        let handle = &self.code.freeze_handle(handle);
        let old = self.code.contents(handle);
        let axes = self.code.pinned_axes(if value.extents.is_empty() { old.axes.clone() } else { value.axes() });
        let mut element = if handle.has_deferred_length() { value.element.clone() } else { old.element.clone() };
        element.length = element.length.map(|length| self.code.pin(&length));
        let mut fits = self.code.has_data(handle).and(&has_shape(&old, &axes));
        if let (Some(new), Some(old)) = (&element.length, &old.element.length) {
            fits = fits.and(&new.compare(Eq, old));
        }
        let target = Array { extents: axes.iter().map(Axis::length).collect(), ..Array::stored(old) };
        let reallocate = |b: &mut Self| {
            b.free_if_allocated(handle);
            b.allocate_data(handle, element, &axes, None);
        };
        if self.depends_on(value, handle.data) || self.asks_about(value, handle) {
            return self.replace_by_own_value(&target, value, &fits, reallocate);
        }
        self.when(&fits.not(), reallocate);
        self.store_elements(&target, value, &[], Claim::Disjoint);
    }

    /// Whether the elements of `value` depend on the bounds or length that `handle` has now.
    fn asks_about(&mut self, value: &Array, handle: &Handle) -> bool {
        let mut cells = vec![(&handle.cell, self.file.abi.descriptors().bytes(handle.format))];
        if let HandleLength::Beside(length) = &handle.length {
            cells.push((length, Scalar::I64.bytes()));
        }
        let footprint = self.element_footprint(value);
        cells.into_iter().any(|(cell, bytes)| {
            let start = cell.access(0, Scalar::I64, Role::Descriptor);
            let is_within =
                |load: &Access| load.view != start.view || (start.offset..start.offset + bytes).contains(&load.offset);
            let mut fields = footprint.loads.iter().filter(|load| load.role == Role::Descriptor);
            fields.any(|load| self.code.may_overlap(load.object(), cell.object()) && is_within(load))
        })
    }

    pub(super) fn assign_resizable(&mut self, array: &Resizable, value: &Array) {
        let mut axes = self.code.pinned_axes(value.axes());
        let fits = array.allocated.and(&has_shape(&array.data, &axes));
        let target = Array { extents: axes.iter().map(Axis::length).collect(), ..Array::stored(array.data.clone()) };
        if self.depends_on(value, array.data.object()) {
            return self.replace_by_own_value(&target, value, &fits, |b| b.code.resize(array, &axes));
        }
        // The content is dead, so resizing in any case saves a branch between this nest and its neighbours.
        axes.iter_mut().zip(&array.data.axes).for_each(|(new, old)| new.lower = fits.select(&old.lower, &new.lower));
        self.code.resize(array, &axes);
        self.store_elements(&target, value, &[], Claim::Disjoint);
    }

    /// For a value that reads the target, which is therefore reallocated only after the value is complete.
    fn replace_by_own_value(&mut self, target: &Array, value: &Array, fits: &Expr, reallocate: impl FnOnce(&mut Self)) {
        let replace = |b: &mut Self| {
            let copy = Array::stored(b.materialize(value));
            reallocate(b);
            b.store_elements(target, &copy, &[], Claim::Disjoint);
        };
        self.branch(fits, |b| b.assign_array(target, value), replace);
    }
}

impl Code<'_> {
    fn pinned_axes(&mut self, axes: Vec<Axis>) -> Vec<Axis> {
        axes.iter().map(|axis| Axis { lower: self.pin(&axis.lower), extent: Some(self.pin(&axis.length())) }).collect()
    }
}
