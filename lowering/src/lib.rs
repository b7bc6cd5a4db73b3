//! From the loop IR to machine code.

pub mod abi;
pub mod backend;
mod llvm;
mod options;
pub mod pipeline;
mod target;

pub use fhoist_dialects::remark::{Outcome, Pass, Remark};
pub use options::*;
pub use target::*;
