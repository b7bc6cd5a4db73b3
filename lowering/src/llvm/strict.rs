//! Operations on reals in their constrained forms, which LLVM does not run where the program would not.
#![deny(unsafe_code)]

use llvm_sys::{LLVMOpcode, LLVMRealPredicate};

use super::Module;
use super::ir::{Editor, Value};

const NEAREST: Option<&str> = Some("round.tonearest");

/// Replaces each operation that can raise a floating-point exception.
pub(crate) fn constrain_reals(module: &mut Module) {
    let editor = Editor::new(module);
    for block in editor.functions().concat() {
        for old in block.instructions() {
            let Some((name, setting)) = constrained_form(old) else { continue };
            let mut operands = old.operands();
            operands.truncate(operands.len() - usize::from(old.is(LLVMOpcode::LLVMCall)));
            let overloads: &[_] = match name {
                "fcmp" => &[operands[0]],
                "fptosi" | "fpext" | "fptrunc" | "sitofp" => &[old, operands[0]],
                _ => &[old],
            };
            let texts = Vec::from_iter(setting.into_iter().chain(["fpexcept.maytrap"]));
            let new =
                editor.before(old).call(&format!("llvm.experimental.constrained.{name}"), overloads, &operands, &texts);
            editor.replace(old, new);
        }
        editor.mark_strict(block);
    }
}

/// The name, and the rounding mode or the predicate.
fn constrained_form(instruction: Value) -> Option<(&'static str, Option<&'static str>)> {
    Some(match instruction.opcode()? {
        LLVMOpcode::LLVMFAdd => ("fadd", NEAREST),
        LLVMOpcode::LLVMFSub => ("fsub", NEAREST),
        LLVMOpcode::LLVMFMul => ("fmul", NEAREST),
        LLVMOpcode::LLVMFDiv => ("fdiv", NEAREST),
        LLVMOpcode::LLVMFPTrunc => ("fptrunc", NEAREST),
        LLVMOpcode::LLVMSIToFP => ("sitofp", NEAREST),
        LLVMOpcode::LLVMFPToSI => ("fptosi", None),
        LLVMOpcode::LLVMFPExt => ("fpext", None),
        LLVMOpcode::LLVMFCmp => ("fcmp", Some(predicate(instruction.real_predicate()?)?)),
        LLVMOpcode::LLVMCall if instruction.calls("llvm.sqrt") => ("sqrt", NEAREST),
        LLVMOpcode::LLVMCall => {
            let roundings = ["floor", "ceil", "trunc", "round"];
            (roundings.into_iter().find(|name| instruction.calls(&format!("llvm.{name}")))?, None)
        }
        _ => return None,
    })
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
