//! LLVM, through its C API. Each raw handle has an owner that frees it.
#![allow(unsafe_code)]

mod effort;
mod ir;
mod jit;
mod machine;
mod module;
mod object;
mod passes;
mod probe;
mod rank;
mod recorder;
mod remark;
mod spare;
mod strength;
mod strict;

use std::ffi::{CStr, CString, c_char};

use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};

pub use jit::Jit;
pub(crate) use machine::{FileKind, Machine, StrengthReduction, host_cpu, host_features};
pub(crate) use module::Module;
pub(crate) use object::prepare_object;
pub(crate) use passes::{INLINED_LATE, optimize, prepare_for_code};
pub(crate) use probe::vector_isa;
pub(crate) use rank::support_versions;
pub(crate) use recorder::support_recording;
pub use remark::{LlvmRemark, LlvmRemarkKind};
pub(crate) use strength::{reduce_strength, seal_rows};

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names given to LLVM hold no NUL")
}

/// Copies a message that LLVM allocated, and frees it.
unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller owns `message`, which is a C string.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}

/// Turns what a call returned into a result, and frees it.
unsafe fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the caller owns `error`; taking its message consumes it.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}
