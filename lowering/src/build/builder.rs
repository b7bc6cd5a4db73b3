//! The state of one procedure's construction, and the ways to add variables and control flow to it.

use std::rc::Rc;

use fhoist_dialects::loops::{Claim, Locals, Loop, VarId};

use super::call::HostLink;
use super::openmp::Threads;
use super::runtime::RuntimeState;
use super::stmt::{Jumps, OpenLoops};
use super::*;

/// What stays the same for a whole source file.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub program: &'a typed::Program,
    pub sources: &'a Sources,
    pub abi: &'a dyn HostAbi,
    pub options: &'a BuildOptions,
    pub layouts: &'a Layouts,
    pub survey: &'a Survey,
}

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
    pub locals: Locals,
    pub objects: Objects,
    pub bindings: FxHashMap<typed::VarId, Binding>,
    /// The lengths that come with dummy character functions, by their interfaces.
    pub result_lengths: FxHashMap<ProcId, Expr>,
    pub host: HostLink,
    pub jumps: Jumps,
    /// How many calls through the tables of types are being built, each inside the one before.
    pub open_dispatches: usize,
    pub threads: Threads,
    pub runtime: RuntimeState,
    pub loops: OpenLoops,
    pub cleanups: Vec<Cleanup>,
    /// The place in the source that new statements get.
    pub span: Span,
    /// What the variables pinned by the current statement stand for.
    pub definitions: FxHashMap<VarId, Expr>,
    /// The counters that run from zero, with their trip counts.
    pub trip_counts: FxHashMap<VarId, Expr>,
    /// The variables that keep their value wherever they can be named.
    pub settled: FxHashSet<VarId>,
    /// The variables that an assignment to an array may change: the bounds of resizable arrays.
    pub unsettled: FxHashSet<VarId>,
    /// The local arrays of inlined procedures, each with the number of variables that were made before it.
    pub callee_locals: Vec<(usize, ObjectId)>,
    code: Vec<Stmt>,
}

impl<'a> Builder<'a> {
    pub fn new(file: File<'a>, output: &'a mut Output) -> Self {
        Self {
            file,
            output,
            locals: Locals::default(),
            objects: Objects::default(),
            bindings: FxHashMap::default(),
            result_lengths: FxHashMap::default(),
            host: HostLink::default(),
            jumps: Jumps::default(),
            open_dispatches: 0,
            threads: Threads::default(),
            runtime: RuntimeState::default(),
            loops: OpenLoops::default(),
            cleanups: Vec::new(),
            span: Span::default(),
            definitions: FxHashMap::default(),
            callee_locals: Vec::new(),
            trip_counts: FxHashMap::default(),
            settled: FxHashSet::default(),
            unsettled: FxHashSet::default(),
            code: Vec::new(),
        }
    }

    pub fn unsupported(&mut self, construct: &str) {
        self.output.diagnostics.push(Diagnostic::unsupported(self.span, construct));
    }

    /// Gives what `build` adds this place in the source.
    pub fn at_span<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = build(self);
        self.span = outer;
        result
    }

    pub fn emit(&mut self, kind: StmtKind) {
        self.code.push(kind.at(self.span));
    }

    pub fn append(&mut self, code: Vec<Stmt>) {
        self.code.extend(code);
    }

    /// The statement list that is being built.
    pub fn code(&mut self) -> &mut Vec<Stmt> {
        &mut self.code
    }

    pub fn variable(&mut self, name: &str, scalar: Scalar) -> Expr {
        Expr::var(self.locals.new_var(name, scalar), scalar)
    }

    pub fn variable_with(&mut self, name: &str, value: &Expr) -> Expr {
        let variable = self.variable(name, value.scalar());
        self.set(&variable, value);
        variable
    }

    pub fn set(&mut self, variable: &Expr, value: &Expr) {
        self.emit(StmtKind::Assign(id_of(variable), value.clone()));
    }

    /// A variable that is assigned in one place only.
    pub fn settled_variable(&mut self, name: &str, scalar: Scalar) -> Expr {
        let variable = self.variable(name, scalar);
        self.settled.insert(id_of(&variable));
        variable
    }

    /// The value that `value` has now, as a constant or a variable that nothing changes.
    pub fn pin(&mut self, value: &Expr) -> Expr {
        self.pin_as("t", value)
    }

    pub fn pin_as(&mut self, name: &str, value: &Expr) -> Expr {
        match value.kind() {
            ExprKind::Int(_) | ExprKind::Real(_) | ExprKind::Address(_) | ExprKind::Procedure(_) => value.clone(),
            ExprKind::Var(var) if self.settled.contains(var) => value.clone(),
            _ => {
                let variable = self.settled_variable(name, value.scalar());
                self.set(&variable, value);
                self.definitions.insert(id_of(&variable), value.clone());
                variable
            }
        }
    }

    /// `value` in a form that is cheap to repeat at once.
    pub fn share(&mut self, value: &Expr) -> Expr {
        if value.as_var().is_some() { value.clone() } else { self.pin(value) }
    }

    /// `value` in a form that assignments to arrays do not change.
    pub fn hold(&mut self, value: &Expr) -> Expr {
        let mut varies = |expr: &Expr| match expr.kind() {
            ExprKind::Load(load) => !self.locals[load.object()].read_only || !load.subscripts.is_empty(),
            ExprKind::Var(var) => self.unsettled.contains(var),
            _ => false,
        };
        if value.any(&mut varies) { self.pin(value) } else { value.clone() }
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
        let outer = std::mem::take(&mut self.code);
        let result = self.scope(build);
        (std::mem::replace(&mut self.code, outer), result)
    }

    /// Like `detached`, for a value that must outlive the scope's temporaries.
    pub fn detached_value(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> (Vec<Stmt>, Expr) {
        self.detached(|b| b.scoped_value(build))
    }

    pub fn scoped_value(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let depth = self.cleanups.len();
        self.scope(|b| {
            let value = build(b);
            if b.cleanups.len() > depth { b.pin(&value) } else { value }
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
                    self.emit(StmtKind::If { condition: condition.clone(), then, otherwise });
                }
            }
        }
    }

    pub fn when(&mut self, condition: &Expr, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| {});
    }

    /// Like `when`, but what `then` makes lives on in the current scope.
    pub fn provided(&mut self, condition: &Expr, then: impl FnOnce(&mut Self)) {
        let condition = self.pin(condition);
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
                let result = self.variable_with("t", otherwise);
                self.when(condition, |b| {
                    let value = then(b);
                    b.set(&result, &value);
                });
                result
            }
        }
    }

    pub fn repeat_while(&mut self, condition: impl FnOnce(&mut Self) -> Expr, body: impl FnOnce(&mut Self)) {
        let (head, condition) = self.detached_value(condition);
        let body = self.detached(body).0;
        self.emit(StmtKind::While { head, condition, body });
    }

    /// Counters that are to run from zero to below each extent.
    pub fn counters(&mut self, extents: &[Expr]) -> Vec<Expr> {
        let counter = |extent: &Expr| {
            let counter = self.settled_variable("k", Scalar::I64);
            self.trip_counts.insert(id_of(&counter), extent.clone());
            counter
        };
        extents.iter().map(counter).collect()
    }

    /// Adds loops around `body` for what `counters` returned, the first innermost.
    pub fn enclose(&mut self, counters: &[Expr], claim: Claim, mut body: Vec<Stmt>) {
        for counter in counters.iter().map(id_of) {
            let mut level = Loop::new(counter, Expr::index(0), &self.trip_counts[&counter] - 1, body);
            level.hints.claim = claim;
            body = vec![level.at(self.span)];
        }
        self.append(body);
    }

    /// Runs `body` for each position in an array, in array element order.
    pub fn nest(&mut self, extents: &[Expr], body: impl FnOnce(&mut Self, &[Expr])) {
        let counters = self.counters(extents);
        let body = self.detached(|b| body(b, &counters)).0;
        self.enclose(&counters, Claim::Nothing, body);
    }

    pub fn repeat(&mut self, times: &Expr, body: impl FnOnce(&mut Self, &Expr)) {
        self.nest(std::slice::from_ref(times), |b, counters| body(b, &counters[0]));
    }

    /// Builds code that can leave early, with the statement that it is given.
    pub fn escapable(&mut self, body: impl FnOnce(&mut Self, StmtKind)) {
        let end = self.locals.new_label();
        body(self, StmtKind::Goto(end));
        self.emit(StmtKind::Label(end));
    }
}

pub(super) fn id_of(variable: &Expr) -> VarId {
    variable.as_var().expect("only a variable is assigned or counted")
}
