//! Emission of the operations that do not work lane by lane.

use fhoist_dialects::fir::{Arithmetic, RealFlags, Value};
use fhoist_dialects::loops::{Comparison, Lanes, Op, Reduction, Scalar, Type};

use super::procedure::Emitter;
use crate::VectorIsa;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn across_lanes(&self, op: &Op, ty: Type, operands: &[Value<'c>]) -> Option<Value<'c>> {
        let builder = self.builder;
        let intrinsic = |name| builder.intrinsic(name, operands, ty, RealFlags::Strict);
        Some(match (op, operands) {
            (Op::VScale, _) if self.unit.options.target.vectors == VectorIsa::Sve => intrinsic("llvm.vscale"),
            (Op::VScale, _) => builder.index(1),
            (Op::Splat, &[value]) => builder.splat(value, ty.lanes),
            (Op::Iota, _) => self.iota(ty),
            (Op::ActiveLanes, &[first, end]) => self.active_lanes(first, end, ty),
            (Op::Extract, &[vector, lane]) => builder.extract_lane(vector, lane),
            (Op::Concat, _) => builder.concat(operands),
            (Op::Shuffle(picks), &[first, ..]) => builder.shuffle(first, *operands.last()?, picks.iter().copied()),
            (Op::Compress, &[vector, chosen]) => {
                let operands = [vector, chosen, builder.zero(ty)];
                builder.intrinsic("llvm.experimental.vector.compress", &operands, ty, RealFlags::Strict)
            }
            (Op::Even | Op::Odd, &[vector]) => builder.alternate_lanes(vector, (*op == Op::Odd).into(), ty),
            (Op::Zip, &[even, odd]) => builder.zip(even, odd),
            (Op::Reverse, _) => intrinsic("llvm.vector.reverse"),
            (Op::Reduce(reduction), &[start, vector]) => self.reduce(*reduction, ty, start, vector),
            _ => return None,
        })
    }

    fn iota(&self, ty: Type) -> Value<'c> {
        if ty.lanes.scalable {
            return self.builder.intrinsic("llvm.stepvector", &[], ty, RealFlags::Strict);
        }
        self.builder.lane_numbers(ty)
    }

    fn active_lanes(&self, first: Value<'c>, end: Value<'c>, ty: Type) -> Value<'c> {
        let builder = self.builder;
        if ty.lanes.scalable {
            return builder.intrinsic("llvm.get.active.lane.mask", &[first, end], ty, RealFlags::Strict);
        }
        let count = ty.lanes.count;
        let left = builder.wrapping(Arithmetic::Max, builder.wrapping(Arithmetic::Sub, end, first), builder.index(0));
        let active = builder.wrapping(Arithmetic::Min, left, builder.index(count.into()));
        if self.unit.options.target.vectors == VectorIsa::Avx512 && count <= 32 {
            let one = builder.index(1);
            let bits = builder.wrapping(Arithmetic::Sub, builder.wrapping(Arithmetic::ShiftLeft, one, active), one);
            let word = [Scalar::I8, Scalar::I16, Scalar::I32].into_iter().find(|word| 8 * word.bytes() >= count.into());
            let word = word.expect("the lanes fit 32 bits");
            let all = Scalar::Bool.with(Lanes::fixed(8 * word.bytes() as u16));
            return builder.window(builder.bitcast(builder.convert(bits, word), all), 0, count);
        }
        // Lanes as wide as the data that the mask is likely to guard need no widening afterwards.
        let is_wide = count <= 2 || count <= 4 && matches!(self.unit.options.target.vectors, VectorIsa::Avx2);
        let lane =
            if is_wide && self.unit.options.target.vectors != VectorIsa::Sse2 { Scalar::I64 } else { Scalar::I32 };
        let limit = builder.splat(builder.convert(active, lane), ty.lanes);
        builder.compare(Comparison::Lt, self.iota(lane.with(ty.lanes)), limit, RealFlags::Strict)
    }

    fn reduce(&self, reduction: Reduction, ty: Type, start: Value<'c>, vector: Value<'c>) -> Value<'c> {
        let builder = self.builder;
        let is_scalable = builder.type_of(vector).lanes.scalable;
        assert!(!(is_scalable && reduction == Reduction::Mul), "SVE cannot multiply the lanes of a vector");
        let fold = |name: &str, operands: &[Value<'c>], flags| {
            builder.intrinsic(&format!("llvm.vector.reduce.{name}"), operands, ty, flags)
        };
        let (name, op) = match (reduction, ty.scalar.is_real()) {
            (Reduction::Add, true) => return fold("fadd", &[start, vector], self.unit.real_flags()),
            (Reduction::Mul, true) => return fold("fmul", &[start, vector], self.unit.real_flags()),
            (Reduction::Min, true) => ("fmin", Op::Min),
            (Reduction::Max, true) => ("fmax", Op::Max),
            (Reduction::Add, _) => ("add", Op::Add),
            (Reduction::Mul, _) => ("mul", Op::Mul),
            (Reduction::Min, _) => ("smin", Op::Min),
            (Reduction::Max, _) => ("smax", Op::Max),
            (Reduction::And, _) => ("and", Op::And),
            (Reduction::Or, _) => ("or", Op::Or),
            (Reduction::Xor, _) => ("xor", Op::Xor),
        };
        let flags = if ty.scalar.is_real() { RealFlags::NoNans } else { RealFlags::Strict };
        self.operation(&op, ty, &[start, fold(name, &[vector], flags)])
    }
}
