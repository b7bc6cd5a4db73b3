//! The front end: Fortran source to a typed tree. It knows nothing of MLIR or of host ABIs.

mod analyzed;
pub mod ast;
mod diagnostic;
pub mod limits;
pub mod modfile;
pub mod outline;
pub mod parse;
pub mod sema;
pub mod source;
mod span;
pub mod typed;

pub use analyzed::Analyzed;
pub use diagnostic::{Coloring, Diagnostic, DiagnosticKind};
pub use span::{CallSite, FileId, Span};
