//! Pointers and allocatables: their descriptors, and the memory that they own.

use fhoist_dialects::loops::{Dim, Origin, Role};
use typed::{Declared, Length};

use crate::abi::{Described, Format};
use crate::build::*;

#[derive(Clone)]
pub struct Handle {
    /// Where the descriptor is.
    pub cell: Reference,
    pub format: Format,
    pub length: HandleLength,
    pub contiguous: bool,
    pub data: ObjectId,
}

#[derive(Clone)]
pub enum HandleLength {
    /// Absent for all but strings.
    Fixed(Option<Expr>),
    InDescriptor,
    /// In an `i64` of its own.
    Beside(Reference),
}

/// The descriptor of a data pointer or an allocatable. A procedure pointer is just an address.
pub fn format_of(declared: &Declared) -> Option<Format> {
    let Declared { ty, indirection, .. } = *declared;
    (indirection != Indirection::Direct && !matches!(ty, Type::Procedure(_))).then(|| Format {
        ty,
        rank: declared.rank(),
        indirection,
        interoperable: false,
        polymorphic: declared.polymorphic,
    })
}

impl Handle {
    pub fn has_deferred_length(&self) -> bool {
        !matches!(self.length, HandleLength::Fixed(_))
    }
}

/// Whether the form of `stride` shows it to be a multiple of `bytes`.
fn is_multiple(stride: &Expr, bytes: &Expr) -> bool {
    match (stride.as_int(), bytes.as_int(), stride.as_op()) {
        (Some(stride), Some(bytes), _) => stride.checked_rem(bytes) == Some(0),
        (.., Some((Op::Mul, factors))) => factors.iter().any(|factor| is_multiple(factor, bytes)),
        _ => stride == bytes,
    }
}

impl Builder<'_> {
    /// `beside` gives the storage of a deferred length, if the host keeps it out of the descriptor.
    pub fn declared_handle(
        &mut self,
        declared: &Declared,
        cell: Reference,
        name: &str,
        beside: impl FnOnce(&mut Self) -> Reference,
    ) -> Handle {
        let length = match &declared.length {
            None => HandleLength::Fixed(None),
            Some(Length::Explicit(length)) => HandleLength::Fixed(Some(self.length_from(length))),
            Some(_) if self.file.abi.conventions().separate_lengths => HandleLength::Beside(beside(self)),
            Some(_) => HandleLength::InDescriptor,
        };
        let format = format_of(declared).expect("it is a pointer or an allocatable");
        let handle = self.code.handle(cell, format, length, name);
        Handle { contiguous: handle.contiguous || declared.contiguous, ..handle }
    }

    /// What a descriptor says of its declared type. gfortran's have room for it only if they are polymorphic.
    fn type_info(&mut self, format: Format) -> Expr {
        let has_room = format.polymorphic || self.file.host_library() == crate::abi::Abi::Flang;
        if has_room { self.type_table(format.ty, false) } else { null() }
    }

    /// The fields of a descriptor of `format` that has no data.
    pub fn empty_descriptor(&mut self, format: Format, length: Option<Expr>) -> Vec<(i64, Expr)> {
        let element_bytes = self.file.layouts.element_bytes(&Element { ty: format.ty, length });
        let dim = Dim { lower: Expr::index(0), extent: Some(Expr::index(0)), stride: Expr::index(0) };
        let (dims, type_info) = (vec![dim; format.rank.into()], self.type_info(format));
        let described = Described { base: null(), element_bytes, dims, whole_strides: Expr::bool(true), type_info };
        self.file.abi.descriptors().fields(format, &described)
    }

    /// Gives a new descriptor, or that of a pointer, no data.
    pub fn clear(&mut self, handle: &Handle) {
        let length = match &handle.length {
            HandleLength::Fixed(length) => length.clone(),
            HandleLength::InDescriptor | HandleLength::Beside(_) => Some(Expr::index(0)),
        };
        for (offset, value) in self.empty_descriptor(handle.format, length) {
            self.code.set_descriptor_field(&handle.cell, offset, &value);
        }
        if let HandleLength::Beside(cell) = &handle.length {
            self.code.set_descriptor_field(cell, 0, &Expr::index(0));
        }
    }

    /// Makes `handle` describe `target`, which may be reached through it.
    pub fn point(&mut self, handle: &Handle, target: &Reference) {
        let base = self.code.pin(&target.address());
        let (element_bytes, type_info) = match handle.format.polymorphic {
            true => self.described_type(target),
            false => (self.code.pin(&self.file.layouts.element_bytes(&target.element)), self.type_info(handle.format)),
        };
        let whole_strides = self.code.pin(&self.file.has_whole_strides(target));
        let pin = |dim: Dim| Dim {
            lower: self.code.pin(&dim.lower),
            extent: dim.extent.map(|extent| self.code.pin(&extent)),
            stride: self.code.pin(&dim.stride),
        };
        let dims = target.dims().into_iter().map(pin).collect();
        let described = Described { base, element_bytes, dims, whole_strides, type_info };
        let handle = self.code.freeze_handle(handle);
        for (offset, value) in self.file.abi.descriptors().fields(handle.format, &described) {
            self.code.set_descriptor_field(&handle.cell, offset, &value);
        }
        if let HandleLength::Beside(cell) = &handle.length {
            self.code.set_descriptor_field(cell, 0, &described.element_bytes);
        }
    }

    /// Frees the data and what it owns, which must be there.
    pub fn free_data(&mut self, handle: &Handle) {
        self.destroy(&self.code.contents(handle));
        self.code.free(&self.code.base_of(handle), handle.data);
        self.forget_data(handle);
    }

    /// A polymorphic entity with no data has its declared type.
    pub fn forget_data(&mut self, handle: &Handle) {
        if handle.format.polymorphic {
            self.clear(handle);
        } else {
            self.code.set_descriptor_field(&handle.cell, 0, &null());
        }
    }

    pub fn free_if_allocated(&mut self, handle: &Handle) {
        self.when(&self.code.has_data(handle), |b| b.free_data(handle));
    }
}

impl Code<'_> {
    /// `name` follows that of the object that holds `cell`.
    pub fn handle(&mut self, cell: Reference, format: Format, length: HandleLength, name: &str) -> Handle {
        let data = self.contents_object(&cell, format.indirection, name);
        Handle { cell, format, length, contiguous: format.indirection == Indirection::Allocatable, data }
    }

    pub fn descriptor_field(&self, cell: &Reference, offset: i64, scalar: Scalar) -> Expr {
        let mut access = cell.access(offset, scalar, Role::Descriptor);
        access.origin = Origin(self.span);
        Expr::load(access)
    }

    pub fn set_descriptor_field(&mut self, cell: &Reference, offset: i64, value: &Expr) {
        self.emit(StmtKind::Store(cell.access(offset, value.scalar(), Role::Descriptor), value.clone()));
    }

    pub fn base_of(&self, handle: &Handle) -> Expr {
        self.descriptor_field(&handle.cell, 0, Scalar::Ptr)
    }

    /// A condition: it is allocated or associated.
    pub fn has_data(&self, handle: &Handle) -> Expr {
        self.base_of(handle).compare(Ne, &null())
    }

    pub fn handle_element(&self, handle: &Handle) -> Element {
        let field = |offset, scalar| self.descriptor_field(&handle.cell, offset, scalar);
        let length = match &handle.length {
            HandleLength::Fixed(length) => length.clone(),
            HandleLength::InDescriptor => Some(self.file.abi.descriptors().element_bytes(handle.format, &field)),
            HandleLength::Beside(cell) => Some(self.descriptor_field(cell, 0, Scalar::I64)),
        };
        Element { ty: handle.format.ty, length }
    }

    /// The data, through a view that loads from the descriptor.
    pub fn contents(&self, handle: &Handle) -> Reference {
        let element = self.handle_element(handle);
        let bytes = self.file.layouts.element_bytes(&element);
        let field = |offset, scalar| self.descriptor_field(&handle.cell, offset, scalar);
        let dimension = |index| self.file.abi.descriptors().dimension(handle.format, index, &bytes, &field);
        let mut dims: Vec<_> = (0..handle.format.rank).map(dimension).collect();
        if let Some(first) = dims.first_mut().filter(|_| handle.contiguous) {
            first.stride = bytes.clone();
        }
        let mut contents = self.file.strided(handle.data, self.base_of(handle), element, dims);
        contents.packed |= handle.contiguous;
        let table = || field(self.file.abi.descriptors().table_offset(handle.format), Scalar::Ptr);
        contents.dynamic = handle.format.polymorphic.then(|| DynamicType::Table(table()));
        contents
    }

    pub fn freeze_handle(&mut self, handle: &Handle) -> Handle {
        let length = match &handle.length {
            HandleLength::Beside(cell) => HandleLength::Beside(self.freeze(cell)),
            other => other.clone(),
        };
        Handle { cell: self.freeze(&handle.cell), length, ..*handle }
    }
}

impl File<'_> {
    /// A condition: each stride is a multiple of the element's size.
    pub fn has_whole_strides(&self, reference: &Reference) -> Expr {
        let layouts = self.layouts;
        let bytes = layouts.element_bytes(&reference.element);
        if reference.packed || bytes.as_int() == Some(layouts.align(reference.element.ty)) {
            return Expr::bool(true);
        }
        let whole = |dim: &Dim| match is_multiple(&dim.stride, &bytes) {
            true => Expr::bool(true),
            false => (&dim.stride % bytes.max(&Expr::index(1))).compare(Eq, &Expr::index(0)),
        };
        reference.dims().iter().fold(Expr::bool(true), |all, dim| all.and(&whole(dim)))
    }
}
