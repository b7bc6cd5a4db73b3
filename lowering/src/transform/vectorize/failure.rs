//! Error exits in a vector loop. The program must end as the first failing iteration would have ended it.
//!
//! A lane that fails notes what its report needs, and it and the lanes after it go idle. The lanes before it finish the
//! pass, since they may fail further down, and then the last note is reported.

use fhoist_dialects::loops::{
    Comparison, Expr, LabelId, Loop, Op, Reduction, Scalar, Stmt, StmtKind, VarId, any_stmt, visit_stmts,
};
use fhoist_frontend::Span;

use super::lane_count;
use super::reduce::fold;
use super::widen::{Mask, Widener, any_lane};
use crate::analysis::effects::{Effects, assigned_in};
use crate::analysis::failure::{change_failures, messages_may_read};
use crate::analysis::liveness::exposed;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{is_loop, visit_accesses};
use crate::transform::context::Context;
use crate::transform::edit::{assign, instantiate, when, with_new_counters};

/// The code that reports a failure and ends the program.
pub(super) struct Failure {
    /// The variables through which it gets all that depends on the iteration.
    inputs: Vec<VarId>,
    code: Vec<Stmt>,
}

/// Takes the failures out of the loop. Each leaves a `Return` of its number and the values of its inputs.
pub(super) fn lift(outer: &mut Loop, cx: &mut Context) -> Result<Vec<Failure>, Obstacle> {
    let (effects, mut failures) = (Effects::of_loop(outer), Vec::new());
    let mut outcome = Ok(());
    change_failures(&mut outer.body, &mut |arm| {
        let span = arm[0].span;
        let (failure, mut values) = Failure::of(std::mem::take(arm), &effects, cx);
        if failure.sees_stores(&effects, cx) {
            outcome = Err(Obstacle::Form("an error exit reads an array that the loop changes"));
        }
        values.insert(0, Expr::index(failures.len() as i64));
        failures.push(failure);
        arm.push(StmtKind::Return(values).at(span));
    });
    let mut tests = 0;
    visit_stmts(&outer.body, &mut |stmt| {
        tests += usize::from(
            matches!(&stmt.kind, StmtKind::If { then, otherwise, .. } if lifted(then).is_some() && otherwise.is_empty()),
        );
    });
    outcome.and(if tests == failures.len() { Ok(failures) } else { Err(Obstacle::Jump) })
}

/// Whether an iteration may come to a failure after a later one has.
pub(super) fn may_fail_out_of_order(body: &[Stmt], failures: &[Failure]) -> bool {
    let fails = |block: &[Stmt]| any_stmt(block, &mut |stmt| matches!(stmt.kind, StmtKind::Return(_)));
    failures.len() > 1 || any_stmt(body, &mut |stmt| is_loop(stmt) && fails(std::slice::from_ref(stmt)))
}

/// The number of the failure that was lifted from this arm, and the values of its inputs.
pub(super) fn lifted(arm: &[Stmt]) -> Option<(usize, &[Expr])> {
    let [Stmt { kind: StmtKind::Return(values), .. }] = arm else { return None };
    let (number, inputs) = values.split_first()?;
    Some((number.as_int()? as usize, inputs))
}

impl Failure {
    /// Its inputs are the elements that it surely loads and the loop may store, and the variables of the loop.
    fn of(mut code: Vec<Stmt>, effects: &Effects, cx: &mut Context) -> (Self, Vec<Expr>) {
        let (mut inputs, mut values) = (Vec::new(), Vec::new());
        let is_direct = |stmt: &&mut Stmt| !matches!(stmt.kind, StmtKind::Label(_) | StmtKind::While { .. });
        let (assigned, mut earlier) = (assigned_in(&code), Vec::new());
        for stmt in code.iter_mut().take_while(is_direct) {
            let done = Effects::of(&earlier);
            earlier.push(stmt.clone());
            stmt.map_operands(&mut |operand| {
                operand.replace(&mut |part| {
                    let is_input = part.as_load().is_some_and(|access| effects.overwrites(access, &cx.facts))
                        && !done.changes(part, &cx.facts)
                        && !assigned.iter().any(|&var| part.mentions(var));
                    is_input.then(|| {
                        inputs.push(cx.new_var("reported", part.ty()));
                        values.push(part.clone());
                        cx.read(inputs[inputs.len() - 1])
                    })
                })
            });
        }
        let mut vars: Vec<_> = exposed(&code).into_iter().filter(|var| effects.assigned.contains(var)).collect();
        vars.sort();
        for var in vars {
            let input = cx.copy_of(var);
            code = if assigned.contains(&var) {
                [vec![assign(var, cx.read(input), code[0].span)], code].concat()
            } else {
                instantiate(&code, var, &cx.read(input))
            };
            inputs.push(input);
            values.push(cx.read(var));
        }
        (Self { inputs, code }, values)
    }

    /// Whether it could tell that other iterations have run ahead or are unfinished.
    fn sees_stores(&self, effects: &Effects, cx: &Context) -> bool {
        let mut sees = effects.stores.iter().any(|store| messages_may_read(&self.code, store.object(), &cx.facts));
        visit_accesses(&self.code, &mut |access, writes| sees |= !writes && effects.overwrites(access, &cx.facts));
        sees
    }
}

/// Where a pass keeps its note of a failure.
#[derive(Clone, Copy)]
pub(super) struct Note {
    /// The number of the failure, or a negative one.
    number: VarId,
    report: LabelId,
}

impl Note {
    pub fn new(cx: &mut Context) -> Self {
        Self { number: cx.new_var("failure", Scalar::I64), report: cx.facts.locals.new_label() }
    }

    /// The pass, followed by the report.
    pub fn around(self, pass: Vec<Stmt>, failures: &[Failure], span: Span, cx: &mut Context) -> Vec<Stmt> {
        let zero = |&var: &VarId| assign(var, Expr::number(cx.facts.locals[var].ty, 0), span);
        let mut out: Vec<_> = failures.iter().flat_map(|failure| &failure.inputs).map(zero).collect();
        out.push(assign(self.number, Expr::index(-1), span));
        out.extend(pass);
        out.push(StmtKind::Label(self.report).at(span));
        for (failure, number) in failures.iter().zip(0..) {
            let is_noted = cx.read(self.number).compare(Comparison::Eq, &Expr::index(number));
            out.extend(when(is_noted, with_new_counters(&failure.code, cx), span));
        }
        out
    }
}

impl Widener<'_, '_> {
    /// Makes the lanes of `failing` reach a lifted failure.
    pub fn fail(&mut self, failing: &Expr, number: usize, values: &[Expr]) {
        let (note, span, lanes) = (self.note.expect("a loop with failures has a note"), self.span, self.lanes());
        let outer_out = std::mem::take(&mut self.out);
        let places = Expr::op(Op::Iota, Scalar::I32.with(lanes), []);
        let none = lane_count(lanes).convert(Scalar::I32);
        let first = fold(Reduction::Min, none.clone(), failing.select(&places, &none.splat(lanes)));
        let first = self.bind("lane", first);
        let mask = Mask { active: Some(failing.clone()), may_be_empty: false, local: Some(Default::default()) };
        let outer_mask = std::mem::replace(&mut self.mask, mask);
        self.idle_vars.clear();
        for (&input, value) in self.legal.failures[number].inputs.iter().zip(values) {
            let value = self.expr(value).splat(lanes);
            self.emit(StmtKind::Assign(input, Expr::op(Op::Extract, value.scalar(), [value, first.clone()])));
        }
        self.mask = outer_mask;
        self.emit(StmtKind::Assign(note.number, Expr::index(number as i64)));
        let report = vec![StmtKind::Goto(note.report).at(span)];
        if self.legal.fails_out_of_order {
            let is_earlier = places.compare(Comparison::Lt, &first.splat(lanes));
            for mask in self.open_masks.clone() {
                self.emit(StmtKind::Assign(mask, self.cx.read(mask).and(&is_earlier)));
            }
            self.out.extend(when(first.compare(Comparison::Eq, &Expr::int(Scalar::I32, 0)), report, span));
        } else {
            self.out.extend(report);
        }
        let noting = std::mem::replace(&mut self.out, outer_out);
        self.out.extend(when(any_lane(failing), noting, span));
    }
}
