//! Runs the first few iterations of a long loop apart, so that the vectors of its busiest row start on a boundary of
//! their own size and never straddle two cache lines.
//!
//! ```text
//! do i = 1, n                  do i = 1, head;     y(i) = y(i) + x(i)
//!   y(i) = y(i) + x(i)   =>    do i = head + 1, n; y(i) = y(i) + x(i)
//! ```
//!
//! The iterations keep their order. Legal unless vectors round otherwise than scalars, as a result must not depend
//! on an address.

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, Op, Scalar, Stmt, visit_exprs};
use fhoist_frontend::Span;
use rustc_hash::FxHashSet;

use crate::MathLibrary;
use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::place::{Place, Step, address, apparent_step};
use crate::analysis::scalars::{Accumulation, Scalars};
use crate::analysis::shape::{has_loop, has_unit_step, is_plain, length, size, visit_accesses};
use crate::cost::LINE_BYTES;
use crate::transform::context::Context;
use crate::transform::edit::{over, with_new_counters};
use crate::transform::vectorize::Shape;

/// In a shorter row the scalar iterations cost more than the aligned vectors save, unless those can stream.
const LEAST_VECTORS: i64 = 32;
const LEAST_STREAMED_VECTORS: i64 = 6;
/// The aligned row must have this share of the loop's accesses.
const LEAST_SHARE: f64 = 0.25;
/// A loop with more operations for each access does not wait for its loads.
const MAX_OPERATIONS_PER_ACCESS: usize = 4;
/// A store that straddles lines costs less than a load that does (Zen 5, `triad`).
const STORE_WEIGHT: f64 = 0.75;

/// Which access is aligned, and in which rows.
pub enum Goal<'a> {
    /// For data in a cache: the busiest one. These loops around probably run once, so the first row decides for all,
    /// and the bounds stay the same from row to row.
    Busiest(Vec<&'a Loop>),
    /// For large arrays: a store, in each row.
    Store,
}

/// The statements that run the first iterations, and the loop over the rest.
pub fn peel(inner: &Loop, shape: Shape, goal: &Goal, span: Span, cx: &mut Context) -> Option<(Vec<Stmt>, Loop)> {
    let (anchor, step) = (cx.enables(Pass::Align) && !shape.lanes.scalable).then(|| anchor(inner, goal, cx))??;
    let (bytes, mut out) = (anchor.ty.scalar.bytes(), Vec::new());
    let boundary = if shape.fills_lines {
        LINE_BYTES
    } else {
        (i64::from(shape.lanes.count) * bytes).min(cx.machine.vector_bytes)
    };
    let once = if let Goal::Busiest(once) = goal { once.as_slice() } else { &[] };
    let is_long = match shape.fills_lines {
        true => length(inner).compare(Comparison::Ge, &Expr::index(LEAST_STREAMED_VECTORS * boundary / bytes)),
        false => is_long(inner, boundary / bytes),
    };
    if is_long.as_int() == Some(0) {
        return None;
    }
    check(inner, cx).inspect_err(|obstacle| cx.declined(Pass::Align, span, "not aligned", obstacle)).ok()?;
    let at_start = |address: Expr, around: &Loop| address.with_value(around.counter, &around.start);
    let first = once.iter().copied().fold(at_start(address(&anchor), inner), at_start);
    let head = steps_to_boundary(&first, step, boundary);
    let head = cx.bind("head", is_long.select(&head, &Expr::index(0)), &mut out, span);
    let rest = &inner.start + head;
    let mut ahead = over(inner, inner.start.clone(), &rest - 1, inner.body.clone());
    ahead.hints.scheduled = true;
    out.extend(with_new_counters(&[ahead.at(span)], cx));
    let name = &cx.facts.locals[anchor.object()].name;
    cx.applied(Pass::Align, span, format!("in a long row, the vectors of `{name}` are aligned"));
    Some((out, over(inner, rest, inner.end.clone(), inner.body.clone())))
}

/// The condition that the row is worth aligning for vectors of this many lanes.
pub fn is_long(row: &Loop, lanes: i64) -> Expr {
    length(row).compare(Comparison::Ge, &Expr::index(LEAST_VECTORS * lanes))
}

/// The least `head` for which `address + head·step` is a multiple of the boundary, if there is one.
fn steps_to_boundary(address: &Expr, step: i64, boundary: i64) -> Expr {
    let unit = num_integer::gcd(step, boundary);
    let period = boundary / unit;
    let inverse = (1..period).find(|factor| factor * (step / unit) % period == 1).unwrap_or(0);
    (address.unary(Op::Neg).and(&Expr::index(boundary - 1)) / unit * inverse).and(&Expr::index(period - 1))
}

fn check(inner: &Loop, cx: &Context) -> Result<(), Obstacle> {
    let effects = Effects::of(&inner.body);
    let is_fixed = |bound: &Expr| !can_trap(bound) && !effects.changes(bound, &cx.facts);
    if !(has_unit_step(inner) && is_plain(&inner.body) && is_fixed(&inner.start) && is_fixed(&inner.end)) {
        return Err(Obstacle::Form("its bounds are not known in advance"));
    }
    let rounds = |&var: &_| Accumulation::of(var, &inner.body).is_some_and(|sum| sum.rounds());
    let sums_in_memory = effects.stores.iter().any(|store| !store.moves_with(inner.counter));
    if sums_in_memory || Scalars::of(inner, &Vars::default()).carried.iter().any(rounds) {
        return Err(Obstacle::Form("the rounding of its sum would depend on an address"));
    }
    let (floats, mut approximates) = (cx.options.floats, false);
    visit_exprs(&inner.body, &mut |part| {
        approximates |= match part.as_op().filter(|_| part.scalar().is_real()) {
            Some((Op::Math(_), _)) => floats.library == MathLibrary::Libmvec,
            Some((Op::Div | Op::Sqrt, _)) => floats.approximate && part.scalar() == Scalar::F32,
            _ => false,
        }
    });
    if approximates {
        Err(Obstacle::Form("its vectors round in their own way, so a result would depend on an address"))
    } else {
        Ok(())
    }
}

/// An access of the row that is worth aligning, if one is, and its step in bytes.
fn anchor(inner: &Loop, goal: &Goal, cx: &Context) -> Option<(Access, i64)> {
    let rows = Row::all(inner, cx);
    let chosen = match goal {
        _ if has_loop(&inner.body) || cx.nest.budget.is_frugal => None,
        Goal::Busiest(_) => busiest(&rows, inner, cx),
        Goal::Store => {
            let first = rows
                .iter()
                .find(|row| row.writes && row.step.is_some() && !cx.facts.is_private(row.access.object()))?;
            let fields = rows.iter().filter(|row| row.writes && row.place.family == first.place.family);
            fields.min_by_key(|row| row.place.bytes)
        }
    }?;
    Some((chosen.access.clone(), chosen.step?))
}

fn busiest<'a>(rows: &'a [Row], inner: &Loop, cx: &Context) -> Option<&'a Row<'a>> {
    let is_bound_by_loads = cx.machine.vector_bytes >= 32
        && rows.iter().any(|row| !row.writes)
        && rows.iter().all(|row| row.step == Some(row.access.ty.bytes()))
        && size(&inner.body) <= MAX_OPERATIONS_PER_ACCESS * (rows.len() + 1);
    let own = |row: &Row| if row.writes { STORE_WEIGHT } else { 1.0 };
    let weight = |row: &Row| rows.iter().filter(|other| other.place == row.place).map(own).sum::<f64>();
    let busiest = rows.iter().rev().max_by(|one, other| weight(one).total_cmp(&weight(other)))?;
    let has_share = weight(busiest) >= LEAST_SHARE * rows.iter().map(own).sum::<f64>();
    // Scratch space is aligned already.
    (is_bound_by_loads && has_share && !cx.facts.is_private(busiest.access.object())).then_some(busiest)
}

/// An access that moves with the loop.
struct Row<'a> {
    access: &'a Access,
    place: Place,
    writes: bool,
    /// In bytes, if it goes forward by at most a line, from an address that is known before the loop.
    step: Option<i64>,
}

impl<'a> Row<'a> {
    fn all(inner: &'a Loop, cx: &Context) -> Vec<Self> {
        let (mut rows, mut seen, effects) = (Vec::new(), FxHashSet::default(), Effects::of(&inner.body));
        visit_accesses(&inner.body, &mut |access, writes| {
            let (place, is_computed) = (Place::of(access), effects.redirects(access, &cx.facts));
            let step = match apparent_step(access, inner.counter) {
                Step::Bytes(step @ 1..=LINE_BYTES) if !is_computed && !access.operands().any(can_trap) => Some(step),
                _ => None,
            };
            if (is_computed || access.moves_with(inner.counter)) && seen.insert((place.clone(), writes)) {
                rows.push(Self { access, place, writes, step });
            }
        });
        rows
    }
}
