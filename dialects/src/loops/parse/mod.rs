//! Reads the text that the loop IR prints as.

mod body;
mod names;
mod syntax;

use std::str::FromStr;

use chumsky::Parser;
use fhoist_frontend::{Diagnostic, FileId, Span};

use self::body::Reader;
use self::names::Names;
use self::syntax::{Line, Notes};
use super::spelling::FIRST_LINE;
use super::{Global, Linkage, Module, verify};

/// The parser recurses into parentheses and blocks.
const MAX_DEPTH: usize = 1000;

/// A failure is a message about the line being read.
type Parsed<T> = Result<T, String>;

/// Each procedure is verified. Statements get their places in this text.
pub fn parse(text: &str, file: FileId) -> Result<Module, Diagnostic> {
    let (mut module, mut lines) = (Module::default(), lines(text, file)?.into_iter().peekable());
    while let Some((line, span)) = lines.next() {
        if let Line::Global { symbol, is_constant, notes } = &line {
            let global = global(symbol, *is_constant, notes);
            module.globals.push(global.map_err(|message| Diagnostic::error(span, message))?);
            continue;
        }
        let mut reader = Reader { lines: &mut lines, globals: &module.globals, names: Names::default() };
        reader.names.span = span;
        let procedure = reader.procedure(line).map_err(|message| Diagnostic::error(reader.names.span, message))?;
        verify(&procedure).map_err(|message| Diagnostic::error(span, message))?;
        module.procedures.push(procedure);
    }
    Ok(module)
}

/// All but the first line, which names the format, and blank lines.
fn lines(text: &str, file: FileId) -> Result<Vec<(Line, Span)>, Diagnostic> {
    let place = |line: &str, start: usize, end: usize| {
        let offset = line.as_ptr().addr() - text.as_ptr().addr();
        Span { file, start: (offset + start) as u32, end: (offset + end) as u32, ..Span::default() }
    };
    let mut rest = text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty());
    let first = rest.next().unwrap_or(text);
    if first != FIRST_LINE {
        return Err(Diagnostic::error(place(first, 0, first.len()), format!("the first line must be `{FIRST_LINE}`")));
    }
    let (grammar, mut lines, mut blocks) = (syntax::line(), Vec::new(), 0usize);
    for text in rest {
        let span = place(text, 0, text.len());
        let steps = text.bytes().map(|byte| isize::from(byte == b'(') - isize::from(byte == b')'));
        let deepest = steps.fold((0, 0), |(depth, most), step| (depth + step, most.max(depth + step))).1;
        if blocks + deepest.unsigned_abs() > MAX_DEPTH {
            return Err(Diagnostic::limit(span, format!("this is nested more than {MAX_DEPTH} deep")));
        }
        let line = grammar.parse(text).into_result().map_err(|errors| {
            Diagnostic::error(place(text, errors[0].span().start, errors[0].span().end), errors[0].to_string())
        })?;
        blocks = match &line {
            Line::Command(words, _) if words.starts_with("end") => blocks.saturating_sub(1),
            Line::Command(words, _) => blocks + usize::from(["if", "while", "repeat"].contains(&words.as_str())),
            _ => blocks + usize::from(matches!(line, Line::For { .. })),
        };
        lines.push((line, span));
    }
    Ok(lines)
}

fn global(symbol: &str, constant: bool, traits: &Notes) -> Parsed<Global> {
    let (linkage, initial, addresses) = (Linkage::Public, Vec::new(), Vec::new());
    let mut global = Global { symbol: symbol.into(), linkage, bytes: 0, align: 1, constant, initial, addresses };
    for note in notes(traits) {
        match note[..] {
            [bytes, "bytes"] => global.bytes = named(bytes)?,
            ["aligned", align] => global.align = named(align)?,
            ["starts", digits] => global.initial = hex::decode(digits).map_err(|error| error.to_string())?,
            [symbol, "at", offset] => global.addresses.push((named(offset)?, symbol.trim_start_matches('@').into())),
            _ => global.linkage = named(&note.join(" "))?,
        }
    }
    let ends = global.addresses.iter().map(|(offset, _)| offset.saturating_add(8)).chain([global.initial.len() as u64]);
    if ends.max() > Some(global.bytes) || !global.align.is_power_of_two() {
        return Err("its size or its alignment does not suit it".to_owned());
    }
    Ok(global)
}

fn notes(notes: &Notes) -> impl Iterator<Item = Vec<&str>> {
    notes.iter().map(|words| words.iter().map(String::as_str).collect())
}

/// The number, type or variant that a word names.
fn named<T: FromStr>(word: &str) -> Parsed<T> {
    word.parse().map_err(|_| format!("`{word}` means nothing here"))
}
