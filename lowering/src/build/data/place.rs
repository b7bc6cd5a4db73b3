//! Values, the places that hold them, and loads and stores.

use fhoist_dialects::loops::{Access, Origin, Role};

use crate::build::*;

/// The type of a scalar, or of each element of an array.
#[derive(Clone, PartialEq)]
pub struct Element {
    pub ty: Type,
    /// That of a string, as an `i64` that is never negative.
    pub length: Option<Expr>,
}

/// A scalar.
#[derive(Clone)]
pub enum Value {
    /// An integer, a real, the address of a procedure, or a logical as a condition.
    Number(Expr),
    Complex(Expr, Expr),
    /// A string or a record.
    Memory(Reference),
}

/// What an expression stands for, before its value is taken.
#[derive(Clone)]
pub enum Place {
    /// `NULL()`.
    Null,
    Value(Value),
    /// A number, each part of which is a variable of the IR.
    Variables(Value),
    Memory(Reference),
    Handle(Box<Handle>),
    Resizable(Box<Resizable>),
    /// An array that no reference describes.
    Array(Array),
}

/// What a name or an actual argument stands for.
#[derive(Clone)]
pub struct Binding {
    pub place: Place,
    /// A condition, which is false for an absent optional.
    pub present: Expr,
}

pub fn null() -> Expr {
    Expr::int(Scalar::Ptr, 0)
}

/// A number as memory and other procedures want it.
pub fn stored_form(value: &Expr, ty: Type) -> Expr {
    if value.scalar() == Scalar::Bool { value.convert(scalar_of(ty)) } else { value.clone() }
}

/// The reverse of [`stored_form`].
pub fn working_form(value: Expr, ty: Type) -> Expr {
    if let Type::Logical(_) = ty { value.compare(Ne, &Expr::number(value.ty(), 0)) } else { value }
}

impl From<Type> for Element {
    fn from(ty: Type) -> Self {
        Self { ty, length: None }
    }
}

impl Element {
    pub fn text(length: Expr) -> Self {
        Self { ty: Type::Character, length: Some(length) }
    }
}

impl From<Expr> for Value {
    fn from(number: Expr) -> Self {
        Self::Number(number)
    }
}

impl Value {
    pub fn number(&self) -> Expr {
        let Self::Number(number) = self else { unreachable!("the typed tree says that this is a number") };
        number.clone()
    }

    /// An integer as an `i64`.
    pub fn index(&self) -> Expr {
        self.number().convert(Scalar::I64)
    }

    pub fn memory(&self) -> &Reference {
        let Self::Memory(reference) = self else { unreachable!("the typed tree says that this is a string or record") };
        reference
    }

    /// The one or two parts of a number.
    pub fn parts(&self) -> Vec<Expr> {
        match self {
            Self::Complex(real, imaginary) => vec![real.clone(), imaginary.clone()],
            other => vec![other.number()],
        }
    }

    /// Applies `change` to each part of a number.
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Self {
        match self {
            Self::Number(number) => Self::Number(change(number)),
            Self::Complex(real, imaginary) => Self::Complex(change(real), change(imaginary)),
            Self::Memory(_) => self.clone(),
        }
    }

    /// Combines two numbers of one type part by part.
    pub fn zip(&self, other: &Self, combine: impl Fn(&Expr, &Expr) -> Expr) -> Self {
        match (self, other) {
            (Self::Complex(a, b), Self::Complex(c, d)) => Self::Complex(combine(a, c), combine(b, d)),
            _ => Self::Number(combine(&self.number(), &other.number())),
        }
    }

    /// A small whole number of this type; a logical is true unless it is zero.
    pub fn whole(ty: Type, number: i64) -> Self {
        let part = |number| Expr::number(scalar_of(ty), number);
        match ty {
            Type::Complex(_) => Self::Complex(part(number), part(0)),
            Type::Logical(_) => Self::Number(Expr::bool(number != 0)),
            _ => Self::Number(part(number)),
        }
    }

    pub fn element(&self, ty: Type) -> Element {
        if let Self::Memory(reference) = self { reference.element.clone() } else { ty.into() }
    }
}

impl From<Place> for Binding {
    fn from(place: Place) -> Self {
        Self { place, present: Expr::bool(true) }
    }
}

impl From<Handle> for Place {
    fn from(handle: Handle) -> Self {
        Self::Handle(Box::new(handle))
    }
}

impl Place {
    /// The data, for a pointer or allocatable.
    pub fn followed(self, builder: &Builder) -> Self {
        match self {
            Self::Handle(handle) => Self::Memory(builder.code.contents(&handle)),
            Self::Resizable(array) => Self::Memory(array.data),
            Self::Value(Value::Memory(reference)) => Self::Memory(reference),
            other => other,
        }
    }

    pub fn handle(self) -> Handle {
        let Self::Handle(handle) = self else { unreachable!("the typed tree says that this has a descriptor") };
        *handle
    }
}

impl Builder<'_> {
    /// Intrinsic assignment to a scalar.
    pub fn store(&mut self, reference: &Reference, value: &Value) {
        match reference.element.ty {
            Type::Character => self.code.assign_text(reference, value.memory()),
            Type::Record(_) => self.assign_record(reference, value.memory()),
            ty => {
                let reference = &if matches!(value, Value::Complex(..)) && self.code.locates_itself(reference) {
                    self.code.freeze(reference)
                } else {
                    reference.clone()
                };
                for (part, value) in (0..).zip(self.code.parts_to_store(value)) {
                    self.code.emit(StmtKind::Store(self.code.data_access(reference, part), stored_form(&value, ty)));
                }
            }
        }
    }

    pub fn write(&mut self, place: &Place, value: &Value) {
        match place {
            Place::Variables(variables) => {
                for (variable, part) in variables.parts().iter().zip(self.code.parts_to_store(value)) {
                    self.code.set(variable, &part);
                }
            }
            Place::Memory(reference) | Place::Value(Value::Memory(reference)) => self.store(reference, value),
            Place::Handle(handle) => self.store(&self.code.contents(handle), value),
            Place::Null | Place::Value(_) | Place::Array(_) | Place::Resizable(_) => {
                self.unsupported("assignment to something with no storage")
            }
        }
    }

    /// The storage of `place`, or else a copy of its value.
    pub fn in_memory(&mut self, place: Place, ty: Type) -> Reference {
        match place.followed(self) {
            Place::Memory(reference) => reference,
            Place::Array(array) => self.stored(&array),
            scalar => {
                let value = self.code.read(&scalar);
                self.copy_of(&value, ty)
            }
        }
    }
}

impl Code<'_> {
    fn data_access(&self, reference: &Reference, part: i64) -> Access {
        let scalar = scalar_of(reference.element.ty);
        Access { origin: Origin(self.span), ..reference.access(part * scalar.bytes(), scalar, Role::Data) }
    }

    pub fn load(&self, reference: &Reference) -> Value {
        let part = |part| Expr::load(self.data_access(reference, part));
        match reference.element.ty {
            Type::Character | Type::Record(_) => Value::Memory(reference.clone()),
            Type::Complex(_) => Value::Complex(part(0), part(1)),
            ty => Value::Number(working_form(part(0), ty)),
        }
    }

    /// Whether a store to it can change its address.
    fn locates_itself(&self, reference: &Reference) -> bool {
        let is_changed = |load: &Access| {
            load.ty.scalar == scalar_of(reference.element.ty) && self.may_overlap(load.object(), reference.object())
        };
        reference.address().any(&mut |part| part.as_load().is_some_and(is_changed))
    }

    /// The second part of a complex may depend on the first part of its destination.
    fn parts_to_store(&mut self, value: &Value) -> Vec<Expr> {
        if let Value::Complex(..) = value { self.pin_value(value).parts() } else { value.parts() }
    }

    pub fn read(&self, place: &Place) -> Value {
        match place {
            Place::Value(value) | Place::Variables(value) => value.clone(),
            Place::Memory(reference) => self.load(reference),
            Place::Handle(handle) => self.load(&self.contents(handle)),
            Place::Null => Value::Number(null()),
            Place::Array(_) | Place::Resizable(_) => unreachable!("the typed tree says that this is a scalar"),
        }
    }

    /// The value that a number has now. A string or record stays where it is.
    pub fn pin_value(&mut self, value: &Value) -> Value {
        value.map(|part| self.pin(part))
    }

    pub fn share_value(&mut self, value: &Value) -> Value {
        value.map(|part| self.share(part))
    }

    pub fn element_of(&self, place: &Place, ty: Type) -> Element {
        match place {
            Place::Memory(reference) | Place::Value(Value::Memory(reference)) => reference.element.clone(),
            Place::Handle(handle) => self.handle_element(handle),
            Place::Array(array) => array.element.clone(),
            Place::Null if ty == Type::Character => Element::text(Expr::index(0)),
            Place::Null | Place::Value(_) | Place::Variables(_) | Place::Resizable(_) => ty.into(),
        }
    }
}
