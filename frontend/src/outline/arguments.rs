//! Decides how each variable that a nest uses reaches it.
//!
//! Module variables and COMMON are reached by their symbols. Of a record, the nest gets the components that it
//! uses, so that it need not know the rest.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Obstacle;
use super::call::{inquires_bounds, is_pure};
use super::callees::{Reach, has_state, is_global};
use super::flow::{Lifetime, Locals};
use super::part::Part;
use super::references::{Reference, References};
use crate::typed::{Declared, Designator, Expr, Indirection, ProcId, Program, Selector, Storage, Type, VarId};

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
    /// Variables that may exist only since the nest uses them.
    pub implicit: BTreeSet<VarId>,
    /// The counters that OpenMP makes private in all of the region around the nest.
    pub private_counters: BTreeSet<VarId>,
    /// The internal procedures that it holds copies of, since they use the same variables.
    pub internals: BTreeSet<ProcId>,
}

pub struct Planner<'a> {
    pub program: &'a Program,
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
    pub reach: Reach,
}

impl Planner<'_> {
    pub fn plan(&self) -> Result<Plan, Obstacle> {
        self.check_outer_arrays()?;
        let mut plan = Plan {
            scoped: self.references.scoped.clone(),
            temporaries: self.references.temporaries.clone(),
            calls: self.references.calls.iter().map(|&(callee, _)| callee).collect(),
            calls_unknown: self.reach == Reach::Unknown,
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
        self.mark_shared_storage(&mut plan.arguments)?;
        if self.threaded {
            plan.private_counters.extend(self.references.counters.iter().filter(|&&id| !self.references.is_inner(id)));
        }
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
            _ if !is_global(self.program, reference.base) => return Ok(true),
            _ => {}
        }
        let has_symbol = !self.privatized && self.program.placed_by_host(reference.base).is_none();
        if has_symbol && has_layout(self.program, &variable.declared) {
            return Ok(false);
        }
        if !self.references.calls.is_empty() || reference.by_callee {
            return refuse("would be passed to it, but can be reached in another way too");
        }
        Ok(true)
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
        references.iter().try_for_each(|reference| self.require_layouts(reference, part.components.len()))?;
        let passing = self.passing(&part);
        let written = references.iter().any(|reference| reference.written);
        let argument = Argument {
            optional: self.is_optional(&part),
            target: self.is_pointed_at(&part) || (passing == Passing::Reference && self.is_exposed(&part, written)),
            followed: passing != Passing::Nothing && self.must_follow(&part),
            part,
            passing,
            written,
        };
        let checked = match passing {
            Passing::Nothing => Ok(()),
            _ if self.may_move(&argument.part) => {
                Err("may be allocated or pointed anew, and a call passes only its data")
            }
            Passing::Reference | Passing::Value => self.check_passable(&argument, references),
        };
        let name = || argument.part.names(self.program).join("%");
        checked.map_err(|why| Obstacle::new(references[0].span, format!("`{}` {why}", name())))?;
        Ok(argument)
    }

    fn passing(&self, part: &Part) -> Passing {
        let declared = part.declared(self.program);
        // Each thread makes the call, and they may hand each other values through this variable.
        if self.threaded && self.references.synchronizes && !self.references.counters.contains(&part.base) {
            return Passing::Reference;
        }
        match self.lifetimes[&part.base] {
            Lifetime::Inside => Passing::Nothing,
            Lifetime::FlowsIn if declared.rank() == 0 && declared.indirection == Indirection::Direct => Passing::Value,
            Lifetime::FlowsIn | Lifetime::Outlives => Passing::Reference,
        }
    }

    /// Whether code outside the nest may use the part while the nest runs.
    fn is_exposed(&self, part: &Part, written: bool) -> bool {
        let by_other_threads = self.threaded && self.references.synchronizes && !written;
        let by_callees = match self.reach {
            Reach::Copies => false,
            // It may call back an internal procedure.
            Reach::Pure => self.program[part.base].captured,
            Reach::Unknown => self.program[part.base].captured || !self.references.counters.contains(&part.base),
        };
        by_other_threads || by_callees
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
        let in_component = part.declarations(self.program)[1..].iter().any(|declared| is_followed(declared));
        (self.must_follow(part) && self.uses_descriptor_of(part))
            || (self.must_follow(part) || in_component) && self.may_change_holder(part)
    }

    /// Whether the nest may change, under another name, a variable that holds a pointer or allocatable on the way.
    fn may_change_holder(&self, part: &Part) -> bool {
        let is_associate = |id: VarId| self.program[id].storage == Storage::Associate;
        let variable = &self.program[part.base];
        let holder = part.components.len().checked_sub(1).map(|length| part.prefix(length));
        let is_target = holder.as_ref().is_some_and(|holder| self.is_pointed_at(holder));
        let changes_holder = |other: &Reference| {
            let may_be_same = is_target || is_associate(other.base) || is_associate(part.base);
            other.written && other.base != part.base && may_be_same && self.is_whole_record(other)
        };
        (is_target && self.calls_impure())
            || (self.reach == Reach::Unknown && (variable.captured || has_state(self.program, part.base)))
            || (holder.is_some() && self.references.variables.iter().any(changes_holder))
    }

    fn is_whole_record(&self, reference: &Reference) -> bool {
        let designator = Designator { base: reference.base, path: reference.path.to_vec() };
        designator.entities(self.program).last().is_some_and(|(declared, _)| matches!(declared.ty, Type::Record(_)))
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
