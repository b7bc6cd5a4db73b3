//! The layer above the loop nest: what procedures do, and which of them are joined, copied or cut apart.

mod escape;
mod gains;
mod graph;
mod inline;
mod lifetimes;
pub mod link;
mod outline;
pub(crate) mod partition;
mod prune;
mod specialize;
mod summary;
mod values;
mod walk;

use fhoist_dialects::loops::{Association, Linkage, Locals, Module, Procedure, Stmt, StmtKind, visit_stmts_mut};
use rustc_hash::FxHashMap;

use self::graph::{Graph, agrees};
use self::outline::Outline;
use self::specialize::Copies;
use self::summary::Summary;
use crate::{Level, Options, Pass, Remark};

/// How much of a program a module is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// A file or a shared library, whose external procedures the program may replace with its own.
    Part,
    Program,
}

/// A module, with what is known so far of its procedures. They are named by their positions.
struct Program {
    module: Module,
    graph: Graph,
    summaries: FxHashMap<usize, Summary>,
    /// Of those that can be inlined or copied.
    outlines: FxHashMap<usize, Outline>,
    gives_all_reasons: bool,
}

#[derive(Default)]
struct Joined {
    remarks: Vec<Remark>,
    /// Pairs of a procedure and another whose code it now holds, or of which it calls a copy.
    taken: Vec<(usize, usize)>,
}

/// Optimizes across the calls of one file.
pub(crate) fn run(module: &mut Module, options: &Options) -> Vec<Remark> {
    join(module, options, Extent::Part).remarks
}

fn join(module: &mut Module, options: &Options, extent: Extent) -> Joined {
    let mut joined = Joined::default();
    if options.level >= Level::O2 && options.enables(Pass::Inline) {
        let (graph, summaries, outlines) = (Graph::of(module), FxHashMap::default(), FxHashMap::default());
        let gives_all_reasons = options.gives_all_reasons;
        let mut program = Program { module: std::mem::take(module), graph, summaries, outlines, gives_all_reasons };
        for index in program.graph.bottom_up.clone() {
            program.inline_into(index, &mut joined);
            program.describe(index, extent);
        }
        program.specialize(&mut joined);
        *module = program.module;
    }
    module.procedures.iter_mut().for_each(forget_association);
    joined
}

impl Program {
    fn outline(&self, procedure: usize) -> Option<&Outline> {
        self.outlines.get(&procedure)
    }

    fn inline_into(&mut self, index: usize, joined: &mut Joined) {
        let mut procedure = self.module.procedures[index].clone();
        let taken = inline::run(&mut procedure, self.graph.is_recursive(index), self, &mut joined.remarks);
        joined.taken.extend(taken.into_iter().map(|callee| (index, callee)));
        self.module.procedures[index] = procedure;
    }

    /// Records what the callers of a procedure may rely on.
    fn describe(&mut self, index: usize, extent: Extent) {
        let procedure = &self.module.procedures[index];
        let summary = Summary::of(procedure);
        // Programs replace a library's error handler, such as LAPACK's XERBLA, with one that returns.
        let is_external = procedure.symbol.starts_with(&procedure.name) && procedure.linkage == Linkage::Public;
        if !summary.returns && extent == Extent::Part && is_external {
            return;
        }
        if summary.returns && procedure.locals.association.dummies.is_some() && !self.graph.is_recursive(index) {
            self.outlines.insert(index, Outline::of(procedure, self));
        }
        self.summaries.insert(index, summary);
    }

    /// A copy has its turn too, so constants go on down the calls.
    fn specialize(&mut self, joined: &mut Joined) {
        let (mut copies, mut pending) = (Copies::default(), self.graph.bottom_up.clone());
        while let Some(index) = pending.pop() {
            let mut procedure = self.module.procedures[index].clone();
            let taken = specialize::run(&mut procedure, self, &mut copies, &mut joined.remarks);
            joined.taken.extend(taken.into_iter().map(|callee| (index, callee)));
            self.module.procedures[index] = procedure;
            for (original, copy) in copies.new.drain(..) {
                let index = self.module.procedures.len();
                self.module.procedures.push(copy);
                joined.taken.push((index, original));
                // It may now know the procedure that it was passed.
                self.inline_into(index, joined);
                pending.push(index);
            }
        }
    }

    /// Applies the summaries to the calls in a block, and marks those that do not return.
    fn narrow_calls(&self, block: &mut Vec<Stmt>, locals: &Locals) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| self.narrow_calls(inner, locals));
            let mut end = None;
            if let StmtKind::Call(call) = &mut stmt.kind
                && let Some(callee) = self.graph.find(&call.callee)
                && let Some(summary) = self.summaries.get(&callee)
                && agrees(call, &self.module.procedures[callee])
            {
                summary.narrow(call, locals);
                end = (!summary.returns).then(|| StmtKind::Unreachable.at(stmt.span));
            }
            block.push(stmt);
            block.extend(end);
        }
        block.dedup_by(|a, b| a.kind == StmtKind::Unreachable && b.kind == StmtKind::Unreachable);
    }
}

fn forget_association(procedure: &mut Procedure) {
    procedure.locals.association = Association::default();
    visit_stmts_mut(&mut procedure.body, &mut |stmt| {
        if let StmtKind::Call(call) = &mut stmt.kind {
            call.actuals.clear();
        }
    });
}
