//! Changes to an LLVM module that cannot be expressed in MLIR.

use std::iter::successors;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMOpcode, LLVMRealPredicate};

use super::Module;

/// Follows one of LLVM's linked lists.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: each item is live, and nothing changes the list meanwhile.
    successors(present(first), |item| present(unsafe { next(*item) })).collect()
}

impl Module {
    fn blocks(&mut self) -> Vec<LLVMBasicBlockRef> {
        // SAFETY: the module and its functions are live.
        unsafe {
            let functions = list(LLVMGetFirstFunction(self.raw()), LLVMGetNextFunction);
            functions.into_iter().flat_map(|f| list(LLVMGetFirstBasicBlock(f), LLVMGetNextBasicBlock)).collect()
        }
    }

    /// Names the blocks that have no name, so that the comments in assembly lead back to them.
    pub(crate) fn name_blocks(&mut self) {
        for block in self.blocks() {
            // SAFETY: the block is live, and LLVM copies the name and makes it unique.
            unsafe {
                if *LLVMGetBasicBlockName(block) == 0 {
                    LLVMSetValueName2(LLVMBasicBlockAsValue(block), c"bb".as_ptr(), 2);
                }
            }
        }
    }

    /// Hides from strength reduction how the addresses that were hoisted out of a loop came about.
    ///
    /// It would take them apart and give each a new induction variable in every outer loop, beside the values that the
    /// loop's remainder uses. A `freeze` is opaque to it and costs no instruction.
    pub(crate) fn seal_row_addresses(&mut self) {
        // SAFETY: all handles belong to this module, and each query suits its instruction.
        unsafe {
            let builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(self.raw()));
            for block in self.blocks() {
                for step in list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
                    if variable_step(step) == Some(step)
                        && let Some(row) = variable_step(LLVMGetOperand(step, 0))
                        && LLVMGetInstructionParent(row) != block
                    {
                        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(row));
                        let sealed = LLVMBuildFreeze(builder, row, c"".as_ptr());
                        LLVMReplaceAllUsesWith(row, sealed);
                        LLVMSetOperand(sealed, 0, row);
                    }
                }
            }
            LLVMDisposeBuilder(builder);
        }
    }

    /// Replaces each operation on reals that can raise an exception with its constrained form, which LLVM does not run
    /// where the program would not.
    pub(crate) fn constrain_reals(&mut self) {
        // SAFETY: all handles belong to this module, and an instruction is erased only after its uses have moved.
        unsafe {
            let context = LLVMGetModuleContext(self.raw());
            let strict = LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(c"strictfp".as_ptr(), 8), 0);
            let builder = LLVMCreateBuilderInContext(context);
            for block in self.blocks() {
                LLVMAddAttributeAtIndex(LLVMGetBasicBlockParent(block), LLVMAttributeFunctionIndex, strict);
                for instruction in list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
                    let instruction = self.constrained(builder, instruction).unwrap_or(instruction);
                    if LLVMGetInstructionOpcode(instruction) == LLVMOpcode::LLVMCall {
                        LLVMAddCallSiteAttribute(instruction, LLVMAttributeFunctionIndex, strict);
                    }
                }
            }
            LLVMDisposeBuilder(builder);
        }
    }

    /// Replaces the instruction, if it has a constrained form.
    unsafe fn constrained(&mut self, builder: LLVMBuilderRef, old: LLVMValueRef) -> Option<LLVMValueRef> {
        // SAFETY: the caller gives a live instruction of this module, and a builder of its context.
        unsafe {
            let Form { name, operands, overloads, setting } = form(old)?;
            let context = LLVMGetModuleContext(self.raw());
            let name = format!("llvm.experimental.constrained.{name}");
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let function = LLVMGetIntrinsicDeclaration(self.raw(), id, overloads.as_ptr().cast_mut(), overloads.len());
            let text = |text: &str| {
                LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len()))
            };
            let settings = setting.into_iter().chain(["fpexcept.maytrap"]).map(text);
            let mut arguments: Vec<_> = (0..operands).map(|index| LLVMGetOperand(old, index)).chain(settings).collect();
            LLVMPositionBuilderBefore(builder, old);
            let (ty, count) = (LLVMGlobalGetValueType(function), arguments.len() as u32);
            let new = LLVMBuildCall2(builder, ty, function, arguments.as_mut_ptr(), count, c"".as_ptr());
            LLVMReplaceAllUsesWith(old, new);
            LLVMInstructionEraseFromParent(old);
            Some(new)
        }
    }
}

/// The last address step by a variable amount, if only steps by constants lead from it to `address`.
unsafe fn variable_step(mut address: LLVMValueRef) -> Option<LLVMValueRef> {
    // SAFETY: the caller gives a live value.
    unsafe {
        while !LLVMIsAGetElementPtrInst(address).is_null() {
            if (1..LLVMGetNumOperands(address) as u32).any(|index| LLVMIsConstant(LLVMGetOperand(address, index)) == 0)
            {
                return Some(address);
            }
            address = LLVMGetOperand(address, 0);
        }
        None
    }
}

/// How to call a constrained intrinsic.
struct Form {
    name: &'static str,
    operands: u32,
    overloads: Vec<LLVMTypeRef>,
    /// The rounding mode or the predicate.
    setting: Option<&'static str>,
}

unsafe fn form(instruction: LLVMValueRef) -> Option<Form> {
    const NEAREST: Option<&str> = Some("round.tonearest");
    // SAFETY: the caller gives a live instruction, and each query suits its opcode.
    unsafe {
        let (result, source) = (LLVMTypeOf(instruction), || LLVMTypeOf(LLVMGetOperand(instruction, 0)));
        let arithmetic = |name, operands| Form { name, operands, overloads: vec![result], setting: NEAREST };
        let conversion = |name, setting| Form { name, operands: 1, overloads: vec![result, source()], setting };
        Some(match LLVMGetInstructionOpcode(instruction) {
            LLVMOpcode::LLVMFAdd => arithmetic("fadd", 2),
            LLVMOpcode::LLVMFSub => arithmetic("fsub", 2),
            LLVMOpcode::LLVMFMul => arithmetic("fmul", 2),
            LLVMOpcode::LLVMFDiv => arithmetic("fdiv", 2),
            LLVMOpcode::LLVMFPToSI => conversion("fptosi", None),
            LLVMOpcode::LLVMFPExt => conversion("fpext", None),
            LLVMOpcode::LLVMFPTrunc => conversion("fptrunc", NEAREST),
            LLVMOpcode::LLVMSIToFP => conversion("sitofp", NEAREST),
            LLVMOpcode::LLVMFCmp => {
                let setting = Some(predicate(LLVMGetFCmpPredicate(instruction))?);
                Form { name: "fcmp", operands: 2, overloads: vec![source()], setting }
            }
            LLVMOpcode::LLVMCall => {
                let callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
                let id = if callee.is_null() { return None } else { LLVMGetIntrinsicID(callee) };
                let is = |name: &&str| {
                    let full = format!("llvm.{name}");
                    id == LLVMLookupIntrinsicID(full.as_ptr().cast(), full.len())
                };
                match ["sqrt", "floor", "ceil", "trunc", "round"].into_iter().find(is)? {
                    "sqrt" => arithmetic("sqrt", 1),
                    rounding => Form { setting: None, ..arithmetic(rounding, 1) },
                }
            }
            _ => return None,
        })
    }
}

fn predicate(predicate: LLVMRealPredicate) -> Option<&'static str> {
    Some(match predicate {
        LLVMRealPredicate::LLVMRealOEQ => "oeq",
        LLVMRealPredicate::LLVMRealUNE => "une",
        LLVMRealPredicate::LLVMRealOLT => "olt",
        LLVMRealPredicate::LLVMRealOLE => "ole",
        LLVMRealPredicate::LLVMRealOGT => "ogt",
        LLVMRealPredicate::LLVMRealOGE => "oge",
        _ => return None,
    })
}
