//! From the loop IR, through MLIR and LLVM, to an object file.

use fhoist_dialects::loops::{MathFunction, Module, Type};
use fhoist_frontend::source::Sources;

use crate::Options;
use crate::pipeline::CompilerBug;

/// Where compilation stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// MLIR with `fir.xarray_coor`.
    Fir,
    /// MLIR with the offsets lowered.
    Mlir,
    /// Optimized LLVM IR.
    Llvm,
    Asm,
    Obj,
}

#[derive(Clone, Debug)]
pub struct Output {
    /// Text, except at `Stage::Obj`.
    pub bytes: Vec<u8>,
    /// They need `Options::line_tables`. The vectorizer's come from `Stage::Llvm` on, and spills from `Stage::Asm` on.
    pub remarks: Vec<LlvmRemark>,
}

/// What LLVM said about a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LlvmRemark {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub kind: LlvmRemarkKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlvmRemarkKind {
    Vectorized,
    NotVectorized,
    /// The spills and reloads of a loop or a procedure.
    Spills,
}

pub fn compile(_: &Module, _: &Sources, _: &Options, _: Stage) -> Result<Output, CompilerBug> {
    Err(CompilerBug { procedure: String::new(), message: "code generation is missing".into() })
}

/// Whether `Op::Math` on this vector type runs in the vector library.
pub fn has_vector_math(_: MathFunction, _: Type, _: &Options) -> bool {
    false
}
