//! Input and output statements, FORMAT and STOP.

use chumsky::prelude::*;

use super::expression::Parts;
use super::token::*;
use crate::ast::*;

const ACTIONS: [(&str, IoAction); 9] = [
    ("write", IoAction::Write),
    ("read", IoAction::Read),
    ("open", IoAction::Open),
    ("close", IoAction::Close),
    ("inquire", IoAction::Inquire),
    ("rewind", IoAction::Rewind),
    ("backspace", IoAction::Backspace),
    ("end file", IoAction::Endfile),
    ("flush", IoAction::Flush),
];

pub fn actions<'a>(parts: &Parts<'a>) -> Vec<(&'static str, Rule<'a, StatementKind>)> {
    let items = after_optional(",", optional_list(parts.argument.clone()));
    let short = |action| list(parts.argument.clone()).map(move |operands| short_form(action, operands)).boxed();
    let either = |(keyword, action)| {
        let long = parts.arguments.clone().then(items.clone());
        let long = long.map(move |(controls, items)| StatementKind::Io(Box::new(Io { action, controls, items })));
        (keyword, whole(vec![long.boxed(), short(action)]))
    };
    let stop = |is_error| items.clone().map(move |operands| StatementKind::Stop { is_error, operands }).boxed();
    let mut rules = Vec::from(ACTIONS.map(either));
    rules.extend([
        ("format", format()),
        ("print", short(IoAction::Write)),
        ("stop", stop(false)),
        ("error stop", stop(true)),
    ]);
    rules
}

/// The first operand is the format of a transfer, and the unit of any other statement.
fn short_form(action: IoAction, mut controls: Vec<Argument>) -> StatementKind {
    let items = controls.split_off(1);
    if matches!(action, IoAction::Read | IoAction::Write) {
        controls.insert(0, Argument { keyword: None, value: ArgumentValue::Star, span: controls[0].span });
    }
    StatementKind::Io(Box::new(Io { action, controls, items }))
}

/// What follows the keyword FORMAT.
fn format<'a>() -> Rule<'a, StatementKind> {
    scan(|text| {
        let is_enclosed = text.starts_with(b"(") && text.ends_with(b")");
        is_enclosed.then(|| (text.len(), StatementKind::Format(format_text(text))))
    })
}

/// Spells Hollerith constants as the source does. `None` if the reader has missed one, and so changed its text.
fn format_text(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        let taken = match rest {
            [] => return Some(text),
            [b'h', b'\'', ..] if !text.last().is_some_and(u8::is_ascii_digit) => {
                let (length, characters) = quoted(&rest[1..])?;
                text.extend(format!("{}H", characters.len()).bytes().chain(characters));
                rest = &rest[1 + length..];
                // Its last character may be a digit, which is no count for the next.
                if rest.starts_with(b"h'") {
                    text.push(b',');
                }
                continue;
            }
            [b'h', ..] => return None,
            [b'\'' | b'"', ..] => quoted(rest)?.0,
            _ => 1,
        };
        text.extend(&rest[..taken]);
        rest = &rest[taken..];
    }
}

/// The length of the literal at the start of `text`, and the characters that it stands for.
fn quoted(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    let (quote, mut at, mut characters) = (text[0], 1, Vec::new());
    loop {
        let byte = *text.get(at)?;
        if byte == quote && text.get(at + 1) != Some(&quote) {
            return Some((at + 1, characters));
        }
        characters.push(byte);
        at += if byte == quote { 2 } else { 1 };
    }
}
