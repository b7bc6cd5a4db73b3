//! Estimates how long a nest takes, to rank legal plans. A mistake here costs speed, never correctness.

mod budget;
mod extents;
mod latency;
mod machine;
mod memory;
mod pressure;
mod processors;
mod trips;
mod units;
mod work;

pub use budget::{Budget, budgets};
pub use extents::Extents;
pub use machine::{LINE_BYTES, Machine, Masking};
pub use memory::{Blocking, crosses_rows, footprint, memory_cycles, stream, stride_cost, walks_rows};
pub use pressure::may_spill_vectors;
pub use trips::Trips;
pub use work::compute_cycles;

/// The time of a nest whose arithmetic and whose cache misses would each take this long alone.
///
/// The same code must serve small arrays, which miss no cache, and large ones, so both always count.
pub fn total(compute: f64, memory: f64) -> f64 {
    (compute * compute.max(memory) + 0.1 * memory * compute).sqrt()
}
