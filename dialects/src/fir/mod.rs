//! The fir-like MLIR dialect, and typed constructors for it and for the `arith` and `llvm` operations around it.
//!
//! The names of operations and attributes are spelled only here.

mod arithmetic;
mod array;
mod builder;
mod control;
mod debug;
mod inspect;
mod memory;
mod metadata;
mod raw;
mod symbol;
mod vector;

use melior::Context;
use melior::dialect::{DialectHandle, DialectRegistry};
use melior::utility::{load_irdl_dialects, register_all_llvm_translations};

pub use arithmetic::{Arithmetic, Overflow, RealFlags};
pub use array::{Axis, Coordinate, Triplet};
pub use builder::Builder;
pub use control::{Callee, Edge};
pub use debug::{DebugInfo, DebugScope, Step, UnitFacts};
pub use inspect::{Definition, blocks, functions, operations};
pub use memory::{Bounds, MemoryFacts};
pub use metadata::{AliasClass, LoopFacts, LoopMetadata};
pub use symbol::{Effects, FunctionFacts};

// The module owns all of these, and outlives them.
pub type Value<'c> = melior::ir::Value<'c, 'c>;
pub type Block<'c> = melior::ir::BlockRef<'c, 'c>;
pub type Operation<'c> = melior::ir::OperationRef<'c, 'c>;

/// A value's identity, for use as a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(usize);

impl ValueId {
    pub fn of(value: Value) -> Self {
        Self(melior::ir::ValueLike::to_raw(&value).ptr as usize)
    }
}

/// A block's identity, for use as a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(usize);

impl BlockId {
    pub fn of(block: Block) -> Self {
        Self(melior::ir::BlockLike::to_raw(&block).ptr as usize)
    }
}

/// A context in which `fir`, `arith` and `llvm` are registered.
pub fn context() -> Context {
    let registry = DialectRegistry::new();
    for dialect in [DialectHandle::arith(), DialectHandle::llvm(), raw::irdl_dialect()] {
        dialect.insert_dialect(&registry);
    }
    let context = Context::new_with_registry(&registry, false);
    register_all_llvm_translations(&context);
    context.get_or_load_dialect("arith");
    context.get_or_load_dialect("llvm");
    let definition = melior::ir::Module::parse(&context, include_str!("fir.irdl.mlir"));
    assert!(definition.is_some_and(|definition| load_irdl_dialects(&definition)), "the dialect's definition is valid");
    context
}
