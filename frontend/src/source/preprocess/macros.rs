//! Macro definitions.

use std::collections::{HashMap, HashSet};

use super::clean::PASTE;

#[derive(Default)]
pub struct Macros {
    definitions: HashMap<Vec<u8>, Macro>,
    /// Also those that have been undefined since.
    pub names: HashSet<Vec<u8>>,
}

pub struct Macro {
    /// Absent for a macro that takes no parentheses.
    pub parameter_count: Option<usize>,
    body: Vec<Part>,
}

enum Part {
    Text(Vec<u8>),
    Parameter(usize),
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The letters, digits and underscores that start `text`, and the rest.
pub fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| is_name_byte(byte)).count())
}

impl Macros {
    pub fn get(&self, name: &[u8]) -> Option<&Macro> {
        self.definitions.get(name)
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.definitions.remove(name);
    }

    /// Takes what follows `#define`.
    pub fn define(&mut self, text: &[u8]) -> Result<(), &'static str> {
        let (name, rest) = split_word(text);
        if name.first().is_none_or(u8::is_ascii_digit) {
            return Err("expected the name of a macro");
        }
        let definition = match rest.strip_prefix(b"(") {
            None => Macro { parameter_count: None, body: parts(rest, &HashMap::new()) },
            Some(rest) => {
                let close = rest.iter().position(|&byte| byte == b')').ok_or("expected `)` after the parameters")?;
                let parameters = parameters(&rest[..close])?;
                Macro { parameter_count: Some(parameters.len()), body: parts(&rest[close + 1..], &parameters) }
            }
        };
        self.names.insert(name.to_vec());
        self.definitions.insert(name.to_vec(), definition);
        Ok(())
    }
}

fn parameters(list: &[u8]) -> Result<HashMap<&[u8], usize>, &'static str> {
    let mut positions = HashMap::new();
    if list.trim_ascii().is_empty() {
        return Ok(positions);
    }
    for (position, name) in list.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).enumerate() {
        if name.is_empty() || !split_word(name).1.is_empty() || positions.insert(name, position).is_some() {
            return Err("the parameters of a macro are distinct names");
        }
    }
    Ok(positions)
}

fn parts(body: &[u8], parameters: &HashMap<&[u8], usize>) -> Vec<Part> {
    let mut parts = Vec::new();
    for token in body.trim_ascii().chunk_by(|&left, &right| is_name_byte(left) && is_name_byte(right)) {
        match (parameters.get(token), parts.last_mut()) {
            _ if token == [PASTE] => {}
            (Some(&position), _) => parts.push(Part::Parameter(position)),
            (None, Some(Part::Text(text))) => text.extend(token),
            (None, _) => parts.push(Part::Text(token.to_vec())),
        }
    }
    parts
}

impl Macro {
    /// The pieces of the expansion, given as many arguments as it has parameters.
    pub fn pieces<'a>(&'a self, arguments: &'a [Vec<u8>]) -> Vec<&'a [u8]> {
        let piece = |part: &'a Part| match part {
            Part::Text(text) => text.as_slice(),
            Part::Parameter(position) => arguments[*position].as_slice(),
        };
        self.body.iter().map(piece).collect()
    }
}
