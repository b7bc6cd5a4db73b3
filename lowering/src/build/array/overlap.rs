//! Whether the elements that a loop nest stores can be among those that it has yet to read.
//!
//! The questions are asked of code that is already built, so pointers, associate names, inlined procedures and
//! rearranging intrinsics need no cases of their own.

use fhoist_dialects::loops::{Access, Reach, Role, Sharing, VarId, visit_exprs, visit_stmts};

use super::linear::Linear;
use crate::build::code::id_of;
use crate::build::expr::reads_elements;
use crate::build::*;

/// What some code does to memory and variables.
#[derive(Default)]
pub struct Footprint {
    pub loads: Vec<Access>,
    pub stores: Vec<Access>,
    /// What its calls are given.
    passed: Vec<ObjectId>,
    /// What its calls may write of that.
    pub overwritten: Vec<ObjectId>,
    /// A call may read the objects that are visible to calls.
    reaches_out: bool,
    /// Its counters, and the variables that it assigns.
    changed: FxHashSet<VarId>,
}

impl Footprint {
    /// That of `code` and of evaluating `values` after it.
    pub fn of(code: &[Stmt], values: &[Expr]) -> Self {
        let mut footprint = Self::default();
        let mut note_load = |expr: &Expr| footprint.loads.extend(expr.as_load().cloned());
        visit_exprs(code, &mut note_load);
        values.iter().for_each(|value| value.visit(&mut note_load));
        let mut seen = FxHashSet::default();
        footprint.loads.retain(|load| seen.insert(load.clone()));
        visit_stmts(code, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(var, _) => drop(footprint.changed.insert(*var)),
            StmtKind::Loop(inner) => drop(footprint.changed.insert(inner.counter)),
            StmtKind::Store(access, _) => footprint.stores.push(access.clone()),
            StmtKind::Call(call) => {
                footprint.changed.extend(&call.results);
                footprint.passed.extend(call.reads.iter().chain(&call.writes));
                footprint.overwritten.extend(&call.writes);
                footprint.reaches_out |= call.reach != Reach::Nothing;
            }
            _ => {}
        });
        footprint
    }

    pub fn counting(mut self, counters: &[Expr]) -> Self {
        self.changed.extend(counters.iter().map(id_of));
        self
    }

    /// The objects that it writes.
    pub fn written(&self) -> impl Iterator<Item = ObjectId> {
        self.stores.iter().map(Access::object).chain(self.overwritten.iter().copied())
    }

    fn varies(&self, expr: &Expr) -> bool {
        expr.any(&mut |inner| inner.as_var().is_some_and(|var| self.changed.contains(&var)))
    }
}

/// How a load relates to the store of an array assignment.
pub enum Overlap {
    Never,
    /// Each iteration reads only the element that it stores.
    SameElement,
    /// It is right if the loop over this axis runs up, or else down.
    Ordered {
        axis: usize,
        upward: bool,
    },
    Unknown,
}

impl Code<'_> {
    pub fn calls_can_reach(&self, footprint: &Footprint, object: ObjectId) -> bool {
        self.objects.lineage(object).any(|holder| {
            footprint.reaches_out && self.locals[holder].visible_to_calls
                || footprint.passed.iter().any(|&passed| self.may_overlap(passed, holder))
        }) || self.is_pointed_to_by_argument(footprint, object)
    }

    /// An argument may hold a pointer to any target.
    fn is_pointed_to_by_argument(&self, footprint: &Footprint, object: ObjectId) -> bool {
        footprint.reaches_out && self.locals[object].sharing != Sharing::Exclusive
    }

    pub fn can_read(&self, footprint: &Footprint, object: ObjectId) -> bool {
        self.calls_can_reach(footprint, object)
            || footprint.loads.iter().any(|load| self.may_overlap(load.object(), object))
    }

    /// Whether the two can touch the same bytes, in any iterations.
    fn may_meet(&self, footprint: &Footprint, first: &Access, second: &Access) -> bool {
        if first.object() != second.object() {
            let alike = (first.role, first.ty) == (second.role, second.ty);
            return self.may_overlap(first.object(), second.object()) && (alike || first.role == Role::Bytes);
        }
        if first.role != second.role && first.role != Role::Bytes {
            return false;
        }
        let whole = |access: &Access| (access.clone(), access.ty.scalar.bytes());
        let are_apart = |(first, first_bytes): (Access, i64), (second, second_bytes): (Access, i64)| {
            let is_comparable =
                first.view == second.view && !first.view.operands().any(|operand| footprint.varies(operand));
            let in_other_parts =
                first.offset + first_bytes <= second.offset || second.offset + second_bytes <= first.offset;
            let mut pairs = first.subscripts.iter().zip(&second.subscripts);
            is_comparable && (in_other_parts || pairs.any(|(a, b)| self.never_equal(footprint, a, b)))
        };
        !are_apart(whole(first), whole(second)) && !are_apart(first.within_record(), second.within_record())
    }

    fn never_equal(&self, footprint: &Footprint, first: &Expr, second: &Expr) -> bool {
        let (Some(first), Some(second)) = (self.sweep(footprint, first), self.sweep(footprint, second)) else {
            return false;
        };
        let exceeds = |a: &Linear, b: &Linear| a.clone().plus(-1, b).as_constant().is_some_and(|gap| gap > 0);
        let step = gcd(first.step, second.step);
        let gap = first.low.clone().plus(-1, &second.low);
        let interleaved =
            step > 1 && gap.constant % step != 0 && gap.terms.iter().all(|(_, factor)| factor % step == 0);
        exceeds(&first.low, &second.high) || exceeds(&second.low, &first.high) || interleaved
    }

    /// The values that a subscript takes, if it is linear in counters that run from zero.
    fn sweep(&self, footprint: &Footprint, subscript: &Expr) -> Option<Sweep> {
        let Linear { constant, terms } = self.linear(subscript);
        let (moving, fixed): (Vec<_>, _) = terms.into_iter().partition(|(term, _)| footprint.varies(term));
        let start = Linear { constant, terms: fixed };
        let mut sweep = Sweep { low: start.clone(), high: start, step: 0 };
        for (counter, factor) in moving {
            let trips =
                self.expanded(self.trip_counts.get(&counter.as_var()?).filter(|trips| !footprint.varies(trips))?);
            // The loop runs, so a count that is clamped at zero is the count itself.
            let trips = if let Some((Op::Max, [count, zero])) = trips.as_op()
                && zero.as_int() == Some(0)
            {
                count
            } else {
                &trips
            };
            let end = if factor > 0 { &mut sweep.high } else { &mut sweep.low };
            *end = std::mem::take(end).plus(factor, &self.linear(&(trips - 1)));
            sweep.step = gcd(sweep.step, factor.abs());
        }
        Some(sweep)
    }

    /// `counters` are those of the nest around `store`, the innermost first.
    pub fn overlap(&self, footprint: &Footprint, store: &Access, load: &Access, counters: &[Expr]) -> Overlap {
        if !self.may_meet(footprint, load, store) {
            return Overlap::Never;
        }
        if store.view != load.view {
            return Overlap::Unknown;
        }
        let mut distances = vec![0; counters.len()];
        for (stored, loaded) in store.subscripts.iter().zip(&load.subscripts) {
            let stored = self.linear(stored);
            let ahead = self.linear(loaded).plus(-1, &stored);
            let moving: Vec<_> = stored.terms.iter().filter(|(term, _)| footprint.varies(term)).collect();
            match (&moving[..], ahead.as_constant()) {
                (_, Some(0)) => {}
                // Either it is another element in every iteration, or the other subscripts decide.
                ([], _) if !ahead.terms.iter().any(|(term, _)| footprint.varies(term)) => {}
                ([(term, factor)], Some(ahead)) => match counters.iter().position(|counter| counter == term) {
                    Some(axis) => distances[axis] = ahead.signum() * factor.signum(),
                    None => return Overlap::Unknown,
                },
                _ => return Overlap::Unknown,
            }
        }
        let leading = distances.iter().rposition(|distance| *distance != 0);
        leading.map_or(Overlap::SameElement, |axis| Overlap::Ordered { axis, upward: distances[axis] > 0 })
    }

    /// Whether each access to what the code writes in the objects below `first_private` is to the element that the
    /// same iteration writes.
    pub fn is_elementwise(&self, footprint: &Footprint, first_private: ObjectId) -> bool {
        let shared = |object: &ObjectId| self.is_shared(*object, first_private);
        let same = |a: &Access, b: &Access| {
            let equal = |(a, b): (&Expr, &Expr)| self.linear(a).plus(-1, &self.linear(b)).as_constant() == Some(0);
            a.view == b.view && a.subscripts.iter().zip(&b.subscripts).all(equal)
        };
        // Equal subscripts are the same element only while what they read stays as it is.
        let is_steady = |store: &Access| {
            let is_written = |load: &Access| {
                footprint.stores.iter().any(|other| shared(&other.object()) && self.may_meet(footprint, load, other))
            };
            !store
                .operands()
                .any(|operand| self.expanded(operand).any(&mut |part| part.as_load().is_some_and(is_written)))
        };
        let safe = |store: &Access| {
            let mut others = footprint.loads.iter().chain(&footprint.stores);
            !self.calls_can_reach(footprint, store.object())
                && is_steady(store)
                && others.all(|other| same(store, other) || !self.may_meet(footprint, other, store))
        };
        !footprint.overwritten.iter().any(shared)
            && footprint.stores.iter().filter(|store| shared(&store.object())).all(safe)
    }

    /// The id that the next object will get.
    pub fn next_object(&self) -> ObjectId {
        ObjectId(self.locals.objects.len() as u32)
    }

    /// False for the temporaries from `first_private` on.
    pub fn is_shared(&self, object: ObjectId, first_private: ObjectId) -> bool {
        use fhoist_dialects::loops::Storage::{Scratch, Stack};
        object < first_private || !matches!(self.locals[object].storage, Scratch | Stack { .. })
    }

    /// A condition under which the two accesses touch no common byte in any iterations of the nest.
    pub fn apart_if(&mut self, footprint: &Footprint, first: &Access, second: &Access) -> Option<Expr> {
        let (first, second) = (self.bytes_touched(footprint, first)?, self.bytes_touched(footprint, second)?);
        Some(first.1.compare(Le, &second.0).or(&second.1.compare(Le, &first.0)))
    }

    /// The lowest address and the one past the highest, as integers.
    fn bytes_touched(&self, footprint: &Footprint, access: &Access) -> Option<(Expr, Expr)> {
        if access.view.operands().any(|operand| footprint.varies(operand))
            || access.subscripts.iter().any(reads_elements)
        {
            return None;
        }
        let start = Expr::op(Op::Bitcast, Scalar::I64, [access.view.base.clone()]);
        let (mut low, mut high) =
            (start.clone(), start + access.view.element_bytes.max(access.offset + access.ty.scalar.bytes()));
        for (subscript, dim) in access.subscripts.iter().zip(&access.view.dims) {
            let sweep = self.sweep(footprint, subscript)?;
            let [from, to] = [sweep.low, sweep.high].map(|end| (sum_of(&end) - &dim.lower) * &dim.stride);
            (low, high) = (low + from.min(&to), high + from.max(&to));
        }
        Some((low, high))
    }
}

struct Sweep {
    low: Linear,
    high: Linear,
    /// All the values differ by multiples of this.
    step: i128,
}

fn sum_of(linear: &Linear) -> Expr {
    let add = |sum, (term, factor): &(Expr, i128)| sum + term.convert(Scalar::I64) * *factor as i64;
    linear.terms.iter().fold(Expr::index(linear.constant as i64), add)
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
