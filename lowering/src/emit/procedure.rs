//! Emission of one procedure: its blocks, statements and counted loops.

use fhoist_dialects::fir::{
    Block, Builder, Callee, Edge, Effects, FunctionFacts, LoopMetadata, MemoryFacts, Overflow, RealFlags, Value,
    ValueId,
};
use fhoist_dialects::loops::{Call, Expr, ExprKind, Procedure, Scalar, Stmt, StmtKind, Storage, VarId};
use fhoist_frontend::Span;
use melior::ir::{Attribute, Region};
use rustc_hash::FxHashMap;

use super::Unit;
use super::counted::{OpenLoop, loop_state};
use super::debug::{self, Watch};
use super::graph::{Exit, Graph, NodeId};
use super::scratch::Scratch;
use super::ssa::Ssa;
use crate::cost::{Machine, may_spill_vectors};
use crate::dispatch::Version;
use crate::llvm::INLINED_LATE;
use crate::math::Role;
use crate::{Architecture, VectorIsa};

/// Alias tags hold within one call of a procedure, so LLVM may inline only those that have none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inlining {
    Never,
    Always,
    /// As a built-in math function's role says.
    Math(Role),
}

pub(super) struct Emitter<'a, 'c> {
    pub unit: &'a Unit<'a, 'c>,
    pub builder: &'a Builder<'c>,
    pub procedure: &'a Procedure,
    graph: &'a Graph<'a>,
    ssa: &'a Ssa,
    /// Each node's block, whose arguments are its loop's state and then its merged variables.
    pub blocks: Vec<(Block<'c>, Vec<Value<'c>>)>,
    /// Where every return leads, so that scratch objects are released in one place.
    exit: Block<'c>,
    variables: Vec<Option<Value<'c>>>,
    /// Earlier values of variables, for when emission goes back up the dominator tree.
    overwritten: Vec<(VarId, Option<Value<'c>>)>,
    pub loops: FxHashMap<NodeId, OpenLoop<'c>>,
    /// The counters whose values fit a narrower type.
    pub counter_types: FxHashMap<ValueId, Scalar>,
    /// What the current statement has computed.
    pub computed: FxHashMap<(Expr, bool), Value<'c>>,
    pub stack: Vec<Option<Value<'c>>>,
    pub scratch: Scratch<'c>,
    pub alias_tags: Vec<Option<Attribute<'c>>>,
    pub access_groups: Option<Attribute<'c>>,
    pub watch: Watch<'c>,
}

pub(super) fn emit<'a>(unit: &'a Unit<'a, '_>, procedure: &'a Procedure, inlining: Inlining) {
    let (builder, locals) = (unit.builder, &procedure.locals);
    let graph = Graph::new(procedure);
    let (mut ssa, housed) = (Ssa::new(&graph, locals.vars.len()), debug::housed(procedure, unit.options.level));
    ssa.merged.iter_mut().for_each(|merged| merged.retain(|var| !housed.contains(var)));
    unit.locate(if housed.is_empty() { procedure.span } else { Span::default() });
    let body = Region::new();
    let block = |id: NodeId| {
        let state = graph.nodes[id].opens.map(|inner| loop_state(unit, inner)).unwrap_or_default();
        let variables = if id == 0 { &procedure.parameters } else { &ssa.merged[id] };
        builder.block(&body, state.into_iter().map(Into::into).chain(variables.iter().map(|var| locals[*var].ty)))
    };
    let blocks: Vec<_> = (0..graph.nodes.len()).map(block).collect();
    let (exit, results) = builder.block(&body, procedure.signature.results.iter().copied());
    builder.enter(blocks[0].0);
    let stack = locals.objects.iter().map(|object| match object.storage {
        Storage::Stack { bytes, align } => Some(builder.stack(bytes, align)),
        _ => None,
    });
    let mut emitter = Emitter {
        unit,
        builder,
        procedure,
        graph: &graph,
        ssa: &ssa,
        blocks,
        exit,
        variables: vec![None; locals.vars.len()],
        overwritten: Vec::new(),
        loops: FxHashMap::default(),
        counter_types: FxHashMap::default(),
        computed: FxHashMap::default(),
        stack: stack.collect(),
        scratch: Scratch::new(builder, procedure),
        alias_tags: super::alias::tags(unit, procedure),
        access_groups: None,
        watch: Watch::new(builder, procedure, &housed),
    };
    emitter.clear_scalars();
    emitter.declare_variables();
    emitter.nodes();
    emitter.finish(&results);
    unit.locate_procedure(procedure);
    let facts = function_facts(unit, procedure, inlining);
    builder.define_function(unit.symbols.output, &procedure.symbol, &procedure.signature, &facts, body);
}

fn function_facts(unit: &Unit, procedure: &Procedure, inlining: Inlining) -> FunctionFacts {
    let target = &unit.options.target;
    let mut settings = Vec::from_iter(target.tune.clone().map(|cpu| ("tune-cpu", cpu)));
    if unit.version != Version::Baseline {
        settings.extend([("target-cpu", target.cpu.clone()), ("target-features", target.features.clone())]);
    }
    if target.vectors == VectorIsa::Avx512 || target.preferred_bytes.is_some() {
        settings.push(("prefer-vector-width", (8 * target.vector_bytes()).to_string()));
        // Without this, a value of two preferred vectors takes one wider register.
        settings.push(("min-legal-vector-width", "0".into()));
    }
    // Without a frame pointer LLVM aligns spills to only 16 bytes, and a wider reload then straddles cache lines. With
    // one, addresses have a register less.
    if target.architecture() == Architecture::X86_64 && may_spill_vectors(&procedure.body, &Machine::of(target)) {
        settings.push(("frame-pointer", "all".into()));
    }
    settings.extend((inlining == Inlining::Math(Role::Inlined)).then(|| (INLINED_LATE, String::new())));
    FunctionFacts {
        linkage: procedure.linkage,
        always_inline: inlining == Inlining::Always,
        is_cold: inlining == Inlining::Math(Role::Complete),
        effects: if matches!(inlining, Inlining::Math(_)) { Effects::None } else { Effects::Any },
        scalable_vectors: target.vectors == VectorIsa::Sve,
        settings,
    }
}

impl<'a, 'c> Emitter<'a, 'c> {
    /// Emits each block right after its immediate dominator has given the variables their values.
    fn nodes(&mut self) {
        let mut waiting = vec![(0, 0)];
        while let Some((id, kept)) = waiting.pop() {
            for (var, value) in self.overwritten.drain(kept..).rev() {
                self.variables[var.0 as usize] = value;
            }
            self.node(id);
            waiting.extend(self.ssa.children[id].iter().rev().map(|&child| (child, self.overwritten.len())));
        }
    }

    fn node(&mut self, id: NodeId) {
        let node = &self.graph.nodes[id];
        let (block, arguments) = self.blocks[id].clone();
        self.builder.append_to(block);
        let variables = if id == 0 { &self.procedure.parameters } else { &self.ssa.merged[id] };
        variables.iter().rev().zip(arguments.iter().rev()).for_each(|(var, value)| self.assign(*var, *value));
        if let Some(inner) = node.opens {
            self.locate_statement(node.steps.first().map_or(node.exit_span, |first| first.span));
            let counter = self.builder.resize(arguments[0], Scalar::I64, Overflow::Never);
            self.counter_types.extend(inner.hints.source_type.map(|narrow| (ValueId::of(counter), narrow)));
            self.assign(inner.counter, counter);
        }
        let groups: Vec<_> = node.parallel_loops.iter().filter_map(|top| self.loops[top].metadata.group).collect();
        self.access_groups = self.builder.access_groups(&groups);
        for step in &node.steps {
            self.locate_statement(step.span);
            self.step(step);
            self.computed = FxHashMap::default();
        }
        self.locate_statement(node.exit_span);
        self.leave(node.exit, &node.successors);
        self.computed = FxHashMap::default();
    }

    fn assign(&mut self, var: VarId, value: Value<'c>) {
        self.publish(var, value);
        self.overwritten.push((var, self.variables[var.0 as usize].replace(value)));
    }

    pub(super) fn read(&self, var: VarId) -> Value<'c> {
        let ty = self.procedure.locals[var].ty;
        match self.watch.slots.get(&var) {
            Some(slot) => self.builder.load(ty, *slot, MemoryFacts::aligned(ty.bytes())),
            None => self.variables[var.0 as usize].unwrap_or_else(|| self.builder.zero(ty)),
        }
    }

    fn step(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(var, value) => {
                let value = self.value(value);
                self.assign(*var, value);
            }
            StmtKind::Store(access, value) => self.store(access, value),
            StmtKind::Prefetch(access) => self.prefetch(access),
            StmtKind::StoreFence => self.store_fence(),
            StmtKind::Call(call) => self.call(call),
            StmtKind::Reserve(object, bytes) => self.reserve(*object, bytes, stmt.span),
            StmtKind::Release(object) => self.release(*object),
            _ => unreachable!("a statement that branches ends its block"),
        }
    }

    fn call(&mut self, call: &Call) {
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.value(argument)).collect();
        let callee = match call.callee.kind() {
            // As in C compilers, this family is built in and no library defines it.
            ExprKind::Procedure(symbol) if symbol.starts_with("__sync_val_compare_and_swap_") => {
                let seen = self.builder.compare_and_swap(arguments[0], arguments[1], arguments[2]);
                return self.assign(call.results[0], seen);
            }
            ExprKind::Procedure(symbol) => self.unit.symbols.callee(symbol, &call.signature, Effects::Any),
            _ => Callee::Pointer(self.value(&call.callee)),
        };
        let results = self.builder.call(callee, &call.signature, &arguments, RealFlags::Strict);
        call.results.iter().zip(results).for_each(|(var, value)| self.assign(*var, value));
    }

    fn leave(&mut self, exit: Exit, successors: &[NodeId]) {
        match exit {
            Exit::Jump => self.builder.jump(&self.edge(successors[0], &[])),
            Exit::Branch(condition) => {
                let condition = self.value(condition);
                self.branch(condition, successors, &[], None);
            }
            Exit::Enter(inner) => self.enter(inner, successors),
            Exit::Repeat => self.repeat(successors),
            Exit::Return(values) => {
                let arguments = values.iter().map(|value| self.value(value)).collect();
                self.builder.jump(&Edge { target: self.exit, arguments });
            }
            Exit::Unreachable => self.builder.unreachable(),
        }
    }

    fn edge(&self, target: NodeId, state: &[Value<'c>]) -> Edge<'c> {
        let variables = self.ssa.merged[target].iter().map(|var| self.read(*var));
        Edge { target: self.blocks[target].0, arguments: state.iter().copied().chain(variables).collect() }
    }

    pub(super) fn branch(
        &self,
        condition: Value<'c>,
        to: &[NodeId],
        state: &[Value<'c>],
        closes: Option<LoopMetadata<'c>>,
    ) {
        self.builder.branch(condition, &self.edge(to[0], state), &self.edge(to[1], &[]), closes);
    }

    fn finish(&mut self, results: &[Value<'c>]) {
        self.builder.append_to(self.exit);
        let Some(last) = self.graph.nodes.iter().rfind(|node| matches!(node.exit, Exit::Return(_))) else {
            // MLIR converts nothing in a block that is never reached.
            return self.builder.unreachable();
        };
        self.locate_statement(last.exit_span);
        self.release_all();
        self.builder.ret(results);
    }
}
