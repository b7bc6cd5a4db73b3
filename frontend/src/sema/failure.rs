//! Why a declaration, an expression or a statement could not be typed.

use super::Analyzer;
use crate::typed::Unsupported;
use crate::{Diagnostic, Span};

pub(super) type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Debug)]
pub(super) enum Failure {
    Error(Box<Diagnostic>),
    Unsupported(Unsupported),
    /// Follows from an error that the user has been told of.
    Reported,
}

pub(super) fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Failure::Error(Box::new(Diagnostic::error(span, message))))
}

pub(super) fn unsupported<T>(span: Span, construct: impl Into<String>) -> Result<T> {
    Err(Failure::Unsupported(Unsupported { construct: construct.into(), span }))
}

impl Failure {
    /// Moves the blame for an unsupported entity to a place that uses it.
    pub(super) fn used_at(self, span: Span) -> Self {
        match self {
            Failure::Unsupported(what) => Failure::Unsupported(Unsupported { span, ..what }),
            other => other,
        }
    }
}

impl Analyzer<'_> {
    /// Tells the user, and counts what is unsupported against the procedure being analyzed.
    pub(super) fn report(&mut self, failure: Failure) {
        match failure {
            Failure::Error(diagnostic) => self.diagnostics.push(*diagnostic),
            Failure::Unsupported(what) => {
                self.diagnostics.push(Diagnostic::unsupported(what.span, &what.construct));
                self.body.unsupported.push(what);
            }
            Failure::Reported => {}
        }
    }

    pub(super) fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|failure| self.report(failure)).ok()
    }

    pub(super) fn report_error(&mut self, span: Span, message: impl Into<String>) {
        self.check::<()>(error(span, message));
    }

    pub(super) fn report_unsupported(&mut self, span: Span, construct: impl Into<String>) {
        self.check::<()>(unsupported(span, construct));
    }

    /// What to remember of a declaration that failed. An error is reported now and never again. One in a
    /// module file is no fault of the user's, since the host accepted that module.
    pub(super) fn settle(&mut self, failure: Failure) -> Failure {
        match failure {
            Failure::Error(diagnostic) if self.current().imported => Failure::Unsupported(Unsupported {
                construct: format!("a declaration in a module file ({})", diagnostic.message),
                span: diagnostic.span,
            }),
            Failure::Error(_) => {
                self.report(failure);
                Failure::Reported
            }
            other => other,
        }
    }
}
