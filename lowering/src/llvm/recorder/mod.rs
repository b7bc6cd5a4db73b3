//! What a module that is compiled with `--instrument` needs at run time.
#![deny(unsafe_code)]

use super::Module;
use super::ir::Editor;
use crate::instrument::TABLE;

/// Does nothing to a module that records no nest.
pub(crate) fn support_recording(module: &mut Module) -> Result<(), String> {
    let records = Editor::new(module).global(TABLE).is_some();
    if records { module.link(include_str!("recorder.ll")) } else { Ok(()) }
}
