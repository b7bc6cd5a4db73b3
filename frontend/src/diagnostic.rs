//! Messages to the user, as plain data, and their one renderer.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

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

/// How much of a line is quoted on either side of a span's start, so that a huge line costs little.
const QUOTED_BYTES: u32 = 200;

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), span, labels: Vec::new(), help: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Error, span, message)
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
        let is_labelled = self.labels.iter().any(|(span, _)| *span == self.span);
        let main = (!is_labelled).then(|| (Quote::new(sources, self.span), "here"));
        let others = self.labels.iter().map(|(span, text)| (Quote::new(sources, *span), text.as_str()));
        let quotes: Vec<_> = main.into_iter().chain(others).collect();

        let heading = format!("{}: {word}", sources.locate(self.span));
        let config = Config::new().with_index_type(IndexType::Byte).with_color(coloring == Coloring::Ansi);
        let mut report = Report::build(ReportKind::Custom(&heading, color), Quote::new(sources, self.span).span())
            .with_config(config)
            .with_message(&self.message);
        for ((quote, text), order) in quotes.iter().zip(0..) {
            report.add_label(Label::new(quote.span()).with_message(text).with_color(color).with_order(order));
        }
        if let Some(help) = &self.help {
            report.set_help(help);
        }
        let cache = Quotes { sources, quotes: quotes.iter().map(|(quote, _)| quote).collect() };
        let mut text = Vec::new();
        report.finish().write(cache, &mut text).expect("writing to memory does not fail");
        String::from_utf8_lossy(&text).into_owned()
    }
}

/// The first line of a span, as text.
struct Quote {
    id: QuoteId,
    source: ariadne::Source,
    marked: Range<usize>,
}

/// A file, and the offset at which the quote starts.
type QuoteId = (FileId, u32);

impl Quote {
    fn new(sources: &Sources, span: Span) -> Self {
        let number = sources.locate(span).line;
        let line = sources.line(span.file, number).expect("a located line exists");
        let start = span.start.min(line.end);
        let first = line.start.max(start.saturating_sub(QUOTED_BYTES));
        let last = line.end.min(start + QUOTED_BYTES);
        let end = span.end.clamp(start, last);
        let [before, marked, after] = [(first, start), (start, end), (end, last)]
            .map(|(start, end)| printable(sources.text(Span { file: span.file, start, end })));
        let source =
            ariadne::Source::from(format!("{before}{marked}{after} \n")).with_display_line_offset(number as usize - 1);
        Self { id: (span.file, first), source, marked: before.len()..before.len() + marked.len().max(1) }
    }

    fn span(&self) -> (QuoteId, Range<usize>) {
        (self.id, self.marked.clone())
    }
}

/// Control characters would break the line or drive the terminal.
fn printable(bytes: &[u8]) -> String {
    let is_unsafe = |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}');
    String::from_utf8_lossy(bytes).replace(is_unsafe, " ")
}

struct Quotes<'a> {
    sources: &'a Sources,
    quotes: Vec<&'a Quote>,
}

impl ariadne::Cache<QuoteId> for Quotes<'_> {
    type Storage = String;

    fn fetch(&mut self, id: &QuoteId) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        self.quotes.iter().find(|quote| quote.id == *id).map(|quote| &quote.source).ok_or("unknown quote")
    }

    fn display<'a>(&self, id: &'a QuoteId) -> Option<impl std::fmt::Display + 'a> {
        Some(self.sources.path(id.0).display().to_string())
    }
}
