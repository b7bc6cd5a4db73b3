//! Passing actual arguments: addresses, descriptors, and copies in and out.

use fhoist_dialects::loops::{self, Dim, Role, Sharing};
use typed::Intent;

use super::Actual;
use super::association::Passed;
use super::convention::{Convention, Mode, Slot, attributes, text_result};
use crate::abi::{Format, Piece};
use crate::build::*;

/// The arguments of a call that is being put together.
pub struct Outgoing {
    pub arguments: Vec<Expr>,
    pub reads: Vec<ObjectId>,
    pub writes: Vec<ObjectId>,
}

/// What the callee may do with an argument.
#[derive(Clone, Copy)]
pub struct Usage {
    pub intent: Intent,
    pub contiguous: bool,
    pub by_value: bool,
    /// That of a dummy string, if it is constant.
    pub length: Option<i64>,
}

impl Usage {
    /// Without a dummy, the interface is implicit.
    pub fn of(dummy: Option<&typed::Variable>, in_pure_function: bool) -> Self {
        let attributes = dummy.map(attributes).unwrap_or_default();
        let intent = if attributes.value || in_pure_function { Intent::In } else { attributes.intent };
        Self {
            intent,
            contiguous: dummy.is_some_and(|dummy| dummy.declared.contiguous),
            by_value: attributes.value,
            length: dummy.and_then(|dummy| dummy.declared.constant_length()),
        }
    }
}

impl Outgoing {
    /// Every argument starts as that of an absent optional.
    pub fn new(convention: &Convention) -> Self {
        let arguments = convention.signature.parameters.iter().map(|parameter| Expr::number(parameter.ty, 0)).collect();
        Self { arguments, reads: Vec::new(), writes: Vec::new() }
    }

    fn expose(&mut self, object: ObjectId, intent: Intent) {
        if intent == Intent::In { &mut self.reads } else { &mut self.writes }.push(object);
    }
}

impl Builder<'_> {
    /// Returns what the procedure layer needs to know of an argument in memory.
    pub(super) fn pass_argument(
        &mut self,
        out: &mut Outgoing,
        slot: &Slot,
        actual: &Actual,
        usage: Usage,
    ) -> Option<loops::Actual> {
        let positions: Vec<_> = slot.parameters.clone().chain(slot.presence).chain(slot.length).collect();
        if actual.present.as_int() == Some(1) {
            return self.pass_present(out, slot, actual, usage);
        }
        let variables: Vec<_> =
            positions.iter().map(|&at| self.code.variable_with("argument", &out.arguments[at])).collect();
        let mut passed = None;
        self.provided(&actual.present, |b| {
            passed = b.pass_present(out, slot, actual, usage);
            for (at, variable) in positions.into_iter().zip(variables) {
                b.code.set(&variable, &out.arguments[at]);
                out.arguments[at] = variable;
            }
        });
        passed.map(|passed| loops::Actual { present: actual.present.clone(), ..passed })
    }

    fn pass_present(
        &mut self,
        out: &mut Outgoing,
        slot: &Slot,
        actual: &Actual,
        usage: Usage,
    ) -> Option<loops::Actual> {
        let actual = &self.as_given(actual, &slot.mode, usage);
        let mut length = self.code.element_of(&actual.place, actual.ty).length;
        let mut passed = None;
        let values = match &slot.mode {
            Mode::Scalar => vec![self.code.as_scalar(&self.code.read(&actual.place), slot.ty)],
            Mode::Pieces(pieces) => self.split(&self.code.read(&actual.place), slot.ty, pieces),
            Mode::Address | Mode::Copy => {
                let data = if let Mode::Copy = slot.mode {
                    self.private_copy(actual)
                } else {
                    self.addressable(actual, usage.intent)
                };
                let data = self.contiguous(out, passed.insert(Passed::of(data)), usage.intent);
                out.expose(data.object(), if let Mode::Copy = slot.mode { Intent::InOut } else { usage.intent });
                vec![data.address()]
            }
            Mode::Described(format) => {
                let data = self.addressable(actual, usage.intent);
                let passed = passed.insert(Passed::of(data));
                let data = self.describable(out, passed, *format, usage);
                let descriptor = self.temporary_handle(*format, data.element.length.clone());
                passed.descriptor = Some(descriptor.cell.object());
                out.expose(data.object(), usage.intent);
                // gfortran's callees may complete the descriptor of their result.
                out.expose(descriptor.cell.object(), Intent::InOut);
                self.point(&descriptor, &data.counted_from_one());
                vec![descriptor.cell.address()]
            }
            Mode::Handle(format) => {
                let handle = self.handle_for(actual, *format, usage.intent);
                out.expose(handle.cell.object(), usage.intent);
                if let (Some(at), HandleLength::Beside(cell)) = (slot.length, &handle.length)
                    && out.arguments[at].scalar() == Scalar::Ptr
                {
                    out.expose(cell.object(), usage.intent);
                    length = Some(cell.address());
                }
                passed = Some(Passed::of(handle.cell.clone()));
                vec![handle.cell.address()]
            }
        };
        slot.parameters.clone().zip(values).for_each(|(at, value)| out.arguments[at] = value);
        if let Some(at) = slot.presence {
            out.arguments[at] = Expr::int(Scalar::I8, 1);
        }
        if let (Some(at), Some(length)) = (slot.length, length.or_else(|| self.function_length(actual.ty))) {
            out.arguments[at] = length;
        }
        self.code.note_actual(slot, passed?)
    }

    /// The copy that a VALUE dummy stands for, where the way of passing it does not make one of the right size.
    fn as_given(&mut self, actual: &Actual, mode: &Mode, usage: Usage) -> Actual {
        let copy = match (mode, usage.length) {
            (Mode::Described(_), _) if usage.by_value => self.private_copy(actual),
            (Mode::Pieces(_) | Mode::Address, Some(length)) if usage.by_value => {
                let (text, _) = self.staging(Element::text(Expr::index(length)));
                self.store(&text, &self.code.read(&actual.place));
                text
            }
            _ => return actual.clone(),
        };
        Actual { place: Place::Memory(copy), ..actual.clone() }
    }

    /// The length that goes with a character function, if the caller knows it.
    fn function_length(&self, ty: Type) -> Option<Expr> {
        let Type::Procedure(interface) = ty else { return None };
        let constant = text_result(self.file.program, ty)?.constant_length().map(Expr::index);
        constant.or_else(|| self.result_lengths.get(&interface).cloned())
    }

    /// The reverse of `as_scalar`.
    pub(super) fn value_of_scalar(&mut self, scalar: &Expr, ty: Type) -> Value {
        if ty != Type::Character {
            return working_form(scalar.clone(), ty).into();
        }
        let text = self.temporary(&Element::text(Expr::index(1)), &[]);
        self.code.emit(StmtKind::Store(text.access(0, Scalar::I8, Role::Data), scalar.clone()));
        Value::Memory(text)
    }

    /// Room for a value of constant size and all its pieces.
    fn staging(&mut self, element: Element) -> (Reference, Reference) {
        let words = self.words("pieces", self.file.view_bytes(&element));
        (self.code.overlay(&words, element, &[]), words)
    }

    pub(super) fn split(&mut self, value: &Value, ty: Type, pieces: &[Piece]) -> Vec<Expr> {
        if let (Value::Complex(real, _), [first, _]) = (value, pieces)
            && first.scalar == real.scalar()
        {
            return value.parts();
        }
        let (typed, words) = self.staging(value.element(ty));
        match value {
            Value::Memory(whole) => {
                self.code.move_bytes(&words, whole, &self.file.layouts.element_bytes(&whole.element))
            }
            complex => self.store(&typed, complex),
        }
        pieces.iter().map(|piece| Expr::load(words.access(piece.offset, piece.scalar, Role::Bytes))).collect()
    }

    /// The reverse of `split`.
    pub(super) fn join(&mut self, values: &[Expr], element: Element, pieces: &[Piece]) -> Value {
        if let (Type::Complex(_), [real, imaginary]) = (element.ty, values)
            && real.scalar() == scalar_of(element.ty)
        {
            return Value::Complex(real.clone(), imaginary.clone());
        }
        let (typed, words) = self.staging(element);
        for (piece, value) in pieces.iter().zip(values) {
            self.code.emit(StmtKind::Store(words.access(piece.offset, piece.scalar, Role::Bytes), value.clone()));
        }
        self.code.load(&typed)
    }

    pub(super) fn private_copy(&mut self, actual: &Actual) -> Reference {
        let value = self.array_of(actual.place.clone(), actual.ty);
        self.materialize(&value)
    }

    /// The argument in memory. One that lives in variables gets its value back when the scope ends.
    pub(super) fn addressable(&mut self, actual: &Actual, intent: Intent) -> Reference {
        if let Place::Value(value @ (Value::Number(_) | Value::Complex(..))) = &actual.place
            && let Some(constant) = self.constant_number(value, actual.ty)
        {
            return constant;
        }
        let data = self.in_memory(actual.place.clone(), actual.ty);
        if let Place::Variables(value) = &actual.place
            && intent != Intent::In
            && !self.code.loops.variables.contains(&value.parts()[0])
        {
            let (variables, data) = (actual.place.clone(), data.clone());
            self.defer(move |b| b.write(&variables, &b.code.load(&data)));
        }
        data
    }

    /// The array itself if it is contiguous, and otherwise a copy that is copied back when the scope ends.
    fn contiguous(&mut self, out: &mut Outgoing, array: &mut Passed, intent: Intent) -> Reference {
        let is_contiguous = array.data.is_contiguous(&self.file.layouts.element_bytes(&array.data.element));
        self.copy_unless(out, array, &is_contiguous, intent)
    }

    fn describable(&mut self, out: &mut Outgoing, array: &mut Passed, format: Format, usage: Usage) -> Reference {
        if usage.contiguous {
            return self.contiguous(out, array, usage.intent);
        }
        let takes_any_stride = format.interoperable || !self.file.abi.conventions().element_strides;
        let suits = if takes_any_stride { Expr::bool(true) } else { self.file.has_whole_strides(&array.data) };
        self.copy_unless(out, array, &suits, usage.intent)
    }

    /// The result is good only for its address and strides, since it may stand for either object.
    fn copy_unless(&mut self, out: &mut Outgoing, passed: &mut Passed, suits: &Expr, intent: Intent) -> Reference {
        if suits.as_int() == Some(1) {
            return passed.data.clone();
        }
        // A variable even where the answer is known, so that the inliner can change it.
        let (array, copied) = (self.code.freeze(&passed.data), self.code.settled_variable("copied", Scalar::Bool));
        self.code.set(&copied, &suits.not());
        (passed.data, passed.copied) = (array.clone(), copied.clone());
        let base = self.code.variable_with("argument", &array.address());
        self.provided(&copied, |b| {
            let copy = b.borrow_packed(&array, intent);
            out.expose(copy.object(), intent);
            b.code.set(&base, &copy.address());
        });
        let packed = self.code.packed_dims(&array.element, &array.axes);
        let choose = |(own, packed): (Dim, Dim)| Dim { stride: copied.select(&packed.stride, &own.stride), ..own };
        let dims = array.dims().into_iter().zip(packed).map(choose).collect();
        self.file.strided(array.object(), base, array.element, dims)
    }

    /// A contiguous copy of a frozen array, which is copied back when the scope ends.
    pub(super) fn borrow_packed(&mut self, array: &Reference, intent: Intent) -> Reference {
        let mut copy = self.raw_storage("packed", array.element.clone(), &array.axes);
        copy.member = array.member;
        self.code.objects.originals.insert(copy.object(), array.object());
        self.copy_bits(&copy, array);
        if intent != Intent::In && !self.code.locals[array.object()].read_only {
            let (array, copy) = (array.clone(), copy.clone());
            self.defer(move |b| b.copy_bits(&array, &copy));
        }
        copy
    }

    /// Copies the elements, and not what they own.
    fn copy_bits(&mut self, target: &Reference, source: &Reference) {
        if !self.file.layouts.owns_memory(source.element.ty) {
            return self.fill(target, &Array::stored(source.clone()));
        }
        let bytes = self.file.layouts.element_bytes(&source.element);
        self.nest(&source.extents(), |b, at| b.code.move_bytes(&target.at(at), &source.at(at), &bytes));
    }

    /// A descriptor of `format` for a pointer or allocatable dummy.
    pub(super) fn handle_for(&mut self, actual: &Actual, format: Format, intent: Intent) -> Handle {
        let own = if let Place::Handle(handle) = &actual.place { Some(self.code.freeze_handle(handle)) } else { None };
        if let Some(own) =
            own.as_ref().filter(|_| intent == Intent::Out && format.indirection == Indirection::Allocatable)
        {
            self.free_if_allocated(own);
        }
        let length = match &own {
            Some(own) if own.format == format => return own.clone(),
            Some(own) if own.has_deferred_length() => None,
            _ if matches!(actual.place, Place::Null) => None,
            _ => self.code.element_of(&actual.place, actual.ty).length,
        };
        let made = self.temporary_handle(format, length);
        self.associate_pointer(&made, actual.place.clone());
        if let Some(own) = own.filter(|own| own.format.indirection == format.indirection) {
            let made = made.clone();
            self.code.locals[own.data].sharing = Sharing::Pointee;
            self.code.locals[made.data].sharing = Sharing::Pointee;
            self.defer(move |b| b.point(&own, &b.code.contents(&made)));
        }
        made
    }
}

impl Code<'_> {
    /// A number or a character as C has it.
    pub(super) fn as_scalar(&self, value: &Value, ty: Type) -> Expr {
        match value {
            Value::Memory(text) => Expr::load(text.access(0, Scalar::I8, Role::Data)),
            number => stored_form(&number.number(), ty),
        }
    }
}
