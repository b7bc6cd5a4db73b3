//! Liveness of a procedure's local variables.
//!
//! A counter or temporary that is passed to a nest must hold its last value afterwards, and that bars most
//! reorderings. One that is dead afterwards becomes the nest's own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::callees::is_global;
use crate::Span;
use crate::typed::{
    Call, Expr, ExprKind, Indirection, Label, Linkage, LoopControl, LoopId, ProcId, Program, Stmt, StmtKind, Storage,
    Type, VarId, Variable,
};

type Node = usize;

/// Stands for a jump whose target is not known: every variable is live there.
const ANYWHERE: Node = 0;
const END: Node = 1;
const START: Node = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Label(Label),
    Exit(LoopId),
    Cycle(LoopId),
}

/// What a procedure's local variables hold when it starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Locals {
    Undefined,
    /// A flag such as `-finit-local-zero` or `-fno-automatic` gives them values, in the host's code alone.
    Defined,
}

/// A graph with a node for each statement, numbered in source order.
pub struct Flow<'a> {
    program: &'a Program,
    procedure: ProcId,
    locals: Locals,
    /// The OpenMP constructs.
    threaded: HashSet<Span>,
    successors: Vec<Vec<Node>>,
    predecessors: Vec<Vec<Node>>,
    nodes: HashMap<*const Stmt, Range<Node>>,
    targets: HashMap<Target, Node>,
    jumps: Vec<(Node, Target)>,
    reads: HashMap<VarId, Vec<Node>>,
    /// The variable that a node overwrites whole.
    kills: HashMap<Node, VarId>,
    /// The first and last node that name a variable.
    extents: HashMap<VarId, (Node, Node)>,
    /// Variables whose address other code may have kept, as a persistent MPI request does.
    escaped: HashSet<VarId>,
    associated: HashSet<VarId>,
    counters: HashSet<VarId>,
    live: HashMap<VarId, HashSet<Node>>,
    /// Whether an array assignment at the node being added may leave some elements as they are.
    masked: bool,
}

/// What the code around a nest needs of a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// Nothing.
    Inside,
    /// The nest reads the value that it is given, and nothing reads what the nest leaves.
    FlowsIn,
    Outlives,
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program, procedure: ProcId, locals: Locals, threaded: HashSet<Span>) -> Self {
        let mut flow = Self {
            program,
            procedure,
            locals,
            threaded,
            successors: vec![Vec::new(); 2],
            predecessors: Vec::new(),
            nodes: HashMap::new(),
            targets: HashMap::new(),
            jumps: Vec::new(),
            reads: HashMap::new(),
            kills: HashMap::new(),
            extents: HashMap::new(),
            escaped: HashSet::new(),
            associated: HashSet::new(),
            counters: HashSet::new(),
            live: HashMap::new(),
            masked: false,
        };
        let last = flow.add_block(program[procedure].body.as_ref().map_or(&[], |body| &body.statements), END);
        last.into_iter().for_each(|last| flow.successors[last].push(END));
        for (from, target) in std::mem::take(&mut flow.jumps) {
            flow.successors[from].push(flow.targets.get(&target).copied().unwrap_or(ANYWHERE));
        }
        flow.predecessors = vec![Vec::new(); flow.successors.len()];
        for (from, successors) in flow.successors.iter().enumerate() {
            successors.iter().for_each(|&to| flow.predecessors[to].push(from));
        }
        flow
    }

    fn add_node(&mut self) -> Node {
        self.successors.push(Vec::new());
        self.successors.len() - 1
    }

    /// Adds a block that `from` leads to, and returns the node that control leaves it from.
    fn add_block(&mut self, block: &[Stmt], from: Node) -> Option<Node> {
        let mut previous = Some(self.add_node());
        if from != END {
            self.successors[from].extend(previous);
        }
        for statement in block {
            let first = self.add_node();
            if let Some(previous) = previous {
                self.successors[previous].push(first);
            }
            previous = self.add_statement(statement, first);
            self.nodes.insert(statement, first..self.successors.len());
        }
        previous
    }

    fn add_statement(&mut self, statement: &Stmt, node: Node) -> Option<Node> {
        self.add_effects(statement, node);
        let target = match &statement.kind {
            StmtKind::Goto(label) => Target::Label(*label),
            StmtKind::Exit(id) => Target::Exit(*id),
            StmtKind::Cycle(id) => Target::Cycle(*id),
            StmtKind::Return(_) => {
                self.successors[node].push(END);
                return None;
            }
            _ => return Some(self.add_construct(statement, node)),
        };
        self.jumps.push((node, target));
        None
    }

    fn add_construct(&mut self, statement: &Stmt, node: Node) -> Node {
        match &statement.kind {
            StmtKind::Label(label) => _ = self.targets.insert(Target::Label(*label), node),
            StmtKind::Call { alternate_returns: labels, .. } | StmtKind::Unsupported { jumps: labels, .. } => {
                self.jumps.extend(labels.iter().map(|&label| (node, Target::Label(label))));
            }
            StmtKind::Runtime(runtime) => {
                self.jumps.extend(runtime.jumps().into_iter().map(|label| (node, Target::Label(label))));
            }
            _ => {}
        }
        let blocks = statement.blocks();
        if blocks.is_empty() {
            return node;
        }
        // Any other construct is taken to run its blocks any number of times, in any order.
        let runs_one_block = matches!(
            statement.kind,
            StmtKind::If { .. } | StmtKind::Select { .. } | StmtKind::Block { .. } | StmtKind::Associate { .. }
        );
        let is_counted = matches!(&statement.kind, StmtKind::Loop(l) if matches!(l.control, LoopControl::Counted(_)));
        // Clauses are read once, before the threads start.
        let head = if is_counted || self.threaded.contains(&statement.span) { self.add_node() } else { node };
        if head != node {
            self.successors[node].push(head);
        }
        let outer = self.masked;
        self.masked |= !runs_one_block && !matches!(statement.kind, StmtKind::Loop(_));
        let ends: Vec<Node> = blocks.into_iter().filter_map(|block| self.add_block(block, head)).collect();
        self.masked = outer;
        let after = self.add_node();
        for end in ends {
            self.successors[end].push(if runs_one_block { after } else { head });
        }
        if !runs_one_block {
            self.successors[head].push(after);
        }
        if let StmtKind::Loop(looped) = &statement.kind {
            self.targets.extend([(Target::Exit(looped.id), after), (Target::Cycle(looped.id), head)]);
        }
        after
    }

    fn add_effects(&mut self, statement: &Stmt, node: Node) {
        let mut read = statement.expressions();
        match &statement.kind {
            StmtKind::Assign(assignment) => {
                let Some(target) = assignment.target.as_designator() else { return };
                read = target.expressions();
                read.push(&assignment.value);
                self.mention(target.base, node);
                if self.is_pointer(target.base) {
                    self.read(target.base, node);
                } else if target.path.is_empty() && (assignment.target.rank == 0 || !self.masked) {
                    self.kills.insert(node, target.base);
                }
            }
            StmtKind::PointerAssign { pointer, .. } => {
                if let Some(pointer) = pointer.as_variable() {
                    read.remove(0);
                    self.mention(pointer, node);
                    self.kills.insert(node, pointer);
                }
            }
            StmtKind::Loop(looped) => {
                if let LoopControl::Counted(range) = &looped.control {
                    self.mention(range.counter, node);
                    self.kills.insert(node, range.counter);
                    self.counters.insert(range.counter);
                }
            }
            StmtKind::Block { variables, .. } => {
                read.extend(variables.iter().flat_map(|&variable| self.program[variable].declared.expressions()));
            }
            StmtKind::Associate { names, .. } => {
                self.associated.extend(names.iter().filter_map(|(_, selector)| Some(selector.as_designator()?.base)));
            }
            StmtKind::Call { call, .. } => self.add_escapes(call),
            StmtKind::Runtime(runtime) => runtime.counters().into_iter().for_each(|counter| self.read(counter, node)),
            StmtKind::Unsupported { mentions, bodies, .. } => {
                mentions.iter().for_each(|&variable| self.read(variable, node));
                if bodies.is_empty() {
                    self.escaped.extend(mentions);
                } else if !self.threaded.contains(&statement.span) {
                    // Its header may give a variable a second name.
                    self.associated.extend(mentions);
                }
            }
            _ => {}
        }
        read.into_iter().for_each(|expression| self.add_reads(expression, node));
    }

    fn is_pointer(&self, variable: VarId) -> bool {
        self.program[variable].declared.indirection == Indirection::Pointer
    }

    fn add_reads(&mut self, expression: &Expr, node: Node) {
        expression.walk(&mut |part| match &part.kind {
            ExprKind::Designator(designator) => self.read(designator.base, node),
            ExprKind::Call(call) => self.add_escapes(call),
            _ => {}
        });
    }

    fn add_escapes(&mut self, call: &Call) {
        if !self.program[call.interface].pure {
            self.escaped
                .extend(call.arguments.iter().filter_map(|actual| Some(actual.as_ref()?.as_designator()?.base)));
        }
    }

    fn read(&mut self, variable: VarId, node: Node) {
        self.reads.entry(variable).or_default().push(node);
        self.mention(variable, node);
    }

    fn mention(&mut self, variable: VarId, node: Node) {
        self.extents.entry(variable).or_insert((node, node)).1 = node;
    }

    fn range(&self, run: &[Stmt]) -> Range<Node> {
        let nodes = |statement: &Stmt| self.nodes[&(statement as *const Stmt)].clone();
        nodes(&run[0]).start..nodes(&run[run.len() - 1]).end
    }

    /// Whether a jump from outside `run` lands in it.
    pub fn is_entered(&self, run: &[Stmt]) -> bool {
        let range = self.range(run);
        self.predecessors[range.start + 1..range.end].iter().flatten().any(|from| !range.contains(from))
    }

    pub fn lifetimes(&mut self, run: &[Stmt], variables: impl Iterator<Item = VarId>) -> HashMap<VarId, Lifetime> {
        let range = self.range(run);
        let leaving = self.successors[range.clone()].iter().flatten();
        let exits: HashSet<Node> = leaving.copied().filter(|to| !range.contains(to)).collect();
        variables.map(|variable| (variable, self.lifetime(variable, &range, &exits))).collect()
    }

    fn lifetime(&mut self, variable: VarId, range: &Range<Node>, exits: &HashSet<Node>) -> Lifetime {
        if !self.is_tracked(variable) {
            return Lifetime::Outlives;
        }
        let extent = self.extents.get(&variable);
        let is_confined = extent.is_some_and(|(first, last)| range.contains(first) && range.contains(last));
        let has_first_value = self.locals == Locals::Defined;
        let live = self.live_nodes(variable);
        if !live.is_disjoint(exits) || (has_first_value && live.contains(&START)) {
            Lifetime::Outlives
        } else if is_confined || !live.contains(&range.start) {
            Lifetime::Inside
        } else {
            Lifetime::FlowsIn
        }
    }

    /// Whether a procedure may depend on what any of `variables` that it owns holds when it starts.
    pub fn needs_first_values(program: &'a Program, procedure: ProcId, variables: &BTreeSet<VarId>) -> bool {
        let mut flow = Self::new(program, procedure, Locals::Defined, HashSet::new());
        program[procedure].result.into_iter().for_each(|result| flow.read(result, END));
        let is_own = |&id: &VarId| {
            !matches!(program[id].storage, Storage::Dummy(_) | Storage::Associate) && !is_global(program, id)
        };
        variables.iter().copied().filter(is_own).any(|id| {
            let Variable { captured, declared, storage, .. } = &program[id];
            *captured
                || matches!(storage, Storage::Group { .. })
                || declared.indirection != Indirection::Direct
                || flow.live_nodes(id).contains(&START)
        })
    }

    /// Whether every access to the variable is one that the graph shows.
    fn is_tracked(&self, id: VarId) -> bool {
        let variable = &self.program[id];
        let is_main = self.program[self.procedure].linkage == Linkage::Main;
        let is_local = variable.storage == Storage::Local || (is_main && variable.storage == Storage::Saved);
        let has_other_names = variable.target || variable.captured || self.associated.contains(&id);
        let may_be_kept = self.escaped.contains(&id) && !self.counters.contains(&id);
        let declared = &variable.declared;
        let is_plain = declared.indirection == Indirection::Direct
            && (declared.ty.is_numeric() || matches!(declared.ty, Type::Logical(_)))
            && !may_be_kept;
        // What is tracked of a pointer is where it points.
        let is_plain_pointer = self.is_pointer(id) && declared.length.is_none();
        is_local
            && variable.owner == Some(self.procedure)
            && variable.initial.is_empty()
            && (is_plain || is_plain_pointer)
            && !has_other_names
    }

    /// The nodes on entry to which the variable is live.
    fn live_nodes(&mut self, variable: VarId) -> &HashSet<Node> {
        self.live.entry(variable).or_insert_with(|| {
            let mut pending: Vec<Node> = self.reads.get(&variable).cloned().unwrap_or_default();
            pending.push(ANYWHERE);
            let mut live = HashSet::new();
            while let Some(node) = pending.pop() {
                if live.insert(node) {
                    pending
                        .extend(self.predecessors[node].iter().filter(|from| self.kills.get(from) != Some(&variable)));
                }
            }
            live
        })
    }
}
