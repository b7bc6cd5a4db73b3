//! A procedure's statements as a graph of basic blocks.

use fhoist_dialects::loops::{Expr, LabelId, Loop, Procedure, Stmt, StmtKind};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

pub(super) type NodeId = usize;

/// The reachable blocks, each after its dominators. The first is the entry, and a loop's blocks precede its exit.
pub(super) struct Graph<'p> {
    pub nodes: Vec<Node<'p>>,
}

#[derive(Default)]
pub(super) struct Node<'p> {
    /// The counted loop whose iterations start here.
    pub opens: Option<&'p Loop>,
    /// The first blocks of the parallel loops around this one.
    pub parallel_loops: Vec<NodeId>,
    /// Statements that do not branch.
    pub steps: Vec<&'p Stmt>,
    pub exit: Exit<'p>,
    pub successors: Vec<NodeId>,
    pub exit_span: Span,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Exit<'p> {
    Jump,
    /// To the first successor if the condition holds, else to the second.
    Branch(&'p Expr),
    /// To the first iteration of a loop, or past the loop.
    Enter(&'p Loop),
    /// To the next iteration of a loop, or past the loop.
    Repeat,
    Return(&'p [Expr]),
    #[default]
    Unreachable,
}

impl<'p> Graph<'p> {
    pub(super) fn new(procedure: &'p Procedure) -> Self {
        let mut flattener = Flattener::default();
        flattener.current = flattener.node();
        flattener.list(&procedure.body);
        Self { nodes: in_reverse_postorder(flattener.nodes) }
    }

    /// Each list is in ascending order.
    pub(super) fn predecessors(&self) -> Vec<Vec<NodeId>> {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            node.successors.iter().for_each(|&successor| predecessors[successor].push(id));
        }
        predecessors
    }
}

#[derive(Default)]
struct Flattener<'p> {
    nodes: Vec<Node<'p>>,
    current: NodeId,
    /// The blocks of each label in the enclosing lists, innermost last.
    labels: FxHashMap<LabelId, Vec<NodeId>>,
    parallel_loops: Vec<NodeId>,
}

impl<'p> Flattener<'p> {
    fn node(&mut self) -> NodeId {
        self.nodes.push(Node { parallel_loops: self.parallel_loops.clone(), ..Node::default() });
        self.nodes.len() - 1
    }

    /// Ends the current block, and goes on in `next`.
    fn close(&mut self, exit: Exit<'p>, successors: &[NodeId], span: Span, next: NodeId) {
        let node = &mut self.nodes[self.current];
        (node.exit, node.successors, node.exit_span) = (exit, successors.to_vec(), span);
        self.current = next;
    }

    /// Ends the current block where control cannot go on to the next statement.
    fn leave(&mut self, exit: Exit<'p>, successors: &[NodeId], span: Span) {
        let dead = self.node();
        self.close(exit, successors, span, dead);
    }

    fn list(&mut self, stmts: &'p [Stmt]) {
        let held = || stmts.iter().filter_map(Stmt::as_label);
        for label in held() {
            let node = self.node();
            self.labels.entry(label).or_default().push(node);
        }
        stmts.iter().for_each(|stmt| self.stmt(stmt));
        for label in held() {
            self.labels.entry(label).or_default().pop();
        }
    }

    fn target(&self, label: LabelId) -> NodeId {
        *self.labels.get(&label).and_then(|nodes| nodes.last()).expect("an enclosing list holds the label")
    }

    fn stmt(&mut self, stmt: &'p Stmt) {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::If { condition, then, otherwise } => {
                let (first, after) = (self.node(), self.node());
                let second = if otherwise.is_empty() { after } else { self.node() };
                self.close(Exit::Branch(condition), &[first, second], span, first);
                self.arm(then, after, span, second);
                if !otherwise.is_empty() {
                    self.arm(otherwise, after, span, after);
                }
            }
            StmtKind::While { head, condition, body } => {
                let (top, inside, after) = (self.node(), self.node(), self.node());
                self.close(Exit::Jump, &[top], span, top);
                self.list(head);
                self.close(Exit::Branch(condition), &[inside, after], span, inside);
                self.list(body);
                self.close(Exit::Jump, &[top], span, after);
            }
            StmtKind::Loop(inner) => self.counted(inner, span),
            StmtKind::Label(label) => self.close(Exit::Jump, &[self.target(*label)], span, self.target(*label)),
            StmtKind::Goto(label) => self.leave(Exit::Jump, &[self.target(*label)], span),
            StmtKind::Return(values) => self.leave(Exit::Return(values), &[], span),
            StmtKind::Unreachable => self.leave(Exit::Unreachable, &[], span),
            _ => self.nodes[self.current].steps.push(stmt),
        }
    }

    fn arm(&mut self, stmts: &'p [Stmt], after: NodeId, span: Span, next: NodeId) {
        self.list(stmts);
        self.close(Exit::Jump, &[after], stmts.last().map_or(span, |last| last.span), next);
    }

    fn counted(&mut self, inner: &'p Loop, span: Span) {
        let (after, depth) = (self.node(), self.parallel_loops.len());
        self.parallel_loops.extend(inner.hints.parallel.then_some(self.nodes.len()));
        let top = self.node();
        self.nodes[top].opens = Some(inner);
        self.close(Exit::Enter(inner), &[top, after], span, top);
        self.list(&inner.body);
        self.close(Exit::Repeat, &[top, after], span, after);
        self.parallel_loops.truncate(depth);
    }
}

fn in_reverse_postorder(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut seen = vec![false; nodes.len()];
    let (mut order, mut path) = (Vec::new(), vec![0]);
    while let Some(&id) = path.last() {
        seen[id] = true;
        // The last successor is finished first, so it comes last.
        match nodes[id].successors.iter().rev().find(|&&successor| !seen[successor]) {
            Some(&successor) => path.push(successor),
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    let mut position = vec![0; nodes.len()];
    order.iter().enumerate().for_each(|(new, &old)| position[old] = new);
    let renumber = |old: NodeId| {
        let mut node = std::mem::take(&mut nodes[old]);
        node.successors.iter_mut().chain(&mut node.parallel_loops).for_each(|id| *id = position[*id]);
        node
    };
    order.into_iter().map(renumber).collect()
}
