//! The caller's side of a call that is not inlined.

use std::rc::Rc;

use fhoist_dialects::loops::{self, Call, Reach, Signature};
use typed::Intent;

use super::actual::{Outgoing, Usage};
use super::convention::{Convention, Mode, Returned, attributes};
use super::{Actual, Target};
use crate::abi::ModuleEntity;
use crate::build::code::id_of;
use crate::build::*;

/// Even a pure procedure may change what the pointers in its arguments point to.
fn reach_of(file: File, id: ProcId) -> Reach {
    let procedure = &file.program[id];
    let writes_through = |&dummy: &typed::VarId| {
        let (declared, how) = (&file.program[dummy].declared, attributes(&file.program[dummy]));
        let may_change = how.intent != Intent::In && (procedure.result.is_none() || how.value);
        may_change && leads_to_pointer(file.program, declared, &mut FxHashSet::default())
    };
    let is_confined = !procedure.dummies.iter().any(writes_through) && !file.survey.common_walkers.contains(&id);
    if procedure.pure && is_confined { Reach::Reads } else { Reach::Anything }
}

fn leads_to_pointer(
    program: &typed::Program,
    declared: &typed::Declared,
    seen: &mut FxHashSet<typed::RecordId>,
) -> bool {
    match declared.ty {
        _ if declared.indirection == Indirection::Pointer || declared.polymorphic => true,
        // C_F_POINTER makes a pointer of a C address.
        Type::Record(id) if program[id].is_c_address() => true,
        Type::Record(id) if seen.insert(id) => {
            program[id].components.iter().any(|component| leads_to_pointer(program, &component.declared, seen))
        }
        _ => false,
    }
}

impl Builder<'_> {
    pub(super) fn invoke(&mut self, target: &Target, actuals: &[Option<Actual>]) -> Option<Place> {
        let (program, procedure) = (self.file.program, &self.file.program[target.interface]);
        let chain = self.chain_for(target.interface).filter(|_| target.address.is_none());
        let types: Vec<_> = actuals.iter().flatten().map(|actual| actual.ty).collect();
        let convention = Convention::of(self.file, target.interface, &types, target.branches, chain.is_some());
        convention.refusal.into_iter().for_each(|construct| self.unsupported(construct));
        let mut out = Outgoing::new(&convention);
        if let (Some(at), Some(chain)) = (convention.chain, chain) {
            out.arguments[at] = chain;
        }
        let (room, passed) = self.make_room_for_result(&mut out, &convention, target, actuals).unzip();
        let mut passed = Vec::from_iter(passed.flatten());
        let results = self.scope(|b| {
            let mut returns = Vec::new();
            for (index, (slot, actual)) in convention.slots.iter().zip(b.with_repeats_in_memory(actuals)).enumerate() {
                let Some(actual) = actual else { continue };
                let dummy = procedure.dummies.get(index).map(|&dummy| &program[dummy]);
                let usage = Usage::of(dummy, procedure.pure && procedure.result.is_some());
                returns.push(b.taking_cleanups(|b| passed.extend(b.pass_argument(&mut out, slot, &actual, usage))).0);
            }
            // As with gfortran, the copies go back from left to right.
            b.cleanups.extend(returns.into_iter().rev().flatten());
            let callee = target.address.clone().unwrap_or_else(|| b.file.code_of(target.interface));
            let results =
                b.code.emit_call(callee, convention.signature.clone(), out, reach_of(b.file, target.interface));
            b.code.describe_call(passed);
            results
        });
        let result = room.or_else(|| self.receive(&convention.returned, &results))?;
        self.end_life_later(&result);
        Some(result)
    }

    /// A variable that is passed twice has one address, so that each dummy sees what the other is given.
    fn with_repeats_in_memory(&mut self, actuals: &[Option<Actual>]) -> Vec<Option<Actual>> {
        let variables =
            |actual: &Actual| if let Place::Variables(value) = &actual.place { value.parts() } else { Vec::new() };
        let mut actuals = actuals.to_vec();
        for position in 0..actuals.len() {
            let Some(first) = actuals[position].clone().filter(|first| !variables(first).is_empty()) else { continue };
            let same: Vec<_> =
                actuals.iter_mut().flatten().filter(|other| variables(other) == variables(&first)).collect();
            if same.len() > 1 {
                let cell = self.addressable(&first, Intent::InOut);
                same.into_iter().for_each(|actual| actual.place = Place::Memory(cell.clone()));
            }
        }
        actuals
    }

    /// Passes the storage of a result that comes back through an argument.
    fn make_room_for_result(
        &mut self,
        out: &mut Outgoing,
        convention: &Convention,
        target: &Target,
        actuals: &[Option<Actual>],
    ) -> Option<(Place, Option<loops::Actual>)> {
        let Returned::Argument(slot) = &convention.returned else { return None };
        let (element, axes) = self.result_shape(target.interface, actuals);
        let place = if let Some(destination) = &target.destination {
            Place::Memory(destination.clone())
        } else if let Mode::Handle(format) = slot.mode {
            let declared = &self.file.program[self.file.program[target.interface].result?].declared;
            let handle = self
                .temporary_handle(format, element.length.filter(|_| declared.length != Some(typed::Length::Deferred)));
            self.clear(&handle);
            handle.into()
        } else {
            Place::Memory(self.raw_storage("result", element, &axes))
        };
        let actual = Actual { place: place.clone(), ty: slot.ty, present: Expr::bool(true) };
        Some((place, self.pass_argument(out, slot, &actual, Usage { intent: Intent::InOut, ..Usage::of(None, false) })))
    }

    pub(super) fn receive(&mut self, returned: &Returned, results: &[Expr]) -> Option<Place> {
        let value = match returned {
            Returned::Nothing | Returned::Argument(_) => return None,
            Returned::Scalar(ty) => self.value_of_scalar(&results[0], *ty),
            Returned::Pieces(ty, pieces) => self.join(results, (*ty).into(), pieces),
            Returned::Pointer(format) => {
                let handle = self.temporary_handle(*format, None);
                self.code.set_descriptor_field(&handle.cell, 0, &results[0]);
                return Some(handle.into());
            }
        };
        Some(Place::Value(value).followed(self))
    }
}

impl Code<'_> {
    /// Returns the results.
    pub fn emit_call(&mut self, callee: Expr, signature: Signature, out: Outgoing, reach: Reach) -> Vec<Expr> {
        let values: Vec<_> = signature.results.iter().map(|ty| self.settled_variable("result", ty.scalar)).collect();
        let (Outgoing { arguments, reads, writes }, results) = (out, values.iter().map(id_of).collect());
        let call = Call {
            callee,
            signature: Rc::new(signature),
            arguments,
            results,
            reads,
            writes,
            reach,
            actuals: Vec::new(),
        };
        self.emit(StmtKind::Call(Box::new(call)));
        values
    }
}

impl File<'_> {
    pub(super) fn symbol_of(&self, id: ProcId) -> String {
        let procedure = &self.program[id];
        procedure.binding.clone().unwrap_or_else(|| match procedure.linkage {
            typed::Linkage::Module(module) => self
                .module_symbol(ModuleEntity::Procedure, module, &procedure.name)
                .expect("every host names its procedures"),
            typed::Linkage::Internal { host } => format!("{}.{}", self.symbol_of(host), procedure.name),
            _ => self.abi.external_symbol(&procedure.name),
        })
    }

    pub(super) fn code_of(&self, id: ProcId) -> Expr {
        Expr::new(Scalar::Ptr, ExprKind::Procedure(self.symbol_of(id).into()))
    }
}
