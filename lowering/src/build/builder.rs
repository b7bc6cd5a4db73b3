//! The state of the walk over one procedure's typed tree, and the scopes and control flow that it opens.

use std::rc::Rc;

use fhoist_dialects::loops::Claim;

use super::call::HostLink;
use super::openmp::Threads;
use super::runtime::RuntimeState;
use super::stmt::Jumps;
use super::*;

#[derive(Default)]
pub(super) struct Output {
    pub module: Module,
    pub statics: Statics,
    pub remarks: Vec<Remark>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Code that ends the life of something. It is built once for each way out of its scope.
pub(super) type Cleanup = Rc<dyn Fn(&mut Builder)>;

pub(super) struct Builder<'a> {
    pub file: File<'a>,
    pub output: &'a mut Output,
    pub code: Code<'a>,
    pub bindings: FxHashMap<typed::VarId, Binding>,
    /// The lengths that come with dummy character functions, by their interfaces.
    pub result_lengths: FxHashMap<ProcId, Expr>,
    pub host: HostLink,
    pub jumps: Jumps,
    /// How many calls through the tables of types are being built, each inside the one before.
    pub open_dispatches: usize,
    pub threads: Threads,
    pub runtime: RuntimeState,
    pub cleanups: Vec<Cleanup>,
    /// The local arrays of inlined procedures, each with the number of variables that were made before it.
    pub callee_locals: Vec<(usize, ObjectId)>,
}

impl<'a> Builder<'a> {
    pub fn new(file: File<'a>, output: &'a mut Output) -> Self {
        Self {
            file,
            output,
            bindings: FxHashMap::default(),
            result_lengths: FxHashMap::default(),
            host: HostLink::default(),
            jumps: Jumps::default(),
            open_dispatches: 0,
            threads: Threads::default(),
            runtime: RuntimeState::default(),
            cleanups: Vec::new(),
            callee_locals: Vec::new(),
            code: Code::new(file),
        }
    }

    pub fn unsupported(&mut self, construct: &str) {
        self.output.diagnostics.push(Diagnostic::unsupported(self.code.span, construct));
    }

    /// Gives what `build` adds this place in the source.
    pub fn at_span<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.code.span, span);
        let result = build(self);
        self.code.span = outer;
        result
    }

    /// Runs `cleanup` when the current scope ends.
    pub fn defer(&mut self, cleanup: impl Fn(&mut Builder) + 'static) {
        self.cleanups.push(Rc::new(cleanup));
    }

    /// Builds the cleanups above `depth` and keeps them.
    pub fn leave(&mut self, depth: usize) {
        for index in (depth..self.cleanups.len()).rev() {
            let cleanup = self.cleanups[index].clone();
            self.scope(|b| cleanup(b));
        }
    }

    pub fn scope<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.cleanups.len();
        let result = build(self);
        self.leave(depth);
        self.cleanups.truncate(depth);
        result
    }

    /// Builds a statement list without adding it. It is a scope.
    pub fn detached<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Stmt>, T) {
        let outer = std::mem::take(&mut self.code.statements);
        let result = self.scope(build);
        (std::mem::replace(&mut self.code.statements, outer), result)
    }

    /// Like `detached`, for a value that must outlive the scope's temporaries.
    pub fn detached_value(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> (Vec<Stmt>, Expr) {
        self.detached(|b| b.scoped_value(build))
    }

    pub fn scoped_value(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let depth = self.cleanups.len();
        self.scope(|b| {
            let value = build(b);
            if b.cleanups.len() > depth { b.code.pin(&value) } else { value }
        })
    }

    /// An arm that a constant condition rules out is not built.
    pub fn branch(&mut self, condition: &Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition.as_int() {
            Some(0) => self.scope(otherwise),
            Some(_) => self.scope(then),
            None => {
                let (then, otherwise) = (self.detached(then).0, self.detached(otherwise).0);
                if !then.is_empty() || !otherwise.is_empty() {
                    self.code.emit(StmtKind::If { condition: condition.clone(), then, otherwise });
                }
            }
        }
    }

    pub fn when(&mut self, condition: &Expr, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| {});
    }

    /// Like `when`, but what `then` makes lives on in the current scope.
    pub fn provided(&mut self, condition: &Expr, then: impl FnOnce(&mut Self)) {
        let condition = self.code.pin(condition);
        let mut kept = Vec::new();
        self.when(&condition, |b| kept = b.taking_cleanups(then).0);
        if !kept.is_empty() {
            self.defer(move |b| b.when(&condition, |b| b.cleanups.extend(kept.iter().cloned())));
        }
    }

    /// Hands the cleanups that `build` defers to the caller.
    pub fn taking_cleanups<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Cleanup>, T) {
        let depth = self.cleanups.len();
        let result = build(self);
        (self.cleanups.split_off(depth), result)
    }

    /// The value of `then` if the condition holds, and `otherwise` without evaluating it if not.
    pub fn value_if(&mut self, condition: &Expr, otherwise: &Expr, then: impl FnOnce(&mut Self) -> Expr) -> Expr {
        match condition.as_int() {
            Some(0) => otherwise.clone(),
            Some(_) => then(self),
            None => {
                let result = self.code.variable_with("t", otherwise);
                self.when(condition, |b| {
                    let value = then(b);
                    b.code.set(&result, &value);
                });
                result
            }
        }
    }

    pub fn repeat_while(&mut self, condition: impl FnOnce(&mut Self) -> Expr, body: impl FnOnce(&mut Self)) {
        let (head, condition) = self.detached_value(condition);
        let body = self.detached(body).0;
        self.code.emit(StmtKind::While { head, condition, body });
    }

    /// Runs `body` for each position in an array, in array element order.
    pub fn nest(&mut self, extents: &[Expr], body: impl FnOnce(&mut Self, &[Expr])) {
        let counters = self.code.counters(extents);
        let body = self.detached(|b| body(b, &counters)).0;
        self.code.enclose(&counters, Claim::Nothing, body);
    }

    pub fn repeat(&mut self, times: &Expr, body: impl FnOnce(&mut Self, &Expr)) {
        self.nest(std::slice::from_ref(times), |b, counters| body(b, &counters[0]));
    }

    /// Builds code that can leave early, with the statement that it is given.
    pub fn escapable(&mut self, body: impl FnOnce(&mut Self, StmtKind)) {
        let end = self.code.locals.new_label();
        body(self, StmtKind::Goto(end));
        self.code.emit(StmtKind::Label(end));
    }
}
