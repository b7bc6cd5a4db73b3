//! How much optimization a module can afford. Several of LLVM's passes are quadratic in a block or in a function.
#![deny(unsafe_code)]

use super::Module;
use super::ir::Editor;

/// In instructions, like the next two.
const MAX_BLOCK_FOR_SLP: usize = 2_000;
const MAX_BLOCK: usize = 30_000;
const MAX_FUNCTION: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// Only passes that take linear time, and the quick code generator.
    Linear,
    WithoutSlp,
    Full,
}

pub(crate) fn affordable_effort(module: &mut Module) -> Effort {
    let editor = Editor::new(module);
    let functions = editor.functions().into_iter();
    let sizes = functions.map(|blocks| Vec::from_iter(blocks.iter().map(|block| block.instructions().len())));
    sizes.map(|blocks| effort(&blocks)).min().unwrap_or(Effort::Full)
}

fn effort(block_sizes: &[usize]) -> Effort {
    let largest = block_sizes.iter().copied().max().unwrap_or(0);
    if largest > MAX_BLOCK || block_sizes.iter().sum::<usize>() > MAX_FUNCTION {
        Effort::Linear
    } else if largest > MAX_BLOCK_FOR_SLP {
        Effort::WithoutSlp
    } else {
        Effort::Full
    }
}
