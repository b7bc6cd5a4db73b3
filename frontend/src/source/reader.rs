//! Reads a file and those that it includes, within the limits.

use std::path::{Path, PathBuf};

use super::collect::{Collector, Language, SourceStatement};
use super::line::{Line, split_lines};
use super::{Form, SourceOptions, Sources, fixed, free, preprocess};
use crate::{Diagnostic, FileId, Span, limits};

/// What opening a file counts towards the limit on added text, so that empty files cannot multiply freely.
const OPENING_COST: usize = 512;

pub struct Reader<'a> {
    pub sources: &'a mut Sources,
    pub options: &'a SourceOptions,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub budget: Budget,
    main: FileId,
}

/// Counts the text that macros and included files add.
#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Diagnostic> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > limits::ADDED_BYTES {
            let megabytes = limits::ADDED_BYTES >> 20;
            return Err(Diagnostic::limit(span, format!("macros and included files add more than {megabytes} MiB")));
        }
        Ok(())
    }
}

/// The statements of `file`. After a fault that spoils the rest, such as a missing include file, there are none.
pub fn read_statements(
    sources: &mut Sources,
    file: FileId,
    options: &SourceOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<SourceStatement> {
    let mut reader = Reader { sources, options, diagnostics, budget: Budget::default(), main: file };
    let mut statements = Vec::new();
    let lines = if options.preprocess { preprocess::run(&mut reader, file) } else { Ok(reader.plain_lines(file)) };
    if let Err(fault) = lines.and_then(|lines| reader.read(lines, 0, &mut statements)) {
        diagnostics.push(fault);
        statements.clear();
    }
    statements
}

/// The text of each statement of a file: in lower case, and with no blanks outside strings.
pub fn statement_texts(path: &Path, text: &[u8], options: &SourceOptions) -> Vec<Vec<u8>> {
    let mut sources = Sources::default();
    let file = sources.add(path, text);
    read_statements(&mut sources, file, options, &mut Vec::new()).into_iter().map(|statement| statement.text).collect()
}

/// How a file is asked for.
#[derive(Clone, Copy)]
pub enum Inclusion {
    Line,
    /// `#include "name"`
    Quoted,
    /// `#include <name>`
    Angled,
}

impl Reader<'_> {
    pub fn lines(&self, file: FileId) -> Vec<Line> {
        split_lines(file, self.sources.bytes(file))
    }

    /// Finds and loads the file that an include line at `span` names.
    pub fn include(&mut self, name: &[u8], how: Inclusion, span: Span, depth: usize) -> Result<FileId, Diagnostic> {
        if depth >= limits::INCLUDE_DEPTH {
            let message = format!("included files are nested more than {} deep", limits::INCLUDE_DEPTH);
            return Err(Diagnostic::limit(span, message).with_help("a file may be including itself"));
        }
        let name = PathBuf::from(String::from_utf8_lossy(name).as_ref());
        let [holder, source] =
            [span.file, self.main].map(|file| self.sources.path(file).parent().unwrap_or(Path::new("")));
        let search = &self.options.search;
        let (first, named) = match how {
            Inclusion::Line => (Some(if search.lines_look_beside { holder } else { source }), &search.lines),
            Inclusion::Quoted => (Some(holder), &search.directives),
            Inclusion::Angled => (None, &search.directives),
        };
        // The last two are each searched by one host only.
        let folders = first.into_iter().chain(named.iter().map(PathBuf::as_path)).chain([holder, source]);
        let Some(path) = folders.map(|folder| folder.join(&name)).find(|path| path.is_file()) else {
            let message = format!("cannot find the included file `{}`", name.display());
            return Err(Diagnostic::error(span, message).with_help("name its folder with -I"));
        };
        let cannot_read = |error| Diagnostic::error(span, format!("cannot read `{}`: {error}", path.display()));
        let length = path.metadata().map_err(cannot_read)?.len();
        self.budget.spend(OPENING_COST.saturating_add(length as usize), span)?;
        self.sources.include(&path, span).map_err(cannot_read)
    }

    /// The lines of a file that is not preprocessed. As in gfortran, those that start with `#` are skipped.
    fn plain_lines(&mut self, file: FileId) -> Vec<Line> {
        let (directives, lines): (Vec<_>, _) = self.lines(file).into_iter().partition(|line| line.has_at(0, "#"));
        let is_line_marker = |line: &&Line| {
            let start = line.skip_blanks(1);
            line.bytes.get(start).is_some_and(u8::is_ascii_digit) || line.has_at(start, "line")
        };
        if let Some(line) = directives.iter().find(|line| !is_line_marker(line)) {
            let warning = Diagnostic::warning(line.whole, "preprocessor directives in this file are ignored");
            self.diagnostics.push(warning.with_help("pass -cpp, or give the file an upper-case extension"));
        }
        lines
    }

    fn read(&mut self, lines: Vec<Line>, depth: usize, output: &mut Vec<SourceStatement>) -> Result<(), Diagnostic> {
        let mut collector = Collector::new(self.options.form, self.diagnostics);
        match self.options.form {
            Form::Free => free::read(&lines, self.options, &mut collector),
            Form::Fixed => fixed::read(&lines, self.options, &mut collector),
        }
        drop(lines);
        for statement in collector.finish() {
            if let Some(name) = included_name(&statement) {
                let file = self.include(name, Inclusion::Line, statement.whole(), depth)?;
                let lines = self.plain_lines(file);
                self.read(lines, depth + 1, output)?;
            } else {
                output.push(statement);
            }
        }
        Ok(())
    }
}

fn included_name(statement: &SourceStatement) -> Option<&[u8]> {
    match statement.text.strip_prefix(b"include")? {
        [open @ (b'\'' | b'"'), name @ .., close] if open == close && statement.language == Language::Fortran => {
            Some(name)
        }
        _ => None,
    }
}
