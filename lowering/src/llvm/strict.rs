//! Keeps LLVM from raising floating-point exceptions that the program would not.
//!
//! LLVM takes a plain operation on reals to be harmless: it runs it ahead of its test, on the arm of a `select` that is
//! not chosen, and on lanes that hold anything. It does none of that to a constrained one. Marked as touching no
//! memory, a constrained operation is still shared and hoisted where it surely runs. Only the vectorizers and the choice
//! of instructions need the plain form, and they get it where they can do no harm.
#![deny(unsafe_code)]

use llvm_sys::LLVMOpcode::{self, *};
use llvm_sys::LLVMRealPredicate::{self, *};
use rustc_hash::FxHashSet;

use super::Module;
use super::ir::{Block, Editor, Value};
use crate::Architecture;

const CONSTRAINED: &str = "llvm.experimental.constrained.";
const NEAREST: Option<&str> = Some("round.tonearest");

/// The plain form of an operation.
#[derive(Clone, Copy, PartialEq)]
enum Plain {
    Arithmetic(LLVMOpcode),
    Conversion(LLVMOpcode),
    Comparison(LLVMRealPredicate),
    Intrinsic(&'static str),
}

/// An operation that can raise an exception: its plain form, its constrained name, and that one's rounding mode or
/// predicate.
#[derive(Clone, Copy)]
pub(super) struct Operation(Plain, &'static str, Option<&'static str>);

const OPERATIONS: &[Operation] = &[
    Operation(Plain::Arithmetic(LLVMFAdd), "fadd", NEAREST),
    Operation(Plain::Arithmetic(LLVMFSub), "fsub", NEAREST),
    Operation(Plain::Arithmetic(LLVMFMul), "fmul", NEAREST),
    Operation(Plain::Arithmetic(LLVMFDiv), "fdiv", NEAREST),
    Operation(Plain::Conversion(LLVMFPTrunc), "fptrunc", NEAREST),
    Operation(Plain::Conversion(LLVMFPExt), "fpext", None),
    Operation(Plain::Conversion(LLVMFPToSI), "fptosi", None),
    Operation(Plain::Comparison(LLVMRealOEQ), "fcmp", Some("oeq")),
    Operation(Plain::Comparison(LLVMRealUNE), "fcmp", Some("une")),
    Operation(Plain::Comparison(LLVMRealOLT), "fcmps", Some("olt")),
    Operation(Plain::Comparison(LLVMRealOLE), "fcmps", Some("ole")),
    Operation(Plain::Comparison(LLVMRealOGT), "fcmps", Some("ogt")),
    Operation(Plain::Comparison(LLVMRealOGE), "fcmps", Some("oge")),
    Operation(Plain::Intrinsic("llvm.fma"), "fma", NEAREST),
    Operation(Plain::Intrinsic("llvm.sqrt"), "sqrt", NEAREST),
    Operation(Plain::Intrinsic("llvm.floor"), "floor", None),
    Operation(Plain::Intrinsic("llvm.ceil"), "ceil", None),
    Operation(Plain::Intrinsic("llvm.trunc"), "trunc", None),
    Operation(Plain::Intrinsic("llvm.round"), "round", None),
];

impl Operation {
    pub fn of_plain(instruction: Value) -> Option<Self> {
        let (opcode, callee) = (instruction.opcode()?, instruction.intrinsic());
        OPERATIONS.iter().copied().find(|operation| match operation.0 {
            Plain::Arithmetic(own) | Plain::Conversion(own) => own == opcode,
            Plain::Comparison(own) => opcode == LLVMFCmp && instruction.real_predicate() == Some(own),
            Plain::Intrinsic(own) => callee == Some(own),
        })
    }

    pub fn of_constrained(instruction: Value) -> Option<Self> {
        let name = instruction.intrinsic()?.strip_prefix(CONSTRAINED)?;
        let setting = instruction.texts().first().copied();
        OPERATIONS.iter().copied().find(|own| own.1 == name && (own.2.is_none() || own.2 == setting))
    }

    pub fn converts(self) -> bool {
        matches!(self.0, Plain::Conversion(_))
    }

    /// Builds it before `old`. A conversion gives the type of `old`.
    pub fn constrained<'e>(self, editor: &'e Editor, old: Value, operands: &[Value]) -> Value<'e> {
        let overloads: &[_] = if self.converts() { &[old, operands[0]] } else { &[operands[0]] };
        let texts = Vec::from_iter(self.2.into_iter().chain(["fpexcept.maytrap"]));
        let new = editor.before(old).call(&[CONSTRAINED, self.1].concat(), overloads, operands, &texts);
        editor.mark_memoryless(new);
        editor.with_flags_of(old, new)
    }

    fn plain<'e>(self, editor: &'e Editor, old: Value) -> Value<'e> {
        let (editor, operands) = (editor.before(old), old.inputs());
        let new = match self.0 {
            Plain::Arithmetic(opcode) => editor.binary(opcode, operands[0], operands[1]),
            Plain::Conversion(opcode) => editor.convert(opcode, operands[0], old),
            Plain::Comparison(predicate) => editor.compare_reals(predicate, operands[0], operands[1]),
            Plain::Intrinsic(name) => editor.call(name, &[old], &operands, &[]),
        };
        editor.with_flags_of(old, new)
    }
}

/// Gives every operation its constrained form.
pub(super) fn constrain(module: &mut Module) {
    let editor = Editor::new(module);
    for old in editor.functions().concat().into_iter().flat_map(Block::instructions) {
        if let Some(operation) = Operation::of_plain(old) {
            editor.replace(old, operation.constrained(&editor, old, &old.inputs()));
        } else if old.is_memoryless_library_call() {
            // Otherwise LLVM turns a math function that it knows into a plain intrinsic.
            editor.mark_strict(old, true);
        }
    }
}

/// Gives their plain form to the scalar operations that a vectorizer may combine.
///
/// The one for loops runs all arms of a conditional, so it gets only the loops that are a single block.
pub(super) fn relax_scalars(module: &mut Module, only_in_plain_loops: bool) {
    let editor = Editor::new(module);
    let is_chosen = |block: &Block| !only_in_plain_loops || block.successors().contains(block);
    for old in editor.functions().concat().into_iter().filter(is_chosen).flat_map(Block::instructions) {
        if let Some(operation) = Operation::of_constrained(old).filter(|_| old.lanes() == Some(1)) {
            editor.replace(old, operation.plain(&editor, old));
        }
    }
}

/// Gives their plain form to the operations that the code generator can neither move nor widen.
pub(super) fn relax_for_code(module: &mut Module, architecture: Architecture) {
    let editor = Editor::new(module);
    for block in editor.functions().concat() {
        // What depends on a load, a call or a phi of its own block cannot leave it.
        let (mut anchored, mut chosen) = (FxHashSet::default(), Vec::new());
        for old in block.instructions() {
            let is_held = old.operands().iter().any(|operand| anchored.contains(operand));
            let operation = Operation::of_constrained(old);
            let is_call = old.is(LLVMCall) && (old.intrinsic().is_none_or(|name| name.starts_with("llvm.masked")));
            if is_held || is_call || operation.is_some() || old.is(LLVMLoad) || old.is(LLVMPHI) {
                anchored.insert(old);
            }
            if let Some(operation) = operation {
                let is_safe = is_held && keeps_its_operands(old) && !operation.converts();
                chosen.extend((is_safe || lacks_instruction(old, operation, architecture)).then_some((old, operation)));
            } else if old.is_memoryless_library_call() {
                // A sine and a cosine may then share one call.
                editor.mark_strict(old, false);
            }
        }
        for (old, operation) in chosen {
            if let Plain::Arithmetic(_) = operation.0 {
                hide_selections(&editor, old);
            }
            editor.replace(old, operation.plain(&editor, old));
        }
    }
}

/// Whether the code generator applies the operation to just these values. It would widen a short vector, work on all
/// of a vector before it picks lanes, and leave anything in the lanes that are not picked afterwards.
fn keeps_its_operands(operation: Value) -> bool {
    let mut operands = operation.inputs();
    let fills_registers = operands[0].lanes() == Some(1) || operands[0].fills_registers();
    operands.retain(|operand| !operand.is_constant());
    let picks_lanes = |operand: &Value| operand.is(LLVMShuffleVector) || operand.is(LLVMExtractElement);
    fills_registers && !operands.iter().all(picks_lanes) && !operation.users().iter().all(picks_lanes)
}

/// Arithmetic would move into the arms of a selection that has a neutral one. A fence costs no instruction.
fn hide_selections(editor: &Editor, operation: Value) {
    for (position, operand) in operation.inputs().into_iter().enumerate() {
        if operand.is(LLVMSelect) && operand.operands()[1..].iter().any(|arm| arm.is_number()) {
            let hidden = editor.before(operation).call("llvm.arithmetic.fence", &[operand], &[operand], &[]);
            editor.set_operand(operation, position, hidden);
        }
    }
}

/// LLVM 22 cannot compile a constrained operation for SVE, and takes a constrained comparison apart for NEON.
fn lacks_instruction(instruction: Value, operation: Operation, architecture: Architecture) -> bool {
    let compares_vectors = matches!(operation.0, Plain::Comparison(_)) && instruction.lanes() != Some(1);
    architecture == Architecture::AArch64 && (instruction.lanes().is_none() || compares_vectors)
}
