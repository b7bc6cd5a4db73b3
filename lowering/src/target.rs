//! The machine that code is compiled for.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub triple: String,
    /// LLVM's name for the processor.
    pub cpu: String,
    /// LLVM's list of features, beyond those that the processor implies.
    pub features: String,
    pub vectors: VectorIsa,
}

/// The best vector instructions that a target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorIsa {
    Sse2,
    Avx,
    /// With fused multiply-add.
    Avx2,
    /// With the VL, DQ and BW extensions.
    Avx512,
    Neon,
    Sve,
}
