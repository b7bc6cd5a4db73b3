//! Gives a nest a version for columns of three elements, which are then unrolled, since an array of points or vectors
//! is often passed without its shape.
//!
//! ```text
//! do i; w(:,i) = v(:,i)/norm2(v(:,i))   =>   if (size(v,1) == 3 .and. size(w,1) == 3) then
//!                                              do i; w(1:3,i) = v(1:3,i)/norm2(v(1:3,i))
//! ```

use fhoist_dialects::loops::{Comparison, Expr, Loop, Stmt, visit_stmts_mut};

use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::poly::Poly;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{
    constant_length, has_loop, has_unit_step, is_plain, length, loops_in, size, visit_accesses,
};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{all_of, branch, with_new_counters};

const COMPONENTS: i64 = 3;
/// The nest is written twice, and the loops in one copy three times.
const MAX_SIZE: usize = 150;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, _| {
        let nest = [outer.clone().at(span)];
        let columns = (is_plain(&nest) && size(&nest) <= MAX_SIZE).then(|| columns(&nest, cx))??;
        let tests: Vec<_> =
            columns.iter().map(|inner| length(inner).compare(Comparison::Eq, &Expr::index(COMPONENTS))).collect();
        let mut short = nest.to_vec();
        visit_stmts_mut(&mut short, &mut |stmt| {
            if let Some(inner) =
                stmt.as_loop_mut().filter(|inner| columns.iter().any(|column| column.counter == inner.counter))
            {
                inner.end = &inner.start + (COMPONENTS - 1);
            }
        });
        cx.applied(Pass::Version, span, "a run-time test chooses a version for columns of three elements");
        Some(branch(all_of(&tests), with_new_counters(&short, cx), nest.to_vec(), span))
    });
}

/// The innermost loops of unknown length, if each runs down a whole column, and they are not one sweep that joins
/// its columns anyway.
fn columns<'a>(nest: &'a [Stmt], cx: &Context) -> Option<Vec<&'a Loop>> {
    let (loops, effects) = (loops_in(nest), Effects::of(nest));
    let (columns, around): (Vec<&Loop>, Vec<&Loop>) =
        loops.iter().filter(|inner| constant_length(inner).is_none()).partition(|inner| !has_loop(&inner.body));
    let is_column = |inner: &&Loop| {
        let length = length(inner);
        let is_own_length = around.iter().all(|outer| Poly::of(&outer.end) != Poly::of(&inner.end));
        has_unit_step(inner)
            && inner.start.as_int().is_some()
            && !can_trap(&length)
            && !effects.changes(&length, &cx.facts)
            && is_own_length
            && walks_only_columns(inner, cx)
    };
    let sums = |inner: &&Loop| !Scalars::of(inner, &Vars::default()).carried.is_empty();
    (!around.is_empty() && columns.iter().any(sums) && columns.iter().all(is_column)).then_some(columns)
}

/// Whether the loop goes through the first dimension of matrices, or through local vectors, with no offsets.
fn walks_only_columns(inner: &Loop, cx: &Context) -> bool {
    let mut walks = true;
    visit_accesses(&inner.body, &mut |access, _| {
        if let [first, others @ ..] = &access.subscripts[..]
            && access.moves_with(inner.counter)
        {
            let is_at_start = Poly::of(first).linear_in(inner.counter).is_some_and(|(factor, rest)| {
                factor == 1
                    && (rest + &Poly::difference(&inner.start, &access.view.dims[0].lower)).as_constant() == Some(0)
            });
            walks &= is_at_start
                && !others.iter().any(|index| index.mentions(inner.counter))
                && (others.len() == 1 || others.is_empty() && cx.facts.is_private(access.object()));
        }
    });
    walks
}
