//! What the cost model knows of a processor. Times are in cycles, and sizes in bytes.

use fhoist_dialects::loops::{Lanes, Scalar, Type};

use crate::{Target, VectorIsa};

pub const LINE_BYTES: i64 = 64;

#[derive(Clone, Debug)]
pub struct Machine {
    /// For a scalable register, its least size.
    pub vector_bytes: i64,
    pub is_scalable: bool,
    pub vector_registers: f64,
    pub address_registers: f64,
    pub masking: Masking,
    /// Whether a gather instruction beats one load for each lane.
    pub has_fast_gather: bool,
    pub has_fast_scatter: bool,
    pub has_fma: bool,
    /// Whether it has instructions that round to whole numbers.
    pub rounds: bool,
    pub add_latency: f64,
    pub multiply_add_latency: f64,
    /// Instructions that can start in one cycle.
    pub issue_width: f64,
    /// Vector operations of any kind that can start in one cycle; two of them may be multiplications.
    pub vector_units: f64,
    /// What a shuffle across a whole register costs, in operations.
    pub shuffle_operations: f64,
    pub first_cache_bytes: f64,
    pub second_cache_bytes: f64,
    /// The part of the last cache that one core can count on.
    pub last_cache_bytes: f64,
    /// Whether stores that bypass the caches are faster than others on one core.
    pub streams_stores: bool,
}

/// How well loads and stores can leave lanes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masking {
    /// Only by a branch for each lane.
    None,
    /// With AVX's masked moves, whose stores take several cycles.
    Slow,
    Fast,
}

impl Machine {
    pub fn of(target: &Target) -> Self {
        use VectorIsa::{Avx, Avx2, Avx512, Neon, Sse2, Sve};
        let (isa, cpu) = (target.vectors, target.tune.as_deref().unwrap_or(&target.cpu));
        let is_arm = matches!(isa, Neon | Sve);
        // Intel's cores before Golden Cove add in the multiplier, and those with AVX-512 have two full-width units.
        let is_intel_avx512 = isa == Avx512 && !cpu.starts_with("znver") && !cpu.starts_with("x86-64");
        let adds_slowly = ["skylake", "cascadelake", "cooperlake", "icelake", "tigerlake", "rocketlake"]
            .iter()
            .any(|name| cpu.starts_with(name));
        Self {
            vector_bytes: target.vector_bytes(),
            is_scalable: isa == Sve,
            vector_registers: if is_arm || isa == Avx512 { 32.0 } else { 16.0 },
            address_registers: if is_arm { 26.0 } else { 12.0 },
            masking: match isa {
                Sse2 | Neon => Masking::None,
                Avx | Avx2 => Masking::Slow,
                Avx512 | Sve => Masking::Fast,
            },
            has_fast_gather: isa == Sve || is_intel_avx512,
            has_fast_scatter: isa == Sve,
            rounds: isa != Sse2,
            has_fma: !matches!(isa, Sse2 | Avx),
            add_latency: if adds_slowly { 4.0 } else { 2.5 },
            multiply_add_latency: 4.0,
            issue_width: 6.0,
            vector_units: if is_intel_avx512 { 2.0 } else { 3.5 },
            shuffle_operations: if matches!(isa, Avx | Avx2) { 2.0 } else { 1.0 },
            first_cache_bytes: 32_768.0,
            last_cache_bytes: 25_165_824.0,
            streams_stores: target.cpu.starts_with("znver"),
            second_cache_bytes: if isa == Avx512 || is_arm { 1_048_576.0 } else { 524_288.0 },
        }
    }

    /// The lanes of one register.
    pub fn lanes(&self, scalar: Scalar) -> Lanes {
        Lanes { count: (self.vector_bytes / scalar.bytes()) as u16, scalable: self.is_scalable }
    }

    /// The registers that a value fills. A mask is counted as if its lanes were doubles.
    pub fn registers(&self, ty: Type) -> f64 {
        let bytes = if ty.scalar == Scalar::Bool { 8 } else { ty.scalar.bytes() };
        (f64::from(ty.lanes.count) * bytes as f64 / self.vector_bytes as f64).ceil()
    }
}
