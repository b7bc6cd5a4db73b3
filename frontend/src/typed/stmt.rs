//! Executable statements.

use super::{Call, Expr, LoopRange, Value, VarId};
use crate::Span;

pub type Block = Vec<Stmt>;

/// The span of a construct runs from its first statement to the end of its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// A jump target, unique in its procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

/// A loop, unique in its procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub u32);

/// Every `target` and `pointer` is a designator.
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Assign(Box<Assignment>),
    /// Also NULLIFY, whose value is `Value::Null`.
    PointerAssign {
        pointer: Box<Expr>,
        bounds: PointerBounds,
        value: Box<Expr>,
    },
    /// An elemental subroutine may have array arguments. `RETURN k` jumps to `alternate_returns[k - 1]`.
    Call {
        call: Call,
        alternate_returns: Vec<Label>,
    },
    /// Runs the first arm whose condition holds.
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Block,
    },
    /// The selector is an integer, a logical or a character string.
    Select {
        selector: Box<Expr>,
        cases: Vec<Case>,
        default: Block,
    },
    Loop(Box<Loop>),
    Exit(LoopId),
    Cycle(LoopId),
    /// Marks a place that some jump names. Jumps stay in a block or leave it; none enters one.
    Label(Label),
    Goto(Label),
    /// With the number of an alternate return.
    Return(Option<Box<Expr>>),
    /// An arm without a mask is the final ELSEWHERE. Bodies hold `Assign`, `Where`, and `Call` of an
    /// elemental defined assignment.
    Where(Vec<(Option<Expr>, Block)>),
    /// The body holds `Assign`, `PointerAssign`, `Where`, `Forall`, and `Call` of a defined assignment.
    Forall {
        space: Box<IndexSpace>,
        body: Block,
    },
    /// `variables` are ordered as in [`super::Body::variables`].
    Block {
        variables: Vec<VarId>,
        body: Block,
    },
    /// A selector that is no designator, or has a vector subscript, is evaluated once to a value.
    Associate {
        names: Vec<(VarId, Expr)>,
        body: Block,
    },
    Allocate(Box<Allocate>),
    Deallocate {
        objects: Vec<Expr>,
        status: Box<Status>,
    },
    MoveAlloc {
        from: Box<Expr>,
        to: Box<Expr>,
    },
    /// C_F_POINTER and C_F_PROCPOINTER. `address` is an `integer(8)`; `extents` has one scalar per dimension.
    PointAt {
        pointer: Box<Expr>,
        address: Box<Expr>,
        extents: Vec<Expr>,
    },
    Runtime(super::Runtime),
    OpenMp(Box<super::OpenMp>),
    /// Outside the subset. `bodies` are the blocks nested in it, `jumps` the labels that it may jump to,
    /// and `mentions` the variables that it names outside `bodies`.
    Unsupported {
        what: Unsupported,
        bodies: Vec<Block>,
        jumps: Vec<Label>,
        mentions: Vec<VarId>,
    },
}

/// Valid Fortran that is outside the subset.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsupported {
    /// Completes "not supported: ".
    pub construct: String,
    pub span: Span,
}

/// Intrinsic assignment. `value` has the type of `target`, and its rank or none.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub target: Expr,
    pub value: Expr,
    /// The target is a whole allocatable that takes on the value's shape and deferred length.
    pub reallocate: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PointerBounds {
    OfTarget,
    Lower(Vec<Expr>),
    Remapped(Vec<super::Bounds>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Inclusive ranges; a single value is both ends of one.
    pub ranges: Vec<(Option<Value>, Option<Value>)>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub id: LoopId,
    pub control: LoopControl,
    pub directives: Directives,
    pub body: Block,
    /// The DO statement.
    pub header: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopControl {
    Counted(LoopRange),
    While(Expr),
    Forever,
    Concurrent { space: IndexSpace, locality: Locality },
}

/// The header of FORALL or DO CONCURRENT. The counters are temporaries among the procedure's variables.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexSpace {
    pub ranges: Vec<LoopRange>,
    pub mask: Option<Expr>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locality {
    /// New variables of each iteration, as in a BLOCK around the body. For LOCAL_INIT, the body opens by
    /// assigning the outer variable to them.
    pub locals: Vec<VarId>,
    /// The body refers to the outer variables themselves.
    pub reductions: Vec<(ReductionOp, VarId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionOp {
    Add,
    Multiply,
    Max,
    Min,
    And,
    Or,
    Eqv,
    Neqv,
    Iand,
    Ior,
    Ieor,
}

/// What the directives before a loop ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    /// IVDEP or OMP SIMD: no dependence through memory bars vectorizing this loop.
    pub ivdep: bool,
    /// VECTOR ALWAYS or NOVECTOR.
    pub vectorize: Option<bool>,
    /// 1 forbids unrolling.
    pub unroll: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Allocate {
    /// Each object with its bounds. An array with no bounds takes those of `source` or `mold`.
    pub objects: Vec<(Expr, Vec<super::Bounds>)>,
    pub source: Option<Expr>,
    pub mold: Option<Expr>,
    /// From `character(len=n) ::`.
    pub length: Option<Expr>,
    pub status: Status,
}

/// STAT= and ERRMSG=.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub stat: Option<Expr>,
    pub message: Option<Expr>,
}
