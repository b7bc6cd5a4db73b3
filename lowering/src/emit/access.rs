//! Emission of loads and stores.

use fhoist_dialects::fir::{Axis, Bounds, Coordinate, Effects, MemoryFacts, Overflow, RealFlags, Triplet, Value};
use fhoist_dialects::loops::{Access, Dim, Expr, Op, Scalar, Signature, Storage, Type};

use super::procedure::Emitter;
use crate::{Architecture, Level};

const LARGEST_SCALAR_BYTES: u64 = 16;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn load(&mut self, access: &Access) -> Value<'c> {
        let statement = self.builder.location();
        self.locate_load(access.origin.0);
        let value = self.loaded(access);
        self.builder.set_location(statement);
        value
    }

    fn loaded(&mut self, access: &Access) -> Value<'c> {
        let (address, facts) = (self.address(access, access.mask.is_some()), self.facts(access));
        let Some(mask) = self.mask(access) else { return self.builder.load(access.ty, address, facts) };
        let kind = if access.is_gather() { "gather" } else { "load" };
        let operands = [address, mask, self.builder.zero(access.ty)];
        self.masked(kind, access, &operands, 0, Some(access.ty)).expect("a load has a result")
    }

    pub(super) fn store(&mut self, access: &Access, value: &Expr) {
        let (value, address, facts) =
            (self.value(value), self.address(access, access.mask.is_some()), self.facts(access));
        if access.streams {
            // Otherwise LLVM merges it with a plain store on another branch, into a plain one.
            self.effect("llvm.sideeffect", &[]);
            self.builder.store(value, address, facts);
            return self.effect("llvm.sideeffect", &[]);
        }
        let Some(mask) = self.mask(access) else { return self.builder.store(value, address, facts) };
        self.masked(if access.is_gather() { "scatter" } else { "store" }, access, &[value, address, mask], 1, None);
    }

    /// The transforms may test a scalar before the source would, and LLVM takes a branch on undefined memory for
    /// impossible. So one that lies in the frame starts as zero, as a variable does.
    pub(super) fn clear_scalars(&self) {
        let objects = self.procedure.locals.objects.iter().zip(&self.stack);
        for (object, address) in objects.filter(|_| self.unit.options.level >= Level::O2) {
            if let (Storage::Stack { bytes: bytes @ ..=LARGEST_SCALAR_BYTES, .. }, Some(address)) =
                (object.storage, address)
            {
                let [zero, is_volatile] = [Scalar::I8, Scalar::Bool].map(|scalar| self.builder.int(scalar, 0));
                self.effect("llvm.memset.p0.i64", &[*address, zero, self.builder.index(bytes as i64), is_volatile]);
            }
        }
    }

    pub(super) fn prefetch(&mut self, access: &Access) {
        let [for_reading, into_all_caches, as_data] = [0, 3, 1].map(|setting| self.builder.int(Scalar::I32, setting));
        let address = self.address(access, true);
        self.effect("llvm.prefetch.p0", &[address, for_reading, into_all_caches, as_data]);
    }

    /// On AArch64 the barriers that threads use anyway order streaming stores too.
    pub(super) fn store_fence(&self) {
        if self.unit.options.target.architecture() == Architecture::X86_64 {
            self.effect("llvm.x86.sse.sfence", &[]);
        }
    }

    fn effect(&self, intrinsic: &str, arguments: &[Value<'c>]) {
        let signature = Signature::direct(arguments.iter().map(|argument| self.builder.type_of(*argument)), []);
        let callee = self.unit.symbols.callee(intrinsic, &signature, Effects::Any);
        self.builder.call(callee, &signature, arguments, RealFlags::Strict);
    }

    /// A gather or scatter always has one.
    fn mask(&mut self, access: &Access) -> Option<Value<'c>> {
        match &access.mask {
            Some(mask) => Some(self.value(mask)),
            None => access.is_gather().then(|| self.builder.int(Scalar::Bool.with(access.ty.lanes), 1)),
        }
    }

    fn masked(
        &self,
        kind: &str,
        access: &Access,
        operands: &[Value<'c>],
        address: usize,
        result: Option<Type>,
    ) -> Option<Value<'c>> {
        let types: Vec<_> = operands.iter().map(|operand| self.builder.type_of(*operand)).collect();
        let name = format!("llvm.masked.{kind}.{}.{}", mangled(access.ty), mangled(types[address]));
        self.unit.symbols.declare(&name, &Signature::direct(types, result), Effects::Any);
        self.builder.masked_access(&name, operands, address, result, self.facts(access))
    }

    fn facts(&self, access: &Access) -> MemoryFacts<'c> {
        MemoryFacts {
            align: access.alignment(),
            streams: access.streams,
            alias_tag: self.alias_tags[access.object().0 as usize],
            access_groups: self.access_groups,
        }
    }

    /// The subscripts of a `masked` access may be out of bounds.
    fn address(&mut self, access: &Access, masked: bool) -> Value<'c> {
        let base = self.value(&access.view.base);
        match (access.subscripts.len(), access.offset) {
            (0, 0) => base,
            (0, offset) => self.builder.offset(base, self.builder.index(offset), Bounds::Anywhere),
            (_, component) => {
                let axes =
                    access.view.dims.iter().zip(&access.subscripts).map(|(dim, at)| self.axis(dim, at)).collect();
                self.builder.xarray_coor(&Coordinate { base, axes, component, masked })
            }
        }
    }

    fn axis(&mut self, dim: &Dim, subscript: &Expr) -> Axis<'c> {
        let (index, triplet) = match as_section(subscript) {
            Some([first, index, step]) => (index, Some(Triplet { first: self.exact(first), step: self.exact(step) })),
            None => (subscript, None),
        };
        Axis {
            index: self.builder.resize(self.exact(index), Scalar::I64, Overflow::Never),
            triplet,
            lower: self.value(&dim.lower),
            extent: dim.extent.as_ref().map_or(self.builder.index(-1), |extent| self.value(extent)),
            stride: self.value(&dim.stride),
        }
    }
}

/// The parts of `first + index·step`, which is how the loop IR spells an element of a strided section.
fn as_section(subscript: &Expr) -> Option<[&Expr; 3]> {
    let (Op::Add, [first, product]) = subscript.as_op()? else { return None };
    let (Op::Mul, [index, step]) = product.as_op()? else { return None };
    (subscript.ty() == Scalar::I64.into()).then_some([first, index, step])
}

/// A type as it appears in the name of an intrinsic.
fn mangled(ty: Type) -> String {
    let bits = 8 * ty.scalar.bytes();
    let scalar = match ty.scalar {
        Scalar::Ptr => "p0".to_owned(),
        Scalar::F32 | Scalar::F64 => format!("f{bits}"),
        _ => format!("i{bits}"),
    };
    let scalable = if ty.lanes.scalable { "nx" } else { "" };
    if ty.is_vector() { format!("{scalable}v{}{scalar}", ty.lanes.count) } else { scalar }
}
