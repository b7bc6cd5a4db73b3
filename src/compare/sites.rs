//! The innermost loops of the source, with the work that one iteration of each asks for.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fhoist_dialects::loops::{Expr, Locals, Module, Op, Procedure, Role, Stmt, StmtKind, Storage, any_stmt};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{Span, ast};

use super::listing::{Place, Work};
use crate::source_loops::{is_long_loop, lines_of, short_trip};

/// A DO loop or an array statement.
#[derive(Debug)]
pub struct Site {
    pub procedure: String,
    pub span: Span,
    pub place: Place,
    pub lines: RangeInclusive<u32>,
    /// How many operations of each kind each line holds.
    pub work: BTreeMap<(Work, u32), u64>,
    /// For a line that stores next to what an earlier one stores, that line. Compilers merge such statements, and
    /// credit any one of them with the result.
    pub merged: BTreeMap<u32, u32>,
    /// Whether an iteration may do only a part of that work.
    pub branches: bool,
}

impl Site {
    pub fn contains(&self, place: &Place) -> bool {
        place.file == self.place.file && self.lines.contains(&place.line)
    }

    /// The line under which a line's work is counted.
    pub fn counted_line(&self, line: u32) -> u32 {
        self.merged.get(&line).copied().unwrap_or(line)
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
        for site in loops.into_iter().map(|stmt| describe(procedure, stmt, sources)) {
            if sites.get(&site.place).is_none_or(|other| other.weight() < site.weight()) {
                sites.insert(site.place.clone(), site);
            }
        }
    }
    sites.into_values().collect()
}

/// Outlined nests and parallel regions are procedures that the user never wrote, so they take their parent's name.
pub fn name_as_written(sites: &mut [Site], file: &ast::File) {
    let outermost = file.units.iter().filter_map(|unit| match unit {
        ast::Unit::Procedure(procedure) => Some((&procedure.name, &procedure.scope)),
        ast::Unit::Program { name, scope } => Some((name.as_ref()?, scope)),
        _ => None,
    });
    let inner = file.scopes().into_iter().flat_map(|scope| &scope.procedures);
    for (name, scope) in outermost.chain(inner.map(|procedure| (&procedure.name, &procedure.scope))) {
        let whole = Span { end: scope.end.end, ..scope.header };
        for site in sites.iter_mut().filter(|site| whole.contains(site.span)) {
            site.procedure.clone_from(&name.text);
        }
    }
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

fn describe(procedure: &Procedure, stmt: &Stmt, sources: &Sources) -> Site {
    let start = sources.locate(stmt.span);
    let merged = stmt.blocks().flat_map(|body| neighbours(body, sources)).collect();
    let mut tally = Tally { locals: &procedure.locals, sources, merged: &merged, counts: BTreeMap::new() };
    stmt.blocks().for_each(|body| tally.add(body, 1));
    Site {
        procedure: procedure.name.clone(),
        span: stmt.span,
        place: Place::new(start.path, start.line),
        lines: lines_of(stmt, sources),
        work: tally.counts,
        merged,
        branches: stmt.blocks().any(|body| any_stmt(body, &mut |inner| matches!(inner.kind, StmtKind::If { .. }))),
    }
}

/// The line of each store beside the one before it, with the line of the first in that row.
fn neighbours(body: &[Stmt], sources: &Sources) -> Vec<(u32, u32)> {
    let store = |stmt: &'_ Stmt| match &stmt.kind {
        StmtKind::Store(access, _) => Some((access.clone(), sources.locate(stmt.span).line)),
        _ => None,
    };
    let stores: Vec<_> = body.iter().filter_map(store).collect();
    let rows = stores.chunk_by(|(one, _), (next, _)| {
        one != next && one.view == next.view && one.subscripts.get(1..) == next.subscripts.get(1..)
    });
    rows.flat_map(|row| row[1..].iter().map(|(_, line)| (*line, row[0].1))).collect()
}

struct Tally<'a> {
    locals: &'a Locals,
    merged: &'a BTreeMap<u32, u32>,
    sources: &'a Sources,
    counts: BTreeMap<(Work, u32), u64>,
}

impl Tally<'_> {
    fn add(&mut self, block: &[Stmt], repeats: u64) {
        for stmt in block {
            let mut found = Vec::new();
            if let StmtKind::Store(access, _) = &stmt.kind {
                let is_local = matches!(self.locals[access.object()].storage, Storage::Stack { .. });
                found.push(if is_local { Work::LocalStore } else { Work::Store });
            }
            stmt.for_each_operand(&mut |operand| operand.visit(&mut |expr| found.extend(work(expr))));
            let line = self.sources.locate(stmt.span).line;
            let line = self.merged.get(&line).copied().unwrap_or(line);
            for work in found {
                let total = self.counts.entry((work, line)).or_default();
                *total = total.saturating_add(repeats);
            }
            let repeats = repeats.saturating_mul(short_trip(stmt).unwrap_or(1));
            stmt.blocks().for_each(|inner| self.add(inner, repeats));
        }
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
