//! Replaces the macros in a line. All that a macro expands to has the span of its use.

use super::clean::{CleanLines, Quotes};
use super::macros::{Macro, Macros, is_name_byte, split_word};
use crate::source::Sources;
use crate::source::line::{Line, is_blank};
use crate::source::reader::Budget;
use crate::{Diagnostic, Span, limits};

/// What each expansion counts towards the limit on added text, so that empty macros cannot multiply freely.
const EXPANSION_COST: usize = 8;

pub enum Place<'a> {
    /// Fortran text, where the arguments of a macro may run on into the lines that follow.
    Text(&'a mut CleanLines),
    /// After `#if`, where `defined` is an operator.
    Condition,
    Include,
}

/// The text of a macro that is being read again for more macros.
struct Expansion {
    text: Vec<u8>,
    position: usize,
}

pub struct Expander<'a> {
    macros: &'a Macros,
    sources: &'a Sources,
    budget: &'a mut Budget,
    place: Place<'a>,
    line: Line,
    position: usize,
    expansions: Vec<Expansion>,
    /// The origin of the last byte taken: in an expansion, the use of the outermost macro.
    origin: Span,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros, sources: &'a Sources, budget: &'a mut Budget, place: Place<'a>) -> Self {
        let origin = Span::default();
        Self {
            macros,
            sources,
            budget,
            place,
            line: Line::replacing(origin),
            position: 0,
            expansions: Vec::new(),
            origin,
        }
    }

    pub fn expand(mut self, line: Line) -> Result<Line, Diagnostic> {
        if !line.bytes.split(|&byte| !is_name_byte(byte)).any(|word| self.is_replaced(word)) {
            return Ok(line);
        }
        let mut output = Line::replacing(line.whole);
        let mut quotes = Quotes::default();
        self.line = line;
        while let Some(&byte) = self.rest().first() {
            let word = if quotes.is_open() { Vec::new() } else { split_word(self.rest()).0.to_vec() };
            if self.is_replaced(&word) {
                self.replace(&word, &mut output)?;
                continue;
            }
            quotes.pass(byte);
            for _ in 0..word.len().max(1) {
                self.copy(&mut output);
            }
        }
        Ok(output)
    }

    fn is_replaced(&self, word: &[u8]) -> bool {
        matches!(word, b"__LINE__" | b"__FILE__")
            || (word == b"defined" && matches!(self.place, Place::Condition))
            || self.macros.get(word).is_some()
    }

    /// What is left of the innermost text that has anything left.
    fn rest(&mut self) -> &[u8] {
        while self.expansions.pop_if(|expansion| expansion.position == expansion.text.len()).is_some() {}
        match self.expansions.last() {
            Some(expansion) => &expansion.text[expansion.position..],
            None => &self.line.bytes[self.position..],
        }
    }

    fn take(&mut self) -> Option<u8> {
        let byte = *self.rest().first()?;
        match self.expansions.last_mut() {
            Some(expansion) => expansion.position += 1,
            None => {
                self.origin = self.line.origin(self.position);
                self.position += 1;
            }
        }
        Some(byte)
    }

    fn copy(&mut self, output: &mut Line) {
        if let Some(byte) = self.take() {
            output.push(byte, self.origin);
        }
    }

    fn next_is_parenthesis(&self) -> bool {
        let expansions = self.expansions.iter().rev().map(|expansion| &expansion.text[expansion.position..]);
        let mut ahead = expansions.chain([&self.line.bytes[self.position..]]).flatten();
        ahead.find(|&&byte| !is_blank(byte)) == Some(&b'(')
    }

    /// Takes `word`, which comes next, and puts what it stands for ahead of the rest.
    fn replace(&mut self, word: &[u8], output: &mut Line) -> Result<(), Diagnostic> {
        let mut name = Line::replacing(output.whole);
        word.iter().for_each(|_| self.copy(&mut name));
        let start = name.origin(0);
        let text = match (self.macros.get(word), word) {
            (Some(definition), _) if definition.parameter_count.is_none() || self.next_is_parenthesis() => {
                self.substitute(definition, word, start)?
            }
            (Some(_), _) => {
                word.iter().enumerate().for_each(|(index, &byte)| output.push(byte, name.origin(index)));
                return Ok(());
            }
            (None, b"__LINE__") => self.sources.locate(start).line.to_string().into_bytes(),
            (None, b"__FILE__") => {
                format!("\"{}\"", self.sources.path(start.file).display().to_string().replace('"', "\"\"")).into_bytes()
            }
            (None, _) => self.defined(start)?,
        };
        self.origin = start.to(self.origin);
        self.expansions.push(Expansion { text, position: 0 });
        if self.expansions.len() > limits::MACRO_DEPTH {
            let message = format!("macros are nested more than {} deep", limits::MACRO_DEPTH);
            let help = format!("`{}` may expand to itself", word.escape_ascii());
            return Err(Diagnostic::limit(self.origin, message).with_help(help));
        }
        Ok(())
    }

    fn substitute(&mut self, definition: &Macro, name: &[u8], span: Span) -> Result<Vec<u8>, Diagnostic> {
        let mut arguments = Vec::new();
        if let Some(count) = definition.parameter_count {
            arguments = self.arguments(span)?;
            let given = if count == 0 && arguments.concat().trim_ascii().is_empty() { 0 } else { arguments.len() };
            if given != count {
                let message = format!("the macro `{}` takes {count} arguments, not {given}", name.escape_ascii());
                return Err(Diagnostic::error(span, message));
            }
        }
        let pieces = definition.pieces(&arguments);
        self.budget.spend(EXPANSION_COST + pieces.iter().map(|piece| piece.len().max(1)).sum::<usize>(), span)?;
        Ok(pieces.concat())
    }

    fn arguments(&mut self, span: Span) -> Result<Vec<Vec<u8>>, Diagnostic> {
        while self.take().is_some_and(|byte| byte != b'(') {}
        let (mut arguments, mut argument) = (Vec::new(), Vec::new());
        let mut quotes = Quotes::default();
        let mut depth = 0;
        loop {
            let byte = self.take_across_lines(span)?;
            match byte {
                _ if quotes.is_open() => {}
                b',' | b')' if depth == 0 => {
                    arguments.push(std::mem::take(&mut argument));
                    if byte == b')' {
                        return Ok(arguments);
                    }
                    continue;
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
            quotes.pass(byte);
            argument.push(byte);
        }
    }

    /// A line break comes as a blank.
    fn take_across_lines(&mut self, span: Span) -> Result<u8, Diagnostic> {
        if let Some(byte) = self.take() {
            return Ok(byte);
        }
        let next = if let Place::Text(lines) = &mut self.place { lines.next_line()? } else { None };
        self.line = next.ok_or_else(|| Diagnostic::error(span, "the arguments of this macro have no `)`"))?;
        self.position = 0;
        Ok(b' ')
    }

    /// Takes the operand of `defined`, and gives the result as text.
    fn defined(&mut self, span: Span) -> Result<Vec<u8>, Diagnostic> {
        let operand = if self.next_is_parenthesis() {
            self.arguments(span)?.join(&b',')
        } else {
            let rest = self.rest();
            let length = rest.len() - split_word(rest.trim_ascii_start()).1.len();
            (0..length).filter_map(|_| self.take()).collect()
        };
        match split_word(operand.trim_ascii()) {
            (name @ [_, ..], []) => Ok(if self.macros.get(name).is_some() { b" 1 " } else { b" 0 " }.to_vec()),
            _ => Err(Diagnostic::error(span, "expected the name of a macro after `defined`")),
        }
    }
}
