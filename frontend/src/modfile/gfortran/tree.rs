//! The S-expressions that a gfortran module file is written in.

/// Far deeper than the expressions of real declarations.
const MAX_DEPTH: usize = 200;

pub enum Node<'a> {
    Word(&'a str),
    /// What stands between the quotes, with its escapes.
    Quoted(&'a str),
    List(Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn word(&self) -> Option<&'a str> {
        if let Node::Word(word) = self { Some(word) } else { None }
    }

    pub fn number(&self) -> Option<u32> {
        self.word()?.parse().ok()
    }

    pub fn quoted(&self) -> Option<&'a str> {
        if let Node::Quoted(text) = self { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Node<'a>]> {
        if let Node::List(items) = self { Some(items) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        self.list().is_some_and(<[Node]>::is_empty)
    }

    /// An item of a list.
    pub fn at(&self, index: usize) -> Option<&Node<'a>> {
        self.list()?.get(index)
    }

    /// The first word of a list, which says what the list is.
    pub fn tag(&self) -> Option<&'a str> {
        self.at(0)?.word()
    }
}

pub fn parse(text: &str) -> Option<Vec<Node<'_>>> {
    let mut outer = Vec::new();
    let mut items = Vec::new();
    let mut rest = text.trim_ascii_start();
    while let Some(first) = rest.chars().next() {
        let mut length = 1;
        match first {
            '(' if outer.len() == MAX_DEPTH => return None,
            '(' => outer.push(std::mem::take(&mut items)),
            ')' => {
                let list = std::mem::replace(&mut items, outer.pop()?);
                items.push(Node::List(list));
            }
            '\'' => {
                length = quoted_length(rest)?;
                items.push(Node::Quoted(&rest[1..length - 1]));
            }
            _ => {
                length = rest.find(|c: char| c.is_ascii_whitespace() || matches!(c, '(' | ')')).unwrap_or(rest.len());
                items.push(Node::Word(&rest[..length]));
            }
        }
        rest = rest[length..].trim_ascii_start();
    }
    outer.is_empty().then_some(items)
}

/// A doubled quote reads as two quoted pieces in a row.
fn quoted_length(text: &str) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with('\'') {
        length += text[length + 1..].find('\'')? + 2;
    }
    Some(length)
}
