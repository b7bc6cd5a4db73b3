//! One table of costs for each kind of processor. `scripts/measure-processor` prints the figures of the one it runs on.

use crate::{Target, VectorIsa};

/// Cycles for one instruction on a register of up to 128, of 256 and of 512 bits, when many are independent.
pub type ByWidth = [f64; 3];

/// Times are in cycles.
#[derive(Debug)]
pub struct Processor {
    /// How LLVM's names for it begin.
    pub names: &'static [&'static str],
    /// For an instruction that needs no unit.
    pub issue: f64,
    /// For an even mix of additions and multiplications.
    pub operation: ByWidth,
    pub multiplication: ByWidth,
    pub divide_single: ByWidth,
    pub divide_double: ByWidth,
    pub root_over_divide: f64,
    pub divide_integer: f64,
    pub load: ByWidth,
    pub store: ByWidth,
    /// For the widest access, when it lies in two cache lines.
    pub split_load: f64,
    pub split_store: f64,
    /// For AVX's masked move.
    pub masked_store: f64,
    /// For each lane of a gather instruction.
    pub gathered_double: f64,
    pub gathered_single: f64,
    pub add_latency: f64,
    pub multiply_latency: f64,
    pub multiply_add_latency: f64,
    pub divide_latency: f64,
    /// The clock while the 512-bit multipliers are busy, over the usual one.
    pub wide_clock: f64,
    /// Of the last cache, the part that one core can fill.
    pub cache_kilobytes: [f64; 3],
    /// How much faster a copy is with stores that bypass the caches, at the worst distance between its arrays.
    pub streaming_gain: f64,
    /// The instructions in flight. The script does not measure this or the next.
    pub reorder_buffer: f64,
    /// The size of its SVE registers.
    pub scalable_bytes: i64,
}

/// Measured by the script on an EPYC.
const ZEN_5: Processor = Processor {
    names: &["znver"],
    issue: 0.17,
    operation: [0.25; 3],
    multiplication: [0.5; 3],
    divide_single: [2.5; 3],
    divide_double: [4.0; 3],
    root_over_divide: 1.9,
    divide_integer: 6.0,
    load: [0.5; 3],
    store: [1.0; 3],
    split_load: 1.0,
    split_store: 2.0,
    masked_store: 1.0,
    gathered_double: 1.0,
    gathered_single: 0.8,
    add_latency: 2.0,
    multiply_latency: 3.0,
    multiply_add_latency: 4.0,
    divide_latency: 13.0,
    wide_clock: 1.0,
    cache_kilobytes: [48.0, 1024.0, 32768.0],
    streaming_gain: 1.4,
    reorder_buffer: 448.0,
    scalable_bytes: 16,
};

/// From LLVM's scheduling model. The costs of memory and gathers are estimates.
const ZEN_4: Processor = Processor {
    names: &["znver4"],
    operation: [0.25, 0.25, 0.5],
    multiplication: [0.5, 0.5, 1.0],
    divide_single: [3.0, 3.0, 6.0],
    divide_double: [5.0, 5.0, 10.0],
    root_over_divide: 1.8,
    load: [0.5, 0.5, 1.0],
    store: [1.0, 1.0, 2.0],
    split_load: 1.5,
    split_store: 4.0,
    masked_store: 6.0,
    add_latency: 3.0,
    cache_kilobytes: [32.0, 1024.0, 32768.0],
    reorder_buffer: 320.0,
    ..ZEN_5
};

/// From LLVM's scheduling model. The costs of memory and gathers are estimates.
const ZEN_3: Processor = Processor {
    names: &["znver1", "znver2", "znver3"],
    split_load: 1.0,
    split_store: 2.0,
    cache_kilobytes: [32.0, 512.0, 32768.0],
    reorder_buffer: 256.0,
    ..ZEN_4
};

/// Measured with assembly loops like the script's, on a Xeon whose microcode slows gathers for safety.
const ICE_LAKE: Processor = Processor {
    names: &["icelake", "tigerlake", "rocketlake"],
    issue: 0.2,
    operation: [0.5; 3],
    multiplication: [0.5; 3],
    divide_single: [3.0, 5.0, 10.0],
    divide_double: [4.0, 8.0, 16.0],
    root_over_divide: 1.5,
    divide_integer: 6.0,
    load: [0.5, 0.5, 0.9],
    store: [0.5, 0.5, 1.0],
    split_load: 1.8,
    split_store: 2.3,
    masked_store: 0.5,
    gathered_double: 2.9,
    gathered_single: 1.7,
    add_latency: 4.0,
    multiply_latency: 4.0,
    multiply_add_latency: 4.0,
    divide_latency: 14.0,
    wide_clock: 0.8,
    cache_kilobytes: [48.0, 1280.0, 20480.0],
    streaming_gain: 0.1,
    reorder_buffer: 352.0,
    scalable_bytes: 16,
};

/// From LLVM's scheduling model. The costs of memory and gathers are Ice Lake's.
const SKYLAKE: Processor = Processor {
    names: &["skylake", "skx", "cascadelake", "cooperlake", "cannonlake", "haswell", "broadwell"],
    issue: 0.25,
    store: [1.0; 3],
    masked_store: 1.0,
    cache_kilobytes: [32.0, 1024.0, 20480.0],
    reorder_buffer: 224.0,
    ..ICE_LAKE
};

/// From LLVM's scheduling model, whose divider is a placeholder: that and the costs of memory are Ice Lake's.
const SAPPHIRE_RAPIDS: Processor = Processor {
    names: &["sapphirerapids", "emeraldrapids", "graniterapids", "diamondrapids", "alderlake", "raptorlake"],
    issue: 0.17,
    operation: [0.33, 0.33, 0.5],
    load: [0.33, 0.33, 0.5],
    split_load: 1.0,
    masked_store: 1.0,
    gathered_double: 0.7,
    gathered_single: 0.6,
    add_latency: 3.0,
    wide_clock: 0.9,
    cache_kilobytes: [48.0, 2048.0, 20480.0],
    reorder_buffer: 512.0,
    ..ICE_LAKE
};

/// Between Zen and Intel's cores, and with neither gathers nor streaming stores, which are very slow on some.
const X86_64_V4: Processor = Processor {
    names: &["x86-64-v4"],
    operation: [0.3; 3],
    divide_single: [3.0, 4.0, 6.0],
    divide_double: [4.5, 6.0, 10.0],
    masked_store: 3.0,
    gathered_single: 1.7,
    add_latency: 3.0,
    streaming_gain: 0.1,
    reorder_buffer: 384.0,
    ..ZEN_5
};

/// It also serves x86-64 and x86-64-v2, whose programs run on the same machines.
const X86_64_V3: Processor = Processor { names: &[], cache_kilobytes: [32.0, 512.0, 32768.0], ..X86_64_V4 };

/// From LLVM's scheduling model, as are the other Arm tables. The costs of memory are estimates.
const NEOVERSE_V2: Processor = Processor {
    names: &["neoverse-v2", "neoverse-v3", "grace"],
    multiplication: [0.25; 3],
    divide_single: [5.0; 3],
    divide_double: [7.0; 3],
    root_over_divide: 1.1,
    divide_integer: 12.0,
    load: [0.33; 3],
    store: [0.5; 3],
    split_load: 0.67,
    split_store: 1.0,
    gathered_double: 0.5,
    gathered_single: 0.5,
    divide_latency: 15.0,
    cache_kilobytes: [64.0, 1024.0, 32768.0],
    streaming_gain: 1.0,
    reorder_buffer: 320.0,
    ..ZEN_5
};

const NEOVERSE_V1: Processor = Processor {
    names: &["neoverse-v1", "neoverse-512tvb"],
    operation: [0.25, 0.5, 0.5],
    multiplication: [0.25, 0.5, 0.5],
    divide_single: [3.5, 7.0, 7.0],
    divide_double: [3.5, 7.0, 7.0],
    divide_integer: 5.0,
    load: [0.33, 0.5, 0.5],
    split_load: 1.0,
    reorder_buffer: 256.0,
    scalable_bytes: 32,
    ..NEOVERSE_V2
};

const NEOVERSE_N1: Processor = Processor {
    names: &["neoverse-n1", "neoverse-n2"],
    issue: 0.33,
    operation: [0.5; 3],
    multiplication: [0.5; 3],
    divide_single: [7.0; 3],
    divide_integer: 5.0,
    load: [0.5; 3],
    store: [1.0; 3],
    split_load: 1.0,
    split_store: 2.0,
    reorder_buffer: 128.0,
    ..NEOVERSE_V2
};

const A64FX: Processor = Processor {
    names: &["a64fx"],
    issue: 0.25,
    divide_single: [29.0, 98.0, 98.0],
    divide_double: [43.0, 154.0, 154.0],
    root_over_divide: 1.0,
    divide_integer: 39.0,
    gathered_double: 1.0,
    gathered_single: 1.0,
    add_latency: 9.0,
    multiply_latency: 9.0,
    multiply_add_latency: 9.0,
    divide_latency: 43.0,
    cache_kilobytes: [64.0, 8192.0, 8192.0],
    scalable_bytes: 64,
    ..NEOVERSE_N1
};

/// The first that fits a name is taken.
static NAMED: [Processor; 11] =
    [ZEN_3, ZEN_4, ZEN_5, SKYLAKE, ICE_LAKE, SAPPHIRE_RAPIDS, X86_64_V4, NEOVERSE_N1, NEOVERSE_V1, NEOVERSE_V2, A64FX];

impl Processor {
    /// A processor that has no table gets the generic one for its instructions.
    pub fn of(target: &Target) -> &'static Self {
        let name = target.tune.as_deref().unwrap_or(&target.cpu);
        let named = NAMED.iter().find(|table| table.names.iter().any(|start| name.starts_with(start)));
        named.unwrap_or(match target.vectors {
            VectorIsa::Sse2 | VectorIsa::Avx | VectorIsa::Avx2 => &X86_64_V3,
            VectorIsa::Avx512 => &X86_64_V4,
            VectorIsa::Neon | VectorIsa::Sve => &NEOVERSE_V2,
        })
    }
}
