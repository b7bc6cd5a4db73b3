//! From the loop IR to machine code.

pub mod abi;
mod analysis;
pub mod backend;
pub mod build;
mod cost;
mod dispatch;
mod emit;
pub mod instrument;
mod llvm;
mod math;
mod offset;
mod options;
pub mod pipeline;
pub mod procedures;
mod schedule;
mod target;
#[cfg(test)]
mod testing;
mod transform;

pub use fhoist_dialects::remark::{Outcome, Pass, Remark};
pub use options::*;
pub use schedule::ForcedPlan;
pub use target::*;
