//! The names of the optimizations, and what each says about its work.

use fhoist_frontend::Span;
use strum::{Display, EnumIter, EnumString};

/// An optimization that `--disable=` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumIter, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Pass {
    /// Taking procedures whole, and not only their nests, from a file of which the host compiles the rest.
    WholeProcedures,
    Inline,
    /// Leaving out the temporary of an array assignment whose sides cannot overlap.
    InPlace,
    Partition,
    Structure,
    Simplify,
    Normalize,
    Hoist,
    Induction,
    Unroll,
    Scalarize,
    Count,
    Settle,
    Privatize,
    Stage,
    Unswitch,
    Version,
    Split,
    Fuse,
    Contract,
    /// The search for each nest's plan. Without it, inner loops get one plain vector each.
    Search,
    Distribute,
    Fission,
    Filter,
    Interchange,
    Collapse,
    Tile,
    Skew,
    Pack,
    Jam,
    Align,
    Vectorize,
    Realign,
    Interleave,
    Reuse,
    Prefetch,
    Stream,
    Parallel,
    Reassociate,
    Nsw,
    Promote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Outcome {
    Applied,
    Declined,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Remark {
    pub span: Span,
    pub pass: Pass,
    pub outcome: Outcome,
    pub message: String,
    /// Other places that explain the outcome, such as the two ends of a dependence.
    pub related: Vec<(Span, String)>,
    /// What the user could change.
    pub advice: Option<String>,
}

impl Remark {
    pub fn applied(pass: Pass, span: Span, message: impl Into<String>) -> Self {
        Self { span, pass, outcome: Outcome::Applied, message: message.into(), related: Vec::new(), advice: None }
    }

    pub fn declined(pass: Pass, span: Span, message: impl Into<String>) -> Self {
        Self { outcome: Outcome::Declined, ..Self::applied(pass, span, message) }
    }
}
