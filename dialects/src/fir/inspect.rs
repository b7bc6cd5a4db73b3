//! Reading and editing what has been built.

use std::iter::successors;

use melior::IrRewriter;
use melior::ir::attribute::{DenseI32ArrayAttribute, IntegerAttribute};
use melior::ir::operation::{OperationLike, OperationMutLike, OperationResult};
use melior::ir::{BlockLike, Module, RegionLike, ValueLike};

use super::arithmetic::NO_SIGNED_WRAP;
use super::builder::result_of;
use super::{Arithmetic, Block, Builder, Operation, Overflow, Value, raw};

/// How an integer comes about, as far as subscripts care.
#[derive(Clone, Copy)]
pub enum Definition<'c> {
    Constant(i64),
    /// An addition, a subtraction or a multiplication.
    Arithmetic(Arithmetic, Value<'c>, Value<'c>, Overflow),
    /// The sign extension of a narrower value.
    Extension(Value<'c>),
    Truncation(Value<'c>, Overflow),
    Splat(Value<'c>),
    Other,
}

/// The entry block of each function that has a body.
pub fn functions<'c>(module: &Module<'c>) -> impl Iterator<Item = Block<'c>> + use<'c> {
    let first: Option<Operation<'c>> = (*module.body()).first_operation();
    let symbols = successors(first, |symbol| symbol.next_in_block());
    symbols.filter(|symbol| is_named(*symbol, "llvm.func")).filter_map(|symbol| symbol.first_region()?.first_block())
}

/// This block and those after it.
pub fn blocks(first: Block) -> impl Iterator<Item = Block> {
    successors(Some(first), |block| block.next_in_region())
}

pub fn operations(block: Block) -> impl Iterator<Item = Operation> {
    successors(block.first_operation(), |operation| operation.next_in_block())
}

pub(super) fn producer(value: Value) -> Option<Operation> {
    // Asking first is much faster: a failed conversion prints the value into its error.
    value.is_operation_result().then(|| OperationResult::try_from(value).expect("it is a result").owner())
}

/// The block that defines the value.
pub(super) fn home(value: Value) -> Option<Block> {
    producer(value).map_or_else(|| raw::argument_owner(value), |operation| operation.block())
}

fn with_name<T>(operation: Operation, f: impl FnOnce(&str) -> T) -> T {
    f(operation.name().as_string_ref().as_str().unwrap_or_default())
}

pub(super) fn is_named(operation: Operation, name: &str) -> bool {
    with_name(operation, |own| own == name)
}

pub(super) fn integer_attribute(operation: Operation, name: &str) -> i64 {
    let attribute = operation.attribute(name).ok().and_then(|attribute| IntegerAttribute::try_from(attribute).ok());
    attribute.expect("the operation has this integer attribute").value()
}

impl<'c> Builder<'c> {
    /// `value` is an integer or a vector of them.
    pub fn definition(&self, value: Value<'c>) -> Definition<'c> {
        let Some(operation) = producer(value) else { return Definition::Other };
        let operand = |index| operation.operand(index).expect("the operation is well formed");
        let overflow = || {
            let flags = operation.attribute("overflowFlags");
            if flags.is_ok_and(|flags| flags == self.parsed(NO_SIGNED_WRAP)) {
                Overflow::Never
            } else {
                Overflow::Wraps
            }
        };
        let arithmetic = |kind| Definition::Arithmetic(kind, operand(0), operand(1), overflow());
        with_name(operation, |name| match name {
            "arith.constant" => Definition::Constant(integer_attribute(operation, "value")),
            "arith.addi" => arithmetic(Arithmetic::Add),
            "arith.subi" => arithmetic(Arithmetic::Sub),
            "arith.muli" => arithmetic(Arithmetic::Mul),
            "arith.extsi" => Definition::Extension(operand(0)),
            "arith.trunci" => Definition::Truncation(operand(0), overflow()),
            "llvm.shufflevector" => self.splatted(operation).map_or(Definition::Other, Definition::Splat),
            _ => Definition::Other,
        })
    }

    pub fn as_constant(&self, value: Value<'c>) -> Option<i64> {
        if let Definition::Constant(number) = self.definition(value) { Some(number) } else { None }
    }

    fn splatted(&self, shuffle: Operation<'c>) -> Option<Value<'c>> {
        let insertion = producer(shuffle.operand(0).ok()?).filter(|op| is_named(*op, "llvm.insertelement"))?;
        let picks = DenseI32ArrayAttribute::try_from(shuffle.attribute("mask").ok()?).ok()?;
        let takes_first = (0..picks.len()).all(|lane| picks.element(lane).is_ok_and(|pick| pick == 0));
        insertion
            .operand(1)
            .ok()
            .filter(|_| takes_first && insertion.operand(2).ok().and_then(|lane| self.as_constant(lane)) == Some(0))
    }

    /// Whether the operation may give another result when it runs again with the same operands. A plain load is taken
    /// not to, as LLVM can often hoist it.
    pub fn is_call(&self, operation: Operation<'c>) -> bool {
        is_named(operation, "llvm.call")
    }

    /// Makes the users of the operation's result use `value`.
    pub fn replace_result(&self, operation: Operation<'c>, value: Value<'c>) {
        IrRewriter::new(self.context).as_rewriter_base().replace_all_uses_with(result_of(operation), value);
    }

    /// Erases the `fir` and `arith` operations of a function that nothing uses. Blocks follow their dominators.
    pub fn erase_unused(&self, entry: Block<'c>) {
        let rewriter = IrRewriter::new(self.context);
        for operation in blocks(entry).flat_map(operations).collect::<Vec<_>>().into_iter().rev() {
            let is_pure = with_name(operation, |name| name.starts_with("fir.") || name.starts_with("arith."));
            if is_pure && raw::is_unused(result_of(operation)) {
                rewriter.as_rewriter_base().erase_op(operation);
            }
        }
    }

    /// Takes `nsw` off every operation of a function.
    pub fn forget_overflow_flags(&self, entry: Block<'c>) {
        for block in blocks(entry) {
            for mut operation in successors(block.first_operation_mut(), |operation| operation.next_in_block_mut()) {
                if operation.has_attribute("overflowFlags") {
                    operation.set_attribute("overflowFlags", self.parsed("#arith.overflow<none>"));
                }
            }
        }
    }
}
