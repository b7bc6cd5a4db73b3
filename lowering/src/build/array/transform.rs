//! MATMUL, and the intrinsic functions whose results are built in a temporary.

use typed::{ArrayFunction, BinaryOp};

use super::Cost;
use super::reduce::Operand;
use crate::build::*;

/// TRANSFER of more numbers than this is left to the C library.
const MAX_TRANSFERRED_PIECES: i64 = 16;

impl Builder<'_> {
    pub fn array_function(
        &mut self,
        function: ArrayFunction,
        arguments: &[Option<typed::Expr>],
        expr: &typed::Expr,
    ) -> Place {
        let optional = |index: usize| arguments.get(index).and_then(Option::as_ref);
        let given = |index: usize| optional(index).expect("this argument is required");
        Place::Array(match function {
            ArrayFunction::Matmul => self.matmul(given(0), given(1), expr.ty),
            ArrayFunction::Transpose => self.transpose(given(0)),
            ArrayFunction::Spread => self.spread(given(0), given(1), given(2)),
            ArrayFunction::Reshape => self.reshape(given(0), given(1), optional(2), optional(3), expr.rank),
            ArrayFunction::Cshift => self.circular_shift(given(0), given(1), given(2)),
            ArrayFunction::Eoshift => self.end_off_shift(given(0), given(1), optional(2), given(3)),
            ArrayFunction::Pack => return Place::Memory(self.pack(given(0), given(1), optional(2))),
            ArrayFunction::Unpack => return Place::Memory(self.unpack(given(0), given(1), given(2))),
            ArrayFunction::Transfer => return self.transfer(given(0), given(1), optional(2), expr.rank),
            ArrayFunction::Trim => {
                let text = self.scalar(given(0));
                return Place::Value(Value::Memory(self.trimmed(text.memory())));
            }
            ArrayFunction::Repeat => {
                let (text, copies) = (self.scalar(given(0)), self.index(given(1)));
                return Place::Value(Value::Memory(self.repeated_text(text.memory(), &copies)));
            }
        })
    }

    fn matmul(&mut self, left: &typed::Expr, right: &typed::Expr, ty: Type) -> Array {
        // The elements of a matrix are used once if the other operand is a vector.
        let limit =
            |other: &typed::Expr, own: &typed::Expr| if other.rank < own.rank { Cost::High } else { Cost::Free };
        let (left, right) = (
            self.array_costing_at_most(left, limit(right, left)),
            self.array_costing_at_most(right, limit(left, right)),
        );
        let (rows, inner) = left.extents.split_at(left.extents.len() - 1);
        self.check_conformance(inner, &right.extents[..1]);
        let extents = [rows, &right.extents[1..]].concat();
        let (split, inner) = (rows.len(), super::common_extents([inner, &right.extents[..1]]));
        let (times, plus) =
            if let Type::Logical(_) = ty { (BinaryOp::And, BinaryOp::Or) } else { (BinaryOp::Multiply, BinaryOp::Add) };
        let element = move |b: &mut Builder, at: &[Expr]| {
            let (left, right, at) = (left.clone(), right.clone(), at.to_vec());
            let values = Array::computed(ty.into(), inner.clone(), move |b, along| {
                let factors =
                    (left.at(b, &[&at[..split], along].concat()), right.at(b, &[along, &at[split..]].concat()));
                b.binary(times, ty, &factors.0, &factors.1)
            });
            let products = Operand {
                values,
                mask: b.optional_condition(None, true),
                sought: None,
                back: Expr::bool(false),
                is_line: false,
            };
            b.accumulate(ty, 0, &products, |b, total, product| b.binary(plus, ty, &total, &product))
        };
        Array::computed(ty.into(), extents, element).costing(Cost::High)
    }

    /// Runs `selected` for each true element of the mask with the number of earlier ones, and returns their count.
    fn enumerate_true(
        &mut self,
        extents: &[Expr],
        mask: &Array,
        selected: impl FnOnce(&mut Self, &[Expr], &Expr),
    ) -> Expr {
        let count = self.code.variable_with("count", &Expr::index(0));
        self.nest(extents, |b, at| {
            let active = mask.at(b, at).number();
            b.when(&active, |b| {
                selected(b, at, &count);
                b.code.set(&count, &(&count + 1));
            });
        });
        self.code.pin(&count)
    }

    fn pack(&mut self, array: &typed::Expr, mask: &typed::Expr, vector: Option<&typed::Expr>) -> Reference {
        let (array, mask) = (self.array(array), self.array(mask));
        self.check_conformance(&array.extents, &mask.extents);
        let padding = vector.map(|vector| {
            let (present, mut values) = (self.presence(vector), None);
            self.provided(&present, |b| values = Some(b.array(vector)));
            (present, values)
        });
        let padding = padding.and_then(|(present, values)| Some((present, values?)));
        let size_or = |size: Expr| {
            padding.as_ref().map_or(size.clone(), |(present, vector)| present.select(&vector.size(), &size))
        };
        let result = self.temporary(&array.element, &[size_or(array.size())]);
        if let Some((present, vector)) = &padding {
            self.when(present, |b| b.fill(&result, vector));
        }
        let count = self.enumerate_true(&array.extents, &mask, |b, at, count| {
            let value = array.at(b, at);
            b.store(&result.at(std::slice::from_ref(count)), &value);
        });
        result.select(&[Selection::Range { first: Expr::index(1), step: Expr::index(1), extent: size_or(count) }])
    }

    fn unpack(&mut self, vector: &typed::Expr, mask: &typed::Expr, field: &typed::Expr) -> Reference {
        let (vector, mask, field) = (self.array(vector), self.array(mask), self.array(field));
        let result = self.temporary(&vector.element, &mask.extents);
        self.fill(&result, &field);
        self.enumerate_true(&mask.extents, &mask, |b, at, count| {
            let value = vector.at(b, std::slice::from_ref(count));
            b.store(&result.at(at), &value);
        });
        result
    }

    fn transfer(&mut self, source: &typed::Expr, mold: &typed::Expr, size: Option<&typed::Expr>, rank: u8) -> Place {
        let layouts = self.file.layouts;
        let is_plain = |ty| matches!(ty, Type::Integer(_) | Type::Real(_));
        if source.rank + rank == 0 && is_plain(source.ty) && is_plain(mold.ty) && source.ty.kind() == mold.ty.kind() {
            let value = self.number(source);
            return Place::Value(as_type(value, scalar_of(mold.ty)).into());
        }
        let place = self.place(source);
        let source = self.in_memory(place, source.ty);
        let source = if source.packed { source } else { self.materialize(&Array::stored(source)) };
        let source_bytes = self.code.pin(&(layouts.element_bytes(&source.element) * source.size()));
        let element = match mold.ty {
            Type::Character => {
                let place = self.place(mold);
                self.code.element_of(&place, mold.ty)
            }
            ty => ty.into(),
        };
        let each = self.code.pin(&layouts.element_bytes(&element));
        let count = match size {
            Some(size) => self.index(size).max(&Expr::index(0)),
            None => (&source_bytes + &each - 1).max(&Expr::index(0)) / each.max(&Expr::index(1)),
        };
        let axes = vec![Axis::from_one(&self.code.pin(&count)); rank.into()];
        let result = self.raw_storage("transfer", element, &axes);
        let bytes = source_bytes.min(&(each * result.size()));
        if self.move_numbers(&result, &source, &bytes).is_none() {
            self.code.move_bytes(&result, &source, &bytes);
        }
        Place::Memory(result)
    }

    /// Moves a few bytes between integers or reals by shifts, which unlike a call can run in vectors.
    fn move_numbers(&mut self, target: &Reference, source: &Reference, bytes: &Expr) -> Option<()> {
        let number = |reference: &Reference| {
            let ty = reference.element.ty;
            (matches!(ty, Type::Integer(_) | Type::Real(_)) && reference.axes.len() <= 1).then(|| scalar_of(ty))
        };
        let (to, from) = (number(target)?, number(source)?);
        let (piece, word) = (to.bytes().min(from.bytes()), to.bytes().max(from.bytes()));
        let bytes = bytes.as_int().filter(|bytes| bytes % word == 0 && bytes / piece <= MAX_TRANSFERRED_PIECES)?;
        let element = |reference: &Reference, position: i64| {
            Place::Memory(reference.at(&vec![Expr::index(position); reference.axes.len()]))
        };
        let wide = integer_of(word);
        let shifted = |bits: Expr, op: Op, at: i64| bits.binary(op, &Expr::int(wide, 8 * (at % word)));
        for start in (0..bytes).step_by(to.bytes() as usize) {
            let mut bits = Expr::int(wide, 0);
            for at in (start..start + to.bytes()).step_by(piece as usize) {
                let value =
                    as_type(self.code.read(&element(source, at / from.bytes())).number(), integer_of(from.bytes()));
                bits = bits.or(&if from.bytes() < word {
                    shifted(Expr::op(Op::ZeroExtend, wide, [value]), Op::ShiftLeft, at)
                } else {
                    shifted(value, Op::ShiftRightLogical, at)
                });
            }
            let value = as_type(bits.convert(integer_of(to.bytes())), to);
            self.write(&element(target, start / to.bytes()), &value.into());
        }
        Some(())
    }
}

fn integer_of(bytes: i64) -> Scalar {
    [Scalar::I8, Scalar::I16, Scalar::I32].into_iter().find(|integer| integer.bytes() == bytes).unwrap_or(Scalar::I64)
}

/// The same bits in a type of the same size.
fn as_type(value: Expr, scalar: Scalar) -> Expr {
    if value.scalar() == scalar { value } else { Expr::op(Op::Bitcast, scalar, [value]) }
}
