//! `fhoist report`: where the time of an instrumented program went, and what was done about it.

mod html;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fhoist_dialects::loops::Finalist;
use serde::Serialize;

use crate::profile::{self, Profile, Remark};
use crate::{Error, files, summary, tool};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Records that a program built with --instrument wrote; they are added up
    #[arg(value_name = "RECORD", env = "FHOIST_PROFILE", default_value = "fhoist.profile")]
    records: Vec<PathBuf>,
    /// The record of another build, beside which each nest's gain or loss is shown
    #[arg(long, value_name = "RECORD")]
    against: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// How many nests the text and the page show
    #[arg(long, value_name = "N", default_value = "10")]
    top: usize,
    /// The build's log, from which the report takes the nests that went to the host
    #[arg(long, env = "FHOIST_LOG", value_name = "FILE", value_parser = crate::cli::maybe_empty_path())]
    log: Option<PathBuf>,
    /// Write to this file
    #[arg(short = 'o', value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

/// Times are CPU seconds of all the recorded runs together.
#[derive(Serialize)]
struct Report {
    runs: usize,
    seconds: f64,
    /// The time outside the nests: in the host's code, in libraries and in code without loops.
    remainder_seconds: f64,
    /// That of the other build, scaled to as many runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    against_seconds: Option<f64>,
    nests: Vec<Nest>,
    host_nests: Vec<summary::Reason>,
}

#[derive(Serialize)]
struct Nest {
    file: String,
    line: u32,
    procedure: String,
    seconds: f64,
    share: f64,
    entries: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    against_seconds: Option<f64>,
    loops: Vec<Loop>,
    /// The mean seconds of an entry of each.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    finalists: BTreeMap<Finalist, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winner: Option<Finalist>,
    remarks: Vec<Remark>,
    source: Vec<String>,
}

#[derive(Serialize)]
struct Loop {
    line: u32,
    trips: f64,
}

pub fn run(args: &Args) -> Result<(), Error> {
    let log = args.log.as_ref().filter(|log| log.is_file());
    files::protect(args.records.iter().chain(&args.against).chain(log).map(PathBuf::as_path), &args.output)?;
    let profile = Profile::read(&args.records)?;
    files::protect(profile.nests.iter().map(|nest| Path::new(&nest.about.file)), &args.output)?;
    let against = (!args.against.is_empty()).then(|| Profile::read(&args.against)).transpose()?;
    let host_nests = log.map(|log| summary::host_reasons(log)).transpose()?.unwrap_or_default();
    let report = Report::new(&profile, against.as_ref(), host_nests);
    let text = match args.format {
        Format::Text => text::render(&report, args.top),
        Format::Json => tool::json(&report),
        Format::Html => html::render(&report, args.top),
    };
    files::write_whole(&args.output, text.as_bytes())
}

impl Report {
    fn new(profile: &Profile, against: Option<&Profile>, host_nests: Vec<summary::Reason>) -> Self {
        let scale = against.map_or(1.0, |other| profile.runs.max(1) as f64 / other.runs.max(1) as f64);
        let nest = |nest: &profile::Nest| {
            let profile::About { file, line, procedure, source, remarks, .. } = nest.about.clone();
            let is_same = |other: &&profile::Nest| {
                other.about.line == line && Path::new(&other.about.file).file_name() == Path::new(&file).file_name()
            };
            let against_seconds =
                against.and_then(|other| other.nests.iter().find(is_same)).map(|other| other.seconds * scale);
            let (seconds, entries, share) = (nest.seconds, nest.entries, share(nest.seconds, profile.seconds));
            let loops = nest.trips().map(|(line, trips)| Loop { line, trips }).collect();
            let (finalists, winner) = (nest.finalists(), nest.winner());
            Nest {
                file,
                line,
                procedure,
                seconds,
                share,
                entries,
                against_seconds,
                loops,
                finalists,
                winner,
                remarks,
                source,
            }
        };
        Self {
            runs: profile.runs,
            seconds: profile.seconds,
            remainder_seconds: (profile.seconds - profile.seconds_in_nests()).max(0.0),
            against_seconds: against.map(|other| other.seconds * scale),
            nests: profile.nests.iter().map(nest).collect(),
            host_nests,
        }
    }

    fn headline(&self) -> String {
        let outside = 100.0 * share(self.remainder_seconds, self.seconds);
        format!(
            "{:.3} s of CPU time in {}{}; {outside:.0}% outside the nests: in the host's code, libraries and code without loops",
            self.seconds,
            counted(self.runs as u64, "run", "runs"),
            gain(self.seconds, self.against_seconds),
        )
    }
}

impl Nest {
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    fn figures(&self) -> String {
        let trips = Vec::from_iter(self.loops.iter().map(|counted| format!("{:.0}", counted.trips)));
        let trips = if trips.is_empty() { String::new() } else { format!(", trips {}", trips.join(", ")) };
        let (entries, gain) = (counted(self.entries, "entry", "entries"), gain(self.seconds, self.against_seconds));
        let winner = self.winner.map(|winner| format!(", finalist `{winner}` wins")).unwrap_or_default();
        format!("{:.1}%, {:.3} s{gain}, {entries}{trips}{winner}", 100.0 * self.share, self.seconds)
    }

    fn numbered_source(&self) -> impl Iterator<Item = (u64, &String)> {
        (u64::from(self.line)..).zip(&self.source)
    }

    /// What was done, what prevented more and what the user can do, each with its line and its label.
    fn notes(&self) -> Vec<(u32, &'static str, String)> {
        let mut notes = Vec::new();
        for remark in &self.remarks {
            let label = if remark.applied { "done" } else { "prevented" };
            notes.push((remark.line, label, format!("{}: {}", remark.pass, remark.message)));
            notes.extend(remark.advice.clone().map(|advice| (remark.line, "try", advice)));
        }
        notes.sort();
        notes.dedup();
        notes
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn gain(seconds: f64, against: Option<f64>) -> String {
    match against {
        Some(other) if other >= seconds && seconds > 0.0 => {
            format!(" (was {other:.3} s: {:.2} times as fast)", other / seconds)
        }
        Some(other) if other > 0.0 && seconds > 0.0 => {
            format!(" (was {other:.3} s: {:.2} times as slow)", seconds / other)
        }
        Some(other) => format!(" (was {other:.3} s)"),
        None => String::new(),
    }
}
