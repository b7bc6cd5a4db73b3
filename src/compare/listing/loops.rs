//! The natural loops of a function.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Block, Function, Instruction};

#[derive(Debug)]
pub struct Loop<'a> {
    pub function: &'a Function,
    header: usize,
    /// The blocks that are in no deeper loop, in the listing's order from the header on.
    blocks: Vec<usize>,
    /// Likewise for all the loops around it.
    outer_blocks: Vec<usize>,
    /// The blocks that every path to the header goes through.
    dominators: Vec<usize>,
    pub is_innermost: bool,
}

impl<'a> Loop<'a> {
    pub fn find_all(functions: &'a [Function]) -> Vec<Self> {
        functions.iter().flat_map(Self::find).collect()
    }

    fn find(function: &'a Function) -> Vec<Self> {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = function.blocks.iter().map(|_| graph.add_node(())).collect();
        for (from, successors) in function.edges().into_iter().enumerate() {
            graph.extend_with_edges(successors.into_iter().map(|to| (nodes[from], nodes[to])));
        }
        let dominators = simple_fast(&graph, nodes[0]);

        let mut extents: Vec<_> = extents(&graph, &dominators).into_iter().collect();
        extents.sort_by_key(|(_, blocks)| std::cmp::Reverse(blocks.len()));
        let mut owners = vec![None; nodes.len()];
        let mut parents = Vec::new();
        for (index, (header, blocks)) in extents.iter().enumerate() {
            parents.push(owners[*header]);
            blocks.iter().for_each(|&block| owners[block] = Some(index));
        }
        let owners = &owners;
        let own = |index: usize| extents[index].1.iter().copied().filter(move |&block| owners[block] == Some(index));

        let describe = |(index, (header, extent)): (usize, &(usize, BTreeSet<usize>))| {
            let mut blocks: Vec<_> = own(index).collect();
            blocks.sort_by_key(|block| block < header);
            let around = std::iter::successors(parents[index], |&parent| parents[parent]);
            Self {
                function,
                header: *header,
                is_innermost: blocks.len() == extent.len(),
                blocks,
                outer_blocks: around.flat_map(own).collect(),
                dominators: dominators.dominators(nodes[*header]).into_iter().flatten().map(NodeIndex::index).collect(),
            }
        };
        extents.iter().enumerate().map(describe).collect()
    }

    pub fn header(&self) -> &'a Block {
        &self.function.blocks[self.header]
    }

    pub fn blocks(&self) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().map(|&block| &self.function.blocks[block])
    }

    pub fn instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.blocks().flat_map(|block| &block.instructions)
    }

    /// The instructions of the loops around it, without those of their other inner loops.
    pub fn outer_instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.outer_blocks.iter().flat_map(|&block| &self.function.blocks[block].instructions)
    }

    pub fn is_inside(&self, other: &Self) -> bool {
        std::ptr::eq(self.function, other.function) && self.outer_blocks.contains(&other.header)
    }

    /// The branches that start another iteration.
    pub fn back_edges(&self) -> impl Iterator<Item = &'a Instruction> {
        let latches = self.blocks().filter(|block| block.successors.contains(&self.header().label));
        latches.filter_map(|block| block.instructions.last())
    }

    /// The names of its blocks and of those that lead to it, which code generation mostly keeps.
    pub fn landmarks(&self) -> BTreeSet<&'a str> {
        let blocks = self.blocks.iter().chain(&self.dominators);
        blocks.filter_map(|&block| self.function.blocks[block].name.as_deref()).collect()
    }
}

/// All the blocks of each loop, by header.
fn extents(graph: &DiGraph<(), ()>, dominators: &Dominators<NodeIndex>) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut extents = BTreeMap::new();
    for latch in graph.node_indices() {
        for header in graph.neighbors(latch) {
            if !dominators.dominators(latch).is_some_and(|mut chain| chain.any(|block| block == header)) {
                continue;
            }
            let extent = extents.entry(header.index()).or_insert_with(|| BTreeSet::from([header.index()]));
            let mut pending = vec![latch];
            while let Some(block) = pending.pop() {
                if extent.insert(block.index()) {
                    pending.extend(graph.neighbors_directed(block, petgraph::Incoming));
                }
            }
        }
    }
    extents
}
