//! Keeps the source's loops behind a run-time test, for the calls in which a transformed nest would be wrong.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Expr, ObjectId, Op, Scalar, Stmt, StmtKind, View, visit_stmts_mut};

use super::context::Context;
use super::edit::{cold_copy, replace_accesses};
use crate::analysis::cover::Cover;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::shape::{is_plain, visit_accesses};
use crate::analysis::sites::sites_in;

/// A larger loop is not written twice to take a test out of it.
pub const MAX_COPIED_SIZE: usize = 1500;

/// The tests that no array which one of the parts stores was also passed as one that another part touches.
///
/// The standard forbids that, but it works with the hosts, which keep loops apart. `effects` are those of the code
/// that the tests go in front of.
pub fn different_arrays(parts: &[Stmt], effects: &Effects, cx: &Context) -> Vec<Expr> {
    let mut arrays: Vec<(usize, &Access, bool)> = Vec::new();
    for position in 0..parts.len() {
        visit_accesses(&parts[position..=position], &mut |access, writes| {
            let base = &access.view.base;
            let is_known = |&(part, known, stores): &(usize, &Access, bool)| {
                (part, &known.view, known.ty, stores) == (position, &access.view, access.ty, writes)
            };
            if !can_trap(base) && !effects.changes(base, &cx.facts) && !arrays.iter().any(is_known) {
                arrays.push((position, access, writes));
            }
        });
    }
    let mut tests = Vec::new();
    for (part, store, _) in arrays.iter().filter(|(_, _, writes)| *writes) {
        for (_, other, _) in arrays.iter().filter(|(other_part, ..)| other_part != part) {
            if cx.facts.may_be_passed_twice(store, other) {
                add_test(&mut tests, bases_differ(store, other, cx));
            }
        }
    }
    tests
}

pub fn add_test(tests: &mut Vec<Expr>, test: Expr) {
    if !tests.contains(&test) {
        tests.push(test);
    }
}

pub fn bases_differ(one: &Access, other: &Access, cx: &Context) -> Expr {
    let mut pair = [one, other];
    pair.sort_by_key(|access| access.object());
    let [first, second] = pair.map(|access| Expr::op(Op::Bitcast, Scalar::I64, [access.view.base.clone()]));
    let differ = first.compare(Comparison::Ne, &second);
    // Two absent arguments have the same address.
    if pair.iter().any(|access| cx.facts.locals[access.object()].always_present) {
        differ
    } else {
        differ.or(&first.compare(Comparison::Eq, &Expr::index(0)))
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
