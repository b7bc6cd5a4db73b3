//! Calls of math functions: the built-in ones, those of C's library, and glibc's vector forms of those.

use fhoist_dialects::fir::{Effects, RealFlags, Value};
use fhoist_dialects::loops::{Expr, Lanes, MathFunction, Scalar, Signature, Type};

use super::procedure::Emitter;
use crate::VectorIsa;
use crate::math::{Source, source};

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
    pub(super) fn math(&mut self, function: MathFunction, call: &Expr, operands: &[Expr]) -> Value<'c> {
        let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
        let Some(routine) = self.unit.math.routine(self.procedure, call) else {
            return self.library_math(function, call.ty(), &operands);
        };
        let (symbol, signature) = (routine.symbol(self.unit.options), routine.signature());
        let callee = self.unit.symbols.callee(&symbol, &signature, Effects::None);
        let place = routine.functions.iter().position(|own| *own == function).expect("the routine serves the call");
        self.builder.call(callee, &signature, &operands, RealFlags::Strict)[place]
    }

    fn library_math(&self, function: MathFunction, ty: Type, operands: &[Value<'c>]) -> Value<'c> {
        let builder = self.builder;
        let name = format!("{}{}", <&str>::from(function), if ty.scalar == Scalar::F32 { "f" } else { "" });
        if !ty.is_vector() {
            return self.library_call(&name, ty, operands);
        }
        assert!(!ty.lanes.scalable, "there is no `{name}` for scalable vectors");
        let count = ty.lanes.count;
        if source(function, ty, self.unit.options) == Source::Libm {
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
