//! Unroll-and-jam: runs several iterations of an outer loop together through the loops inside it, so that they share
//! loads and hide each other's latency.
//!
//! ```text
//! do j = 1, m                       do j = 1, m - 1, 2
//!   do i = 1, n              =>       do i = 1, n
//!     y(i) = y(i) + a(i,j)              y(i) = y(i) + a(i,j)
//!                                       y(i) = y(i) + a(i,j+1)
//! ```
//!
//! Legal when no dependence leads from one of those iterations to an earlier point in the inner loops of a later one.

use fhoist_dialects::loops::{Claim, Comparison, Expr, Locals, Loop, Scalar, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::analysis::dependence::{Distance, conflicts_in, forbid};
use crate::analysis::effects::{Effects, assigned_in, can_trap};
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{count_reads, has_loop, has_unit_step, holds_loop, length, loops_in, runs};
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::{Context, Detail};
use crate::transform::edit::{all_of, assign, branch, instantiate, over, rename, with_body, with_new_counters};

/// For each short nest that was cut off a triangle, its counter and that of the loop which it was part of.
pub type Corners = FxHashMap<VarId, VarId>;

/// The loop must be free of jumps and calls.
pub fn jam(
    outer: &Loop,
    factor: i64,
    live_after: &Vars,
    detail: Detail,
    span: Span,
    cx: &mut Context,
) -> Result<(Vec<Stmt>, Corners), Obstacle> {
    let copies = Copies::of(outer, factor, live_after, cx)?;
    if !has_loop(&outer.body) {
        let body = (0..factor).flat_map(|copy| copies.block(&outer.body, copy)).collect();
        return Ok((copies.with_remainder(body, detail, span), Corners::default()));
    }
    let sites = sites_in_loop(outer);
    forbid(&conflicts_in(outer, &sites, &cx.facts)?, |conflict| {
        conflict.may_reverse(Distance::within(factor), conflict.second.run < conflict.first.run)
            && !conflict.is_order_free(0, &sites, &cx.facts)
    })?;
    // The copies share the counters of the inner loops.
    let mut effects = Effects::of(&outer.body);
    for inner in loops_in(&outer.body) {
        effects.assigned.remove(&inner.counter);
    }
    let mut jammer = Jammer { copies: &copies, effects, detail, corners: Corners::default(), cx };
    let body = jammer.merge(&outer.body)?;
    Ok((copies.with_remainder(body, detail, span), jammer.corners))
}

/// Consecutive iterations of a loop, each with variables of its own.
pub(super) struct Copies<'a> {
    outer: &'a Loop,
    names: Vec<FxHashMap<VarId, VarId>>,
    /// Gives each copy its own start of the variables that go from one iteration to the next.
    relay: Vec<Stmt>,
    /// Hands those variables to the next group. Until then `in_turn` uses them.
    handover: Vec<Stmt>,
}

/// The one assignment of a variable that follows from its last value and the counter alone, as in `sign = -sign`.
fn own_recurrence<'a>(var: VarId, outer: &'a Loop, effects: &Effects, cx: &Context) -> Option<&'a Stmt> {
    let mut assigning = outer.body.iter().filter(|stmt| assigned_in(std::slice::from_ref(stmt)).contains(&var));
    let only = assigning.next().filter(|_| assigning.next().is_none())?;
    let StmtKind::Assign(_, value) = &only.kind else { return None };
    let changes = value.any(&mut |part| part.as_var() != Some(var) && effects.changes_node(part, &cx.facts));
    (!changes).then_some(only)
}

impl<'a> Copies<'a> {
    pub fn of(outer: &'a Loop, factor: i64, live_after: &Vars, cx: &mut Context) -> Result<Self, Obstacle> {
        let effects = Effects::of(&outer.body);
        if !has_unit_step(outer) || effects.changes(&outer.start, &cx.facts) || effects.changes(&outer.end, &cx.facts) {
            return Err(Obstacle::Form("its bounds are not known in advance"));
        }
        let (mut scalars, mut recurrences) = (Scalars::of(outer, live_after), Vec::new());
        // The copies of an innermost loop keep their order.
        if has_loop(&outer.body) {
            scalars.carried.retain(|&var| {
                own_recurrence(var, outer, &effects, cx).map(|update| recurrences.push((var, update))).is_none()
            });
            scalars.allow_reordering(&outer.body, cx.options.floats)?;
        }
        scalars.private.extend(recurrences.iter().map(|(var, _)| var));
        let names: Vec<FxHashMap<_, _>> =
            (0..factor).map(|_| scalars.private.iter().map(|&var| (var, cx.copy_of(var))).collect()).collect();
        let (mut relay, mut handover) = (Vec::new(), Vec::new());
        for (var, update) in recurrences {
            for (copy, own) in (0..).zip(&names) {
                relay.push(assign(own[&var], cx.read(var), update.span));
                relay.extend(instantiate(std::slice::from_ref(update), outer.counter, &(outer.index() + copy)));
            }
            let next = cx.copy_of(var);
            relay.push(assign(next, cx.read(var), update.span));
            handover.push(assign(var, cx.read(next), update.span));
        }
        Ok(Self { outer, names, relay, handover })
    }

    pub fn count(&self) -> i64 {
        self.names.len() as i64
    }

    pub fn block(&self, template: &[Stmt], copy: i64) -> Vec<Stmt> {
        let mut block = instantiate(template, self.outer.counter, &(self.outer.index() + copy));
        rename(&mut block, &self.names[copy as usize]);
        block
    }

    fn expr(&self, template: &Expr, copy: i64) -> Expr {
        template.replace(&mut |part| match part.as_var()? {
            var if var == self.outer.counter => Some(part + copy),
            var => Some(Expr::var(*self.names[copy as usize].get(&var)?, part.ty())),
        })
    }

    /// A loop that runs the template for each copy in turn. `row` is its counter.
    pub fn in_turn(&self, template: &[Stmt], row: VarId, locals: &Locals, span: Span) -> Stmt {
        let turn = Expr::var(row, Scalar::I64);
        let is_turn = |copy: usize| turn.compare(Comparison::Eq, &Expr::index(copy as i64));
        // The template works on the source's variables, which are fetched from each copy's and put back.
        let own = |vars: Vars| {
            let mut vars: Vec<_> = vars.into_iter().filter(|var| self.names[0].contains_key(var)).collect();
            vars.sort();
            vars
        };
        let value = |copy: usize, var: VarId| locals.read(self.names[copy][&var]);
        let escapes = |var: &VarId| {
            count_reads(template, *var) != count_reads(&self.outer.body, *var) || exposed(template).contains(var)
        };
        let results: Vec<_> = own(assigned_in(template)).into_iter().filter(escapes).collect();
        let inputs = own(exposed(template).into_iter().chain(results.iter().copied()).collect());
        let fetch = |&var: &VarId| {
            assign(
                var,
                (1..self.names.len())
                    .fold(value(0, var), |earlier, copy| is_turn(copy).select(&value(copy, var), &earlier)),
                span,
            )
        };
        let mut body: Vec<_> = inputs.iter().map(fetch).collect();
        body.extend(instantiate(template, self.outer.counter, &(self.outer.index() + &turn)));
        for (var, copy) in results.iter().flat_map(|&var| (0..self.names.len()).map(move |copy| (var, copy))) {
            body.push(assign(self.names[copy][&var], is_turn(copy).select(&locals.read(var), &value(copy, var)), span));
        }
        let mut turns = Loop::new(row, Expr::index(0), Expr::index(self.count() - 1), body);
        turns.hints.scheduled = true;
        turns.at(span)
    }

    /// The loop over whole groups, with `body`, and then over the iterations that are left.
    pub fn with_remainder(&self, body: Vec<Stmt>, detail: Detail, span: Span) -> Vec<Stmt> {
        let (outer, count) = (self.outer, self.count());
        let last_group = &outer.end - (count - 1);
        let groups = Loop {
            step: Expr::index(count),
            end: if outer.hints.is_wide { runs(outer).select(&last_group, &outer.end) } else { last_group },
            ..with_body(outer, [self.relay.clone(), body, self.handover.clone()].concat())
        };
        if detail == Detail::Sketch {
            return vec![groups.at(span)];
        }
        let mut rest = over(outer, &outer.start + length(outer) / count * count, outer.end.clone(), outer.body.clone());
        rest.hints.scheduled = true;
        vec![groups.at(span), rest.at(span)]
    }
}

struct Jammer<'a, 'b> {
    copies: &'a Copies<'a>,
    effects: Effects,
    detail: Detail,
    corners: Corners,
    cx: &'a mut Context<'b>,
}

impl Jammer<'_, '_> {
    fn merge(&mut self, template: &[Stmt]) -> Result<Vec<Stmt>, Obstacle> {
        let mut merged = Vec::new();
        for run in template.chunk_by(|first, second| !holds_loop(first) && !holds_loop(second)) {
            match &run[0].kind {
                _ if !holds_loop(&run[0]) => {
                    merged.extend((0..self.copies.count()).flat_map(|copy| self.copies.block(run, copy)))
                }
                StmtKind::Loop(inner) => merged.extend(self.merge_loop(inner, run[0].span)?),
                StmtKind::If { condition, then, otherwise } => {
                    merged.extend(self.merge_if(&run[0], condition, then, otherwise)?)
                }
                _ => return Err(Obstacle::Form("it holds a WHILE loop")),
            }
        }
        Ok(merged)
    }

    fn is_shared(&self, expr: &Expr) -> bool {
        !expr.mentions(self.copies.outer.counter) && !self.effects.changes(expr, &self.cx.facts)
    }

    /// Where the copies disagree on the condition, they run one after the other.
    fn merge_if(
        &mut self,
        stmt: &Stmt,
        condition: &Expr,
        then: &[Stmt],
        otherwise: &[Stmt],
    ) -> Result<Vec<Stmt>, Obstacle> {
        if self.is_shared(condition) {
            return Ok(branch(condition.clone(), self.merge(then)?, self.merge(otherwise)?, stmt.span));
        }
        if !otherwise.is_empty() {
            return Err(Obstacle::Form("its iterations take different branches"));
        }
        let conditions: Vec<_> = (0..self.copies.count()).map(|copy| self.copies.expr(condition, copy)).collect();
        let row = self.cx.new_var("row", Scalar::I64);
        let apart = (self.detail == Detail::Full)
            .then(|| self.copies.in_turn(std::slice::from_ref(stmt), row, &self.cx.facts.locals, stmt.span));
        Ok(branch(all_of(&conditions), self.merge(then)?, Vec::from_iter(apart), stmt.span))
    }

    /// Where the copies' ranges differ, the part that all share is merged, and each runs its own ends.
    fn merge_loop(&mut self, inner: &Loop, span: Span) -> Result<Vec<Stmt>, Obstacle> {
        let last = self.copies.count() - 1;
        let slope = |bound: &Expr| {
            if self.is_shared(bound) {
                return Some(0);
            }
            let (slope, rest) = Poly::of(bound).linear_in(self.copies.outer.counter)?;
            (slope.abs() == 1
                && has_unit_step(inner)
                && !can_trap(bound)
                && rest.unknowns().all(|unknown| self.is_shared(unknown)))
            .then_some(slope)
        };
        let slopes = slope(&inner.start).zip(slope(&inner.end)).filter(|_| self.is_shared(&inner.step));
        let (start_slope, end_slope) = slopes.ok_or(Obstacle::Form("its inner loops differ in length"))?;
        let start = self.copies.expr(&inner.start, if start_slope > 0 { last } else { 0 });
        let end = self.copies.expr(&inner.end, if end_slope < 0 { last } else { 0 });
        let mut shared = over(inner, start.clone(), end.clone(), self.merge(&inner.body)?);
        if !matches!(self.copies.outer.hints.claim, Claim::AnyOrder | Claim::Disjoint) {
            shared.hints.claim = Claim::Nothing;
        }
        let before = if start_slope == 0 {
            Vec::new()
        } else {
            self.ends(inner, span, &start, |own, limit| (own.start.clone(), own.end.min(&(limit - 1))))
        };
        let after = if end_slope == 0 {
            Vec::new()
        } else {
            self.ends(inner, span, &start.max(&(&end + 1)), |own, limit| (own.start.max(limit), own.end.clone()))
        };
        Ok([before, vec![shared.at(span)], after].concat())
    }

    /// Each copy's part of an inner loop on one side of `limit`.
    fn ends(
        &mut self,
        inner: &Loop,
        span: Span,
        limit: &Expr,
        range: impl Fn(&Loop, &Expr) -> (Expr, Expr),
    ) -> Vec<Stmt> {
        let mut block = Vec::new();
        if self.detail == Detail::Sketch {
            // A corner with loops inside runs in vectors, and any other element by element.
            let elements = self.copies.count() * (self.copies.count() - 1) / 2;
            let corner = over(inner, Expr::index(1), Expr::index(elements), inner.body.clone()).at(span);
            return if has_loop(&inner.body) { block } else { with_new_counters(&[corner], self.cx) };
        }
        let (start, end) = range(inner, &self.cx.bind("limit", limit.clone(), &mut block, span));
        let mut part = over(inner, start, end, inner.body.clone());
        part.hints.scheduled = true;
        let part = with_new_counters(&[part.at(span)], self.cx);
        self.corners
            .extend(part[0].as_loop().filter(|end| has_loop(&end.body)).map(|end| (end.counter, inner.counter)));
        let row = self.cx.new_var("row", Scalar::I64);
        block.push(self.copies.in_turn(&part, row, &self.cx.facts.locals, span));
        block
    }
}
