//! How to read a source file.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    pub form: Form,
    /// Whether the C preprocessor runs.
    pub preprocess: bool,
    /// In command-line order. Nothing is predefined but `__FILE__` and `__LINE__`.
    pub macros: Vec<MacroOption>,
    pub search: IncludeSearch,
    /// The last column of fixed form: 72 when absent, unlimited when 0. Free-form lines have no limit.
    pub fixed_line_length: Option<usize>,
    pub openmp: OpenMpMode,
}

/// Where included files are looked for.
#[derive(Clone, Debug, Default)]
pub struct IncludeSearch {
    /// For INCLUDE lines, after the folder of the source.
    pub lines: Vec<PathBuf>,
    /// For `#include`. With a name in quotes, it first looks beside the file that holds it.
    pub directives: Vec<PathBuf>,
    /// Whether an INCLUDE line first looks beside the file that holds it, and not beside the source.
    pub lines_look_beside: bool,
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
    Hints,
    /// `-fopenmp-simd`: `!$` lines are code too, and DECLARE SIMD counts.
    Simd,
    On,
}

impl OpenMpMode {
    pub(crate) fn reads_conditional_lines(self) -> bool {
        matches!(self, Self::Simd | Self::On)
    }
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
