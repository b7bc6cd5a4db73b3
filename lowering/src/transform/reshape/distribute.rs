//! Splits a loop around the loops inside it, which leaves perfect nests that can be interchanged.
//!
//! ```text
//! do i                              do i; s(i) = 0
//!   s = 0                           do i; do j; s(i) = s(i) + a(i,j)
//!   do j; s = s + a(i,j)     =>     do i; y(i) = s(i)
//!   y(i) = s
//! ```
//!
//! A cut is legal when no dependence runs backwards across it. A variable that crosses it becomes an array.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, Loop, Scalar, Stmt, StmtKind, VarId, View, replace_exprs, visit_stmts_mut};
use fhoist_frontend::Span;

use crate::Pass;
use crate::analysis::dependence::{Distance, conflicts_in};
use crate::analysis::effects::{Effects, assigned_in, can_trap};
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::poly::Poly;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{count_reads, has_unit_step, holds_loop, length};
use crate::analysis::sites::sites_in_loop;
use crate::transform::context::{Context, Order};
use crate::transform::edit::{rename, with_body};
use crate::transform::fallback;

/// A nest in pieces, with the statements that must go around them.
pub struct Distributed {
    pub reserves: Vec<Stmt>,
    pub pieces: Vec<Stmt>,
    /// What must hold for the pieces to be right.
    pub tests: Vec<Expr>,
}

/// Distributes each loop of a nest, which is free of jumps and calls, as far as is legal.
pub fn fully(nest: &Stmt, live_after: &Vars, cx: &mut Context) -> Distributed {
    let (mut pieces, mut reserves, effects) = (vec![nest.clone()], Vec::new(), Effects::of_stmt(nest));
    let mut tests = Vec::new();
    cx.rewrite_loops(&mut pieces, live_after, Order::InnerFirst, &mut |cx, outer, span, live_after| {
        if outer.body.len() < 2 || !outer.body.iter().any(holds_loop) {
            return None;
        }
        let mut outer = outer.clone();
        sink_assignments(&mut outer, live_after, cx);
        let size = length(&outer);
        let can_expand = has_unit_step(&outer)
            && is_bounded_by_data(&outer)
            && !can_trap(&size)
            && !effects.changes(&size, &cx.facts)
            && !effects.changes(&outer.start, &cx.facts);
        let (cuts, crossing) = legal_cuts(&outer, live_after, can_expand, cx);
        for var in crossing {
            reserves.extend(expand(&mut outer, var, span, cx));
        }
        let pieces = cut(outer, &cuts, span, cx);
        for test in fallback::different_arrays(&pieces, &effects, cx) {
            fallback::add_test(&mut tests, test);
        }
        Some(pieces)
    });
    Distributed { reserves, pieces, tests }
}

/// Whether the loop walks an array, so that an element for each iteration takes no more memory than the program has.
fn is_bounded_by_data(outer: &Loop) -> bool {
    let walks = |subscript: &Expr| Poly::of(subscript).linear_in(outer.counter).is_some_and(|(factor, _)| factor != 0);
    sites_in_loop(outer).iter().any(|site| site.guards.is_empty() && site.access.subscripts.iter().any(walks))
}

/// Moves into an inner loop the assignments just before it that it alone reads, and whose values it does not change.
/// Hoisting undoes this wherever the loops stay in this order.
fn sink_assignments(outer: &mut Loop, live_after: &Vars, cx: &Context) {
    let private = Scalars::of(outer, live_after).private;
    for position in (1..outer.body.len()).rev() {
        let (StmtKind::Assign(var, value), Some(inner)) =
            (&outer.body[position - 1].kind, outer.body[position].as_loop())
        else {
            continue;
        };
        let effects = Effects::of(&inner.body);
        if private.contains(var)
            && !effects.assigned.contains(var)
            && !effects.changes(value, &cx.facts)
            && !value.mentions(*var)
            && count_reads(&inner.body, *var) == count_reads(&outer.body, *var)
        {
            let assignment = outer.body.remove(position - 1);
            outer.body[position - 1].blocks_mut().for_each(|body| body.insert(0, assignment.clone()));
        }
    }
}

/// The positions before which the body can be cut, and the variables that must become arrays for that.
fn legal_cuts(outer: &Loop, live_after: &Vars, can_expand: bool, cx: &Context) -> (Vec<usize>, Vec<VarId>) {
    let (sites, scalars, effects) = (sites_in_loop(outer), Scalars::of(outer, live_after), Effects::of(&outer.body));
    let (mut cuts, mut expanded) = (Vec::new(), Vec::new());
    let has_fixed_bounds = !effects.changes(&outer.start, &cx.facts) && !effects.changes(&outer.end, &cx.facts);
    let Some(conflicts) = conflicts_in(outer, &sites, &cx.facts).ok().filter(|_| has_fixed_bounds) else {
        return (cuts, expanded);
    };
    let backward: Vec<_> = conflicts
        .iter()
        .filter(|conflict| conflict.first.top > conflict.second.top && conflict.occurs_at(&[Distance::FORWARD]))
        .filter(|conflict| !conflict.is_order_free(0, &sites, &cx.facts))
        .map(|conflict| conflict.second.top + 1..=conflict.first.top)
        .collect();
    for position in 1..outer.body.len() {
        let (front, back) = outer.body.split_at(position);
        let is_at_loop = holds_loop(&front[position - 1]) || holds_loop(&back[0]);
        if !is_at_loop || backward.iter().any(|spanned| spanned.contains(&position)) {
            continue;
        }
        let touches = |block: &[Stmt], var: VarId| assigned_in(block).contains(&var) || count_reads(block, var) > 0;
        let is_split =
            scalars.carried.iter().chain(&scalars.last).any(|&var| touches(front, var) && touches(back, var));
        let wanted = exposed(back);
        let crossing: Vec<_> = scalars.private.iter().copied().filter(|var| wanted.contains(var)).collect();
        if !is_split && crossing.iter().all(|&var| can_expand && cx.facts.locals[var].ty.scalar != Scalar::Bool) {
            cuts.push(position);
            expanded.extend(crossing);
        }
    }
    expanded.sort();
    expanded.dedup();
    (cuts, expanded)
}

/// Replaces a variable with an array that has an element for each iteration.
fn expand(outer: &mut Loop, var: VarId, span: Span, cx: &mut Context) -> Option<Stmt> {
    let variable = cx.facts.locals[var].clone();
    let (extent, bytes) = (length(outer), variable.ty.scalar.bytes());
    let (object, reserve) = cx.new_scratch(&variable.name, &extent * bytes, span);
    let view = View::packed(object, Expr::address(object), bytes, [(outer.start.clone(), extent)]);
    let element = Access::new(Rc::new(view), vec![outer.index()], variable.ty);
    replace_exprs(&mut outer.body, &mut |part| (part.as_var() == Some(var)).then(|| Expr::load(element.clone())));
    visit_stmts_mut(&mut outer.body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(target, value) if *target == var => {
            stmt.kind = StmtKind::Store(element.clone(), value.clone())
        }
        _ => {}
    });
    cx.applied(
        Pass::Distribute,
        span,
        format!("`{}` becomes an array with an element for each iteration", variable.name),
    );
    reserve
}

fn cut(mut outer: Loop, cuts: &[usize], span: Span, cx: &mut Context) -> Vec<Stmt> {
    if cuts.is_empty() {
        return vec![outer.at(span)];
    }
    let mut body = std::mem::take(&mut outer.body);
    let mut pieces = Vec::new();
    for &position in cuts.iter().rev().chain(&[0]) {
        let mut piece = [with_body(&outer, body.split_off(position)).at(span)];
        rename(&mut piece, &[(outer.counter, cx.copy_of(outer.counter))].into_iter().collect());
        pieces.splice(0..0, piece);
    }
    cx.applied(Pass::Distribute, span, format!("split into {} loops, so that they can be reordered", pieces.len()));
    pieces
}
