//! Conditionals and loops inside a vector loop, where the lanes may take different paths.

use super::failure::lifted;
use super::widen::{Mask, Widener, any_lane};
use crate::analysis::shape::has_loop;
use crate::transform::edit::{assign, branch, when};
use fhoist_dialects::loops::{Comparison, Expr, Loop, Op, Reduction, Scalar, Stmt, StmtKind, any_stmt, visit_exprs};
use std::rc::Rc;

/// An arm is skipped when no lane takes it if it has this many divisions and square roots, which outweigh the test.
const COSTLY_DIVISIONS: usize = 3;

impl Widener<'_, '_> {
    pub fn conditional(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let (condition, span) = (self.expr(condition), self.span);
        if let Some((number, values)) = lifted(then) {
            let failing = self.narrowed(&condition);
            return self.fail(&failing, number, values);
        } else if !condition.ty().is_vector() {
            let [then, otherwise] = [then, otherwise].map(|arm| self.block(arm, self.mask.clone()));
            return self.out.extend(branch(condition, then, otherwise, span));
        }
        let condition = self.bind("condition", condition);
        for (arm, taken) in [(then, condition.clone()), (otherwise, condition.not())] {
            if arm.is_empty() {
                continue;
            }
            let (active, is_skipped) = (self.narrowed(&taken), is_costly(arm));
            let stmts = self.partial_block(arm, &active, !is_skipped);
            self.out.extend(when(if is_skipped { any_lane(&active) } else { Expr::bool(true) }, stmts, span));
        }
    }

    /// Emits `header` around the body of `inner`, for the lanes that `within` selects in each iteration.
    pub fn inner_loop(&mut self, inner: &Loop, mut header: Loop, within: Option<(Vec<Stmt>, Expr)>) {
        let (span, outer_out) = (self.span, std::mem::take(&mut self.out));
        let (unfinished, body) = early_exit(inner);
        let mut selected = None;
        if let Some((setup, condition)) = within {
            self.out.extend(setup);
            selected = Some(condition);
        }
        let (mut done, mut is_partial) = (None, selected.is_some());
        if let Some(unfinished) = unfinished {
            let label = *done.insert(self.cx.facts.locals.new_label());
            let going = self.expr(&unfinished);
            is_partial |= going.ty().is_vector();
            let any = if going.ty().is_vector() { any_lane(&self.narrowed(&going)) } else { going.clone() };
            self.out.extend(when(any.not(), vec![StmtKind::Goto(label).at(span)], span));
            selected = Some(selected.map_or(going.clone(), |selected| selected.and(&going.splat(self.lanes()))));
        }
        let stmts = match selected.filter(|_| is_partial) {
            Some(selected) => {
                let active = self.narrowed(&selected);
                let stmts = self.partial_block(body, &active, false);
                when(any_lane(&active), stmts, span)
            }
            None => self.block(body, self.mask.clone()),
        };
        self.out.extend(stmts);
        header.body = std::mem::replace(&mut self.out, outer_out);
        header.hints.scheduled = true;
        self.out.push(header.at(span));
        self.out.extend(done.map(|label| StmtKind::Label(label).at(span)));
    }

    /// A loop whose bounds differ between lanes runs over all the values that any lane needs.
    pub fn staggered_loop(&mut self, inner: &Loop) {
        let [start, end] = [&inner.start, &inner.end].map(|bound| {
            let bound = self.expr(bound);
            self.bind("bound", bound)
        });
        let lanes = self.lanes();
        let extreme = |widener: &Self, values: &Expr, reduction, neutral: Expr| {
            Expr::op(Op::Reduce(reduction), Scalar::I64, [neutral.clone(), widener.blend(values, &neutral)])
        };
        let (header, setup, index) = match self.registers.vectors.get(&inner.counter) {
            Some(&vector) => {
                let turn = self.cx.copy_of(inner.counter);
                let turns = extreme(self, &(end.splat(lanes) - start.splat(lanes)), Reduction::Max, Expr::index(-1));
                let setup = assign(vector, start.splat(lanes) + self.cx.read(turn).splat(lanes), self.span);
                (Loop::new(turn, Expr::index(0), turns, Vec::new()), vec![setup], self.cx.read(vector))
            }
            None => {
                let first = if start.ty().is_vector() {
                    extreme(self, &start, Reduction::Min, &end + 1)
                } else {
                    start.clone()
                };
                let last =
                    if end.ty().is_vector() { extreme(self, &end, Reduction::Max, &start - 1) } else { end.clone() };
                (Loop::new(inner.counter, first, last, Vec::new()), Vec::new(), inner.index().splat(lanes))
            }
        };
        let within =
            index.compare(Comparison::Ge, &start.splat(lanes)).and(&index.compare(Comparison::Le, &end.splat(lanes)));
        self.inner_loop(inner, header, Some((setup, within)));
    }

    pub fn while_loop(&mut self, head: &[Stmt], condition: &Expr, body: &[Stmt]) {
        let (span, outer_mask) = (self.span, self.mask.clone());
        let going = self.legal.uniformity.varies(condition).then(|| {
            let going = self.cx.new_var("going", Scalar::Bool.with(self.lanes()));
            let start = self.mask.active.clone().unwrap_or_else(|| Expr::bool(true).splat(self.lanes()));
            self.emit(StmtKind::Assign(going, start));
            going
        });
        let block = |widener: &mut Self, block: &[Stmt]| match going {
            Some(going) => widener.partial_block(block, &widener.cx.read(going), false),
            None => widener.block(block, outer_mask.clone()),
        };
        let head = block(self, head);
        let outer_out = std::mem::replace(&mut self.out, head);
        if let Some(going) = going {
            self.mask = Mask { active: Some(self.cx.read(going)), may_be_empty: false, local: Some(Rc::default()) };
        }
        let mut condition = self.expr(condition);
        if let Some(going) = going {
            self.emit(StmtKind::Assign(going, self.cx.read(going).and(&condition)));
            condition = any_lane(&self.cx.read(going));
        }
        let (head, body) = (std::mem::replace(&mut self.out, outer_out), block(self, body));
        self.mask = outer_mask;
        self.out.push(StmtKind::While { head, condition, body }.at(span));
    }

    /// The block for the lanes of `active`, which the lanes outside do not run.
    fn partial_block(&mut self, block: &[Stmt], active: &Expr, may_be_empty: bool) -> Vec<Stmt> {
        let local = Some(Rc::new(self.legal.uniformity.local_to(block)));
        self.block(block, Mask { active: Some(active.clone()), may_be_empty, local })
    }
}

fn is_costly(arm: &[Stmt]) -> bool {
    let mut divisions = 0;
    visit_exprs(arm, &mut |expr| match expr.as_op() {
        Some((Op::Div | Op::Rem | Op::Modulo | Op::Sqrt, _)) => divisions += 1,
        Some((Op::Math(_), _)) => divisions += COSTLY_DIVISIONS,
        _ => {}
    });
    divisions >= COSTLY_DIVISIONS || has_loop(arm)
}

/// For a loop whose body runs only until a flag is set, the condition that none is, and the rest of the body.
pub(super) fn early_exit(inner: &Loop) -> (Option<Expr>, &[Stmt]) {
    let (mut unfinished, mut body): (Option<Expr>, _) = (None, inner.body.as_slice());
    while let [Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }] = body
        && let Some((Op::Not, [flag])) = condition.as_op()
        && let Some(flag) = flag.as_var().filter(|_| otherwise.is_empty())
        && !any_stmt(
            then,
            &mut |stmt| matches!(&stmt.kind, StmtKind::Assign(var, value) if *var == flag && value.as_int() != Some(1)),
        )
    {
        unfinished = Some(unfinished.map_or(condition.clone(), |earlier| earlier.and(condition)));
        body = then;
    }
    (unfinished, body)
}
