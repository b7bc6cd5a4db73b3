//! What distributions ask of an object file: hardening, frame pointers, sections and visibility.

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage, LLVMModuleFlagBehavior, LLVMVisibility};

use super::ir::list;
use super::{Module, c_string};
use crate::{Architecture, ObjectOptions, StackGuard};

/// Runs after the optimizer, when the functions are the final ones.
pub(crate) fn prepare_object(module: &mut Module, options: &ObjectOptions, architecture: Architecture) {
    let module = module.raw();
    // SAFETY: the module is live and is borrowed alone, and each value comes from its lists.
    unsafe {
        let is_defined = |value: &LLVMValueRef| LLVMIsDeclaration(*value) == 0;
        let functions =
            Vec::from_iter(list(LLVMGetFirstFunction(module), LLVMGetNextFunction).into_iter().filter(is_defined));
        for &function in &functions {
            for (name, value) in attributes(options, architecture) {
                add_attribute(module, function, name, value);
            }
            if options.function_sections {
                let name = std::ffi::CStr::from_ptr(LLVMGetValueName2(function, &mut 0)).to_string_lossy();
                LLVMSetSection(function, c_string(&format!(".text.{name}")).as_ptr());
            }
        }
        let data = list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal).into_iter().filter(is_defined);
        for symbol in functions.into_iter().chain(data).filter(|_| options.hides_symbols) {
            use LLVMLinkage::{LLVMAppendingLinkage, LLVMInternalLinkage, LLVMPrivateLinkage};
            if !matches!(LLVMGetLinkage(symbol), LLVMAppendingLinkage | LLVMInternalLinkage | LLVMPrivateLinkage) {
                LLVMSetVisibility(symbol, LLVMVisibility::LLVMHiddenVisibility);
            }
        }
        let one = LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(LLVMGetModuleContext(module)), 1, 0));
        for name in markings(options, architecture) {
            let behavior = LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorOverride;
            LLVMAddModuleFlag(module, behavior, name.as_ptr().cast(), name.len(), one);
        }
    }
}

/// Each function's attributes. One with no value is among those that LLVM enumerates.
fn attributes(options: &ObjectOptions, architecture: Architecture) -> Vec<(&str, Option<&str>)> {
    let is_arm = architecture == Architecture::AArch64;
    let guard = options.stack_guard.map(|guard| match guard {
        StackGuard::Buffers => "ssp",
        StackGuard::Strong => "sspstrong",
        StackGuard::All => "sspreq",
    });
    let all = [
        guard.map(|name| (name, None)),
        options.probes_stack.then_some(("probe-stack", Some("inline-asm"))),
        options.frame_pointers.then_some(("frame-pointer", Some("all"))),
        options.cleared_registers.as_deref().map(|registers| ("zero-call-used-regs", Some(registers))),
        (is_arm && options.guards_branches).then_some(("branch-target-enforcement", Some(""))),
        (is_arm && options.guards_returns).then_some(("sign-return-address", Some("non-leaf"))),
    ];
    all.into_iter().flatten().collect()
}

/// The module flags from which LLVM writes `.note.gnu.property`. One object without the note unmarks a whole program.
fn markings(options: &ObjectOptions, architecture: Architecture) -> impl Iterator<Item = &'static str> {
    let [branches, returns] = match architecture {
        Architecture::X86_64 => ["cf-protection-branch", "cf-protection-return"],
        Architecture::AArch64 => ["branch-target-enforcement", "sign-return-address"],
    };
    options.guards_branches.then_some(branches).into_iter().chain(options.guards_returns.then_some(returns))
}

unsafe fn add_attribute(module: LLVMModuleRef, function: LLVMValueRef, name: &str, value: Option<&str>) {
    // SAFETY: the caller's handles are live, and LLVM copies the texts.
    unsafe {
        let (context, key) = (LLVMGetModuleContext(module), name.as_ptr().cast());
        let attribute = match value {
            Some(value) => {
                LLVMCreateStringAttribute(context, key, name.len() as u32, value.as_ptr().cast(), value.len() as u32)
            }
            None => LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(key, name.len()), 0),
        };
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
    }
}
