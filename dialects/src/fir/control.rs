//! Blocks, branches and calls.

use melior::dialect::llvm;
use melior::ir::attribute::{DenseI64ArrayAttribute, DictionaryAttribute, FlatSymbolRefAttribute, TypeAttribute};
use melior::ir::{self, Attribute, BlockLike, Region, RegionLike, ValueLike};

use super::builder::{Named, result_of};
use super::{Block, Builder, LoopMetadata, RealFlags, Value};
use crate::loops::{Passing, Signature, Type};

/// A successor, with the values of its arguments.
pub struct Edge<'c> {
    pub target: Block<'c>,
    pub arguments: Vec<Value<'c>>,
}

#[derive(Clone, Copy)]
pub enum Callee<'c, 's> {
    /// A function that is declared with the signature of the call.
    Symbol(&'s str),
    Pointer(Value<'c>),
}

impl<'c> Builder<'c> {
    /// Appends a block to the region, and gives its arguments.
    pub fn block(&self, region: &Region<'c>, types: impl Iterator<Item = Type>) -> (Block<'c>, Vec<Value<'c>>) {
        let block: Block<'c> = region.append_block(ir::Block::new(&[]));
        (block, types.map(|ty| block.add_argument(self.ty(ty), self.location())).collect())
    }

    pub fn jump(&self, edge: &Edge<'c>) {
        self.finish(self.start("llvm.br", &edge.arguments, &[]).add_successors(&[&edge.target]));
    }

    /// A branch that closes a loop takes that loop's metadata.
    pub fn branch(
        &self,
        condition: Value<'c>,
        then: &Edge<'c>,
        otherwise: &Edge<'c>,
        closes: Option<LoopMetadata<'c>>,
    ) {
        let groups = [&[condition][..], &then.arguments, &otherwise.arguments];
        let mut attributes = vec![("operandSegmentSizes", self.numbers(&groups.map(|group| group.len() as i32)))];
        attributes.extend(closes.map(|metadata| ("loop_annotation", metadata.annotation)));
        let branch = self.start("llvm.cond_br", &groups.concat(), &attributes);
        self.finish(branch.add_successors(&[&then.target, &otherwise.target]));
    }

    pub fn ret(&self, results: &[Value<'c>]) {
        let types: Vec<_> = results.iter().map(ValueLike::r#type).collect();
        let packed = match results {
            [] | [_] => results.first().copied(),
            _ => Some(self.structure(llvm::r#type::r#struct(self.context, &types, false), results)),
        };
        self.finish(self.start("llvm.return", packed.as_slice(), &[]));
    }

    pub fn unreachable(&self) {
        self.finish(self.start("llvm.unreachable", &[], &[]));
    }

    /// `flags` concerns a call that returns reals.
    pub fn call(
        &self,
        callee: Callee<'c, '_>,
        signature: &Signature,
        arguments: &[Value<'c>],
        flags: RealFlags,
    ) -> Vec<Value<'c>> {
        let mut attributes = Vec::from_iter(self.passing(signature).into_iter().chain([self.llvm_flags(flags)]));
        let mut operands = arguments.to_vec();
        match callee {
            Callee::Symbol(name) => attributes.push(("callee", FlatSymbolRefAttribute::new(self.context, name).into())),
            Callee::Pointer(pointer) => operands.insert(0, pointer),
        }
        attributes.extend(self.call_layout(&operands));
        let result = self.result_type(signature);
        let call = self.finish(self.start("llvm.call", &operands, &attributes).add_results(result.as_slice()));
        let field = |(ty, index): (&Type, i64)| {
            self.pure("llvm.extractvalue", &[result_of(call)], self.ty(*ty), &[self.position(index)])
        };
        match &signature.results[..] {
            [_] => vec![result_of(call)],
            fields => fields.iter().zip(0..).map(field).collect(),
        }
    }

    pub(super) fn call_layout(&self, operands: &[Value<'c>]) -> [Named<'c>; 2] {
        [("operandSegmentSizes", self.numbers(&[operands.len() as i32, 0])), ("op_bundle_sizes", self.numbers(&[]))]
    }

    pub(super) fn result_type(&self, signature: &Signature) -> Option<ir::Type<'c>> {
        let types: Vec<_> = signature.results.iter().map(|ty| self.ty(*ty)).collect();
        if types.len() > 1 { Some(llvm::r#type::r#struct(self.context, &types, false)) } else { types.first().copied() }
    }

    /// The attributes of the parameters, unless all are passed directly.
    pub(super) fn passing(&self, signature: &Signature) -> Option<Named<'c>> {
        let in_memory = |name, bytes, align: u32| {
            vec![(name, TypeAttribute::new(self.bytes_type(bytes)).into()), ("llvm.align", self.number(align.into()))]
        };
        let attributes = |passing| -> Attribute<'c> {
            let entries = match passing {
                Passing::Direct => Vec::new(),
                Passing::SignExtended => vec![("llvm.signext", self.unit())],
                Passing::ByValue { bytes, align } => in_memory("llvm.byval", bytes, align),
                Passing::StructResult { bytes, align } => in_memory("llvm.sret", bytes, align),
                Passing::Chain => vec![("llvm.nest", self.unit())],
            };
            DictionaryAttribute::new(self.context, &self.identified(&entries)).into()
        };
        let passings = || signature.parameters.iter().map(|parameter| parameter.passing);
        let is_needed = passings().any(|passing| passing != Passing::Direct);
        is_needed.then(|| ("arg_attrs", self.list(&Vec::from_iter(passings().map(attributes)))))
    }

    pub(super) fn structure(&self, ty: ir::Type<'c>, fields: &[Value<'c>]) -> Value<'c> {
        fields.iter().zip(0..).fold(self.constant("llvm.mlir.zero", ty, &[]), |whole, (field, index)| {
            self.pure("llvm.insertvalue", &[whole, *field], ty, &[self.position(index)])
        })
    }

    pub(super) fn position(&self, index: i64) -> Named<'c> {
        ("position", DenseI64ArrayAttribute::new(self.context, &[index]).into())
    }
}
