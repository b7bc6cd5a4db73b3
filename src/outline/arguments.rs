//! Decides how each variable that a nest uses reaches it.
//!
//! Module variables and COMMON are reached by their symbols. Of a record, the nest gets the components that it
//! uses, so that a CLASS object never crosses the call.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fhoist_frontend::source::Sources;
use fhoist_frontend::typed::{
    Declared, Designator, Expr, Indirection, ProcId, Program, Selector, Shape, Storage, Type, VarId,
};

use super::call::{inquires_bounds, travels_as_class};
use super::callees::{has_state, is_global};
use super::flow::Lifetime;
use super::references::{Reference, References};
use crate::coverage::Obstacle;

/// A variable, or a component reached from it through scalars.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub base: VarId,
    pub components: Vec<usize>,
}

pub struct Argument {
    pub part: Part,
    pub passing: Passing,
    pub written: bool,
    /// It may share storage with another argument or with what a pointer reaches.
    pub target: bool,
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Reference,
    Value,
    /// The nest has a variable of its own instead.
    Nothing,
}

/// What must hold for the arguments to exist. If it does not, the host's own code for the nest runs.
#[derive(Clone, PartialEq, Eq)]
pub struct Guard {
    pub inquiry: &'static str,
    pub part: Part,
}

#[derive(Default)]
pub struct Plan {
    pub arguments: Vec<Argument>,
    /// In the order in which they may be tested.
    pub guards: Vec<Guard>,
    pub scoped: BTreeSet<VarId>,
    pub temporaries: BTreeSet<VarId>,
    pub calls: Vec<ProcId>,
}

pub struct Planner<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub procedure: ProcId,
    pub references: &'a References<'a>,
    pub lifetimes: HashMap<VarId, Lifetime>,
    /// What the associate names around the nest stand for.
    pub selectors: &'a HashMap<VarId, &'a Expr>,
    /// Whether the nest lies in an OpenMP construct that stays with the host.
    pub threaded: bool,
}

impl Part {
    /// The declarations of the variable and of each component.
    pub fn declarations<'a>(&self, program: &'a Program) -> Vec<&'a Declared> {
        let mut declarations = vec![&program[self.base].declared];
        for &index in &self.components {
            if let Type::Record(record) = declarations[declarations.len() - 1].ty {
                declarations.push(&program[record].components[index].declared);
            }
        }
        declarations
    }

    pub fn declared<'a>(&self, program: &'a Program) -> &'a Declared {
        self.declarations(program)[self.components.len()]
    }

    /// The names that spell it. An inherited component is named without its parent, which may be abstract.
    pub fn names<'a>(&self, program: &'a Program) -> Vec<&'a str> {
        let mut names = vec![program[self.base].name.as_str()];
        for (position, (&index, outer)) in self.components.iter().zip(self.declarations(program)).enumerate() {
            let Type::Record(record) = outer.ty else { continue };
            if !(program[record].extends && index == 0 && position + 1 < self.components.len()) {
                names.push(&program[record].components[index].name);
            }
        }
        names
    }

    pub fn starts(&self, base: VarId, path: &[Selector]) -> bool {
        let wanted = self.components.iter().map(|&index| Selector::Component(index));
        self.base == base && path.get(..self.components.len()).is_some_and(|start| wanted.eq(start.iter().cloned()))
    }

    fn prefix(&self, length: usize) -> Self {
        Self { base: self.base, components: self.components[..length].to_vec() }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.base == other.base && self.components.iter().zip(&other.components).all(|(a, b)| a == b)
    }
}

impl Planner<'_> {
    pub fn plan(&self) -> Result<Plan, Obstacle> {
        let mut plan = Plan {
            scoped: self.references.scoped.clone(),
            temporaries: self.references.temporaries.clone(),
            calls: self.references.calls.iter().map(|&(callee, _)| callee).collect(),
            ..Plan::default()
        };
        for (part, references) in self.parts()? {
            let argument = self.argument(part, &references)?;
            for guard in self.guards(&argument).into_iter().filter(|_| argument.passing != Passing::Nothing) {
                if !plan.guards.contains(&guard) {
                    plan.guards.push(guard);
                }
            }
            plan.arguments.push(argument);
        }
        self.mark_aliases(&mut plan.arguments)?;
        Ok(plan)
    }

    /// The parts to pass, none inside another, each with the references to it.
    fn parts(&self) -> Result<BTreeMap<Part, Vec<&Reference<'_>>>, Obstacle> {
        let mut wanted = Vec::new();
        for reference in &self.references.variables {
            if self.needs_passing(reference)? {
                wanted.push((self.deepest_part(reference), reference));
            }
        }
        wanted.sort_by(|(a, _), (b, _)| a.cmp(b));
        let mut parts: BTreeMap<Part, Vec<_>> = BTreeMap::new();
        for (part, reference) in wanted {
            let outer = parts.last_key_value().map(|(last, _)| last).filter(|last| last.overlaps(&part)).cloned();
            parts.entry(outer.unwrap_or(part)).or_default().push(reference);
        }
        Ok(parts)
    }

    fn needs_passing(&self, reference: &Reference) -> Result<bool, Obstacle> {
        let variable = &self.program[reference.base];
        let refuse = |why: &str| Err(Obstacle::new(reference.span, format!("`{}` {why}", variable.name)));
        if self.references.is_inner(reference.base) {
            return if has_state(self.program, reference.base) { refuse("is SAVEd inside it") } else { Ok(false) };
        }
        if variable.storage == Storage::Constant {
            return Ok(false);
        }
        if !is_global(self.program, reference.base) {
            return match variable.storage {
                Storage::Group { .. } => refuse("is in an EQUIVALENCE"),
                Storage::Dummy(dummy) if dummy.optional && dummy.value => refuse("is OPTIONAL and has VALUE"),
                _ => Ok(true),
            };
        }
        if self.is_passable(&variable.declared) {
            return Ok(false);
        }
        let written_as =
            self.sources.text(reference.span).split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').next();
        if !self.references.calls.is_empty() || matches!(variable.storage, Storage::Group { .. }) {
            refuse("would be passed to it, but can be reached in another way too")
        } else if !written_as.is_some_and(|name| name.eq_ignore_ascii_case(variable.name.as_bytes())) {
            refuse("is known here by another name")
        } else {
            Ok(true)
        }
    }

    fn is_passable(&self, declared: &Declared) -> bool {
        declared.unsupported.is_none()
            && match declared.ty {
                Type::Record(record) => self.program[record].unsupported.is_none(),
                Type::Procedure(_) | Type::Opaque => false,
                _ => true,
            }
    }

    fn is_optional(&self, part: &Part) -> bool {
        part.components.is_empty() && matches!(self.program[part.base].storage, Storage::Dummy(dummy) if dummy.optional)
    }

    fn deepest_part(&self, reference: &Reference) -> Part {
        let mut part = Part { base: reference.base, components: Vec::new() };
        for selector in reference.path {
            let declared = part.declared(self.program);
            let (Selector::Component(index), 0) = (selector, declared.rank()) else { break };
            // The call follows a pointer at once, which is wrong for one that is undefined and never used.
            let is_pointer = declared.indirection == Indirection::Pointer;
            if is_pointer && (reference.conditional || self.is_passable(declared)) {
                break;
            }
            part.components.push(*index);
        }
        part
    }

    fn argument(&self, part: Part, references: &[&Reference]) -> Result<Argument, Obstacle> {
        let (variable, declared) = (&self.program[part.base], part.declared(self.program));
        let refuse = |why: &str| Err(Obstacle::new(references[0].span, why));
        if !self.is_passable(declared) {
            let record =
                if let Type::Record(id) = declared.ty { self.program[id].unsupported.as_deref() } else { None };
            return refuse(&format!(
                "not supported: {}",
                declared.unsupported.as_deref().or(record).unwrap_or("this type")
            ));
        }
        if matches!(declared.shape, Shape::AssumedSize { .. }) && travels_as_class(self.program, declared) {
            return refuse("it uses an assumed-size array of a type with type-bound procedures");
        }
        let is_counter = self.references.counters.contains(&part.base);
        let passing = match self.lifetimes.get(&part.base) {
            // Each thread makes the call, and they may hand each other values through this variable.
            _ if self.threaded && self.references.synchronizes && !is_counter => Passing::Reference,
            Some(Lifetime::Inside) => Passing::Nothing,
            Some(Lifetime::FlowsIn) if declared.rank() == 0 && declared.indirection == Indirection::Direct => {
                Passing::Value
            }
            _ => Passing::Reference,
        };
        if passing != Passing::Nothing && self.may_move(&part) {
            return refuse("it needs the status of an allocatable or pointer of derived type");
        }
        let written = references.iter().any(|reference| reference.written);
        if self.threaded && passing == Passing::Reference && is_counter {
            return refuse("its counter would no longer be private to a thread");
        }
        let is_reached_by_calls =
            variable.captured || (variable.storage == Storage::Saved && self.program[self.procedure].recursive);
        let target = self.is_pointed_at(&part) || (is_reached_by_calls && self.calls_impure());
        Ok(Argument { optional: self.is_optional(&part), part, passing, written, target })
    }

    /// The call passes a record where it is at the time, without its type and so without its descriptor.
    fn may_move(&self, part: &Part) -> bool {
        let is_followed =
            |declared: &Declared| matches!(declared.ty, Type::Record(_)) && declared.indirection != Indirection::Direct;
        let is_the_part =
            |used: &&Designator| part.starts(used.base, &used.path) && used.path.len() == part.components.len();
        let declarations = part.declarations(self.program);
        let callee_may_move_it = || self.calls_impure() && self.is_pointed_at(&part.prefix(part.components.len() - 1));
        (is_followed(part.declared(self.program)) && self.references.descriptors.iter().any(is_the_part))
            || (declarations[1..].iter().any(|declared| is_followed(declared)) && callee_may_move_it())
    }

    fn calls_impure(&self) -> bool {
        self.references.calls.iter().any(|&(callee, _)| !self.program[callee].pure)
    }

    fn is_pointed_at(&self, part: &Part) -> bool {
        let declarations = part.declarations(self.program);
        self.program[part.base].target
            || declarations.iter().any(|declared| declared.indirection == Indirection::Pointer)
    }

    fn guards(&self, argument: &Argument) -> Vec<Guard> {
        let part = &argument.part;
        let declarations = part.declarations(self.program);
        let is_record = matches!(part.declared(self.program).ty, Type::Record(_));
        let followed = part.components.len() + usize::from(is_record);
        let mut guards = Vec::new();
        let root = part.prefix(0);
        if self.is_optional(&root) && (followed > 0 || inquires_bounds(declarations[0])) {
            guards.push(Guard { inquiry: "present", part: root });
        }
        for (length, declared) in declarations.iter().enumerate().take(followed) {
            let inquiry = match declared.indirection {
                Indirection::Direct => continue,
                Indirection::Allocatable => "allocated",
                Indirection::Pointer => "associated",
            };
            guards.push(Guard { inquiry, part: part.prefix(length) });
        }
        guards
    }

    /// An associate name is its selector under another name, which dummy arguments are taken never to be.
    fn mark_aliases(&self, arguments: &mut [Argument]) -> Result<(), Obstacle> {
        let is_associate = |argument: &Argument| self.program[argument.part.base].storage == Storage::Associate;
        if !arguments.iter().any(is_associate) {
            return Ok(());
        }
        let origins: Vec<_> = arguments.iter().map(|argument| self.origin(argument.part.clone())).collect();
        for (index, origin) in origins.iter().enumerate() {
            let may_overlap =
                |other: &Option<Part>| origin.as_ref().zip(other.as_ref()).is_none_or(|(a, b)| a.overlaps(b));
            let is_shared = origins.iter().enumerate().any(|(other, part)| other != index && may_overlap(part));
            arguments[index].target |= is_shared || origin.as_ref().is_none_or(|part| self.is_pointed_at(part));
            if is_associate(&arguments[index]) && self.is_reached_by_symbol(&arguments[index].part, origin.as_ref()) {
                let name = &self.program[arguments[index].part.base];
                return Err(Obstacle::new(
                    name.span,
                    format!("`{}` may be another name for a global variable", name.name),
                ));
            }
        }
        Ok(())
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
        let Some(Designator { base, path }) = self.selectors.get(&part.base)?.as_designator() else {
            return Some(part);
        };
        let named =
            path.iter().filter_map(|step| if let Selector::Component(index) = step { Some(*index) } else { None });
        self.origin(Part { base: *base, components: named.chain(part.components).collect() })
    }
}
