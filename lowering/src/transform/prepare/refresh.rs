//! Starts a variable afresh in each iteration, where it only seems to come from the one before.
//!
//! ```text
//! do i                            do i
//!   if (wet(i)) t = a(i)    =>      t = 0
//!   if (wet(i)) b(i) = t            (the body)
//! ```
//!
//! Legal when each read follows an assignment in its own iteration, and nothing reads the variable after the loop.

use fhoist_dialects::loops::{Expr, Loop, Stmt, VarId};

use crate::Pass;
use crate::analysis::failure::without_failures;
use crate::analysis::guarded::assigned_first;
use crate::analysis::liveness::{Liveness, Vars};
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::has_jump;
use crate::transform::context::{Context, Order};
use crate::transform::edit::{assign, with_body};

/// One such variable often serves many loops, each of which seems to read what the others leave. So all are refreshed
/// together, and then again without those that turn out to be read.
pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let mut outliving = Vars::default();
    loop {
        let (mut trial, mut refreshed) = (body.clone(), Vec::new());
        let ((), remarks) = cx.quietly(|cx| refresh_all(&mut trial, &outliving, &mut refreshed, cx));
        let known = outliving.len();
        let original = std::mem::replace(&mut cx.liveness, Liveness::of(&trial, &Vars::default()));
        cx.rewrite_loops(&mut trial, &Vars::default(), Order::InnerFirst, &mut |_, inner, _, live_after| {
            let own = refreshed.iter().filter(|(counter, _)| *counter == inner.counter);
            outliving.extend(own.map(|(_, var)| var).filter(|var| live_after.contains(var)));
            None
        });
        cx.liveness = original;
        if outliving.len() == known {
            cx.remarks.extend(remarks);
            return *body = trial;
        }
    }
}

/// Notes each variable with the counter of its loop.
fn refresh_all(body: &mut Vec<Stmt>, outliving: &Vars, refreshed: &mut Vec<(VarId, VarId)>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::InnerFirst, &mut |cx, inner, span, _| {
        let mut starts = Vec::new();
        for var in local_to_iterations(inner, outliving, cx) {
            refreshed.push((inner.counter, var));
            let variable = &cx.facts.locals[var];
            starts.push(assign(var, Expr::number(variable.ty, 0), span));
            cx.applied(Pass::Privatize, span, format!("`{}` is only read where it has been set", variable.name));
        }
        (!starts.is_empty()).then(|| vec![with_body(inner, [starts, inner.body.clone()].concat()).at(span)])
    });
}

fn local_to_iterations(inner: &Loop, outliving: &Vars, cx: &Context) -> Vec<VarId> {
    let mut carried = Scalars::of(inner, &Vars::default()).carried;
    carried.retain(|var| !outliving.contains(var));
    let local = assigned_first(&inner.body, carried.iter().copied().collect(), &cx.facts);
    carried.retain(|var| local.contains(var));
    if !carried.is_empty() && has_jump(&without_failures(&inner.body)) { Vec::new() } else { carried }
}
