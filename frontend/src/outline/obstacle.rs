//! Why code stays with the host.

use crate::{Diagnostic, Span};

/// Something that keeps code from fhoist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub span: Span,
    pub reason: String,
}

impl Obstacle {
    pub fn new(span: Span, reason: impl Into<String>) -> Self {
        Self { span, reason: reason.into() }
    }

    pub fn all_in(diagnostics: &[Diagnostic]) -> Vec<Self> {
        let fatal = diagnostics.iter().filter(|diagnostic| diagnostic.is_fatal());
        fatal.map(|diagnostic| Self::new(diagnostic.span, &diagnostic.message)).collect()
    }
}
