//! How a nest reaches the procedures of its own file: by the host's symbol, or through a private copy.
//!
//! A copy can be inlined, and is the only way to an internal procedure, which has no symbol. A PRIVATE procedure
//! that cannot be copied is given one.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Obstacle;
use super::flow::{Flow, Locals};
use super::references::References;
use crate::typed::{Body, GroupKind, Linkage, ProcId, Program, Storage, VarId};

/// A larger procedure gains nothing from inlining, so it is not compiled twice unless it has no symbol.
const MOST_STATEMENTS_TO_COPY: usize = 60;

/// What the calls of a nest may run, directly or through other calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Only code that fhoist compiles with it.
    Copies,
    Pure,
    /// Impure code that fhoist does not see, which may have kept the address of any variable.
    Unknown,
}

pub struct Callees<'a> {
    program: &'a Program,
    /// The external procedures that this file defines.
    externals: HashMap<&'a str, ProcId>,
    /// Each procedure that gets a copy when it is called, with the procedures that it calls or contains.
    copied: HashMap<ProcId, Vec<ProcId>>,
    /// Internal procedures that use their host's variables, and so are copied only with it or with a nest of it.
    dependent: HashSet<ProcId>,
}

impl<'a> Callees<'a> {
    pub fn new(program: &'a Program, refused: &[Obstacle], locals: Locals) -> Self {
        let defined = || program.procedure_ids().filter(|&id| program[id].body.is_some());
        let externals = defined().filter(|&id| program[id].linkage == Linkage::External);
        let externals = externals.map(|id| (program[id].name.as_str(), id)).collect();
        let mut callees = Self { program, externals, copied: HashMap::new(), dependent: HashSet::new() };
        for id in defined() {
            callees.examine(id, refused, locals);
        }
        while callees.drop_unreachable() {}
        callees
    }

    fn examine(&mut self, id: ProcId, refused: &[Obstacle], locals: Locals) {
        let (program, procedure) = (self.program, &self.program[id]);
        let Some(body) = procedure.body.as_ref().filter(|body| body.unsupported.is_empty()) else { return };
        let references = References::of_body(program, body);
        if procedure.linkage == Linkage::Main
            || references.obstacle.is_some()
            || refused.iter().any(|obstacle| procedure.span.to(body.end).contains(obstacle.span))
            || references.scoped.iter().any(|&variable| has_state(program, variable))
            || (statement_count(body) > MOST_STATEMENTS_TO_COPY && has_symbol(program, id))
            || Flow::needs_first_values(program, id, locals, &references.scoped)
        {
            return;
        }
        let is_hosts = |variable| !is_global(program, variable) && program[variable].owner != Some(id);
        if references.variables.iter().any(|reference| is_hosts(reference.base)) {
            self.dependent.insert(id);
        }
        let called = references.calls.iter().map(|&(callee, _)| self.definition(callee));
        self.copied.insert(id, called.chain(body.internals.iter().copied()).collect());
    }

    /// One step towards a set of copies that need only each other and symbols. Says whether anything changed.
    fn drop_unreachable(&mut self) -> bool {
        let is_missing = |needed: &ProcId| !self.is_reachable(*needed);
        let is_internal = |id: ProcId| matches!(self.program[id].linkage, Linkage::Internal { .. });
        let (mut dropped, mut dependent) = (Vec::new(), Vec::new());
        for (&id, needed) in &self.copied {
            if needed.iter().any(is_missing) {
                dropped.push(id);
            } else if is_internal(id)
                && !self.dependent.contains(&id)
                && needed.iter().any(|n| self.dependent.contains(n))
            {
                dependent.push(id);
            }
        }
        let changed = !(dropped.is_empty() && dependent.is_empty());
        dropped.iter().for_each(|id| _ = self.copied.remove(id));
        self.dependent.extend(dependent);
        changed
    }

    fn definition(&self, callee: ProcId) -> ProcId {
        let procedure = &self.program[callee];
        let defined = self.externals.get(procedure.name.as_str()).filter(|_| procedure.linkage == Linkage::External);
        defined.copied().filter(|&id| self.program[id].binding == procedure.binding).unwrap_or(callee)
    }

    pub fn is_reachable(&self, callee: ProcId) -> bool {
        has_symbol(self.program, callee) || is_private(self.program, callee) || self.copied.contains_key(&callee)
    }

    /// Whether a call may do anything at all, as far as the nest's own object shows.
    pub fn is_unknown(&self, callee: ProcId) -> bool {
        !self.program[callee].pure && !self.copied.contains_key(&self.definition(callee))
    }

    pub fn reach(&self, callees: impl Iterator<Item = ProcId>) -> Reach {
        let unseen = self.reached(callees, |_| true).into_iter().filter(|id| !self.copied.contains_key(id));
        unseen.map(|id| if self.program[id].pure { Reach::Pure } else { Reach::Unknown }).max().unwrap_or(Reach::Copies)
    }

    /// `callees`, and all that their copies lead to, as far as `is_followed` holds.
    fn reached(&self, callees: impl Iterator<Item = ProcId>, is_followed: impl Fn(ProcId) -> bool) -> BTreeSet<ProcId> {
        let mut pending: Vec<ProcId> = callees.map(|callee| self.definition(callee)).collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if is_followed(id) && reached.insert(id) {
                pending.extend(self.copied.get(&id).into_iter().flatten());
            }
        }
        reached
    }

    /// The internal procedures that a nest which calls `callees` must hold as its own.
    pub fn dependents(&self, callees: impl Iterator<Item = ProcId>) -> BTreeSet<ProcId> {
        self.reached(callees, |id| self.dependent.contains(&id))
    }

    /// Each nest has copies of its own, so larger ones would be compiled over and over.
    pub fn fit_in_a_nest(&self, dependents: &BTreeSet<ProcId>) -> bool {
        let bodies = dependents.iter().filter_map(|&id| self.program[id].body.as_ref());
        bodies.map(statement_count).sum::<usize>() <= MOST_STATEMENTS_TO_COPY
    }

    /// The copies that calls to `callees` need, and the PRIVATE procedures that need a symbol.
    pub fn needs(&self, callees: impl Iterator<Item = ProcId>) -> (BTreeSet<ProcId>, BTreeSet<ProcId>) {
        let reached = self.reached(callees, |id| self.copied.contains_key(&id) || is_private(self.program, id));
        reached.into_iter().partition(|id| self.copied.contains_key(id))
    }
}

fn statement_count(body: &Body) -> usize {
    let mut count = 0;
    body.statements.iter().for_each(|statement| statement.walk(&mut |_| count += 1));
    count
}

/// Whether it is a PRIVATE procedure of one of this file's modules.
pub fn is_private(program: &Program, id: ProcId) -> bool {
    let Linkage::Module(module) = program[id].linkage else { return false };
    program[id].private && program[id].body.is_some() && program[module].ancestor.is_none()
}

/// Whether another object file can call the host's code for the procedure.
fn has_symbol(program: &Program, id: ProcId) -> bool {
    let procedure = &program[id];
    match procedure.linkage {
        Linkage::External => true,
        Linkage::Module(module) => {
            program[module].ancestor.is_none() && !(procedure.private && program[module].defined_here)
        }
        Linkage::Internal { .. } | Linkage::Interface | Linkage::Main => false,
    }
}

/// Whether the variable keeps a value between calls in storage that only the host's object can name.
pub fn has_state(program: &Program, variable: VarId) -> bool {
    match program[variable].storage {
        Storage::Saved => true,
        Storage::Group { group, .. } => matches!(program[group].kind, GroupKind::Local { saved: true, .. }),
        _ => false,
    }
}

/// Whether any procedure can reach the variable without being passed it.
pub fn is_global(program: &Program, variable: VarId) -> bool {
    match program[variable].storage {
        Storage::Module(_) | Storage::Constant => true,
        Storage::Group { group, .. } => !matches!(program[group].kind, GroupKind::Local { .. }),
        _ => false,
    }
}
