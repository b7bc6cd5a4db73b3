//! Turns forward jumps inside loops into conditionals.
//!
//! ```text
//! if (c) goto 10
//! a(i) = 0          =>    if (.not. c) a(i) = 0
//! 10 continue
//! ```
//!
//! A jump from deeper down sets a flag that guards the rest. Jumps out of inner loops stay, except for the vectorizer.

use fhoist_dialects::loops::{Expr, LabelId, Scalar, Stmt, StmtKind, VarId, any_stmt, visit_stmts};
use rustc_hash::FxHashSet;

use crate::Pass;
use crate::analysis::liveness::exposed;
use crate::analysis::shape::is_loop;
use crate::transform::context::Context;
use crate::transform::edit::{assign, when};

/// Each jump nests the rest one level deeper, so a list with more labels or jumps than this is left alone.
const MAX_JUMPS: usize = 48;

/// What to do with a jump out of an inner loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exits {
    Keep,
    /// The loop runs on with its body skipped, which only suits a caller that restores the early exit.
    Flag,
}

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let mut targets = FxHashSet::default();
    visit_stmts(body, &mut |stmt| {
        if let StmtKind::Goto(label) = stmt.kind {
            targets.insert(label);
        }
    });
    in_procedure(body, &targets, false, cx);
}

fn in_procedure(block: &mut Vec<Stmt>, targets: &FxHashSet<LabelId>, in_loop: bool, cx: &mut Context) {
    block.retain(|stmt| !matches!(&stmt.kind, StmtKind::Label(label) if !targets.contains(label)));
    for stmt in block.iter_mut() {
        let in_loop = in_loop || is_loop(stmt);
        stmt.blocks_mut().for_each(|inner| in_procedure(inner, targets, in_loop, cx));
    }
    if in_loop {
        remove_labels(block, Exits::Keep, cx);
    }
}

/// Removes, at any depth, the labels that only forward jumps lead to.
pub fn flatten(block: &mut Vec<Stmt>, cx: &mut Context) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| flatten(inner, cx));
    remove_labels(block, Exits::Flag, cx);
}

fn remove_labels(block: &mut Vec<Stmt>, exits: Exits, cx: &mut Context) {
    let labels: Vec<_> = block.iter().filter_map(Stmt::as_label).collect();
    let mut jumps = 0;
    if !labels.is_empty() {
        visit_stmts(block, &mut |stmt| jumps += usize::from(matches!(stmt.kind, StmtKind::Goto(_))));
    }
    if jumps > MAX_JUMPS {
        return;
    }
    for label in labels {
        let Some(end) = block.iter().position(|stmt| stmt.as_label() == Some(label)) else { continue };
        let start = block[..end].iter().position(|stmt| jumps_to(stmt, label)).unwrap_or(end);
        let leaves_loop = any_stmt(&block[start..end], &mut |stmt| is_loop(stmt) && jumps_to(stmt, label));
        if block[end..].iter().any(|stmt| jumps_to(stmt, label))
            || any_stmt(&block[start..end], &mut |stmt| stmt.as_label().is_some())
            || leaves_loop && exits == Exits::Keep
        {
            continue;
        }
        let span = block.get(start).map_or(block[end].span, |stmt| stmt.span);
        let mut skipped: Vec<_> = block.drain(start..=end).collect();
        let needed = (exits == Exits::Keep).then(|| cx.liveness.before(&skipped, cx.liveness.at(label)));
        skipped.pop();
        let flag = cx.new_var("jumped", Scalar::Bool);
        let mut structured = vec![assign(flag, Expr::bool(false), span)];
        structured.extend(Jump { label, flag, repeats: cx.new_var("repeats", Scalar::Bool) }.remove(skipped));
        // Behind the flag, it would no longer show that these are assigned before they are read.
        let mut hidden = Vec::from_iter(exposed(&structured));
        hidden.retain(|var| needed.as_ref().is_some_and(|needed| !needed.contains(var)));
        hidden.sort();
        let zeros = hidden.into_iter().map(|var| assign(var, Expr::number(cx.facts.locals[var].ty, 0), span));
        block.splice(start..start, zeros.chain(structured));
        if exits == Exits::Keep {
            cx.applied(Pass::Structure, span, "a jump became a conditional");
        }
    }
}

fn jumps_to(stmt: &Stmt, label: LabelId) -> bool {
    let holds = |block: &[Stmt]| block.iter().any(|inner| inner.kind == StmtKind::Label(label));
    stmt.kind == StmtKind::Goto(label)
        || stmt.blocks().any(|block| !holds(block) && block.iter().any(|inner| jumps_to(inner, label)))
}

fn always_jumps(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| match &last.kind {
        StmtKind::If { then, otherwise, .. } => always_jumps(then) && always_jumps(otherwise),
        kind => matches!(kind, StmtKind::Goto(_) | StmtKind::Return(_) | StmtKind::Unreachable),
    })
}

struct Jump {
    label: LabelId,
    flag: VarId,
    /// Holds the condition of a WHILE loop, which is not evaluated after the jump.
    repeats: VarId,
}

impl Jump {
    /// The block with each jump replaced by setting the flag and skipping to the block's end.
    fn remove(&self, mut block: Vec<Stmt>) -> Vec<Stmt> {
        let Some(position) = block.iter().position(|stmt| jumps_to(stmt, self.label)) else { return block };
        let mut rest = block.split_off(position + 1);
        let stmt = &mut block[position];
        let (span, going) = (stmt.span, Expr::var(self.flag, Scalar::Bool).not());
        match &mut stmt.kind {
            StmtKind::If { then, otherwise, .. } if always_jumps(then) => otherwise.append(&mut rest),
            StmtKind::If { then, otherwise, .. } if always_jumps(otherwise) => then.append(&mut rest),
            StmtKind::Goto(_) => {
                *stmt = assign(self.flag, Expr::bool(true), span);
                rest.clear();
            }
            _ => {}
        }
        stmt.blocks_mut().for_each(|inner| *inner = self.remove(std::mem::take(inner)));
        match &mut stmt.kind {
            StmtKind::Loop(inner) => inner.body = when(going.clone(), std::mem::take(&mut inner.body), span),
            StmtKind::While { head, condition, .. } => {
                *head = when(going.clone(), std::mem::take(head), span);
                let test =
                    assign(self.repeats, std::mem::replace(condition, Expr::var(self.repeats, Scalar::Bool)), span);
                head.push(assign(self.repeats, Expr::bool(false), span));
                head.extend(when(going.clone(), vec![test], span));
            }
            _ => {}
        }
        block.extend(when(going, self.remove(rest), span));
        block
    }
}
