//! From files to statements: source forms, the preprocessor and INCLUDE end here.

mod collect;
mod files;
mod fixed;
mod free;
mod line;
mod options;
mod preprocess;
mod reader;

pub(crate) use collect::{Language, SourceStatement, is_word_byte};
pub use files::{Location, Sources};
pub use options::{Form, IncludeSearch, MacroOption, OpenMpMode, SourceOptions};
pub(crate) use reader::read_statements;
pub use reader::statement_texts;
