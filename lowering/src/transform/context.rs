//! The state that the transforms of one procedure share.

use fhoist_dialects::loops::{
    Expr, Global, Loop, Object, ObjectId, Scalar, Stmt, StmtKind, Storage, Type, VarId, visit_stmts,
};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::analysis::alias::Facts;
use crate::analysis::liveness::{Liveness, Vars};
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{accesses_of, holds_loop, is_vector_loop, loops_in};
use crate::cost::{Budget, Extents, Machine, Trips};
use crate::{Options, Pass, Remark};

pub struct Context<'a> {
    pub facts: Facts,
    pub options: &'a Options,
    pub machine: &'a Machine,
    pub globals: &'a [Global],
    pub remarks: Vec<Remark>,
    /// As it was when the current step began.
    pub liveness: Liveness,
    /// As they were when the current step began.
    pub uses: Uses,
    pub trips: Trips,
    /// Only scheduling fills this.
    pub extents: Extents,
    pub nest: Nest,
}

/// What is known of the nest that is being scheduled. It was worked out on the source's form of it, holds for each
/// transformed form, and lasts for one call of [`Context::in_nest`].
#[derive(Default)]
pub struct Nest {
    pub budget: Budget,
    /// For each counter, the private objects that only its loop uses.
    pub confined: FxHashMap<VarId, Vec<ObjectId>>,
    /// Those of them that each iteration fills before it reads them. A jam keeps that true, but hides it.
    pub refilled: Vec<(VarId, ObjectId)>,
}

/// How often each object is accessed or passed to a call.
#[derive(Debug, Default)]
pub struct Uses(FxHashMap<ObjectId, usize>);

impl Uses {
    pub fn of(block: &[Stmt]) -> Self {
        let mut uses = FxHashMap::default();
        let mut add = |object| *uses.entry(object).or_default() += 1;
        visit_stmts(block, &mut |stmt| {
            accesses_of(stmt, &mut |access, _| add(access.object()));
            if let StmtKind::Call(call) = &stmt.kind {
                call.reads.iter().chain(&call.writes).copied().for_each(&mut add);
            }
        });
        Self(uses)
    }

    /// Takes note that `old` has been replaced with `new`.
    pub fn replace(&mut self, old: &[Stmt], new: &[Stmt]) {
        for (object, count) in Self::of(new).0 {
            *self.0.entry(object).or_default() += count;
        }
        for (object, count) in Self::of(old).0 {
            *self.0.entry(object).or_default() -= count;
        }
    }
}

/// How much of a transformed loop is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Only the main path, with no remainders: enough to estimate its cost, and not fit to run.
    Sketch,
    Full,
}

/// The order in which `rewrite_loops` meets nested loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    InnerFirst,
    /// The loops inside one that is rewritten are not met.
    OuterFirst,
}

impl Context<'_> {
    pub fn enables(&self, pass: Pass) -> bool {
        self.options.enables(pass)
    }

    pub fn require(&self, pass: Pass) -> Result<(), Obstacle> {
        if self.enables(pass) { Ok(()) } else { Err(Obstacle::Disabled) }
    }

    pub fn applied(&mut self, pass: Pass, span: Span, message: impl Into<String>) {
        self.remarks.push(Remark::applied(pass, span, message));
    }

    pub fn declined(&mut self, pass: Pass, span: Span, what: &str, obstacle: &Obstacle) {
        self.remarks.push(obstacle.remark(pass, span, what, &self.facts.locals));
    }

    /// Gives the reason for a refusal that is so common that it is only told on request.
    pub fn passed_over(&mut self, pass: Pass, span: Span, obstacle: &Obstacle) {
        if self.options.gives_all_reasons && self.enables(pass) {
            self.declined(pass, span, "not applied", obstacle);
        }
    }

    /// The outcome of a transform, with the reason given if it is a refusal.
    pub fn unless_refused<T>(&mut self, pass: Pass, span: Span, outcome: Result<T, Obstacle>) -> Option<T> {
        outcome.inspect_err(|obstacle| self.passed_over(pass, span, obstacle)).ok()
    }

    /// Runs `work`, and returns its remarks instead of making them.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Remark>) {
        let made = self.remarks.len();
        (work(self), self.remarks.split_off(made))
    }

    /// Runs `work` on code that will be thrown away, with the variables and objects that it makes.
    pub fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (vars, objects) = (self.facts.locals.vars.len(), self.facts.locals.objects.len());
        let (result, _) = self.quietly(work);
        self.facts.locals.vars.truncate(vars);
        self.facts.locals.objects.truncate(objects);
        result
    }

    /// Runs `work` with what is known of one nest.
    pub fn in_nest<T>(&mut self, nest: &Stmt, budget: Budget, work: impl FnOnce(&mut Self) -> T) -> T {
        let loops = loops_in(std::slice::from_ref(nest));
        let confined = loops.iter().map(|inner| (inner.counter, self.confined_to(&inner.body))).collect();
        self.trips.guess(std::slice::from_ref(nest), budget.most_trips, &self.options.recorded.trips);
        let around = std::mem::replace(&mut self.nest, Nest { budget, confined, refilled: Vec::new() });
        let result = work(self);
        self.nest = around;
        result
    }

    pub fn new_var(&mut self, name: &str, ty: impl Into<Type>) -> VarId {
        self.facts.locals.new_var(name, ty)
    }

    pub fn read(&self, var: VarId) -> Expr {
        self.facts.locals.read(var)
    }

    /// A new variable with the name and type of another. A counter's copy is expected to run as often.
    pub fn copy_of(&mut self, var: VarId) -> VarId {
        let original = self.facts.locals[var].clone();
        let copy = self.facts.locals.new_var(original.name, original.ty);
        self.trips.inherit(var, copy);
        copy
    }

    /// Appends an assignment of the value to a new variable, and returns that variable's value.
    pub fn bind(&mut self, name: &str, value: Expr, out: &mut Vec<Stmt>, span: Span) -> Expr {
        let var = self.new_var(name, value.ty());
        out.push(StmtKind::Assign(var, value).at(span));
        self.read(var)
    }

    /// New private memory of this size, and the statement that makes it ready, if it needs one.
    pub fn new_scratch(&mut self, name: &str, bytes: Expr, span: Span) -> (ObjectId, Option<Stmt>) {
        const MAX_FIXED_BYTES: i64 = 2048;
        let fixed = bytes.as_int().filter(|bytes| *bytes <= MAX_FIXED_BYTES);
        let storage = fixed.map_or(Storage::Scratch, |bytes| Storage::Stack { bytes: bytes as u64, align: 64 });
        let object = self.facts.locals.new_object(Object::private(name, storage));
        (object, fixed.is_none().then(|| StmtKind::Reserve(object, bytes.convert(Scalar::I64)).at(span)))
    }

    /// The private objects that nothing outside the block uses, in order.
    pub fn confined_to(&self, block: &[Stmt]) -> Vec<ObjectId> {
        let is_confined = |(object, count): &(ObjectId, usize)| {
            self.facts.is_private(*object) && self.uses.0.get(object) == Some(count)
        };
        let mut objects: Vec<_> = Uses::of(block).0.into_iter().filter(is_confined).map(|(object, _)| object).collect();
        objects.sort();
        objects
    }

    /// Offers each counted loop to `rewrite`, with the variables that are live after it. Vector code is left alone.
    pub fn rewrite_loops(
        &mut self,
        block: &mut Vec<Stmt>,
        live_after: &Vars,
        order: Order,
        rewrite: &mut impl FnMut(&mut Self, &Loop, Span, &Vars) -> Option<Vec<Stmt>>,
    ) {
        self.rewrite_backwards(block, live_after, &mut |cx, mut stmt, live| {
            if stmt.as_loop().is_some_and(is_vector_loop) {
                return vec![stmt];
            }
            let mut offer = |cx: &mut Self, stmt: &Stmt| rewrite(cx, stmt.as_loop()?, stmt.span, live);
            if order == Order::OuterFirst
                && let Some(replacement) = offer(cx, &stmt)
            {
                return replacement;
            }
            if holds_loop(&stmt) {
                let inside = cx.liveness.at_end_of_blocks(&stmt, live);
                stmt.blocks_mut().for_each(|inner| cx.rewrite_loops(inner, &inside, order, rewrite));
            }
            let replacement = if order == Order::InnerFirst {
                stmt.as_loop().and_then(|inner| rewrite(cx, inner, stmt.span, live))
            } else {
                None
            };
            replacement.unwrap_or_else(|| vec![stmt])
        });
    }

    /// Replaces each compound statement of the block, last first, given the variables that are live after it.
    pub fn rewrite_backwards(
        &mut self,
        block: &mut Vec<Stmt>,
        live_after: &Vars,
        rewrite: &mut dyn FnMut(&mut Self, Stmt, &Vars) -> Vec<Stmt>,
    ) {
        let mut live = live_after.clone();
        let mut reversed = Vec::with_capacity(block.len());
        while let Some(stmt) = block.pop() {
            if stmt.blocks().next().is_none() {
                self.liveness.step_back(&stmt, &mut live);
                reversed.push(stmt);
            } else {
                let after = live.clone();
                self.liveness.step_back(&stmt, &mut live);
                reversed.extend(rewrite(self, stmt, &after).into_iter().rev());
            }
        }
        block.extend(reversed.into_iter().rev());
    }
}
