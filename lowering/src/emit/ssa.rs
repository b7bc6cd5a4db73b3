//! Where variables need block arguments: at the iterated dominance frontier of their assignments, if they are live.

use fhoist_dialects::loops::{Expr, StmtKind, VarId};

use super::graph::{Exit, Graph, NodeId};

pub(super) struct Ssa {
    /// The blocks that each block immediately dominates.
    pub children: Vec<Vec<NodeId>>,
    /// The variables that each block takes as arguments.
    pub merged: Vec<Vec<VarId>>,
}

/// The blocks that assign a variable, and those that read it before any such assignment. Both are in ascending order.
#[derive(Clone, Default)]
struct Occurrences {
    assigned: Vec<NodeId>,
    read: Vec<NodeId>,
}

impl Ssa {
    pub(super) fn new(graph: &Graph, variables: usize) -> Self {
        let predecessors = graph.predecessors();
        let parents = dominators(&predecessors);
        let frontiers = frontiers(&predecessors, &parents);
        let count = graph.nodes.len();
        let mut ssa = Self { children: vec![Vec::new(); count], merged: vec![Vec::new(); count] };
        (1..count).for_each(|id| ssa.children[parents[id]].push(id));

        let (mut joins, mut live) = (Marks::new(count), Marks::new(count));
        for (Occurrences { assigned, read }, var) in occurrences(graph, variables).into_iter().zip(0..) {
            let candidates = joins.closure(assigned.iter().flat_map(|&id| &frontiers[id]), |id, next| {
                next.extend(&frontiers[id]);
            });
            if candidates.is_empty() {
                continue;
            }
            live.closure(&read, |id, next| {
                next.extend(predecessors[id].iter().filter(|before| assigned.binary_search(before).is_err()));
            });
            candidates.into_iter().filter(|&id| live.contains(id)).for_each(|id| ssa.merged[id].push(VarId(var)));
        }
        ssa
    }
}

/// A set of blocks that is emptied in constant time.
struct Marks {
    rounds: Vec<u32>,
    round: u32,
}

impl Marks {
    fn new(count: usize) -> Self {
        Self { rounds: vec![0; count], round: 0 }
    }

    fn contains(&self, id: NodeId) -> bool {
        self.rounds[id] == self.round
    }

    /// Becomes the set of the seeds and of all that `grow` adds to them, and lists it.
    fn closure<'s>(
        &mut self,
        seeds: impl IntoIterator<Item = &'s NodeId>,
        grow: impl Fn(NodeId, &mut Vec<NodeId>),
    ) -> Vec<NodeId> {
        self.round += 1;
        let (mut found, mut waiting) = (Vec::new(), Vec::from_iter(seeds.into_iter().copied()));
        while let Some(id) = waiting.pop() {
            if std::mem::replace(&mut self.rounds[id], self.round) != self.round {
                found.push(id);
                grow(id, &mut waiting);
            }
        }
        found
    }
}

fn occurrences(graph: &Graph, variables: usize) -> Vec<Occurrences> {
    let mut table = vec![Occurrences::default(); variables];
    for (id, node) in graph.nodes.iter().enumerate() {
        let assign = |table: &mut [Occurrences], var: &VarId| push_once(&mut table[var.0 as usize].assigned, id);
        let read = |table: &mut [Occurrences], expr: &Expr| {
            expr.visit(&mut |part| {
                let Some(entry) = part.as_var().map(|var| &mut table[var.0 as usize]) else { return };
                if entry.assigned.last() != Some(&id) {
                    push_once(&mut entry.read, id);
                }
            });
        };
        node.opens.iter().for_each(|inner| assign(&mut table, &inner.counter));
        for step in &node.steps {
            step.for_each_operand(&mut |operand| read(&mut table, operand));
            match &step.kind {
                StmtKind::Assign(var, _) => assign(&mut table, var),
                StmtKind::Call(call) => call.results.iter().for_each(|var| assign(&mut table, var)),
                _ => {}
            }
        }
        match node.exit {
            Exit::Branch(condition) => read(&mut table, condition),
            Exit::Enter(inner) => [&inner.start, &inner.end, &inner.step].iter().for_each(|e| read(&mut table, e)),
            Exit::Return(values) => values.iter().for_each(|value| read(&mut table, value)),
            Exit::Jump | Exit::Repeat | Exit::Unreachable => {}
        }
    }
    table
}

fn push_once(list: &mut Vec<NodeId>, id: NodeId) {
    if list.last() != Some(&id) {
        list.push(id);
    }
}

/// The immediate dominator of each block, by Cooper, Harvey and Kennedy's iteration.
fn dominators(predecessors: &[Vec<NodeId>]) -> Vec<NodeId> {
    const UNKNOWN: NodeId = NodeId::MAX;
    let mut parents = vec![UNKNOWN; predecessors.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for id in 1..parents.len() {
            // Starting from the last keeps a label with many jumps to it linear.
            let known = predecessors[id].iter().rev().copied().filter(|&before| parents[before] != UNKNOWN);
            let common = known.reduce(|mut one, mut other| {
                while one != other {
                    (one, other) = (parents[one.max(other)], one.min(other));
                }
                one
            });
            let common = common.expect("a block follows one of its predecessors");
            changed |= std::mem::replace(&mut parents[id], common) != common;
        }
    }
    parents
}

fn frontiers(predecessors: &[Vec<NodeId>], parents: &[NodeId]) -> Vec<Vec<NodeId>> {
    let mut frontiers = vec![Vec::new(); parents.len()];
    for (id, before) in predecessors.iter().enumerate() {
        for mut runner in before.iter().copied() {
            while runner != parents[id] && frontiers[runner].last() != Some(&id) {
                frontiers[runner].push(id);
                runner = parents[runner];
            }
        }
    }
    frontiers
}
