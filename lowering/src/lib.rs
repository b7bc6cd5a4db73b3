//! From the loop IR to machine code.

pub mod abi;
pub mod backend;
mod emit;
mod llvm;
mod offset;
mod options;
pub mod pipeline;
mod target;
#[cfg(test)]
mod testing;

pub use fhoist_dialects::remark::{Outcome, Pass, Remark};
pub use options::*;
pub use target::*;
