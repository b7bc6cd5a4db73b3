//! What a compilation puts into the record of `--instrument`, and takes from that of `--profile`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fhoist_dialects::loops::{Module, visit_stmts};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, FileId, Span};
use fhoist_lowering::instrument::{self, Nest};
use fhoist_lowering::pipeline::{self, CompilerBug, Observer};
use fhoist_lowering::{Options, Outcome, Recorded, Remark, Verdict};

use crate::profile::{self, About, Profile, Recording};

/// A report shows no more of a nest.
const MOST_LINES: u32 = 60;
/// A statement further than this from the one before it has been inlined.
const WIDEST_GAP: u32 = 12;
/// The shares of a run's time below which a nest is cold, and from which it is worth a trial.
const COLD_SHARE: f64 = 1e-4;
const HOT_SHARE: f64 = 0.01;
/// An entry that is too short to be timed may take this long.
const UNTIMED_ENTRY_SECONDS: f64 = 64e-9;

/// Runs the optimizer as `--instrument` and `--profile` ask. `earlier` has the remarks made on the module so far.
pub(crate) fn optimize(
    module: &mut Module,
    sources: &Sources,
    earlier: &[Remark],
    options: &Options,
    recording: &Recording,
    observe: Observer,
) -> Result<Vec<Remark>, CompilerBug> {
    let recorded = recording.profile.as_ref().map(|profile| recall(profile, recording.instrument, module, sources));
    let options = Options { recorded: recorded.unwrap_or_default(), ..options.clone() };
    if !recording.instrument {
        return pipeline::optimize_observed(module, &options, observe);
    }
    let (remarks, nests) = pipeline::optimize_instrumented(module, &options, observe)?;
    let all = [earlier, &remarks].concat();
    instrument::describe(module, &Vec::from_iter(nests.iter().map(|nest| description(nest, &all, sources))));
    Ok(remarks)
}

fn description(nest: &Nest, remarks: &[Remark], sources: &Sources) -> String {
    let line_of = |span: Span| sources.locate_original(span).line;
    let statements = BTreeSet::from_iter(nest.statements.iter().map(|span| (span.file, span.start)));
    let own = remarks.iter().filter(|remark| statements.contains(&(remark.span.file, remark.span.start)));
    let own = own.map(|remark| profile::Remark {
        line: line_of(remark.span),
        pass: remark.pass.to_string(),
        applied: remark.outcome == Outcome::Applied,
        message: remark.message.clone(),
        advice: remark.advice.clone(),
    });
    let call = nest.callee.as_ref().map(|callee| profile::Remark {
        line: line_of(nest.span),
        pass: "inline".into(),
        applied: false,
        message: format!(
            "its time includes calls{}",
            if callee.is_empty() { String::new() } else { format!(" of `{callee}`") }
        ),
        advice: Some("with -flto, procedures of other files can be inlined".into()),
    });
    let about = About {
        file: sources.locate_original(nest.span).path.display().to_string(),
        line: line_of(nest.span),
        procedure: nest.procedure.clone(),
        source: (sources.locate(nest.span).line..=last_line(nest, sources))
            .map_while(|line| text(sources, nest.span.file, line))
            .collect(),
        loops: nest.counted.iter().map(|&span| line_of(span)).collect(),
        remarks: own.chain(call).collect(),
        finalist: nest.finalist,
        calls: nest.callee.is_some(),
    };
    serde_json::to_string(&about).expect("a description is plain data")
}

fn last_line(nest: &Nest, sources: &Sources) -> u32 {
    let first = sources.locate(nest.span).line;
    let spans = nest.statements.iter().filter(|span| span.file == nest.span.file);
    let ends = BTreeSet::from_iter(spans.map(|&span| sources.locate(Span { start: span.end, ..span }).line));
    let last = ends.into_iter().fold(first, |last, line| if line <= last + WIDEST_GAP { last.max(line) } else { last });
    last.min(first + MOST_LINES - 1)
}

fn text(sources: &Sources, file: FileId, line: u32) -> Option<String> {
    Some(String::from_utf8_lossy(sources.text(sources.line(file, line)?)).trim_end().into())
}

/// What the record says of each loop whose text is unchanged.
fn recall(profile: &Profile, is_trial: bool, module: &Module, sources: &Sources) -> Recorded {
    let (mut trips, mut verdicts) = (BTreeMap::new(), BTreeMap::new());
    // The hottest nest has the last word on a loop that is in several.
    for nest in profile.nests.iter().rev() {
        let key = |line: u32| {
            let text = nest.about.source.get(line.checked_sub(nest.about.line)? as usize)?;
            Some((Path::new(&nest.about.file).file_name(), line, text.clone()))
        };
        trips.extend(nest.trips().filter_map(|(line, count)| Some((key(line)?, count))));
        verdicts.extend(key(nest.about.line).map(|key| (key, verdict(nest, profile.seconds, is_trial))));
    }
    let mut recorded = Recorded::default();
    for procedure in &module.procedures {
        visit_stmts(&procedure.body, &mut |stmt| {
            let own = stmt.as_loop().and_then(|_| text(sources, stmt.span.file, sources.locate(stmt.span).line));
            let Some(own) = own else { return };
            let place = sources.locate_original(stmt.span);
            let key = (place.path.file_name(), place.line, own);
            recorded.trips.extend(trips.get(&key).map(|&count| (stmt.span, count)));
            recorded.nests.extend(verdicts.get(&key).copied().flatten().map(|verdict| (stmt.span, verdict)));
        });
    }
    recorded
}

fn verdict(nest: &profile::Nest, seconds: f64, is_trial: bool) -> Option<Verdict> {
    if !nest.about.calls && nest.seconds + nest.entries as f64 * UNTIMED_ENTRY_SECONDS < COLD_SHARE * seconds {
        Some(Verdict::Cold)
    } else if is_trial {
        (nest.seconds >= HOT_SHARE * seconds).then_some(Verdict::OnTrial)
    } else {
        nest.winner().map(Verdict::Won)
    }
}

/// A warning, if a recorded nest of the source file no longer stands there as it did.
pub(crate) fn staleness(recording: &Recording, sources: &Sources) -> Option<Diagnostic> {
    let file = FileId(0);
    let nests = recording.profile.iter().flat_map(|profile| &profile.nests).map(|nest| &nest.about);
    let has_changed = |about: &&About| {
        (about.line..).zip(&about.source).any(|(line, then)| text(sources, file, line).as_ref() != Some(then))
    };
    let changed = nests.filter(|about| Path::new(&about.file) == sources.path(file)).find(has_changed)?;
    let span = sources.line(file, changed.line).or(sources.line(file, 1))?;
    Some(Diagnostic::warning(span, "the source has changed since the profile was recorded"))
}
