//! The front end's two stages: from a file to its syntax tree, and on to the typed tree.

use std::path::Path;

use fhoist_frontend::source::{Form, Sources};
use fhoist_frontend::{Analyzed, Diagnostic, DiagnosticKind, FileId, ast, parse, sema};

use super::{file_name, guarded};
use crate::settings::Settings;
use crate::{Error, Rejection, files};

pub struct Parsed {
    pub sources: Sources,
    pub file: FileId,
    pub form: Form,
    pub syntax: ast::File,
    pub warnings: Vec<Diagnostic>,
}

impl Parsed {
    pub fn read(path: &Path, settings: &Settings) -> Result<Self, Error> {
        Self::from_text(path, files::read(path)?, settings)
    }

    pub fn from_text(path: &Path, text: Vec<u8>, settings: &Settings) -> Result<Self, Error> {
        if let Some(flag) = settings.host_only.first() {
            return Err(Error::Usage(format!("not supported: `{flag}`; only the host compiles with this flag")));
        }
        Self::read_ignoring_host_flags(path, text, settings)
    }

    pub(super) fn read_ignoring_host_flags(path: &Path, text: Vec<u8>, settings: &Settings) -> Result<Self, Error> {
        let options = settings.source_options(path);
        let mut sources = Sources::default();
        let file = sources.add(path, text);
        let parse::Parsed { file: syntax, diagnostics } =
            guarded(|| parse::parse(&mut sources, file, &options), || path.display().to_string())?;
        if diagnostics.iter().any(Diagnostic::is_fatal) {
            return Err(Error::Rejected(Rejection { sources, diagnostics }));
        }
        Ok(Self { sources, file, form: options.form, syntax, warnings: diagnostics })
    }

    pub fn analyze(self, settings: &Settings) -> Result<Analyzed, Error> {
        let Self { mut sources, file, form, syntax, warnings: mut diagnostics } = self;
        let language = &settings.language;
        let options = sema::Options {
            default_integer_8: language.default_integer_8,
            default_real_8: language.default_real_8,
            default_double_8: language.default_double_8,
            implicit_none: language.implicit_none,
            threaded_do_concurrent: language.threaded_do_concurrent,
            module_dirs: settings.module_dirs(sources.path(file)),
        };
        let name = file_name(&sources);
        let analysis = guarded(|| sema::analyze(&syntax, &mut sources, &options), || name)?;
        diagnostics.extend(analysis.diagnostics);
        if diagnostics.iter().any(|diagnostic| diagnostic.kind == DiagnosticKind::Error) {
            return Err(Error::Rejected(Rejection { sources, diagnostics }));
        }
        Ok(Analyzed { sources, file, form, syntax, program: analysis.program, diagnostics })
    }
}
