//! An LLVM module, with the context that it lives in and what LLVM has said about it.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;

use super::ir::Editor;
use super::take_message;

pub(crate) struct Module {
    /// It owns the module.
    context: LLVMContextRef,
    raw: LLVMModuleRef,
    messages: Rc<RefCell<Messages>>,
}

#[derive(Default)]
pub(crate) struct Messages {
    pub errors: Vec<String>,
    pub remarks: Vec<String>,
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, messages: *mut c_void) {
    // SAFETY: `messages` is the cell of the module whose context calls, which outlives that context.
    unsafe {
        let mut messages = (*messages.cast::<RefCell<Messages>>()).borrow_mut();
        let text = take_message(LLVMGetDiagInfoDescription(info));
        match LLVMGetDiagInfoSeverity(info) {
            LLVMDiagnosticSeverity::LLVMDSError => messages.errors.push(text),
            _ => messages.remarks.push(text),
        }
    }
}

/// Null if the text is not valid.
unsafe fn parse_in(context: LLVMContextRef, text: &str) -> LLVMModuleRef {
    // SAFETY: the buffer holds a copy of the text, and parsing does not take it over.
    unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text.as_ptr().cast(), text.len(), c"".as_ptr());
        let mut module = null_mut();
        LLVMParseIRInContext2(context, buffer, &mut module, null_mut());
        LLVMDisposeMemoryBuffer(buffer);
        module
    }
}

impl Module {
    fn create(fill: impl FnOnce(LLVMContextRef) -> LLVMModuleRef) -> Option<Self> {
        let messages = Rc::<RefCell<Messages>>::default();
        // SAFETY: the cell stays in place until after the context is disposed of.
        let context = unsafe {
            let context = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(context, Some(record), Rc::as_ptr(&messages).cast_mut().cast());
            context
        };
        Some(Self { context, raw: fill(context), messages }).filter(|module| !module.raw.is_null())
    }

    /// Translates a module that holds only the LLVM dialect.
    pub(crate) fn translate(module: &melior::ir::Module) -> Option<Self> {
        // SAFETY: both handles are live.
        Self::create(|context| unsafe {
            mlir_sys::mlirTranslateModuleToLLVMIR(module.as_operation().to_raw(), context.cast()).cast()
        })
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        // SAFETY: the context is live.
        Self::create(|context| unsafe { parse_in(context, text) })
    }

    /// Adds the definitions in a text of LLVM IR.
    pub(super) fn link(&mut self, text: &str) -> Result<(), String> {
        // SAFETY: both modules are in this one's context, and linking consumes the second.
        let is_linked = unsafe {
            let other = parse_in(self.context, text);
            !other.is_null() && LLVMLinkModules2(self.raw, other) == 0
        };
        if is_linked { Ok(()) } else { Err(self.take_messages().errors.join("; ")) }
    }

    pub(super) fn raw(&mut self) -> LLVMModuleRef {
        self.raw
    }

    pub(crate) fn verify(&self) -> Result<(), String> {
        let mut message = null_mut();
        // SAFETY: the module is live, and the message is set in either case.
        unsafe {
            let failed = LLVMVerifyModule(self.raw, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message);
            let message = take_message(message);
            if failed == 0 { Ok(()) } else { Err(message) }
        }
    }

    pub(crate) fn print(&self) -> String {
        // SAFETY: the module is live.
        unsafe { take_message(LLVMPrintModuleToString(self.raw)) }
    }

    /// Names the blocks that have no name, so that the comments in assembly lead back to them.
    pub(crate) fn name_blocks(&mut self) {
        let editor = Editor::new(self);
        editor.functions().concat().into_iter().for_each(|block| editor.name_if_unnamed(block));
    }

    pub(crate) fn take_messages(&mut self) -> Messages {
        self.messages.take()
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { LLVMContextDispose(self.context) }
    }
}
