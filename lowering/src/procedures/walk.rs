//! A walk over the calls of a procedure, which knows the values at each.

use fhoist_dialects::loops::{Call, Expr, LabelId, Locals, Loop, ObjectId, Stmt, StmtKind, VarId, visit_stmts};
use fhoist_frontend::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::graph::agrees;
use super::outline::{Tree, callees_of};
use super::summary::is_cold;
use super::values::{Scene, Values};
use crate::analysis::alias::Facts;
use crate::analysis::shape::{find_call, has_unit_step, is_loop, walks_arrays};

/// The most iterations of a loop that gets a call for each.
const FEW: i64 = 4;

pub struct Walk<'a> {
    pub program: &'a Program,
    pub facts: Facts,
    pub values: Values,
    /// The labels that a later statement jumps to.
    backward: FxHashSet<LabelId>,
}

/// The loops around a call.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub in_loop: bool,
    /// That of the innermost counted loop.
    pub counter: Option<VarId>,
    /// The callees of the outermost loop that walks over arrays and can take them in, or else of the innermost.
    pub walk: Option<Tree>,
    /// The counter and constant bounds of the outermost loop of a few iterations.
    pub short: Option<(VarId, i64, i64)>,
    /// The call is on a path that ends the program.
    pub is_cold: bool,
}

/// A call of a procedure of the module.
pub struct Found<'a> {
    pub call: &'a mut Call,
    pub span: Span,
    pub callee: usize,
    pub around: Surroundings,
}

/// It may give statements to replace the call, and the walk then goes on through them.
pub trait Visitor {
    fn call(&mut self, found: Found, walk: &mut Walk) -> Option<Vec<Stmt>>;

    /// Meets a reservation of scratch space, with the value of its size.
    fn reserve(&mut self, _object: ObjectId, _bytes: &Expr) {}
}

pub fn visit_calls(body: &mut Vec<Stmt>, locals: &mut Locals, program: &Program, visitor: &mut impl Visitor) {
    let facts = Facts { locals: std::mem::take(locals), ..Facts::default() };
    let mut walk = Walk { program, facts, values: Values::default(), backward: FxHashSet::default() };
    walk.prepare(body);
    walk.block(body, Surroundings::default(), visitor);
    *locals = walk.facts.locals;
}

impl Walk<'_> {
    pub fn value(&mut self, expr: &Expr) -> Expr {
        self.values.of(expr, Scene { facts: &self.facts, globals: &self.program.module.globals })
    }

    fn forget(&mut self, block: &[Stmt]) {
        self.values.forget(block, Scene { facts: &self.facts, globals: &self.program.module.globals });
    }

    /// Applies the callees' summaries to new code, and finds its backward jumps.
    fn prepare(&mut self, block: &mut Vec<Stmt>) {
        self.program.narrow_calls(block, &self.facts.locals);
        let mut passed = FxHashSet::default();
        visit_stmts(block, &mut |stmt| match stmt.kind {
            StmtKind::Label(label) => _ = passed.insert(label),
            StmtKind::Goto(label) if passed.contains(&label) => _ = self.backward.insert(label),
            _ => {}
        });
    }

    fn block(&mut self, block: &mut Vec<Stmt>, around: Surroundings, visitor: &mut impl Visitor) {
        let around = Surroundings { is_cold: around.is_cold || is_cold(block), ..around };
        let mut pending: Vec<_> = block.drain(..).rev().collect();
        let mut first_jumps: FxHashMap<LabelId, usize> = FxHashMap::default();
        while let Some(mut stmt) = pending.pop() {
            if let StmtKind::Call(call) = &mut stmt.kind
                && let Some(callee) = self.resolve(call)
                && let Some(mut body) = visitor.call(Found { call, span: stmt.span, callee, around }, self)
            {
                self.prepare(&mut body);
                pending.extend(body.into_iter().rev());
                continue;
            }
            match stmt.as_label() {
                Some(label) if self.backward.contains(&label) => self.values.forget_all(),
                Some(label) => self.forget(&block[first_jumps.get(&label).copied().unwrap_or(block.len())..]),
                None => self.stmt(&mut stmt, around, visitor),
            }
            visit_stmts(std::slice::from_ref(&stmt), &mut |inner| {
                if let StmtKind::Goto(label) = inner.kind {
                    first_jumps.entry(label).or_insert(block.len());
                }
            });
            block.push(stmt);
        }
    }

    fn few_iterations(&mut self, inner: &Loop) -> Option<(VarId, i64, i64)> {
        let (first, last) = (self.value(&inner.start).as_int()?, self.value(&inner.end).as_int()?);
        (has_unit_step(inner) && (1..FEW).contains(&last.checked_sub(first)?)).then_some((inner.counter, first, last))
    }

    /// Makes the call direct if its target is known.
    fn resolve(&mut self, call: &mut Call) -> Option<usize> {
        let code = self.value(&call.callee);
        let callee = self.program.graph.find(&code).filter(|at| agrees(call, &self.program.module.procedures[*at]))?;
        call.callee = code;
        Some(callee)
    }

    fn stmt(&mut self, stmt: &mut Stmt, mut around: Surroundings, visitor: &mut impl Visitor) {
        if let StmtKind::Reserve(object, bytes) = &stmt.kind
            && bytes.as_int().is_none()
        {
            visitor.reserve(*object, &self.value(bytes));
        }
        if stmt.blocks().all(|inner| find_call(inner).is_none()) {
            return self.values.step(stmt, Scene { facts: &self.facts, globals: &self.program.module.globals });
        }
        if let StmtKind::If { condition, then, otherwise } = &mut stmt.kind
            && let Some(holds) = self.value(condition).as_int()
        {
            return self.block(if holds == 0 { otherwise } else { then }, around, visitor);
        }
        if is_loop(stmt) {
            self.forget(std::slice::from_ref(stmt));
            // A main program may end with STOP, and its loops are not cold for that.
            (around.in_loop, around.is_cold) = (true, false);
            around.short = around.short.or_else(|| self.few_iterations(stmt.as_loop()?));
            around.counter = stmt.as_loop().map(|inner| inner.counter).or(around.counter);
            if let Some(inner) = stmt.as_loop()
                && !around.walk.is_some_and(Tree::fits)
                && walks_arrays(inner)
            {
                around.walk = Some(callees_of(&inner.body, self.program));
            }
        }
        for inner in stmt.blocks_mut() {
            self.block(inner, around, visitor);
            self.forget(inner);
        }
    }
}
