//! Writes the host's source: the user's text with calls in place of nests, and its line numbers kept by markers.

use fhoist_frontend::source::{Form, Sources};
use fhoist_frontend::{FileId, Span};

use super::call::Replacement;
use super::landmarks::Place;
use crate::compile::Analyzed;

/// Fixed form ends here, and free form may.
const LAST_COLUMN: usize = 72;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

struct Splicer<'a> {
    sources: &'a Sources,
    file: FileId,
    form: Form,
    text: &'a [u8],
    /// How much of `text` has been dealt with.
    done: usize,
    output: Vec<u8>,
}

/// `replacements` are in source order.
pub fn host_source(file: &Analyzed, replacements: &[(&Place, Replacement)]) -> Vec<u8> {
    let text = file.sources.bytes(file.file);
    let done = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut splicer =
        Splicer { sources: &file.sources, file: file.file, form: file.form, text, done, output: Vec::new() };
    splicer.mark_line(0);
    for (place, replacement) in replacements {
        splicer.replace(place.span.range(), replacement);
    }
    splicer.copy_to(text.len());
    splicer.output
}

impl Splicer<'_> {
    fn replace(&mut self, nest: std::ops::Range<usize>, replacement: &Replacement) {
        let start = self.with_directives(nest.start);
        self.copy_to(start);
        // This takes the label, if there is one. It also ends flang's search for a continuation of the statement
        // above, which would otherwise run into the marker and spoil `__LINE__` there.
        let column = self.output.len() - line_start(&self.output, self.output.len());
        self.output.extend(format!("{}continue\n", " ".repeat(6_usize.saturating_sub(column))).bytes());
        self.mark_line(nest.start);
        replacement.before.iter().for_each(|statement| self.statement(statement));
        self.resume_at(start);
        if replacement.after.is_empty() {
            self.skip_to(nest.end);
        } else {
            self.copy_to(nest.end);
            self.output.push(b'\n');
            replacement.after.iter().for_each(|statement| self.statement(statement));
            self.resume_at(nest.end);
        }
        let rest = &self.text[self.done..];
        let gap = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b';')).count();
        self.skip_to(self.done + gap);
    }

    /// Moves a start back over the directives that apply to the loop there, which would be errors before a call.
    fn with_directives(&self, start: usize) -> usize {
        let mut first = start;
        let mut line = line_start(self.text, start);
        let prefix = self.text[line..start].trim_ascii().to_ascii_lowercase();
        if prefix.ends_with(b"$") || prefix.ends_with(b"$omp") {
            first = line.max(self.done);
        } else if !prefix.is_empty() {
            return start;
        }
        while line > self.done {
            let above = line_start(self.text, line - 1);
            if above < self.done || !is_loop_directive(&self.text[above..line]) {
                break;
            }
            (first, line) = (above, above);
        }
        first
    }

    fn copy_to(&mut self, end: usize) {
        self.output.extend(&self.text[self.done..end]);
        self.done = end;
    }

    /// Blanks text, and keeps its lines, its columns and the preprocessor's directives in it.
    fn skip_to(&mut self, end: usize) {
        let mut in_directive = false;
        for (index, line) in self.text[self.done..end].split_inclusive(|&byte| byte == b'\n').enumerate() {
            let in_sixth_column = self.form == Form::Fixed && line.starts_with(b"     #");
            in_directive |= index > 0 && line.trim_ascii_start().starts_with(b"#") && !in_sixth_column;
            if in_directive {
                self.output.extend(line);
            } else if line.ends_with(b"\n") {
                self.output.push(b'\n');
            } else {
                self.output.extend(blanked(line));
            }
            in_directive &= line.trim_ascii_end().ends_with(b"\\");
        }
        self.done = end;
    }

    /// Opens a line that has the number, and reaches the column, of a place in the source.
    fn resume_at(&mut self, offset: usize) {
        self.mark_line(offset);
        self.output.extend(blanked(&self.text[line_start(self.text, offset)..offset]));
    }

    fn mark_line(&mut self, offset: usize) {
        let place = self.sources.locate_original(Span { file: self.file, start: offset as u32, end: offset as u32 });
        self.output.extend(format!("# {} \"", place.line).bytes());
        for &byte in place.path.as_os_str().as_encoded_bytes() {
            match byte {
                b'"' | b'\\' => self.output.extend([b'\\', byte]),
                b'\n' | b'\r' => self.output.push(b'?'),
                _ => self.output.push(byte),
            }
        }
        self.output.extend(b"\"\n");
    }

    fn statement(&mut self, statement: &str) {
        let mut words = statement.split(' ').peekable();
        let label = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or_default();
        let mut line = format!("{label:5}");
        for word in words {
            if line.len() + 1 + word.len() + " &".len() > LAST_COLUMN {
                let ending = if self.form == Form::Free { " &\n" } else { "\n" };
                self.output.extend(line.bytes().chain(ending.bytes()));
                line = "     &".into();
            }
            line.extend([" ", word]);
        }
        self.output.extend(line.bytes().chain([b'\n']));
    }
}

fn line_start(text: &[u8], offset: usize) -> usize {
    text[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1)
}

fn blanked(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(|&byte| if byte == b'\t' { byte } else { b' ' })
}

fn is_loop_directive(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).trim().to_ascii_lowercase();
    let directive =
        line.strip_prefix(['!', 'c', '*']).and_then(|rest| rest.strip_prefix("gcc$").or(rest.strip_prefix("dir$")));
    directive.is_some_and(|text| {
        ["unroll", "vector", "ivdep"].iter().any(|word| text.contains(word)) && !text.contains("::")
    })
}
