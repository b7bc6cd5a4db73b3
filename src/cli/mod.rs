//! The command line: reads it, runs what it asks for, and turns the outcome into an exit status.

mod args;
mod words;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use fhoist_frontend::Coloring;

pub(crate) use args::{Cli, Optimization, Request, Subcommand, maybe_empty_path};
pub use args::{Emit, Fallback, Flags, HostKind};
pub(crate) use words::{Reader, Word};

use crate::settings::Settings;
use crate::{Error, compile, driver, files, scratch};

pub fn main() -> ExitCode {
    compile::keep_panics_quiet();
    scratch::remove_at_signals();
    let outcome =
        compile::on_large_stack(|| compile::guarded(|| run(std::env::args_os().skip(1)), || "fhoist".into())?);
    ExitCode::from(outcome.err().map_or(0, |error| {
        show(&error.render(coloring()));
        error.exit_status()
    }))
}

fn run(arguments: impl IntoIterator<Item = OsString>) -> Result<(), Error> {
    let words = words::split(arguments)?;
    let cli = parse(&words).unwrap_or_else(|error| error.exit());
    match cli.subcommand {
        None => driver::run(&cli.request, &Settings::resolve(cli.flags, words)?),
        Some(Subcommand::Compare(args)) => crate::compare::run(&args, &words),
        Some(Subcommand::Explain(args)) => crate::explain::run(&args, &words),
        Some(Subcommand::Bench(args)) => crate::bench::run(&args, &words),
        Some(Subcommand::Summary(args)) => crate::summary::run(&args),
        Some(Subcommand::Report(args)) => crate::report::run(&args),
        Some(Subcommand::Bisect(args)) => crate::bisect::run(&args),
        Some(Subcommand::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fhoist", &mut script);
            files::write_whole("-".as_ref(), &script)
        }
        Some(Subcommand::Manual) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page).expect("writing to memory does not fail");
            files::write_whole("-".as_ref(), &page)
        }
    }
}

fn parse(words: &[Word]) -> Result<Cli, clap::Error> {
    Cli::try_parse_from(std::iter::once("fhoist".into()).chain(words.iter().flat_map(Word::for_clap)))
}

impl Settings {
    /// The settings of a command line such as `["-O3", "-march=x86-64-v3", "--abi=flang"]`.
    pub fn from_flags(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        let words = words::split(flags.into_iter().map(Into::into).chain(["-c".into()]))?;
        let cli = parse(&words).map_err(|error| Error::Usage(error.to_string()))?;
        Self::resolve(cli.flags, words)
    }
}

/// How to render what goes to standard error.
pub(crate) fn coloring() -> Coloring {
    coloring_of(&io::stderr())
}

pub(crate) fn coloring_of(stream: &impl IsTerminal) -> Coloring {
    let wanted = stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if wanted { Coloring::Ansi } else { Coloring::Plain }
}

/// Writes to standard error in one piece, so that the runs of a parallel build do not mix their messages.
pub(crate) fn show(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}
