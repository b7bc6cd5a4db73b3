//! Divides a file between fhoist and the host, as `--fallback` allows.

use std::path::Path;

use fhoist_dialects::loops::{Linkage, Module};
use fhoist_frontend::outline::{self, HostSource, Locals, Obstacle};
use fhoist_frontend::source::{OpenMpMode, Sources};
use fhoist_frontend::{Diagnostic, DiagnosticKind, Span, ast};
use fhoist_lowering::Level;

use super::{Analyzed, Modules, Parsed, Unit, build_loops, file_name, guarded};
use crate::cli::Fallback;
use crate::coverage::Coverage;
use crate::settings::{Settings, listed};
use crate::{Error, Rejection, files};

/// What the host has to compile of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Remainder {
    #[default]
    Nothing,
    /// This source, which calls the unit's public procedures.
    Source(HostSource),
    Everything,
}

/// Each round leaves out the nests that the builder refused in the one before.
const MOST_ROUNDS: usize = 4;

/// Flags under which local variables have values when their procedure starts.
const FIRST_VALUE_FLAGS: &str = "-finit-* -ftrivial-auto-var-init=* -fno-automatic";

impl Unit {
    /// The loop IR of what `-c` compiles of a file itself, which may be nothing.
    pub fn read_with_fallback(path: &Path, settings: &Settings) -> Result<Self, Error> {
        if settings.fallback == Fallback::Never {
            return Self::read(path, settings);
        }
        let parsed = Parsed::read_despite_faults(path, files::read(path)?, settings)?;
        let start = Span { file: parsed.file, ..Span::default() };
        let flags = settings.host_only_in(&parsed.sources, parsed.file);
        let for_host = flags.iter().find(|flag| !allows_outlining(flag, settings));
        let mut causes = Vec::from_iter(for_host.map(|flag| Obstacle::new(start, format!("not supported: `{flag}`"))));
        if !parsed.warnings.iter().any(|fault| fault.kind == DiagnosticKind::Error || fault.past_limit) {
            causes.extend(Obstacle::all_in(&parsed.warnings));
        }
        if !causes.is_empty() {
            return Ok(Self::for_host(parsed.sources, &parsed.syntax, Coverage::of_nothing(&parsed.syntax, causes)));
        }
        let mut file = parsed.accept()?.analyze(settings)?;
        file.diagnostics.extend(flags.iter().map(|flag| Diagnostic::unsupported(start, format!("`{flag}`"))));
        if file.diagnostics.iter().any(Diagnostic::is_fatal) {
            return Self::outline(file, Vec::new(), settings);
        }
        match build_loops(&file.program, None, &file.sources, settings)? {
            Ok(built) => Ok(Self::whole(file, built)),
            Err(refusals) if refusals.iter().any(|refusal| refusal.past_limit) => {
                Err(Error::Rejected(Rejection { sources: file.sources, diagnostics: refusals }))
            }
            Err(refusals) => Self::outline(file, Obstacle::all_in(&refusals), settings),
        }
    }

    fn outline(file: Analyzed, mut refused: Vec<Obstacle>, settings: &Settings) -> Result<Self, Error> {
        // Unoptimized nests gain nothing, and the host's debugging information is the better.
        let rounds =
            if settings.options.level == Level::O0 && !settings.language.check_bounds { 0 } else { MOST_ROUNDS };
        let has_first_values = settings.host_only.iter().any(|flag| listed(FIRST_VALUE_FLAGS, flag));
        let locals = if has_first_values {
            Locals::Defined
        } else {
            Locals::Undefined { largest_on_stack: settings.largest_stack_variable() }
        };
        for _ in 0..rounds {
            let division = guarded(|| outline::divide(&file, &refused, locals), || file_name(&file.sources))?;
            let coverage = Coverage::of_outlined(&file, &division.moved, &refused, division.declined);
            if division.built.is_empty() {
                return Ok(Self::for_host(file.sources, &file.syntax, coverage));
            }
            match build_loops(&division.program, Some(&division.built), &file.sources, settings)? {
                Err(refusals) => refused.extend(Obstacle::all_in(&refusals)),
                Ok(mut built) => {
                    let copies = built.module.procedures.iter_mut().filter(|p| !division.nest_names.contains(&p.name));
                    copies.for_each(|copy| copy.linkage = Linkage::Internal);
                    let remainder = Remainder::Source(division.host_source);
                    return Ok(Self { remainder, coverage, ..Self::whole(file, built) });
                }
            }
        }
        refused.splice(..0, Obstacle::all_in(&file.diagnostics));
        Ok(Self::for_host(file.sources, &file.syntax, Coverage::of_nothing(&file.syntax, refused)))
    }

    /// What is known of a file that the host compiles for this reason, however faulty fhoist finds it.
    pub(crate) fn left_to_host(path: &Path, settings: &Settings, reason: &str) -> Result<Self, Error> {
        let Parsed { sources, file, syntax, .. } = Parsed::read_despite_faults(path, files::read(path)?, settings)?;
        let cause = Obstacle::new(Span { file, ..Span::default() }, reason);
        Ok(Self::for_host(sources, &syntax, Coverage::of_nothing(&syntax, vec![cause])))
    }

    fn for_host(sources: Sources, syntax: &ast::File, coverage: Coverage) -> Self {
        let (remarks, warnings) = Default::default();
        let (remainder, modules) = (Remainder::Everything, Modules::of(syntax));
        Self { sources, module: Module::default(), remarks, warnings, coverage, remainder, modules }
    }
}

/// Whether a flag that fhoist does not honour bears only on declarations, which outlining leaves with the host.
fn allows_outlining(flag: &str, settings: &Settings) -> bool {
    match flag {
        // Threads share its static locals, which a nest's own variables would not show.
        "-fno-automatic" => settings.language.openmp != OpenMpMode::On,
        // Such code finds the host's data through a table, however far away that lies.
        "-mcmodel=medium" | "-mcmodel=large" => settings.options.position_independent,
        _ => listed(FIRST_VALUE_FLAGS, flag) || flag.starts_with("-fvisibility="),
    }
}
