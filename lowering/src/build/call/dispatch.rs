//! Calls whose target depends on the dynamic type of an object.
//!
//! The address in the type's table is compared with each target that the file knows of, so that those calls are
//! direct and can be inlined. The call through the address comes last, for the types that the file cannot see.

use typed::Dispatch;

use super::{Actual, Target};
use crate::abi::type_tables;
use crate::build::*;

/// More tests than these cost more than the call through the address saves.
const MOST_TESTS: usize = 4;
/// Inlined targets may dispatch in turn, even to themselves.
const DEEPEST_TESTS: usize = 2;

impl Builder<'_> {
    /// Makes `target` direct, or gives it an address and the procedures that are likely to be there.
    pub(super) fn resolve_dispatch(&mut self, dispatch: &Dispatch, target: &mut Target) {
        let program = self.file.program;
        let place = self.designator(&dispatch.object);
        let dynamic = self.in_memory(place, Type::Record(dispatch.declared_type)).dynamic_type();
        let likely = match dynamic {
            _ if self.open_dispatches >= DEEPEST_TESTS => Vec::new(),
            DynamicType::Known(id) => Vec::from_iter(program.bound_procedure(id, &dispatch.binding)),
            DynamicType::Table(_) => program.likely_targets(dispatch),
        };
        if let (DynamicType::Known(_), &[known]) = (&dynamic, &likely[..]) {
            (target.address, target.likely) = (Some(self.file.code_of(known)), likely);
            return;
        }
        let path =
            type_tables::binding_path(self.file.host_library(), program, dispatch.declared_type, &dispatch.binding);
        if path.is_none() {
            self.unsupported("a binding whose place in the type's table no module file gives");
        }
        let table = self.table_of(&dynamic);
        let address =
            path.into_iter().flatten().fold(table, |at, offset| self.code.table_entry(&at, offset, Scalar::Ptr));
        target.address = Some(self.code.pin_as(&dispatch.binding, &address));
        target.likely = if likely.len() <= MOST_TESTS { likely } else { Vec::new() };
    }

    /// The call of a target that has likely procedures.
    pub(super) fn dispatch(&mut self, target: &Target, actuals: &[Option<Actual>]) -> Option<Place> {
        let (program, interface) = (self.file.program, &self.file.program[target.interface]);
        let declared = interface.result.map(|result| &program[result].declared);
        let is_plain = |declared: &typed::Declared| {
            declared.rank() == 0 && declared.indirection == Indirection::Direct && declared.length.is_none()
        };
        let is_copyable = |declared| is_plain(declared) && !self.file.layouts.owns_memory(declared.ty);
        let is_certain = target.address == Some(self.file.code_of(target.likely[0]));
        if !is_certain && (interface.alternate_returns || !declared.is_none_or(is_copyable)) {
            return self.call(&Target { likely: Vec::new(), ..target.clone() }, actuals);
        }
        self.open_dispatches += 1;
        let result = if is_certain {
            self.call(&direct(target, target.likely[0]), actuals)
        } else {
            let result = declared.map(|declared| self.scalar_temporary("result", &declared.ty.into()));
            self.test_targets(target, &target.likely, actuals, result.as_ref());
            result
        };
        self.open_dispatches -= 1;
        result
    }

    fn test_targets(&mut self, target: &Target, likely: &[ProcId], actuals: &[Option<Actual>], result: Option<&Place>) {
        let call = |b: &mut Self, chosen: Target| {
            if let (Some(value), Some(result)) = (b.call(&chosen, actuals), result) {
                b.write(result, &b.code.read(&value));
            }
        };
        let Some((&first, others)) = likely.split_first() else {
            return call(self, Target { likely: Vec::new(), ..target.clone() });
        };
        let is_first = target.address.as_ref().expect("it is not direct").compare(Eq, &self.file.code_of(first));
        self.branch(&is_first, |b| call(b, direct(target, first)), |b| b.test_targets(target, others, actuals, result));
    }
}

fn direct(target: &Target, interface: ProcId) -> Target {
    Target { interface, address: None, likely: Vec::new(), ..target.clone() }
}
