//! Finds a target's vector instructions by compiling a few operations, since the C API has no query for features.

use super::{FileKind, Machine, Module, StrengthReduction};
use crate::{Architecture, Level, Target, VectorIsa};

const PROBE: &str = r#"
define void @probe(ptr %p) nounwind {
  %bytes = load volatile <64 x i8>, ptr %p
  %more = load volatile <64 x i8>, ptr %p
  %sum = add <64 x i8> %bytes, %more
  store volatile <64 x i8> %sum, ptr %p
  %words = load volatile <2 x i64>, ptr %p
  %square = mul <2 x i64> %words, %words
  store volatile <2 x i64> %square, ptr %p
  %reals = load volatile <4 x double>, ptr %p
  %fused = call <4 x double> @llvm.fmuladd(<4 x double> %reals, <4 x double> %reals, <4 x double> %reals)
  store volatile <4 x double> %fused, ptr %p
  ret void
}"#;

/// `None` if the target lacks even the baseline's vector instructions.
pub(crate) fn vector_isa(target: &Target) -> Option<VectorIsa> {
    let machine = Machine::new(target, Level::O1, true);
    let mut module = Module::parse(PROBE).expect("the probe is valid");
    machine.adopt(&mut module);
    let assembly =
        String::from_utf8(machine.emit(&mut module, FileKind::Assembly, StrengthReduction::Off).ok()?).ok()?;
    let has =
        |opcode: &str, operand: &str| assembly.lines().any(|line| line.contains(opcode) && line.contains(operand));
    match target.architecture() {
        Architecture::X86_64 if has("vpaddb", "%zmm") && has("vpmullq", "%xmm") => Some(VectorIsa::Avx512),
        Architecture::X86_64 if has("vpaddb", "%ymm") && has("vfmadd", "%ymm") => Some(VectorIsa::Avx2),
        Architecture::X86_64 if has("pd", "%ymm") => Some(VectorIsa::Avx),
        Architecture::X86_64 => has("paddb", "%xmm").then_some(VectorIsa::Sse2),
        Architecture::AArch64 if has("mul", "\tz") => Some(VectorIsa::Sve),
        Architecture::AArch64 => has("add", ".16b").then_some(VectorIsa::Neon),
    }
}
