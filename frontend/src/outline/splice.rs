//! Writes the host's source: the user's text with calls in place of nests, and its line numbers kept by markers.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Analyzed;
use crate::source::{Form, Sources};
use crate::{FileId, Span};

/// Fixed form ends here, and free form may.
const LAST_COLUMN: usize = 72;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// What the host compiles of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostSource {
    pub text: Vec<u8>,
    /// The name and text of the files that it includes from its own folder.
    pub included: Vec<(String, Vec<u8>)>,
}

/// A change to a span of text. The strings are statements, in which a blank marks a place where the line may break.
pub enum Edit {
    /// When there are statements `after`, the nest's own text stays between the two, for when a guard fails.
    Nest { before: Vec<String>, after: Vec<String> },
    /// These go before a module's CONTAINS.
    Declare(Vec<String>),
    /// The line includes the copy of this file, and not the file.
    Include(FileId),
}

struct Splicer<'a> {
    sources: &'a Sources,
    file: FileId,
    form: Form,
    text: &'a [u8],
    /// How much of `text` has been dealt with.
    done: usize,
    output: Vec<u8>,
}

pub fn host_source(file: &Analyzed, edits: Vec<(Span, Edit)>) -> HostSource {
    let mut by_file: BTreeMap<FileId, Vec<(Span, Edit)>> = BTreeMap::new();
    edits.into_iter().for_each(|edit| by_file.entry(edit.0.file).or_default().push(edit));
    for (included, line) in file.sources.inclusions().rev() {
        if by_file.contains_key(&included) {
            by_file.entry(line.file).or_default();
        }
    }
    // A copy would not find the files that lie beside its original, so those are copied too.
    for (included, line) in file.sources.inclusions() {
        if by_file.contains_key(&included) || (line.file != file.file && by_file.contains_key(&line.file)) {
            by_file.entry(included).or_default();
            by_file.entry(line.file).or_default().push((line, Edit::Include(included)));
        }
    }
    let text = edited(file, file.file, by_file.remove(&file.file).unwrap_or_default());
    let included = by_file.into_iter().map(|(id, edits)| (copy_name(id), edited(file, id, edits))).collect();
    HostSource { text, included }
}

fn copy_name(file: FileId) -> String {
    format!("fhoist_{}.inc", file.0)
}

fn edited(whole: &Analyzed, file: FileId, mut edits: Vec<(Span, Edit)>) -> Vec<u8> {
    let text = whole.sources.bytes(file);
    let done = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut splicer = Splicer { sources: &whole.sources, file, form: whole.form, text, done, output: Vec::new() };
    splicer.mark_line(0);
    edits.sort_by_key(|(span, _)| *span);
    for (span, edit) in edits {
        match edit {
            Edit::Nest { before, after } => splicer.replace(span.range(), &before, &after),
            Edit::Declare(statements) => splicer.insert(span.range().start, &statements),
            Edit::Include(included) => splicer.redirect(span.range(), included),
        }
    }
    splicer.copy_to(text.len());
    splicer.output
}

impl Splicer<'_> {
    fn insert(&mut self, offset: usize, statements: &[String]) {
        self.copy_to(offset);
        self.output.push(b'\n');
        self.statements(statements, offset);
        self.resume_at(offset);
    }

    fn redirect(&mut self, line: Range<usize>, included: FileId) {
        self.copy_to(line.start);
        let word = if self.text[line.start] == b'#' { "#include" } else { "include" };
        self.output.extend(format!("{word} \"{}\"", copy_name(included)).bytes());
        self.output.extend(self.text[line.clone()].iter().filter(|&&byte| byte == b'\n'));
        self.done = line.end;
    }

    fn replace(&mut self, nest: Range<usize>, before: &[String], after: &[String]) {
        let start = self.with_directives(nest.start);
        self.copy_to(start);
        // This takes the label, if there is one. It also ends flang's search for a continuation of the statement
        // above, which would otherwise run into the marker and spoil `__LINE__` there.
        let column = self.output.len() - line_start(&self.output, self.output.len());
        self.output.extend(format!("{}continue\n", " ".repeat(6_usize.saturating_sub(column))).bytes());
        self.statements(before, nest.start);
        self.resume_at(start);
        if after.is_empty() {
            self.skip_to(nest.end);
        } else {
            self.copy_to(nest.end);
            self.output.push(b'\n');
            self.statements(after, nest.end);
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
        let place = self.sources.locate_original(Span::new(self.file, offset as u32, offset as u32));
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

    /// Every line gets the number of the source's line at `offset`, for backtraces and profiles.
    fn statements(&mut self, statements: &[String], offset: usize) {
        for statement in statements {
            for line in self.lines(&self.clear_of_macros(statement)) {
                self.mark_line(offset);
                self.output.extend(line.bytes().chain([b'\n']));
            }
        }
    }

    /// Spells each word in a letter case in which it is no macro, since the preprocessor alone tells them apart.
    fn clear_of_macros(&self, statement: &str) -> String {
        let respell = |word: &[u8]| {
            let capitalized = |count: usize| [&word[..count].to_ascii_uppercase(), &word[count..]].concat();
            let mut spellings = (0..=word.len()).map(capitalized);
            spellings.find(|spelling| !self.sources.is_macro(spelling)).unwrap_or_else(|| word.to_vec())
        };
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let words = statement.as_bytes().chunk_by(|left, right| is_in_word(left) == is_in_word(right));
        words.flat_map(respell).map(char::from).collect()
    }

    fn lines(&self, statement: &str) -> Vec<String> {
        let mut words = statement.split(' ').peekable();
        let label = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or_default();
        let (mut lines, mut line) = (Vec::new(), format!("{label:5}"));
        for word in words {
            if line.len() + 1 + word.len() + " &".len() > LAST_COLUMN {
                lines.push(line + if self.form == Form::Free { " &" } else { "" });
                line = "     &".into();
            }
            line.extend([" ", word]);
        }
        lines.push(line);
        lines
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
