//! LLVM, through its C API. Each raw handle has an owner that frees it.
#![allow(unsafe_code)]

mod machine;
mod module;
mod probe;

use std::ffi::{CStr, CString, c_char};

pub(crate) use machine::{FileKind, Machine, host_cpu, host_features};
pub(crate) use module::Module;
pub(crate) use probe::vector_isa;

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
