//! Gathers bytes into statements, in one spelling for both source forms.

use super::Form;
use super::line::{Line, is_blank};
use crate::ast::Label;
use crate::{Diagnostic, Span};

/// A statement or directive with no comments or continuations. Outside character literals it is in lower case, and
/// a blank is left only where it parts two literals or, in free form, two words. `3Habc` has become `h'abc'`.
#[derive(Clone, Debug, Default)]
pub struct SourceStatement {
    pub language: Language,
    pub label: Option<Label>,
    pub text: Vec<u8>,
    origins: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Fortran,
    OpenMp,
    /// A compiler directive. The text starts with its sentinel, as in `gcc$`.
    Vendor,
}

const VENDOR_SENTINELS: [&str; 3] = ["gcc$", "dir$", "dec$"];
const LARGEST_LABEL: u32 = 99_999;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

impl SourceStatement {
    /// Where a range of the text came from. An empty range gives the place just after what precedes it.
    pub fn span(&self, range: std::ops::Range<usize>) -> Span {
        let end = range.end - usize::from(self.text[range.clone()].ends_with(b" "));
        if range.start < end {
            return self.origins[range.start].to(self.origins[end - 1]);
        }
        let before = self.origins[end.saturating_sub(1)];
        Span { start: before.end, ..before }
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.text.len())
    }

    fn push(&mut self, byte: u8, origin: Span) {
        self.text.push(byte);
        self.origins.push(origin);
    }

    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.origins.truncate(length);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Code,
    Quoted(u8),
    Hollerith { remaining: usize },
}

pub struct Collector<'a> {
    form: Form,
    context: Context,
    after_blank: bool,
    current: SourceStatement,
    statements: Vec<SourceStatement>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Collector<'a> {
    pub fn new(form: Form, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        let current = SourceStatement::default();
        Self { form, context: Context::Code, after_blank: false, current, statements: Vec::new(), diagnostics }
    }

    pub fn language(&self) -> Language {
        self.current.language
    }

    pub fn is_empty(&self) -> bool {
        self.current.text.is_empty()
    }

    pub fn in_literal(&self) -> bool {
        self.context != Context::Code
    }

    pub fn error(&mut self, span: Span, message: &str) {
        self.diagnostics.push(Diagnostic::error(span, message));
    }

    /// Ends the statement so far, and starts another.
    pub fn start(&mut self, language: Language) {
        let statement = std::mem::replace(&mut self.current, SourceStatement { language, ..Default::default() });
        let unterminated = std::mem::replace(&mut self.context, Context::Code) != Context::Code;
        match (statement.text.is_empty(), statement.label) {
            (true, Some(label)) => self.error(label.span, "this label has no statement"),
            (true, None) => {}
            _ if unterminated && statement.language == Language::Fortran => {
                self.error(statement.whole(), "a character literal in this statement has no end");
            }
            _ => self.statements.push(statement),
        }
    }

    pub fn finish(mut self) -> Vec<SourceStatement> {
        self.start(Language::Fortran);
        self.statements
    }

    pub fn set_label(&mut self, digits: &[u8], span: Span) {
        match number(digits).and_then(|value| u32::try_from(value).ok()) {
            Some(value @ 1..=LARGEST_LABEL) => self.current.label = Some(Label { value, span }),
            _ => self.error(span, "a label is a number from 1 to 99999"),
        }
    }

    /// Takes the line as a compiler directive, if a vendor's sentinel stands at `index`.
    pub fn vendor_directive(&mut self, line: &Line, index: usize, end: usize) {
        if !VENDOR_SENTINELS.iter().any(|sentinel| line.has_at(index, sentinel)) {
            return;
        }
        let mut directive = SourceStatement { language: Language::Vendor, ..Default::default() };
        for index in (index..end).take_while(|&index| line.bytes[index] != b'!') {
            if !is_blank(line.bytes[index]) {
                directive.push(line.bytes[index].to_ascii_lowercase(), line.origin(index));
            }
        }
        if let Some(first) = directive.origins.first_mut() {
            *first = first.to(line.origin(index - 1));
            self.start(Language::Fortran);
            self.statements.push(directive);
        }
    }

    /// Makes the span of a directive start at its sentinel.
    pub fn extend_to_sentinel(&mut self, sentinel: Span) {
        if let Some(first) = self.current.origins.first_mut() {
            *first = first.to(sentinel);
        }
    }

    pub fn push(&mut self, byte: u8, origin: Span) {
        match self.context {
            Context::Code => self.push_code(byte, origin),
            Context::Quoted(quote) => {
                self.current.push(byte, origin);
                if byte == quote {
                    self.context = Context::Code;
                }
            }
            Context::Hollerith { remaining } => self.push_hollerith(byte, origin, remaining - 1),
        }
    }

    fn push_code(&mut self, byte: u8, origin: Span) {
        if is_blank(byte) {
            self.after_blank = true;
            return;
        }
        if byte == b';' && self.language() == Language::Fortran {
            return self.start(Language::Fortran);
        }
        if std::mem::take(&mut self.after_blank) {
            self.part_from_previous(byte, origin);
        }
        let byte = byte.to_ascii_lowercase();
        if byte == b'h' && self.start_hollerith(origin) {
            return;
        }
        if matches!(byte, b'\'' | b'"') {
            self.context = Context::Quoted(byte);
        }
        self.current.push(byte, origin);
    }

    /// Gives the blank before `byte` its meaning, if it has one.
    fn part_from_previous(&mut self, byte: u8, origin: Span) {
        let Some(&previous) = self.current.text.last() else { return };
        let is_free = self.form == Form::Free;
        if is_free && self.current.label.is_none() && self.current.text.iter().all(u8::is_ascii_digit) {
            let (digits, span) = (self.current.text.clone(), self.current.whole());
            self.current.truncate(0);
            self.set_label(&digits, span);
        } else if (is_free && is_word_byte(previous) && is_word_byte(byte))
            || (previous == byte && matches!(byte, b'\'' | b'"'))
        {
            self.current.push(b' ', origin);
        }
    }

    /// Starts a Hollerith constant if the text ends in a count, at a place where no name or label can be.
    fn start_hollerith(&mut self, origin: Span) -> bool {
        let text = &self.current.text;
        let start = text.len() - text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let Some(remaining @ 1..) = number(&text[start..]) else { return false };
        let in_format = self.current.label.is_some() && text.starts_with(b"format(");
        let follows_delimiter = match text[..start] {
            [.., b'(' | b'[' | b')' | b',' | b'/' | b'='] => true,
            [.., before, b'*'] => before.is_ascii_digit(),
            [.., b'x' | b'\'' | b'"' | b':'] => in_format,
            _ => false,
        };
        if follows_delimiter {
            let count = self.current.origins[start];
            self.current.truncate(start);
            self.current.push(b'h', count);
            self.current.push(b'\'', origin);
            self.context = Context::Hollerith { remaining };
        }
        follows_delimiter
    }

    fn push_hollerith(&mut self, byte: u8, origin: Span, remaining: usize) {
        self.current.push(byte, origin);
        if byte == b'\'' {
            self.current.push(byte, origin);
        }
        self.context = Context::Hollerith { remaining };
        if remaining == 0 {
            self.current.push(b'\'', origin);
            self.context = Context::Code;
        }
    }
}

fn number(digits: &[u8]) -> Option<usize> {
    str::from_utf8(digits).ok()?.parse().ok()
}
