//! The part of the view that concerns whole functions and globals.

use std::ffi::CStr;

use llvm_sys::comdat::{LLVMGetOrInsertComdat, LLVMSetComdat};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage, LLVMOpcode};

use super::{Block, Editor, Value, list, value};

// SAFETY, for all that follows: as in the parent module.
unsafe fn starts_with(symbol: LLVMValueRef, prefix: &str) -> bool {
    unsafe { CStr::from_ptr(LLVMGetValueName2(symbol, &mut 0)).to_bytes().starts_with(prefix.as_bytes()) }
}

impl Block<'_> {
    pub fn is_in_function_named(self, prefix: &str) -> bool {
        unsafe { starts_with(LLVMGetBasicBlockParent(self.0), prefix) }
    }
}

impl Editor<'_> {
    pub fn global(&self, symbol: &str) -> Option<Value<'_>> {
        let found = unsafe { LLVMGetNamedGlobalWithLength(self.module, symbol.as_ptr().cast(), symbol.len()) };
        (!found.is_null()).then(|| value(found))
    }

    /// Promises that the callee uses nothing in the caller's frame.
    pub fn mark_tail_call(&self, call: Value) {
        assert!(call.is(LLVMOpcode::LLVMCall));
        unsafe { LLVMSetTailCall(call.0, 1) }
    }

    /// Has the next run of `always-inline` take the functions that carry this string attribute.
    pub fn inline_those_with(&self, marker: &str) {
        let (whole, length) = (LLVMAttributeFunctionIndex, marker.len() as u32);
        unsafe {
            for function in list(LLVMGetFirstFunction(self.module), LLVMGetNextFunction) {
                if !LLVMGetStringAttributeAtIndex(function, whole, marker.as_ptr().cast(), length).is_null() {
                    LLVMAddAttributeAtIndex(function, whole, self.attribute("alwaysinline"));
                }
            }
        }
    }

    /// Lets other objects repeat the hidden definitions whose names start so. The linker keeps one of each.
    pub fn let_linker_merge(&self, prefix: &str) {
        unsafe {
            let functions = list(LLVMGetFirstFunction(self.module), LLVMGetNextFunction);
            for symbol in [functions, list(LLVMGetFirstGlobal(self.module), LLVMGetNextGlobal)].concat() {
                if starts_with(symbol, prefix) && LLVMGetLinkage(symbol) == LLVMLinkage::LLVMExternalLinkage {
                    LLVMSetLinkage(symbol, LLVMLinkage::LLVMLinkOnceODRLinkage);
                    LLVMSetComdat(symbol, LLVMGetOrInsertComdat(self.module, LLVMGetValueName2(symbol, &mut 0)));
                }
            }
        }
    }
}
