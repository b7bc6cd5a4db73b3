//! Takes tests of the counter out of a loop: a guard becomes a bound, and boundary cases get loops of their own.
//!
//! ```text
//! do i = 1, n                          do i = 1, n - 1
//!   b(i) = a(min(i + 1, n))      =>      b(i) = a(i + 1)
//!                                      b(n) = a(n)
//! ```
//!
//! The iterations keep their order, so it is legal wherever the tests' other operands do not change.

use fhoist_dialects::loops::{
    Claim, Comparison, Expr, Loop, Op, Scalar, Stmt, StmtKind, any_stmt, replace_exprs, visit_stmts,
};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::constraints::{alternatives, inequality};
use crate::analysis::dependence::{Distance, conflicts_in};
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{accesses_of, constant_length, has_exit, has_loop, has_unit_step, is_plain, runs, size};
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::{Context, Order};
use crate::transform::edit::{branch, cold_copy, instantiate, over, when, with_new_counters};
use crate::transform::fallback;

/// The body is written three times.
const MAX_SIZE: usize = 400;
/// The widest strip that counts as a boundary.
const MAX_BOUNDARY: i64 = 8;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::InnerFirst, &mut |cx, inner, span, _| {
        let effects = Effects::of(&inner.body);
        let is_fixed = |bound: &Expr| !effects.changes(bound, &cx.facts) && !can_trap(bound);
        if !has_unit_step(inner) || has_exit(&inner.body) || !is_fixed(&inner.start) || !is_fixed(&inner.end) {
            return None;
        }
        let tests = Tests { inner, effects: &effects, cx };
        if let Some(bounded) = tests.guard_to_bounds() {
            cx.applied(Pass::Split, span, "the condition on the counter became a loop bound");
            return Some(vec![bounded.at(span)]);
        }
        if let Some((holds, alternate)) = tests.guard_to_step() {
            cx.applied(Pass::Split, span, "the condition on the counter's parity became a step");
            return Some(branch(
                holds,
                with_new_counters(&[alternate.at(span)], cx),
                fallback::copy(&[inner.clone().at(span)], cx),
                span,
            ));
        }
        if let Some(pivot) = tests.pivot() {
            cx.applied(Pass::Split, span, "the iteration that stores what all the others read runs apart from them");
            return Some(around_pivot(inner, &pivot, span, cx));
        }
        let Some(interior) = tests.interior() else {
            if tests_counter(inner) {
                let obstacle = Obstacle::Form("no test of its counter has a fixed limit near an end of its range");
                cx.passed_over(Pass::Split, span, &obstacle);
            }
            return None;
        };
        cx.applied(Pass::Split, span, "the boundary cases run apart from the interior");
        Some(interior.split(inner, span, cx))
    });
}

fn tests_counter(inner: &Loop) -> bool {
    any_stmt(&inner.body, &mut |stmt| match &stmt.kind {
        StmtKind::If { condition, .. } => condition.mentions(inner.counter),
        _ => false,
    })
}

fn around_pivot(inner: &Loop, pivot: &Expr, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let part = |start, end| [over(inner, start, end, inner.body.clone()).at(span)];
    let before = with_new_counters(&part(inner.start.clone(), inner.end.min(&(pivot - 1))), cx);
    let at = cold_copy(&part(inner.start.max(pivot), inner.end.min(pivot)), cx);
    [before, at, part(inner.start.max(&(pivot + 1)), inner.end.clone()).into()].concat()
}

/// A half-line of counter values.
enum Side {
    From(Limit),
    UpTo(Limit),
}

struct Limit {
    value: Poly,
    /// It comes from the source's eight-byte integers, such as HUGE, and may not fit in one.
    is_wide: bool,
}

impl Limit {
    fn moved(&self, distance: i64) -> Self {
        Self { value: self.value.clone() + distance, is_wide: self.is_wide }
    }

    /// A limit that does not fit becomes the nearest integer that does, which no counter passes either.
    fn to_expr(&self) -> Expr {
        if !self.is_wide {
            return self.value.to_expr();
        }
        let constant = self.value.constant.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let [zero, least, most] = [0, i64::MIN, i64::MAX].map(Expr::index);
        self.value.terms().iter().fold(Expr::index(constant), |sum, (monomial, factor)| {
            let product = monomial.iter().fold(Expr::index(1), |all, unknown| all * unknown.convert(Scalar::I64));
            let term = product * factor.abs() as i64;
            let term = if *factor < 0 { term.max(&Expr::index(-i64::MAX)).unary(Op::Neg) } else { term };
            if sum == zero { term } else { term.max(&(&least - sum.min(&zero))).min(&(&most - sum.max(&zero))) + sum }
        })
    }
}

impl Side {
    fn opposite(&self) -> Self {
        match self {
            Self::From(first) => Self::UpTo(first.moved(-1)),
            Self::UpTo(last) => Self::From(last.moved(1)),
        }
    }
}

fn narrow<'a>(inner: &Loop, sides: impl IntoIterator<Item = &'a Side>) -> (Expr, Expr) {
    let tighter = |bound: Expr, limit: &Limit, op: Op| match (limit.value.clone() - &Poly::of(&bound)).as_constant() {
        Some(excess) if (excess > 0) == (op == Op::Max) => limit.to_expr(),
        Some(_) => bound,
        None => bound.binary(op, &limit.to_expr()),
    };
    sides.into_iter().fold((inner.start.clone(), inner.end.clone()), |(start, end), side| match side {
        Side::From(first) => (tighter(start, first, Op::Max), end),
        Side::UpTo(last) => (start, tighter(end, last, Op::Min)),
    })
}

/// The range in which the boundary tests are settled, and what each then comes to.
#[derive(Default)]
struct Interior {
    sides: Vec<Side>,
    values: FxHashMap<Expr, Expr>,
}

impl Interior {
    fn split(&self, inner: &Loop, span: Span, cx: &mut Context) -> Vec<Stmt> {
        let (start, end) = narrow(inner, &self.sides);
        let mut body = inner.body.clone();
        fn settle(expr: &Expr, values: &FxHashMap<Expr, Expr>) -> Option<Expr> {
            Some(values.get(expr)?.replace(&mut |part| settle(part, values)))
        }
        replace_exprs(&mut body, &mut |part| settle(part, &self.values));
        let mut edge =
            |first: Expr, last: Expr| cold_copy(&[over(inner, first, last, inner.body.clone()).at(span)], cx);
        let before =
            if start == inner.start { Vec::new() } else { edge(inner.start.clone(), inner.end.min(&(&start - 1))) };
        let after = if end == inner.end { Vec::new() } else { edge(start.max(&(&end + 1)), inner.end.clone()) };
        [before, vec![over(inner, start, end, body).at(span)], after].concat()
    }
}

struct Tests<'a, 'b> {
    inner: &'a Loop,
    effects: &'a Effects,
    cx: &'a Context<'b>,
}

impl Tests<'_, '_> {
    /// The counter values for which `left >= right + margin`.
    fn at_least(&self, left: &Expr, right: &Expr, margin: i64) -> Option<Side> {
        self.holds(&left.compare(Comparison::Ge, &(right + margin)))
    }

    /// The counter values for which a comparison holds.
    fn holds(&self, condition: &Expr) -> Option<Side> {
        let (factor, rest) = inequality(condition)?.linear_in(self.inner.counter)?;
        if rest.unknowns().any(|unknown| can_trap(unknown) || self.effects.changes(unknown, &self.cx.facts)) {
            return None;
        }
        // The tests that array statements make have eight bytes too, but are of extents.
        let compares_wide =
            |part: &Expr| matches!(part.as_op(), Some((Op::Compare(_), [left, _])) if left.scalar() == Scalar::I64);
        let is_wide = self.inner.hints.claim != Claim::Disjoint && condition.any(&mut |part| compares_wide(part));
        match factor {
            1 => Some(Side::From(Limit { value: -rest, is_wide })),
            -1 => Some(Side::UpTo(Limit { value: rest, is_wide })),
            _ => None,
        }
    }

    fn guard_to_bounds(&self) -> Option<Loop> {
        let [Stmt { kind: StmtKind::If { condition, then, otherwise }, span }] = &self.inner.body[..] else {
            return None;
        };
        let mut sides = Vec::new();
        let mut rest = Expr::bool(true);
        for term in alternatives(condition, &Op::And) {
            match self.holds(&term) {
                Some(side) => sides.push(side),
                None => rest = rest.and(&term),
            }
        }
        let (start, end) = narrow(self.inner, &sides);
        (otherwise.is_empty() && !sides.is_empty())
            .then(|| over(self.inner, start, end, when(rest, then.clone(), *span)))
    }

    /// For a body under `mod(i + c, 2) == r`, a loop over every other iteration, and the condition on which it is the same.
    fn guard_to_step(&self) -> Option<(Expr, Loop)> {
        let Loop { counter, start, end, body, .. } = self.inner;
        let [Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }] = &body[..] else { return None };
        let (Op::Compare(comparison @ (Comparison::Eq | Comparison::Ne)), [rest, wanted]) = condition.as_op()? else {
            return None;
        };
        let (op, [value, operand]) = rest.as_op()? else { return None };
        let (factor, offset) = Poly::of(value).linear_in(*counter)?;
        let is_fixed =
            |expr: &Expr| !expr.mentions(*counter) && !can_trap(expr) && !self.effects.changes(expr, &self.cx.facts);
        let is_parity = matches!((op, operand.as_int()), (Op::Rem, Some(2)) | (Op::And, Some(1)))
            && factor % 2 != 0
            && offset.unknowns().chain([wanted]).all(is_fixed);
        if !is_parity || !otherwise.is_empty() || has_loop(then) || !is_plain(then) || size(then) > MAX_SIZE {
            return None;
        }
        let [zero, one] = [0, 1].map(Expr::index);
        let (at_start, wanted) = (start * factor + offset.to_expr(), wanted.convert(Scalar::I64));
        let mut holds = wanted.and(&one).compare(Comparison::Eq, &wanted);
        if *op == Op::Rem {
            let least = if factor > 0 { at_start.clone() } else { end * factor + offset.to_expr() };
            holds = least.compare(Comparison::Ge, &zero).and(&holds);
        }
        let holds = if self.inner.hints.is_wide { holds.and(&runs(self.inner)) } else { holds };
        let first = start + (at_start + wanted + i64::from(*comparison == Comparison::Ne)).and(&one);
        let body = instantiate(then, *counter, &(&first + self.inner.index() * 2));
        Some((holds, over(self.inner, zero, (end - first + 2) / 2 - 1, body)))
    }

    /// Whether the side leaves out only a thin strip of the loop's range. A subscript's test is taken to be of the
    /// far boundary if it is not of the near one, although its limit may be another name for the loop's end.
    fn is_interior(&self, side: &Side, in_subscript: bool) -> bool {
        let excess = |limit: &Limit, bound: &Expr| (limit.value.clone() - &Poly::of(bound)).as_constant();
        match side {
            Side::From(first) => excess(first, &self.inner.start).is_some_and(|width| width <= MAX_BOUNDARY),
            Side::UpTo(last) => match excess(last, &self.inner.end) {
                Some(width) => -width <= MAX_BOUNDARY,
                None => in_subscript && last.value.as_constant().is_none(),
            },
        }
    }

    /// The one iteration whose store may hit an element that every iteration reads, in a loop with no other dependence.
    fn pivot(&self) -> Option<Expr> {
        let (counter, sites) = (self.inner.counter, sites_in_loop(self.inner));
        let is_simple = !has_loop(&self.inner.body) && is_plain(&self.inner.body) && size(&self.inner.body) <= MAX_SIZE;
        let conflicts = is_simple.then(|| conflicts_in(self.inner, &sites, &self.cx.facts).ok())??;
        let is_fixed =
            |expr: &Expr| !expr.mentions(counter) && !can_trap(expr) && !self.effects.changes(expr, &self.cx.facts);
        let mut pivots = conflicts.iter().filter(|conflict| conflict.occurs_at(&[Distance::FORWARD])).map(|conflict| {
            let (store, load) = if conflict.first.writes {
                (conflict.first, conflict.second)
            } else {
                (conflict.second, conflict.first)
            };
            let (store, load) =
                (store.access, (!load.writes && load.access.view == store.access.view).then_some(load.access)?);
            let dim = store.subscripts.iter().position(|index| index.mentions(counter))?;
            let (factor, rest) = Poly::difference(&store.subscripts[dim], &load.subscripts[dim]).linear_in(counter)?;
            let are_same_row = (0..store.subscripts.len())
                .all(|other| other == dim || store.subscripts[other] == load.subscripts[other]);
            (factor == 1 && are_same_row && load.operands().all(is_fixed) && rest.unknowns().all(is_fixed))
                .then(|| (-rest).to_expr())
        });
        let first = pivots.next()??;
        pivots
            .all(|other| other.as_ref() == Some(&first))
            .then_some(first)
            .filter(|_| self.inner.hints.claim == Claim::Nothing)
    }

    fn interior(&self) -> Option<Interior> {
        let body = &self.inner.body;
        let is_short = constant_length(self.inner).is_some_and(|length| length <= 2 * MAX_BOUNDARY);
        if is_short || has_loop(body) || !is_plain(body) || size(body) > MAX_SIZE {
            return None;
        }
        let mut interior = Interior::default();
        visit_stmts(body, &mut |stmt| {
            accesses_of(stmt, &mut |access, _| {
                access.subscripts.iter().for_each(|index| self.search(index, true, &mut interior))
            });
            stmt.for_each_operand(&mut |operand| self.search(operand, false, &mut interior));
        });
        (!interior.values.is_empty()).then_some(interior)
    }

    fn search(&self, expr: &Expr, in_subscript: bool, interior: &mut Interior) {
        if interior.values.contains_key(expr) || expr.as_load().is_some() {
            return;
        }
        let settled = self
            .cases(expr)
            .into_iter()
            .find(|(sides, _)| sides.iter().all(|side| self.is_interior(side, in_subscript)));
        if let Some((sides, value)) = settled {
            interior.sides.extend(sides);
            interior.values.insert(expr.clone(), value);
            return;
        }
        // What only the boundary computes has no say in where the interior is.
        if let Some((Op::Select, [condition, then, otherwise])) = expr.as_op() {
            self.search(condition, in_subscript, interior);
            if let Some(holds) = interior.values.get(condition).and_then(Expr::as_int) {
                return self.search(if holds == 0 { otherwise } else { then }, in_subscript, interior);
            }
        }
        expr.for_each_operand(&mut |operand| self.search(operand, in_subscript, interior));
    }

    /// Ranges of the counter in which the expression is simpler, with its value in each.
    fn cases(&self, expr: &Expr) -> Vec<(Vec<Side>, Expr)> {
        let both = |side: Option<Side>, inside: Expr, outside: Expr| {
            side.map_or(Vec::new(), |side| vec![(vec![side.opposite()], outside), (vec![side], inside)])
        };
        let case = |sides: Vec<Option<Side>>, value: Expr| Some((sides.into_iter().collect::<Option<_>>()?, value));
        match expr.as_op() {
            Some((Op::Compare(comparison @ (Comparison::Eq | Comparison::Ne)), [left, right])) => {
                let unequal =
                    |left, right| case(vec![self.at_least(left, right, 1)], Expr::bool(*comparison == Comparison::Ne));
                unequal(left, right).into_iter().chain(unequal(right, left)).collect()
            }
            Some((Op::Compare(_), _)) => both(self.holds(expr), Expr::bool(true), Expr::bool(false)),
            Some((Op::Max, [left, right])) => both(self.at_least(left, right, 0), left.clone(), right.clone()),
            Some((Op::Min, [left, right])) => both(self.at_least(left, right, 0), right.clone(), left.clone()),
            Some((Op::Rem | Op::Modulo, [value, period]))
                if period.as_int().is_none_or(|period| period > 2 * MAX_BOUNDARY) =>
            {
                let lap = |laps: i64| {
                    let first = period * laps;
                    case(
                        vec![self.at_least(value, &first, 0), self.at_least(&(&first + period), value, 1)],
                        value - &first,
                    )
                };
                lap(0).into_iter().chain(lap(1)).collect()
            }
            _ => Vec::new(),
        }
    }
}
