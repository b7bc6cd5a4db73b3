//! Lookups in constant tables: by permutation where a table fits two registers, and otherwise from memory.

use std::hash::BuildHasher;

use fhoist_dialects::fir::{Arithmetic, MemoryFacts, RealFlags, Value};
use fhoist_dialects::loops::{Comparison, Lanes, Scalar, Type};
use rustc_hash::FxBuildHasher;

use super::procedure::Emitter;
use crate::VectorIsa;
use crate::math::PREFIX;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn look_up(&self, table: &[u64], ty: Type, index: Value<'c>) -> Value<'c> {
        let builder = self.builder;
        let entries = Vec::from_iter(table.iter().copied().map(f64::from_bits));
        if let Some(found) = self.permuted(&entries, ty, index) {
            return found;
        }
        let bytes = |entry: &f64| match ty.scalar {
            Scalar::F32 => (*entry as f32).to_le_bytes().to_vec(),
            _ => entry.to_le_bytes().to_vec(),
        };
        let content: Vec<u8> = entries.iter().flat_map(bytes).collect();
        let start =
            self.unit.symbols.table(&format!("{PREFIX}table.{:016x}", FxBuildHasher.hash_one(&content)), content);
        let (size, index_type) = (ty.scalar.bytes(), builder.type_of(index));
        let index = builder.wrapping(Arithmetic::And, index, builder.int(index_type, table.len() as i64 - 1));
        let address = |index| builder.scaled_offset(start, index, size as u32);
        let load = |index| builder.load(ty.scalar, address(index), MemoryFacts::aligned(size));
        if ty.lanes.scalable {
            let operands = [address(index), builder.int(Scalar::Bool.with(ty.lanes), 1), builder.zero(ty)];
            return builder.intrinsic("llvm.masked.gather", &operands, ty, RealFlags::Strict);
        }
        if !ty.is_vector() {
            return load(index);
        }
        let lanes = (0..ty.lanes.count).map(|lane| load(builder.extract_lane(index, builder.index(lane.into()))));
        builder.concat(&Vec::from_iter(lanes))
    }

    fn permuted(&self, entries: &[f64], ty: Type, index: Value<'c>) -> Option<Value<'c>> {
        let (builder, isa) = (self.builder, self.unit.options.target.vectors);
        let (name, width) = match (isa, ty.scalar) {
            _ if entries.len() != 16
                || !ty.is_vector()
                || builder.type_of(index).scalar.bytes() != ty.scalar.bytes() =>
            {
                return None;
            }
            (VectorIsa::Avx512, Scalar::F64) if ty.lanes.count >= 8 => ("llvm.x86.avx512.vpermi2var.pd.512", 8),
            (VectorIsa::Avx512, Scalar::F64) => ("llvm.x86.avx512.vpermi2var.pd.256", 4),
            (VectorIsa::Avx512, _) if ty.lanes.count >= 16 => ("llvm.x86.avx512.permvar.sf.512", 16),
            (VectorIsa::Avx512 | VectorIsa::Avx2, Scalar::F32) => ("llvm.x86.avx2.permps", 8),
            _ => return None,
        };
        let register = ty.scalar.with(Lanes::fixed(width));
        let constant =
            |part: &[f64]| builder.concat(&Vec::from_iter(part.iter().map(|entry| builder.real(ty.scalar, *entry))));
        let registers = Vec::from_iter(entries.chunks(width.into()).map(constant));
        let one_register = |first| {
            let index = builder.window(index, first, width);
            let permute = |tables: &[Value<'c>]| {
                builder.intrinsic(name, &[&tables[..1], &[index], &tables[1..]].concat(), register, RealFlags::Strict)
            };
            // The instructions for doubles pick from two registers.
            let halves = Vec::from_iter(registers.chunks(if ty.scalar == Scalar::F64 { 2 } else { 1 }).map(permute));
            let [lower, upper] = halves[..] else { return halves[0] };
            let index_type = builder.type_of(index);
            let top_bit =
                builder.wrapping(Arithmetic::ShiftLeft, index, builder.int(index_type, 8 * ty.scalar.bytes() - 4));
            builder.select(
                builder.compare(Comparison::Lt, top_bit, builder.zero(index_type), RealFlags::Strict),
                upper,
                lower,
            )
        };
        let parts = Vec::from_iter((0..ty.lanes.count).step_by(width.into()).map(one_register));
        Some(builder.window(builder.concat(&parts), 0, ty.lanes.count))
    }
}
