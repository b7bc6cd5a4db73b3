//! Addresses, loads and stores.

use melior::dialect::llvm;
use melior::ir::attribute::{DictionaryAttribute, FlatSymbolRefAttribute, TypeAttribute};
use melior::ir::operation::OperationMutLike;
use melior::ir::{self, Attribute, ValueLike};

use super::builder::{Named, result_of};
use super::{Builder, Value, functions, operations};
use crate::loops::{Lanes, Scalar, Type};

/// Whether an address step starts and ends within one object: LLVM's `inbounds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    Inside,
    Anywhere,
}

/// What LLVM is told about one access.
#[derive(Clone, Copy)]
pub struct MemoryFacts<'c> {
    pub align: i64,
    /// Whether it bypasses the caches.
    pub streams: bool,
    pub alias_tag: Option<Attribute<'c>>,
    pub access_groups: Option<Attribute<'c>>,
}

impl<'c> MemoryFacts<'c> {
    pub fn aligned(align: i64) -> Self {
        Self { align, streams: false, alias_tag: None, access_groups: None }
    }

    fn metadata(&self) -> impl Iterator<Item = Named<'c>> {
        let entries = [("tbaa", self.alias_tag), ("access_groups", self.access_groups)];
        entries.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

impl<'c> Builder<'c> {
    pub fn address_of(&self, symbol: &str) -> Value<'c> {
        let symbol = FlatSymbolRefAttribute::new(self.context, symbol).into();
        self.constant("llvm.mlir.addressof", self.ty(Scalar::Ptr), &[("global_name", symbol)])
    }

    pub fn stack(&self, bytes: u64, align: u32) -> Value<'c> {
        let element = TypeAttribute::new(self.bytes_type(bytes)).into();
        let attributes = [("elem_type", element), ("alignment", self.number(align.max(1).into()))];
        let operation = self.start("llvm.alloca", &[self.index(1)], &attributes);
        result_of(self.finish(operation.add_results(&[self.ty(Scalar::Ptr)])))
    }

    /// `pointer + bytes`. Either may be a vector, unless the step is `Bounds::Inside`.
    pub fn offset(&self, pointer: Value<'c>, bytes: Value<'c>, bounds: Bounds) -> Value<'c> {
        if bounds == Bounds::Anywhere {
            return self.step(pointer, bytes, self.ty(Scalar::I8));
        }
        let template = functions(&self.template).flat_map(operations).next().expect("the template has a step");
        let mut step: ir::Operation<'c> = (*template).clone();
        step.set_operands(&[pointer, bytes]);
        step.set_location(self.location());
        result_of(self.insert(step))
    }

    /// `pointer + index·scale`, where an index narrower than `i64` is sign-extended first.
    pub fn scaled_offset(&self, pointer: Value<'c>, index: Value<'c>, scale: u32) -> Value<'c> {
        self.step(pointer, index, self.bytes_type(scale.into()))
    }

    fn step(&self, pointer: Value<'c>, index: Value<'c>, element: ir::Type<'c>) -> Value<'c> {
        let lanes =
            [pointer, index].map(|value| self.type_of(value).lanes).into_iter().find(|lanes| *lanes != Lanes::ONE);
        let is_an_operand = self.numbers(&[i32::MIN]);
        let attributes = [("elem_type", TypeAttribute::new(element).into()), ("rawConstantIndices", is_an_operand)];
        let result = self.ty(Scalar::Ptr.with(lanes.unwrap_or(Lanes::ONE)));
        self.pure("llvm.getelementptr", &[pointer, index], result, &attributes)
    }

    pub fn load(&self, ty: impl Into<Type>, address: Value<'c>, facts: MemoryFacts<'c>) -> Value<'c> {
        result_of(self.finish(self.start("llvm.load", &[address], &self.plain(facts)).add_results(&[self.ty(ty)])))
    }

    pub fn store(&self, value: Value<'c>, address: Value<'c>, facts: MemoryFacts<'c>) {
        self.finish(self.start("llvm.store", &[value, address], &self.plain(facts)));
    }

    /// Atomically stores `new` if the memory holds `old`, and gives what it held.
    pub fn compare_and_swap(&self, address: Value<'c>, old: Value<'c>, new: Value<'c>) -> Value<'c> {
        let sequentially_consistent = self.number(7);
        let orderings = ["success_ordering", "failure_ordering"].map(|name| (name, sequentially_consistent));
        let pair = llvm::r#type::r#struct(self.context, &[old.r#type(), self.ty(Scalar::Bool)], false);
        let swap = self.finish(self.start("llvm.cmpxchg", &[address, old, new], &orderings).add_results(&[pair]));
        self.pure("llvm.extractvalue", &[result_of(swap)], old.r#type(), &[self.position(0)])
    }

    /// Calls one of LLVM's masked memory intrinsics, which must be declared. Unlike the operations that stand for them,
    /// a call can carry alias tags and access groups.
    pub fn masked_access(
        &self,
        intrinsic: &str,
        operands: &[Value<'c>],
        address: usize,
        result: Option<Type>,
        facts: MemoryFacts<'c>,
    ) -> Option<Value<'c>> {
        let aligned = |position| {
            let entries = (position == address).then(|| ("llvm.align", self.number(facts.align)));
            DictionaryAttribute::new(self.context, &self.identified(entries.as_slice())).into()
        };
        let mut attributes = Vec::from_iter(self.call_layout(operands).into_iter().chain(facts.metadata()));
        attributes.push(("callee", FlatSymbolRefAttribute::new(self.context, intrinsic).into()));
        attributes.push(("arg_attrs", self.list(&Vec::from_iter((0..operands.len()).map(aligned)))));
        let call = self.start("llvm.call", operands, &attributes).add_results(result.map(|ty| self.ty(ty)).as_slice());
        let call = self.finish(call);
        result.map(|_| result_of(call))
    }

    fn plain(&self, facts: MemoryFacts<'c>) -> Vec<Named<'c>> {
        let streams = facts.streams.then(|| ("nontemporal", self.unit()));
        facts.metadata().chain([("alignment", self.number(facts.align))]).chain(streams).collect()
    }
}
