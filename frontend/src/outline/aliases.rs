//! Keeps what ASSOCIATE and EQUIVALENCE say about aliasing, when they stay with the host and a nest does not.

use std::ops::Range;

use super::Obstacle;
use super::arguments::{Argument, Planner};
use super::callees::is_global;
use super::part::{Part, constant_size};
use super::references::Reference;
use crate::typed::{Designator, GroupId, Selector, Storage};

impl Planner<'_> {
    /// An associate name is its selector under another name, which dummy arguments are taken never to be.
    pub(super) fn mark_aliases(&self, arguments: &mut [Argument]) -> Result<(), Obstacle> {
        let is_associate = |argument: &Argument| self.program[argument.part.base].storage == Storage::Associate;
        if !arguments.iter().any(is_associate) {
            return Ok(());
        }
        let origins: Vec<_> = arguments.iter().map(|argument| self.origin(argument.part.clone())).collect();
        for (index, origin) in origins.iter().enumerate() {
            let base = arguments[index].part.base;
            let is_shared =
                arguments.iter().zip(&origins).any(|(other, part)| other.part.base != base && origin.overlaps(part));
            arguments[index].target |= is_shared || self.is_pointed_at(origin);
            if is_associate(&arguments[index]) && self.is_reached_by_symbol(origin) {
                let name = &self.program[base];
                return Err(Obstacle::new(name.span, format!("`{}` is another name for a global variable", name.name)));
            }
        }
        Ok(())
    }

    /// gfortran gives `a = f(a)` a temporary only if it sees that the elemental `f`, or a procedure that `f` calls,
    /// reads an array that is not its own.
    pub(super) fn check_outer_arrays(&self) -> Result<(), Obstacle> {
        let procedure = &self.program[self.procedure];
        let is_outer = |reference: &&Reference| {
            let variable = &self.program[reference.base];
            let is_own = variable.owner == Some(self.procedure) && !is_global(self.program, reference.base);
            variable.declared.rank() > 0 && variable.storage != Storage::Constant && !is_own
        };
        let read = self.references.variables.iter().find(is_outer).map(|reference| reference.span);
        let called = self.references.calls.first().map(|&(_, span)| span).filter(|_| procedure.elemental);
        match read.or(called).filter(|_| procedure.pure || procedure.elemental) {
            Some(span) => Err(Obstacle::new(span, "the host must see which arrays an elemental procedure may read")),
            None => Ok(()),
        }
    }

    /// Equivalenced arguments become targets. Targets of different types are taken never to overlap.
    pub(super) fn mark_shared_storage(&self, arguments: &mut [Argument]) -> Result<(), Obstacle> {
        let members: Vec<_> = (0..arguments.len()).filter_map(|at| Some((at, self.bytes(&arguments[at])?))).collect();
        for (first, (group, bytes)) in &members {
            for (second, (other_group, other_bytes)) in &members {
                let (one, other) = (&arguments[*first], &arguments[*second]);
                let overlap = group == other_group && bytes.start < other_bytes.end && other_bytes.start < bytes.end;
                if !overlap || one.part.base == other.part.base {
                    continue;
                }
                if one.written && one.part.declared(self.program).ty != other.part.declared(self.program).ty {
                    let variable = &self.program[one.part.base];
                    let why = format!("`{}` shares its storage with a variable of another type", variable.name);
                    return Err(Obstacle::new(variable.span, why));
                }
                arguments[*first].target = true;
            }
        }
        Ok(())
    }

    /// Where the argument's variable lies in a COMMON block or an EQUIVALENCE.
    fn bytes(&self, argument: &Argument) -> Option<(GroupId, Range<u64>)> {
        let variable = &self.program[argument.part.base];
        let Storage::Group { group, offset } = variable.storage else { return None };
        Some((group, offset..constant_size(&variable.declared).map_or(u64::MAX, |size| offset + size)))
    }

    fn is_reached_by_symbol(&self, origin: &Part) -> bool {
        match self.program[origin.base].storage {
            Storage::Group { .. } => true,
            Storage::Module(_) => {
                !self.references.calls.is_empty() || self.references.variables.iter().any(|r| r.base == origin.base)
            }
            Storage::Local
            | Storage::Dummy(_)
            | Storage::Result
            | Storage::Saved
            | Storage::Constant
            | Storage::Associate => false,
        }
    }

    /// The storage behind a part, whatever the subscripts.
    fn origin(&self, part: Part) -> Part {
        let Some(selector) = self.selectors.get(&part.base) else { return part };
        let Some(Designator { base, path }) = selector.as_designator() else { return part };
        // SELECT TYPE gives the name another type, whose components the selector does not have.
        let components = if selector.ty == self.program[part.base].declared.ty { part.components } else { Vec::new() };
        let named =
            path.iter().filter_map(|step| if let Selector::Component(index) = step { Some(*index) } else { None });
        self.origin(Part { base: *base, components: named.chain(components).collect() })
    }
}
