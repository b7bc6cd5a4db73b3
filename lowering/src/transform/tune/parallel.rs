//! Passes the source's claim that iterations are independent on to LLVM, where it covers every access in the loop.

use fhoist_dialects::loops::{Claim, Stmt, visit_stmts_mut};

use crate::Pass;
use crate::analysis::dependence::{conflicts_in, forbid, is_waived};
use crate::analysis::shape::{has_loop, is_plain};
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::Context;

pub fn run(body: &mut [Stmt], cx: &mut Context) {
    visit_stmts_mut(body, &mut |stmt| {
        let span = stmt.span;
        let Some(inner) = stmt.as_loop_mut().filter(|inner| inner.hints.claim != Claim::Nothing) else { return };
        if has_loop(&inner.body) || !is_plain(&inner.body) {
            return;
        }
        let sites = sites_in_loop(inner);
        let shared = sites
            .iter()
            .find(|site| site.writes && !is_waived(site, 0, &sites, &cx.facts))
            .map(|site| site.access.object());
        let conflicts = conflicts_in(inner, &sites, &cx.facts);
        if let Err(obstacle) = conflicts.and_then(|all| forbid(&all, |conflict| conflict.refutes_claim(0))) {
            return cx.declined(Pass::Parallel, span, "not marked as independent", &obstacle);
        }
        inner.hints.parallel = shared.is_none();
        match shared {
            _ if inner.hints.claim == Claim::Disjoint => {}
            None => {
                cx.applied(Pass::Parallel, span, "its accesses are marked as independent, as the source says they are")
            }
            Some(object) => {
                let message = format!(
                    "not marked as independent: iterations may share `{}` as scratch space",
                    cx.facts.locals[object].name
                );
                cx.remarks.push(crate::Remark::declined(Pass::Parallel, span, message));
            }
        }
    });
}
