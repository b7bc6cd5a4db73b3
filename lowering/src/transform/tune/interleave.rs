//! Orders the operations of jammed iterations so that a vector they share is used by all of them soon after it is
//! loaded, and so leaves its register.
//!
//! Legal for any order in which each value follows its operands, and accesses that may meet keep their order.

use fhoist_dialects::loops::{Access, Expr, ExprKind, Op, Stmt, StmtKind, Type, VarId};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::place::Place;
use crate::analysis::shape::size;
use crate::transform::context::Context;
use crate::transform::edit::assign;

/// Choosing each load looks at all the others.
const MAX_SIZE: usize = 1500;
/// LLVM's own order is good enough while the shared vectors fit in this part of the registers.
const CROWDED: f64 = 0.4;

pub fn in_block(block: &mut Vec<Stmt>, cx: &mut Context) {
    let is_simple = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Store(..));
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| in_block(inner, cx));
    for run in std::mem::take(block).chunk_by_mut(|first, second| is_simple(first) && is_simple(second)) {
        let graph = (run.len() > 1 && size(run) <= MAX_SIZE).then(|| Graph::of(run, cx));
        // LLVM shares no load across a store that only a run-time test keeps apart from it.
        let least = if cx.facts.unequal.is_empty() && cx.facts.apart.is_empty() {
            CROWDED * cx.machine.vector_registers
        } else {
            0.0
        };
        match graph.filter(|graph| graph.shared_registers(cx) > least) {
            Some(graph) => {
                block.extend(graph.ordered());
                cx.applied(
                    Pass::Interleave,
                    run[0].span,
                    "the jammed iterations take turns, so that each load is used up at once",
                );
            }
            None => {
                block.extend(run.iter_mut().map(|stmt| std::mem::replace(stmt, StmtKind::Unreachable.at(stmt.span))))
            }
        }
    }
}

/// One operation, which assigns a variable of its own or stores.
struct Node {
    stmt: Stmt,
    /// The nodes that must come first.
    needs: Vec<usize>,
    users: Vec<usize>,
}

impl Node {
    fn access(&self) -> Option<(&Access, bool)> {
        match &self.stmt.kind {
            StmtKind::Store(access, _) => Some((access, true)),
            StmtKind::Assign(_, value) => Some((value.as_load()?, false)),
            _ => None,
        }
    }

    fn is_load(&self) -> bool {
        matches!(self.access(), Some((_, false)))
    }
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    producers: FxHashMap<VarId, usize>,
    /// The loads, each with the stores that it follows.
    loads: FxHashMap<(Place, Type, Option<Expr>, Vec<usize>), Expr>,
    /// The value that each of the source's variables has at this point.
    values: FxHashMap<VarId, (Expr, Span)>,
}

impl Graph {
    fn of(run: &[Stmt], cx: &mut Context) -> Self {
        let mut graph = Self::default();
        for stmt in run {
            let mut stmt = stmt.clone();
            let span = stmt.span;
            stmt.map_operands(&mut |operand| graph.value(operand, span, cx));
            match &stmt.kind {
                StmtKind::Assign(var, value) => {
                    let own = graph.define(value.clone(), Vec::new(), span, cx);
                    graph.values.insert(*var, (own, span));
                }
                StmtKind::Store(access, _) => graph.add(stmt.clone(), graph.conflicts(access, true, cx)),
                _ => {}
            }
        }
        graph
    }

    /// The earlier accesses that this one must follow.
    fn conflicts(&self, access: &Access, writes: bool, cx: &Context) -> Vec<usize> {
        let meets = |node: &Node| {
            node.access().is_some_and(|(other, stores)| {
                (writes || stores)
                    && cx.facts.may_alias(access, other)
                    && !cx.facts.are_in_different_slices(access, other)
            })
        };
        (0..self.nodes.len()).filter(|&position| meets(&self.nodes[position])).collect()
    }

    /// The expression with its operands computed by nodes. A product stays in the sum that it may fuse with.
    fn value(&mut self, expr: &Expr, span: Span, cx: &mut Context) -> Expr {
        match expr.kind() {
            ExprKind::Var(var) => self.values.get(var).map_or(expr, |(value, _)| value).clone(),
            ExprKind::Load(access) => {
                let access = access.map(&mut |operand| self.value(operand, span, cx));
                let stores = self.conflicts(&access, false, cx);
                let key = (Place::of(&access), access.ty, access.mask.clone(), stores.clone());
                let known = self.loads.get(&key).cloned();
                let loaded = known.unwrap_or_else(|| self.define(Expr::load(access), stores, span, cx));
                self.loads.insert(key, loaded.clone());
                loaded
            }
            _ => expr.map(&mut |operand| {
                let value = self.value(operand, span, cx);
                let is_step = value.ty().is_vector()
                    && value.scalar().is_real()
                    && value.as_op().is_some_and(|(op, _)| !matches!(op, Op::Mul | Op::Splat));
                if is_step { self.define(value, Vec::new(), span, cx) } else { value }
            }),
        }
    }

    fn define(&mut self, value: Expr, needs: Vec<usize>, span: Span, cx: &mut Context) -> Expr {
        let var = cx.new_var("step", value.ty());
        self.producers.insert(var, self.nodes.len());
        self.add(assign(var, value, span), needs);
        cx.read(var)
    }

    fn add(&mut self, stmt: Stmt, mut needs: Vec<usize>) {
        let position = self.nodes.len();
        stmt.for_each_operand(&mut |operand| {
            operand.visit(&mut |part| {
                if let Some(&producer) = part.as_var().and_then(|var| self.producers.get(&var)) {
                    needs.push(producer);
                    self.nodes[producer].users.push(position);
                }
            });
        });
        self.nodes.push(Node { stmt, needs, users: Vec::new() });
    }

    fn shared_registers(&self, cx: &Context) -> f64 {
        let shared = self.nodes.iter().filter(|node| node.is_load() && node.users.len() > 1).filter_map(Node::access);
        shared.filter(|(access, _)| access.ty.is_vector()).map(|(access, _)| cx.machine.registers(access.ty)).sum()
    }

    /// Whatever can run without another load does, and then comes the load that is nearest to being used up.
    fn ordered(self) -> Vec<Stmt> {
        let (mut is_done, mut order) = (vec![false; self.nodes.len()], Vec::new());
        loop {
            let is_ready =
                |position: &usize| !is_done[*position] && self.nodes[*position].needs.iter().all(|&need| is_done[need]);
            let can_use = |user: &&usize| {
                self.nodes[**user].needs.iter().all(|&need| is_done[need] || self.nodes[need].is_load())
            };
            let waiting = |position: &usize| {
                let users = &self.nodes[*position].users;
                let ready = users.iter().filter(can_use).count();
                (ready == 0, users.len() - ready)
            };
            let mut ready = (0..self.nodes.len()).filter(is_ready);
            let next = ready
                .clone()
                .find(|&position| !self.nodes[position].is_load())
                .or_else(|| ready.by_ref().min_by_key(waiting));
            let Some(next) = next else { break };
            is_done[next] = true;
            order.push(self.nodes[next].stmt.clone());
        }
        let mut results: Vec<_> = self.values.into_iter().collect();
        results.sort_by_key(|(var, _)| *var);
        order.extend(results.into_iter().map(|(var, (value, span))| assign(var, value, span)));
        order
    }
}
