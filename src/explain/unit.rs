//! What fhoist compiles of a file, and why the rest goes to the host.

use std::path::Path;

use fhoist_dialects::loops::Module;
use fhoist_frontend::{Diagnostic, DiagnosticKind};

use crate::cli::Fallback;
use crate::compile::Unit;
use crate::settings::Settings;
use crate::{Error, Rejection};

pub fn read_with_fallback(path: &Path, settings: &Settings) -> Result<(Unit, Vec<Diagnostic>), Error> {
    match Unit::read(path, settings) {
        Err(Error::Rejected(Rejection { sources, mut diagnostics }))
            if settings.fallback == Fallback::Auto && diagnostics.iter().all(|d| d.kind != DiagnosticKind::Error) =>
        {
            diagnostics.retain(Diagnostic::is_fatal);
            Ok((Unit { sources, module: Module::default(), remarks: Vec::new(), warnings: Vec::new() }, diagnostics))
        }
        outcome => Ok((outcome?, Vec::new())),
    }
}
