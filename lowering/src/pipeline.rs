//! The order of the transforms on the loop IR.

use fhoist_dialects::loops::Module;

use crate::{Options, Remark};

/// A fault in the compiler, found by the verifier.
#[derive(Clone, Debug)]
pub struct CompilerBug {
    pub procedure: String,
    pub message: String,
}

pub fn optimize(module: &mut Module, options: &Options) -> Result<Vec<Remark>, CompilerBug> {
    optimize_observed(module, options, &mut |_, _| {})
}

/// Optimizes, and shows `observe` the module after each named step.
pub fn optimize_observed(
    module: &mut Module,
    _options: &Options,
    observe: &mut dyn FnMut(&str, &Module),
) -> Result<Vec<Remark>, CompilerBug> {
    observe("build", module);
    Ok(Vec::new())
}
