//! The depth of the loop with which a value varies, seen from the block that is being rewritten.
//!
//! It only orders terms, so an inexact answer costs speed and never correctness.

use fhoist_dialects::fir::{Block, BlockId, Builder, Operation, Value, ValueId, blocks};
use melior::ir::BlockLike;
use melior::ir::operation::OperationLike;
use rustc_hash::FxHashMap;

/// Blocks are known by their positions. They follow their dominators, so a branch backwards closes a loop.
pub(super) struct Depths {
    /// For a block that opens a loop, the last block that branches back to it.
    loop_ends: Vec<Option<usize>>,
    /// The blocks that open loops, in order.
    openers: Vec<usize>,
    /// The first and last blocks of the loops around the current block, outermost first.
    open_loops: Vec<(usize, usize)>,
    entered: usize,
    /// The last block that has a say in each value.
    origins: FxHashMap<ValueId, usize>,
}

impl Depths {
    pub(super) fn new(entry: Block) -> Self {
        let positions: FxHashMap<_, _> = blocks(entry).map(BlockId::of).zip(0..).collect();
        let mut loop_ends = vec![None; positions.len()];
        for (position, block) in blocks(entry).enumerate() {
            let targets = (0..block.successor_count()).filter_map(|index| block.successor(index).ok());
            for target in targets.map(|target| positions[&BlockId::of(target)]).filter(|target| *target <= position) {
                loop_ends[target] = Some(position);
            }
        }
        let openers = (0..loop_ends.len()).filter(|position| loop_ends[*position].is_some()).collect();
        Self { loop_ends, openers, open_loops: Vec::new(), entered: 0, origins: FxHashMap::default() }
    }

    /// Moves on to the next block.
    pub(super) fn enter(&mut self, block: Block) {
        let position = self.entered;
        self.entered += 1;
        self.open_loops.retain(|(_, last)| *last >= position);
        self.open_loops.extend(self.loop_ends[position].map(|last| (position, last)));
        let arguments = (0..block.argument_count()).filter_map(|index| block.argument(index).ok());
        self.origins.extend(arguments.map(|argument| (ValueId::of(argument.into()), position)));
    }

    pub(super) fn record<'c>(&mut self, builder: &Builder<'c>, operation: Operation<'c>) {
        let Some(result) = operation.results().next() else { return };
        let latest_operand = || operation.operands().map(|operand| self.origin(operand)).max().unwrap_or(0);
        let origin = if builder.is_call(operation) { self.entered - 1 } else { latest_operand() };
        self.origins.insert(ValueId::of(result.into()), origin);
    }

    /// Notes that `value` stands for the operation's result.
    pub(super) fn inherit(&mut self, operation: Operation, value: Value) {
        let origin = operation.results().next().map_or(0, |result| self.origin(result.into()));
        self.origins.entry(ValueId::of(value)).or_insert(origin);
    }

    /// Zero for a value that no loop around the current block changes.
    pub(super) fn of(&self, value: Value) -> usize {
        let origin = self.origin(value);
        self.open_loops.partition_point(|(first, _)| *first <= origin)
    }

    /// Whether the innermost loop around the current block has other loops inside it.
    pub(super) fn is_between_loops(&self) -> bool {
        self.open_loops.last().is_some_and(|(first, last)| {
            self.openers.partition_point(|opener| opener <= first)
                < self.openers.partition_point(|opener| opener <= last)
        })
    }

    fn origin(&self, value: Value) -> usize {
        self.origins.get(&ValueId::of(value)).copied().unwrap_or(0)
    }
}
