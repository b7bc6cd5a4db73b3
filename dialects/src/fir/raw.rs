//! The calls to MLIR's C API that melior does not wrap.
#![allow(unsafe_code)]

use melior::dialect::DialectHandle;
use melior::ir::ValueLike;

use super::Value;

pub(super) fn irdl_dialect() -> DialectHandle {
    // SAFETY: the handle points to static data.
    unsafe { DialectHandle::from_raw(mlir_sys::mlirGetDialectHandle__irdl__()) }
}

pub(super) fn is_unused(value: Value) -> bool {
    // SAFETY: the value is live.
    unsafe { mlir_sys::mlirOpOperandIsNull(mlir_sys::mlirValueGetFirstUse(value.to_raw())) }
}
