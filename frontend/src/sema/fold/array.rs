//! Transformational intrinsics on constants.

use super::elemental::trimmed_length;
use super::operator::{binary, wrapped, zero};
use super::reduce::Lines;
use super::{Evaluator, Fault, Folded, element_count, position_in};
use crate::typed::{ArrayFunction, BinaryOp, Expr, Type, Value};

const MISFIT: Fault = Fault::Invalid("the sizes of the arguments do not go together");

impl Evaluator<'_> {
    pub(super) fn array_function(
        &mut self,
        function: ArrayFunction,
        given: &[Option<Expr>],
        ty: Type,
    ) -> Folded<Value> {
        if let (ArrayFunction::Transfer, [Some(source), Some(mold), size]) = (function, given) {
            return self.transfer(source, mold, size.as_ref());
        }
        let values: Vec<_> = given.iter().map(|argument| self.optional(argument.as_ref())).collect::<Folded<_>>()?;
        match (function, &values[..]) {
            (ArrayFunction::Trim, [Some(Value::Character(text))]) => {
                Ok(Value::Character(text[..trimmed_length(text)].into()))
            }
            (ArrayFunction::Repeat, [Some(Value::Character(text)), Some(Value::Integer(copies))]) => {
                let copies = usize::try_from(*copies).or(Err(Fault::Invalid("the number of copies is negative")))?;
                self.spend(text.len().saturating_mul(copies))?;
                Ok(Value::Character(text.repeat(copies).into()))
            }
            (ArrayFunction::Matmul, [Some(a), Some(b)]) => self.matmul(a, b, ty),
            (ArrayFunction::Transpose, [Some(matrix)]) => {
                let &[rows, columns] = matrix.extents() else { return Err(MISFIT) };
                self.generate(vec![columns, rows], |at| Ok(matrix.at(at / columns + at % columns * rows).clone()))
            }
            (ArrayFunction::Spread, [Some(source), Some(Value::Integer(dim)), Some(Value::Integer(copies))]) => {
                let mut extents = source.extents().to_vec();
                let dimension = position_in(*dim, (1, extents.len() as i64 + 1))?;
                extents.insert(dimension, (*copies).max(0) as usize);
                let lines = Lines::new(&extents, dimension);
                self.generate(extents, |at| Ok(source.at(lines.locate(at).0).clone()))
            }
            (ArrayFunction::Reshape, [Some(source), Some(shape), pad, order]) => {
                self.reshape(source, shape, pad.as_ref(), order.as_ref())
            }
            (ArrayFunction::Cshift, [Some(array), Some(shift), Some(dim)]) => self.shift(array, shift, None, dim),
            (ArrayFunction::Eoshift, [Some(array), Some(shift), boundary, Some(dim)]) => {
                let length = array.elements().first().map(|text| text.text().len() as i64);
                let boundary = boundary.clone().unwrap_or_else(|| Value::Character([].into()).fitted(length));
                self.shift(array, shift, Some(&boundary), dim)
            }
            (ArrayFunction::Pack, [Some(array), Some(mask), vector]) => self.pack(array, mask, vector.as_ref()),
            (ArrayFunction::Unpack, [Some(vector), Some(mask), Some(field)]) => self.unpack(vector, mask, field),
            _ => Err(Fault::NotConstant),
        }
    }

    fn generate(&mut self, extents: Vec<usize>, element: impl FnMut(usize) -> Folded<Value>) -> Folded<Value> {
        self.spend(element_count(&extents))?;
        let elements = (0..element_count(&extents)).map(element).collect::<Folded<_>>()?;
        Ok(Value::shaped(extents, elements))
    }

    fn pack(&mut self, array: &Value, mask: &Value, vector: Option<&Value>) -> Folded<Value> {
        conform(mask, array.extents())?;
        let kept = (0..array.elements().len()).filter(|&at| *mask.at(at) == Value::Logical(true));
        let mut elements: Vec<_> = kept.map(|at| array.at(at)).collect();
        if let Some(vector) = vector {
            elements.extend(vector.elements().get(elements.len()..).ok_or(MISFIT)?);
        }
        self.generate(vec![elements.len()], |at| Ok(elements[at].clone()))
    }

    fn unpack(&mut self, vector: &Value, mask: &Value, field: &Value) -> Folded<Value> {
        conform(field, mask.extents())?;
        let mut next = vector.elements().iter();
        self.generate(mask.extents().to_vec(), |at| {
            let element = if *mask.at(at) == Value::Logical(true) { next.next() } else { Some(field.at(at)) };
            element.cloned().ok_or(MISFIT)
        })
    }

    fn matmul(&mut self, a: &Value, b: &Value, ty: Type) -> Folded<Value> {
        let (Some((&inner, rows)), Some((&also_inner, columns))) =
            (a.extents().split_last(), b.extents().split_first())
        else {
            return Err(MISFIT);
        };
        if inner != also_inner {
            return Err(MISFIT);
        }
        let (extents, height) = ([rows, columns].concat(), element_count(rows));
        self.spend(element_count(&extents).saturating_mul(inner))?;
        let (add, multiply) =
            if ty.is_numeric() { (BinaryOp::Add, BinaryOp::Multiply) } else { (BinaryOp::Or, BinaryOp::And) };
        self.generate(extents, |at| {
            (0..inner).try_fold(zero(ty), |sum, k| {
                binary(
                    add,
                    &sum,
                    &binary(multiply, a.at(at % height + k * height), b.at(k + at / height * inner), ty)?,
                    ty,
                )
            })
        })
    }

    fn reshape(&mut self, source: &Value, shape: &Value, pad: Option<&Value>, order: Option<&Value>) -> Folded<Value> {
        let extents: Vec<usize> =
            shape.integers().into_iter().map(usize::try_from).collect::<Result<_, _>>().or(Err(MISFIT))?;
        let natural: Vec<i64> = (1..=extents.len() as i64).collect();
        let order = order.map_or(natural.clone(), Value::integers);
        if order.len() != natural.len() || natural.iter().any(|dimension| !order.contains(dimension)) {
            return Err(Fault::Invalid("ORDER is not a permutation of the dimensions"));
        }
        let lines: Vec<_> = order.iter().map(|&dimension| Lines::new(&extents, dimension as usize - 1)).collect();
        let (source, pad) = (source.elements(), pad.map_or(&[][..], Value::elements));
        self.generate(extents, |at| {
            let from = lines.iter().rfold(0, |outer, lines| outer * lines.length + lines.locate(at).1);
            source.get(from).or_else(|| pad.get((from - source.len()).checked_rem(pad.len())?)).cloned().ok_or(MISFIT)
        })
    }

    /// Circular unless there is a boundary.
    fn shift(&mut self, array: &Value, shift: &Value, boundary: Option<&Value>, dim: &Value) -> Folded<Value> {
        let dimension = position_in(dim.as_integer().unwrap_or_default(), (1, array.extents().len() as i64))?;
        let lines = Lines::new(array.extents(), dimension);
        [Some(shift), boundary].into_iter().flatten().try_for_each(|value| conform(value, &lines.extents))?;
        self.generate(array.extents().to_vec(), |at| {
            let (line, along) = lines.locate(at);
            let (from, length) =
                (along as i128 + i128::from(shift.at(line).as_integer().unwrap_or_default()), lines.length as i128);
            Ok(match boundary {
                Some(boundary) if !(0..length).contains(&from) => boundary.at(line).clone(),
                _ => array.at(lines.position(line, from.rem_euclid(length) as usize)).clone(),
            })
        })
    }

    fn transfer(&mut self, source: &Expr, mold: &Expr, size: Option<&Expr>) -> Folded<Value> {
        let mut bytes = Vec::new();
        for element in self.value(source)?.elements() {
            bytes.extend(to_bytes(element, source.ty)?);
            self.check_size(bytes.len() / 16)?;
        }
        let width = match mold.ty {
            Type::Character => mold.static_length(self.program).ok_or(Fault::Unsupported)? as usize,
            ty => to_bytes(&zero(ty), ty)?.len(),
        };
        let extents = match size {
            Some(size) => vec![self.integer(size)?.max(0) as usize],
            None if mold.rank > 0 && width > 0 => vec![bytes.len().div_ceil(width)],
            None if mold.rank > 0 => vec![0],
            None => Vec::new(),
        };
        self.generate(extents, |at| {
            from_bytes(bytes.get(at * width..(at + 1) * width).ok_or(Fault::Unsupported)?, mold.ty)
        })
    }
}

fn conform(value: &Value, extents: &[usize]) -> Folded<()> {
    if value.extents().is_empty() || value.extents() == extents { Ok(()) } else { Err(MISFIT) }
}

/// Every target is little-endian.
fn to_bytes(value: &Value, ty: Type) -> Folded<Vec<u8>> {
    let kind = usize::from(ty.kind().ok_or(Fault::Unsupported)?);
    let real = |x: f64| if kind == 4 { (x as f32).to_le_bytes().to_vec() } else { x.to_le_bytes().to_vec() };
    Ok(match value {
        Value::Integer(value) => value.to_le_bytes()[..kind].to_vec(),
        Value::Logical(value) => i64::from(*value).to_le_bytes()[..kind].to_vec(),
        Value::Real(value) => real(*value),
        Value::Complex(re, im) => [real(*re), real(*im)].concat(),
        _ => value.text().to_vec(),
    })
}

/// Refuses the bit patterns that a `Value` would not keep.
pub(in crate::sema) fn from_bytes(bytes: &[u8], ty: Type) -> Folded<Value> {
    let bits = |bytes: &[u8]| bytes.iter().rfold(0u64, |high, &byte| high << 8 | u64::from(byte));
    let real = |bytes: &[u8]| {
        if bytes.len() == 4 { f32::from_bits(bits(bytes) as u32).into() } else { f64::from_bits(bits(bytes)) }
    };
    let value = match ty {
        Type::Integer(kind) => Value::Integer(wrapped(bits(bytes), kind)),
        Type::Logical(_) => Value::Logical(bits(bytes) != 0),
        Type::Real(_) => Value::Real(real(bytes)),
        Type::Complex(kind) => Value::Complex(real(&bytes[..kind.into()]), real(&bytes[kind.into()..])),
        _ => Value::Character(bytes.into()),
    };
    if to_bytes(&value, ty)? == bytes { Ok(value) } else { Err(Fault::Unsupported) }
}
