//! Assignment. An array statement is one loop nest, with a temporary only if its sides may really overlap.

use fhoist_dialects::loops::{Access, Claim, Role};
use fhoist_dialects::remark::Pass;
use typed::Assignment;

use super::common_extents;
use super::overlap::{Footprint, Overlap};
use crate::build::code::id_of;
use crate::build::expr::Operation;
use crate::build::*;

/// The type that holds a saved address.
pub const ADDRESS: Type = Type::Integer(8);

const LARGEST_UNTESTED: i64 = 16;

enum Plan {
    /// Straight into the target, with the loops over the marked axes running down.
    Direct { downward: Vec<bool>, claim: Claim },
    /// Direct if the condition holds, and through a temporary if not.
    Tested(Expr),
    /// Through a temporary, because of the reference at this place.
    Copied(Span),
}

/// Whether `value` has the shape of `target` because `target` is one of its operands.
fn takes_shape_of(value: &typed::Expr, target: &typed::Expr) -> bool {
    match (value.as_designator(), target.as_designator()) {
        (Some(value), Some(target)) => value == target,
        _ => {
            Operation::of(value).is_some()
                && value.children().into_iter().any(|operand| takes_shape_of(operand, target))
        }
    }
}

/// Moves `old` to the right of a chain of MAX or MIN, where a NaN cannot replace it, so that a loop of such
/// assignments gives the same result in any order.
fn as_running_extremum(value: &Expr, old: &Expr) -> Option<Expr> {
    let Some((op @ (Op::Max | Op::Min), [left, right])) = value.as_op() else { return None };
    if left == old || right == old {
        return Some(if left == old { right } else { left }.binary(op.clone(), old));
    }
    let inner = as_running_extremum(left, old)?;
    let (inner_op, others) = inner.as_op()?;
    (inner_op == op).then(|| others[0].binary(op.clone(), right).binary(op.clone(), old))
}

/// The expressions that must be evaluated to have the value.
pub fn operands_of(value: &Value) -> Vec<Expr> {
    match value {
        Value::Memory(reference) => vec![Expr::load(reference.access(0, Scalar::I8, Role::Bytes)), reference.address()],
        number => number.parts(),
    }
}

impl Builder<'_> {
    pub fn assignment(&mut self, Assignment { target, value, reallocate }: &Assignment) {
        let deferred_length = target.ty == Type::Character;
        let keeps_shape = target.rank > 0 && (value.rank == 0 || takes_shape_of(value, target));
        if *reallocate && (deferred_length || !keeps_shape) {
            let value = self.array(value);
            match self.place(target) {
                Place::Resizable(array) => self.assign_resizable(&array, &value),
                place => self.assign_allocatable(&place.handle(), &value),
            }
        } else if target.rank == 0 {
            let value = self.scalar(value);
            let place = self.place(target);
            self.assign_scalar(&place, value);
        } else {
            let elements = self.array(target);
            let place = match (&value.kind, &elements.source) {
                (typed::ExprKind::Call(call), Source::Stored(destination)) => {
                    self.array_function_into(call, value, destination)
                }
                _ => Some(self.place(value)),
            };
            let Some(place) = place else { return };
            let values = Array { span: Some(value.span), ..self.array_of(place, value.ty) };
            if matches!(elements.source, Source::Located(_)) && self.depends_on_itself(&elements) {
                let values = Array::stored(self.materialize(&values));
                return self.scatter_through_addresses(&elements, &values);
            }
            self.assign_array(&elements, &values);
        }
    }

    /// Stores into `target` without regard to overlap.
    pub fn fill(&mut self, target: &Reference, value: &Array) {
        self.store_elements(&Array::stored(target.clone()), value, &[], Claim::Nothing);
    }

    pub(super) fn store_elements(&mut self, target: &Array, value: &Array, downward: &[bool], claim: Claim) {
        let extents = common_extents([&target.extents[..], &value.extents]);
        let counters = self.code.counters(&extents);
        let position = |(axis, counter): (usize, &Expr)| match downward.get(axis) {
            Some(true) => &extents[axis] - 1 - counter,
            _ => counter.clone(),
        };
        let at: Vec<_> = counters.iter().enumerate().map(position).collect();
        let first_private = self.code.next_object();
        let (body, ()) = self.detached(|b| b.assign_element(target, value, &at));
        // The iterations would share any temporary of the body.
        let is_plain = Footprint::of(&body, &[]).written().all(|object| self.code.is_shared(object, first_private));
        let claim = if is_plain && value.cost != super::Cost::Forbidden { claim } else { Claim::Nothing };
        self.code.enclose(&counters, claim, body);
    }

    pub fn assign_element(&mut self, target: &Array, value: &Array, at: &[Expr]) {
        let value = value.at(self, at);
        let place = target.place_at(self, at);
        self.assign_scalar(&place, value);
    }

    fn assign_scalar(&mut self, place: &Place, mut value: Value) {
        if let (Value::Number(new), Value::Number(old)) = (&mut value, self.code.read(place)) {
            *new = as_running_extremum(new, &old).unwrap_or_else(|| new.clone());
        }
        self.write(place, &value);
    }

    pub fn assign_array(&mut self, target: &Array, value: &Array) {
        self.check_conformance(&target.extents, &value.extents);
        match self.plan(target, value) {
            Plan::Direct { downward, claim } => self.store_elements(target, value, &downward, claim),
            Plan::Tested(apart) => {
                let message = "a run-time test of overlap decides whether this assignment needs a temporary";
                self.output.remarks.push(Remark::applied(Pass::InPlace, self.code.span, message));
                self.branch(
                    &apart,
                    |b| b.store_elements(target, value, &[], Claim::Disjoint),
                    |b| b.assign_through_copy(target, value),
                );
            }
            Plan::Copied(culprit) => {
                let mut remark = Remark::declined(
                    Pass::InPlace,
                    self.code.span,
                    "made a temporary, since the two sides may overlap",
                );
                remark.related.push((culprit, "this may read what the assignment has already stored".to_owned()));
                self.output.remarks.push(remark);
                self.assign_through_copy(target, value);
            }
        }
    }

    fn assign_through_copy(&mut self, target: &Array, value: &Array) {
        let copy = Array::stored(self.materialize(value));
        match &target.source {
            Source::Stored(reference) => {
                let target = self.code.freeze(reference);
                self.fill(&target, &copy);
            }
            _ => self.store_elements(target, &copy, &[], Claim::Nothing),
        }
    }

    /// For a target whose vector subscripts are among the elements that it assigns.
    fn scatter_through_addresses(&mut self, target: &Array, values: &Array) {
        let addresses = self.temporary(&ADDRESS.into(), &target.extents);
        self.nest(&target.extents, |b, at| b.save_address(target, &Array::stored(addresses.clone()), at));
        self.nest(&target.extents, |b, at| {
            let (value, element) = (values.at(b, at), b.saved_element(target, &Array::stored(addresses.clone()), at));
            b.store(&element, &value);
        });
    }

    pub fn save_address(&mut self, target: &Array, addresses: &Array, at: &[Expr]) {
        let address = Expr::op(Op::Bitcast, Scalar::I64, [self.element_in(target, at).address()]);
        self.assign_element(addresses, &Array::uniform(address.into(), ADDRESS), at);
    }

    pub fn saved_element(&mut self, target: &Array, addresses: &Array, at: &[Expr]) -> Reference {
        let (_, element) = self.detached(|b| b.element_in(target, at));
        let address = Expr::op(Op::Bitcast, Scalar::Ptr, [addresses.at(self, at).number()]);
        self.file.strided(element.object(), address, target.element.clone(), Vec::new())
    }

    /// Builds one element on trial, and looks at what it reads.
    fn plan(&mut self, target: &Array, value: &Array) -> Plan {
        let counters = self.code.counters(&common_extents([&target.extents[..], &value.extents]));
        let (code, operands) = self.detached(|b| operands_of(&value.at(b, &counters)));
        let footprint = Footprint::of(&code, &operands).counting(&counters);
        let (_, element) = self.detached(|b| b.element_in(target, &counters));
        if self.code.calls_can_reach(&footprint, element.object()) {
            return Plan::Copied(self.code.span);
        }
        let is_regular = matches!(target.source, Source::Stored(_));
        let mut plan =
            Plan::Direct { downward: Vec::new(), claim: if is_regular { Claim::Disjoint } else { Claim::Nothing } };
        let Value::Memory(_) = self.code.load(&element) else {
            let parts = 0..self.code.load(&element).parts().len() as i64;
            let scalar = scalar_of(element.element.ty);
            let stores: Vec<_> = parts.map(|part| element.access(part * scalar.bytes(), scalar, Role::Data)).collect();
            return self.plan_numbers(&footprint, &stores, &counters, plan);
        };
        // A string or record is more than one access shows, and may own further memory.
        let related = |a, b| self.code.objects.lineage(a).any(|holder| self.code.may_overlap(holder, b));
        if let Some(load) = footprint
            .loads
            .iter()
            .find(|load| load.role != Role::Descriptor && related(load.object(), element.object()))
        {
            plan = Plan::Copied(if load.origin.0 == Span::default() { self.code.span } else { load.origin.0 });
        }
        plan
    }

    fn plan_numbers(&mut self, footprint: &Footprint, stores: &[Access], counters: &[Expr], unhindered: Plan) -> Plan {
        let pairs = stores.iter().flat_map(|store| footprint.loads.iter().map(move |load| (store, load)));
        let mut overlaps: Vec<_> =
            pairs.map(|(store, load)| (self.code.overlap(footprint, store, load, counters), store, load)).collect();
        let reads_target =
            overlaps.iter().find(|(_, store, load)| store.object() == load.object() && load.role == Role::Data);
        let Some(culprit) = reads_target.or(overlaps.iter().find(|(overlap, ..)| !matches!(overlap, Overlap::Never)))
        else {
            return unhindered;
        };
        if self.file.options.always_copy {
            return Plan::Copied(culprit.2.origin.0);
        }
        overlaps.retain(|(overlap, ..)| matches!(overlap, Overlap::Ordered { .. } | Overlap::Unknown));
        let plan = match directions(overlaps.iter().map(|(overlap, ..)| overlap), counters.len()) {
            _ if overlaps.is_empty() => unhindered,
            Some(downward) => Plan::Direct { downward, claim: Claim::Nothing },
            None => {
                let test = |all: Expr, (overlap, store, load): &(Overlap, &Access, &Access)| {
                    matches!(overlap, Overlap::Unknown).then_some(())?;
                    Some(all.and(&self.code.apart_if(footprint, store, load)?))
                };
                let apart = overlaps.iter().try_fold(Expr::bool(true), test);
                // A short temporary ends up in registers, which is cheaper than the test.
                let trips: Vec<_> =
                    counters.iter().map(|counter| self.code.trip_counts[&id_of(counter)].clone()).collect();
                let is_short = product(&trips).as_int().is_some_and(|size| size <= LARGEST_UNTESTED);
                return apart.filter(|_| !is_short).map_or(Plan::Copied(overlaps[0].2.origin.0), Plan::Tested);
            }
        };
        let message = "needs no temporary: no element is read after it is stored";
        self.output.remarks.push(Remark::applied(Pass::InPlace, self.code.span, message));
        plan
    }

    pub(super) fn element_footprint(&mut self, value: &Array) -> Footprint {
        let counters = self.code.counters(&value.extents);
        let (code, operands) = self.detached(|b| operands_of(&value.at(b, &counters)));
        Footprint::of(&code, &operands)
    }

    /// Whether the elements of `value` depend on `object`, or on anything that it owns.
    pub fn depends_on(&mut self, value: &Array, object: ObjectId) -> bool {
        let footprint = self.element_footprint(value);
        let reached = |load: &Access| {
            self.code.objects.lineage(load.object()).any(|holder| self.code.may_overlap(holder, object))
        };
        self.code.calls_can_reach(&footprint, object) || footprint.loads.iter().any(reached)
    }
}

/// Which axes must run down, if some choice suits every load.
fn directions<'x>(overlaps: impl Iterator<Item = &'x Overlap>, rank: usize) -> Option<Vec<bool>> {
    let mut chosen = vec![None; rank];
    for overlap in overlaps {
        let Overlap::Ordered { axis, upward } = *overlap else { return None };
        (*chosen[axis].get_or_insert(upward) == upward).then_some(())?;
    }
    Some(chosen.into_iter().map(|upward| upward == Some(false)).collect())
}
