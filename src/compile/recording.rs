//! What a compilation puts into the record of `--instrument`, and takes from that of `--profile`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fhoist_dialects::loops::{Module, visit_stmts};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, FileId, Span};
use fhoist_lowering::instrument::{self, Nest};
use fhoist_lowering::pipeline::{self, CompilerBug, Observer};
use fhoist_lowering::{Options, Outcome, Remark};

use crate::profile::{self, About, Profile, Recording};

/// A report shows no more of a nest.
const MOST_LINES: u32 = 60;
/// A statement further than this from the one before it has been inlined.
const WIDEST_GAP: u32 = 12;

/// Runs the optimizer as `--instrument` and `--profile` ask. `earlier` has the remarks made on the module so far.
pub(crate) fn optimize(
    module: &mut Module,
    sources: &Sources,
    earlier: &[Remark],
    options: &Options,
    recording: &Recording,
    observe: Observer,
) -> Result<Vec<Remark>, CompilerBug> {
    let recorded_trips = recording.profile.as_ref().map(|profile| recall(profile, module, sources)).unwrap_or_default();
    let options = Options { recorded_trips, ..options.clone() };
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

/// The recorded trip count of each loop whose text is unchanged.
fn recall(profile: &Profile, module: &Module, sources: &Sources) -> BTreeMap<Span, f64> {
    let mut recorded = BTreeMap::new();
    // The hottest nest has the last word on a loop that is in several.
    for nest in profile.nests.iter().rev() {
        for (line, trips) in nest.trips() {
            let text = line.checked_sub(nest.about.line).and_then(|index| nest.about.source.get(index as usize));
            recorded.extend(text.map(|text| ((Path::new(&nest.about.file).file_name(), line), (text, trips))));
        }
    }
    let mut trips = BTreeMap::new();
    for procedure in &module.procedures {
        visit_stmts(&procedure.body, &mut |stmt| {
            if stmt.as_loop().is_none() {
                return;
            }
            let place = sources.locate_original(stmt.span);
            let Some(&(then, count)) = recorded.get(&(place.path.file_name(), place.line)) else { return };
            if text(sources, stmt.span.file, sources.locate(stmt.span).line).as_ref() == Some(then) {
                trips.insert(stmt.span, count);
            }
        });
    }
    trips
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
