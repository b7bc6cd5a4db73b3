//! Turns backward jumps into WHILE loops.
//!
//! ```text
//! 10 x = f(x)                        while
//!    if (x > eps) goto 10     =>       x = f(x)
//!                                    repeats if x > eps
//! ```
//!
//! Legal where no jump from outside leads into the statements between the label and its last jump.

use fhoist_dialects::loops::{Expr, LabelId, Stmt, StmtKind, visit_stmts, visit_stmts_mut};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Pass;
use crate::transform::context::Context;

/// How many jumps lead to each label.
type Jumps = FxHashMap<LabelId, usize>;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let mut jumps = jumps_in(body);
    if !jumps.is_empty() {
        in_block(body, &mut jumps, cx);
    }
}

fn jumps_in(block: &[Stmt]) -> Jumps {
    let mut jumps = Jumps::default();
    visit_stmts(block, &mut |stmt| {
        if let StmtKind::Goto(label) = stmt.kind {
            *jumps.entry(label).or_default() += 1;
        }
    });
    jumps
}

/// From the end, so that a loop is made before the one around it.
fn in_block(block: &mut Vec<Stmt>, all: &mut Jumps, cx: &mut Context) {
    let mut targets = FxHashSet::default();
    for position in (0..block.len()).rev() {
        block[position].blocks_mut().for_each(|inner| in_block(inner, all, cx));
        targets.extend(jumps_in(&block[position..=position]).into_keys());
        let Some(label) = block[position].as_label().filter(|label| targets.contains(label)) else { continue };
        let jumps_back = |stmt: &Stmt| jumps_in(std::slice::from_ref(stmt)).contains_key(&label);
        let Some(last) = block.iter().rposition(jumps_back).filter(|last| *last > position) else { continue };
        let region = position + 1..last + 1;
        if is_closed(&block[region.clone()], all) {
            cx.applied(Pass::Structure, block[position].span, "a backward jump became a loop");
            let follower = block.get(region.end).and_then(Stmt::as_label);
            let looped = as_loop(block[region.clone()].to_vec(), label, follower, cx);
            jumps_in(&looped).into_iter().for_each(|(label, count)| *all.entry(label).or_default() += count);
            jumps_in(&block[region.clone()])
                .into_iter()
                .for_each(|(label, count)| *all.entry(label).or_default() -= count);
            block.splice(region, looped);
        }
    }
}

/// Whether control enters only at the top, and no scratch space outlives the region or ends in it.
fn is_closed(region: &[Stmt], all: &Jumps) -> bool {
    let (own, mut is_entered) = (jumps_in(region), false);
    visit_stmts(region, &mut |stmt| {
        is_entered |=
            stmt.as_label().is_some_and(|label| own.get(&label).unwrap_or(&0) < all.get(&label).unwrap_or(&0));
    });
    let count = |is_counted: fn(&StmtKind) -> bool| region.iter().filter(|stmt| is_counted(&stmt.kind)).count();
    !is_entered
        && count(|kind| matches!(kind, StmtKind::Reserve(..))) == count(|kind| matches!(kind, StmtKind::Release(_)))
}

/// `follower` is the label right behind the region.
fn as_loop(mut region: Vec<Stmt>, start: LabelId, follower: Option<LabelId>, cx: &mut Context) -> Vec<Stmt> {
    let (span, last) = (region[0].span, region.len() - 1);
    if jumps_in(&region)[&start] == 1 {
        if let Some(condition) = jumps_if(&region[last], start) {
            region.pop();
            return vec![StmtKind::While { head: region, condition, body: Vec::new() }.at(span)];
        }
        if region[last].kind == StmtKind::Goto(start)
            && let Some(leaves) = follower.and_then(|follower| jumps_if(&region[0], follower))
        {
            let body = region[1..last].to_vec();
            return vec![StmtKind::While { head: Vec::new(), condition: leaves.not(), body }.at(span)];
        }
    }
    let [next, out] = [(); 2].map(|()| cx.facts.locals.new_label());
    visit_stmts_mut(&mut region, &mut |stmt| {
        if stmt.kind == StmtKind::Goto(start) {
            stmt.kind = StmtKind::Goto(next);
        }
    });
    region.extend([StmtKind::Goto(out).at(span), StmtKind::Label(next).at(span)]);
    let endless = StmtKind::While { head: Vec::new(), condition: Expr::bool(true), body: region };
    vec![endless.at(span), StmtKind::Label(out).at(span)]
}

/// The condition of `if (condition) goto label`.
fn jumps_if(stmt: &Stmt, label: LabelId) -> Option<Expr> {
    let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return None };
    (otherwise.is_empty() && matches!(&then[..], [only] if only.kind == StmtKind::Goto(label)))
        .then(|| condition.clone())
}
