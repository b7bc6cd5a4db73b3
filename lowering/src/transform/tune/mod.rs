//! Fits a nest whose shape is settled to the registers and the caches.

pub mod align;
pub mod carry;
pub mod interleave;
pub mod parallel;
pub mod prefetch;
pub mod reuse;
pub mod stream;
