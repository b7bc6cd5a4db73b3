//! The loop IR: mutable scalar variables, structured loops, and memory references with one subscript per dimension.
//!
//! Complex numbers, characters, records, descriptors and calling conventions are gone by this point.

mod access;
mod association;
mod exception;
mod expr;
mod fold;
mod module;
mod parse;
mod print;
mod rename;
mod signature;
mod source;
mod spelling;
mod stmt;
mod types;
mod verify;
mod walk;

pub use access::*;
pub use association::*;
pub use exception::*;
pub use expr::*;
pub use module::*;
pub use parse::parse;
pub use rename::Rename;
pub use signature::*;
pub use source::*;
pub use stmt::*;
pub use types::*;
pub use verify::verify;
pub use walk::*;
