//! Keeps the source's loops behind a run-time test, for the calls in which a transformed nest would be wrong.

use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Comparison, Expr, Loop, ObjectId, Op, Scalar, Stmt, StmtKind, View, visit_stmts_mut,
};

use super::context::Context;
use super::edit::{cold_copy, replace_accesses};
use crate::analysis::cover::Cover;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{is_plain, length};
use crate::analysis::sites::{Site, sites_in};

/// A larger loop is not written twice to take a test out of it.
pub const MAX_COPIED_SIZE: usize = 1500;

/// The tests that no array which one of the parts stores was also passed as one that another part touches.
///
/// The standard forbids that, but it works with the hosts, which keep loops apart. `effects` are those of the code
/// that the tests go in front of.
pub fn different_arrays(parts: &[Stmt], effects: &Effects, cx: &Context) -> Vec<Expr> {
    // The parts may have counters that are newer than `effects`.
    let own = Effects::of(parts);
    let is_fixed = |value: &Expr| effects.is_invariant(value, &cx.facts) && !own.changes(value, &cx.facts);
    let mut uses: Vec<Use> = Vec::new();
    for part in 0..parts.len() {
        for site in sites_in(&parts[part..=part]).iter().filter(|site| is_fixed(&site.access.view.base)) {
            let (access, stores) = (site.access, site.writes);
            let is_known = |known: &Use| {
                (known.part, &known.access.view, known.access.ty, known.stores)
                    == (part, &access.view, access.ty, stores)
            };
            if !uses.iter().any(is_known) {
                let row = row_length(site).filter(is_fixed).map_or(Expr::index(1), |row| row.max(&Expr::index(1)));
                uses.push(Use { part, access, stores, row_bytes: row * access.view.element_bytes });
            }
        }
    }
    let mut tests = Vec::new();
    for store in uses.iter().filter(|used| used.stores) {
        for other in uses.iter().filter(|other| other.part != store.part) {
            if cx.facts.may_be_passed_twice(store.access, other.access) {
                add_test(&mut tests, start_apart([store, other].map(|used| (used.access, &used.row_bytes)), cx));
            }
        }
    }
    tests
}

/// An array that a part loads from or stores to.
struct Use<'a> {
    part: usize,
    access: &'a Access,
    stores: bool,
    /// How much of a row it walks. Two blocks of one matrix may share columns, so further rows do not count.
    row_bytes: Expr,
}

/// The iterations of the loop that moves the first subscript, one element at a time.
fn row_length(site: &Site) -> Option<Expr> {
    let first = Poly::of(site.access.subscripts.first()?);
    let walks = |inner: &&&Loop| first.linear_in(inner.counter).is_some_and(|(factor, _)| factor.abs() == 1);
    site.loops.iter().rfind(walks).filter(|inner| !inner.hints.is_wide).map(|inner| length(inner))
}

pub fn add_test(tests: &mut Vec<Expr>, test: Expr) {
    if !tests.contains(&test) {
        tests.push(test);
    }
}

/// The test that neither array starts within the given bytes from the start of the other.
pub fn start_apart(mut pair: [(&Access, &Expr); 2], cx: &Context) -> Expr {
    pair.sort_by_key(|(access, _)| access.object());
    let [first, second] = pair.map(|(access, _)| Expr::op(Op::Bitcast, Scalar::I64, [access.view.base.clone()]));
    let ends_before = |start: &Expr, bytes: &Expr, other: &Expr| (start + bytes).compare(Comparison::Le, other);
    let are_apart = ends_before(&first, pair[0].1, &second).or(&ends_before(&second, pair[1].1, &first));
    // Two absent arguments have the same address.
    if pair.iter().any(|(access, _)| cx.facts.locals[access.object()].always_present) {
        are_apart
    } else {
        are_apart.or(&first.compare(Comparison::Eq, &Expr::index(0)))
    }
}

/// A copy that the later transforms leave alone, and that the scheduler gives a plain plan.
pub fn copy(block: &[Stmt], cx: &mut Context) -> Vec<Stmt> {
    let mut copy = cold_copy(block, cx);
    visit_stmts_mut(&mut copy, &mut |stmt| {
        stmt.as_loop_mut().into_iter().for_each(|inner| inner.hints.is_fallback = true)
    });
    copy
}

/// Gives a copy of some code scratch arrays of its own, in place of those that were `confined` to that code. So each
/// version is still seen to be the only user of its arrays, and reserves them only if it runs.
pub fn with_own_scratch(mut copy: Vec<Stmt>, confined: &[ObjectId], cx: &mut Context) -> Vec<Stmt> {
    let views: Vec<_> = confined.iter().filter_map(|&object| scratch_view(object, &copy, cx)).collect();
    for (view, bytes) in views {
        let (name, span) = (cx.facts.locals[view.object].name.clone(), copy[0].span);
        let (object, reserve) = cx.new_scratch(&name, bytes, span);
        let own = Rc::new(View { object, base: Expr::address(object), ..View::clone(&view) });
        replace_accesses(&mut copy, &|access| {
            (access.view == view).then(|| Access { view: own.clone(), ..access.clone() })
        });
        if let Some(reserve) = reserve {
            copy.insert(0, reserve);
            copy.push(StmtKind::Release(object).at(span));
        }
    }
    copy
}

/// The one view through which the block uses an array, and its size, if no value comes into the block in it.
fn scratch_view(object: ObjectId, block: &[Stmt], cx: &Context) -> Option<(Rc<View>, Expr)> {
    let (sites, effects) = (sites_in(block), Effects::of(block));
    let mut views = sites.iter().map(|site| &site.access.view).filter(|view| view.object == object);
    let view = views.next()?;
    let last = view.dims.last()?;
    let bytes = &last.stride * last.extent.as_ref()?;
    let is_scratch = is_plain(block)
        && view.base == Expr::address(object)
        && views.all(|other| other == view)
        && view.operands().all(|operand| !can_trap(operand) && !effects.changes(operand, &cx.facts))
        && Cover::of(block, &cx.facts).reads_only_own_writes(object);
    is_scratch.then(|| (view.clone(), bytes))
}
