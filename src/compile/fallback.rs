//! Divides a file between fhoist and the host, as `--fallback` allows.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use fhoist_dialects::loops::{Linkage, Module};
use fhoist_frontend::outline::{self, HostSource, Locals, Obstacle, Whole};
use fhoist_frontend::source::{OpenMpMode, Sources};
use fhoist_frontend::{Diagnostic, DiagnosticKind, Span, ast};
use fhoist_lowering::{Level, Pass};

use super::{Analyzed, Modules, Parsed, Unit, build_loops, directive, file_name, guarded, tables};
use crate::cli::Fallback;
use crate::coverage::Coverage;
use crate::settings::{Settings, listed};
use crate::{Error, Rejection, files};

/// What the host has to compile of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Remainder {
    #[default]
    Nothing,
    Source(HostPart),
    Everything,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPart {
    /// It calls the unit's nests.
    pub source: HostSource,
    pub replaced: Vec<Replaced>,
    /// The unit refers to tables of derived types that the host's object must keep.
    pub keeps_tables: bool,
}

/// A procedure that both compile, and whose symbol is to be fhoist's. For the flags, see [`Whole`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replaced {
    pub symbol: String,
    pub has_state: bool,
    pub computes: bool,
}

/// Each round leaves out what the builder refused in the one before. The later ones take only nests.
const MOST_ROUNDS: usize = 6;
const ROUNDS_WITH_PROCEDURES: usize = 3;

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
        tables::read_own_tables(&mut file, settings);
        let takes_whole = flags.is_empty() && settings.options.enables(Pass::WholeProcedures);
        let kept = directive::kept_statements(&file, settings);
        if !kept.is_empty() || file.diagnostics.iter().any(Diagnostic::is_fatal) {
            return Self::divide(file, kept, takes_whole, settings);
        }
        match build_loops(&file.program, None, &file.sources, settings)? {
            Ok(built) => Ok(Self::whole(file, built, settings)),
            Err(refusals) if refusals.iter().any(|refusal| refusal.past_limit) => {
                Err(Error::Rejected(Rejection { sources: file.sources, diagnostics: refusals }))
            }
            Err(refusals) => Self::divide(file, Obstacle::all_in(&refusals), takes_whole, settings),
        }
    }

    fn divide(
        file: Analyzed,
        mut refused: Vec<Obstacle>,
        takes_whole: bool,
        settings: &Settings,
    ) -> Result<Self, Error> {
        // Unoptimized nests gain nothing, and the host's debugging information is the better.
        let rounds =
            if settings.options.level == Level::O0 && !settings.language.check_bounds { 0 } else { MOST_ROUNDS };
        let has_first_values = settings.host_only.iter().any(|flag| listed(FIRST_VALUE_FLAGS, flag));
        let locals = if has_first_values {
            Locals::Defined
        } else {
            Locals::Undefined { largest_on_stack: settings.largest_stack_variable() }
        };
        for round in 0..rounds {
            let takes_whole = takes_whole && round < ROUNDS_WITH_PROCEDURES;
            let division =
                guarded(|| outline::divide(&file, &refused, locals, takes_whole), || file_name(&file.sources))?;
            let coverage = Coverage::of_outlined(&file, &division.moved, &refused, division.declined);
            if division.built.is_empty() {
                return Ok(Self::for_host(file.sources, &file.syntax, coverage));
            }
            match build_loops(&division.program, Some(&division.built), &file.sources, settings)? {
                Err(refusals) => refused.extend(Obstacle::all_in(&refusals)),
                Ok(mut built) => {
                    let replaced = assign_symbols(&mut built.module, &division.whole, &division.nest_names);
                    let keeps_tables = tables::needs_flang_tables(&built.module);
                    let remainder =
                        Remainder::Source(HostPart { source: division.host_source, replaced, keeps_tables });
                    return Ok(Self { remainder, coverage, ..Self::whole(file, built, settings) });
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

/// Hides the copies of procedures that nests call, and lists the procedures that replace the host's.
fn assign_symbols(module: &mut Module, whole: &[Whole], nest_names: &BTreeSet<String>) -> Vec<Replaced> {
    let by_start: HashMap<_, _> = whole.iter().map(|whole| ((whole.span.file, whole.span.start), whole)).collect();
    let mut replaced = Vec::new();
    for procedure in module.procedures.iter_mut().filter(|procedure| procedure.linkage == Linkage::Public) {
        match by_start.get(&(procedure.span.file, procedure.span.start)) {
            _ if nest_names.contains(&procedure.name) => {}
            Some(&&Whole { has_state, computes, .. }) => {
                replaced.push(Replaced { symbol: procedure.symbol.to_string(), has_state, computes });
            }
            None => procedure.linkage = Linkage::Internal,
        }
    }
    replaced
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
