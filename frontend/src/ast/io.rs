//! Input and output statements.

use super::{Argument, ArgumentValue, Expr, ExprKind, Label};

/// PRINT, and READ without parentheses, have the control list of their long forms.
#[derive(Clone, Debug, PartialEq)]
pub struct Io {
    pub action: IoAction,
    pub controls: Vec<Argument>,
    pub items: Vec<Argument>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IoAction {
    Read,
    Write,
    Open,
    Close,
    Inquire,
    Rewind,
    Backspace,
    Endfile,
    Flush,
}

impl Io {
    /// Those of ERR=, END= and EOR=.
    pub fn jumps(&self) -> Vec<Label> {
        self.controls.iter().filter_map(Argument::as_handler).collect()
    }
}

impl Argument {
    pub fn as_label(&self) -> Option<Label> {
        let ArgumentValue::Expr(Expr { kind: ExprKind::Integer { digits, .. }, span }) = &self.value else {
            return None;
        };
        Some(Label { value: digits.parse().ok()?, span: *span })
    }

    /// The label, if this is ERR=, END= or EOR=.
    pub fn as_handler(&self) -> Option<Label> {
        self.as_label().filter(|_| self.keyword.as_ref().is_some_and(|key| ["err", "end", "eor"].contains(&&*key.text)))
    }
}
