//! The files of one compilation, as the user saved them.

use std::collections::HashSet;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::{FileId, Span};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sources {
    files: Vec<SourceFile>,
    /// The names that the preprocessor has known as macros, at any time.
    pub(super) macro_names: HashSet<Vec<u8>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SourceFile {
    #[serde(serialize_with = "readable")]
    path: PathBuf,
    bytes: Vec<u8>,
    line_starts: Vec<u32>,
    is_builtin: bool,
    /// The line that includes it. A file that is included twice is here twice, since macros may make it differ.
    included_at: Option<Span>,
    markers: Vec<LineMarker>,
    #[serde(skip)]
    printable: OnceLock<ariadne::Source>,
}

/// `# 12 "file"`, which a preprocessor leaves to say where the next line came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct LineMarker {
    own_line: u32,
    next_line: u32,
    #[serde(serialize_with = "readable")]
    path: PathBuf,
}

fn readable<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

impl LineMarker {
    fn read((text, own_line): (&[u8], u32)) -> Option<Self> {
        let text = String::from_utf8_lossy(text.strip_prefix(b"#")?);
        let (number, rest) = text.trim_start_matches("line").split_once('"')?;
        Some(Self { own_line, next_line: number.trim().parse().ok()?, path: rest.rsplit_once('"')?.0.into() })
    }
}

/// A place for people. Lines and columns count from 1, and columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub path: &'a Path,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

impl Sources {
    pub fn add(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> FileId {
        let mut bytes = bytes.into();
        // With the line endings of the classic Mac, the whole file would be one comment.
        if !bytes.contains(&b'\n') {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        let after_newlines = bytes.iter().zip(1..).filter(|&(&byte, _)| byte == b'\n').map(|(_, offset)| offset);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        let markers = bytes.split(|&byte| byte == b'\n').zip(1..).filter_map(LineMarker::read).collect();
        let printable = OnceLock::new();
        self.files.push(SourceFile {
            path: path.into(),
            bytes,
            line_starts,
            is_builtin: false,
            included_at: None,
            markers,
            printable,
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds text that is part of the compiler, and so no dependency of a build.
    pub fn add_builtin(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> FileId {
        let file = self.add(path, bytes);
        self.files[file.0 as usize].is_builtin = true;
        file
    }

    /// Reads the file that the line at `span` includes.
    pub fn include(&mut self, path: &Path, span: Span) -> io::Result<FileId> {
        let file = self.add(path, std::fs::read(path)?);
        self.files[file.0 as usize].included_at = Some(span);
        Ok(file)
    }

    /// Adds the files of another compilation, and returns the number that the first of them gets.
    pub fn append(&mut self, other: Self) -> FileId {
        let first = FileId(self.files.len() as u32);
        self.files.extend(other.files.into_iter().map(|file| SourceFile { included_at: None, ..file }));
        first
    }

    /// Each included file with the line that includes it, which lies in an earlier file.
    pub fn inclusions(&self) -> impl DoubleEndedIterator<Item = (FileId, Span)> {
        self.files.iter().enumerate().filter_map(|(index, file)| Some((FileId(index as u32), file.included_at?)))
    }

    pub fn is_macro(&self, name: &[u8]) -> bool {
        self.macro_names.contains(name)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.file(file).path
    }

    /// Every file that was read, in order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let mut seen = HashSet::new();
        self.files
            .iter()
            .filter(|file| !file.is_builtin)
            .map(|file| file.path.as_path())
            .filter(move |&path| seen.insert(path))
    }

    pub fn bytes(&self, file: FileId) -> &[u8] {
        &self.file(file).bytes
    }

    pub fn text(&self, span: Span) -> &[u8] {
        &self.bytes(span.file)[span.range()]
    }

    /// Where the span starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let file = self.file(span.file);
        let line = file.line_starts.partition_point(|&start| start <= span.start);
        Location { path: &file.path, line: line as u32, column: span.start - file.line_starts[line - 1] + 1 }
    }

    /// Like `locate`, but through the line markers of a file that was preprocessed beforehand.
    pub fn locate_original(&self, span: Span) -> Location<'_> {
        let here = self.locate(span);
        let markers = &self.file(span.file).markers;
        markers[..markers.partition_point(|marker| marker.own_line < here.line)].last().map_or(here, |marker| {
            let line = marker.next_line.saturating_add(here.line - marker.own_line - 1);
            Location { path: &marker.path, line, ..here }
        })
    }

    /// The file as text with the same offsets, where nothing can break a line or drive a terminal.
    pub(crate) fn printable(&self, file: FileId) -> &ariadne::Source {
        let is_safe = |c: char| matches!(c, '\n' | '\t') || !(c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
        self.file(file).printable.get_or_init(|| {
            let mut text = String::new();
            for chunk in self.bytes(file).utf8_chunks() {
                for c in chunk.valid().chars() {
                    if is_safe(c) { text.push(c) } else { text.extend(std::iter::repeat_n(' ', c.len_utf8())) }
                }
                text.extend(chunk.invalid().iter().map(|_| '?'));
            }
            // So that there is a character to point at after the last one.
            ariadne::Source::from(text + " ")
        })
    }

    /// A line, counted from 1, without its line ending.
    pub fn line(&self, id: FileId, line: u32) -> Option<Span> {
        let file = self.file(id);
        let start = *file.line_starts.get((line as usize).checked_sub(1)?)?;
        let end = file.line_starts.get(line as usize).map_or(file.bytes.len() as u32, |next| next - 1);
        let carriage_return = file.bytes[start as usize..end as usize].ends_with(b"\r");
        Some(Span::new(id, start, end - u32::from(carriage_return)))
    }

    /// Keeps only what `locate` needs.
    pub fn forget_text(&mut self) {
        self.files.iter_mut().for_each(|file| file.bytes = Vec::new());
    }

    fn file(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }
}
