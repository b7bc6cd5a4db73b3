//! Divides a file that the host must compile. fhoist takes the procedures that it can (`whole`), and cuts the loop nests
//! out of the others.
//!
//!   subroutine step(u, n)              subroutine step(u, n)          subroutine fhoist_step_3(u, n)
//!     write (*,*) n                      write (*,*) n                  do i = 1, n
//!     do i = 1, n             =>         call fhoist_step_3(u, n)         u(i) = 2 * u(i)
//!       u(i) = 2 * u(i)                end                              end do
//!     end do                                                          end
//!   end                                (text, for the host)           (typed tree, for fhoist)
//!
//! The host keeps every declaration, so module variables, SAVEd data and type descriptors exist once.
//! A nest moves only if each of its statements (`landmarks`, `references`), variables (`passable`) and names (`names`)
//! is of a kind that is known to survive the move.

mod aliases;
mod arguments;
mod call;
mod callees;
mod extract;
mod flow;
mod landmarks;
mod names;
mod notes;
mod obstacle;
mod part;
mod passable;
mod profit;
mod references;
mod select;
mod specifications;
mod splice;
mod switches;
mod whole;

use std::collections::{BTreeSet, HashMap};

use crate::Analyzed;
use crate::typed::{Linkage, ProcId, Program};
use crate::{Span, ast};
pub use flow::Locals;
pub use obstacle::Obstacle;
use select::{Nest, Selector, Survey};
use splice::Edit;
pub use splice::HostSource;
pub use whole::Whole;

/// A file, divided between fhoist and the host.
pub struct Division {
    /// Only the procedures in `built` have bodies.
    pub program: Program,
    /// The whole procedures, the nests, and private copies of procedures that the nests call.
    pub built: BTreeSet<ProcId>,
    pub whole: Vec<Whole>,
    pub nest_names: BTreeSet<String>,
    pub host_source: HostSource,
    /// The text of each whole procedure and nest, in order.
    pub moved: Vec<Span>,
    /// Statements that stay with the host, and why.
    pub declined: Vec<(Span, Obstacle)>,
}

/// `refused` holds the places that a later stage could not compile.
pub fn divide(file: &Analyzed, refused: &[Obstacle], locals: Locals, takes_whole: bool) -> Division {
    let whole = if takes_whole { whole::choose(file, refused) } else { Vec::new() };
    let taken: BTreeSet<_> = whole.iter().flat_map(|whole| whole::family(&file.program, whole.id)).collect();
    let scopes = scopes_of_procedures(file);
    let survey = Survey::new(file, &scopes, refused, locals);
    let mut nests: Vec<Nest> = Vec::new();
    let mut declined = Vec::new();
    for (id, scope) in scopes.into_iter().filter(|(id, _)| !taken.contains(id)) {
        Selector::new(&survey, id, scope).run(&mut nests, &mut declined);
    }
    nests.sort_by_key(|nest| nest.place.span);

    let mut program = file.program.clone();
    let (mut built, mut private) = survey.callees.needs(nests.iter().flat_map(|nest| nest.plan.calls.iter().copied()));
    if !taken.is_empty() {
        // Either side may call a procedure that the other has.
        private.extend(program.procedure_ids().filter(|&id| callees::is_private(&program, id)));
    }
    built.extend(taken);
    keep_only_bodies_of(&built, &mut program);
    let mut replacements = exposures(file, &private);
    let mut nest_names = BTreeSet::new();
    for (number, nest) in nests.iter().enumerate() {
        let name = nest_name(&file.program[nest.procedure].name, number);
        built.insert(extract::add_procedure(&mut program, &file.program, nest, &name));
        replacements.push((nest.place.span, call::replacement(&file.program, nest, &name)));
        nest_names.insert(name);
    }
    let mut moved: Vec<_> =
        nests.iter().map(|nest| nest.place.span).chain(whole.iter().map(|whole| whole.span)).collect();
    moved.sort();
    Division {
        program,
        built,
        whole,
        nest_names,
        host_source: splice::host_source(file, replacements),
        moved,
        declined,
    }
}

fn scopes_of_procedures(file: &Analyzed) -> Vec<(ProcId, &ast::Scope)> {
    let by_end: HashMap<_, _> = file.syntax.scopes().into_iter().map(|scope| (scope.end, scope)).collect();
    let scope_of = |id: ProcId| Some((id, *by_end.get(&file.program[id].body.as_ref()?.end)?));
    file.program.procedure_ids().filter_map(scope_of).collect()
}

/// Additions before the CONTAINS of the modules that have these PRIVATE procedures.
fn exposures(file: &Analyzed, private: &BTreeSet<ProcId>) -> Vec<(Span, Edit)> {
    let exposure = |&id: &ProcId| {
        let Linkage::Module(module) = file.program[id].linkage else { return None };
        let is_its_module = |unit: &&ast::Unit| matches!(unit, ast::Unit::Module { name, .. } if name.text == file.program[module].name);
        let contains = file.syntax.units.iter().find(is_its_module)?.scope().contains?;
        Some((contains, call::exposure(&file.program[id].name, id)))
    };
    private.iter().filter_map(exposure).collect()
}

/// Profiles show this name. It must fit Fortran's 63 characters, and a fixed-form line.
fn nest_name(procedure: &str, number: usize) -> String {
    let stem: String = procedure.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(40).collect();
    format!("fhoist_{stem}_{}", number + 1)
}

fn keep_only_bodies_of(copies: &BTreeSet<ProcId>, program: &mut Program) {
    for id in program.procedure_ids() {
        let procedure = &mut program[id];
        match procedure.linkage {
            _ if !copies.contains(&id) => procedure.body = None,
            // It takes nothing from its host, or it would not have been copied alone.
            Linkage::Internal { host } if !copies.contains(&host) => {
                procedure.linkage = Linkage::External;
                procedure.name = format!("{}.{}", procedure.name, id.0);
            }
            _ => {}
        }
    }
}
