//! What the optimizer knows of a target: its instructions, and what follows from its processor's table.

use fhoist_dialects::loops::{Lanes, Scalar, Type};

use super::processors::Processor;
use crate::{Target, VectorIsa};

pub const LINE_BYTES: i64 = 64;

/// A gather instruction is used for any subscript if a lane takes less than this.
const FAST_GATHER: f64 = 0.75;
/// The same, where it saves taking sixteen computed subscripts apart.
const USEFUL_GATHER: f64 = 1.5;
const LEAST_STREAMING_GAIN: f64 = 1.2;
/// The share of the last cache that one nest's data can fill before it starts to miss.
const LAST_CACHE_SHARE: f64 = 0.75;
/// The share of the instructions in flight that can wait for their operands.
const WAITING_SHARE: f64 = 0.38;

#[derive(Clone, Debug)]
pub struct Machine {
    pub processor: &'static Processor,
    /// For a scalable register, its least size.
    pub vector_bytes: i64,
    pub is_scalable: bool,
    pub vector_registers: f64,
    pub address_registers: f64,
    pub masking: Masking,
    pub has_fast_scatter: bool,
    pub has_fma: bool,
    /// Whether it has instructions that round to whole numbers.
    pub rounds: bool,
    /// What a shuffle across a whole register costs, in operations.
    pub shuffle_operations: f64,
    pub first_cache_bytes: f64,
    pub second_cache_bytes: f64,
    pub last_cache_bytes: f64,
    /// Whether stores that bypass the caches are faster than others on one core.
    pub streams_stores: bool,
    has_gather: bool,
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
        let (isa, processor) = (target.vectors, Processor::of(target));
        let is_arm = matches!(isa, Neon | Sve);
        let [first, second, last] = processor.cache_kilobytes.map(|kilobytes| kilobytes * 1024.0);
        Self {
            processor,
            vector_bytes: target.vector_bytes(),
            is_scalable: isa == Sve,
            vector_registers: if is_arm || isa == Avx512 { 32.0 } else { 16.0 },
            address_registers: if is_arm { 26.0 } else { 12.0 },
            masking: match isa {
                Sse2 | Neon => Masking::None,
                Avx | Avx2 => Masking::Slow,
                Avx512 | Sve => Masking::Fast,
            },
            has_gather: matches!(isa, Avx2 | Avx512 | Sve),
            has_fast_scatter: isa == Sve,
            rounds: isa != Sse2,
            has_fma: !matches!(isa, Sse2 | Avx),
            shuffle_operations: if matches!(isa, Avx | Avx2) { 2.0 } else { 1.0 },
            first_cache_bytes: first,
            last_cache_bytes: LAST_CACHE_SHARE * last,
            streams_stores: processor.streaming_gain >= LEAST_STREAMING_GAIN,
            second_cache_bytes: second,
        }
    }

    /// The place of a register of the type in the tables' lists by width.
    pub(super) fn width(&self, ty: Type) -> usize {
        match ty.lanes.scalable {
            true => self.widest(),
            false => (ty.bytes().min(self.vector_bytes) / 32) as usize,
        }
    }

    pub(super) fn widest(&self) -> usize {
        (if self.is_scalable { self.processor.scalable_bytes } else { self.vector_bytes } / 32) as usize
    }

    /// How many times its least size a scalable register is on this processor.
    pub(super) fn vscale(&self) -> f64 {
        if self.is_scalable { (self.processor.scalable_bytes / self.vector_bytes) as f64 } else { 1.0 }
    }

    pub(super) fn lane_count(&self, ty: Type) -> f64 {
        f64::from(ty.lanes.count) * if ty.lanes.scalable { self.vscale() } else { 1.0 }
    }

    pub(super) fn gathered_lane(&self, scalar: Scalar) -> f64 {
        if scalar.bytes() == 8 { self.processor.gathered_double } else { self.processor.gathered_single }
    }

    /// How many waiting instructions the processor looks past, which lets iterations and short loops overlap.
    pub(super) fn window(&self) -> f64 {
        WAITING_SHARE * self.processor.reorder_buffer
    }

    /// Whether a gather instruction beats one load for each lane.
    pub fn has_fast_gather(&self) -> bool {
        self.is_scalable || self.has_gather && self.processor.gathered_double < FAST_GATHER
    }

    pub fn gathers_sixteen(&self) -> bool {
        self.has_gather && self.processor.gathered_single < USEFUL_GATHER
    }

    /// Whether half a register may be faster than a whole one, which lowers the clock and crosses every cache line.
    pub fn may_prefer_halves(&self) -> bool {
        self.vector_bytes == LINE_BYTES && self.processor.wide_clock < 1.0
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
