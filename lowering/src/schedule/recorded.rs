//! Tells the search what a record says of each nest: that it is cold, which finalist won, or that all are to be timed.
//!
//! ```text
//! turn = (at random, from 0 to 3)
//! if (turn == 1) then; do i [finalist second]
//! else if (turn == 2) then; do i [finalist unjammed]
//! ```

use std::slice::{from_mut, from_ref};

use fhoist_dialects::loops::{Comparison, Expr, Finalist, Hints, Scalar, Stmt, visit_stmts_mut};

use crate::analysis::shape::{is_plain, is_vector_loop, loops_in};
use crate::instrument::{is_nest, recorder_call};
use crate::transform::context::Context;
use crate::transform::edit::{branch, with_new_counters};
use crate::transform::fallback;
use crate::{Pass, Verdict};

const CHALLENGERS: [Finalist; 3] = [Finalist::Second, Finalist::Unjammed, Finalist::Narrower];

pub fn run(block: &mut Vec<Stmt>, cx: &mut Context) {
    if cx.options.recorded.nests.is_empty() {
        return;
    }
    for mut stmt in std::mem::take(block) {
        if !is_nest(&stmt) || !is_plain(from_ref(&stmt)) {
            stmt.blocks_mut().for_each(|inner| run(inner, cx));
            block.push(stmt);
            continue;
        }
        let is_open = stmt.as_loop().is_some_and(|outer| !outer.hints.is_cold)
            && !loops_in(from_ref(&stmt)).into_iter().any(is_vector_loop);
        match cx.options.recorded.nests.get(&stmt.span).filter(|_| is_open) {
            Some(Verdict::OnTrial) => {
                block.extend(in_turns(stmt, cx));
                continue;
            }
            Some(Verdict::Cold) => {
                mark(from_mut(&mut stmt), |hints| (hints.is_cold, hints.is_fallback) = (true, true));
                cx.applied(Pass::Search, stmt.span, "the record shows that it is cold, so it gets a plain plan");
            }
            Some(&Verdict::Won(winner)) => {
                mark(from_mut(&mut stmt), |hints| hints.finalist = winner);
                cx.applied(
                    Pass::Search,
                    stmt.span,
                    format!("the record shows that its finalist `{winner}` is fastest"),
                );
            }
            None => {}
        }
        block.push(stmt);
    }
}

fn in_turns(nest: Stmt, cx: &mut Context) -> Vec<Stmt> {
    let (span, original, turn) = (nest.span, [nest], cx.new_var("turn", Scalar::I64));
    let (confined, mut chain) = (cx.confined_to(&original), original.to_vec());
    for (number, challenger) in (1..).zip(CHALLENGERS) {
        let mut copy = fallback::with_own_scratch(with_new_counters(&original, cx), &confined, cx);
        mark(&mut copy, |hints| hints.finalist = challenger);
        chain = branch(cx.read(turn).compare(Comparison::Eq, &Expr::index(number)), copy, chain, span);
    }
    chain.insert(0, recorder_call("turn", vec![Expr::index(CHALLENGERS.len() as i64 + 1)], Some(turn), span));
    chain
}

fn mark(nest: &mut [Stmt], change: impl Fn(&mut Hints)) {
    visit_stmts_mut(nest, &mut |stmt| stmt.as_loop_mut().into_iter().for_each(|inner| change(&mut inner.hints)));
}
