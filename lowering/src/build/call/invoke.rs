//! The caller's side of a call that is not inlined.

use std::rc::Rc;

use fhoist_dialects::loops::{Call, Reach, Signature};
use typed::Intent;

use super::actual::{Outgoing, Usage};
use super::convention::{Convention, Mode, Returned};
use super::{Actual, Target};
use crate::abi::ModuleEntity;
use crate::build::builder::id_of;
use crate::build::*;

impl Builder<'_> {
    pub(super) fn symbol_of(&self, id: ProcId) -> String {
        let procedure = &self.file.program[id];
        procedure.binding.clone().unwrap_or_else(|| match procedure.linkage {
            typed::Linkage::Module(module) => self
                .module_symbol(ModuleEntity::Procedure, module, &procedure.name)
                .expect("every host names its procedures"),
            typed::Linkage::Internal { host } => format!("{}.{}", self.symbol_of(host), procedure.name),
            _ => self.file.abi.external_symbol(&procedure.name),
        })
    }

    pub(super) fn code_of(&self, id: ProcId) -> Expr {
        Expr::new(Scalar::Ptr, ExprKind::Procedure(self.symbol_of(id).into()))
    }

    pub(super) fn invoke(&mut self, target: &Target, actuals: &[Option<Actual>]) -> Option<Place> {
        let (program, procedure) = (self.file.program, &self.file.program[target.interface]);
        let chain = self.chain_for(target.interface).filter(|_| target.address.is_none());
        let types: Vec<_> = actuals.iter().flatten().map(|actual| actual.ty).collect();
        let convention = Convention::of(self.file, target.interface, &types, target.branches, chain.is_some());
        let mut out = Outgoing::new(&convention);
        if let (Some(at), Some(chain)) = (convention.chain, chain) {
            out.arguments[at] = chain;
        }
        let room = self.make_room_for_result(&mut out, &convention, target, actuals);
        let results = self.scope(|b| {
            for (index, (slot, actual)) in convention.slots.iter().zip(actuals).enumerate() {
                let dummy = procedure.dummies.get(index).map(|&dummy| &program[dummy]);
                if let Some(actual) = actual {
                    b.pass_argument(
                        &mut out,
                        slot,
                        actual,
                        Usage::of(dummy, procedure.pure && procedure.result.is_some()),
                    );
                }
            }
            let callee = target.address.clone().unwrap_or_else(|| b.code_of(target.interface));
            b.emit_call(
                callee,
                convention.signature.clone(),
                out,
                if procedure.pure { Reach::Reads } else { Reach::Anything },
            )
        });
        let result = room.or_else(|| self.receive(&convention.returned, &results))?;
        self.end_life_later(&result);
        Some(result)
    }

    /// Returns the results.
    pub(super) fn emit_call(&mut self, callee: Expr, signature: Signature, out: Outgoing, reach: Reach) -> Vec<Expr> {
        let values: Vec<_> = signature.results.iter().map(|ty| self.settled_variable("result", ty.scalar)).collect();
        let (Outgoing { arguments, reads, writes }, results) = (out, values.iter().map(id_of).collect());
        let call = Call { callee, signature: Rc::new(signature), arguments, results, reads, writes, reach };
        self.emit(StmtKind::Call(Box::new(call)));
        values
    }

    /// Passes the storage of a result that comes back through an argument.
    fn make_room_for_result(
        &mut self,
        out: &mut Outgoing,
        convention: &Convention,
        target: &Target,
        actuals: &[Option<Actual>],
    ) -> Option<Place> {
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
        self.pass_argument(out, slot, &actual, Usage { intent: Intent::InOut, contiguous: false });
        Some(place)
    }

    pub(super) fn receive(&mut self, returned: &Returned, results: &[Expr]) -> Option<Place> {
        let value = match returned {
            Returned::Nothing | Returned::Argument(_) => return None,
            Returned::Scalar(ty) => self.value_of_scalar(&results[0], *ty),
            Returned::Pieces(ty, pieces) => self.join(results, *ty, pieces),
            Returned::Pointer(format) => {
                let handle = self.temporary_handle(*format, None);
                self.set_descriptor_field(&handle.cell, 0, &results[0]);
                return Some(handle.into());
            }
        };
        Some(Place::Value(value).followed(self))
    }
}
