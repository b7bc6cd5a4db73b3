//! What the command line asks of optimization and code generation.

use std::collections::BTreeSet;

use crate::{Pass, Target};

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub level: Level,
    pub floats: Floats,
    pub disabled: BTreeSet<Pass>,
    /// A procedure of more operations than this is compiled in parts.
    pub long_procedure: usize,
    pub line_tables: bool,
    pub position_independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
}

/// The freedom that the compiler has with floating-point operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floats {
    /// A multiplication may fuse with an addition.
    pub contract: bool,
    /// Operations may be reordered, and are assumed to meet no NaN or infinity.
    pub fast_math: bool,
    /// Exceptions trap, so no operation may run where the source would not run it.
    pub trapping: bool,
    /// Math functions may come from the C library's vector forms.
    pub vector_library: bool,
}

impl Options {
    pub fn enables(&self, pass: Pass) -> bool {
        !self.disabled.contains(&pass)
    }
}
