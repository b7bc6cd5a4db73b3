//! Decides how each variable that a nest uses reaches it.
//!
//! Module variables and COMMON are reached by their symbols. Of a record, the nest gets the components that it
//! uses, so that it need not know the rest.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Obstacle;
use super::call::{inquires_bounds, is_pure, travels_as_class};
use super::callees::{has_state, is_global};
use super::flow::{Lifetime, Locals};
use super::part::Part;
use super::references::{Reference, References};
use crate::source::Sources;
use crate::typed::{Declared, Designator, Expr, Indirection, ProcId, Program, Selector, Shape, Storage, Type, VarId};

pub struct Argument {
    pub part: Part,
    pub passing: Passing,
    pub written: bool,
    /// It may share storage with another argument or with what a pointer reaches.
    pub target: bool,
    pub optional: bool,
    /// The call passes the data of this pointer or allocatable, and not its descriptor.
    pub followed: bool,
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
    pub calls_unknown: bool,
    /// The internal procedures that it holds copies of, since they use the same variables.
    pub internals: BTreeSet<ProcId>,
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
    /// Whether that construct is outside the subset, so that only the host knows which variables it makes private.
    pub privatized: bool,
    pub locals: Locals,
    /// Whether it calls impure code that fhoist does not see, which may have kept the address of any variable.
    pub calls_unknown: bool,
}

impl Planner<'_> {
    pub fn plan(&self) -> Result<Plan, Obstacle> {
        let mut plan = Plan {
            scoped: self.references.scoped.clone(),
            temporaries: self.references.temporaries.clone(),
            calls: self.references.calls.iter().map(|&(callee, _)| callee).collect(),
            calls_unknown: self.calls_unknown,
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
        self.mark_shared_storage(&mut plan.arguments);
        Ok(plan)
    }

    /// The parts to pass, none inside another, each with the references to it.
    fn parts(&self) -> Result<BTreeMap<Part, Vec<&Reference<'_>>>, Obstacle> {
        let mut wanted = Vec::new();
        for reference in &self.references.variables {
            if self.needs_passing(reference)? {
                wanted.push((self.deepest_part(reference), reference));
            } else {
                self.require_layouts(reference, 0)?;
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
            let is_declared = variable.storage == Storage::Local && self.references.scoped.contains(&reference.base);
            let has_value = has_state(self.program, reference.base) || (self.locals == Locals::Defined && is_declared);
            return if has_value { refuse("is SAVEd or given a first value inside it") } else { Ok(false) };
        }
        if self.references.forks && self.program.is_thread_private(reference.base) {
            return refuse("is THREADPRIVATE, and the nest starts threads");
        }
        match variable.storage {
            Storage::Constant => return Ok(false),
            Storage::Dummy(dummy) if dummy.optional && dummy.value => return refuse("is OPTIONAL and has VALUE"),
            _ if !is_global(self.program, reference.base) => return Ok(true),
            _ => {}
        }
        let has_symbol = !self.privatized && self.program.placed_by_host(reference.base).is_none();
        if has_symbol && has_layout(self.program, &variable.declared) {
            return Ok(false);
        }
        let written_as =
            self.sources.text(reference.span).split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').next();
        if !self.references.calls.is_empty() || reference.by_callee {
            refuse("would be passed to it, but can be reached in another way too")
        } else if !written_as.is_some_and(|name| name.eq_ignore_ascii_case(variable.name.as_bytes())) {
            refuse("is known here by another name")
        } else {
            Ok(true)
        }
    }

    /// Checks the steps of a reference that the nest takes itself, after the host has taken `skipped` of them.
    fn require_layouts(&self, reference: &Reference, skipped: usize) -> Result<(), Obstacle> {
        let designator = Designator { base: reference.base, path: reference.path.to_vec() };
        let mut entities = designator.entities(self.program).into_iter().skip(skipped).map(|(declared, _)| declared);
        let Some(declared) = entities.find(|declared| !has_layout(self.program, declared)) else { return Ok(()) };
        let construct = match declared.ty {
            Type::Record(id) if self.program[id].opaque => self.program[id].unsupported.as_deref(),
            Type::Record(_) => Some("polymorphic array"),
            _ => declared.unsupported.as_deref(),
        };
        Err(Obstacle::new(reference.span, format!("not supported: {}", construct.unwrap_or("this type"))))
    }

    fn is_optional(&self, part: &Part) -> bool {
        part.components.is_empty() && matches!(self.program[part.base].storage, Storage::Dummy(dummy) if dummy.optional)
    }

    fn deepest_part(&self, reference: &Reference) -> Part {
        let mut part = Part { base: reference.base, components: Vec::new() };
        for selector in reference.path {
            let declared = part.declared(self.program);
            let (Selector::Component(index), 0) = (selector, declared.rank()) else { break };
            if matches!(declared.ty, Type::Record(record) if self.program[record].is_c_address()) {
                break;
            }
            // The call follows a pointer at once, which is wrong for one that is undefined and never used.
            let is_pointer = declared.indirection == Indirection::Pointer;
            if is_pointer && (reference.conditional || is_ordinary(self.program, declared)) {
                break;
            }
            part.components.push(*index);
        }
        part
    }

    fn argument(&self, part: Part, references: &[&Reference]) -> Result<Argument, Obstacle> {
        let (variable, declared) = (&self.program[part.base], part.declared(self.program));
        let refuse = |why: &str| Err(Obstacle::new(references[0].span, why));
        references.iter().try_for_each(|reference| self.require_layouts(reference, part.components.len()))?;
        if matches!(declared.ty, Type::Procedure(_)) {
            return refuse("it uses a procedure argument or pointer");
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
            return refuse("it needs the status of an allocatable or pointer that a call cannot pass as such");
        }
        // gfortran loses the new length of a component that it has passed, and the step of a pointer to substrings.
        let is_fragile = declared.indirection == Indirection::Pointer || !part.components.is_empty();
        if declared.ty == Type::Character && is_fragile && self.uses_descriptor_of(&part) {
            return refuse("it allocates or points a string that is a component or a pointer");
        }
        let written = references.iter().any(|reference| reference.written);
        if self.threaded && passing == Passing::Reference && is_counter {
            return refuse("its counter would no longer be private to a thread");
        }
        let is_reached_by_calls =
            variable.captured || (has_state(self.program, part.base) && self.program[self.procedure].recursive);
        let target = self.is_pointed_at(&part)
            || (self.calls_unknown && passing == Passing::Reference && !is_counter)
            || (is_reached_by_calls && self.calls_impure());
        let followed = passing != Passing::Nothing && self.must_follow(&part);
        Ok(Argument { optional: self.is_optional(&part), part, passing, written, target, followed })
    }

    /// A call has no name for the type of a record, and pure code may not hand on a pointer that it cannot change.
    fn must_follow(&self, part: &Part) -> bool {
        let declared = part.declared(self.program);
        let is_own = matches!(self.program[part.base].storage, Storage::Local | Storage::Result)
            && self.program[part.base].owner == Some(self.procedure)
            && part.components.is_empty();
        match declared.indirection {
            Indirection::Direct => false,
            Indirection::Pointer if !is_own && is_pure(self.program, self.procedure) => true,
            _ => matches!(declared.ty, Type::Record(_)),
        }
    }

    /// Whether data that the call passes where it is at the time may be elsewhere, or nowhere, during the nest.
    fn may_move(&self, part: &Part) -> bool {
        let is_followed =
            |declared: &Declared| matches!(declared.ty, Type::Record(_)) && declared.indirection != Indirection::Direct;
        let declarations = part.declarations(self.program);
        let callee_may_move_it = || self.calls_impure() && self.is_pointed_at(&part.prefix(part.components.len() - 1));
        (self.must_follow(part) && self.uses_descriptor_of(part))
            || (declarations[1..].iter().any(|declared| is_followed(declared)) && callee_may_move_it())
    }

    fn uses_descriptor_of(&self, part: &Part) -> bool {
        let is_the_part =
            |used: &&Designator| part.starts(used.base, &used.path) && used.path.len() == part.components.len();
        self.references.descriptors.iter().any(is_the_part)
    }

    fn calls_impure(&self) -> bool {
        self.references.calls.iter().any(|&(callee, _)| !self.program[callee].pure)
    }

    pub(super) fn is_pointed_at(&self, part: &Part) -> bool {
        let declarations = part.declarations(self.program);
        self.program[part.base].target
            || declarations.iter().any(|declared| declared.indirection == Indirection::Pointer)
    }

    fn guards(&self, argument: &Argument) -> Vec<Guard> {
        let part = &argument.part;
        let declarations = part.declarations(self.program);
        let is_record = matches!(part.declared(self.program).ty, Type::Record(_));
        let followed = part.components.len() + usize::from(is_record || argument.followed);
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
}

/// Whether fhoist can find the elements and components of an entity. A polymorphic array has no fixed step.
fn has_layout(program: &Program, declared: &Declared) -> bool {
    match declared.ty {
        Type::Record(record) => !(program[record].opaque || (declared.polymorphic && declared.rank() > 0)),
        ty => ty != Type::Opaque,
    }
}

fn is_ordinary(program: &Program, declared: &Declared) -> bool {
    declared.unsupported.is_none()
        && matches!(declared.ty, Type::Record(record) if program[record].unsupported.is_none())
}
