//! One source file, from its name to its output.

use std::path::Path;

use fhoist_frontend::source::Sources;
use fhoist_lowering::backend::Stage;
use fhoist_lowering::procedures::link::Carried;

use super::objects::{HostShare, Workshop};
use super::{notice, trial, watch};
use crate::cli::{self, Emit, Fallback, HostKind, Request};
use crate::compile::{Parsed, Remainder, Unit, recording};
use crate::error::render_all;
use crate::host::Purpose;
use crate::settings::{Settings, is_loop_ir};
use crate::summary::Record;
use crate::{Error, files, header, lto};

pub struct Job<'a> {
    pub source: &'a Path,
    pub output: &'a Path,
    pub emit: Emit,
    pub request: &'a Request,
    pub settings: &'a Settings,
    /// What `-MD` takes for the product.
    pub rule_target: &'a Path,
}

/// `-fsyntax-only` with no fallback.
pub fn check(source: &Path, settings: &Settings) -> Result<(), Error> {
    let unit = Unit::read(source, settings)?;
    cli::show(&render_all(&unit.warnings, &unit.sources, cli::coloring()));
    if unit.modules.any {
        Workshop::new(source, settings).check().unwrap_or_else(|error| warn_of_module_files(source, &error));
    }
    Ok(())
}

fn warn_of_module_files<T: Default>(source: &Path, error: &Error) -> T {
    cli::show(&format!(
        "fhoist: warning: the host wrote no module file for {}: {}\n",
        source.display(),
        error.headline()
    ));
    T::default()
}

impl Job<'_> {
    pub fn run(&self) -> Result<(), Error> {
        let stage = match self.emit {
            Emit::Asm if is_loop_ir(self.source) => Some(Stage::Asm),
            Emit::Obj if is_loop_ir(self.source) => Some(Stage::Obj),
            Emit::Asm => return self.compile(Stage::Asm),
            Emit::Obj => {
                let settings = trial::follow_plan(self.source, self.settings)?;
                return Job { settings: &settings, ..*self }.compile(Stage::Obj);
            }
            Emit::Ast => {
                let parsed = Parsed::read(self.source, self.settings)?;
                return self.write(format!("{:#?}\n", parsed.syntax).as_bytes(), &parsed.sources);
            }
            Emit::Header => {
                let analyzed = Parsed::read(self.source, self.settings)?.analyze(self.settings)?;
                return self.write(header::declarations(&analyzed)?.as_bytes(), &analyzed.sources);
            }
            Emit::Loops => None,
            Emit::Fir => Some(Stage::Fir),
            Emit::Mlir => Some(Stage::Mlir),
            Emit::Llvm => Some(Stage::Llvm),
        };
        self.show_stage(stage)
    }

    fn write(&self, bytes: &[u8], sources: &Sources) -> Result<(), Error> {
        files::protect(sources.paths(), self.output)?;
        files::write_whole(self.output, bytes)
    }

    fn show_stage(&self, stage: Option<Stage>) -> Result<(), Error> {
        let read = if is_loop_ir(self.source) { Unit::read_loops } else { Unit::read_with_fallback };
        let mut unit = read(self.source, self.settings)?;
        if unit.remainder == Remainder::Everything {
            // There is nothing to show, and this says why.
            unit = Unit::read(self.source, self.settings)?;
        }
        cli::show(&render_all(&unit.warnings, &unit.sources, cli::coloring()));
        let bytes = watch::compile(&mut unit, stage, self.request, self.settings)?;
        self.write(&bytes, &unit.sources)
    }

    fn may_fall_back(&self) -> bool {
        self.settings.fallback == Fallback::Auto && self.settings.host.is_installed()
    }

    fn compile(&self, stage: Stage) -> Result<(), Error> {
        let read = if self.may_fall_back() { Unit::read_with_fallback } else { Unit::read };
        let mut unit = match read(self.source, self.settings) {
            Ok(unit) => unit,
            Err(error) => return self.recover(error, None),
        };
        files::protect(unit.sources.paths(), self.output)?;
        let record = Record::of(self.source, &unit);
        match (&unit.remainder, stage) {
            (Remainder::Everything, _) => {
                self.give_to_host(&unit.sources, &unit.modules.names)?;
                if let Some(cause) = notice::outside_cause(&unit.coverage) {
                    notice::show(self.source, record.nests(), cause, self.settings);
                }
            }
            (Remainder::Source(_), Stage::Asm) => {
                self.give_to_host(&unit.sources, &unit.modules.names)?;
                return self.log(record.given_up("-S takes a file whole"));
            }
            _ => match self.produce(&mut unit, stage) {
                Ok(bytes) => {
                    self.write_rule(&unit.sources, &unit.modules.names)?;
                    files::write_whole(self.output, &bytes)?;
                }
                Err(error) => return self.recover(error, Some(&unit)),
            },
        }
        self.log(record)
    }

    /// The host has the last word on a file that fhoist fails on, so a real error is reported once, by the host.
    fn recover(&self, error: Error, unit: Option<&Unit>) -> Result<(), Error> {
        if let Error::Rejected(rejection) = &error {
            files::protect(rejection.sources.paths(), self.output)?;
            if rejection.diagnostics.iter().any(|diagnostic| diagnostic.past_limit) {
                return Err(error);
            }
        }
        if self.settings.fallback == Fallback::Auto && !self.may_fall_back() && error.is_only_unsupported() {
            let host = self.settings.host.program();
            cli::show(&format!(
                "fhoist: note: the host compiler {host} is not installed, so nothing can be left to it\n"
            ));
        }
        if !self.may_fall_back() || !self.source.is_file() {
            return Err(error);
        }
        let reason = error.headline();
        let reread = unit.is_none().then(|| Unit::left_to_host(self.source, self.settings, &reason).ok()).flatten();
        let unit = unit.or(reread.as_ref());
        match (unit, &error) {
            // These include the module files that were read.
            (Some(unit), Error::Rejected(rejection)) => self.give_to_host(&rejection.sources, &unit.modules.names)?,
            (Some(unit), _) => self.give_to_host(&unit.sources, &unit.modules.names)?,
            (None, _) => self.run_host(Purpose::Whole)?,
        }
        let record = unit.map_or_else(|| Record::unread(self.source), |unit| Record::of(self.source, unit));
        if matches!(error, Error::Internal(_)) {
            cli::show(&format!("{error}\nfhoist: warning: the host compiled {} instead\n", self.source.display()));
        } else {
            notice::show(self.source, record.nests(), &reason, self.settings);
        }
        self.log(record.given_up(&reason))
    }

    /// fhoist's code, joined with what the host adds to it.
    fn produce(&self, unit: &mut Unit, stage: Stage) -> Result<Vec<u8>, Error> {
        let workshop = Workshop::new(self.source, self.settings);
        let wants_verdict = self.settings.host_checks && self.may_fall_back();
        let share = match &unit.remainder {
            Remainder::Source(text) => HostShare::Remainder(text.clone()),
            _ if stage == Stage::Obj && unit.modules.have_types => HostShare::TypeSupport,
            _ if unit.modules.any || wants_verdict => HostShare::Check,
            _ => HostShare::Nothing,
        };
        let carried = if stage == Stage::Obj { lto::carry(unit, self.settings) } else { None };
        let (code, host) = std::thread::scope(|scope| {
            let host = scope.spawn(|| workshop.run_host(&share));
            let code = watch::compile(unit, Some(stage), self.request, self.settings);
            (code, host.join().expect("running the host does not panic"))
        });
        let code = code?;
        let host = match host {
            Err(error) if !self.may_fall_back() => warn_of_module_files(self.source, &error),
            host => host?,
        };
        let bytes = match (&host.object, share) {
            (Some(object), HostShare::Remainder(_)) => workshop.join(&code, object, &unit.public_symbols())?,
            (Some(object), _) => workshop.join(&code, object, &[])?,
            (None, _) => code,
        };
        let bytes = match carried {
            Some(carried) => {
                lto::attach(&bytes, &Carried { is_whole: host.object.is_none(), ..carried }, self.settings)?
            }
            None => bytes,
        };
        let staleness =
            recording::staleness(&self.settings.recording, &unit.sources).filter(|_| !self.settings.has_flag("-w"));
        cli::show(&render_all(staleness.as_slice(), &unit.sources, cli::coloring()));
        cli::show(&host.messages.unwrap_or_else(|| render_all(&unit.warnings, &unit.sources, cli::coloring())));
        Ok(bytes)
    }

    fn write_rule(&self, sources: &Sources, modules: &[String]) -> Result<(), Error> {
        let folder = self.settings.language.folders.modules.as_deref().unwrap_or(Path::new("."));
        let modules: Vec<_> = modules.iter().map(|name| folder.join(format!("{name}.mod"))).collect();
        self.settings.dependencies.write(self.rule_target, &modules, sources)
    }

    pub fn run_host(&self, purpose: Purpose) -> Result<(), Error> {
        let mut command = self.settings.host_command(purpose);
        command.arg(if self.emit == Emit::Asm { "-S" } else { "-c" }).arg(self.source).arg("-o").arg(self.output);
        self.settings.host.run(&mut command)
    }

    /// `sources` and `modules` are what fhoist has learnt of the file.
    fn give_to_host(&self, sources: &Sources, modules: &[String]) -> Result<(), Error> {
        // flang writes no rule for Make, and gfortran writes one only when it preprocesses.
        if self.settings.host.kind == HostKind::Gfortran && self.settings.preprocesses(self.source) {
            return self.run_host(Purpose::Whole);
        }
        self.run_host(Purpose::WholeWithoutRule)?;
        self.write_rule(sources, modules)
    }

    fn log(&self, record: Record) -> Result<(), Error> {
        record.append_to(self.request.log.as_deref())
    }
}
