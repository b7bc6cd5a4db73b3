//! How to read a source file.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    pub form: Form,
    /// Whether the C preprocessor runs.
    pub preprocess: bool,
    /// In command-line order. Nothing is predefined but `__FILE__` and `__LINE__`.
    pub macros: Vec<MacroOption>,
    /// Searched by INCLUDE and `#include`, after the folder of the source.
    pub include_dirs: Vec<PathBuf>,
    /// The last column of fixed form: 72 when absent, unlimited when 0. Free-form lines have no limit.
    pub fixed_line_length: Option<usize>,
    pub openmp: OpenMpMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Free,
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// The text after `-D`: `NAME`, `NAME=body` or `NAME(a,b)=body`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OpenMpMode {
    /// `!$omp` and `!$` lines are comments.
    Off,
    /// Only the SIMD part of a directive counts, and `!$` lines are comments.
    #[default]
    Simd,
    On,
}

impl SourceOptions {
    /// The form and preprocessing that a file's extension asks for, or `None` if it is not Fortran's.
    pub fn for_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        let form = match extension.to_ascii_lowercase().as_str() {
            "f" | "for" | "ftn" | "f77" | "fpp" => Form::Fixed,
            "f90" | "f95" | "f03" | "f08" | "f18" => Form::Free,
            _ => return None,
        };
        let preprocess = extension.starts_with('F') || extension == "fpp";
        Some(Self { form, preprocess, ..Self::default() })
    }
}
