//! The innermost loops of the source, with the work that one iteration of each asks for.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fhoist_dialects::loops::{Expr, Module, Op, Role, Stmt, StmtKind, any_stmt, visit_stmts};
use fhoist_frontend::Span;
use fhoist_frontend::source::Sources;

use super::listing::{Place, Work};

/// An inner loop with at most this many iterations, known at compile time, is part of the body around it.
const SHORT_TRIP: i64 = 16;

/// A DO loop or an array statement.
#[derive(Debug)]
pub struct Site {
    pub procedure: String,
    pub span: Span,
    pub place: Place,
    pub lines: RangeInclusive<u32>,
    /// How many operations of each kind each line holds.
    pub work: BTreeMap<(Work, u32), u64>,
}

impl Site {
    pub fn contains(&self, place: &Place) -> bool {
        place.file == self.place.file && self.lines.contains(&place.line)
    }

    fn weight(&self) -> u64 {
        self.work.values().sum()
    }
}

/// Takes a module that has not been optimized. Of the loops that one line gives rise to, it keeps the busiest.
pub fn find(module: &Module, sources: &Sources) -> Vec<Site> {
    let mut sites: BTreeMap<Place, Site> = BTreeMap::new();
    for procedure in &module.procedures {
        let mut loops = Vec::new();
        collect_innermost(&procedure.body, &mut loops);
        for site in loops.into_iter().map(|stmt| describe(&procedure.name, stmt, sources)) {
            if sites.get(&site.place).is_none_or(|other| other.weight() < site.weight()) {
                sites.insert(site.place.clone(), site);
            }
        }
    }
    sites.into_values().collect()
}

fn collect_innermost<'a>(block: &'a [Stmt], found: &mut Vec<&'a Stmt>) {
    for stmt in block {
        let holds_long_loop = stmt.blocks().any(|inner| any_stmt(inner, &mut is_long_loop));
        if is_long_loop(stmt) && !holds_long_loop {
            found.push(stmt);
        } else if holds_long_loop {
            stmt.blocks().for_each(|inner| collect_innermost(inner, found));
        }
    }
}

fn is_long_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. }) && short_trip(stmt).is_none()
}

fn short_trip(stmt: &Stmt) -> Option<u64> {
    let inner = stmt.as_loop()?;
    let distance = inner.end.as_int()?.checked_sub(inner.start.as_int()?)?;
    let trips = distance.div_euclid(inner.step.as_int()?).saturating_add(1);
    (trips <= SHORT_TRIP).then_some(trips.max(0).unsigned_abs())
}

fn describe(procedure: &str, stmt: &Stmt, sources: &Sources) -> Site {
    let start = sources.locate(stmt.span);
    let mut last = start.line;
    visit_stmts(std::slice::from_ref(stmt), &mut |inner| {
        if inner.span.file == stmt.span.file {
            last = last.max(sources.locate(Span { start: inner.span.end, ..inner.span }).line);
        }
    });
    let mut work = BTreeMap::new();
    stmt.blocks().for_each(|body| count_work(body, 1, sources, &mut work));
    let place = Place::new(start.path, start.line);
    Site { procedure: procedure.into(), span: stmt.span, place, lines: start.line..=last, work }
}

fn count_work(block: &[Stmt], repeats: u64, sources: &Sources, counts: &mut BTreeMap<(Work, u32), u64>) {
    for stmt in block {
        let line = sources.locate(stmt.span).line;
        let mut count = |work| {
            let total = counts.entry((work, line)).or_default();
            *total = total.saturating_add(repeats);
        };
        if matches!(stmt.kind, StmtKind::Store(..)) {
            count(Work::Store);
        }
        stmt.for_each_operand(&mut |operand| operand.visit(&mut |expr| work(expr).into_iter().for_each(&mut count)));
        let repeats = repeats.saturating_mul(short_trip(stmt).unwrap_or(1));
        stmt.blocks().for_each(|inner| count_work(inner, repeats, sources, counts));
    }
}

fn work(expr: &Expr) -> Option<Work> {
    if expr.as_load().is_some_and(|access| access.role == Role::Data && !access.subscripts.is_empty()) {
        return Some(Work::Load);
    }
    match expr.as_op().filter(|_| expr.scalar().is_real())?.0 {
        Op::Add | Op::Sub => Some(Work::Add),
        Op::Mul | Op::Div => Some(Work::Multiply),
        _ => None,
    }
}
