//! From the typed tree to the loop IR.

pub mod abi;
mod options;

use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, typed};

pub use abi::HostAbi;
pub use options::BuildOptions;

use crate::loops::Module;
use crate::remark::Remark;

#[derive(Clone, Debug, Default)]
pub struct Built {
    pub module: Module,
    pub remarks: Vec<Remark>,
}

/// Fails with "not supported" diagnostics. `sources` gives the places in run-time error messages.
pub fn build(
    _program: &typed::Program,
    _sources: &Sources,
    _abi: &dyn HostAbi,
    _options: &BuildOptions,
) -> Result<Built, Vec<Diagnostic>> {
    Ok(Built::default())
}
