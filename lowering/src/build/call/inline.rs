//! Inlining, before any loop transform sees the code. Dummies are bound like associate names, so the callee's loops
//! index the caller's own arrays.

use fhoist_dialects::remark::Pass;
use typed::{Body, Intent, Linkage, Storage};

use super::actual::Usage;
use super::convention::text_result;
use super::{Actual, Target};
use crate::build::survey::{
    all_variables, direct_callee, visit_calls, visit_expressions, visit_own_calls, visit_statements,
};
use crate::build::*;

/// Sizes count the nodes of the typed tree, with those of inlined callees. Below this one a call costs about as much.
const SMALL: usize = 120;
/// For procedures over whole arrays whose loops may fuse or interchange with the caller's.
const PROFITABLE: usize = 600;
/// For procedures whose calls keep a loop from being vectorized.
const REPEATED: usize = 2000;
/// For a private or internal procedure with one call.
const SINGLE_CALL: usize = 3000;
/// The most nodes that inlining one procedure everywhere may add, unless it is small.
const GROWTH: usize = 12_000;

struct Chooser<'a> {
    program: &'a typed::Program,
    /// Inlined, these would touch other objects than their accesses name.
    common_walkers: &'a FxHashSet<ProcId>,
    calls: FxHashMap<ProcId, usize>,
    called_in_loops: FxHashSet<ProcId>,
    /// `None` while a procedure's callees are being looked at.
    sizes: FxHashMap<ProcId, Option<usize>>,
    recursive: FxHashSet<ProcId>,
    chosen: FxHashMap<ProcId, &'static str>,
}

/// The procedures to inline at every direct call, with the reasons.
pub fn choose_inlined(program: &typed::Program, common_walkers: &FxHashSet<ProcId>) -> FxHashMap<ProcId, &'static str> {
    let (mut calls, mut called_in_loops) = (FxHashMap::default(), FxHashSet::default());
    for body in program.procedures.iter().filter_map(|procedure| procedure.body.as_ref()) {
        visit_calls(program, body, &mut |call| {
            likely_callees(program, call).into_iter().for_each(|id| *calls.entry(id).or_default() += 1)
        });
        note_calls_in_loops(program, &body.statements, false, &mut called_in_loops);
    }
    let (sizes, recursive, chosen) = Default::default();
    let mut chooser = Chooser { program, common_walkers, calls, called_in_loops, sizes, recursive, chosen };
    for id in program.procedure_ids() {
        chooser.size_at_call(id);
    }
    chooser.chosen
}

fn likely_callees(program: &typed::Program, call: &typed::Call) -> Vec<ProcId> {
    match &call.callee {
        typed::Callee::Bound(dispatch) => program.likely_targets(dispatch),
        _ => Vec::from_iter(direct_callee(call)),
    }
}

fn note_calls_in_loops(program: &typed::Program, block: &[typed::Stmt], in_loop: bool, found: &mut FxHashSet<ProcId>) {
    for stmt in block {
        if in_loop {
            visit_own_calls(stmt, &mut |call| found.extend(likely_callees(program, call)));
        }
        let repeats = matches!(stmt.kind, typed::StmtKind::Loop(_) | typed::StmtKind::Forall { .. });
        stmt.blocks().into_iter().for_each(|inner| note_calls_in_loops(program, inner, in_loop || repeats, found));
    }
}

impl Chooser<'_> {
    /// What a call of the procedure adds to its caller.
    fn size_at_call(&mut self, id: ProcId) -> usize {
        let Some(body) = &self.program[id].body else { return 0 };
        match self.sizes.get(&id) {
            Some(Some(size)) => return *size,
            Some(None) => return self.recursive.insert(id).into(),
            None => self.sizes.insert(id, None),
        };
        let (mut size, mut callees) = (0, Vec::new());
        visit_statements(body, &mut |_| size += 1);
        visit_expressions(self.program, body, &mut |_| size += 1);
        visit_calls(self.program, body, &mut |call| callees.extend(likely_callees(self.program, call)));
        size += callees.into_iter().map(|callee| self.size_at_call(callee)).sum::<usize>();
        let reason = self.reason(id, size).filter(|_| self.can_inline(id, body));
        self.chosen.extend(reason.map(|reason| (id, reason)));
        let added = if reason.is_some() { size } else { 0 };
        self.sizes.insert(id, Some(added));
        added
    }

    fn can_inline(&self, id: ProcId, body: &Body) -> bool {
        let procedure = &self.program[id];
        let is_automatic = |&variable: &typed::VarId| match self.program[variable].storage {
            Storage::Saved | Storage::Group { .. } => false,
            Storage::Result => self.program[variable].declared.length != Some(typed::Length::Assumed),
            _ => text_result(self.program, self.program[variable].declared.ty).is_none(),
        };
        let mut has_openmp = false;
        visit_statements(body, &mut |stmt| has_openmp |= matches!(stmt.kind, typed::StmtKind::OpenMp(_)));
        let is_plain =
            !has_openmp && !procedure.alternate_returns && body.internals.is_empty() && body.unsupported.is_empty();
        let is_internal = matches!(procedure.linkage, Linkage::Internal { .. });
        let copies = is_internal && procedure.dummies.iter().any(|&dummy| may_need_copy(&self.program[dummy].declared));
        is_plain
            && !copies
            && !self.recursive.contains(&id)
            && !self.common_walkers.contains(&id)
            && all_variables(body).iter().all(is_automatic)
    }

    fn reason(&self, id: ProcId, size: usize) -> Option<&'static str> {
        let (procedure, calls) = (&self.program[id], self.calls.get(&id).copied().unwrap_or(0));
        let is_local = procedure.private || matches!(procedure.linkage, Linkage::Internal { .. });
        let takes_scalars =
            procedure.dummies.iter().all(|&dummy| self.program[dummy].declared.shape.constant_bounds().is_some());
        let is_repeated = self.called_in_loops.contains(&id);
        let (reason, limit) = match procedure.result {
            _ if size <= SMALL => return Some("it is small"),
            _ if is_local && calls <= 1 => ("this is its only call", SINGLE_CALL),
            _ if procedure.elemental => ("it is elemental", REPEATED),
            _ if is_repeated && (takes_scalars || procedure.result.is_some()) => ("it is called in a loop", REPEATED),
            _ if is_repeated => ("it is called in a loop", PROFITABLE),
            Some(result) if self.program[result].declared.rank() > 0 => ("its result is an array", PROFITABLE),
            _ => return None,
        };
        (size <= limit && size * calls <= GROWTH).then_some(reason)
    }
}

/// Whether an inlined procedure would copy a large array for this dummy, though it may be contiguous at run time.
fn may_need_copy(dummy: &typed::Declared) -> bool {
    const SMALL_EXTENT: i64 = 16;
    let is_small = |bounds: Vec<(i64, i64)>| bounds.iter().all(|(lower, upper)| upper - lower < SMALL_EXTENT);
    matches!(dummy.shape, typed::Shape::Explicit(_) | typed::Shape::AssumedSize { .. })
        && dummy.rank() > 1
        && !dummy.shape.constant_bounds().is_some_and(is_small)
}

fn repeats_strided_section(actuals: &[Option<Actual>]) -> bool {
    let mut seen = FxHashSet::default();
    actuals.iter().flatten().any(|actual| match &actual.place {
        Place::Memory(section) if !section.packed => !seen.insert((section.address(), section.dims())),
        _ => false,
    })
}

impl Builder<'_> {
    /// Whether this call is better left a call, though the procedure is inlined elsewhere.
    pub(super) fn declines_inlining(&mut self, id: ProcId, actuals: &[Option<Actual>]) -> bool {
        let (program, procedure) = (self.file.program, &self.file.program[id]);
        // It may have no code of its own.
        if let Linkage::Internal { .. } = procedure.linkage {
            return false;
        }
        // The procedure layer can keep the array's own subscripts for the sequence that an element starts.
        let starts_sequence = |(&dummy, actual): (&typed::VarId, &Option<Actual>)| {
            let is_element = matches!(actual, Some(Actual { place: Place::Memory(data), .. }) if data.axes.is_empty());
            is_element && program[dummy].declared.rank() > 0
        };
        if procedure.dummies.iter().zip(actuals).any(starts_sequence) {
            return true;
        }
        let long_array = |(&dummy, actual): (&typed::VarId, &Option<Actual>)| {
            let Place::Memory(data) = actual.as_ref()?.place.clone().followed(self) else { return None };
            let declared = &program[dummy].declared;
            (declared.shape.constant_bounds().is_none() && format_of(declared).is_none()).then_some((dummy, data))
        };
        let arrays: Vec<_> = procedure.dummies.iter().zip(actuals).filter_map(long_array).collect();
        let reason = if self.code.may_clash(&arrays) {
            "which knows that its arguments do not overlap"
        } else if arrays.iter().any(|(dummy, data)| self.file.would_copy(*dummy, data)) {
            "which copies an array only if it is not contiguous"
        } else if repeats_strided_section(actuals) {
            "which gets two copies of one section"
        } else {
            return false;
        };
        let message = format!("kept the call of `{}`, {reason}", procedure.name);
        self.output.remarks.push(Remark::declined(Pass::Inline, self.code.span, message));
        true
    }

    pub(super) fn inline(&mut self, target: &Target, reason: &str, actuals: &[Option<Actual>]) -> Option<Place> {
        let (program, procedure) = (self.file.program, &self.file.program[target.interface]);
        let body = procedure.body.as_ref().expect("only a procedure with a body is inlined");
        self.output.remarks.push(Remark::applied(
            Pass::Inline,
            self.code.span,
            format!("inlined `{}`: {reason}", procedure.name),
        ));
        let outer = std::mem::take(&mut self.jumps);
        let (mut outliving, start) = (Vec::new(), self.code.statements.len());
        let result = self.rebinding(&body.variables, |b| {
            b.scope(|b| {
                for &variable in &body.variables {
                    if let Some(at) = procedure.dummies.iter().position(|&dummy| dummy == variable) {
                        let usage = Usage::of(Some(&program[variable]), procedure.pure && procedure.result.is_some());
                        b.associate_dummy(variable, actuals[at].as_ref(), usage.intent);
                        if usage.intent == Intent::Out {
                            b.reset_output(variable);
                        }
                    } else if Some(variable) == procedure.result {
                        outliving = b.taking_cleanups(|b| b.declare_result(variable, target.destination.as_ref())).0;
                    } else {
                        b.declare(variable);
                        b.note_callee_local(variable);
                    }
                }
                b.procedure_statements(&body.statements);
                procedure.result.map(|result| b.binding(result).place)
            })
        });
        let mut inlined = self.code.statements.split_off(start);
        self.output.module.note_inlined(&mut inlined, &procedure.name, procedure.span, self.code.span);
        self.code.append(inlined);
        self.cleanups.extend(outliving);
        self.jumps = outer;
        result
    }

    fn note_callee_local(&mut self, variable: typed::VarId) {
        let binding = self.bindings.get(&variable).filter(|_| !self.file.is_static(variable));
        if let Some(Place::Memory(reference)) = binding.map(|binding| &binding.place) {
            self.callee_locals.push((self.code.locals.vars.len(), reference.object()));
        }
    }

    fn declare_result(&mut self, result: typed::VarId, destination: Option<&Reference>) {
        let Some(destination) = destination else { return self.declare(result) };
        let axes = self.declared_axes(&self.file.program[result].declared.shape);
        self.bind(result, Place::Memory(Reference { axes, ..destination.clone() }));
    }
}

impl Code<'_> {
    /// Whether the caller cannot tell that a written array is apart from the others.
    fn may_clash(&self, arrays: &[(typed::VarId, Reference)]) -> bool {
        let is_written = |dummy: &typed::VarId| Usage::of(Some(&self.file.program[*dummy]), false).intent != Intent::In;
        arrays.iter().enumerate().any(|(index, (dummy, data))| {
            let overlapping =
                arrays[..index].iter().filter(|(_, other)| self.may_overlap(data.object(), other.object()));
            overlapping.map(|(other, _)| other).any(|other| is_written(dummy) || is_written(other))
        })
    }
}

impl File<'_> {
    fn would_copy(&self, dummy: typed::VarId, data: &Reference) -> bool {
        let declared = &self.program[dummy].declared;
        let keeps_view =
            matches!(declared.shape, typed::Shape::Assumed(_)) || (declared.rank(), data.axes.len()) == (1, 1);
        !data.packed && (!keeps_view || self.observes_contiguity(dummy))
    }
}
