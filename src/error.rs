//! Why a run failed, and the exit status that says so.

use std::fmt::{self, Write};
use std::io;
use std::path::Path;

use fhoist_frontend::source::Sources;
use fhoist_frontend::{Coloring, Diagnostic, DiagnosticKind};
use fhoist_lowering::pipeline::CompilerBug;

pub enum Error {
    /// The command line is wrong.
    Usage(String),
    /// A file, or a program that fhoist runs, is at fault.
    Input(String),
    Rejected(Rejection),
    /// The failure has been shown to the user already, by the host or for an earlier file.
    Reported,
    Internal(CompilerBug),
}

/// A source file that fhoist does not compile. At least one diagnostic is fatal.
pub struct Rejection {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Rejection {
    /// Whether the source is wrong, and not just outside the subset.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.kind == DiagnosticKind::Error)
    }
}

impl Error {
    pub fn cannot(action: &str, path: &Path, cause: io::Error) -> Self {
        Self::Input(format!("cannot {action} {}: {cause}", path.display()))
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Input(_) | Self::Rejected(_) | Self::Reported => 1,
            Self::Usage(_) => 2,
            // GCC's status for an internal error.
            Self::Internal(_) => 4,
        }
    }

    pub(crate) fn is_only_unsupported(&self) -> bool {
        matches!(self, Self::Rejected(rejection) if !rejection.has_errors())
    }

    /// The gist, in one line.
    pub fn headline(&self) -> String {
        let text = self.to_string();
        let text = text.trim_start_matches("fhoist: ").trim_start_matches("error: ");
        let errors = text.lines().filter(|line| line.to_ascii_lowercase().contains("error:"));
        let real_errors = errors.clone().filter(|line| !line.contains("not supported:"));
        real_errors.chain(errors).chain(text.lines()).next().unwrap_or_default().to_owned()
    }

    /// Whole lines for standard error.
    pub fn render(&self, coloring: Coloring) -> String {
        match self {
            Self::Usage(message) | Self::Input(message) => format!("fhoist: error: {message}\n"),
            Self::Rejected(Rejection { sources, diagnostics }) => render_all(diagnostics, sources, coloring),
            Self::Reported => String::new(),
            Self::Internal(CompilerBug { procedure, message }) => {
                format!("fhoist: internal compiler error in `{procedure}`: {message}\n")
            }
        }
    }
}

/// More than this many would bury the first, which is the one to read.
const MOST_DIAGNOSTICS: usize = 100;

pub(crate) fn render_all(diagnostics: &[Diagnostic], sources: &Sources, coloring: Coloring) -> String {
    let shown = diagnostics.iter().take(MOST_DIAGNOSTICS);
    let mut text: String = shown.map(|diagnostic| diagnostic.render(sources, coloring)).collect();
    if diagnostics.len() > MOST_DIAGNOSTICS {
        let _ = writeln!(text, "fhoist: {} more messages are not shown", diagnostics.len() - MOST_DIAGNOSTICS);
    }
    text
}

impl From<CompilerBug> for Error {
    fn from(bug: CompilerBug) -> Self {
        Self::Internal(bug)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.render(Coloring::Plain).trim_end())
    }
}

/// The message, so that a failed `unwrap` in a test shows it and not the bytes of every source file.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
