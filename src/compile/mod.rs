//! The stages, strung together for one source file. Nothing here writes a file or prints.

mod directive;
mod fallback;
mod front;
mod guard;
mod loops;
pub(crate) mod recording;
pub(crate) mod tables;

use std::collections::BTreeSet;
use std::path::Path;

use fhoist_dialects::loops::{Linkage, Module};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, ast, typed};
use fhoist_lowering::abi::{Abi, host_abi};
use fhoist_lowering::backend::{self, Output, Stage};
use fhoist_lowering::build::{self, BuildOptions, Built};
use fhoist_lowering::pipeline::Observer;
use fhoist_lowering::{Level, Pass, Remark};

pub(crate) use directive::DIRECTIVE;
pub use fallback::{HostPart, Remainder, Replaced};
pub use fhoist_frontend::Analyzed;
pub use front::Parsed;
pub use guard::on_large_stack;
pub(crate) use guard::{guarded, keep_panics_quiet};

use crate::cli::HostKind;
use crate::coverage::Coverage;
use crate::settings::Settings;
use crate::{Error, Rejection};

/// What fhoist compiles of a source file.
pub struct Unit {
    pub sources: Sources,
    pub module: Module,
    pub remarks: Vec<Remark>,
    pub warnings: Vec<Diagnostic>,
    pub coverage: Coverage,
    pub remainder: Remainder,
    pub(crate) modules: Modules,
}

/// The Fortran modules that a file defines.
#[derive(Clone, Default)]
pub(crate) struct Modules {
    pub names: Vec<String>,
    /// Submodules count too.
    pub any: bool,
    /// The object needs tables of derived types, which only the host can make.
    pub have_types: bool,
}

impl Modules {
    fn of(syntax: &ast::File) -> Self {
        let units = || syntax.units.iter();
        let names =
            units().filter_map(|unit| if let ast::Unit::Module { name, .. } = unit { Some(name) } else { None });
        let is_type = |statement: &ast::Statement| matches!(&statement.kind, ast::StatementKind::Declaration(d) if matches!(**d, ast::Declaration::DerivedType(_)));
        let mut scopes =
            units().filter(|unit| matches!(unit, ast::Unit::Module { .. } | ast::Unit::Submodule { .. })).peekable();
        Self {
            names: names.map(|name| name.text.clone()).collect(),
            any: scopes.peek().is_some(),
            have_types: scopes.any(|unit| unit.scope().body.iter().any(is_type)),
        }
    }
}

/// Compiles a file up to `stage`.
pub fn compile(path: &Path, settings: &Settings, stage: Stage) -> Result<(Unit, Output), Error> {
    let mut unit = Unit::read(path, settings)?;
    unit.optimize(settings)?;
    let output = unit.generate(settings, stage)?;
    Ok((unit, output))
}

impl Unit {
    /// The loop IR of a whole file, not yet optimized, whatever `--fallback` says.
    pub fn read(path: &Path, settings: &Settings) -> Result<Self, Error> {
        Self::build(Parsed::read(path, settings)?.analyze(settings)?, settings)
    }

    /// As [`Unit::read`], for a source in memory. `name` gives its form.
    pub fn from_text(name: &str, text: impl Into<Vec<u8>>, settings: &Settings) -> Result<Self, Error> {
        Self::build(Parsed::from_text(Path::new(name), text.into(), settings)?.analyze(settings)?, settings)
    }

    pub fn build(mut file: Analyzed, settings: &Settings) -> Result<Self, Error> {
        let kept = directive::kept_statements(&file, settings);
        file.diagnostics.extend(kept.first().map(|kept| Diagnostic::unsupported(kept.span, format!("`{DIRECTIVE}`"))));
        if !file.diagnostics.iter().any(Diagnostic::is_fatal) {
            tables::read_own_tables(&mut file, settings);
            match build_loops(&file.program, None, &file.sources, settings)? {
                Ok(built) => return Ok(Self::whole(file, built, settings)),
                Err(refusals) => file.diagnostics.extend(refusals),
            }
        }
        Err(Error::Rejected(Rejection { sources: file.sources, diagnostics: file.diagnostics }))
    }

    fn whole(mut file: Analyzed, Built { module, remarks }: Built, settings: &Settings) -> Self {
        let (coverage, mut modules) = (Coverage::of_whole(&file.syntax), Modules::of(&file.syntax));
        if settings.host.kind == HostKind::Flang {
            // gfortran keeps a table with its type's module, and flang with each object that uses it.
            modules.have_types = tables::needs_flang_tables(&module);
        }
        file.diagnostics.retain(|diagnostic| !diagnostic.is_fatal());
        let (sources, warnings) = (file.sources, file.diagnostics);
        Self { sources, module, remarks, warnings, coverage, remainder: Remainder::Nothing, modules }
    }

    /// Those of the nests, which only the host's part of the file calls.
    pub(crate) fn public_symbols(&self) -> Vec<&str> {
        let Remainder::Source(part) = &self.remainder else { return Vec::new() };
        let replaced: BTreeSet<_> = part.replaced.iter().map(|procedure| procedure.symbol.as_str()).collect();
        let public = self.module.procedures.iter().filter(|procedure| procedure.linkage == Linkage::Public);
        public.map(|procedure| &*procedure.symbol).filter(|symbol| !replaced.contains(symbol)).collect()
    }

    pub fn optimize(&mut self, settings: &Settings) -> Result<(), Error> {
        self.optimize_observed(settings, &mut |_, _| {})
    }

    /// `observe` is shown the module after each named step.
    pub fn optimize_observed(&mut self, settings: &Settings, observe: Observer) -> Result<(), Error> {
        let optimize = |module: &mut Module, observe: Observer| {
            recording::optimize(module, &self.sources, &self.remarks, &settings.options, &settings.recording, observe)
        };
        let mut optimized = self.module.clone();
        let remarks = guarded(
            || optimize(&mut optimized, observe),
            || self.blame(|mut alone| optimize(&mut alone, &mut |_, _| {})),
        )??;
        self.module = optimized;
        self.remarks.extend(remarks);
        Ok(())
    }

    pub fn generate(&self, settings: &Settings, stage: Stage) -> Result<Output, Error> {
        let generate = |module: &Module| backend::compile(module, &self.sources, &settings.options, stage);
        Ok(guarded(|| generate(&self.module), || self.blame(|alone| generate(&alone)))??)
    }

    /// The procedure that makes `stage` panic when it is alone in its module, or else the file.
    fn blame<T>(&self, stage: impl Fn(Module) -> T) -> String {
        let culprit = self.module.procedures.iter().find(|&procedure| {
            guard::panics(|| stage(Module { procedures: vec![procedure.clone()], ..self.module.clone() }))
        });
        culprit.map_or_else(|| file_name(&self.sources), |procedure| procedure.name.clone())
    }
}

/// The inner error holds the constructs that the builder does not support.
fn build_loops(
    program: &typed::Program,
    only: Option<&BTreeSet<typed::ProcId>>,
    sources: &Sources,
    settings: &Settings,
) -> Result<Result<Built, Vec<Diagnostic>>, Error> {
    let Settings { options, language, .. } = settings;
    let kind = if settings.host.kind == HostKind::Flang { Abi::Flang } else { Abi::Gfortran };
    let abi = host_abi(kind, &options.target, language.underscoring);
    let build = |only| {
        let options = BuildOptions {
            check_bounds: language.check_bounds,
            floats: options.floats,
            common_alignment: common_alignment(settings),
            openmp: language.openmp == fhoist_frontend::source::OpenMpMode::On,
            largest_stack_variable: settings.largest_stack_variable().filter(|_| !language.threaded_do_concurrent),
            inline: options.level >= Level::O2 && options.enables(Pass::Inline),
            interchange: options.level >= Level::O2 && options.enables(Pass::Interchange),
            always_copy: !options.enables(Pass::InPlace),
            describes: options.line_tables || options.level == Level::O0,
            keeps_descriptors: options.level == Level::O0,
            only,
        };
        build::build(program, sources, &*abi, &options)
    };
    let blame = || {
        let mut defined = program.procedure_ids().filter(|&id| program[id].body.is_some());
        let culprit = defined.find(|&id| guard::panics(|| build(Some([id].into()))));
        culprit.map_or_else(|| file_name(sources), |id| program[id].name.clone())
    };
    Ok(guarded(|| build(only.cloned()), blame)?)
}

/// gfortran aligns a COMMON block for its widest vectors. A static link takes the largest alignment that it sees, so
/// only a shared library needs more than that of the baseline.
fn common_alignment(settings: &Settings) -> i64 {
    const BASELINE: i64 = 16;
    let is_for_library = settings.compiler_flags().iter().any(|flag| flag.eq_ignore_ascii_case("-fpic"));
    match settings.host.kind {
        HostKind::Flang => 1,
        HostKind::Gfortran if is_for_library => BASELINE.max(settings.options.target.vector_bytes()),
        HostKind::Gfortran => BASELINE,
    }
}

fn file_name(sources: &Sources) -> String {
    sources.paths().next().map(|path| path.display().to_string()).unwrap_or_default()
}
