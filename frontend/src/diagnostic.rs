//! Messages to the user, as plain data, and their one renderer.

use std::ops::Range;

use ariadne::{Color, Config, Fmt, IndexType, Label, Report, ReportKind};

use crate::source::Sources;
use crate::{FileId, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    /// For `Unsupported`, this is "not supported: " and the construct.
    pub message: String,
    pub span: Span,
    /// Other places that bear on it.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Whether the input is past a limit, so that it could also hang or exhaust the host.
    pub past_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// The source is wrong.
    Error,
    /// The source may be right, but only the host can compile it.
    Unsupported,
    Warning,
    Remark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coloring {
    Plain,
    Ansi,
}

/// A longer line is not quoted, since it would bury the message.
const LONGEST_QUOTE: usize = 1000;

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), span, labels: Vec::new(), help: None, past_limit: false }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Error, span, message)
    }

    pub fn limit(span: Span, message: impl Into<String>) -> Self {
        Self { past_limit: true, ..Self::error(span, message) }
    }

    pub fn unsupported(span: Span, construct: impl std::fmt::Display) -> Self {
        Self::new(DiagnosticKind::Unsupported, span, format!("not supported: {construct}"))
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Warning, span, message)
    }

    pub fn remark(span: Span, message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Remark, span, message)
    }

    #[must_use]
    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether it stops fhoist from compiling the code.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, DiagnosticKind::Error | DiagnosticKind::Unsupported)
    }

    /// A `path:line:column: kind: message` line, which editors and build logs know, above the quoted source.
    pub fn render(&self, sources: &Sources, coloring: Coloring) -> String {
        let (word, color) = match self.kind {
            DiagnosticKind::Error | DiagnosticKind::Unsupported => ("error", Color::Red),
            DiagnosticKind::Warning => ("warning", Color::Yellow),
            DiagnosticKind::Remark => ("remark", Color::Cyan),
        };
        let is_colored = coloring == Coloring::Ansi;
        let word = word.fg(is_colored.then_some(color));
        let heading = format!("{}: {word}: {}", sources.locate_original(self.span), self.message);

        let is_labelled = self.labels.iter().any(|(span, _)| *span == self.span);
        let main = (!is_labelled).then_some((self.span, "here"));
        let labels = main.into_iter().chain(self.labels.iter().map(|(span, text)| (*span, text.as_str())));
        let config = Config::new().with_index_type(IndexType::Byte).with_color(is_colored);
        let place = quote(sources, self.span).unwrap_or((self.span.file, 0..0));
        let mut report = Report::build(ReportKind::Error, place).with_config(config);
        for ((span, text), order) in labels.zip(0..) {
            let label = |place| Label::new(place).with_message(text).with_color(color).with_order(order);
            report.add_labels(quote(sources, span).map(label));
        }
        if let Some(help) = &self.help {
            report.set_help(help);
        }
        let mut text = Vec::new();
        report.finish().write(Quotable(sources), &mut text).expect("writing to memory does not fail");
        // ariadne's own first line has no room for the place.
        let text = String::from_utf8_lossy(&text);
        format!("{heading}\n{}", text.split_once('\n').unwrap_or_default().1)
    }
}

/// What to underline for a span: at least one character, and no more than its first line.
fn quote(sources: &Sources, span: Span) -> Option<(FileId, Range<usize>)> {
    let line = sources.line(span.file, sources.locate(span).line)?.range();
    let text = sources.printable(span.file).text();
    let start = (0..=span.range().start.min(line.end)).rfind(|&index| text.is_char_boundary(index))?;
    let end =
        (span.range().end.min(line.end).max(start + 1)..=text.len()).find(|&index| text.is_char_boundary(index))?;
    (line.len() <= LONGEST_QUOTE).then_some((span.file, start..end))
}

struct Quotable<'a>(&'a Sources);

impl ariadne::Cache<FileId> for Quotable<'_> {
    type Storage = String;

    fn fetch(&mut self, file: &FileId) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        Ok::<_, std::convert::Infallible>(self.0.printable(*file))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl std::fmt::Display + 'a> {
        Some(self.0.path(*file).display().to_string())
    }
}
