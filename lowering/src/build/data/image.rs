//! The bytes of initial values and constants. Both targets are little-endian.

use std::rc::Rc;

use fhoist_dialects::loops::Storage;
use typed::{Declared, InitialRun};

use crate::build::*;

/// What is not written is zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Image {
    pub bytes: Vec<u8>,
    pub addresses: Vec<(u64, Rc<str>)>,
    /// Something was left out, because it lies beyond `LARGEST_IMAGE`.
    pub too_large: bool,
}

pub const LARGEST_IMAGE: i64 = 256 << 20;

impl Image {
    pub fn put(&mut self, at: i64, bytes: &[u8]) {
        let (start, end) = (at as usize, at as usize + bytes.len());
        if end > self.bytes.len() {
            if start >= self.bytes.len() && bytes.iter().all(|byte| *byte == 0) {
                return;
            }
            self.bytes.resize(end, 0);
        }
        self.bytes[start..end].copy_from_slice(bytes);
    }

    /// Puts `count` copies of `element`, which takes `bytes`, one after the other.
    fn repeat(&mut self, at: i64, count: i64, bytes: i64, element: &Image) {
        if *element == Image::default() {
            return;
        }
        self.too_large |=
            element.too_large || count > 0 && at.saturating_add(count.saturating_mul(bytes)) > LARGEST_IMAGE;
        if self.too_large {
            return;
        }
        for start in (0..count).map(|index| at + index * bytes) {
            self.put(start, &element.bytes);
            let moved = element.addresses.iter().map(|(offset, symbol)| (start as u64 + offset, symbol.clone()));
            self.addresses.extend(moved);
        }
    }
}

impl Builder<'_> {
    /// Puts a constant number or address.
    pub fn put_number(&self, image: &mut Image, at: i64, number: &Expr) {
        let bits = match (number.kind(), number.scalar()) {
            (ExprKind::Real(bits), Scalar::F32) => u64::from((f64::from_bits(*bits) as f32).to_bits()),
            (ExprKind::Real(bits), _) => *bits,
            (ExprKind::Int(value), _) => *value as u64,
            (ExprKind::Address(object), _) => {
                let Storage::Global(global) = self.code.locals[*object].storage else {
                    unreachable!("it is a constant")
                };
                return image.addresses.push((at as u64, self.output.module[global].symbol.clone()));
            }
            _ => unreachable!("it is a constant"),
        };
        image.put(at, &bits.to_le_bytes()[..number.scalar().bytes() as usize]);
    }

    /// A scalar. What `value` leaves undefined takes the defaults of its type.
    pub fn scalar_image(&mut self, ty: Type, value: &typed::Value) -> Image {
        let mut image = Image::default();
        match (ty, value) {
            (Type::Record(id), _) => {
                let offsets = &self.file.layouts.record(id).offsets;
                for (index, component) in self.file.program[id].components.iter().enumerate() {
                    let given = if let typed::Value::Record(values) = value { values.get(index) } else { None };
                    let given = given.filter(|value| **value != typed::Value::Undefined).or(component.default.as_ref());
                    self.put_component(&mut image, offsets[index], &component.declared, given);
                }
            }
            (_, typed::Value::Character(text)) => image.put(0, text),
            (_, typed::Value::Undefined | typed::Value::Null) => {}
            _ => {
                let number = self.constant(value, ty);
                for (part, index) in self.code.read(&number).parts().iter().zip(0..) {
                    self.put_number(&mut image, index * scalar_of(ty).bytes(), &stored_form(part, ty));
                }
            }
        }
        image
    }

    fn put_component(&mut self, image: &mut Image, at: i64, declared: &Declared, value: Option<&typed::Value>) {
        let run = |first, count, value: &typed::Value| InitialRun { first, count, value: value.clone() };
        let runs: Vec<_> = match value {
            None => Vec::new(),
            Some(typed::Value::Array(array)) => {
                (0..).zip(&array.elements).map(|(at, value)| run(at, 1, value)).collect()
            }
            Some(scalar) => vec![run(0, u64::MAX, scalar)],
        };
        self.put_declared(image, at, declared, &runs);
    }

    /// Puts a variable or component of constant size.
    pub fn put_declared(&mut self, image: &mut Image, at: i64, declared: &Declared, runs: &[InitialRun]) {
        if let Some(format) = format_of(declared) {
            if runs.iter().any(|run| !matches!(run.value, typed::Value::Null | typed::Value::Undefined)) {
                self.unsupported("a constant with an allocated component");
            }
            let length = declared.length.as_ref().map(|_| Expr::index(declared.constant_length().unwrap_or(0)));
            for (offset, field) in self.empty_descriptor(format, length) {
                self.put_number(image, at + offset, &field);
            }
            return;
        }
        let bytes = declared.constant_length().unwrap_or_else(|| self.file.layouts.bytes(declared.ty));
        let count = (self.file.layouts.declared_bytes(self.file.abi, declared).unwrap_or(0) / bytes.max(1)) as u64;
        let default = self.scalar_image(declared.ty, &typed::Value::Undefined);
        let mut next = 0;
        for run in runs {
            image.repeat(at + next as i64 * bytes, (run.first - next) as i64, bytes, &default);
            next = run.first.saturating_add(run.count).min(count).max(run.first);
            let element = self.scalar_image(declared.ty, &run.value);
            image.repeat(at + run.first as i64 * bytes, (next - run.first) as i64, bytes, &element);
        }
        image.repeat(at + next as i64 * bytes, count.saturating_sub(next) as i64, bytes, &default);
    }

    /// Elements of `bytes` each.
    pub fn array_image(&mut self, ty: Type, bytes: i64, elements: &[typed::Value]) -> Image {
        let mut image = Image::default();
        for (element, index) in elements.iter().zip(0..) {
            let element = self.scalar_image(ty, element);
            image.repeat(index * bytes, 1, bytes, &element);
        }
        image
    }
}
