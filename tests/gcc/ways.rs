//! Rewrites a test so that fhoist compiles some of it.

use std::ops::Range;

use fhoist_frontend::ast::{self, Enclosure, ExprKind, OpenMpKind, Statement, StatementKind, Unit};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, FileId, Span, parse};

use super::suite::Test;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Way {
    /// fhoist compiles the file, with the main program as a subroutine.
    Subroutine,
    /// fhoist compiles the modules and external procedures, and the host the main program.
    Library,
    /// The reverse, so that fhoist reads the host's module files.
    Caller,
    /// Each statement is a loop of one trip, in a procedure that the host must compile.
    Outlined,
}

/// A file to compile. Each may use the modules of those before it.
#[derive(Hash)]
pub struct Piece {
    pub text: Vec<u8>,
    pub is_for_fhoist: bool,
}

/// The declaration is outside the subset, so that no two loops move together.
const LOOP_START: [&str; 4] = ["block", "real(16) :: only_for_the_host", "end block", "do"];
const LOOP_END: [&str; 2] = ["exit", "end do"];

const DRIVER: &str = "      call former_main\n      end\n";

struct Editor<'a> {
    text: &'a [u8],
    file: FileId,
    edits: Vec<(Range<usize>, Vec<u8>)>,
}

/// `None` if fhoist cannot parse the test, or if it has nothing to split.
pub fn rewrite(test: &Test, way: Way) -> Option<Vec<Piece>> {
    let mut sources = Sources::default();
    let file = sources.add(&test.path, test.text.clone());
    let parse::Parsed { file: syntax, diagnostics } = parse::parse(&mut sources, file, &test.source_options());
    let (mains, others): (Vec<_>, Vec<_>) = syntax.units.iter().partition(|unit| matches!(unit, Unit::Program { .. }));
    let is_split = matches!(way, Way::Library | Way::Caller);
    let is_spread = syntax.units.iter().any(|unit| unit.scope().header.file != file || unit.scope().end.file != file);
    if diagnostics.iter().any(Diagnostic::is_fatal) || is_spread || (is_split && others.is_empty()) {
        return None;
    }
    let piece = |kept: &[&Unit], is_for_fhoist: bool| {
        let mut editor = Editor { text: &test.text, file, edits: Vec::new() };
        for unit in &syntax.units {
            if !kept.contains(&unit) {
                editor.blank(unit.scope().span());
            } else if is_for_fhoist {
                editor.prepare(unit, way);
            }
        }
        Piece { text: editor.finish(), is_for_fhoist }
    };
    let all: Vec<_> = syntax.units.iter().collect();
    let mut pieces = match way {
        Way::Subroutine | Way::Outlined => vec![piece(&all, true)],
        Way::Library => vec![piece(&others, true), piece(&mains, false)],
        Way::Caller => vec![piece(&others, false), piece(&mains, true)],
    };
    if matches!(way, Way::Subroutine | Way::Caller) && !mains.is_empty() {
        pieces.push(Piece { text: DRIVER.into(), is_for_fhoist: false });
    }
    Some(pieces)
}

impl Editor<'_> {
    fn prepare(&mut self, unit: &Unit, way: Way) {
        match unit {
            _ if way == Way::Outlined => self.wrap_scope(unit.scope()),
            Unit::Program { scope, .. } => {
                self.replace(scope.header, &["subroutine former_main"]);
                self.replace(scope.end, &["end subroutine"]);
            }
            _ => {}
        }
    }

    fn wrap_scope(&mut self, scope: &ast::Scope) {
        let start = scope.body.iter().position(is_surely_executable).unwrap_or(scope.body.len());
        self.wrap_block(&scope.body[start..]);
        scope.procedures.iter().for_each(|inner| self.wrap_scope(&inner.scope));
    }

    fn wrap_block(&mut self, block: &[Statement]) {
        for statement in block {
            let Span { start, end, .. } = statement.span;
            if is_wrapped(statement) {
                self.replace(Span { end: start, ..statement.span }, &LOOP_START);
                self.replace(Span { start: end, ..statement.span }, &["", LOOP_END[0], LOOP_END[1]]);
            } else if holds_free_statements(statement) {
                statement.blocks().into_iter().for_each(|body| self.wrap_block(body));
            }
        }
    }

    /// The text that follows keeps its columns, as fixed form needs.
    fn replace(&mut self, span: Span, statements: &[&str]) {
        if span.file != self.file {
            return;
        }
        let column = |offset: u32| self.text[..offset as usize].iter().rev().take_while(|&&b| b != b'\n').count();
        let indent = " ".repeat(6_usize.saturating_sub(column(span.start)));
        let after = " ".repeat(column(span.end));
        let starts_with_tab = self.text[span.end as usize - after.len()..].starts_with(b"\t");
        let tab = if starts_with_tab { "\t" } else { "" };
        self.edits.push((span.range(), format!("{indent}{}\n{tab}{after}", statements.join("\n      ")).into()));
    }

    /// Keeps the preprocessor's lines.
    fn blank(&mut self, span: Span) {
        let lines = self.text[span.range()].split_inclusive(|&byte| byte == b'\n');
        let kept = lines.map(|line| if line.starts_with(b"#") { line } else { b"\n".as_slice() });
        self.edits.push((span.range(), kept.collect::<Vec<_>>().concat()));
    }

    fn finish(mut self) -> Vec<u8> {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut output, mut done) = (Vec::new(), 0);
        for (range, new) in self.edits {
            // The statements of one macro share their text.
            if range.start >= done {
                output.extend([&self.text[done..range.start], &new].concat());
                done = range.end;
            }
        }
        [&output, &self.text[done..]].concat()
    }
}

/// `f(x) = ...` may define a statement function.
fn is_surely_executable(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Declaration(_) | StatementKind::Format(_) => false,
        StatementKind::Unsupported(other) => other.role == ast::Role::Executable,
        StatementKind::Assignment { target, .. } => !matches!(target.kind, ExprKind::Apply { .. }),
        _ => true,
    }
}

fn is_wrapped(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::If(construct) => !construct.is_construct,
        kind => matches!(
            kind,
            StatementKind::Assignment { .. }
                | StatementKind::PointerAssignment { .. }
                | StatementKind::Call { .. }
                | StatementKind::Where(_)
                | StatementKind::Forall(_)
                | StatementKind::Allocate { .. }
                | StatementKind::Deallocate { .. }
                | StatementKind::Nullify(_)
        ),
    }
}

/// Whether a loop may stand around each statement in it. A DO loop is a nest as it is.
fn holds_free_statements(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Do(_) => false,
        StatementKind::Unsupported(other) => other.enclosure != Enclosure::Unknown,
        StatementKind::OpenMp(construct) => {
            !matches!(construct.kind, OpenMpKind::Atomic(_) | OpenMpKind::Workshare | OpenMpKind::ParallelWorkshare)
        }
        _ => true,
    }
}
