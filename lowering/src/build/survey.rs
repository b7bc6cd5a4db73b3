//! Facts about the whole file that are needed before any procedure is built.

use typed::{Body, Call, Callee, GroupId, LoopControl, Shape, Storage, VarId};

use super::call::choose_inlined;
use super::*;

#[derive(Default)]
pub(super) struct Survey {
    /// The variables whose address a procedure of another file may keep, as those of MPI do.
    pub escaping: FxHashSet<VarId>,
    /// The arrays whose procedures can tell if they are not contiguous, as by passing an element for a sequence.
    pub sequenced: FxHashSet<VarId>,
    /// The procedures that are given a member of a COMMON block, and may go on into the members after it.
    pub common_walkers: FxHashSet<ProcId>,
    /// The procedures that are named as values.
    pub passed: FxHashSet<ProcId>,
    /// The procedures whose every direct call is inlined, and why.
    pub inlined: FxHashMap<ProcId, &'static str>,
    pub resizable: FxHashMap<VarId, LowerBounds>,
    pub members: FxHashMap<GroupId, Vec<VarId>>,
}

/// A property that passes from a dummy or an associate name to the variables that it stands for.
#[derive(Default)]
struct Inherited {
    direct: Vec<VarId>,
    actuals: FxHashMap<VarId, Vec<VarId>>,
}

impl Inherited {
    fn link(&mut self, name: VarId, actual: VarId) {
        self.actuals.entry(name).or_default().push(actual);
    }

    fn closure(mut self) -> FxHashSet<VarId> {
        let mut found = FxHashSet::default();
        while let Some(variable) = self.direct.pop() {
            found.insert(variable);
            self.direct.extend(self.actuals.remove(&variable).unwrap_or_default());
        }
        found
    }
}

/// Whether an array may be longer than it is declared: `x(*)`, and the older `x(1)`.
fn is_open_ended(shape: &Shape) -> bool {
    match shape {
        Shape::Explicit(bounds) => bounds.last().is_some_and(|last| last.upper.as_integer() == Some(1)),
        other => matches!(other, Shape::AssumedSize { .. }),
    }
}

fn may_walk_common(program: &typed::Program, actual: VarId, dummy: VarId) -> bool {
    let is_common = |group: GroupId| matches!(program[group].kind, typed::GroupKind::Common { .. });
    let size = |id: VarId| {
        let extents = program[id].declared.shape.constant_bounds()?.into_iter().map(|(lower, upper)| upper - lower + 1);
        Some(extents.fold(1, i64::saturating_mul))
    };
    let shape = &program[dummy].declared.shape;
    let may_be_longer = matches!(shape, Shape::Explicit(_)) && size(dummy).is_none_or(|own| Some(own) > size(actual));
    matches!(program[actual].storage, Storage::Group { group, .. } if is_common(group))
        && (may_be_longer || is_open_ended(shape))
}

impl Survey {
    pub fn new(program: &typed::Program, options: &BuildOptions) -> Self {
        let mut survey = Self::default();
        for id in program.variable_ids() {
            if let Storage::Group { group, .. } = program[id].storage {
                survey.members.entry(group).or_default().push(id);
            }
        }
        let (mut escapes, mut sequences) = (Inherited::default(), Inherited::default());
        for body in program.procedures.iter().filter_map(|procedure| procedure.body.as_ref()) {
            survey.note_addresses(program, body, &mut escapes);
            survey.note_sequences(program, body, &mut sequences);
            if !options.keeps_descriptors {
                survey.resizable.extend(find_resizable(program, body));
            }
        }
        (survey.escaping, survey.sequenced) = (escapes.closure(), sequences.closure());
        if options.inline {
            survey.inlined = choose_inlined(program, &survey.common_walkers);
        }
        survey
    }

    fn note_addresses(&mut self, program: &typed::Program, body: &Body, escapes: &mut Inherited) {
        link_associate_names(body, escapes);
        let mut counters = FxHashSet::default();
        visit_statements(body, &mut |stmt| {
            if let typed::StmtKind::Loop(looped) = &stmt.kind
                && let LoopControl::Counted(range) = &looped.control
            {
                counters.insert(range.counter);
            }
        });
        visit_calls(program, body, &mut |call| {
            let callee = &program[call.interface];
            for (index, actual) in call.arguments.iter().enumerate() {
                let Some(base) = actual.as_ref().and_then(base_of) else { continue };
                let dummy = callee.dummies.get(index).copied();
                match dummy.filter(|&dummy| callee.body.is_some() && !program[dummy].target) {
                    _ if callee.pure || counters.contains(&base) => {}
                    Some(dummy) => escapes.link(dummy, base),
                    None => escapes.direct.push(base),
                }
            }
        });
        visit_expressions(program, body, &mut |expr| match &expr.kind {
            typed::ExprKind::Procedure(id) => drop(self.passed.insert(*id)),
            typed::ExprKind::Inquiry(typed::Inquiry::Address, of) => {
                escapes.direct.extend(base_of(&of[0]));
            }
            _ => {}
        });
    }

    fn note_sequences(&mut self, program: &typed::Program, body: &Body, sequences: &mut Inherited) {
        link_associate_names(body, sequences);
        visit_calls(program, body, &mut |call| {
            for (index, actual) in call.arguments.iter().enumerate() {
                let Some((actual, base)) = actual.as_ref().zip(actual.as_ref().and_then(base_of)) else { continue };
                let dummy = program[call.interface].dummies.get(index).copied();
                match dummy.map(|dummy| (dummy, &program[dummy].declared.shape)) {
                    Some((_, Shape::Scalar | Shape::Deferred(_))) => {}
                    Some((dummy, Shape::Assumed(_))) => sequences.link(dummy, base),
                    _ if actual.rank == 0 || is_open_ended(&program[base].declared.shape) => {
                        sequences.direct.push(base)
                    }
                    _ => {}
                }
                if dummy.is_some_and(|dummy| may_walk_common(program, base, dummy)) {
                    self.common_walkers.insert(call.interface);
                }
            }
        });
        visit_expressions(program, body, &mut |expr| {
            if let typed::ExprKind::Inquiry(typed::Inquiry::Address | typed::Inquiry::IsContiguous, of) = &expr.kind {
                sequences.direct.extend(base_of(&of[0]));
            }
        });
    }

    /// The internal procedures of `host` that need code of their own.
    pub fn separate_internals(&self, program: &typed::Program, host: ProcId) -> Vec<ProcId> {
        let internals = program[host].body.iter().flat_map(|body| &body.internals);
        internals.copied().filter(|id| !self.inlined.contains_key(id) || self.passed.contains(id)).collect()
    }
}

fn base_of(expr: &typed::Expr) -> Option<VarId> {
    expr.as_designator().map(|designator| designator.base)
}

fn link_associate_names(body: &Body, property: &mut Inherited) {
    visit_statements(body, &mut |stmt| {
        let typed::StmtKind::Associate { names, .. } = &stmt.kind else { return };
        for (name, selector) in names {
            base_of(selector).into_iter().for_each(|base| property.link(*name, base));
        }
    });
}

pub(super) fn visit_statements<'a>(body: &'a Body, visit: &mut impl FnMut(&'a typed::Stmt)) {
    body.statements.iter().for_each(|stmt| stmt.walk(visit));
}

/// Those of the procedure's scope and of its constructs.
pub(super) fn all_variables(body: &Body) -> Vec<VarId> {
    let mut found = body.variables.clone();
    visit_statements(body, &mut |stmt| match &stmt.kind {
        typed::StmtKind::Block { variables, .. } => found.extend(variables),
        typed::StmtKind::Loop(looped) => {
            if let LoopControl::Concurrent { locality, .. } = &looped.control {
                found.extend(&locality.locals);
            }
        }
        _ => {}
    });
    found
}

/// Visits every expression at any depth, those of declarations too.
pub(super) fn visit_expressions<'a>(
    program: &'a typed::Program,
    body: &'a Body,
    visit: &mut impl FnMut(&'a typed::Expr),
) {
    for variable in all_variables(body) {
        program[variable].declared.expressions().into_iter().for_each(|expr| expr.walk(visit));
    }
    visit_statements(body, &mut |stmt| stmt.expressions().into_iter().for_each(|expr| expr.walk(visit)));
}

pub(super) fn visit_calls<'a>(program: &'a typed::Program, body: &'a Body, visit: &mut impl FnMut(&'a Call)) {
    for variable in all_variables(body) {
        visit_function_calls(program[variable].declared.expressions(), visit);
    }
    visit_statements(body, &mut |stmt| visit_own_calls(stmt, visit));
}

/// Those of the statement itself, and not of the statements inside it.
pub(super) fn visit_own_calls<'a>(stmt: &'a typed::Stmt, visit: &mut impl FnMut(&'a Call)) {
    if let typed::StmtKind::Call { call, .. } = &stmt.kind {
        visit(call);
    }
    visit_function_calls(stmt.expressions(), visit);
}

fn visit_function_calls<'a>(exprs: Vec<&'a typed::Expr>, visit: &mut impl FnMut(&'a Call)) {
    for expr in exprs {
        expr.walk(&mut |inner| {
            if let typed::ExprKind::Call(call) = &inner.kind {
                visit(call);
            }
        });
    }
}

pub(super) fn direct_callee(call: &Call) -> Option<ProcId> {
    if let Callee::Direct(id) = call.callee { Some(id) } else { None }
}
