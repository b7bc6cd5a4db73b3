//! Statements.

use std::collections::BTreeMap;
use std::rc::Rc;

use fhoist_frontend::Span;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::{Access, Actual, Expr, LabelId, ObjectId, Scalar, Signature, VarId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StmtKind {
    Assign(VarId, Expr),
    Store(Access, Expr),
    /// Asks for the cache line of an element that will soon be read. Its subscripts are scalars, and may be out of bounds.
    Prefetch(Access),
    /// Orders the streaming stores before it with all stores after it, as other threads see them.
    StoreFence,
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Loop(Loop),
    /// Runs `head`, then stops unless the condition holds, runs `body`, and starts again.
    While {
        head: Vec<Stmt>,
        condition: Expr,
        body: Vec<Stmt>,
    },
    Label(LabelId),
    /// Jumps to the label in the nearest enclosing statement list that holds it; never into a nested list.
    /// EXIT is a jump to a label after the loop, and CYCLE to one at the end of its body.
    Goto(LabelId),
    Call(Box<Call>),
    /// Gives a scratch object this many bytes (an `i64`, never negative) of undefined content, at a new address.
    Reserve(ObjectId, Expr),
    /// Ends the life of a scratch object's content. It may be left out: `Reserve` and `Return` release too.
    Release(ObjectId),
    Return(Vec<Expr>),
    /// Follows a call that does not return.
    Unreachable,
}

/// `for counter in start, start + step, … while counter <= end`.
///
/// The bounds and the step are scalar `i64`s, evaluated once, and the step is positive: a loop that counts down runs
/// over the negated values. The counter is an `i64` variable that nothing else assigns and only the body reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub counter: VarId,
    pub start: Expr,
    pub end: Expr,
    pub step: Expr,
    pub body: Vec<Stmt>,
    pub hints: Hints,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    pub claim: Claim,
    /// The type of the source's DO variable, if the counter only ever holds that variable's values.
    pub source_type: Option<Scalar>,
    /// The source's DO variable has eight bytes, so the bounds of an empty loop may be too far apart to subtract.
    pub is_wide: bool,
    /// The loop should rarely run, so the transforms leave it alone.
    pub is_cold: bool,
    /// It is cold as it runs in place of a better one whose run-time test has failed, and gets a plain plan.
    pub is_fallback: bool,
    /// No memory access in the body depends on another iteration, so LLVM may put them all in one access group.
    pub parallel: bool,
    /// The loop has its final shape: LLVM should neither vectorize nor unroll it.
    pub scheduled: bool,
    /// Vectors were found not to pay: LLVM may unroll the loop, but should not vectorize it.
    pub scalar: bool,
    /// The loop is so small that its own count and branch matter: LLVM should unroll it.
    pub unrolled: bool,
    pub finalist: Finalist,
}

/// The plans of a nest that a run can time against each other.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display, EnumString, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Finalist {
    /// The one that is estimated to be fastest.
    #[default]
    Best,
    /// The best with another order, or with vectors along another loop or none.
    Second,
    Unjammed,
    /// With half as many lanes.
    Narrower,
}

/// What the source promises about the iterations of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Claim {
    #[default]
    Nothing,
    /// They may run in any order, as in DO CONCURRENT. Each may still write and then read the same place.
    AnyOrder,
    /// They may run in lockstep, as `!$omp simd` and `ivdep` say.
    Lockstep,
    /// They touch different elements of whatever one of them writes, as in an array assignment with no overlap.
    Disjoint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub callee: Expr,
    pub signature: Rc<Signature>,
    pub arguments: Vec<Expr>,
    pub results: Vec<VarId>,
    /// The objects that the callee may read through its arguments, or through descriptors that they point to.
    pub reads: Vec<ObjectId>,
    /// Those that it may also write, allocate or free.
    pub writes: Vec<ObjectId>,
    pub reach: Reach,
    pub actuals: Vec<Actual>,
}

impl Call {
    /// Lets the callee reach, from each object that it reads or writes, those that are listed for that one.
    pub fn reach_further(&mut self, further: &BTreeMap<ObjectId, Vec<ObjectId>>) {
        for list in [&mut self.reads, &mut self.writes] {
            let reached: Vec<_> = list.iter().filter_map(|object| further.get(object)).flatten().collect();
            list.extend(reached);
            list.sort();
            list.dedup();
        }
    }
}

/// What a callee may do beyond `reads` and `writes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Reach {
    Nothing,
    /// It ends the program, whose exit handlers may read the objects that are visible to calls.
    AtExit,
    /// It may read the objects that are visible to calls, as a pure procedure does.
    Reads,
    /// It may write them too, do input and output, or stop the program.
    Anything,
}

impl StmtKind {
    pub fn at(self, span: Span) -> Stmt {
        Stmt { kind: self, span }
    }
}

impl Stmt {
    pub fn as_label(&self) -> Option<LabelId> {
        if let StmtKind::Label(label) = self.kind { Some(label) } else { None }
    }

    pub fn as_loop(&self) -> Option<&Loop> {
        if let StmtKind::Loop(inner) = &self.kind { Some(inner) } else { None }
    }

    pub fn as_loop_mut(&mut self) -> Option<&mut Loop> {
        if let StmtKind::Loop(inner) = &mut self.kind { Some(inner) } else { None }
    }
}

impl Loop {
    /// A loop with a step of one and no hints.
    pub fn new(counter: VarId, start: Expr, end: Expr, body: Vec<Stmt>) -> Self {
        Self { counter, start, end, step: Expr::index(1), body, hints: Hints::default() }
    }

    /// The value of the counter.
    pub fn index(&self) -> Expr {
        Expr::var(self.counter, Scalar::I64)
    }

    pub fn at(self, span: Span) -> Stmt {
        StmtKind::Loop(self).at(span)
    }
}
