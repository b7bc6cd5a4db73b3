//! Pointer assignment and C_F_POINTER.

use typed::PointerBounds;

use crate::build::*;

impl Builder<'_> {
    pub(super) fn pointer_assignment(&mut self, pointer: &typed::Expr, bounds: &PointerBounds, value: &typed::Expr) {
        let (target, pointer) = (self.place(value), self.place(pointer));
        let Place::Handle(handle) = pointer else { return self.write(&pointer, &self.code.read(&target)) };
        let target = match (target.followed(self), bounds) {
            (Place::Memory(target), PointerBounds::Lower(lowers)) => {
                let lowers: Vec<_> = lowers.iter().map(|lower| self.pinned_index("lower", lower)).collect();
                Place::Memory(target.with_lower_bounds(lowers))
            }
            (Place::Memory(target), PointerBounds::Remapped(bounds)) => {
                let axes: Vec<_> = bounds.iter().map(|bounds| self.axis_from(bounds)).collect();
                Place::Memory(self.code.remapped(&target, &axes))
            }
            (target, _) => target,
        };
        self.associate_pointer(&handle, target);
    }

    pub fn associate_pointer(&mut self, pointer: &Handle, target: Place) {
        match target.followed(self) {
            Place::Memory(target) => self.point(pointer, &target),
            Place::Null => self.clear(pointer),
            _ => self.unsupported("a pointer to something that is not a target"),
        }
    }

    pub(super) fn point_at(&mut self, pointer: &typed::Expr, address: &typed::Expr, extents: &[typed::Expr]) {
        let address = Expr::op(Op::Bitcast, Scalar::Ptr, [self.index(address)]);
        let pointer = self.place(pointer);
        let Place::Handle(handle) = pointer else { return self.write(&pointer, &address.into()) };
        let axes: Vec<_> = extents.iter().map(|extent| Axis::from_one(&self.length_from(extent))).collect();
        let target = self.code.packed(handle.data, address, self.code.handle_element(&handle), &axes);
        self.point(&handle, &target);
    }
}

impl Code<'_> {
    /// The elements of a vector or a contiguous array, in another shape.
    fn remapped(&mut self, target: &Reference, axes: &[Axis]) -> Reference {
        if target.packed || target.axes.len() != 1 {
            return self.overlay(target, target.element.clone(), axes);
        }
        let spacing = Element::text(target.dims().swap_remove(0).stride);
        let dims = self.packed_dims(&spacing, axes);
        self.file.strided(target.object(), target.address(), target.element.clone(), dims)
    }
}
