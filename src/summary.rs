//! What went to the host in a whole build: each compilation appends a line to a log, and `fhoist summary` adds them up.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use fhoist_frontend::outline::Obstacle;
use serde::{Deserialize, Serialize};

use crate::compile::{Remainder, Unit};
use crate::{Error, files};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The log that the build's compilations wrote
    #[arg(env = "FHOIST_LOG")]
    log: PathBuf,
    /// List every file and loop nest that went to the host
    #[arg(long)]
    all: bool,
}

/// One compilation.
#[derive(Serialize, Deserialize)]
pub struct Record {
    file: String,
    share: Share,
    /// The first reason that the host compiled any of the file.
    cause: Option<Finding>,
    compiled_nests: usize,
    host_nests: Vec<Finding>,
}

/// How much of a file fhoist compiled.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Share {
    Whole,
    Nests,
    Nothing,
}

#[derive(Clone, Serialize, Deserialize)]
struct Finding {
    place: String,
    reason: String,
}

/// The nests that went to the host for one reason.
#[derive(Serialize)]
pub struct Reason {
    pub reason: String,
    pub nests: usize,
    pub first: String,
}

impl Record {
    pub fn unread(source: &Path) -> Self {
        let file = files::full_name(source);
        Self { file, share: Share::Nothing, cause: None, compiled_nests: 0, host_nests: Vec::new() }
    }

    pub fn of(source: &Path, unit: &Unit) -> Self {
        let finding = |span, obstacle: &Obstacle| Finding {
            place: unit.sources.locate_original(span).to_string(),
            reason: obstacle.reason.clone(),
        };
        Self {
            share: match unit.remainder {
                Remainder::Nothing => Share::Whole,
                Remainder::Source(_) => Share::Nests,
                Remainder::Everything => Share::Nothing,
            },
            cause: unit.coverage.causes.first().map(|cause| finding(cause.span, cause)),
            compiled_nests: unit.coverage.compiled_nests,
            host_nests: unit.coverage.host_nests.iter().map(|(header, obstacle)| finding(*header, obstacle)).collect(),
            ..Self::unread(source)
        }
    }

    pub fn nests(&self) -> usize {
        self.compiled_nests + self.host_nests.len()
    }

    /// The record of a file that the host compiled whole after all.
    pub fn given_up(mut self, reason: &str) -> Self {
        let finding = Finding { place: self.file.clone(), reason: reason.into() };
        self.host_nests.extend(std::iter::repeat_n(finding.clone(), self.compiled_nests));
        Self { share: Share::Nothing, cause: Some(finding), compiled_nests: 0, ..self }
    }

    pub fn append_to(&self, log: Option<&Path>) -> Result<(), Error> {
        log.filter(|log| !log.as_os_str().is_empty()).map_or(Ok(()), |log| files::append_json(log, self))
    }
}

pub fn run(args: &Args) -> Result<(), Error> {
    let records = latest_records(&args.log)?;
    let mut text = totals(&records);
    text += &list(&reasons(&records));
    if args.all {
        text += &places(&records);
    }
    files::write_whole("-".as_ref(), text.as_bytes())
}

/// The last compilation of each file that still exists, which leaves out a build system's probes.
fn latest_records(log: &Path) -> Result<Vec<Record>, Error> {
    let mut records = BTreeMap::new();
    for record in serde_json::Deserializer::from_slice(&files::read(log)?).into_iter::<Record>() {
        let record =
            record.map_err(|cause| Error::Input(format!("{} is not a log of fhoist's: {cause}", log.display())))?;
        records.insert(record.file.clone(), record);
    }
    Ok(records.into_values().filter(|record| Path::new(&record.file).exists()).collect())
}

fn totals(records: &[Record]) -> String {
    let [whole, nests, nothing] =
        [Share::Whole, Share::Nests, Share::Nothing].map(|share| records.iter().filter(|r| r.share == share).count());
    let compiled: usize = records.iter().map(|record| record.compiled_nests).sum();
    let all = records.iter().map(Record::nests).sum::<usize>();
    let share = (100 * compiled).checked_div(all).map(|percent| format!(" ({percent}%)")).unwrap_or_default();
    format!(
        "files: {whole} compiled by fhoist, {nests} shared with the host, {nothing} left to the host\n\
         loop nests: {compiled} of {all} compiled by fhoist{share}\n"
    )
}

pub fn host_reasons(log: &Path) -> Result<Vec<Reason>, Error> {
    Ok(reasons(&latest_records(log)?))
}

/// The commonest first.
fn reasons(records: &[Record]) -> Vec<Reason> {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for Finding { place, reason } in records.iter().flat_map(|record| &record.host_nests) {
        by_reason.entry(reason).or_default().push(place);
    }
    let kinds = by_reason.into_iter();
    let mut kinds = Vec::from_iter(kinds.map(|(reason, places)| Reason {
        reason: reason.into(),
        nests: places.len(),
        first: places[0].into(),
    }));
    kinds.sort_by_key(|kind| Reverse(kind.nests));
    kinds
}

pub fn list(kinds: &[Reason]) -> String {
    let heading = (!kinds.is_empty()).then(|| "\nnests left to the host, with the first of each kind:\n".into());
    let lines = kinds.iter().map(|Reason { reason, nests, first }| format!("{nests:6}  {reason} ({first})\n"));
    heading.into_iter().chain(lines).collect()
}

fn places(records: &[Record]) -> String {
    let mut text = String::new();
    for record in records {
        let Some(Finding { place, reason }) = &record.cause else { continue };
        let share = if record.share == Share::Nests { "shared with" } else { "left to" };
        let _ = writeln!(text, "\n{}: {share} the host\n  {place}: {reason}", record.file);
        for Finding { place, reason } in &record.host_nests {
            let _ = writeln!(text, "  {place}: loop nest: {reason}");
        }
    }
    text
}
