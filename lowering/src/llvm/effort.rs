//! How much optimization a function can afford. Several of LLVM's passes are quadratic in a block or in a function.
//!
//! This is a last resort, for what could not be cut into parts.
#![deny(unsafe_code)]

use super::Module;
use super::ir::Editor;
use crate::math;

/// The largest function that some passes are run on, in instructions.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    block: usize,
    function: usize,
    /// Whether the built-in math functions are within it, whatever their size.
    takes_math: bool,
}

impl Limit {
    pub const USUAL: Self = Self { block: 30_000, function: 100_000, takes_math: true };
    /// Packing the scalars of a math function would only lengthen its chains of operations.
    pub const SLP: Self = Self { block: 2_000, takes_math: false, ..Self::USUAL };

    /// Makes the passes and the code generator that run next optimize only the functions within the limit.
    pub fn impose(self, module: &mut Module) {
        let editor = Editor::new(module);
        for blocks in editor.functions().into_iter().filter(|blocks| !blocks.is_empty()) {
            let sizes = Vec::from_iter(blocks.iter().map(|block| block.instructions().len()));
            let fits = sizes.iter().all(|size| *size <= self.block) && sizes.iter().sum::<usize>() <= self.function;
            let is_math = blocks[0].is_in_function_named(math::PREFIX);
            editor.allow_optimization(blocks[0], if is_math { self.takes_math } else { fits });
        }
    }
}
