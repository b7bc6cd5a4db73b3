//! How the arguments and result of a procedure map to the parameters and results of the machine's C convention.

use std::ops::Range;

use fhoist_dialects::loops::{Parameter, Passing, Signature};
use typed::{Declared, Dummy, Length, Shape, Storage};

use crate::abi::{Aggregate, AggregatePassing, Format, Piece};
use crate::build::*;

#[derive(Clone)]
pub enum Mode {
    /// That of contiguous data.
    Address,
    /// The address of a copy that the caller makes.
    Copy,
    /// The address of a descriptor of the data, which may be strided.
    Described(Format),
    /// The address of the descriptor of a pointer or allocatable.
    Handle(Format),
    /// A number, one character, or the address of a procedure.
    Scalar,
    /// A record, string or complex number, split into scalars.
    Pieces(Vec<Piece>),
}

#[derive(Clone)]
pub struct Slot {
    pub mode: Mode,
    pub ty: Type,
    /// The positions of its parameters, and below those of its hidden ones.
    pub parameters: Range<usize>,
    pub presence: Option<usize>,
    /// Its type is a pointer if the length is deferred.
    pub length: Option<usize>,
}

#[derive(Clone, Default)]
pub enum Returned {
    #[default]
    Nothing,
    /// A value of this type, as for [`Mode::Scalar`].
    Scalar(Type),
    Pieces(Type, Vec<Piece>),
    /// The address of the data of a scalar pointer or allocatable.
    Pointer(Format),
    /// Through hidden arguments that come first.
    Argument(Slot),
}

#[derive(Clone, Default)]
pub struct Convention {
    pub signature: Signature,
    pub slots: Vec<Slot>,
    pub returned: Returned,
    pub chain: Option<usize>,
    /// Names a kind of dummy on whose passing the host's releases disagree.
    pub refusal: Option<&'static str>,
}

pub fn attributes(variable: &typed::Variable) -> Dummy {
    if let Storage::Dummy(dummy) = variable.storage { dummy } else { Dummy::default() }
}

impl Convention {
    fn add(&mut self, scalar: Scalar, passing: Passing) -> usize {
        self.signature.parameters.push(Parameter { ty: scalar.into(), passing });
        self.signature.parameters.len() - 1
    }

    fn slot(&mut self, mode: Mode, ty: Type, scalar: Scalar, passing: Passing) -> Slot {
        let at = self.add(scalar, passing);
        Slot { mode, ty, parameters: at..at + 1, presence: None, length: None }
    }

    fn pointer_slot(&mut self, mode: Mode, ty: Type) -> Slot {
        self.slot(mode, ty, Scalar::Ptr, Passing::Direct)
    }

    /// An argument that is passed as C passes it.
    pub fn value_slot(&mut self, file: File, ty: Type) -> Slot {
        if !matches!(ty, Type::Complex(_) | Type::Record(_)) {
            let scalar = scalar_of(ty);
            return self.slot(
                Mode::Scalar,
                ty,
                scalar,
                if scalar.bytes() < 4 { Passing::SignExtended } else { Passing::Direct },
            );
        }
        self.aggregate_slot(file, ty, &file.aggregate(ty, file.layouts.bytes(ty)))
    }

    fn aggregate_slot(&mut self, file: File, ty: Type, aggregate: &Aggregate) -> Slot {
        match file.abi.c_convention().pass(aggregate, &self.signature.parameters) {
            AggregatePassing::Copy => self.pointer_slot(Mode::Copy, ty),
            AggregatePassing::Stack => {
                self.slot(Mode::Address, ty, Scalar::Ptr, Passing::ByValue { bytes: aggregate.bytes as u64, align: 8 })
            }
            AggregatePassing::Pieces { padding, pieces } => {
                let start = self.signature.parameters.len() + padding.len();
                for scalar in padding.into_iter().chain(pieces.iter().map(|piece| piece.scalar)) {
                    self.add(scalar, Passing::Direct);
                }
                Slot {
                    parameters: start..start + pieces.len(),
                    mode: Mode::Pieces(pieces),
                    ty,
                    presence: None,
                    length: None,
                }
            }
        }
    }

    /// A result that is returned as C returns it. This comes before any argument.
    pub fn return_value(&mut self, file: File, ty: Type) {
        if !matches!(ty, Type::Complex(_) | Type::Record(_)) {
            self.signature.results.push(scalar_of(ty).into());
            return self.returned = Returned::Scalar(ty);
        }
        let aggregate = file.aggregate(ty, file.layouts.bytes(ty));
        self.returned = match file.abi.c_convention().result(&aggregate) {
            Some(pieces) => {
                self.signature
                    .results
                    .extend(pieces.iter().map(|piece| fhoist_dialects::loops::Type::from(piece.scalar)));
                Returned::Pieces(ty, pieces)
            }
            None => {
                let passing =
                    Passing::StructResult { bytes: aggregate.bytes as u64, align: file.layouts.align(ty) as u32 };
                Returned::Argument(self.slot(Mode::Address, ty, Scalar::Ptr, passing))
            }
        };
    }

    fn return_declared(&mut self, file: File, declared: &Declared, bind_c: bool) {
        let (rules, ty) = (file.abi.conventions(), declared.ty);
        let is_text = ty == Type::Character && !bind_c;
        let mode = match format_of(declared) {
            Some(format) if !is_text && file.abi.descriptors().bytes(format) == Scalar::Ptr.bytes() => {
                self.signature.results.push(Scalar::Ptr.into());
                return self.returned = Returned::Pointer(format);
            }
            Some(format) => Mode::Handle(format),
            None if declared.rank() > 0 && rules.describes_array_results => {
                Mode::Described(assumed_shape(declared, false))
            }
            None if declared.rank() > 0 || is_text => Mode::Address,
            None if matches!(ty, Type::Record(_)) && !(rules.returns_records || bind_c || is_c_address(file, ty)) => {
                Mode::Address
            }
            None => return self.return_value(file, ty),
        };
        let is_plain_text = is_text && declared.rank() == 0 && matches!(mode, Mode::Address);
        let mut slot = self.pointer_slot(mode, ty);
        if is_plain_text || is_text && rules.separate_lengths {
            slot.length = Some(self.add(length_type(declared), Passing::Direct));
        }
        if is_plain_text && rules.returns_text {
            self.signature.results = vec![Scalar::Ptr.into(), Scalar::I64.into()];
        }
        self.returned = Returned::Argument(slot);
    }

    fn dummy_slot(&mut self, file: File, variable: &typed::Variable, bind_c: bool) -> Slot {
        let (declared, dummy) = (&variable.declared, attributes(variable));
        let ty = declared.ty;
        let has_descriptor = format_of(declared).is_some() || matches!(declared.shape, Shape::Assumed(_));
        if bind_c && has_descriptor && is_c_address(file, ty) {
            self.refusal = Some("a C descriptor of C_PTR or C_FUNPTR");
        }
        if let Some(format) = format_of(declared) {
            return self.pointer_slot(Mode::Handle(Format { interoperable: bind_c, ..format }), ty);
        }
        let is_simple = !matches!(ty, Type::Character | Type::Record(_)) || is_c_address(file, ty);
        let copies_values = file.abi.conventions().copies_values && !bind_c;
        let is_copied = declared.rank() > 0 || copies_values && (dummy.optional || !is_simple);
        let varies = declared.rank() > 0 || declared.length.is_some() && declared.constant_length().is_none();
        if dummy.value && !copies_values && (varies || dummy.optional && !is_simple) {
            self.refusal = Some("VALUE for an array, a string of variable length, or an OPTIONAL string or record");
        }
        match declared.shape {
            _ if declared.polymorphic => self.pointer_slot(Mode::Described(assumed_shape(declared, false)), ty),
            Shape::Assumed(_) => self.pointer_slot(Mode::Described(assumed_shape(declared, bind_c)), ty),
            _ if bind_c && declared.length == Some(Length::Assumed) => {
                self.pointer_slot(Mode::Described(assumed_shape(declared, true)), ty)
            }
            _ if matches!(ty, Type::Procedure(_)) && declared.indirection == Indirection::Direct => {
                self.value_slot(file, ty)
            }
            _ if dummy.value && is_copied => self.pointer_slot(Mode::Copy, ty),
            _ if dummy.value => match declared.constant_length().filter(|&length| length != 1) {
                Some(length) => self.aggregate_slot(file, ty, &file.aggregate(ty, length)),
                None => self.value_slot(file, ty),
            },
            _ => self.pointer_slot(Mode::Address, ty),
        }
    }

    /// `actuals` are the types of the actual arguments, which decide if the interface is implicit.
    pub fn of(file: File, id: ProcId, actuals: &[Type], branches: bool, has_chain: bool) -> Self {
        let (procedure, rules) = (&file.program[id], file.abi.conventions());
        let mut convention = Self::default();
        if let Some(result) = procedure.result {
            convention.return_declared(file, &file.program[result].declared, procedure.bind_c);
            if is_sized_by_own_table(file, id, &file.program[result].declared) {
                convention.refusal = Some("a result whose size comes from a constant array of its function");
            }
        } else if branches || procedure.alternate_returns {
            convention.return_value(file, Type::Integer(rules.alternate_return.bytes() as u8));
        }
        let dummies: Vec<_> = procedure.dummies.iter().map(|&dummy| &file.program[dummy]).collect();
        let mut slots: Vec<_> = if procedure.explicit_interface {
            dummies.iter().map(|dummy| convention.dummy_slot(file, dummy, procedure.bind_c)).collect()
        } else {
            let mode = |ty| if let Type::Procedure(_) = ty { Mode::Scalar } else { Mode::Address };
            actuals.iter().map(|&ty| convention.pointer_slot(mode(ty), ty)).collect()
        };
        for (slot, dummy) in slots.iter_mut().zip(dummies.iter().map(|dummy| attributes(dummy))) {
            if dummy.value && dummy.optional && !rules.copies_values {
                slot.presence = Some(convention.add(Scalar::I8, Passing::SignExtended));
            }
        }
        for (index, slot) in slots.iter_mut().enumerate().filter(|_| !procedure.bind_c) {
            let in_descriptor = matches!(slot.mode, Mode::Described(_) | Mode::Handle(_)) && !rules.separate_lengths;
            let is_pointer = !matches!(slot.mode, Mode::Scalar);
            let is_text_function =
                text_result(file.program, slot.ty).is_some() && (!is_pointer || rules.separate_lengths);
            if slot.ty == Type::Character && !in_descriptor || is_text_function {
                let scalar = dummies.get(index).map_or(Scalar::I64, |dummy| length_type(&dummy.declared));
                slot.length = Some(convention.add(scalar, Passing::Direct));
            }
        }
        convention.chain = has_chain.then(|| convention.add(Scalar::Ptr, Passing::Chain));
        Self { slots, ..convention }
    }
}

/// gfortran's callers expect the module's object to export such an array.
fn is_sized_by_own_table(file: File, id: ProcId, result: &Declared) -> bool {
    let mut sizes = Vec::new();
    if let Some(Length::Explicit(length)) = &result.length {
        sizes.push(length);
    }
    if let Shape::Explicit(bounds) = &result.shape {
        sizes.extend(bounds.iter().flat_map(|bounds| [&bounds.lower, &bounds.upper]));
    }
    let mut found = false;
    for size in sizes {
        size.walk(&mut |part| {
            let base = part.as_designator().map(|designator| &file.program[designator.base]);
            found |= base.is_some_and(|base| base.storage == typed::Storage::Constant && base.owner == Some(id));
        });
    }
    found && matches!(file.program[id].linkage, typed::Linkage::Module(_))
}

fn assumed_shape(declared: &Declared, interoperable: bool) -> Format {
    let Declared { ty, polymorphic, .. } = *declared;
    Format { ty, rank: declared.rank(), indirection: Indirection::Direct, interoperable, polymorphic }
}

fn length_type(declared: &Declared) -> Scalar {
    if declared.length == Some(Length::Deferred) { Scalar::Ptr } else { Scalar::I64 }
}

/// The result of a procedure of this type, if it is a string.
pub fn text_result(program: &typed::Program, ty: Type) -> Option<&Declared> {
    let Type::Procedure(interface) = ty else { return None };
    Some(&program[program[interface].result?].declared).filter(|result| result.ty == Type::Character)
}

/// Both hosts treat C_PTR and C_FUNPTR as C does, even outside BIND(C).
fn is_c_address(file: File, ty: Type) -> bool {
    matches!(ty, Type::Record(id) if file.program[id].is_c_address())
}
