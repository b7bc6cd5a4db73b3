//! Moves behind an inner loop what an iteration does just before it leaves, so that the lanes do it once, together.
//!
//! ```text
//! do k                              do k; if (c(k)) { at = k; found = true; exit }
//!   if (c(k)) { f(k); exit }   =>   if (found) f(at)
//! ```

use fhoist_dialects::loops::{Expr, LabelId, Loop, Scalar, Stmt, StmtKind};
use fhoist_frontend::Span;

use crate::analysis::shape::{has_loop, is_plain, visit_accesses};
use crate::transform::context::Context;
use crate::transform::edit::{assign, instantiate, when};

pub(super) fn sink(block: &mut Vec<Stmt>, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| sink(inner, cx));
        let span = stmt.span;
        let (before, after) = stmt.as_loop_mut().and_then(|inner| take_last_words(inner, span, cx)).unwrap_or_default();
        block.extend(before.into_iter().chain([stmt]).chain(after));
    }
}

/// The statements that go before and after the loop, if it has an exit that touches memory on its way out.
fn take_last_words(inner: &mut Loop, span: Span, cx: &mut Context) -> Option<(Vec<Stmt>, Vec<Stmt>)> {
    let (own, index): (Vec<_>, _) = (inner.body.iter().filter_map(Stmt::as_label).collect(), inner.index());
    let arm = inner.body.iter_mut().find_map(|stmt| match &mut stmt.kind {
        StmtKind::If { then, .. } if is_last_words(then, &own) => Some(then),
        _ => None,
    })?;
    let (at, found) = (cx.new_var("at", Scalar::I64), cx.new_var("found", Scalar::Bool));
    let label = cx.facts.locals.new_label();
    let leave = vec![assign(at, index, span), assign(found, Expr::bool(true), span), StmtKind::Goto(label).at(span)];
    let moved = instantiate(&std::mem::replace(arm, leave), inner.counter, &cx.read(at));
    let before = vec![assign(at, Expr::index(0), span), assign(found, Expr::bool(false), span)];
    Some((before, [vec![StmtKind::Label(label).at(span)], when(cx.read(found), moved, span)].concat()))
}

fn is_last_words(arm: &[Stmt], own_labels: &[LabelId]) -> bool {
    let Some((Stmt { kind: StmtKind::Goto(label), .. }, words)) = arm.split_last() else { return false };
    let mut touches_memory = false;
    visit_accesses(words, &mut |_, _| touches_memory = true);
    touches_memory && !own_labels.contains(label) && is_plain(words) && !has_loop(words)
}
