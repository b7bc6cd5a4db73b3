//! Runs a nest over whole rows as one long row, when the rows turn out to lie end to end.
//!
//! ```text
//! do j = 1, m              do j = 1, merge(1, m, whole)
//!   do i = 1, n      =>      do i = 1, merge(n*m, n, whole)
//!     a(i,j) = 0               a(i,j) = 0
//! ```
//!
//! Only the bounds change, so one piece of code serves both cases, and the iterations keep their order.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Claim, Comparison, Expr, Loop, Stmt, VarId, View, visit_stmts_mut};

use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{
    constant_length, count_reads, has_loop, has_unit_step, is_plain, length, loops_in, visit_accesses,
};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{all_of, replace_accesses};

const GAPS: Obstacle = Obstacle::Form("there are gaps between its rows");

/// Collapses what it can of a nest that is free of jumps and calls, and returns the counters of the outer loops.
pub fn in_nest(nest: &mut [Stmt], cx: &mut Context) -> Vec<VarId> {
    let mut collapsed = Vec::new();
    visit_stmts_mut(nest, &mut |stmt| {
        let span = stmt.span;
        let Some(outer) = stmt.as_loop_mut().filter(|outer| !collapsed.contains(&outer.counter)) else { return };
        if !has_loop(&outer.body) {
            return;
        }
        let rows = Rows::of(outer, cx).and_then(|rows| if rows.have_margins(cx) { Err(GAPS) } else { Ok(rows) });
        let Some(rows) = cx.unless_refused(Pass::Collapse, span, rows) else { return };
        collapsed.extend(rows.loops[1..].iter().map(|(counter, _)| *counter));
        rows.join(stmt);
        cx.applied(Pass::Collapse, span, "its rows run as one, when they lie end to end");
    });
    collapsed
}

/// Collapses short rows that are known to lie end to end.
pub fn short_rows(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, _| {
        let (rows, mut nest) = (joined_short_rows(outer, cx)?, outer.clone().at(span));
        rows.join(&mut nest);
        cx.applied(Pass::Collapse, span, "its short rows run as one");
        Some(vec![nest])
    });
}

/// Whether `short_rows` will take the loop, so that its rows should not be unrolled.
pub fn has_short_rows(outer: &Loop, cx: &Context) -> bool {
    cx.enables(Pass::Collapse) && joined_short_rows(outer, cx).is_some()
}

fn joined_short_rows(outer: &Loop, cx: &Context) -> Option<Rows> {
    let [only] = &outer.body[..] else { return None };
    let row = only.as_loop()?;
    if constant_length(row).is_none() || has_loop(&row.body) || constant_length(outer).is_some() || !is_plain(&row.body)
    {
        return None;
    }
    Rows::of(outer, cx).ok().filter(|rows| rows.are_joined.as_int() == Some(1))
}

/// A perfect nest whose loops walk the first dimensions of each array that they walk at all.
struct Rows {
    /// The counters and lengths, innermost first.
    loops: Vec<(VarId, Expr)>,
    views: Vec<Rc<View>>,
    are_joined: Expr,
}

impl Rows {
    fn of(outer: &Loop, cx: &Context) -> Result<Self, Obstacle> {
        let mut chain = loops_in(&outer.body);
        chain.reverse();
        chain.push(outer);
        let (body, mut effects) = (&chain[0].body, Effects::of(&outer.body));
        effects.assigned.insert(outer.counter);
        let is_fixed = |expr: &Expr| !can_trap(expr) && !effects.changes(expr, &cx.facts);
        let is_perfect = chain.len() > 1
            && chain[1..].iter().all(|around| matches!(&around.body[..], [only] if only.as_loop().is_some()));
        if !is_perfect
            || !chain.iter().all(|inner| {
                has_unit_step(inner)
                    && constant_length(inner) != Some(1)
                    && is_fixed(&inner.start)
                    && is_fixed(&inner.end)
            })
        {
            return Err(Obstacle::Form("it is not a perfect, rectangular nest"));
        }
        let mut accesses = Vec::new();
        visit_accesses(body, &mut |access, _| accesses.push(access));
        let moves = |access: &&Access| chain.iter().any(|inner| access.moves_with(inner.counter));
        let walkers: Vec<_> = accesses.iter().copied().filter(moves).collect();
        let walks = |access: &Access, dim: usize| {
            let split = access.subscripts.get(dim).and_then(|index| Poly::of(index).linear_in(chain[dim].counter));
            split.is_some_and(|(factor, rest)| factor == 1 && rest.unknowns().all(is_fixed))
        };
        // Once rows are joined, different subscripts can name one element. Neighbours also mean that the array has
        // margins, which only the outermost of the dimensions may have.
        let is_alone = |access: &Access| {
            let dims = if effects.overwrites(access, &cx.facts) { chain.len() } else { chain.len() - 1 };
            accesses.iter().all(|other| {
                other.view != access.view || moves(other) && other.subscripts[..dims] == access.subscripts[..dims]
            })
        };
        let is_regular =
            |access: &&Access| (0..chain.len()).all(|dim| walks(access, dim)) && access.view.operands().all(is_fixed);
        let are_only_subscripts = chain.iter().all(|inner| count_reads(body, inner.counter) == walkers.len());
        if walkers.is_empty() || !are_only_subscripts {
            return Err(Obstacle::Form("a counter is more than one subscript of each array"));
        } else if let Some(access) = walkers.iter().find(|access| !is_regular(access) || !is_alone(access)) {
            return Err(Obstacle::Array(access.object(), "is not walked element by element"));
        }
        let loops: Vec<_> = chain.iter().map(|inner| (inner.counter, length(inner))).collect();
        let mut views: Vec<_> = Vec::new();
        walkers.iter().for_each(|access| views.extend((!views.contains(&access.view)).then(|| access.view.clone())));
        let follows = |view: &Rc<View>, dim: usize| {
            view.dims[dim].stride.compare(Comparison::Eq, &(&view.dims[dim - 1].stride * &loops[dim - 1].1))
        };
        let tests: Vec<_> = views.iter().flat_map(|view| (1..loops.len()).map(move |dim| follows(view, dim))).collect();
        let are_joined = all_of(&tests);
        if are_joined.as_int() == Some(0) {
            return Err(GAPS);
        }
        Ok(Self { loops, views, are_joined })
    }

    /// Whether the test would almost surely fail.
    fn have_margins(&self, cx: &Context) -> bool {
        let mut dims = self.views.iter().flat_map(|view| view.dims.iter().zip(&self.loops[..self.loops.len() - 1]));
        dims.any(|(dim, (_, length))| dim.extent.as_ref().is_some_and(|own| cx.extents.probably_differ(own, length)))
    }

    fn join(&self, nest: &mut Stmt) {
        let total = self.loops.iter().fold(Expr::index(1), |total, (_, length)| total * length);
        let nest = std::slice::from_mut(nest);
        let mut are_disjoint = true;
        visit_stmts_mut(nest, &mut |stmt| {
            let Some(inner) = stmt.as_loop_mut() else { return };
            let count = if inner.counter == self.loops[0].0 { total.clone() } else { Expr::index(1) };
            inner.end = self.are_joined.select(&(&inner.start + count - 1), &inner.end);
            inner.hints.source_type = None;
            are_disjoint &= matches!(inner.hints.claim, Claim::AnyOrder | Claim::Disjoint);
            if !are_disjoint {
                inner.hints.claim = Claim::Nothing;
            }
        });
        replace_accesses(nest, &|access| {
            self.views.contains(&access.view).then(|| {
                let (mut view, mut subscripts) = (View::clone(&access.view), access.subscripts.clone());
                // The first subscript runs on through the rows that follow, past what its kind can hold.
                view.dims[0].extent = view.dims[0].extent.as_ref().map(|extent| self.are_joined.select(&total, extent));
                subscripts[0] = Poly::of(&subscripts[0]).to_expr();
                Access { view: Rc::new(view), subscripts, mask: None, ..*access }
            })
        });
    }
}
