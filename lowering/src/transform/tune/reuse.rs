//! Keeps an array element in a variable while code that touches it several times runs.
//!
//! ```text
//! do l = 1, n                       t = c(i)
//!   c(i) = c(i) + a(i,l)     =>     do l = 1, n; t = t + a(i,l)
//!                                   c(i) = t
//! ```
//!
//! Legal when no other access in that code may be to the same element. No load or store is added to a path that had none.

use fhoist_dialects::loops::{Access, Expr, Scalar, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Pass;
use crate::analysis::alias::Facts;
use crate::analysis::constraints::bounds;
use crate::analysis::dependence::conflicts;
use crate::analysis::effects::{Effects, assigned_in, can_trap};
use crate::analysis::liveness::exposed;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::place::{Place, on_all_paths};
use crate::analysis::shape::{count_reads, has_loop, holds_loop, runs};
use crate::analysis::sites::sites_in;
use crate::transform::context::Context;
use crate::transform::edit::{assign, assign_if, redirect_to_variables, when};

/// The block must be free of jumps and calls.
pub fn in_nest(block: &mut Vec<Stmt>, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        if holds_loop(&stmt) {
            let known = cx.facts.bounds.len();
            if let Some(inner) = stmt.as_loop() {
                let effects = Effects::of(&inner.body);
                let lasting: Vec<_> = bounds(inner)
                    .into_iter()
                    .filter(|bound| !bound.unknowns().any(|unknown| effects.changes(unknown, &cx.facts)))
                    .collect();
                cx.facts.bounds.extend(lasting);
            }
            // An element that stays the same in an innermost loop is kept across it, which shows a sum for what it is.
            let around = stmt
                .as_loop()
                .filter(|inner| !has_loop(&inner.body) && !can_trap(&runs(inner)))
                .map(|inner| inner.counter);
            for inner in stmt.blocks_mut() {
                within_block(inner, around, cx);
                in_nest(inner, cx);
            }
            cx.facts.bounds.truncate(known);
        }
        block.extend(across_loop(stmt, cx));
    }
}

/// An element whose address stays the same throughout some code, and that no other access there may touch.
struct Cell {
    access: Access,
    place: Place,
    /// It is touched again after a store.
    is_reused: bool,
    is_stored: bool,
    is_in_loop: bool,
}

fn cells(block: &[Stmt], is_wanted: impl Fn(&Cell, &Effects, &Facts) -> bool, cx: &mut Context) -> Vec<Cell> {
    let (sites, effects) = (sites_in(block), Effects::of(block));
    let mut cells: Vec<Cell> = Vec::new();
    let mut positions = FxHashMap::default();
    for site in sites.iter().filter(|site| !effects.redirects(site.access, &cx.facts)) {
        let place = Place::of(site.access);
        let position = *positions.entry(place.clone()).or_insert(cells.len());
        if position == cells.len() {
            cells.push(Cell {
                access: site.access.clone(),
                place,
                is_reused: false,
                is_stored: false,
                is_in_loop: false,
            });
        }
        let cell = &mut cells[position];
        cell.is_reused |= cell.is_stored;
        cell.is_stored |= site.writes;
        cell.is_in_loop |= !site.loops.is_empty();
    }
    cells.retain(|cell| is_wanted(cell, &effects, &cx.facts));
    if cells.is_empty() {
        return cells;
    }
    let Ok(conflicts) = conflicts(&sites, &sites, &effects, &cx.facts) else { return Vec::new() };
    let wanted: FxHashSet<_> = cells.iter().map(|cell| cell.place.clone()).collect();
    let mut entangled = FxHashSet::default();
    for conflict in conflicts {
        let (first, second) = (Place::of(conflict.first.access), Place::of(conflict.second.access));
        if first != second && wanted.contains(&first) && !entangled.contains(&first) && conflict.occurs_at(&[]) {
            entangled.extend([first, second]);
        }
    }
    for cell in cells.extract_if(.., |cell| entangled.contains(&cell.place)) {
        let obstacle = Obstacle::Array(cell.access.object(), "may be reached there by another subscript");
        cx.passed_over(Pass::Reuse, block[0].span, &obstacle);
    }
    cells
}

impl Cell {
    fn hold_in_variable(&self, block: &mut [Stmt], cx: &mut Context) -> VarId {
        let name = cx.facts.locals[self.access.object()].name.clone();
        let var = cx.new_var(&name, self.access.ty);
        redirect_to_variables(block, &|access| {
            (access.view == self.access.view && Place::of(access) == self.place).then_some(var)
        });
        var
    }

    fn remark(&self, span: Span, cx: &mut Context) {
        let name = &cx.facts.locals[self.access.object()].name;
        cx.applied(Pass::Reuse, span, format!("an element of `{name}` is kept in a register"));
    }
}

fn within_block(block: &mut Vec<Stmt>, innermost: Option<VarId>, cx: &mut Context) {
    let mut cells = cells(block, |cell, _, _| cell.is_stored && (cell.is_reused || cell.is_in_loop), cx);
    if cells.is_empty() {
        return;
    }
    let (touched, stored) = (on_all_paths(block, false), on_all_paths(block, true));
    cells.retain(|cell| {
        innermost.is_none_or(|counter| cell.access.moves_with(counter)) || !stored.contains(&cell.place)
    });
    for cell in cells {
        let mut changed = block.clone();
        let var = cell.hold_in_variable(&mut changed, cx);
        let needs_load = exposed(&changed).contains(&var);
        if !touched.contains(&cell.place) && (needs_load || cell.is_in_loop) {
            continue;
        }
        let assigns = |stmt: &Stmt| assigned_in(std::slice::from_ref(stmt)).contains(&var);
        let first = changed.iter().position(|stmt| assigns(stmt) || count_reads(std::slice::from_ref(stmt), var) > 0);
        let Some((first, last)) = first.zip(changed.iter().rposition(assigns)) else { continue };
        let span = changed[last].span;
        let mut store = vec![StmtKind::Store(cell.access.clone(), cx.read(var)).at(span)];
        let mut start = Vec::from_iter(needs_load.then(|| assign(var, Expr::load(cell.access.clone()), span)));
        if !stored.contains(&cell.place) {
            let dirty = cx.new_var("stored", Scalar::Bool);
            flag_assignments(&mut changed[first..=last], var, dirty);
            start.push(assign(dirty, Expr::bool(false), span));
            start.extend((!needs_load).then(|| assign(var, Expr::number(cell.access.ty, 0), span)));
            store = when(cx.read(dirty), store, span);
        }
        changed.splice(last + 1..last + 1, store);
        changed.splice(first..first, start);
        *block = changed;
        cell.remark(span, cx);
    }
}

/// Sets the flag beside each assignment to the variable. None of those is in the outermost list.
fn flag_assignments(block: &mut [Stmt], var: VarId, flag: VarId) {
    for inner in block.iter_mut().flat_map(Stmt::blocks_mut) {
        flag_assignments(inner, var, flag);
        if let Some(position) =
            inner.iter().position(|stmt| matches!(stmt.kind, StmtKind::Assign(target, _) if target == var))
        {
            inner.insert(position, assign(flag, Expr::bool(true), inner[position].span));
        }
    }
}

fn across_loop(stmt: Stmt, cx: &mut Context) -> Vec<Stmt> {
    let mut block = vec![stmt];
    let (span, Some(inner)) = (block[0].span, block[0].as_loop()) else { return block };
    // Hoisting takes care of the loads that no store comes near.
    let cells = cells(&block, |cell, effects, facts| effects.overwrites(&cell.access, facts), cx);
    let entered = runs(inner);
    if cells.is_empty() || can_trap(&entered) || Effects::of(&block).changes(&entered, &cx.facts) {
        return block;
    }
    let (touched, stored) = (on_all_paths(&inner.body, false), on_all_paths(&inner.body, true));
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    for cell in cells.iter().filter(|cell| if cell.is_stored { &stored } else { &touched }.contains(&cell.place)) {
        let var = cell.hold_in_variable(&mut block, cx);
        loads.push((var, Expr::load(cell.access.clone())));
        stores.extend(cell.is_stored.then(|| StmtKind::Store(cell.access.clone(), cx.read(var)).at(span)));
        cell.remark(span, cx);
    }
    [assign_if(&entered, loads, span), block, when(entered, stores, span)].concat()
}
