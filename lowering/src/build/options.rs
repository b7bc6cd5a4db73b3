//! What the command line asks of the builder.

use std::collections::BTreeSet;

use fhoist_frontend::typed::ProcId;

use crate::Floats;

#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// `-fcheck=bounds`.
    pub check_bounds: bool,
    pub floats: Floats,
    /// Whether `Pass::Inline` runs.
    pub inline: bool,
    /// Whether `Pass::Interchange` runs, which may have threads divide another loop of a nest.
    pub interchange: bool,
    /// Whether `Pass::InPlace` is off, so that an array assignment that reads its target always has a temporary.
    pub always_copy: bool,
    /// Builds only these procedures and their internal ones. Another object file then defines the file's module
    /// variables and initializes its COMMON blocks.
    pub only: Option<BTreeSet<ProcId>>,
}
