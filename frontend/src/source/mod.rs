//! From files to statements: source forms, the preprocessor and INCLUDE end here.

mod files;
mod options;

pub use files::{Location, Sources};
pub use options::{Form, MacroOption, OpenMpMode, SourceOptions};
