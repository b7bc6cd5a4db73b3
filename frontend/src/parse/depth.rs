//! Bounds the depth of a statement's tree from its text, before anything recurses on it.

use super::grammar::{dotted_name, intrinsic_operator};
use crate::limits;

/// The items between one pair of parentheses.
#[derive(Default)]
struct List {
    /// Of the item being read.
    operators: usize,
    deepest_operand: usize,
    deepest_item: usize,
}

impl List {
    fn depth(&self) -> usize {
        self.deepest_item.max(self.operators + self.deepest_operand)
    }
}

/// Says which limit the statement passes, if any.
pub fn check(text: &[u8]) -> Result<(), String> {
    if text.len() <= limits::PARENTHESES {
        return Ok(());
    }
    let mut outer = Vec::new();
    let mut list = List::default();
    let mut quote = None;
    let mut rest = text;
    while let Some(&byte) = rest.first() {
        let operator = quote.is_none().then(|| operator_length(rest)).flatten();
        rest = &rest[operator.unwrap_or(1)..];
        match (byte, quote) {
            (_, Some(open)) => quote = (byte != open).then_some(open),
            (b'\'' | b'"', _) => quote = Some(byte),
            (b'(' | b'[', _) => outer.push(std::mem::take(&mut list)),
            (b')' | b']', _) => {
                let inner = std::mem::replace(&mut list, outer.pop().unwrap_or_default());
                list.operators += 1;
                list.deepest_operand = list.deepest_operand.max(inner.depth());
            }
            (b',', _) => list = List { deepest_item: list.depth(), ..List::default() },
            _ => list.operators += usize::from(operator.is_some()),
        }
        if outer.len() > limits::PARENTHESES {
            return Err(format!("parentheses are nested more than {} deep", limits::PARENTHESES));
        }
        if list.depth() > limits::OPERATORS {
            return Err(format!("an expression chains more than {} operations", limits::OPERATORS));
        }
    }
    Ok(())
}

fn operator_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'%', ..] => Some(1),
        [b'.', rest @ ..] => dotted_name(rest).map(|name| name.len() + 2),
        _ => intrinsic_operator(text).map(|(length, _)| length),
    }
}
