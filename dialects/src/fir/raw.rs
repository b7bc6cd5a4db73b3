//! The calls to MLIR's C API that melior does not wrap.
#![allow(unsafe_code)]

use melior::dialect::DialectHandle;
use melior::ir::ValueLike;

use super::{Block, Value};

pub(super) fn irdl_dialect() -> DialectHandle {
    // SAFETY: the handle points to static data.
    unsafe { DialectHandle::from_raw(mlir_sys::mlirGetDialectHandle__irdl__()) }
}

pub(super) fn is_unused(value: Value) -> bool {
    // SAFETY: the value is live.
    unsafe { mlir_sys::mlirOpOperandIsNull(mlir_sys::mlirValueGetFirstUse(value.to_raw())) }
}

/// melior's own form ties the block to the lifetime of a local handle.
pub(super) fn argument_owner(value: Value) -> Option<Block> {
    // SAFETY: the value is live, and is a block's argument.
    value.is_block_argument().then(|| unsafe { Block::from_raw(mlir_sys::mlirBlockArgumentGetOwner(value.to_raw())) })
}
