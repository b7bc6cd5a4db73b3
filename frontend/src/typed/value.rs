//! Constants. A value's type is that of the expression or entity that holds it.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i64),
    /// A `real(4)` value is exactly representable as an `f32`.
    Real(f64),
    Complex(f64, f64),
    Logical(bool),
    /// As an initial value, already padded or cut to the entity's length.
    Character(Arc<[u8]>),
    /// One value per component. A scalar fills the whole of an array component.
    Record(Arc<[Value]>),
    Array(Arc<ArrayValue>),
    /// A disassociated pointer or an unallocated allocatable.
    Null,
    /// A part of an initial value that nothing sets.
    Undefined,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArrayValue {
    pub extents: Vec<usize>,
    /// Scalars, in array element order.
    pub elements: Vec<Value>,
}

impl Value {
    pub fn array(extents: Vec<usize>, elements: Vec<Value>) -> Value {
        Value::Array(Arc::new(ArrayValue { extents, elements }))
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Value::Integer(value) = self { Some(*value) } else { None }
    }

    pub fn as_logical(&self) -> Option<bool> {
        if let Value::Logical(value) = self { Some(*value) } else { None }
    }

    /// The elements of an array, or a scalar by itself.
    pub fn elements(&self) -> &[Value] {
        if let Value::Array(array) = self { &array.elements } else { std::slice::from_ref(self) }
    }

    pub fn extents(&self) -> &[usize] {
        if let Value::Array(array) = self { &array.extents } else { &[] }
    }
}
