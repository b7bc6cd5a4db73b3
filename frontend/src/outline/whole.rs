//! Chooses the procedures that fhoist compiles whole, in a file of which the host compiles the rest.
//!
//! The host still compiles their text, and fhoist's code takes the place of its own when the objects are joined.

use super::Obstacle;
use super::callees::has_state;
use super::references::References;
use crate::typed::{Body, Linkage, ProcId, Program, StmtKind};
use crate::{Analyzed, Span};

pub struct Whole {
    pub id: ProcId,
    /// From its name to its END statement.
    pub span: Span,
    /// It saves data between calls, so the host's code for it must never run.
    pub has_state: bool,
    /// It has loops or array assignments, so the host's code for it had better not run.
    pub computes: bool,
}

/// A procedure and those that it contains.
pub(super) fn family(program: &Program, id: ProcId) -> impl Iterator<Item = ProcId> {
    std::iter::once(id).chain(program[id].body.iter().flat_map(|body| body.internals.iter().copied()))
}

pub(super) fn choose(file: &Analyzed, refused: &[Obstacle]) -> Vec<Whole> {
    let program = &file.program;
    let mut faults: Vec<_> =
        Obstacle::all_in(&file.diagnostics).iter().chain(refused).map(|fault| fault.span).collect();
    faults.sort();
    let whole = |id: ProcId| {
        let span = program[id].span.to(program[id].body.as_ref()?.end);
        let bodies: Vec<_> = family(program, id).filter_map(|member| program[member].body.as_ref()).collect();
        let is_faulty =
            faults.get(faults.partition_point(|&fault| fault < span)).is_some_and(|&fault| span.contains(fault));
        if is_faulty || !has_own_symbol(program, id) || bodies.iter().any(|body| !body.unsupported.is_empty()) {
            return None;
        }
        let saves = |body: &&Body| References::of_body(program, body).scoped.iter().any(|&id| has_state(program, id));
        Some(Whole { id, span, has_state: bodies.iter().any(saves), computes: bodies.iter().copied().any(computes) })
    };
    let chosen: Vec<_> = program.procedure_ids().filter_map(whole).collect();
    // Otherwise there is nothing to gain.
    if chosen.iter().any(|whole| whole.computes) { chosen } else { Vec::new() }
}

fn has_own_symbol(program: &Program, id: ProcId) -> bool {
    match program[id].linkage {
        // BIND(C, NAME='') has no label.
        _ if program[id].bind_c && program[id].binding.is_none() => false,
        Linkage::External => true,
        Linkage::Module(module) => program[module].ancestor.is_none(),
        Linkage::Internal { .. } | Linkage::Interface | Linkage::Main => false,
    }
}

fn computes(body: &Body) -> bool {
    let mut found = false;
    for statement in &body.statements {
        statement.walk(&mut |inner| {
            found |= matches!(inner.kind, StmtKind::Loop(_) | StmtKind::Forall { .. });
            if let StmtKind::Assign(assignment) = &inner.kind {
                found |= assignment.target.rank > 0;
                assignment.value.walk(&mut |part| found |= part.rank > 0);
            }
        });
    }
    found
}
