//! What a module with versions for several processors needs at run time: a constructor that ranks the processor.
#![deny(unsafe_code)]

use llvm_sys::LLVMOpcode;

use super::Module;
use super::ir::{Block, Editor};
use crate::Architecture;
use crate::dispatch::RANK;

/// Does nothing to a module that has no versions.
pub(crate) fn support_versions(module: &mut Module, architecture: Architecture) -> Result<(), String> {
    let editor = Editor::new(module);
    let Some(rank) = editor.global(RANK) else { return Ok(()) };
    // A chooser jumps to the version, so it takes no stack and shows in no backtrace.
    let is_chooser = |blocks: &Vec<Block>| rank.users().iter().any(|load| load.block() == blocks.first().copied());
    for blocks in editor.functions().into_iter().filter(|blocks| !blocks.is_empty()).filter(is_chooser) {
        let calls = blocks.into_iter().flat_map(Block::instructions).filter(|call| call.is(LLVMOpcode::LLVMCall));
        calls.for_each(|call| editor.mark_tail_call(call));
    }
    drop(editor);
    module.link(match architecture {
        Architecture::X86_64 => include_str!("x86_64.ll"),
        Architecture::AArch64 => include_str!("aarch64.ll"),
    })
}
