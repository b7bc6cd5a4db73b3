//! The compiler driver: the command line, the stages strung together, calls to the host, and reports.

mod bench;
mod bisect;
pub mod cli;
mod compare;
pub mod compile;
pub mod coverage;
mod driver;
mod error;
mod explain;
mod files;
mod header;
pub mod host;
mod lto;
mod peer;
mod profile;
mod report;
mod scratch;
pub mod settings;
mod source_loops;
mod summary;
mod tool;

pub use error::{Error, Rejection};
