//! One source file, from its name to its output.

use std::path::Path;

use fhoist_frontend::ast;
use fhoist_lowering::backend::Stage;

use crate::cli::{self, Emit, Fallback, Request};
use crate::compile::{Parsed, Unit};
use crate::error::render_all;
use crate::host::{Purpose, run_quietly};
use crate::settings::Settings;
use crate::{Error, files};

pub struct Job<'a> {
    pub source: &'a Path,
    pub output: &'a Path,
    pub emit: Emit,
    pub request: &'a Request,
    pub settings: &'a Settings,
    /// What `-MD` takes for the product.
    pub rule_target: &'a Path,
}

pub fn check(source: &Path, settings: &Settings) -> Result<(), Error> {
    Unit::read(source, settings).map(drop)
}

impl Job<'_> {
    pub fn run(&self) -> Result<(), Error> {
        let is_code = matches!(self.emit, Emit::Asm | Emit::Obj);
        match self.compile() {
            Err(Error::Rejected(_) | Error::Usage(_))
                if is_code && self.settings.fallback == Fallback::Auto && self.settings.host.is_installed() =>
            {
                self.give_to_host()
            }
            outcome => outcome,
        }
    }

    fn compile(&self) -> Result<(), Error> {
        let settings = self.settings;
        let parsed = Parsed::read(self.source, settings)?;
        files::protect(parsed.sources.paths(), self.output)?;
        let stage = match self.emit {
            Emit::Ast | Emit::Header => {
                return files::write_whole(self.output, format!("{:#?}\n", parsed.syntax).as_bytes());
            }
            Emit::Loops => None,
            Emit::Fir => Some(Stage::Fir),
            Emit::Mlir => Some(Stage::Mlir),
            Emit::Llvm => Some(Stage::Llvm),
            Emit::Asm => Some(Stage::Asm),
            Emit::Obj => Some(Stage::Obj),
        };
        let has_module = parsed.syntax.units.iter().any(|unit| matches!(unit, ast::Unit::Module { .. }));
        let mut unit = Unit::build(parsed.analyze(settings)?, settings)?;
        cli::show(&render_all(&unit.warnings, &unit.sources, cli::coloring()));
        unit.optimize(settings)?;
        let bytes = match stage {
            Some(stage) => unit.generate(settings, stage)?.bytes,
            None => unit.module.to_string().into_bytes(),
        };
        if has_module && self.request.emit.is_none() {
            let _ = run_quietly(settings.host_command(Purpose::Check).arg("-fsyntax-only").arg(self.source));
        }
        settings.dependencies.write(self.rule_target, &[], &unit.sources)?;
        files::write_whole(self.output, &bytes)
    }

    pub fn give_to_host(&self) -> Result<(), Error> {
        let mut command = self.settings.host_command(Purpose::Whole);
        command.arg(if self.emit == Emit::Asm { "-S" } else { "-c" }).arg(self.source).arg("-o").arg(self.output);
        self.settings.host.run(&mut command)
    }
}
