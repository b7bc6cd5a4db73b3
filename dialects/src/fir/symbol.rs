//! Functions and static data.

use melior::dialect::llvm;
use melior::ir::attribute::{DenseElementsAttribute, TypeAttribute};
use melior::ir::r#type::RankedTensorType;
use melior::ir::{Attribute, BlockLike, Location, Module, Region, ValueLike};

use super::builder::{Named, built};
use super::{Builder, Value};
use crate::loops::{Global, Linkage, Scalar, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    /// The function only computes its result.
    None,
    Any,
}

/// What LLVM is told about a function that is defined here.
#[derive(Clone, Debug)]
pub struct FunctionFacts {
    pub linkage: Linkage,
    pub always_inline: bool,
    /// It is seldom called.
    pub is_cold: bool,
    pub effects: Effects,
    pub scalable_vectors: bool,
    /// LLVM's string attributes, as names and values.
    pub settings: Vec<(&'static str, String)>,
}

impl<'c> Builder<'c> {
    pub fn declare_function(&self, module: &Module<'c>, symbol: &str, signature: &Signature, effects: Effects) {
        // A subprogram in the location, as inlined code has, would be taken for the function's own.
        let caller = self.location();
        self.set_location(Location::unknown(self.context));
        self.function(module, symbol, signature, self.effects(effects), Region::new());
        self.set_location(caller);
    }

    fn effects(&self, effects: Effects) -> Vec<Named<'c>> {
        const NO_MEMORY: &str = "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, \
                                 errnoMem = none, targetMem0 = none, targetMem1 = none>";
        match effects {
            Effects::None => vec![("memory_effects", self.parsed(NO_MEMORY)), ("will_return", self.unit())],
            Effects::Any => Vec::new(),
        }
    }

    pub fn define_function(
        &self,
        module: &Module<'c>,
        symbol: &str,
        signature: &Signature,
        facts: &FunctionFacts,
        body: Region<'c>,
    ) {
        let setting = |(name, value): &(&str, String)| self.list(&[self.text(name), self.text(value)]);
        let mut attributes = self.linkage(facts.linkage);
        let passed = facts.settings.iter().map(setting).chain(facts.is_cold.then(|| self.text("cold")));
        attributes.push(("passthrough", self.list(&Vec::from_iter(passed))));
        attributes.extend(self.effects(facts.effects));
        attributes.push(("uwtable_kind", self.parsed("#llvm.uwtableKind<async>")));
        attributes.extend(facts.always_inline.then(|| ("always_inline", self.unit())));
        if facts.scalable_vectors {
            attributes
                .push(("vscale_range", self.parsed("#llvm.vscale_range<minRange = 1 : i32, maxRange = 16 : i32>")));
        }
        self.function(module, symbol, signature, attributes, body);
    }

    fn function(
        &self,
        module: &Module<'c>,
        symbol: &str,
        signature: &Signature,
        mut attributes: Vec<Named<'c>>,
        body: Region<'c>,
    ) {
        let parameters: Vec<_> = signature.parameters.iter().map(|parameter| self.ty(parameter.ty)).collect();
        let result = self.result_type(signature).unwrap_or_else(|| llvm::r#type::void(self.context));
        let ty = TypeAttribute::new(llvm::r#type::function(result, &parameters, false)).into();
        attributes.extend([("sym_name", self.text(symbol)), ("function_type", ty), ("no_unwind", self.unit())]);
        attributes.extend(self.passing(signature));
        module.body().append_operation(built(self.start("llvm.func", &[], &attributes).add_regions([body])));
    }

    /// `variables` are those of the source that lie in it. It leaves the builder in the global's initializer.
    pub fn define_global(&self, module: &Module<'c>, global: &Global, variables: &[Attribute<'c>]) {
        let initializer = Region::new();
        let ty = if matches!(global.linkage, Linkage::Imported | Linkage::Optional) {
            self.bytes_type(global.bytes)
        } else {
            self.enter(self.block(&initializer, std::iter::empty()).0);
            let fields = self.initial_fields(global);
            let ty = llvm::r#type::r#struct(self.context, &Vec::from_iter(fields.iter().map(ValueLike::r#type)), true);
            self.ret(&[self.structure(ty, &fields)]);
            ty
        };
        let mut attributes = self.linkage(global.linkage);
        attributes.push(("sym_name", self.text(&global.symbol)));
        attributes.push(("global_type", TypeAttribute::new(ty).into()));
        attributes.push(("alignment", self.number(global.align.max(1).into())));
        let is_described = !variables.is_empty() && !matches!(global.linkage, Linkage::Imported | Linkage::Optional);
        attributes.extend(is_described.then(|| ("dbg_exprs", self.list(variables))));
        attributes.extend(global.constant.then(|| ("constant", self.unit())));
        module
            .body()
            .append_operation(built(self.start("llvm.mlir.global", &[], &attributes).add_regions([initializer])));
    }

    /// The initial value as runs of bytes, runs of zeros and addresses.
    fn initial_fields(&self, global: &Global) -> Vec<Value<'c>> {
        let mut addresses: Vec<_> = global.addresses.iter().map(|(offset, symbol)| (*offset, Some(symbol))).collect();
        addresses.sort();
        let (mut fields, mut start) = (Vec::new(), 0);
        for (end, symbol) in addresses.into_iter().chain([(global.bytes.max(1), None)]) {
            let given = |offset: u64| global.initial.len().min(offset as usize);
            let bytes = &global.initial[given(start)..given(end)];
            let zeros = end - start - bytes.len() as u64;
            fields.extend((!bytes.is_empty()).then(|| self.byte_string(bytes)));
            fields.extend((zeros > 0).then(|| self.constant("llvm.mlir.zero", self.bytes_type(zeros), &[])));
            fields.extend(symbol.map(|symbol| self.address_of(symbol)));
            start = end + Scalar::Ptr.bytes() as u64;
        }
        fields
    }

    fn byte_string(&self, bytes: &[u8]) -> Value<'c> {
        let tensor = RankedTensorType::new(&[bytes.len() as u64], self.ty(Scalar::I8), None).into();
        let value = DenseElementsAttribute::raw_buffer(tensor, bytes).into();
        self.constant("llvm.mlir.constant", self.bytes_type(bytes.len() as u64), &[("value", value)])
    }

    fn linkage(&self, linkage: Linkage) -> Vec<Named<'c>> {
        let name = match linkage {
            Linkage::Imported | Linkage::Public | Linkage::Hidden => "#llvm.linkage<external>",
            Linkage::Optional => "#llvm.linkage<extern_weak>",
            Linkage::Internal => "#llvm.linkage<internal>",
            Linkage::Common => "#llvm.linkage<common>",
            Linkage::Weak => "#llvm.linkage<weak>",
        };
        vec![("linkage", self.parsed(name)), ("visibility_", self.number((linkage == Linkage::Hidden).into()))]
    }
}
