//! Joins lines that end in a backslash, and removes C comments.

use crate::Diagnostic;
use crate::source::line::Line;

/// Follows quotes through a line. An open quote lasts to the end of the line.
#[derive(Clone, Copy, Default)]
pub struct Quotes {
    open: Option<u8>,
    escaped: bool,
}

impl Quotes {
    pub fn is_open(self) -> bool {
        self.open.is_some()
    }

    pub fn pass(&mut self, byte: u8) {
        if std::mem::take(&mut self.escaped) {
            return;
        }
        match (byte, self.open) {
            (b'\\', _) => self.escaped = true,
            (b'\'' | b'"', None) => self.open = Some(byte),
            (_, Some(quote)) if quote == byte => self.open = None,
            _ => {}
        }
    }
}

/// Stands for a comment in a `#define`, where it parts two words and then vanishes.
pub const PASTE: u8 = b'\n';

pub struct CleanLines {
    lines: std::vec::IntoIter<Line>,
}

impl CleanLines {
    pub fn new(lines: Vec<Line>) -> Self {
        Self { lines: lines.into_iter() }
    }

    pub fn next_line(&mut self) -> Result<Option<Line>, Diagnostic> {
        let Some(line) = self.next_joined() else { return Ok(None) };
        if find(&line, 0, b"/*").is_none() {
            return Ok(Some(line));
        }
        self.without_comments(line).map(Some)
    }

    fn next_joined(&mut self) -> Option<Line> {
        let backslash = |line: &Line| line.bytes.trim_ascii_end().strip_suffix(b"\\").map(<[u8]>::len);
        let mut line = self.lines.next()?;
        if backslash(&line).is_none() {
            return Some(line);
        }
        let mut joined = Line::replacing(line.whole);
        loop {
            let end = backslash(&line);
            (0..end.unwrap_or(line.bytes.len())).for_each(|index| joined.push(line.bytes[index], line.origin(index)));
            match end.and_then(|_| self.lines.next()) {
                Some(next) => line = next,
                None => return Some(joined),
            }
        }
    }

    fn without_comments(&mut self, mut line: Line) -> Result<Line, Diagnostic> {
        let is_directive = line.has_at(0, "#");
        let mut clean = Line::replacing(line.whole);
        let mut quotes = Quotes::default();
        let mut index = 0;
        while let Some(&byte) = line.bytes.get(index) {
            let origin = line.origin(index);
            if quotes.is_open() || !line.has_at(index, "/*") {
                quotes.pass(byte);
                clean.push(byte, origin);
                index += 1;
                continue;
            }
            let mut end = find(&line, index + 2, b"*/");
            index = loop {
                if let Some(end) = end {
                    break end + 2;
                }
                line = self.next_joined().ok_or_else(|| Diagnostic::error(origin, "this /* comment has no end"))?;
                end = find(&line, 0, b"*/");
            };
            if is_directive {
                clean.push(PASTE, origin);
            }
        }
        Ok(clean)
    }
}

fn find(line: &Line, from: usize, pair: &[u8; 2]) -> Option<usize> {
    line.bytes[from..].windows(2).position(|window| window == pair).map(|offset| from + offset)
}
