//! Loop directives and OpenMP.

use super::{Block, Expr, Name, ReductionOperator};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct LoopDirective {
    pub kind: LoopDirectiveKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopDirectiveKind {
    /// `!GCC$ ivdep`.
    Ivdep,
    /// `!GCC$ novector` or `!DIR$ NOVECTOR`.
    NoVector,
    /// `!$omp simd`, with the span of `!$omp end simd` if there is one.
    Simd { clauses: Vec<Clause>, end: Option<Span> },
}

/// An OpenMP construct. Those that are not listed in `OpenMpKind` arrive as `Unsupported` statements.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenMp {
    pub kind: OpenMpKind,
    /// Those of the END directive, such as NOWAIT, come last.
    pub clauses: Vec<Clause>,
    /// One DO for a loop construct, one statement for ATOMIC (two when it captures), none for BARRIER.
    pub body: Block,
    /// The span of the opening directive.
    pub header: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OpenMpKind {
    Parallel,
    Do { simd: bool },
    ParallelDo { simd: bool },
    Workshare,
    ParallelWorkshare,
    Single,
    Master,
    Critical(Option<Name>),
    Atomic(AtomicKind),
    Barrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicKind {
    Update,
    Read,
    Write,
    Capture,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClauseKind {
    Private(Vec<Name>),
    FirstPrivate(Vec<Name>),
    LastPrivate(Vec<Name>),
    Shared(Vec<Name>),
    Default(Sharing),
    Reduction(ReductionOperator, Vec<Name>),
    Collapse(Expr),
    Schedule(Schedule, Option<Expr>),
    NoWait,
    If(Expr),
    NumThreads(Expr),
    SafeLen(Expr),
    SimdLen(Expr),
    Linear(Vec<Name>, Option<Expr>),
    Aligned(Vec<Name>),
    /// Any other clause, or a form of one above that the tree does not hold, such as `private(/block/)`.
    Other {
        name: Name,
        mentions: Vec<Name>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Shared,
    Private,
    FirstPrivate,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    Static,
    Dynamic,
    Guided,
    Auto,
    Runtime,
}
