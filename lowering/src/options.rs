//! What the command line asks of optimization and code generation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fhoist_dialects::loops::Finalist;
use fhoist_frontend::Span;

use crate::{ForcedPlan, Pass, Target};

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub level: Level,
    pub floats: Floats,
    /// Storage is read as the type that it was written as. `-fno-strict-aliasing` takes that back.
    pub strict_aliasing: bool,
    pub disabled: BTreeSet<Pass>,
    /// A procedure of more operations than this is compiled in parts.
    pub long_procedure: usize,
    pub line_tables: bool,
    pub position_independent: bool,
    pub object: ObjectOptions,
    pub recorded: Recorded,
    pub forced_plans: Vec<ForcedPlan>,
    /// Each transform also says why it does not apply to a loop that it seldom suits.
    pub gives_all_reasons: bool,
}

/// What is asked of the object file beyond what its code computes.
#[derive(Clone, Debug, Default)]
pub struct ObjectOptions {
    pub stack_guard: Option<StackGuard>,
    /// A large frame touches each of its pages in turn.
    pub probes_stack: bool,
    /// Indirect branch tracking, or Arm's branch target identification.
    pub guards_branches: bool,
    /// The shadow stack, or Arm's signed return addresses.
    pub guards_returns: bool,
    /// The value of `-fzero-call-used-regs=`, which LLVM spells alike.
    pub cleared_registers: Option<String>,
    pub frame_pointers: bool,
    pub function_sections: bool,
    pub hides_symbols: bool,
    /// The starts of paths that debugging information replaces, each with its replacement.
    pub prefix_maps: Vec<(String, String)>,
}

/// Which frames get a canary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackGuard {
    Buffers,
    Strong,
    All,
}

impl ObjectOptions {
    /// A path as debugging information has it. As in GCC, the last map that fits is used.
    pub fn debug_path(&self, path: &Path) -> String {
        let path = path.to_string_lossy();
        let map = |(old, new): &(String, String)| Some(format!("{new}{}", path.strip_prefix(old)?));
        self.prefix_maps.iter().rev().find_map(map).unwrap_or_else(|| path.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
}

/// The freedom that the compiler has with floating-point operations. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Floats {
    /// A multiplication may fuse with an addition.
    pub contract: bool,
    /// Operations may be reordered, though not across parentheses, and the sign of a zero may be lost.
    pub reorder: bool,
    /// A division may become a multiplication by the reciprocal, and a function another that is close to it.
    pub approximate: bool,
    /// No value is a NaN or an infinity.
    pub finite: bool,
    /// Complex division and ABS need no scaling against overflow.
    pub limited_range: bool,
    /// `-fno-trapping-math`: an operation may raise an exception that the source would not.
    pub ignores_exceptions: bool,
    /// `-ffpe-trap`: exceptions are known to trap.
    pub trapping: bool,
    pub library: MathLibrary,
}

/// Whose math functions are called: `-fveclib=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MathLibrary {
    /// The scalar ones of the C library.
    #[default]
    Scalar,
    Builtin,
    /// Those of glibc, in vectors too, where it has always had them; the rest are built in.
    Libmvec,
}

impl Floats {
    /// Whether results may be as inexact as those of glibc's vector functions.
    pub fn allows_libmvec(self) -> bool {
        self.library == MathLibrary::Libmvec || self.library == MathLibrary::Builtin && self.approximate && self.finite
    }
}

impl Options {
    pub fn enables(&self, pass: Pass) -> bool {
        !self.disabled.contains(&pass)
    }
}

/// `--profile`: what a run has shown of the loops at some places.
#[derive(Clone, Debug, Default)]
pub struct Recorded {
    /// The mean trip counts.
    pub trips: BTreeMap<Span, f64>,
    pub nests: BTreeMap<Span, Verdict>,
}

/// What to do with a recorded nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It took no time worth saving.
    Cold,
    /// It is hot, and this build is to time its finalists.
    OnTrial,
    Won(Finalist),
}
