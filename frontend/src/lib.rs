//! The front end: Fortran source to a typed tree. It knows nothing of MLIR or of host ABIs.

mod span;

pub use span::{FileId, Span};
