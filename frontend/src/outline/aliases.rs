//! Keeps what ASSOCIATE and EQUIVALENCE say about aliasing, when they stay with the host and a nest does not.

use super::Obstacle;
use super::arguments::{Argument, Planner};
use super::callees::is_global;
use super::part::Part;
use crate::typed::{Designator, Selector, Storage, Type};

impl Planner<'_> {
    /// An associate name is its selector under another name, which dummy arguments are taken never to be.
    pub(super) fn mark_aliases(&self, arguments: &mut [Argument]) -> Result<(), Obstacle> {
        let is_associate = |argument: &Argument| self.program[argument.part.base].storage == Storage::Associate;
        if !arguments.iter().any(is_associate) {
            return Ok(());
        }
        let origins: Vec<_> = arguments.iter().map(|argument| self.origin(argument.part.clone())).collect();
        for (index, origin) in origins.iter().enumerate() {
            let may_overlap =
                |other: &Option<Part>| origin.as_ref().zip(other.as_ref()).is_none_or(|(a, b)| a.overlaps(b));
            let base = arguments[index].part.base;
            let is_shared =
                arguments.iter().zip(&origins).any(|(other, part)| other.part.base != base && may_overlap(part));
            arguments[index].target |= is_shared || origin.as_ref().is_none_or(|part| self.is_pointed_at(part));
            if !is_associate(&arguments[index]) {
                continue;
            }
            let name = &self.program[arguments[index].part.base];
            let refuse =
                |what| Err(Obstacle::new(name.span, format!("`{}` may be another name for {what}", name.name)));
            if self.is_reached_by_symbol(&arguments[index].part, origin.as_ref()) {
                return refuse("a global variable");
            }
            // gfortran passes a copy of `cells%mass`, which would not follow what happens to `cells`.
            let lies_in_array =
                |part: &Part| part.declarations(self.program).iter().rev().skip(1).any(|outer| outer.rank() > 0);
            if is_shared && name.declared.rank() > 0 && origin.as_ref().is_some_and(lies_in_array) {
                return refuse("a part of an array of records that it also uses");
            }
        }
        Ok(())
    }

    /// Members of one COMMON block or EQUIVALENCE may overlap.
    pub(super) fn mark_shared_storage(&self, arguments: &mut [Argument]) {
        let group = |argument: &Argument| match self.program[argument.part.base].storage {
            Storage::Group { group, .. } => Some(group),
            _ => None,
        };
        let groups: Vec<_> = arguments.iter().filter_map(group).collect();
        for argument in arguments {
            argument.target |= groups.iter().filter(|&&other| Some(other) == group(argument)).count() > 1;
        }
    }

    fn is_reached_by_symbol(&self, name: &Part, origin: Option<&Part>) -> bool {
        let mut bases = self.references.variables.iter().map(|reference| reference.base);
        let has_calls = !self.references.calls.is_empty();
        match origin.map(|part| (part.base, self.program[part.base].storage)) {
            Some((_, Storage::Group { .. })) => true,
            Some((base, Storage::Module(_))) => has_calls || bases.any(|other| other == base),
            Some(_) => false,
            None => bases.filter(|&base| is_global(self.program, base)).any(|base| {
                let (global, ty) = (&self.program[base], name.declared(self.program).ty);
                global.storage != Storage::Constant
                    && (global.declared.ty == ty || matches!(global.declared.ty, Type::Record(_)))
            }),
        }
    }

    /// The storage behind a part, whatever the subscripts. It is unknown for a construct outside the subset.
    fn origin(&self, part: Part) -> Option<Part> {
        if self.program[part.base].storage != Storage::Associate {
            return Some(part);
        }
        let selector = self.selectors.get(&part.base)?;
        let Some(Designator { base, path }) = selector.as_designator() else { return Some(part) };
        // SELECT TYPE gives the name another type, whose components the selector does not have.
        let components = if selector.ty == self.program[part.base].declared.ty { part.components } else { Vec::new() };
        let named =
            path.iter().filter_map(|step| if let Selector::Component(index) = step { Some(*index) } else { None });
        self.origin(Part { base: *base, components: named.chain(components).collect() })
    }
}
