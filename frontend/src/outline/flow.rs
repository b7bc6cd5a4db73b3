//! Liveness of a procedure's local variables.
//!
//! A counter or temporary that is passed to a nest must hold its last value afterwards, and that bars most
//! reorderings. One that is dead afterwards becomes the nest's own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::callees::is_global;
use super::part::constant_size;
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
    /// But an array of more bytes is static, and old programs count on it to keep its values.
    Undefined { largest_on_stack: Option<u64> },
    /// A flag such as `-finit-local-zero` or `-fno-automatic` gives them values, in the host's code alone.
    Defined,
}

/// What only the syntax of a procedure shows.
#[derive(Default)]
pub struct Surroundings {
    /// The OpenMP constructs.
    pub threaded: HashSet<Span>,
    /// Names that are used outside its executable statements.
    pub specified: HashSet<String>,
    pub has_entries: bool,
}

/// A graph with a node for each statement, numbered in source order.
pub struct Flow<'a> {
    program: &'a Program,
    procedure: ProcId,
    locals: Locals,
    surroundings: Surroundings,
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
    pub fn new(program: &'a Program, procedure: ProcId, locals: Locals, surroundings: Surroundings) -> Self {
        let mut flow = Self {
            program,
            procedure,
            locals,
            surroundings,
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

    /// Returns the node from which control goes on to the next statement.
    fn add_statement(&mut self, statement: &Stmt, node: Node) -> Option<Node> {
        self.add_effects(statement, node);
        let labelled = |labels: &[Label]| labels.iter().map(|&label| Target::Label(label)).collect();
        let (targets, next): (Vec<Target>, _) = match &statement.kind {
            StmtKind::Goto(label) => (vec![Target::Label(*label)], None),
            StmtKind::Exit(id) => (vec![Target::Exit(*id)], None),
            StmtKind::Cycle(id) => (vec![Target::Cycle(*id)], None),
            StmtKind::Return(_) => {
                self.successors[node].push(END);
                return None;
            }
            StmtKind::Label(label) => {
                self.targets.insert(Target::Label(*label), node);
                return Some(node);
            }
            StmtKind::Call { alternate_returns, .. } => (labelled(alternate_returns), Some(node)),
            StmtKind::Runtime(runtime) => (labelled(&runtime.jumps()), Some(node)),
            StmtKind::Unsupported { jumps, .. } => (labelled(jumps), Some(self.add_construct(statement, node, false))),
            StmtKind::If { .. } | StmtKind::Select { .. } | StmtKind::Block { .. } | StmtKind::Associate { .. } => {
                return Some(self.add_construct(statement, node, true));
            }
            StmtKind::Loop(_) | StmtKind::Where(_) | StmtKind::Forall { .. } | StmtKind::OpenMp(_) => {
                return Some(self.add_construct(statement, node, false));
            }
            StmtKind::Assign(_)
            | StmtKind::PointerAssign { .. }
            | StmtKind::Allocate(_)
            | StmtKind::Deallocate { .. }
            | StmtKind::MoveAlloc { .. }
            | StmtKind::PointAt { .. } => return Some(node),
        };
        self.jumps.extend(targets.into_iter().map(|target| (node, target)));
        next
    }

    /// Unless it `runs_one_block`, it is taken to run its blocks any number of times, in any order.
    fn add_construct(&mut self, statement: &Stmt, node: Node, runs_one_block: bool) -> Node {
        let blocks = statement.blocks();
        if blocks.is_empty() {
            return node;
        }
        let is_counted = matches!(&statement.kind, StmtKind::Loop(l) if matches!(l.control, LoopControl::Counted(_)));
        // Clauses are read once, before the threads start.
        let head =
            if is_counted || self.surroundings.threaded.contains(&statement.span) { self.add_node() } else { node };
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

    /// A statement reads all that it names, except what it is known to overwrite.
    fn add_effects(&mut self, statement: &Stmt, node: Node) {
        let (mut read, mut named) = (statement.expressions(), statement.named_variables());
        match &statement.kind {
            StmtKind::Assign(assignment) if let Some(target) = assignment.target.as_designator() => {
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
                    named.clear();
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
            StmtKind::Unsupported { mentions, bodies, .. } => {
                if bodies.is_empty() {
                    self.escaped.extend(mentions);
                } else if !self.surroundings.threaded.contains(&statement.span) {
                    // Its header may give a variable a second name.
                    self.associated.extend(mentions);
                }
            }
            _ => {}
        }
        named.into_iter().for_each(|&variable| self.read(variable, node));
        read.into_iter().for_each(|expression| self.add_reads(expression, node));
    }

    fn is_pointer(&self, variable: VarId) -> bool {
        self.program[variable].declared.indirection == Indirection::Pointer
    }

    fn add_reads(&mut self, expression: &Expr, node: Node) {
        expression.walk(&mut |part| {
            part.named_variables().into_iter().for_each(|&variable| self.read(variable, node));
            if let ExprKind::Call(call) = &part.kind {
                self.add_escapes(call);
            }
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
        let has_first_value = has_first_value(self.program, variable, self.locals);
        // Liveness does not see an array defined element by element, or a pointer by ALLOCATE.
        let is_scalar = self.program[variable].declared.rank() == 0 && !self.is_pointer(variable);
        let extent = self.extents.get(&variable).filter(|_| !is_scalar);
        let is_confined = extent.is_some_and(|(first, last)| range.contains(first) && range.contains(last));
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
    pub fn needs_first_values(
        program: &'a Program,
        procedure: ProcId,
        locals: Locals,
        variables: &BTreeSet<VarId>,
    ) -> bool {
        let is_own = |&id: &VarId| {
            !matches!(program[id].storage, Storage::Dummy(_) | Storage::Associate) && !is_global(program, id)
        };
        let mut defined =
            variables.iter().copied().filter(is_own).filter(|&id| has_first_value(program, id, locals)).peekable();
        if defined.peek().is_none() {
            return false;
        }
        let mut flow = Self::new(program, procedure, locals, Surroundings::default());
        program[procedure].result.into_iter().for_each(|result| flow.read(result, END));
        defined.any(|id| {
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
        let has_other_names = variable.target
            || variable.captured
            || self.associated.contains(&id)
            || self.surroundings.specified.contains(&variable.name);
        let may_be_kept = self.escaped.contains(&id) && !self.counters.contains(&id);
        let declared = &variable.declared;
        let is_plain = declared.indirection == Indirection::Direct
            && (declared.ty.is_numeric() || matches!(declared.ty, Type::Logical(_)))
            && !may_be_kept
            // After another ENTRY, an array may have other bounds, or the values of an earlier call.
            && !(self.surroundings.has_entries && declared.rank() > 0);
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

/// Whether the host's code finds a value in the local variable when its procedure starts.
fn has_first_value(program: &Program, id: VarId, locals: Locals) -> bool {
    let Locals::Undefined { largest_on_stack } = locals else { return true };
    let Variable { declared, owner, storage, .. } = &program[id];
    let is_large = largest_on_stack.is_some_and(|limit| constant_size(declared).is_none_or(|size| size > limit));
    let is_static = |owner: ProcId| program[owner].linkage == Linkage::Main || (is_large && !program[owner].recursive);
    let is_fixed_array = declared.rank() > 0 && declared.shape.constant_bounds().is_some();
    is_fixed_array && *storage != Storage::Result && owner.is_some_and(is_static)
}
