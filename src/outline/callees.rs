//! How a nest reaches the procedures of its own file: by the host's symbol, or through a private copy.
//!
//! A copy can be inlined, and is the only way to a PRIVATE or internal procedure, which has no symbol.

use std::collections::{BTreeSet, HashMap, HashSet};

use fhoist_frontend::typed::{ExprKind, GroupKind, Linkage, ProcId, Program, Storage, VarId};

use super::references::References;
use crate::coverage::{Obstacle, contains};

/// A larger procedure gains nothing from inlining, so it is not compiled twice unless it has no symbol.
const MOST_STATEMENTS_TO_COPY: usize = 60;

pub struct Callees<'a> {
    program: &'a Program,
    /// The external procedures that this file defines.
    externals: HashMap<&'a str, ProcId>,
    /// Each procedure that gets a copy when it is called, with the procedures that it calls or contains.
    copied: HashMap<ProcId, Vec<ProcId>>,
    /// Internal procedures that use their host's variables, and so are copied only with it.
    dependent: HashSet<ProcId>,
}

impl<'a> Callees<'a> {
    pub fn new(program: &'a Program, refused: &[Obstacle]) -> Self {
        let defined = || program.procedure_ids().filter(|&id| program[id].body.is_some());
        let externals = defined().filter(|&id| program[id].linkage == Linkage::External);
        let externals = externals.map(|id| (program[id].name.as_str(), id)).collect();
        let mut callees = Self { program, externals, copied: HashMap::new(), dependent: HashSet::new() };
        for id in defined() {
            callees.examine(id, refused);
        }
        while callees.drop_unreachable() {}
        callees
    }

    fn examine(&mut self, id: ProcId, refused: &[Obstacle]) {
        let procedure = &self.program[id];
        let Some(body) = procedure.body.as_ref().filter(|body| body.unsupported.is_empty()) else { return };
        let references = References::of(self.program, &body.statements);
        let mut own = body.variables.iter().chain(&references.scoped);
        let mut statements = 0;
        body.statements.iter().for_each(|statement| statement.walk(&mut |_| statements += 1));
        if procedure.linkage == Linkage::Main
            || references.obstacle.is_some()
            || refused.iter().any(|obstacle| contains(procedure.span.to(body.end), obstacle.span))
            || own.any(|&variable| has_state(self.program, variable))
            || (statements > MOST_STATEMENTS_TO_COPY && has_symbol(self.program, id))
        {
            return;
        }
        let mut used: Vec<VarId> = references.variables.iter().map(|reference| reference.base).collect();
        let mut needed: Vec<ProcId> = references.calls.iter().map(|&(callee, _)| self.definition(callee)).collect();
        for bound in body.variables.iter().flat_map(|&variable| self.program[variable].declared.expressions()) {
            bound.walk(&mut |part| match &part.kind {
                ExprKind::Call(call) => needed.push(self.definition(call.interface)),
                _ => used.extend(part.as_designator().map(|designator| designator.base)),
            });
        }
        if used
            .into_iter()
            .any(|variable| !is_global(self.program, variable) && self.program[variable].owner != Some(id))
        {
            self.dependent.insert(id);
        }
        needed.extend(&body.internals);
        self.copied.insert(id, needed);
    }

    /// One step towards a set of copies that need only each other and symbols. Says whether anything changed.
    fn drop_unreachable(&mut self) -> bool {
        let is_missing = |needed: &ProcId| !self.copied.contains_key(needed) && !has_symbol(self.program, *needed);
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
        has_symbol(self.program, callee) || (self.copied.contains_key(&callee) && !self.dependent.contains(&callee))
    }

    /// Whether a call may do anything at all, as far as the nest's own object shows.
    pub fn is_unknown(&self, callee: ProcId) -> bool {
        !self.program[callee].pure && !self.copied.contains_key(&self.definition(callee))
    }

    /// The copies that calls to `callees` need.
    pub fn copies(&self, callees: impl Iterator<Item = ProcId>) -> BTreeSet<ProcId> {
        let mut pending: Vec<ProcId> = callees.map(|callee| self.definition(callee)).collect();
        let mut copies = BTreeSet::new();
        while let Some(id) = pending.pop() {
            pending.extend(self.copied.get(&id).filter(|_| copies.insert(id)).into_iter().flatten());
        }
        copies
    }
}

/// Whether another object file can call the host's code for the procedure.
fn has_symbol(program: &Program, id: ProcId) -> bool {
    let procedure = &program[id];
    match procedure.linkage {
        Linkage::External => true,
        Linkage::Module(module) if program[module].defined_here => {
            !procedure.private && program[module].ancestor.is_none()
        }
        Linkage::Module(_) => true,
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
        Storage::Group { group, .. } => matches!(program[group].kind, GroupKind::Common { .. }),
        _ => false,
    }
}
