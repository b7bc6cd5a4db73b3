//! Declarations: bounds, lengths and the storage of local variables.

use fhoist_dialects::loops::{self, Linkage, Object, Sharing};
use typed::{Bounds, Declared, GroupKind, Length, Shape, Storage, VarId};

use crate::build::*;

impl File<'_> {
    /// Whether the variable outlives calls.
    pub fn is_static(self, id: VarId) -> bool {
        match self.program[id].storage {
            Storage::Saved | Storage::Module(_) | Storage::Constant => true,
            Storage::Group { group, .. } => !matches!(self.program[group].kind, GroupKind::Local { saved: false, .. }),
            Storage::Local | Storage::Dummy(_) | Storage::Result | Storage::Associate => false,
        }
    }
}

impl Builder<'_> {
    pub fn binding(&mut self, id: VarId) -> Binding {
        if let Some(known) = self.bindings.get(&id) {
            return known.clone();
        }
        if self.file.is_static(id) {
            let place = self.static_place(id);
            self.bind(id, place);
        } else {
            self.unsupported(&format!(
                "a reference to `{}` before its declaration takes effect",
                self.file.program[id].name
            ));
            self.declare(id);
        }
        self.bindings[&id].clone()
    }

    pub fn bind(&mut self, id: VarId, binding: impl Into<Binding>) {
        let mut binding = binding.into();
        // In SELECT TYPE the name may have an extension of the selector's type.
        if let Place::Memory(record @ Reference { dynamic: Some(_), .. }) = &mut binding.place {
            *record = record.seen_as(&self.file.program[id].declared);
        }
        self.bindings.insert(id, binding);
    }

    /// Runs `build`, and then gives these variables back the meaning that they had.
    pub fn rebinding<T>(&mut self, ids: &[VarId], build: impl FnOnce(&mut Self) -> T) -> T {
        let outer: Vec<_> = ids.iter().map(|id| (*id, self.bindings.get(id).cloned())).collect();
        let result = build(self);
        for (id, binding) in outer {
            match binding {
                Some(binding) => self.bindings.insert(id, binding),
                None => self.bindings.remove(&id),
            };
        }
        result
    }

    /// The present value of an integer expression, as an `i64`.
    pub fn pinned_index(&mut self, name: &str, expr: &typed::Expr) -> Expr {
        let value = self.scoped_value(|b| b.index(expr));
        self.code.pin_as(name, &value)
    }

    pub fn length_from(&mut self, length: &typed::Expr) -> Expr {
        let length = self.scoped_value(|b| b.index(length));
        self.code.pin_as("length", &length.max(&Expr::index(0)))
    }

    /// A length that is not explicit is `assumed`.
    pub fn declared_element(&mut self, declared: &Declared, assumed: Option<Expr>) -> Element {
        let length = declared.length.as_ref().map(|length| match length {
            Length::Explicit(length) => self.length_from(length),
            Length::Assumed | Length::Deferred => {
                self.code.pin_as("length", &assumed.unwrap_or_else(|| Expr::index(0)))
            }
        });
        Element { ty: declared.ty, length }
    }

    pub fn axis_from(&mut self, bounds: &Bounds) -> Axis {
        let lower = self.pinned_index("lower", &bounds.lower);
        let upper = self.scoped_value(|b| b.index(&bounds.upper));
        let extent = if lower.as_int() == Some(1) { upper } else { self.code.difference(&upper, &lower) + 1 };
        Axis { extent: Some(self.code.pin_as("extent", &extent.max(&Expr::index(0)))), lower }
    }

    /// The extents of an assumed shape are left out.
    pub fn declared_axes(&mut self, shape: &Shape) -> Vec<Axis> {
        let (bounded, open) = match shape {
            Shape::Scalar | Shape::Deferred(_) => return Vec::new(),
            Shape::Explicit(bounds) => (&bounds[..], &[][..]),
            Shape::AssumedSize { leading, last_lower } => (&leading[..], std::slice::from_ref(last_lower)),
            Shape::Assumed(lowers) => (&[][..], &lowers[..]),
        };
        let mut axes: Vec<_> = bounded.iter().map(|bounds| self.axis_from(bounds)).collect();
        axes.extend(open.iter().map(|lower| Axis { lower: self.pinned_index("lower", lower), extent: None }));
        axes
    }

    /// An entity whose data or descriptor is at `address`. For `beside`, see `declared_handle`.
    pub fn declared_at(
        &mut self,
        declared: &Declared,
        object: ObjectId,
        address: Expr,
        beside: impl FnOnce(&mut Self) -> Reference,
    ) -> Place {
        if let Some(format) = format_of(declared) {
            let cell = self.file.bytes_at(object, address, Expr::index(self.file.abi.descriptors().bytes(format)));
            return self.declared_handle(declared, cell, "", beside).into();
        }
        let (element, axes) = (self.declared_element(declared, None), self.declared_axes(&declared.shape));
        Place::Memory(self.code.packed(object, address, element, &axes))
    }

    /// Gives a local variable storage until the end of the current scope.
    pub fn declare(&mut self, id: VarId) {
        if self.file.is_static(id) || self.file.program[id].storage == Storage::Associate {
            return;
        }
        if let Some(lowers) = self.file.survey.resizable.get(&id) {
            let array = self.new_resizable(id, lowers);
            return self.bind(id, Place::Resizable(Box::new(array)));
        }
        let place = self.local_storage(id);
        self.start_life(&place);
        self.end_life_later(&place);
        self.bind(id, place);
    }

    /// Makes undefined storage ready for use.
    pub fn start_life(&mut self, place: &Place) {
        match place {
            Place::Handle(handle) => self.clear(handle),
            Place::Memory(reference) => self.initialize(reference),
            _ => {}
        }
    }

    pub fn end_life_later(&mut self, place: &Place) {
        match place.clone() {
            Place::Handle(handle) if handle.format.indirection == Indirection::Allocatable => {
                self.defer(move |b| b.free_if_allocated(&handle));
            }
            Place::Memory(reference) => self.destroy_later(&reference),
            _ => {}
        }
    }

    /// Storage of undefined content.
    pub fn local_storage(&mut self, id: VarId) -> Place {
        let variable = &self.file.program[id];
        let (name, declared) = (&variable.name, &variable.declared);
        if declared.polymorphic && declared.indirection == Indirection::Direct {
            self.unsupported("a private copy of a polymorphic object");
        }
        let is_number = declared.rank() == 0 && !matches!(declared.ty, Type::Character | Type::Record(_));
        let (object, place) = if let Storage::Group { group, offset } = variable.storage {
            let object = self.group_storage(group, id);
            let address = Expr::address(object).offset(&Expr::index(offset as i64));
            (object, self.declared_at(declared, object, address, |b| b.words(name, 8)))
        } else if let Some(format) = format_of(declared) {
            let cell = self.descriptor_storage(name, format);
            // The data takes after the descriptor.
            self.note_reach(id, cell.object());
            (cell.object(), self.declared_handle(declared, cell, "", |b| b.words(name, 8)).into())
        } else if let Some(object) = self.oversized_local(id) {
            (object, self.declared_at(declared, object, Expr::address(object), |b| b.words(name, 8)))
        } else if is_number && !self.needs_address(id) {
            return self.scalar_temporary(name, &declared.ty.into());
        } else {
            let (element, axes) = (self.declared_element(declared, None), self.declared_axes(&declared.shape));
            let reference = self.raw_storage(name, element, &axes);
            (reference.object(), Place::Memory(reference))
        };
        self.note_reach(id, object);
        place
    }

    fn oversized_local(&mut self, id: VarId) -> Option<ObjectId> {
        let variable = &self.file.program[id];
        let bytes = self.file.layouts.declared_bytes(self.file.abi, &variable.declared)?;
        (variable.storage == Storage::Local).then(|| self.off_the_stack(id, bytes))?
    }

    /// gfortran makes a large local static, and old programs count on it to keep its values and to start as zeros.
    fn off_the_stack(&mut self, id: VarId, bytes: i64) -> Option<ObjectId> {
        let (variable, limit) = (&self.file.program[id], self.file.options.largest_stack_variable?);
        let owner = variable.owner.filter(|&owner| bytes as u64 > limit && !self.file.program[owner].recursive)?;
        let global = self.import(&format!("{}.{}", variable.name, id.0), Linkage::Internal, bytes);
        self.output.module[global].align = self.output.module[global].align.max(8);
        // Only another copy of its procedure's code can reach it.
        let visible_to_calls = self.file.survey.inlined.contains_key(&owner);
        let private = Object::private(variable.name.as_str(), loops::Storage::Global(global));
        let object = Object { visible_to_calls, always_present: true, ..private };
        Some(*self.code.objects.globals.entry((global, 0)).or_insert_with(|| self.code.locals.new_object(object)))
    }

    fn group_storage(&mut self, id: typed::GroupId, member: VarId) -> ObjectId {
        self.code.objects.groups.get(&id).copied().unwrap_or_else(|| {
            let group = &self.file.program[id];
            let object = self.off_the_stack(member, group.size as i64).unwrap_or_else(|| {
                self.new_storage("equivalence", &Expr::index(group.size as i64), group.alignment.max(1) as i64)
            });
            self.code.objects.groups.insert(id, object);
            object
        })
    }

    pub fn needs_address(&self, id: VarId) -> bool {
        self.file.program[id].target || self.file.survey.escaping.contains(&id) || self.host.shares(id)
    }

    /// Records who else can reach the object that holds a variable.
    pub fn note_reach(&mut self, id: VarId, object: ObjectId) {
        self.code.locals[object].visible_to_calls |= self.needs_address(id);
        if self.file.program[id].target && self.code.locals[object].sharing == Sharing::Exclusive {
            self.code.locals[object].sharing = Sharing::Target;
        }
    }
}
