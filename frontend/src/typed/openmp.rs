//! OpenMP constructs, reduced to the few that need the run-time library.
//!
//! Data clauses are gone: a private copy is a variable of a BLOCK, set and read back by ordinary statements.
//! No construct waits at its end; a `Barrier` follows it where the source asks for one.

use super::{Block, Expr, Loop, Stmt, StmtKind};
use crate::Span;

/// No jump enters or leaves the body.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenMp {
    pub construct: Construct,
    pub body: Block,
    /// The directive.
    pub header: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Construct {
    /// A new team runs the body, and shares every variable that is declared outside it.
    Parallel {
        condition: Option<Expr>,
        threads: Option<Expr>,
    },
    /// The same for a DO CONCURRENT, whose body asks nothing of the team. Unless it is `worthwhile`, the
    /// current thread runs it alone.
    Concurrent {
        worthwhile: Expr,
    },
    /// Divides the iterations of the body, which is a perfect and rectangular nest of `depth` counted loops,
    /// or one DO CONCURRENT whose last counter is divided. The thread with the last iteration then runs `last`.
    Loop {
        depth: usize,
        schedule: Schedule,
        chunk: Option<Expr>,
        last: Block,
    },
    /// The team runs each statement once between them, and waits before the next.
    Workshare,
    Single,
    Master,
    Critical(Option<String>),
    /// One thread at a time adds its share to a reduction.
    Combine,
    Barrier,
    /// In one step, copies `target` to the variable `seen` and then assigns it `value`, which has no side effects.
    Atomic {
        target: Expr,
        seen: Expr,
        value: Option<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// The loop is all that its team does, and the source leaves its division open.
    Any,
    Static,
    Dynamic,
    Guided,
    Runtime,
}

/// The loops of a perfect nest, from the outside in.
pub fn perfect_nest(block: &[Stmt]) -> impl Iterator<Item = &Loop> {
    fn only_loop(block: &[Stmt]) -> Option<&Loop> {
        let mut statements = block.iter().filter(|statement| !matches!(statement.kind, StmtKind::Label(_)));
        match (&statements.next()?.kind, statements.next()) {
            (StmtKind::Loop(only), None) => Some(only),
            _ => None,
        }
    }
    std::iter::successors(only_loop(block), |outer| only_loop(&outer.body))
}
