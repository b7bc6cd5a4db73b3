//! Lines of text that remember where each byte came from.

use crate::{FileId, Span};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Debug)]
pub struct Line {
    pub bytes: Vec<u8>,
    /// The line in the file.
    pub whole: Span,
    /// The origin of each byte. It is empty while the line is as the user wrote it.
    origins: Vec<Span>,
}

impl Line {
    /// An empty line, to be filled by `push`, that stands for `whole`.
    pub fn replacing(whole: Span) -> Self {
        Self { bytes: Vec::new(), whole, origins: Vec::new() }
    }

    pub fn push(&mut self, byte: u8, origin: Span) {
        self.bytes.push(byte);
        self.origins.push(origin);
    }

    pub fn origin(&self, index: usize) -> Span {
        self.origins.get(index).copied().unwrap_or_else(|| {
            let start = (self.whole.start + index as u32).min(self.whole.end);
            Span::new(self.whole.file, start, (start + 1).min(self.whole.end))
        })
    }

    /// The index of the first byte at or after `from` that is not blank, or the length.
    pub fn skip_blanks(&self, from: usize) -> usize {
        (from..self.bytes.len()).find(|&index| !is_blank(self.bytes[index])).unwrap_or(self.bytes.len())
    }

    /// Whether `text` stands at `index`, in any case.
    pub fn has_at(&self, index: usize, text: &str) -> bool {
        self.bytes.get(index..index + text.len()).is_some_and(|bytes| bytes.eq_ignore_ascii_case(text.as_bytes()))
    }
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\x0c')
}

/// Splits a file, dropping a byte-order mark, line endings and the form feeds that start a line.
pub fn split_lines(file: FileId, bytes: &[u8]) -> Vec<Line> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let mut next = bytes.len() - text.len();
    let line = |raw: &[u8]| {
        let page_breaks = raw.iter().take_while(|&&byte| byte == b'\x0c').count();
        let content = &raw[page_breaks..];
        let content = content.strip_suffix(b"\r").unwrap_or(content);
        let start = next + page_breaks;
        next += raw.len() + 1;
        let whole = Span::new(file, start as u32, (start + content.len()) as u32);
        Line { bytes: content.to_vec(), whole, origins: Vec::new() }
    };
    text.split(|&byte| byte == b'\n').map(line).collect()
}
