//! Loads an object file into this process, so that tests can run it without a linker.

use std::ffi::c_void;
use std::ptr::null_mut;

use llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use llvm_sys::error::LLVMConsumeError;
use llvm_sys::orc2::lljit::*;

use super::{c_string, check, machine};

/// The code stays in memory until this is dropped. It may call the C library that this process has loaded.
pub struct Jit(LLVMOrcLLJITRef);

impl Jit {
    /// `object` is position-independent code for this machine.
    pub fn load(object: &[u8]) -> Result<Self, String> {
        machine::initialize();
        let mut raw = null_mut();
        // SAFETY: `raw` is set if creation succeeds, and the JIT takes the buffer over.
        unsafe {
            check(LLVMOrcCreateLLJIT(&mut raw, null_mut()))?;
            let jit = Self(raw);
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(object.as_ptr().cast(), object.len(), c"".as_ptr());
            check(LLVMOrcLLJITAddObjectFile(raw, LLVMOrcLLJITGetMainJITDylib(raw), buffer))?;
            Ok(jit)
        }
    }

    pub fn address(&self, symbol: &str) -> Result<*const c_void, String> {
        let mut address = 0;
        // SAFETY: the JIT is live.
        unsafe { check(LLVMOrcLLJITLookup(self.0, &mut address, c_string(symbol).as_ptr()))? };
        Ok(address as *const c_void)
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { LLVMConsumeError(LLVMOrcDisposeLLJIT(self.0)) }
    }
}
