//! Calls to C's math library, and to glibc's vector forms of it.

use fhoist_dialects::fir::{Effects, Value};
use fhoist_dialects::loops::{Lanes, MathFunction, Scalar, Signature, Type};

use super::procedure::Emitter;
use crate::{Options, VectorIsa};

/// Whether `Op::Math` on this vector type runs in the vector library, which takes any fixed number of lanes.
///
/// Otherwise a fixed vector is computed lane by lane with the scalar function, and a scalable one is not allowed.
pub fn has_vector_math(function: MathFunction, ty: Type, options: &Options) -> bool {
    let is_in_library = !matches!(function, MathFunction::Fmod | MathFunction::Tgamma | MathFunction::Lgamma);
    let is_wanted = options.floats.vector_library && !options.floats.trapping;
    is_in_library && is_wanted && ty.is_vector() && !variants(options.target.vectors).is_empty()
}

/// The letters that the x86-64 vector function ABI gives to the forms that a target can call, with their bytes.
fn variants(vectors: VectorIsa) -> &'static [(char, i64)] {
    match vectors {
        VectorIsa::Sse2 => &[('b', 16)],
        VectorIsa::Avx => &[('b', 16), ('c', 32)],
        VectorIsa::Avx2 => &[('b', 16), ('d', 32)],
        VectorIsa::Avx512 => &[('b', 16), ('d', 32), ('e', 64)],
        VectorIsa::Neon | VectorIsa::Sve => &[],
    }
}

impl<'c> Emitter<'_, 'c> {
    pub(super) fn math(&self, function: MathFunction, ty: Type, operands: &[Value<'c>]) -> Value<'c> {
        let builder = self.builder;
        let name = format!("{}{}", <&str>::from(function), if ty.scalar == Scalar::F32 { "f" } else { "" });
        if !ty.is_vector() {
            return self.library_call(&name, ty, operands);
        }
        assert!(!ty.lanes.scalable, "there is no `{name}` for scalable vectors");
        let count = ty.lanes.count;
        if !has_vector_math(function, ty, self.unit.options) {
            let one_lane = |lane: u16| {
                let scalars = operands.iter().map(|vector| builder.extract_lane(*vector, builder.index(lane.into())));
                self.library_call(&name, ty.scalar.into(), &Vec::from_iter(scalars))
            };
            return builder.concat(&Vec::from_iter((0..count).map(one_lane)));
        }
        let variants = variants(self.unit.options.target.vectors);
        let fitting = variants.iter().find(|(_, bytes)| *bytes >= i64::from(count) * ty.scalar.bytes());
        let (letter, bytes) = fitting.or(variants.last()).expect("there is a vector library");
        let width = (bytes / ty.scalar.bytes()) as u16;
        let name = format!("_ZGV{letter}N{width}{}_{name}", "v".repeat(operands.len()));
        let one_part = |first| {
            let parts = operands.iter().map(|vector| builder.window(*vector, first, width));
            self.library_call(&name, ty.scalar.with(Lanes::fixed(width)), &Vec::from_iter(parts))
        };
        builder.window(builder.concat(&Vec::from_iter((0..count).step_by(width.into()).map(one_part))), 0, count)
    }

    fn library_call(&self, name: &str, ty: Type, arguments: &[Value<'c>]) -> Value<'c> {
        let signature = Signature::direct(vec![ty; arguments.len()], [ty]);
        let callee = self.unit.symbols.callee(name, &signature, Effects::None);
        self.builder.call(callee, &signature, arguments, self.unit.real_flags())[0]
    }
}
