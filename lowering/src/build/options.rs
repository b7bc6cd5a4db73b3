//! What the command line asks of the builder.

use std::collections::BTreeSet;

use fhoist_frontend::typed::ProcId;

use crate::Floats;

#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// `-fcheck=bounds`.
    pub check_bounds: bool,
    pub floats: Floats,
    /// `-fopenmp`: any call may wait at a barrier.
    pub openmp: bool,
    /// A local variable of more bytes is static, unless its procedure is recursive.
    pub largest_stack_variable: Option<u64>,
    /// What the host's code assumes of the address of a COMMON block or a BIND(C) array.
    pub common_alignment: i64,
    /// Whether `Pass::Inline` runs.
    pub inline: bool,
    /// Whether `Pass::Interchange` runs, which may have threads divide another loop of a nest.
    pub interchange: bool,
    /// Whether `Pass::InPlace` is off, so that an array assignment that reads its target always has a temporary.
    pub always_copy: bool,
    /// Whether the module says where the source's variables are.
    pub describes: bool,
    /// Whether each allocatable has a descriptor, in which a debugger can see if it is allocated.
    pub keeps_descriptors: bool,
    /// Builds only these procedures and their internal ones. Another object file then defines the file's module
    /// variables and initializes its COMMON blocks.
    pub only: Option<BTreeSet<ProcId>>,
}
