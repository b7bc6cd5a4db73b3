//! The loops of the source and their lines, which is all that LLVM and flang say of a place.

use std::ops::RangeInclusive;
use std::path::Path;

use fhoist_dialects::loops::{Module, Stmt, StmtKind, any_stmt, visit_stmts};
use fhoist_frontend::Span;
use fhoist_frontend::source::Sources;

/// An inner loop with at most this many iterations, known at compile time, is part of the body around it.
const SHORT_TRIP: i64 = 16;

pub struct SourceLoops<'a> {
    sources: &'a Sources,
    /// Each comes before those that it holds.
    loops: Vec<SourceLoop>,
}

pub struct SourceLoop {
    pub span: Span,
    pub is_innermost: bool,
    lines: RangeInclusive<u32>,
}

impl<'a> SourceLoops<'a> {
    /// Takes a module that has been neither optimized nor inlined.
    pub fn new(module: &Module, sources: &'a Sources) -> Self {
        let mut loops = Vec::new();
        for procedure in &module.procedures {
            visit_stmts(&procedure.body, &mut |stmt| {
                if is_long_loop(stmt) {
                    let is_innermost = !stmt.blocks().any(|body| any_stmt(body, &mut is_long_loop));
                    loops.push(SourceLoop { span: stmt.span, is_innermost, lines: lines_of(stmt, sources) });
                }
            });
        }
        Self { sources, loops }
    }

    /// The deepest loop that holds a line.
    pub fn at(&self, file: &Path, line: u32) -> Option<&SourceLoop> {
        let in_file = |found: &SourceLoop| self.sources.path(found.span.file).file_name() == file.file_name();
        self.loops.iter().rfind(|found| found.lines.contains(&line) && in_file(found))
    }

    /// A statement, and the loops that hold it.
    pub fn around(&self, span: Span) -> impl Iterator<Item = Span> {
        let line = self.sources.locate(span).line;
        let holders =
            self.loops.iter().filter(move |found| found.span.file == span.file && found.lines.contains(&line));
        holders.map(|found| found.span).chain([span])
    }
}

pub fn is_long_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. }) && short_trip(stmt).is_none()
}

pub fn short_trip(stmt: &Stmt) -> Option<u64> {
    let inner = stmt.as_loop()?;
    let distance = inner.end.as_int()?.checked_sub(inner.start.as_int()?)?;
    let trips = distance.div_euclid(inner.step.as_int()?).saturating_add(1);
    (trips <= SHORT_TRIP).then_some(trips.max(0).unsigned_abs())
}

/// The lines of a statement and of all that it holds.
pub fn lines_of(stmt: &Stmt, sources: &Sources) -> RangeInclusive<u32> {
    let mut end = stmt.span.end;
    visit_stmts(std::slice::from_ref(stmt), &mut |inner| {
        if inner.span.file == stmt.span.file {
            end = end.max(inner.span.end);
        }
    });
    sources.locate(stmt.span).line..=sources.locate(Span { start: end, end, ..stmt.span }).line
}
