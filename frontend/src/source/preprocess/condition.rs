//! Evaluates the condition of an `#if`, once its macros are expanded.

use chumsky::pratt::{infix, left, prefix};
use chumsky::prelude::*;

use crate::{Diagnostic, Span, limits};

/// `None` after a division by zero, which is no fault on the side of `&&`, `||` or `?:` that does not count.
type Value = Option<i64>;

pub fn holds(text: &[u8], span: Span) -> Result<bool, Diagnostic> {
    if text.len() > limits::CONDITION_BYTES {
        return Err(Diagnostic::limit(
            span,
            format!("this condition is longer than {} bytes", limits::CONDITION_BYTES),
        ));
    }
    let text = String::from_utf8_lossy(text);
    let value = expression().parse(&text).into_output();
    match value {
        Some(Some(value)) => Ok(value != 0),
        Some(None) => Err(Diagnostic::error(span, "division by zero in this condition")),
        None => Err(Diagnostic::error(span, "this condition is not a C integer expression")),
    }
}

fn expression<'a>() -> impl Parser<'a, &'a str, Value> {
    recursive(|expression| {
        let word = any().filter(|c: &char| c.is_ascii_alphanumeric() || *c == '_').repeated().at_least(1).to_slice();
        let number = word.try_map(|word, _| word_value(word).map(Some).ok_or(EmptyErr::default()));
        let atom = number.or(expression.clone().delimited_by(just('('), just(')'))).padded().boxed();
        let binary = |precedence, spellings: &[&'static str]| {
            let operator = choice(spellings.iter().map(|&spelling| just(spelling)).collect::<Vec<_>>());
            infix(left(precedence), operator, |left, operator, right, _| apply(operator, left, right))
        };
        let unary = prefix(11, one_of("+-!~").padded(), |operator, operand: Value, _| {
            operand.map(|operand| match operator {
                '-' => operand.wrapping_neg(),
                '!' => i64::from(operand == 0),
                '~' => !operand,
                _ => operand,
            })
        });
        let operation = atom.pratt((
            unary,
            binary(10, &["*", "/", "%"]),
            binary(9, &["+", "-"]),
            binary(8, &["<<", ">>"]),
            binary(7, &["<=", ">=", "<", ">"]),
            binary(6, &["==", "!="]),
            binary(5, &["&"]),
            binary(4, &["^"]),
            binary(3, &["|"]),
            binary(2, &["&&"]),
            binary(1, &["||"]),
        ));
        let branches = just('?').ignore_then(expression.clone()).then_ignore(just(':')).then(expression);
        operation.boxed().then(branches.or_not()).map(|(value, branches)| match branches {
            Some((then, otherwise)) => value.and_then(|value| if value != 0 { then } else { otherwise }),
            None => value,
        })
    })
}

/// A number, or a name that is no macro and so counts as 0.
fn word_value(word: &str) -> Option<i64> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return Some(0);
    }
    let word = word.to_ascii_lowercase();
    let digits = word.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let left = left?;
    Some(match operator {
        "&&" => i64::from(left != 0 && right? != 0),
        "||" => i64::from(left != 0 || right? != 0),
        "*" => left.wrapping_mul(right?),
        "/" => left.checked_div(right?)?,
        "%" => left.checked_rem(right?)?,
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "<<" => left.wrapping_shl(right? as u32),
        ">>" => left.wrapping_shr(right? as u32),
        "<=" => i64::from(left <= right?),
        ">=" => i64::from(left >= right?),
        "<" => i64::from(left < right?),
        ">" => i64::from(left > right?),
        "==" => i64::from(left == right?),
        "!=" => i64::from(left != right?),
        "&" => left & right?,
        "^" => left ^ right?,
        _ => left | right?,
    })
}
