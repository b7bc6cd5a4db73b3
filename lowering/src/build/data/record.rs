//! Records: their components, and default initialization, assignment and destruction.

use typed::{Component, RecordId};

use crate::build::*;

/// A record of at most this size is copied component by component, which later passes understand.
const LARGEST_COPIED_BY_COMPONENT: i64 = 128;

impl<'a> Builder<'a> {
    /// Component `index` of each element of `parent`. The axes of an array component come first.
    pub fn component(&mut self, parent: &Reference, index: usize) -> Place {
        let Type::Record(id) = parent.element.ty else { unreachable!("only a record has components") };
        let Component { name, declared, .. } = &self.file.program[id].components[index];
        let layout = self.file.layouts.record(id);
        let at = |offset: i64, element: Element| {
            let mut part = parent.part(&Expr::index(offset), element);
            part.member += offset;
            part
        };
        let offset = layout.offsets[index];
        if format_of(declared).is_some() {
            let word = |offset| at(offset, Type::Integer(8).into());
            return self
                .declared_handle(declared, word(offset), &format!("%{name}"), |_| word(layout.lengths[&index]))
                .into();
        }
        let part = at(offset, Element { ty: declared.ty, length: declared.constant_length().map(Expr::index) });
        if declared.rank() == 0 {
            return Place::Memory(part);
        }
        let axes = self.declared_axes(&declared.shape);
        let dims = self.code.packed_dims(&part.element, &axes);
        Place::Memory(part.with_inner_dimensions(self.file.view_bytes(&part.element), dims))
    }

    fn for_each_component(&mut self, records: &Reference, mut visit: impl FnMut(&mut Self, &Component, Place)) {
        self.nest(&records.extents(), |b, at| {
            let record = records.at(at);
            for (index, component) in b.file.components(record.element.ty).iter().enumerate() {
                let place = b.component(&record, index);
                visit(b, component, place);
            }
        });
    }

    /// Gives undefined memory its default initialization.
    pub fn initialize(&mut self, records: &Reference) {
        self.initialize_components(records, &|_| true);
    }

    /// The same for an INTENT(OUT) dummy. A pointer with no default keeps its target, as programs expect of the hosts.
    pub fn reinitialize(&mut self, records: &Reference) {
        self.initialize_components(records, &|component| {
            component.declared.indirection != Indirection::Pointer || component.default.is_some()
        });
    }

    fn initialize_components(&mut self, records: &Reference, is_cleared: &dyn Fn(&Component) -> bool) {
        if records.dynamic.is_some() {
            return self.initialize_polymorphic(records);
        }
        if !self.file.layouts.needs_initializing(records.element.ty) {
            return;
        }
        self.for_each_component(records, |b, component, place| match place {
            Place::Handle(handle) if is_cleared(component) => b.clear(&handle),
            Place::Handle(_) => {}
            Place::Memory(part) => {
                b.initialize_components(&part, is_cleared);
                if let Some(value) = component.default.as_ref().filter(|value| **value != typed::Value::Undefined) {
                    let value = b.constant(value, component.declared.ty);
                    let value = b.array_of(value, component.declared.ty);
                    b.fill(&part, &value);
                }
            }
            _ => unreachable!("a component is in memory"),
        });
    }

    /// Frees the allocatable components.
    pub fn destroy(&mut self, records: &Reference) {
        if records.dynamic.is_some() {
            return self.destroy_polymorphic(records);
        }
        self.for_each_allocatable(records, &|b, handle| b.free_if_allocated(handle));
    }

    /// Visits the allocatable components, but not those that they hold in turn.
    fn for_each_allocatable(&mut self, records: &Reference, visit: &dyn Fn(&mut Self, &Handle)) {
        let Type::Record(id) = records.element.ty else { return };
        if !self.file.layouts.record(id).owns_memory {
            return;
        }
        if self.file.allocates_itself(id) {
            return self.unsupported("a derived type with an allocatable component of its own type");
        }
        self.for_each_component(records, |b, _, place| match place {
            Place::Handle(handle) if handle.format.indirection == Indirection::Allocatable => visit(b, &handle),
            Place::Memory(part) => b.for_each_allocatable(&part, visit),
            _ => {}
        });
    }

    /// Replaces the allocatable components of a bitwise copy by copies of their own.
    fn unshare(&mut self, records: &Reference, source: ObjectId) {
        self.for_each_allocatable(records, &|b, handle| {
            // A temporary copy would be finalized, which the hosts' are not.
            if handle.format.polymorphic {
                return b.unsupported("a copy of a record with a polymorphic allocatable component");
            }
            b.when(&b.code.has_data(handle), |b| {
                let contents = b.code.contents(handle);
                let bytes = b.code.pin(&(b.file.layouts.element_bytes(&contents.element) * contents.size()));
                let (shared, own) = (b.code.pin(&b.code.base_of(handle)), b.allocate_or_stop(&bytes, handle.data));
                b.code.set_descriptor_field(&handle.cell, 0, &own);
                let shared = b.file.bytes_at(source, shared, bytes.clone());
                b.code.move_bytes(&contents, &shared, &bytes);
                b.unshare(&contents, source);
            });
        });
    }

    pub fn assign_record(&mut self, target: &Reference, source: &Reference) {
        let ty = target.element.ty;
        let bytes = self.file.layouts.bytes(ty);
        if self.file.layouts.owns_memory(ty) {
            // The old components go last, since the source may be among them.
            let target = self.code.freeze(target);
            let mut old = self.raw_storage("old", ty.into(), &[]);
            old.member = target.member;
            self.code.objects.originals.insert(old.object(), target.object());
            self.code.move_bytes(&old, &target, &Expr::index(bytes));
            self.code.move_bytes(&target, source, &Expr::index(bytes));
            self.unshare(&target, source.object());
            self.destroy(&old);
        } else if bytes <= LARGEST_COPIED_BY_COMPONENT && self.file.holds_only_numbers(ty) {
            let (target, source) = (self.code.freeze(target), self.code.freeze(source));
            for index in 0..self.file.components(ty).len() {
                let ty = self.file.components(ty)[index].declared.ty;
                let [to, from] = [&target, &source].map(|record| {
                    let part = self.component(record, index);
                    self.in_memory(part, ty)
                });
                self.fill(&to, &Array::stored(from));
            }
        } else {
            self.code.move_bytes(target, source, &Expr::index(bytes));
        }
    }

    /// A structure constructor.
    pub fn construct_record(&mut self, ty: Type, values: &[typed::Expr]) -> Reference {
        let record = self.temporary(&ty.into(), &[]);
        for (index, value) in values.iter().enumerate() {
            if value.as_constant() == Some(&typed::Value::Undefined) {
                continue;
            }
            match self.component(&record, index) {
                Place::Handle(handle) if handle.format.indirection == Indirection::Pointer => {
                    let target = self.place(value);
                    self.associate_pointer(&handle, target);
                }
                Place::Handle(handle) => {
                    self.construct_allocatable(&handle, value);
                }
                part => {
                    let (part, value) = (self.in_memory(part, value.ty), self.array(value));
                    self.fill(&part, &value);
                }
            }
        }
        record
    }

    /// An unallocated variable leaves the component unallocated, even if its kind or type is another.
    fn construct_allocatable(&mut self, handle: &Handle, value: &typed::Expr) {
        let given = match &value.kind {
            typed::ExprKind::Convert(variable) if variable.as_designator().is_some() => variable,
            _ => value,
        };
        let source = self.place(given);
        self.when(&self.code.has_value(&source), |b| {
            let source = if std::ptr::eq(given, value) { b.array_of(source, value.ty) } else { b.array(value) };
            b.assign_allocatable(handle, &source);
        });
    }
}

impl<'a> Code<'a> {
    /// A condition, which is false for `NULL()` and for a pointer or allocatable with no data.
    pub fn has_value(&self, place: &Place) -> Expr {
        match place {
            Place::Handle(handle) => self.has_data(handle),
            Place::Resizable(array) => array.allocated.clone(),
            other => Expr::bool(!matches!(other, Place::Null)),
        }
    }
}

impl<'a> File<'a> {
    fn components(&self, ty: Type) -> &'a [Component] {
        if let Type::Record(id) = ty { &self.program[id].components } else { &[] }
    }

    fn allocates_itself(&self, id: RecordId) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![id]);
        while let Some(outer) = pending.pop() {
            for Component { declared, .. } in &self.program[outer].components {
                if let Type::Record(inner) = declared.ty
                    && declared.indirection != Indirection::Pointer
                    && seen.insert(inner)
                {
                    pending.push(inner);
                }
            }
        }
        seen.contains(&id)
    }

    fn holds_only_numbers(&self, ty: Type) -> bool {
        let plain = |component: &Component| {
            component.declared.indirection == Indirection::Direct && self.holds_only_numbers(component.declared.ty)
        };
        ty != Type::Character && self.components(ty).iter().all(plain)
    }
}
