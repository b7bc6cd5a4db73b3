//! The loop IR: mutable scalar variables, structured loops, and memory references with one subscript per dimension.
//!
//! Complex numbers, characters, records, descriptors and calling conventions are gone by this point.

mod access;
mod exception;
mod expr;
mod fold;
mod module;
mod print;
mod signature;
mod stmt;
mod types;
mod verify;
mod walk;

pub use access::*;
pub use exception::*;
pub use expr::*;
pub use module::*;
pub use signature::*;
pub use stmt::*;
pub use types::*;
pub use verify::verify;
pub use walk::*;
