//! The call graph.

use std::rc::Rc;

use fhoist_dialects::loops::{Call, Expr, ExprKind, Linkage, Module, Procedure, visit_exprs};
use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// Procedures are named by their positions in the module.
pub struct Graph {
    by_symbol: FxHashMap<Rc<str>, usize>,
    /// Callees before their callers.
    pub bottom_up: Vec<usize>,
    recursive: Vec<bool>,
}

impl Graph {
    /// A procedure that names another counts as its caller.
    pub fn of(module: &Module) -> Self {
        // The linker may choose another definition of a weak symbol.
        let known = module.procedures.iter().enumerate().filter(|(_, procedure)| procedure.linkage != Linkage::Weak);
        let by_symbol: FxHashMap<_, _> = known.map(|(index, procedure)| (procedure.symbol.clone(), index)).collect();
        let mut edges = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = module.procedures.iter().map(|_| edges.add_node(())).collect();
        for (procedure, &caller) in module.procedures.iter().zip(&nodes) {
            let callees = named_procedures(procedure).into_iter().filter_map(|symbol| by_symbol.get(&symbol));
            edges.extend_with_edges(callees.map(|&callee| (caller, nodes[callee])));
        }
        let (mut bottom_up, mut recursive) = (Vec::new(), vec![false; nodes.len()]);
        for cycle in tarjan_scc(&edges) {
            for &node in &cycle {
                recursive[node.index()] = cycle.len() > 1 || edges.contains_edge(node, node);
                bottom_up.push(node.index());
            }
        }
        Self { by_symbol, bottom_up, recursive }
    }

    pub fn find(&self, code: &Expr) -> Option<usize> {
        let ExprKind::Procedure(symbol) = code.kind() else { return None };
        self.by_symbol.get(symbol).copied()
    }

    pub fn is_recursive(&self, procedure: usize) -> bool {
        self.recursive.get(procedure).is_some_and(|recursive| *recursive)
    }
}

/// The symbols of the procedures that it calls or passes on, in order and each once.
pub fn named_procedures(procedure: &Procedure) -> Vec<Rc<str>> {
    let mut symbols = Vec::new();
    visit_exprs(&procedure.body, &mut |expr| {
        if let ExprKind::Procedure(symbol) = expr.kind() {
            symbols.push(symbol.clone());
        }
    });
    symbols.sort();
    symbols.dedup();
    symbols
}

/// Whether the call passes what the procedure takes. Old code does not always.
pub fn agrees(call: &Call, callee: &Procedure) -> bool {
    let taken = callee.signature.parameters.iter().map(|parameter| parameter.ty);
    taken.eq(call.arguments.iter().map(Expr::ty)) && callee.signature.results == call.signature.results
}
