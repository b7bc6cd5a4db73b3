//! Statements, nested into constructs.

use super::{Argument, Counter, Declaration, Expr, Io, Label, LoopDirective, Name, OpenMp, TypeSpec};
use crate::Span;

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub label: Option<Label>,
    pub kind: StatementKind,
    /// From the first character after the label to the last one of the statement, or of the whole construct.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Declaration(Box<Declaration>),
    /// Also a statement function, which only the symbols tell apart.
    Assignment {
        target: Expr,
        value: Expr,
    },
    PointerAssignment {
        target: Expr,
        value: Expr,
    },
    /// `procedure` is a `Name` or a `Component`.
    Call {
        procedure: Expr,
        arguments: Vec<Argument>,
    },
    If(If),
    Do(Box<Do>),
    SelectCase(SelectCase),
    Where(Where),
    Forall(Box<Forall>),
    Block {
        name: Option<Name>,
        body: Block,
    },
    Associate {
        name: Option<Name>,
        associations: Vec<Association>,
        body: Block,
    },
    /// `options` are `stat=`, `errmsg=`, `source=` and `mold=`. An object with bounds is an `Apply`.
    Allocate {
        type_spec: Option<Box<TypeSpec>>,
        objects: Vec<Expr>,
        options: Vec<(Name, Expr)>,
    },
    Deallocate {
        objects: Vec<Expr>,
        options: Vec<(Name, Expr)>,
    },
    Nullify(Vec<Expr>),
    Continue,
    /// Does nothing, and only holds the label of an END statement, whose span it has. It comes last in the body
    /// of a DO or a procedure, and right after any other construct.
    EndLabel,
    Cycle(Option<Name>),
    Exit(Option<Name>),
    /// The expression selects an alternate return.
    Return(Option<Expr>),
    GoTo(Label),
    ComputedGoTo {
        labels: Vec<Label>,
        selector: Expr,
    },
    /// `labels` may be empty.
    AssignedGoTo {
        variable: Name,
        labels: Vec<Label>,
    },
    /// `assign 10 to variable`.
    AssignLabel {
        label: Label,
        variable: Name,
    },
    ArithmeticIf {
        value: Expr,
        negative: Label,
        zero: Label,
        positive: Label,
    },
    Io(Box<Io>),
    /// Its text from parenthesis to parenthesis, if the reader has kept that.
    Format(Option<Vec<u8>>),
    Stop {
        is_error: bool,
        operands: Vec<Argument>,
    },
    OpenMp(Box<OpenMp>),
    Unsupported(Box<Unsupported>),
}

/// An IF construct, or an IF statement, which has one branch of one statement.
#[derive(Clone, Debug, PartialEq)]
pub struct If {
    pub name: Option<Name>,
    pub branches: Vec<Branch>,
    pub is_construct: bool,
}

/// A WHERE construct, or a WHERE statement, which has one branch of one statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Where {
    pub name: Option<Name>,
    pub branches: Vec<Branch>,
    pub is_construct: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Absent for a final ELSE or ELSEWHERE.
    pub condition: Option<Expr>,
    pub body: Block,
    /// The span of the statement that opens the branch.
    pub header: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Do {
    pub name: Option<Name>,
    pub control: DoControl,
    /// The label in `do 10 ...`. The statement that bears it is last in the innermost loop that ends on it.
    pub terminal: Option<Label>,
    /// They precede the span of the loop.
    pub directives: Vec<LoopDirective>,
    pub body: Block,
    /// The span of the DO statement.
    pub header: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DoControl {
    Forever,
    Counted(Box<Counter>),
    While(Expr),
    Concurrent(Box<ConcurrentHeader>, Vec<Locality>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConcurrentHeader {
    pub type_spec: Option<TypeSpec>,
    pub counters: Vec<Counter>,
    pub mask: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Locality {
    Local(Vec<Name>),
    LocalInit(Vec<Name>),
    Shared(Vec<Name>),
    Reduce(ReductionOperator, Vec<Name>),
    DefaultNone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionOperator {
    /// Also OpenMP's `-`, which combines by adding.
    Add,
    Multiply,
    And,
    Or,
    Equivalent,
    NotEquivalent,
    Max,
    Min,
    Iand,
    Ior,
    Ieor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Forall {
    pub name: Option<Name>,
    pub header: ConcurrentHeader,
    pub body: Block,
    pub is_construct: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SelectCase {
    pub name: Option<Name>,
    pub selector: Expr,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Empty for CASE DEFAULT.
    pub values: Vec<CaseValue>,
    pub body: Block,
    pub header: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CaseValue {
    Single(Expr),
    Range(Option<Expr>, Option<Expr>),
}

/// `name => selector`.
#[derive(Clone, Debug, PartialEq)]
pub struct Association {
    pub name: Name,
    pub selector: Expr,
}

/// A valid statement or construct that only the host compiles, with what the code around it must know.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsupported {
    /// Completes "not supported: ", as in "PAUSE statement".
    pub construct: &'static str,
    pub role: Role,
    /// The name of the construct, which an EXIT inside may use.
    pub name: Option<Name>,
    /// The names that it brings into being: a namelist group, an entry and its dummies, a Cray pointer and
    /// its pointee, or the associate name of SELECT TYPE, which lives only in `bodies`.
    pub declares: Vec<Name>,
    /// Every other name in it, outside `bodies`.
    pub mentions: Vec<Name>,
    /// Where control may go, as with `err=` and `end=`.
    pub jumps: Vec<Label>,
    pub bodies: Vec<Block>,
    pub enclosure: Enclosure,
    /// The span of its first statement.
    pub header: Span,
}

/// How a construct that only the host compiles bears on the code in its blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Enclosure {
    #[default]
    Unknown,
    /// SELECT TYPE or SELECT RANK, with a guard for each block.
    Selection { selector: Expr, guards: Vec<Guard> },
    /// OpenMP's SECTIONS, TASK and the like, whose block is ordinary code on some thread of this machine.
    Threads,
}

/// `type is (name)`, `class is (name)`, `rank (n)` or a default.
#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    /// The names between its parentheses.
    pub words: Vec<Name>,
    /// TYPE IS.
    pub is_exact: bool,
    pub header: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Executable,
    /// NAMELIST, Cray pointers, type-bound procedures, declarative OpenMP directives.
    Specification,
    /// May stand in either part.
    Entry,
}
