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
        let parsed = Self::read_despite_faults(path, text, settings)?;
        if let Some(flag) = settings.host_only_in(&parsed.sources, parsed.file).first() {
            return Err(Error::Usage(format!("not supported: `{flag}`; only the host compiles with this flag")));
        }
        parsed.accept()
    }

    /// The tree leaves out the statements that are at fault, and `warnings` holds the faults too.
    pub(super) fn read_despite_faults(path: &Path, text: Vec<u8>, settings: &Settings) -> Result<Self, Error> {
        let options = settings.source_options(path);
        let mut sources = Sources::default();
        let file = sources.add(path, text);
        let parse::Parsed { file: syntax, diagnostics } =
            guarded(|| parse::parse(&mut sources, file, &options), || path.display().to_string())?;
        Ok(Self { sources, file, form: options.form, syntax, warnings: diagnostics })
    }

    pub(super) fn accept(self) -> Result<Self, Error> {
        if self.warnings.iter().any(Diagnostic::is_fatal) {
            return Err(Error::Rejected(Rejection { sources: self.sources, diagnostics: self.warnings }));
        }
        Ok(self)
    }

    pub fn analyze(self, settings: &Settings) -> Result<Analyzed, Error> {
        let Self { mut sources, file, form, syntax, warnings: mut diagnostics } = self;
        let language = &settings.language;
        let options = sema::Options {
            default_integer_8: language.default_integer_8,
            default_real_8: language.default_real_8,
            default_double_8: language.default_double_8,
            implicit_none: language.implicit_none,
            folds_like_flang: settings.host.kind == crate::cli::HostKind::Flang,
            keeps_allocations: language.reallocates == Some(false),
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
