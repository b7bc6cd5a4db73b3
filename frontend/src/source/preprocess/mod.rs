//! The C preprocessor in the traditional mode that gfortran uses: `#` counts only in column 1, `/**/` pastes,
//! `//` is an operator, and parameters are replaced inside quotes.

mod clean;
mod condition;
mod expand;
mod macros;

use self::clean::CleanLines;
use self::expand::{Expander, Place};
use self::macros::{Macros, split_word};
use super::MacroOption;
use super::line::Line;
use super::reader::{Inclusion, Reader};
use crate::{Diagnostic, FileId, Span};

pub fn run(reader: &mut Reader, file: FileId) -> Result<Vec<Line>, Diagnostic> {
    let mut macros = Macros::default();
    for option in &reader.options.macros {
        match option {
            MacroOption::Undefine(name) => macros.undefine(name.as_bytes()),
            MacroOption::Define(text) => {
                let (head, body) = text.split_once('=').unwrap_or((text, "1"));
                macros
                    .define(format!("{head} {body}").as_bytes())
                    .map_err(|problem| Diagnostic::error(Span::new(file, 0, 0), format!("in -D{text}: {problem}")))?;
            }
        }
    }
    let mut preprocessor = Preprocessor { reader, macros, output: Vec::new() };
    preprocessor.file(file, 0)?;
    preprocessor.reader.sources.macro_names.extend(preprocessor.macros.names);
    Ok(preprocessor.output)
}

struct Preprocessor<'a, 'b> {
    reader: &'a mut Reader<'b>,
    macros: Macros,
    output: Vec<Line>,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    state: Branch,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    /// No condition has held so far.
    Seeking,
    Active,
    /// An earlier branch was taken, or the whole conditional is skipped.
    Done,
}

impl Preprocessor<'_, '_> {
    fn file(&mut self, file: FileId, depth: usize) -> Result<(), Diagnostic> {
        let mut lines = CleanLines::new(self.reader.lines(file));
        let mut open: Vec<Conditional> = Vec::new();
        while let Some(line) = lines.next_line()? {
            let is_active = open.last().is_none_or(|conditional| conditional.state == Branch::Active);
            if let Some(directive) = line.bytes.strip_prefix(b"#") {
                let (name, operand) = split_word(directive.trim_ascii());
                let operand = operand.trim_ascii();
                match name {
                    b"if" | b"ifdef" | b"ifndef" => {
                        let state = if is_active { self.test(name, operand, line.whole)? } else { Branch::Done };
                        open.push(Conditional { span: line.whole, state, has_else: false });
                    }
                    b"elif" | b"else" | b"endif" => self.next_branch(name, operand, line.whole, &mut open)?,
                    _ if is_active => self.directive(name, operand, line.whole, depth)?,
                    _ => {}
                }
            } else if is_active {
                let line = self.expander(Place::Text(&mut lines)).expand(line)?;
                self.output.push(line);
            }
        }
        open.pop().map_or(Ok(()), |conditional| Err(Diagnostic::error(conditional.span, "this #if has no #endif")))
    }

    fn expander<'a>(&'a mut self, place: Place<'a>) -> Expander<'a> {
        Expander::new(&self.macros, self.reader.sources, &mut self.reader.budget, place)
    }

    fn expand_operand(&mut self, operand: &[u8], span: Span, place: Place<'static>) -> Result<Vec<u8>, Diagnostic> {
        let mut line = Line::replacing(span);
        operand.iter().for_each(|&byte| line.push(byte, span));
        Ok(self.expander(place).expand(line)?.bytes)
    }

    fn test(&mut self, directive: &[u8], operand: &[u8], span: Span) -> Result<Branch, Diagnostic> {
        let holds = match (directive, split_word(operand).0) {
            (b"ifdef" | b"ifndef", b"") => return Err(Diagnostic::error(span, "expected the name of a macro")),
            (b"ifdef", name) => self.macros.get(name).is_some(),
            (b"ifndef", name) => self.macros.get(name).is_none(),
            _ => {
                let text = self.expand_operand(operand, span, Place::Condition)?;
                condition::holds(&text, span)?
            }
        };
        Ok(if holds { Branch::Active } else { Branch::Seeking })
    }

    fn next_branch(
        &mut self,
        directive: &[u8],
        operand: &[u8],
        span: Span,
        open: &mut Vec<Conditional>,
    ) -> Result<(), Diagnostic> {
        let misplaced = |problem| Diagnostic::error(span, format!("this #{} {problem}", directive.escape_ascii()));
        let mut conditional = open.pop().ok_or_else(|| misplaced("has no #if"))?;
        if directive == b"endif" {
            return Ok(());
        }
        if conditional.has_else {
            return Err(misplaced("comes after #else"));
        }
        conditional.has_else = directive == b"else";
        conditional.state = match conditional.state {
            Branch::Seeking if conditional.has_else => Branch::Active,
            Branch::Seeking => self.test(directive, operand, span)?,
            Branch::Active | Branch::Done => Branch::Done,
        };
        open.push(conditional);
        Ok(())
    }

    fn directive(&mut self, name: &[u8], operand: &[u8], span: Span, depth: usize) -> Result<(), Diagnostic> {
        let quoted = || format!("#{} {}", name.escape_ascii(), String::from_utf8_lossy(operand));
        match name {
            b"define" => self.macros.define(operand).map_err(|problem| Diagnostic::error(span, problem))?,
            b"undef" => self.macros.undefine(split_word(operand).0),
            b"include" => self.include(operand, span, depth)?,
            b"error" => return Err(Diagnostic::error(span, quoted())),
            b"warning" => self.reader.diagnostics.push(Diagnostic::warning(span, quoted())),
            b"include_next" | b"import" => return Err(Diagnostic::unsupported(span, quoted())),
            b"" | b"line" | b"pragma" | b"ident" | [b'0'..=b'9', ..] => {}
            _ => return Err(Diagnostic::error(span, format!("unknown directive #{}", name.escape_ascii()))),
        }
        Ok(())
    }

    fn include(&mut self, operand: &[u8], span: Span, depth: usize) -> Result<(), Diagnostic> {
        let operand = match operand.first() {
            Some(b'"' | b'<') => operand.to_vec(),
            _ => self.expand_operand(operand, span, Place::Include)?,
        };
        let name = match operand.trim_ascii() {
            [b'"', rest @ ..] => rest.iter().position(|&byte| byte == b'"').map(|end| &rest[..end]),
            [b'<', rest @ ..] => rest.iter().position(|&byte| byte == b'>').map(|end| &rest[..end]),
            _ => None,
        };
        let name = name.ok_or_else(|| Diagnostic::error(span, "expected \"file\" or <file> after #include"))?;
        let how = if operand.trim_ascii().starts_with(b"<") { Inclusion::Angled } else { Inclusion::Quoted };
        let file = self.reader.include(name, how, span, depth)?;
        self.file(file, depth + 1)
    }
}
