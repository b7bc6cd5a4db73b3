//! Runs one kernel in many ways and compares the results bit for bit.

mod case;
pub mod interpreted;
mod isa;
pub mod native;
mod outputs;

pub use case::Case;
pub use isa::Isa;
pub use outputs::Outputs;
