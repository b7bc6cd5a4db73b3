//! What `compare`, `explain` and `bench` share: reading their command lines and writing to standard output.

use std::io::{self, IsTerminal};
use std::path::Path;

use fhoist_frontend::Coloring;
use fhoist_lowering::{Pass, Target, TargetRequest};
use serde::Serialize;

use crate::cli::{self, Flags};
use crate::compile::Unit;
use crate::settings::Settings;
use crate::{Error, files};

/// The width of text that goes to no terminal.
pub const DEFAULT_COLUMNS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn only_source(flags: &Flags) -> Result<&Path, Error> {
    match &flags.inputs[..] {
        [source] => Ok(source),
        others => Err(Error::Usage(format!("name one source file, not {}", others.len()))),
    }
}

/// A report links with nothing, so a processor of another architecture needs no `--target`.
pub fn infer_target(flags: &Flags) -> Flags {
    let processor =
        flags.machine.iter().rev().find_map(|flag| flag.strip_prefix("cpu=").or(flag.strip_prefix("arch=")));
    let knows_it = |triple: &Option<String>| {
        let request = TargetRequest { triple: triple.clone(), cpu: processor.map(Into::into), ..Default::default() };
        Target::resolve(&request).is_ok()
    };
    let triples = [None, Some("aarch64-linux-gnu".into()), Some("x86_64-linux-gnu".into())];
    let target = flags.target.clone().or_else(|| triples.into_iter().find(knows_it).flatten());
    Flags { target, ..flags.clone() }
}

/// Inlined code keeps the lines of its own procedure, so loops are looked for in a unit with no inlining.
pub fn read_as_written(source: &Path, settings: &Settings) -> Result<Unit, Error> {
    Unit::read_with_fallback(source, &without(settings, Pass::Inline))
}

pub fn without(settings: &Settings, pass: Pass) -> Settings {
    let mut settings = settings.clone();
    settings.options.disabled.insert(pass);
    settings
}

pub fn coloring() -> Coloring {
    cli::coloring_of(&io::stdout())
}

pub fn columns() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse::<u16>().ok());
    let measured = || terminal_size::terminal_size().filter(|_| io::stdout().is_terminal()).map(|(width, _)| width.0);
    asked.or_else(measured).map_or(DEFAULT_COLUMNS, usize::from)
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only string keys") + "\n"
}

pub fn print(text: &str) -> Result<(), Error> {
    files::write_whole("-".as_ref(), text.as_bytes())
}
