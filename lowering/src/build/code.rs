//! The loop IR of one procedure so far. What works on it alone evaluates no expression of the source and opens no scope.

use fhoist_dialects::loops::{Claim, Locals, Loop, VarId};

use super::stmt::OpenLoops;
use super::*;

pub(super) struct Code<'a> {
    pub file: File<'a>,
    pub locals: Locals,
    pub objects: Objects,
    pub loops: OpenLoops,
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
    /// The list that is being built.
    pub statements: Vec<Stmt>,
}

impl<'a> Code<'a> {
    pub fn new(file: File<'a>) -> Self {
        Self {
            file,
            locals: Locals::default(),
            objects: Objects::default(),
            loops: OpenLoops::default(),
            span: Span::default(),
            definitions: FxHashMap::default(),
            trip_counts: FxHashMap::default(),
            settled: FxHashSet::default(),
            unsettled: FxHashSet::default(),
            statements: Vec::new(),
        }
    }

    pub fn emit(&mut self, kind: StmtKind) {
        self.statements.push(kind.at(self.span));
    }

    pub fn append(&mut self, code: Vec<Stmt>) {
        self.statements.extend(code);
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
}

pub(super) fn id_of(variable: &Expr) -> VarId {
    variable.as_var().expect("only a variable is assigned or counted")
}
