//! Storage that lives until the end of the current scope.

use fhoist_dialects::loops::{Object, Storage};

use crate::abi::Format;
use crate::build::*;

/// The largest object of constant size that goes on the stack, as with gfortran.
const LARGEST_ON_STACK: i64 = 64 << 10;
/// Objects do not share their places in a frame, so only small ones go there once it has this size.
const FULL_FRAME: i64 = 256 << 10;
const SMALL: i64 = 512;
/// What the small ones may add to the frame of a recursive procedure, beyond which only tiny ones go there.
const RECURSIVE_ALLOWANCE: i64 = 1 << 10;
const TINY: i64 = 64;

impl Builder<'_> {
    pub fn new_storage(&mut self, name: &str, bytes: &Expr, align: i64) -> ObjectId {
        let limit = match self.code.objects.closed_frame_bytes {
            Some(closed) if self.code.objects.frame_bytes > closed + RECURSIVE_ALLOWANCE => TINY,
            None if self.code.objects.frame_bytes < FULL_FRAME => LARGEST_ON_STACK,
            _ => SMALL,
        };
        if let Some(bytes) = bytes.as_int().filter(|bytes| (0..=limit).contains(bytes)) {
            self.code.objects.frame_bytes += bytes;
            let storage = Storage::Stack { bytes: bytes.max(1) as u64, align: align as u32 };
            return self.code.locals.new_object(Object::private(name, storage));
        }
        let object = self.code.locals.new_object(Object::private(name, Storage::Scratch));
        self.code.emit(StmtKind::Reserve(object, bytes.clone()));
        self.defer(move |b| b.code.emit(StmtKind::Release(object)));
        object
    }

    /// Memory whose content is undefined, even for a record.
    pub fn raw_storage(&mut self, name: &str, element: Element, axes: &[Axis]) -> Reference {
        let extents: Vec<_> = axes.iter().map(Axis::length).collect();
        let bytes = self.file.layouts.element_bytes(&element) * product(&extents);
        let object = self.new_storage(name, &bytes, self.file.layouts.align(element.ty));
        self.code.packed(object, Expr::address(object), element, axes)
    }

    /// Untyped memory in whole words.
    pub fn words(&mut self, name: &str, bytes: i64) -> Reference {
        let bytes = Expr::index((bytes + 7) / 8 * 8);
        let object = self.new_storage(name, &bytes, 8);
        self.file.bytes_at(object, Expr::address(object), bytes)
    }

    /// Frees what the records in `reference` own when the scope ends.
    pub fn destroy_later(&mut self, reference: &Reference) {
        if self.file.layouts.owns_memory(reference.element.ty) {
            let reference = reference.clone();
            self.defer(move |b| b.destroy(&reference));
        }
    }

    /// An array that can be assigned to, or a scalar if there are no extents.
    pub fn temporary(&mut self, element: &Element, extents: &[Expr]) -> Reference {
        let axes: Vec<_> = extents.iter().map(|extent| Axis::from_one(&self.code.pin(extent))).collect();
        let element = Element { ty: element.ty, length: element.length.as_ref().map(|length| self.code.pin(length)) };
        let reference = self.raw_storage("temporary", element, &axes);
        if self.file.layouts.owns_memory(reference.element.ty) {
            self.initialize(&reference);
            self.destroy_later(&reference);
        }
        reference
    }

    /// A scalar that can be assigned to, in variables if it is a number.
    pub fn scalar_temporary(&mut self, name: &str, element: &Element) -> Place {
        match element.ty {
            Type::Character | Type::Record(_) => Place::Memory(self.temporary(element, &[])),
            ty => Place::Variables(Value::whole(ty, 0).map(|part| self.code.variable(name, part.scalar()))),
        }
    }

    pub fn copy_of(&mut self, value: &Value, ty: Type) -> Reference {
        let copy = self.temporary(&value.element(ty), &[]);
        self.store(&copy, value);
        copy
    }

    pub fn descriptor_storage(&mut self, name: &str, format: Format) -> Reference {
        self.words(name, self.file.abi.descriptors().bytes(format))
    }

    /// A descriptor whose content is undefined. `length` is absent if it is deferred.
    pub fn temporary_handle(&mut self, format: Format, length: Option<Expr>) -> Handle {
        let cell = self.descriptor_storage("descriptor", format);
        let is_separate = self.file.abi.conventions().separate_lengths && !format.interoperable;
        let length = match length {
            None if format.ty == Type::Character && is_separate => HandleLength::Beside(self.words("length", 8)),
            None if format.ty == Type::Character => HandleLength::InDescriptor,
            fixed => HandleLength::Fixed(fixed),
        };
        self.code.handle(cell, format, length, ".data")
    }
}

impl Code<'_> {
    /// Each level of a recursion pays for the whole frame, so temporaries and inlined locals must add little to it.
    pub fn close_frame(&mut self) {
        self.objects.closed_frame_bytes = Some(self.objects.frame_bytes);
    }
}

impl File<'_> {
    pub fn bytes_at(&self, object: ObjectId, address: Expr, bytes: Expr) -> Reference {
        self.strided(object, address, Element::text(bytes), Vec::new())
    }
}
