//! Strength reduction that keeps the addresses which the lowering of offsets has chosen.
//!
//! LLVM's own takes each address apart again, and gives every inner loop its own copy of each row address in all the
//! loops around it. On x86-64, where `row + index·scale + constant` is one operand, it is replaced by the little that
//! is left to do. On AArch64 it has addressing modes to choose, and only the rows are hidden from it.
#![deny(unsafe_code)]

use llvm_sys::LLVMIntPredicate::{LLVMIntEQ, LLVMIntNE};
use llvm_sys::LLVMOpcode::{LLVMAdd, LLVMGetElementPtr, LLVMMul, LLVMPHI};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Module;
use super::ir::{Block, Editor, Value};

/// A `freeze` is opaque to LLVM's strength reduction, and costs no instruction.
pub(crate) fn seal_rows(module: &mut Module) {
    let editor = Editor::new(module);
    for step in editor.functions().concat().into_iter().flat_map(Block::instructions) {
        if variable_step(step) == Some(step)
            && let Some(row) = variable_step(step.operands()[0])
            && row.block() != step.block()
        {
            editor.freeze(row);
        }
    }
}

/// The last address step by a variable amount, if only steps by constants lead from it to `address`.
fn variable_step(address: Value) -> Option<Value> {
    let operands = address.is(LLVMGetElementPtr).then(|| address.operands())?;
    if operands[1..].iter().all(|index| index.is_constant()) { variable_step(operands[0]) } else { Some(address) }
}

/// In each innermost loop, turns the products of a counter into sums, and tests the counter after it is advanced, so
/// that the test can fuse with the branch.
pub(crate) fn reduce_strength(module: &mut Module) {
    let editor = Editor::new(module);
    for blocks in editor.functions() {
        let mut predecessors = FxHashMap::<_, Vec<_>>::default();
        for block in &blocks {
            block
                .successors()
                .into_iter()
                .for_each(|successor| predecessors.entry(successor).or_default().push(*block));
        }
        let phis =
            blocks.iter().flat_map(|block| block.instructions().into_iter().take_while(|first| first.is(LLVMPHI)));
        let counters: Vec<_> = phis.filter_map(Counter::of).collect();
        let headers: FxHashSet<_> = counters.iter().map(|counter| counter.header).collect();
        for counter in counters {
            if let Some(body) = counter.innermost_body(&predecessors, &headers) {
                InnerLoop { editor: &editor, counter, body }.reduce();
            }
        }
    }
}

/// `phi` is `start` on coming from `entry`, and `next = phi + step` on coming from `latch`.
#[derive(Clone, Copy)]
struct Counter<'m> {
    phi: Value<'m>,
    start: Value<'m>,
    step: Value<'m>,
    next: Value<'m>,
    header: Block<'m>,
    entry: Block<'m>,
    latch: Block<'m>,
}

impl<'m> Counter<'m> {
    fn of(phi: Value<'m>) -> Option<Self> {
        let [one, other] = phi.incoming()[..] else { return None };
        [(one, other), (other, one)].into_iter().find_map(|((start, entry), (next, latch))| {
            let step = partner(next, phi).filter(|_| next.is(LLVMAdd) && phi.is_i64())?;
            Some(Self { phi, start, step, next, header: phi.block()?, entry, latch })
        })
    }

    /// The header dominates the latch, which uses its phi; so walking back from the latch stays within the loop.
    fn innermost_body(
        &self,
        predecessors: &FxHashMap<Block<'m>, Vec<Block<'m>>>,
        headers: &FxHashSet<Block<'m>>,
    ) -> Option<FxHashSet<Block<'m>>> {
        let (mut body, mut waiting) = (FxHashSet::from_iter([self.header]), vec![self.latch]);
        while let Some(block) = waiting.pop() {
            if body.insert(block) {
                waiting.extend(predecessors.get(&block).filter(|_| !headers.contains(&block))?);
            }
        }
        Some(body)
    }
}

/// The other operand, if `known` is one of two.
fn partner<'m>(instruction: Value<'m>, known: Value<'m>) -> Option<Value<'m>> {
    match instruction.operands()[..] {
        [first, other] | [other, first] if first == known => Some(other),
        _ => None,
    }
}

struct InnerLoop<'m> {
    editor: &'m Editor<'m>,
    counter: Counter<'m>,
    body: FxHashSet<Block<'m>>,
}

impl<'m> InnerLoop<'m> {
    fn contains(&self, value: Value<'m>) -> bool {
        value.block().is_some_and(|block| self.body.contains(&block))
    }

    /// The instructions in the loop that combine `value` with an invariant, each with that invariant.
    fn combinations(&self, value: Value<'m>) -> Vec<(Value<'m>, Value<'m>)> {
        let pairs = value.users().into_iter().filter_map(|user| Some((user, partner(user, value)?)));
        pairs.filter(|(user, other)| self.contains(*user) && !self.contains(*other)).collect()
    }

    /// Builds before the loop.
    fn ahead(&self) -> &'m Editor<'m> {
        self.editor.before(self.counter.entry.terminator())
    }

    fn reduce(&self) {
        let Counter { phi, start, step, .. } = self.counter;
        if self.contains(step) {
            return;
        }
        let mut test = None;
        for (user, invariant) in self.combinations(phi) {
            if user.is(LLVMMul) {
                self.replace_product(user, start, invariant);
            } else if user.is_sum() {
                for (product, factor) in self.combinations(user).into_iter().filter(|(user, _)| user.is(LLVMMul)) {
                    self.replace_product(product, self.ahead().binary(LLVMAdd, start, invariant), factor);
                }
            } else if self.counter.latch.terminator().operands().contains(&user) {
                test = Some((user, invariant));
            }
        }
        test.into_iter().for_each(|(test, last)| self.test_next(test, last));
    }

    /// The product is `first·factor` at first. If it only offsets one pointer, that pointer advances in its place.
    fn replace_product(&self, product: Value<'m>, first: Value<'m>, factor: Value<'m>) {
        let (editor, Counter { phi, step, entry, latch, .. }) = (self.editor, self.counter);
        let [first, stride] = [first, step].map(|value| self.ahead().binary(LLVMMul, value, factor));
        let at_end = || editor.before(latch.terminator());
        if let [(address, base)] = self.combinations(product)[..]
            && product.users() == [address]
            && editor.is_byte_step(address)
        {
            let first = (self.ahead().offset(base, first), entry);
            editor.replace(address, editor.before(phi).recurrence(first, latch, |now| at_end().offset(now, stride)));
        } else {
            let advance = |now| at_end().binary(LLVMAdd, now, stride);
            editor.replace(product, editor.before(phi).recurrence((first, entry), latch, advance));
        }
    }

    /// The counter's own sum may be poison after the last iteration, so a sum that wraps takes its place.
    fn test_next(&self, test: Value<'m>, last: Value<'m>) {
        let Counter { phi, step, next, latch, .. } = self.counter;
        if let Some(predicate @ (LLVMIntEQ | LLVMIntNE)) = test.integer_predicate()
            && next.users() == [phi]
            && test.users().len() == 1
        {
            let stop = self.ahead().binary(LLVMAdd, last, step);
            let editor = self.editor.before(latch.terminator());
            let wrapping = editor.binary(LLVMAdd, phi, step);
            editor.replace(test, editor.compare(predicate, wrapping, stop));
            editor.replace(next, wrapping);
        }
    }
}
