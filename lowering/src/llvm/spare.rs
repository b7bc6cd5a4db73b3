//! The lanes of a vector operation on reals whose results nothing uses. Each repeats the work of a lane that is used,
//! so that it raises no exception of its own.
#![deny(unsafe_code)]

use llvm_sys::LLVMOpcode::{LLVMExtractElement, LLVMFNeg, LLVMInsertElement, LLVMPHI, LLVMSelect, LLVMShuffleVector};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Module;
use super::ir::{Block, Editor, Value};
use super::strict::Operation;

/// The lanes of single precision in the narrowest register of x86.
const LEAST_LANES: usize = 4;

/// For the plain operations that a vectorizer has just made. It pads vectors, and where the lanes need different
/// operations it does each on all of them.
pub(super) fn fill_unused(module: &mut Module) {
    let editor = Editor::new(module);
    let mut used = FxHashSet::default();
    let mut changes = Vec::new();
    for vector in editor.functions().concat().into_iter().flat_map(Block::instructions).rev() {
        let Some(count @ 2..) = Operation::of_plain(vector).and(vector.lanes()) else { continue };
        let lanes = Vec::from_iter((0..count).filter(|&lane| is_used((vector, lane), &used)));
        used.extend(lanes.iter().map(|&lane| (vector, lane)));
        if !lanes.is_empty() && lanes.len() < count {
            let own_or_first = |lane| if lanes.contains(&lane) { lane } else { lanes[0] };
            changes.push((vector, Vec::from_iter((0..count).map(own_or_first))));
        }
    }
    for (vector, picks) in changes {
        for (position, operand) in vector.inputs().into_iter().enumerate() {
            editor.set_operand(vector, position, editor.before(vector).shuffle(operand, &picks));
        }
    }
}

type Lane<'m> = (Value<'m>, usize);

/// Whether the lane reaches anything but lanes that are dropped. Those of `known` do.
fn is_used<'m>(start: Lane<'m>, known: &FxHashSet<Lane<'m>>) -> bool {
    let (mut seen, mut waiting) = (FxHashSet::default(), vec![start]);
    while let Some((vector, lane)) = waiting.pop() {
        if known.contains(&(vector, lane)) {
            return true;
        }
        for user in vector.users() {
            let Some(reached) = lanes_reached(user, (vector, lane)) else { return true };
            waiting.extend(reached.into_iter().map(|lane| (user, lane)).filter(|next| seen.insert(*next)));
        }
    }
    false
}

/// The lanes of an instruction that depend on a lane of its operand, unless it does more than pass that on.
fn lanes_reached(user: Value, (vector, lane): Lane) -> Option<Vec<usize>> {
    let operands = user.operands();
    match user.opcode()? {
        LLVMShuffleVector => {
            let count = vector.lanes()?;
            let is_source = |pick: usize| operands[pick / count] == vector && pick % count == lane;
            let picks = user.picks().into_iter().enumerate();
            Some(picks.filter(|(_, pick)| pick.is_some_and(is_source)).map(|(place, _)| place).collect())
        }
        LLVMExtractElement => (operands[1].as_index()? != lane).then(Vec::new),
        LLVMInsertElement => Some(Vec::from_iter((operands[2].as_index()? != lane).then_some(lane))),
        LLVMPHI | LLVMSelect | LLVMFNeg => Some(vec![lane]),
        _ if matches!(user.intrinsic(), Some("llvm.fabs" | "llvm.copysign")) => Some(vec![lane]),
        _ => Operation::of_plain(user).map(|_| vec![lane]),
    }
}

/// Makes the constrained operations on two single-precision reals fill a register, since the code generator for x86
/// would do them one by one.
pub(super) fn widen_pairs(module: &mut Module) {
    let editor = Editor::new(module);
    let mut widened = FxHashMap::default();
    for old in editor.functions().concat().into_iter().flat_map(Block::instructions) {
        let Some(operation) = Operation::of_constrained(old).filter(|operation| !operation.converts()) else {
            continue;
        };
        let operands = old.inputs();
        if old.lanes() != Some(2) || operands[0].fills_registers() {
            continue;
        }
        let repeated = Vec::from_iter((0..LEAST_LANES).map(|lane| lane % 2));
        let widen = |operand: &Value| match widened.get(operand) {
            Some(wide) => *wide,
            None => editor.before(old).shuffle(*operand, &repeated),
        };
        let wide = operation.constrained(&editor, old, &Vec::from_iter(operands.iter().map(widen)));
        let narrow = editor.shuffle(wide, &[0, 1]);
        widened.insert(narrow, wide);
        editor.replace(old, narrow);
    }
}
