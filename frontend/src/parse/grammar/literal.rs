//! Literal constants.

use chumsky::prelude::*;

use super::token::*;
use crate::ast::{ExponentLetter, Expr, ExprKind};

/// Gives an expression the span of the text that it was parsed from.
pub fn located<'a>(rule: Rule<'a, ExprKind>) -> Rule<'a, Expr> {
    rule.map_with(|kind, matched| Expr { kind, span: span(matched) }).boxed()
}

/// The name of an operator, given the text after its first dot.
pub fn dotted_name(text: &[u8]) -> Option<&[u8]> {
    let length = text.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    (length > 0 && text.get(length) == Some(&b'.')).then(|| &text[..length])
}

/// Digits with no kind, which a name may follow directly, as in `real*8d1`.
pub fn digits<'a>() -> Rule<'a, Expr> {
    located(scan(|text| {
        let length = digit_count(text);
        (length > 0).then(|| (length, ExprKind::Integer { digits: text_of(&text[..length]), kind: None }))
    }))
}

pub fn variable<'a>() -> Rule<'a, Expr> {
    quiet_name().map(|name| Expr { span: name.span, kind: ExprKind::Name(name) }).boxed()
}

/// A number or a logical constant.
pub fn number<'a>() -> Rule<'a, Expr> {
    let kind = optional(after(quiet("_"), digits().or(variable()).boxed()));
    let with_kind = |(mut literal, suffix): (ExprKind, Option<Expr>)| {
        if let ExprKind::Integer { kind, .. } | ExprKind::Real { kind, .. } | ExprKind::Logical { kind, .. } =
            &mut literal
        {
            *kind = suffix.map(Box::new);
        }
        literal
    };
    located(scan(|text| scan_number(text).or_else(|| scan_logical(text))).then(kind).map(with_kind).boxed())
}

fn scan_logical(text: &[u8]) -> Option<(usize, ExprKind)> {
    match dotted_name(text.strip_prefix(b".")?)? {
        name @ (b"true" | b"false") => Some((name.len() + 2, ExprKind::Logical { value: name == b"true", kind: None })),
        _ => None,
    }
}

fn scan_number(text: &[u8]) -> Option<(usize, ExprKind)> {
    let whole = digit_count(text);
    let mut length = whole;
    // The dot of `1.eq.n` belongs to the operator.
    if text.get(whole) == Some(&b'.') && dotted_name(&text[whole + 1..]).is_none() {
        length += 1 + digit_count(&text[whole + 1..]);
    }
    if whole == 0 && length < 2 {
        return None;
    }
    let mut digits = text_of(&text[..length]);
    let exponent = scan_exponent(&text[length..]);
    if let Some((power, _)) = exponent {
        digits = format!("{digits}e{}", text_of(power));
        length += 1 + power.len();
    }
    let exponent = exponent.map_or(ExponentLetter::E, |(_, letter)| letter);
    Some(match length == whole {
        true => (length, ExprKind::Integer { digits, kind: None }),
        false => (length, ExprKind::Real { text: digits, exponent, kind: None }),
    })
}

fn scan_exponent(text: &[u8]) -> Option<(&[u8], ExponentLetter)> {
    let (letter, power) = match text {
        [b'e', power @ ..] => (ExponentLetter::E, power),
        [b'd', power @ ..] => (ExponentLetter::D, power),
        [b'q', power @ ..] => (ExponentLetter::Q, power),
        _ => return None,
    };
    let sign = usize::from(matches!(power.first(), Some(b'+' | b'-')));
    let digits = digit_count(&power[sign..]);
    (digits > 0).then(|| (&power[..sign + digits], letter))
}

/// A character, BOZ or Hollerith constant: quoted text, which a word may precede.
pub fn quoted<'a>() -> Rule<'a, Expr> {
    let literal = scan(|text| {
        let (prefix, rest) = text.split_at(word_length(text));
        let (length, bytes) = scan_quoted(rest)?;
        // GNU Fortran also takes the letter of a BOZ constant after the quotes.
        let suffix = if prefix.is_empty() { &rest[length..length + word_length(&rest[length..])] } else { &[] };
        Some(match radix(suffix) {
            Some(_) => (length + suffix.len(), (suffix, bytes)),
            None => (prefix.len() + length, (prefix, bytes)),
        })
    });
    let build = |(word, bytes): (&[u8], Vec<u8>), matched: &mut Matched| {
        let span = span(matched);
        let kind = match (word, radix(word)) {
            (_, Some(radix)) => {
                let digits = text_of(&bytes).to_ascii_lowercase();
                let is_valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
                is_valid.then_some(ExprKind::Boz { radix, digits })
            }
            (b"", _) => Some(ExprKind::Character { bytes, kind: None }),
            (b"h", _) => Some(ExprKind::Unsupported { construct: "Hollerith constant", operands: Vec::new() }),
            ([kind @ .., b'_'], _) => Some(ExprKind::Character { bytes, kind: Some(kind_prefix(kind, span).into()) }),
            _ => None,
        };
        kind.map(|kind| Expr { kind, span }).ok_or(EmptyErr::default())
    };
    literal.try_map_with(move |literal, matched| build(literal, matched)).boxed()
}

fn kind_prefix(word: &[u8], span: crate::Span) -> Expr {
    let text = text_of(word);
    let kind = match digit_count(word) {
        count @ 1.. if count == word.len() => ExprKind::Integer { digits: text, kind: None },
        _ => ExprKind::Name(crate::ast::Name { text, span }),
    };
    Expr { kind, span }
}

fn radix(letter: &[u8]) -> Option<u32> {
    match letter {
        b"b" => Some(2),
        b"o" => Some(8),
        b"z" | b"x" => Some(16),
        _ => None,
    }
}

fn scan_quoted(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    let quote = *text.first().filter(|byte| matches!(byte, b'\'' | b'"'))?;
    let mut bytes = Vec::new();
    let mut index = 1;
    loop {
        let byte = *text.get(index)?;
        index += 1;
        if byte == quote {
            if text.get(index) != Some(&quote) {
                return Some((index, bytes));
            }
            index += 1;
        }
        bytes.push(byte);
    }
}
