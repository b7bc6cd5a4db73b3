//! The compiler driver: the command line, the stages strung together, calls to the host, and reports.

pub mod cli;
pub mod compile;
mod driver;
mod error;
mod files;
pub mod host;
pub mod settings;

pub use error::{Error, Rejection};
