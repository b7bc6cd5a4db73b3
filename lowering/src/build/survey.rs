//! Facts about the whole file that are needed before any procedure is built.

use typed::{Body, Call, Callee, GroupId, LoopControl, Storage, VarId};

use super::call::choose_inlined;
use super::*;

#[derive(Default)]
pub(super) struct Survey {
    /// The variables whose address a procedure of another file may keep, as those of MPI do.
    pub escaping: FxHashSet<VarId>,
    /// The arrays of which an element is passed for the sequence that it starts.
    pub sequenced: FxHashSet<VarId>,
    /// The procedures that are named as values.
    pub passed: FxHashSet<ProcId>,
    /// The procedures whose every direct call is inlined, and why.
    pub inlined: FxHashMap<ProcId, &'static str>,
    pub resizable: FxHashMap<VarId, LowerBounds>,
    pub members: FxHashMap<GroupId, Vec<VarId>>,
}

#[derive(Default)]
struct Escapes {
    direct: Vec<VarId>,
    /// By dummy, the variables that escape if it does.
    actuals: FxHashMap<VarId, Vec<VarId>>,
}

impl Escapes {
    fn closure(mut self) -> FxHashSet<VarId> {
        let mut escaping = FxHashSet::default();
        while let Some(variable) = self.direct.pop() {
            escaping.insert(variable);
            self.direct.extend(self.actuals.remove(&variable).unwrap_or_default());
        }
        escaping
    }
}

impl Survey {
    pub fn new(program: &typed::Program, options: &BuildOptions) -> Self {
        let mut survey = Self::default();
        for id in program.variable_ids() {
            if let Storage::Group { group, .. } = program[id].storage {
                survey.members.entry(group).or_default().push(id);
            }
        }
        let mut escapes = Escapes::default();
        for body in program.procedures.iter().filter_map(|procedure| procedure.body.as_ref()) {
            survey.note_addresses(program, body, &mut escapes);
            survey.resizable.extend(find_resizable(program, body));
        }
        survey.escaping = escapes.closure();
        if options.inline {
            survey.inlined = choose_inlined(program);
        }
        survey
    }

    fn note_addresses(&mut self, program: &typed::Program, body: &Body, escapes: &mut Escapes) {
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
                let Some((rank, base)) =
                    actual.as_ref().and_then(|actual| Some((actual.rank, actual.as_designator()?.base)))
                else {
                    continue;
                };
                let dummy = callee.dummies.get(index).copied();
                if rank == 0 && dummy.is_none_or(|dummy| program[dummy].declared.rank() > 0) {
                    self.sequenced.insert(base);
                }
                match dummy.filter(|&dummy| callee.body.is_some() && !program[dummy].target) {
                    _ if callee.pure || counters.contains(&base) => {}
                    Some(dummy) => escapes.actuals.entry(dummy).or_default().push(base),
                    None => escapes.direct.push(base),
                }
            }
        });
        visit_expressions(program, body, &mut |expr| match &expr.kind {
            typed::ExprKind::Procedure(id) => drop(self.passed.insert(*id)),
            typed::ExprKind::Inquiry(typed::Inquiry::Address, of) => {
                escapes.direct.extend(of[0].as_designator().map(|designator| designator.base));
            }
            _ => {}
        });
    }

    /// The internal procedures of `host` that need code of their own.
    pub fn separate_internals(&self, program: &typed::Program, host: ProcId) -> Vec<ProcId> {
        let internals = program[host].body.iter().flat_map(|body| &body.internals);
        internals.copied().filter(|id| !self.inlined.contains_key(id) || self.passed.contains(id)).collect()
    }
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
