//! Sums that stay in memory: elements that all iterations add to, and whose terms are added in the order of the lanes.

use fhoist_dialects::loops::{Access, Expr, Loop, Op, StmtKind, visit_stmts};

use super::uniformity::Uniformity;
use crate::analysis::dependence::{Conflict, Distance, conflicts_in};
use crate::analysis::sites::Site;
use crate::transform::context::Context;

/// The elements that one statement adds to, at most once in an iteration, and that nothing else touches.
pub(super) fn in_memory(outer: &Loop, sites: &[Site], uniformity: &Uniformity, cx: &Context) -> Vec<Access> {
    let mut sums = Vec::new();
    visit_stmts(&outer.body, &mut |stmt| {
        if let StmtKind::Store(cell, value) = &stmt.kind
            && !cell.operands().any(|operand| uniformity.varies(operand))
            && added_term(value, &Expr::load(cell.clone())).is_some()
            && sites.iter().filter(|site| site.access == cell).count() == 2
        {
            sums.push(cell.clone());
        }
    });
    if sums.is_empty() {
        return sums;
    }
    let Ok(conflicts) = conflicts_in(outer, sites, &cx.facts) else { return Vec::new() };
    let disturbs =
        |conflict: &Conflict, cell: &Access| match (conflict.first.access == cell, conflict.second.access == cell) {
            (true, true) => comes_again(conflict),
            (true, false) => conflict.occurs_at(&[]),
            _ => false,
        };
    sums.retain(|cell| !conflicts.iter().any(|conflict| disturbs(conflict, cell)));
    sums
}

/// Whether iterations may reach the element at different points of the loops inside them.
fn comes_again(conflict: &Conflict) -> bool {
    let mut distances = vec![Distance(None, None)];
    for _ in 1..conflict.first.loops.len() {
        if conflict.occurs_at(&[distances.as_slice(), &[Distance::FORWARD]].concat()) {
            return true;
        }
        distances.push(Distance::ZERO);
    }
    conflict.first.shares_while(conflict.second)
}

/// The `x` of `total + x`, or its negation for `total - x`.
pub(super) fn added_term(value: &Expr, total: &Expr) -> Option<Expr> {
    match value.as_op()? {
        (Op::Add, [left, right]) if right == total => Some(left.clone()),
        (Op::Add, [left, right]) if left == total => Some(right.clone()),
        (Op::Sub, [left, right]) if left == total => Some(right.unary(Op::Neg)),
        _ => None,
    }
}
