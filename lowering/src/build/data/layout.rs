//! Sizes and offsets. Components lie in order, with the alignment that C gives them.

use typed::{Declared, Length, RecordId};

use crate::abi::{Aggregate, Piece};
use crate::build::*;

#[derive(Clone, Debug, Default)]
pub struct RecordLayout {
    pub bytes: i64,
    pub align: i64,
    pub offsets: Vec<i64>,
    /// By component, the offsets of the lengths that the host keeps after the last one.
    pub lengths: FxHashMap<usize, i64>,
    /// It has an allocatable component at some depth.
    pub owns_memory: bool,
    /// A new object has some defined part.
    pub needs_initializing: bool,
}

pub struct Layouts {
    records: Vec<Option<RecordLayout>>,
}

const WORD: i64 = 8;

/// The type in memory of a number, of one part of a complex, or of one character.
pub fn scalar_of(ty: Type) -> Scalar {
    match ty {
        Type::Integer(1) | Type::Logical(1) | Type::Character => Scalar::I8,
        Type::Integer(2) | Type::Logical(2) => Scalar::I16,
        Type::Integer(4) | Type::Logical(4) => Scalar::I32,
        Type::Integer(_) | Type::Logical(_) => Scalar::I64,
        Type::Real(4) | Type::Complex(4) => Scalar::F32,
        Type::Real(_) | Type::Complex(_) => Scalar::F64,
        Type::Procedure(_) | Type::Record(_) | Type::Opaque => Scalar::Ptr,
    }
}

fn round_up(bytes: i64, align: i64) -> i64 {
    bytes.saturating_add(align - 1) / align * align
}

impl Layouts {
    pub fn new(program: &typed::Program, abi: &dyn HostAbi) -> Self {
        let mut layouts = Self { records: vec![None; program.records.len()] };
        program.record_ids().for_each(|id| layouts.lay_out(program, abi, id));
        layouts
    }

    fn lay_out(&mut self, program: &typed::Program, abi: &dyn HostAbi, id: RecordId) {
        if self.records[id.0 as usize].is_some() {
            return;
        }
        let mut layout = RecordLayout { align: 1, ..RecordLayout::default() };
        self.records[id.0 as usize] = Some(layout.clone());
        for component in &program[id].components {
            let declared = &component.declared;
            if let (Type::Record(inner), Indirection::Direct) = (declared.ty, declared.indirection) {
                self.lay_out(program, abi, inner);
                layout.owns_memory |= self.record(inner).owns_memory;
                layout.needs_initializing |= self.record(inner).needs_initializing;
            }
            layout.owns_memory |= declared.indirection == Indirection::Allocatable;
            layout.needs_initializing |= component.default.is_some() || format_of(declared).is_some();
            let offset = layout.add(self.declared_bytes(abi, declared).unwrap_or(0), self.declared_align(declared));
            layout.offsets.push(offset);
        }
        for (index, component) in program[id].components.iter().enumerate() {
            if component.declared.length == Some(Length::Deferred) && abi.conventions().separate_lengths {
                let offset = layout.add(WORD, WORD);
                layout.lengths.insert(index, offset);
            }
        }
        layout.bytes = round_up(layout.bytes, layout.align);
        self.records[id.0 as usize] = Some(layout);
    }

    pub fn record(&self, id: RecordId) -> &RecordLayout {
        self.records[id.0 as usize].as_ref().expect("components are laid out before what holds them")
    }

    /// That of one character for a string.
    pub fn bytes(&self, ty: Type) -> i64 {
        match ty {
            Type::Record(id) => self.record(id).bytes,
            Type::Complex(kind) => 2 * i64::from(kind),
            _ => scalar_of(ty).bytes(),
        }
    }

    pub fn align(&self, ty: Type) -> i64 {
        if let Type::Record(id) = ty { self.record(id).align } else { scalar_of(ty).bytes() }
    }

    pub fn element_bytes(&self, element: &Element) -> Expr {
        element.length.clone().unwrap_or_else(|| Expr::index(self.bytes(element.ty)))
    }

    /// The size of the descriptor of a pointer or allocatable, and of the data of anything else, if it is constant.
    pub fn declared_bytes(&self, abi: &dyn HostAbi, declared: &Declared) -> Option<i64> {
        if let Some(format) = format_of(declared) {
            return Some(abi.descriptors().bytes(format));
        }
        let element = if declared.length.is_some() { declared.constant_length()? } else { self.bytes(declared.ty) };
        let extent = |(lower, upper): (i64, i64)| upper.saturating_sub(lower).saturating_add(1).max(0);
        Some(declared.shape.constant_bounds()?.into_iter().map(extent).fold(element, i64::saturating_mul))
    }

    pub fn declared_align(&self, declared: &Declared) -> i64 {
        if declared.indirection == Indirection::Direct { self.align(declared.ty) } else { WORD }
    }

    pub fn owns_memory(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(id) if self.record(id).owns_memory)
    }

    pub fn needs_initializing(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(id) if self.record(id).needs_initializing)
    }
}

impl RecordLayout {
    fn add(&mut self, bytes: i64, align: i64) -> i64 {
        let offset = round_up(self.bytes, align);
        self.bytes = offset.saturating_add(bytes);
        self.align = self.align.max(align);
        offset
    }
}

impl File<'_> {
    /// A record, a string or a complex number as C sees it.
    pub fn aggregate(self, ty: Type, bytes: i64) -> Aggregate {
        let mut aggregate = Aggregate { is_complex: matches!(ty, Type::Complex(_)), bytes, fields: Vec::new() };
        if aggregate.bytes <= Aggregate::LARGEST_IN_REGISTERS {
            self.list_fields(ty, 0, aggregate.bytes, &mut aggregate.fields);
        }
        aggregate
    }

    /// Lists the scalars of as many elements as fill `bytes`.
    fn list_fields(self, ty: Type, start: i64, bytes: i64, fields: &mut Vec<Piece>) {
        let Type::Record(id) = ty else {
            let scalar = scalar_of(ty);
            let offsets = (start..start + bytes).step_by(scalar.bytes() as usize);
            return fields.extend(offsets.map(|offset| Piece { offset, scalar }));
        };
        let layout = self.layouts.record(id);
        for element in (start..start + bytes).step_by(layout.bytes.max(1) as usize) {
            for (component, offset) in self.program[id].components.iter().zip(&layout.offsets) {
                let declared = &component.declared;
                let ty = if declared.indirection == Indirection::Direct { declared.ty } else { Type::Integer(8) };
                let bytes = self.layouts.declared_bytes(self.abi, declared).unwrap_or(0);
                self.list_fields(ty, element + offset, bytes, fields);
            }
            fields
                .extend(layout.lengths.values().map(|offset| Piece { offset: element + offset, scalar: Scalar::I64 }));
        }
    }
}
