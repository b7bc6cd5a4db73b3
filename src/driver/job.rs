//! One source file, from its name to its output.

use std::path::{Path, PathBuf};

use fhoist_lowering::backend::Stage;

use super::objects::Workshop;
use crate::cli::{self, Emit, Fallback, HostKind, Request};
use crate::compile::{Parsed, Remainder, Unit};
use crate::error::render_all;
use crate::host::{Purpose, capture};
use crate::settings::Settings;
use crate::summary::Record;
use crate::{Error, files, header};

pub struct Job<'a> {
    pub source: &'a Path,
    pub output: &'a Path,
    pub emit: Emit,
    pub request: &'a Request,
    pub settings: &'a Settings,
    /// What `-MD` takes for the product.
    pub rule_target: &'a Path,
}

/// What the host made of a file that fhoist compiles all or some of.
#[derive(Default)]
struct HostWork {
    /// Its warnings, if it read the file.
    messages: Option<String>,
    object: Option<PathBuf>,
}

impl Job<'_> {
    pub fn run(&self) -> Result<(), Error> {
        let stage = match self.emit {
            Emit::Asm => return self.compile(Stage::Asm),
            Emit::Obj => return self.compile(Stage::Obj),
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

    fn write(&self, bytes: &[u8], sources: &fhoist_frontend::source::Sources) -> Result<(), Error> {
        files::protect(sources.paths(), self.output)?;
        files::write_whole(self.output, bytes)
    }

    fn show_stage(&self, stage: Option<Stage>) -> Result<(), Error> {
        let mut unit = Unit::read_with_fallback(self.source, self.settings)?;
        if unit.remainder == Remainder::Everything {
            // There is nothing to show, and this says why.
            unit = Unit::read(self.source, self.settings)?;
        }
        cli::show(&render_all(&unit.warnings, &unit.sources, cli::coloring()));
        unit.optimize(self.settings)?;
        match stage {
            Some(stage) => self.write(&unit.generate(self.settings, stage)?.bytes, &unit.sources),
            None => self.write(unit.module.to_string().as_bytes(), &unit.sources),
        }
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
            (Remainder::Everything, _) => self.give_to_host(Some(&unit))?,
            (Remainder::Source(_), Stage::Asm) => {
                self.give_to_host(Some(&unit))?;
                return self.log(record.given_up("-S takes a file whole"));
            }
            _ => match self.produce(&mut unit, stage) {
                Ok(bytes) => {
                    self.write_dependencies(&unit)?;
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
        }
        if !self.may_fall_back() || !self.source.is_file() {
            return Err(error);
        }
        self.give_to_host(unit)?;
        if matches!(error, Error::Internal(_)) {
            cli::show(&format!("{error}\nfhoist: warning: the host compiled {} instead\n", self.source.display()));
        }
        let record = unit.map_or_else(|| Record::unread(self.source), |unit| Record::of(self.source, unit));
        self.log(record.given_up(&error.headline()))
    }

    /// fhoist's code, joined with what the host adds to it.
    fn produce(&self, unit: &mut Unit, stage: Stage) -> Result<Vec<u8>, Error> {
        let workshop = Workshop::new(self.source, self.settings);
        let (remainder, modules) = (unit.remainder.clone(), unit.modules.clone());
        let needs_type_support =
            stage == Stage::Obj && modules.have_types && self.settings.host.kind == HostKind::Gfortran;
        let (code, host) = std::thread::scope(|scope| {
            let host = scope.spawn(|| self.host_work(&workshop, &remainder, modules.any, needs_type_support));
            let code = unit.optimize(self.settings).and_then(|()| unit.generate(self.settings, stage));
            (code, host.join().expect("running the host does not panic"))
        });
        let code = code?.bytes;
        let host = match host {
            Err(error) if !self.may_fall_back() => {
                let source = self.source.display();
                cli::show(&format!(
                    "fhoist: warning: the host wrote no module file for {source}: {}\n",
                    error.headline()
                ));
                HostWork::default()
            }
            host => host?,
        };
        let bytes = match (&host.object, remainder) {
            (Some(object), Remainder::Source(_)) => workshop.join(&code, object, &unit.public_symbols())?,
            (Some(object), _) => workshop.join(&code, object, &[])?,
            (None, _) => code,
        };
        cli::show(&host.messages.unwrap_or_else(|| render_all(&unit.warnings, &unit.sources, cli::coloring())));
        Ok(bytes)
    }

    fn host_work(
        &self,
        workshop: &Workshop,
        remainder: &Remainder,
        has_modules: bool,
        needs_type_support: bool,
    ) -> Result<HostWork, Error> {
        let wants_verdict = self.settings.host_checks && self.may_fall_back();
        if *remainder == Remainder::Nothing && !has_modules && !wants_verdict {
            return Ok(HostWork::default());
        }
        // Messages and module files come from the user's own text, so they are exactly the host's usual ones.
        let check = capture(self.settings.host_command(Purpose::Check).arg("-fsyntax-only").arg(self.source))?;
        let messages = String::from_utf8_lossy(&check.stderr).into_owned();
        if !check.status.success() {
            return Err(Error::Input(messages));
        }
        let object = match remainder {
            Remainder::Source(text) => Some(workshop.compile_remainder(text)?),
            _ if needs_type_support => workshop.compile_type_support()?,
            _ => None,
        };
        Ok(HostWork { messages: Some(messages), object })
    }

    fn write_dependencies(&self, unit: &Unit) -> Result<(), Error> {
        let folder = self.settings.language.module_dir.as_deref().unwrap_or(Path::new("."));
        let modules: Vec<_> = unit.modules.names.iter().map(|name| folder.join(format!("{name}.mod"))).collect();
        self.settings.dependencies.write(self.rule_target, &modules, &unit.sources)
    }

    /// `unit` is what fhoist has read of the file, if anything.
    pub fn give_to_host(&self, unit: Option<&Unit>) -> Result<(), Error> {
        let settings = self.settings;
        // flang writes no rule for Make, and gfortran writes one only when it preprocesses.
        let writes_rule = settings.host.kind == HostKind::Gfortran && settings.preprocesses(self.source);
        let rule_source = unit.filter(|_| !writes_rule);
        let mut command =
            settings.host_command(if rule_source.is_some() { Purpose::WholeWithoutRule } else { Purpose::Whole });
        command.arg(if self.emit == Emit::Asm { "-S" } else { "-c" }).arg(self.source).arg("-o").arg(self.output);
        settings.host.run(&mut command)?;
        rule_source.map_or(Ok(()), |unit| self.write_dependencies(unit))
    }

    fn log(&self, record: Record) -> Result<(), Error> {
        self.request.log.as_deref().map_or(Ok(()), |log| record.append_to(log))
    }
}
