//! The text of `--emit=loops` as an input.

use std::path::Path;

use fhoist_dialects::loops::{self, Module, Type};
use fhoist_frontend::Diagnostic;
use fhoist_frontend::source::Sources;
use fhoist_lowering::VectorIsa;

use super::{Modules, Remainder, Unit};
use crate::coverage::Coverage;
use crate::settings::Settings;
use crate::{Error, Rejection, files};

impl Unit {
    pub fn read_loops(path: &Path, settings: &Settings) -> Result<Self, Error> {
        let (mut sources, text) = (Sources::default(), String::from_utf8_lossy(&files::read(path)?).into_owned());
        let file = sources.add(path, text.as_bytes());
        match loops::parse(&text, file).and_then(|module| suited_to(module, settings)) {
            Ok(module) => Ok(Self {
                sources,
                module,
                remarks: Vec::new(),
                warnings: Vec::new(),
                coverage: Coverage::default(),
                remainder: Remainder::Nothing,
                modules: Modules::default(),
            }),
            Err(fault) => Err(Error::Rejected(Rejection { sources, diagnostics: vec![fault] })),
        }
    }
}

/// LLVM ends the process when it meets a scalable vector on a target without them.
fn suited_to(module: Module, settings: &Settings) -> Result<Module, Diagnostic> {
    let target = &settings.options.target;
    let has_scalable = target.vectors == VectorIsa::Sve;
    let is_scalable = |ty: Type| ty.lanes.scalable;
    match module.procedures.iter().find(|procedure| !has_scalable && procedure.has_type(is_scalable)) {
        Some(procedure) => Err(Diagnostic::error(procedure.span, "its scalable vectors need a target with SVE")),
        None => Ok(module),
    }
}
