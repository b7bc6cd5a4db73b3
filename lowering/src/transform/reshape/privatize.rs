//! Gives the iterations of a loop work arrays of their own, wherever those are declared.
//!
//! ```text
//! do i = 1, n                      do i = 1, n - 1
//!   do k; w(k) = a(i,k)     =>       do k; own(k) = a(i,k)
//!   do k; b(i,k) = w(k)              do k; b(i,k) = own(k)
//!                                  (iteration n, as it was)
//! ```
//!
//! Legal when each iteration writes an element before it reads it. If other code can read the array, all iterations
//! must write the same elements, and the last one runs on the array itself.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Expr, Loop, Object, ObjectId, Stmt, StmtKind, Storage, View};
use fhoist_frontend::Span;

use crate::Pass;
use crate::analysis::cover::{Assumed, Cover, work_arrays};
use crate::analysis::effects::{Effects, assigned_in};
use crate::analysis::failure::{is_failure, visit_survivors};
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{loops_in, objects_in, runs};
use crate::transform::context::Context;
use crate::transform::edit::{assign, replace_accesses};

/// A copy of a larger array holds only the part that the loop uses.
const MAX_WHOLE_BYTES: i64 = 4096;

/// What the privatized loop needs.
#[derive(Default)]
pub struct Private {
    /// Each array that was replaced, with the view of its replacement. That has no storage yet.
    pub arrays: Vec<(ObjectId, Rc<View>)>,
    /// The same for each array of which a column is staged.
    pub columns: Vec<(ObjectId, Rc<View>)>,
    /// Conditions that must hold before the loop.
    pub tests: Vec<Expr>,
    /// Whether some array is private only because it is a local of a callee.
    is_assumed: bool,
    /// Whether the last iteration must run as it was.
    pub spares_last: bool,
    /// Why the other work arrays and columns are not copied.
    pub refusals: Vec<(Pass, Obstacle)>,
}

impl Private {
    /// The views of which each lane needs a copy.
    pub fn views(&self) -> impl Iterator<Item = &Rc<View>> {
        self.arrays.iter().chain(&self.columns).map(|(_, view)| view)
    }

    /// Whether it needs nothing but a copy for each lane of arrays that only its loop uses.
    pub fn is_plain(&self, confined: &[ObjectId]) -> bool {
        self.tests.is_empty() && !self.is_assumed && self.arrays.iter().all(|(object, _)| confined.contains(object))
    }
}

/// Shows that a variable is private although it is assigned only in inner loops, by a test that those run.
pub fn scalars(outer: &mut Loop, live_after: &Vars, cx: &Context) -> Vec<Expr> {
    let effects = Effects::of_loop(outer);
    let mut entered = outer.body.clone();
    enter_loops(&mut entered, &|inner| effects.is_invariant(&runs(inner), &cx.facts));
    let still_exposed = exposed(&entered);
    let mut private = Scalars::of(outer, live_after).carried;
    private.retain(|var| !still_exposed.contains(var) && !live_after.contains(var));
    let mut tests = Vec::new();
    visit_survivors(&outer.body, &mut |stmt| {
        let Some(inner) = stmt.as_loop().filter(|inner| effects.is_invariant(&runs(inner), &cx.facts)) else { return };
        if assigned_in(&inner.body).iter().any(|var| private.contains(var)) && !tests.contains(&runs(inner)) {
            tests.push(runs(inner));
        }
    });
    let span = outer.body.first().map(|first| first.span).unwrap_or_default();
    outer.body.splice(0..0, private.iter().map(|&var| assign(var, Expr::number(cx.facts.locals[var].ty, 0), span)));
    tests
}

/// Replaces the loops that surely run with one of their iterations, which is only good for finding what is read first.
fn enter_loops(block: &mut Vec<Stmt>, surely_runs: &impl Fn(&Loop) -> bool) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| enter_loops(inner, surely_runs));
        match stmt.kind {
            StmtKind::Loop(inner) if surely_runs(&inner) => {
                block.push(assign(inner.counter, &inner.start + &inner.end + &inner.step, stmt.span));
                block.extend(inner.body);
            }
            _ => block.push(stmt),
        }
    }
}

/// Replaces the work arrays of a loop that has no jumps. `unread` are the arrays that no code outside it reads.
pub fn arrays(outer: &mut Loop, unread: &[ObjectId], cx: &mut Context) -> Result<Private, Obstacle> {
    let mut reserved = Reserved { renewed: locals_of_callees(outer, cx), ..Reserved::default() };
    let unread = &[unread, &reserved.renewed].concat();
    reserved.take_from(&mut outer.body, unread);
    let (mut private, found) = find_arrays(outer, unread, &reserved.renewed, cx);
    for (view, bounds) in found {
        let name = cx.facts.locals[view.object].name.clone();
        let copy = cx.facts.locals.new_object(Object::private(name, Storage::Scratch));
        private
            .arrays
            .push((view.object, Rc::new(View::packed(copy, Expr::address(copy), view.element_bytes, bounds))));
    }
    replace_accesses(&mut outer.body, &|access| {
        let (_, view) = private.arrays.iter().find(|(object, _)| *object == access.object())?;
        Some(Access { view: view.clone(), ..access.clone() })
    });
    let used = objects_in(&outer.body);
    match reserved.all.iter().find(|(object, _)| used.contains(object)) {
        Some((_, span)) => Err(Obstacle::Call(*span)),
        None => Ok(private),
    }
}

fn locals_of_callees(outer: &Loop, cx: &Context) -> Vec<ObjectId> {
    let counters: Vars = loops_in(&outer.body).iter().map(|inner| inner.counter).chain([outer.counter]).collect();
    let renewed = cx.facts.locals.renewed.iter().filter(|(counter, _)| counters.contains(counter));
    renewed.map(|(_, object)| *object).filter(|object| cx.facts.is_private(*object)).collect()
}

/// The lower bound and the extent of each dimension.
type Bounds = Vec<(Expr, Expr)>;

fn find_arrays(
    outer: &Loop,
    unread: &[ObjectId],
    renewed: &[ObjectId],
    cx: &Context,
) -> (Private, Vec<(Rc<View>, Bounds)>) {
    let effects = Effects::of_loop(outer);
    let can_test = |unknown: &Expr| effects.is_invariant(unknown, &cx.facts);
    let mut assumed = Assumed { inequalities: Vec::new(), can_test: &can_test };
    let (within, across) = (Cover::of(&outer.body, &cx.facts), Cover::across(outer, &cx.facts));
    let (mut found, mut private) = (Vec::new(), Private::default());
    for view in work_arrays(outer, &cx.facts) {
        let (object, known) = (view.object, assumed.inequalities.len());
        let Some(bounds) = bounds_of_copy(&view, &across, &can_test) else { continue };
        let is_filled = renewed.contains(&object) || within.reads_only_own_writes_if(object, &mut assumed);
        private.is_assumed |= renewed.contains(&object) && !within.reads_only_own_writes(object);
        if is_filled && (unread.contains(&object) || across.writes_the_same_if(object, &mut assumed)) {
            private.spares_last |= !unread.contains(&object);
            found.push((view, bounds));
        } else {
            assumed.inequalities.truncate(known);
            let cause =
                if is_filled { "is not written alike by all iterations" } else { "may be read before it is set" };
            private.refusals.push((Pass::Privatize, Obstacle::Array(object, cause)));
        }
    }
    let holds = |poly: &Poly| poly.to_expr().compare(Comparison::Ge, &Expr::index(0));
    private.tests = assumed.inequalities.iter().map(holds).collect();
    (private, found)
}

/// Old code declares its work arrays for the largest case, or with no true size at all.
fn bounds_of_copy(view: &View, cover: &Cover, is_invariant: &dyn Fn(&Expr) -> bool) -> Option<Bounds> {
    let Some((last, leading)) = view.dims.split_last() else { return Some(Vec::new()) };
    let mut bounds: Bounds =
        leading.iter().map(|dim| Some((dim.lower.clone(), dim.extent.clone()?))).collect::<Option<_>>()?;
    let declared = last.extent.clone().filter(|extent| extent.as_int() != Some(1));
    let is_small = |extent: &Expr| (extent * &last.stride).as_int().is_some_and(|bytes| bytes <= MAX_WHOLE_BYTES);
    let used = || {
        let limits = cover
            .last_subscripts(view.object)
            .filter(|limits| limits.iter().flat_map(Poly::unknowns).all(is_invariant))?;
        // A leading subscript may run on through an array whose last subscripts are all constants.
        let is_trusted = leading.is_empty() || limits.iter().any(|limit| limit.as_constant().is_none());
        let extents = limits.iter().map(|limit| limit.to_expr() - &last.lower + 1);
        is_trusted.then(|| extents.fold(Expr::index(0), |most, extent| extent.max(&most)))
    };
    bounds.push((last.lower.clone(), declared.clone().filter(is_small).or_else(used).or(declared)?));
    Some(bounds)
}

/// The scratch objects that a loop reserved for itself.
#[derive(Default)]
struct Reserved {
    all: Vec<(ObjectId, Span)>,
    /// Those that it also released, so that no iteration finds anything in them.
    renewed: Vec<ObjectId>,
}

impl Reserved {
    fn take_from(&mut self, block: &mut Vec<Stmt>, unread: &[ObjectId]) {
        let mut open = Vec::new();
        block.retain_mut(|stmt| {
            match stmt.kind {
                StmtKind::Reserve(object, _) if unread.contains(&object) => {
                    self.all.push((object, stmt.span));
                    open.push(object);
                }
                StmtKind::Release(object) if unread.contains(&object) => {
                    self.renewed.extend(open.contains(&object).then_some(object));
                }
                _ => {
                    stmt.blocks_mut()
                        .filter(|inner| !is_failure(inner))
                        .for_each(|inner| self.take_from(inner, unread));
                    return true;
                }
            }
            false
        });
    }
}
