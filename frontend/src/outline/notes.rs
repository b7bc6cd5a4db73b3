//! What the type checker has noted as outside the subset without spoiling a statement, such as a jump into a construct.

use std::collections::BTreeMap;

use super::Obstacle;
use crate::Span;
use crate::typed::{Procedure, Stmt, StmtKind};

pub struct Notes<'a>(BTreeMap<Span, &'a str>);

impl<'a> Notes<'a> {
    pub fn of(procedure: &'a Procedure) -> Self {
        let notes = procedure.body.iter().flat_map(|body| &body.unsupported);
        Self(notes.map(|note| (note.span, note.construct.as_str())).collect())
    }

    /// A note in an expression is about a variable, which is judged when it is passed. No other note is understood.
    pub fn check(&self, statement: &Stmt) -> Result<(), Obstacle> {
        let mut left = Self(self.within(statement.span).collect());
        statement.walk(&mut |inner| match &inner.kind {
            // It never moves, but the loop around it may.
            StmtKind::Unsupported { .. } => left.forget(inner.span),
            _ => inner.expressions().into_iter().for_each(|expression| left.forget(expression.span)),
        });
        match left.0.first_key_value() {
            Some((&span, construct)) => Err(Obstacle::new(span, format!("not supported: {construct}"))),
            None => Ok(()),
        }
    }

    fn within(&self, span: Span) -> impl Iterator<Item = (Span, &'a str)> {
        let starts = Span { end: span.start, ..span }..Span { start: span.end, ..span };
        self.0.range(starts).map(|(&span, &construct)| (span, construct))
    }

    fn forget(&mut self, span: Span) {
        for (note, _) in self.within(span).collect::<Vec<_>>() {
            self.0.remove(&note);
        }
    }
}
