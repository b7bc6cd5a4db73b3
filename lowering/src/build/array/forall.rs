//! FORALL, and the general form of WHERE: one statement at a time, with masks and right sides stored where needed.

use fhoist_dialects::loops::{Access, Role};
use fhoist_dialects::remark::Pass;
use typed::IndexSpace;

use super::assign::ADDRESS;
use super::common_extents;
use super::masked::Arms;
use super::overlap::Footprint;
use super::sweep::{Level, Mask, Sweep, Tape};
use crate::build::*;

/// The elements that a WHERE statement applies to: those at which the tape holds `arm`.
#[derive(Clone, Copy)]
pub struct Control<'c> {
    tape: &'c Tape,
    arm: i64,
}

/// What the tape of a WHERE construct holds for an element that no arm has claimed yet, or that none can.
const PENDING: i64 = 0;
const EXCLUDED: i64 = -1;

const ARM_NUMBER: Type = Type::Integer(2);

fn arm_number(arm: i64) -> Expr {
    Expr::int(scalar_of(ARM_NUMBER), arm)
}

/// Whether a defined assignment goes element by element, with values that a tape keeps as they are.
fn can_stage(program: &typed::Program, call: &typed::Call) -> bool {
    let fits = |side: &typed::Expr| side.ty != Type::Character && (side.rank == 0 || program[call.interface].elemental);
    call.arguments.iter().flatten().all(fits)
}

impl Builder<'_> {
    pub fn forall(&mut self, outer: &Sweep, space: &IndexSpace, body: &[typed::Stmt]) {
        let fixed_bounds = outer.levels.is_empty().then(|| self.range_bounds(&space.ranges));
        let under = |mask| {
            let level = Level { ranges: &space.ranges, fixed_bounds: fixed_bounds.clone(), mask };
            Sweep { levels: outer.levels.iter().cloned().chain([level]).collect() }
        };
        if let ([stmt], Some(mask)) = (body, &space.mask)
            && self.try_in_place(&under(Mask::Live(mask)), stmt)
        {
            return;
        }
        let mut sweep = under(Mask::Absent);
        if let Some(mask) = &space.mask {
            let tape = self.tape(&sweep, Type::Logical(1), |_| (None, Vec::new()));
            self.pass(&sweep, &[&tape], &mut |b| {
                let (value, slot) = (b.array(mask), tape.next(b, &[]));
                b.assign_element(&slot, &value, &[]);
            });
            sweep = under(Mask::Stored(Box::new(tape)));
        }
        for stmt in body {
            self.at_statement(stmt.span, |b| {
                if !b.try_in_place(&sweep, stmt) {
                    b.staged(&sweep, stmt, None);
                }
            });
        }
    }

    /// Builds the statement inside plain loops, unless one iteration may read what another stores.
    fn try_in_place(&mut self, sweep: &Sweep, stmt: &typed::Stmt) -> bool {
        if matches!(stmt.kind, typed::StmtKind::Forall { .. }) {
            return false;
        }
        let first_private = self.code.next_object();
        let (code, ()) = self.detached(|b| b.pass(sweep, &[], &mut |b| b.statement_in_context(stmt)));
        let fits =
            self.code.is_elementwise(&Footprint::of(&code, &[]), first_private) && !self.file.options.always_copy;
        if fits {
            self.code.append(code);
        }
        fits
    }

    /// Runs a statement of a FORALL or WHERE so that it reads everything before it stores anything.
    fn staged(&mut self, sweep: &Sweep, stmt: &typed::Stmt, control: Option<Control>) {
        match &stmt.kind {
            typed::StmtKind::Forall { space, body } => self.forall(sweep, space, body),
            typed::StmtKind::Where(arms) => self.staged_where(sweep, arms, control),
            typed::StmtKind::Assign(assignment) => {
                self.staged_assignment(sweep, &assignment.target, &assignment.value, control)
            }
            typed::StmtKind::Call { call, .. } if sweep.levels.is_empty() => {
                let call = self.elemental_subroutine(call);
                self.each_controlled(&call.extents.clone(), control, |b, at| drop(call.at(b, at)));
            }
            typed::StmtKind::Call { call, .. } if can_stage(self.file.program, call) => {
                self.staged_defined_assignment(sweep, call, control)
            }
            _ => self.unsupported("this pointer or defined assignment in a FORALL that may read what it assigns"),
        }
    }

    fn staged_defined_assignment(&mut self, sweep: &Sweep, call: &typed::Call, control: Option<Control>) {
        let value = call.arguments[1].as_ref().expect("an assignment has a right side");
        let values = self.tape_like(sweep, value.ty, value);
        let tapes: Vec<_> = control.iter().map(|control| control.tape).chain([&values]).collect();
        self.pass(sweep, &tapes, &mut |b| {
            let value = b.array(value);
            let (slots, control) = (values.next(b, &value.extents), control.filter(|_| !value.extents.is_empty()));
            b.each_controlled(&value.extents, control, |b, at| b.assign_element(&slots, &value, at));
        });
        let without_value = typed::Call { arguments: vec![call.arguments[0].clone(), None], ..call.clone() };
        self.pass(sweep, &tapes, &mut |b| {
            let mut call = b.elemental_call(&without_value);
            let extents = if value.rank == 0 { Vec::new() } else { call.extents.clone() };
            call.give(1, values.next(b, &extents));
            b.each_controlled(&call.extents, control, |b, at| drop(call.at(b, at)));
        });
    }

    fn each_controlled(&mut self, extents: &[Expr], control: Option<Control>, body: impl FnOnce(&mut Self, &[Expr])) {
        let states = control.map(|control| (control.tape.next(self, extents), arm_number(control.arm)));
        self.nest(extents, |b, at| {
            let active = states.map_or(Expr::bool(true), |(states, arm)| states.at(b, at).number().compare(Eq, &arm));
            b.when(&active, |b| body(b, at));
        });
    }

    fn staged_assignment(
        &mut self,
        sweep: &Sweep,
        target: &typed::Expr,
        value: &typed::Expr,
        control: Option<Control>,
    ) {
        let masks: Vec<_> = control.iter().map(|control| control.tape).collect();
        let first_private = self.code.next_object();
        let (direct, ()) = self.detached(|b| {
            b.pass(sweep, &masks, &mut |b| {
                let (value, target) = (b.array(value), b.target_array(target));
                b.each_controlled(&common_extents([&target.extents[..], &value.extents]), control, |b, at| {
                    b.assign_element(&target, &value, at)
                });
            });
        });
        if self.code.is_elementwise(&Footprint::of(&direct, &[]), first_private) && !self.file.options.always_copy {
            return self.code.append(direct);
        }
        self.output.remarks.push(Remark::declined(
            Pass::InPlace,
            self.code.span,
            "made a temporary, since the two sides may overlap",
        ));
        let (values, addresses) = (self.tape_like(sweep, target.ty, target), self.tape_like(sweep, ADDRESS, target));
        let tapes = [&masks[..], &[&values, &addresses]].concat();
        let mut moves = false;
        self.pass(sweep, &tapes, &mut |b| {
            let (value, target) = (b.array(value), b.target_array(target));
            let (slots, places) = (values.next(b, &target.extents), addresses.next(b, &target.extents));
            moves = b.depends_on_itself(&target);
            b.each_controlled(&target.extents, control, |b, at| {
                b.assign_element(&slots, &value, at);
                if moves {
                    b.save_address(&target, &places, at);
                }
            });
        });
        self.pass(sweep, &tapes, &mut |b| {
            let target = b.target_array(target);
            let (slots, places) = (values.next(b, &target.extents), addresses.next(b, &target.extents));
            b.each_controlled(&target.extents, control, |b, at| {
                let value = slots.at(b, at);
                let element = if moves { b.saved_element(&target, &places, at) } else { b.element_in(&target, at) };
                b.store(&element, &value);
            });
        });
    }

    /// Unlike `array`, it leaves a scalar in its place.
    fn target_array(&mut self, target: &typed::Expr) -> Array {
        match self.place(target).followed(self) {
            Place::Memory(reference) => self.code.array_in(reference),
            other => self.array_of(other, target.ty),
        }
    }

    pub fn element_in(&mut self, array: &Array, at: &[Expr]) -> Reference {
        let place = array.place_at(self, at);
        self.in_memory(place, array.element.ty)
    }

    /// Whether the subscripts of the target read the target.
    pub fn depends_on_itself(&mut self, target: &Array) -> bool {
        let counters = self.code.counters(&target.extents);
        let (code, element) = self.detached(|b| b.element_in(target, &counters));
        let footprint = Footprint::of(&code, &[self.code.expanded(&element.address())]);
        let reads = |load: &Access| load.role == Role::Data && self.code.may_overlap(load.object(), element.object());
        footprint.loads.iter().any(reads)
    }

    pub(super) fn staged_where(&mut self, sweep: &Sweep, arms: &Arms, outer: Option<Control>) {
        let first = arms[0].0.as_ref().expect("the first arm has a mask");
        // Outside FORALL a mask may have side effects, so it is evaluated once.
        let mut evaluated = sweep.levels.is_empty().then(|| self.array(first));
        let tape = match &evaluated {
            Some(mask) => Tape { storage: self.temporary(&ARM_NUMBER.into(), &mask.extents), cursor: None },
            None => self.tape_like(sweep, ARM_NUMBER, first),
        };
        let tapes: Vec<_> = outer.iter().map(|outer| outer.tape).chain([&tape]).collect();
        self.pass(sweep, &tapes, &mut |b| {
            let extents = evaluated.clone().unwrap_or_else(|| b.array(first)).extents;
            let (states, outer) =
                (tape.next(b, &extents), outer.map(|outer| (outer.tape.next(b, &extents), outer.arm)));
            b.nest(&extents, |b, at| {
                let open = outer
                    .map_or(Expr::bool(true), |(outer, arm)| outer.at(b, at).number().compare(Eq, &arm_number(arm)));
                let state = Array::uniform(open.select(&arm_number(PENDING), &arm_number(EXCLUDED)).into(), ARM_NUMBER);
                b.assign_element(&states, &state, at);
            });
        });
        for ((mask, body), number) in arms.iter().zip(1..) {
            if let Some(mask) = mask {
                let evaluated = evaluated.take();
                self.pass(sweep, &[&tape], &mut |b| {
                    let mask = evaluated.clone().unwrap_or_else(|| b.array(mask));
                    b.claim_elements(&tape, &mask, number);
                });
            }
            let control = Control { tape: &tape, arm: if mask.is_some() { number } else { PENDING } };
            body.iter().for_each(|stmt| self.at_statement(stmt.span, |b| b.staged(sweep, stmt, Some(control))));
        }
    }

    /// Gives arm `number` the pending elements at which its mask is true.
    fn claim_elements(&mut self, tape: &Tape, mask: &Array, number: i64) {
        let states = tape.next(self, &mask.extents);
        self.nest(&mask.extents, |b, at| {
            let state = b.element_in(&states, at);
            b.when(&b.code.load(&state).number().compare(Eq, &arm_number(PENDING)), |b| {
                let claimed = mask.at(b, at).number().select(&arm_number(number), &arm_number(PENDING));
                b.store(&state, &claimed.into());
            });
        });
    }
}
