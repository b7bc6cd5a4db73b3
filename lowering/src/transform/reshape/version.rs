//! Gives a nest a fast version behind run-time tests: that its arrays have unit stride, that its pointers do not
//! overlap, that the slices of one array are different ones, that its recurrences have room for a vector, and that
//! arrays of short vectors have no gaps.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Expr, Op, Role, Scalar, Stmt, VarId, View};
use fhoist_frontend::Span;

use crate::Pass;
use crate::analysis::alias::{ArrayKey, array_key, split_base};
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{has_loop, loops_in, visit_accesses};
use crate::analysis::sites::{Site, sites_in_loop};
use crate::transform::context::Context;
use crate::transform::edit::replace_accesses;

/// The tests grow with the square of the number of arrays.
const MAX_OVERLAP_TESTS: usize = 96;
/// The longest first dimension that is taken for a short vector.
const MAX_SHORT_VECTOR: i64 = 8;
/// The shortest distance of a recurrence that is worth a version in vectors.
const LEAST_DISTANCE: i64 = 16;

/// What a version assumes.
#[derive(Default)]
pub struct Assumptions {
    pub tests: Vec<Expr>,
    pub apart: Vec<(ArrayKey, ArrayKey)>,
    pub unequal: Vec<[Poly; 2]>,
    /// Polynomials that are not negative.
    pub bounds: Vec<Poly>,
    /// For remarks.
    pub statements: Vec<String>,
}

/// The accesses whose views can be evaluated in front of the nest, with whether each is a store.
fn fixed_accesses(nest: &[Stmt], cx: &Context) -> Vec<(Access, bool)> {
    let effects = Effects::of(nest);
    let mut accesses = Vec::new();
    visit_accesses(nest, &mut |access, writes| {
        if access.view.operands().all(|operand| !can_trap(operand) && !effects.changes(operand, &cx.facts)) {
            accesses.push((access.clone(), writes));
        }
    });
    accesses
}

/// The condition that an array is an absent argument, or is not allocated, so that its stride does not matter.
fn is_absent(view: &View, cx: &Context) -> Expr {
    if cx.facts.locals[view.object].always_present {
        return Expr::bool(false);
    }
    split_base(&view.base).0.compare(Comparison::Eq, &Expr::int(Scalar::Ptr, 0))
}

impl Assumptions {
    /// Makes the assumptions that nearly always hold.
    pub fn usual(&mut self, nest: &mut [Stmt], cx: &Context) {
        self.unit_strides(nest, cx);
        self.no_overlap(nest, cx);
        self.different_slices(nest, cx);
        self.long_distances(nest, cx);
    }

    /// Runs `work` on code that lies behind the tests.
    pub fn trusted<T>(&self, cx: &mut Context, work: impl FnOnce(&mut Context) -> T) -> T {
        cx.facts.apart = self.apart.iter().cloned().collect();
        cx.facts.unequal.clone_from(&self.unequal);
        let known = cx.facts.bounds.len();
        cx.facts.bounds.extend_from_slice(&self.bounds);
        let result = work(cx);
        cx.facts.bounds.truncate(known);
        cx.facts.apart.clear();
        cx.facts.unequal.clear();
        result
    }

    pub fn remark(&self, span: Span, cx: &mut Context) {
        if !self.tests.is_empty() {
            let assumed = self.statements.join(", and ");
            cx.applied(Pass::Version, span, format!("a run-time test chooses a version with {assumed}"));
        }
    }

    /// Assumes that each first dimension that the nest moves along has its elements side by side.
    pub fn unit_strides(&mut self, nest: &mut [Stmt], cx: &Context) {
        let accesses = fixed_accesses(nest, cx);
        let effects = Effects::of(nest);
        let mut strides = Vec::new();
        for (access, _) in accesses.iter().filter(|(access, _)| !access.subscripts.is_empty()) {
            let (first, view) = (&access.subscripts[0], &access.view);
            let has_neighbour =
                || accesses.iter().any(|(other, _)| other.view == *view && other.subscripts[0] != *first);
            let moves = effects.changes(first, &cx.facts) || has_neighbour();
            if view.dims[0].stride.as_int().is_none() && !strides.iter().any(|(known, _)| known == view) && moves {
                strides.push((view.clone(), view.element_bytes));
            }
        }
        self.fix_strides(nest, 0, strides, "unit stride", cx);
    }

    /// Assumes that an array whose first subscripts are the constants from its lower bound up has no other elements.
    pub fn short_vectors(&mut self, nest: &mut [Stmt], cx: &Context) {
        let accesses = fixed_accesses(nest, cx);
        let mut strides: Vec<(Rc<View>, i64)> = Vec::new();
        for view in accesses.iter().map(|(access, _)| &access.view) {
            let [first, second, ..] = &view.dims[..] else { continue };
            let same = accesses.iter().filter(|(other, _)| other.view == *view);
            let places: Option<Vec<_>> =
                same.map(|(other, _)| Poly::difference(&other.subscripts[0], &first.lower).as_constant()).collect();
            let length = places.and_then(|places| places.into_iter().max()).map_or(0, |last| last.saturating_add(1));
            if let (Some(stride), None) = (first.stride.as_int(), second.stride.as_int())
                && (2..=MAX_SHORT_VECTOR).contains(&length)
                && !strides.iter().any(|(known, _)| known == view)
            {
                strides.push((view.clone(), stride * length));
            }
        }
        self.fix_strides(nest, 1, strides, "no gaps between columns", cx);
    }

    fn fix_strides(&mut self, nest: &mut [Stmt], dim: usize, strides: Vec<(Rc<View>, i64)>, what: &str, cx: &Context) {
        if strides.is_empty() {
            return;
        }
        let names: Vec<_> =
            strides.iter().map(|(view, _)| format!("`{}`", cx.facts.locals[view.object].name)).collect();
        self.statements.push(format!("{what} in {}", names.join(", ")));
        let fix = |(view, bytes): (Rc<View>, i64)| {
            let mut fixed = View::clone(&view);
            let stride = std::mem::replace(&mut fixed.dims[dim].stride, Expr::index(bytes));
            self.tests.push(stride.compare(Comparison::Eq, &Expr::index(bytes)).or(&is_absent(&view, cx)));
            (view, Rc::new(fixed))
        };
        let views: Vec<_> = strides.into_iter().map(fix).collect();
        replace_accesses(nest, &|access| {
            let (_, fixed) = views.iter().find(|(view, _)| *view == access.view)?;
            Some(Access { view: fixed.clone(), ..access.clone() })
        });
    }

    /// Assumes that a slice which the nest stores to, such as a time level, is not one in which it reads other elements.
    pub fn different_slices(&mut self, nest: &[Stmt], cx: &Context) {
        let (accesses, effects) = (fixed_accesses(nest, cx), Effects::of(nest));
        let is_fixed = |index: &Expr| !can_trap(index) && !effects.changes(index, &cx.facts);
        for (store, _) in accesses.iter().filter(|(_, writes)| *writes) {
            for (other, _) in accesses.iter().filter(|(other, _)| other.view == store.view) {
                let differences =
                    store.subscripts.iter().zip(&other.subscripts).filter(|(ours, theirs)| ours != theirs);
                let (fixed, moving): (Vec<_>, Vec<_>) =
                    differences.partition(|(ours, theirs)| is_fixed(ours) && is_fixed(theirs));
                let pairs: Vec<_> =
                    fixed.iter().map(|(ours, theirs)| [ours, theirs].map(|index| Poly::of(index))).collect();
                let is_open = |pair: &[Poly; 2]| {
                    (pair[0].clone() - &pair[1]).as_constant().is_none() && !self.unequal.contains(pair)
                };
                if let Some([ours, theirs]) = pairs.last()
                    && pairs.iter().all(is_open)
                    && !moving.is_empty()
                    && self.unequal.len() < MAX_OVERLAP_TESTS
                {
                    self.tests.push(ours.to_expr().compare(Comparison::Ne, &theirs.to_expr()));
                    self.unequal.extend([[ours.clone(), theirs.clone()], [theirs.clone(), ours.clone()]]);
                }
            }
        }
        if !self.unequal.is_empty() {
            self.statements.push("different slices of one array".to_owned());
        }
    }

    /// Assumes that a loop which reads `x(i - delay)` and stores `x(i)` has room for a vector between them.
    fn long_distances(&mut self, nest: &[Stmt], cx: &Context) {
        let effects = Effects::of(nest);
        let is_fixed = |unknown: &Expr| !can_trap(unknown) && !effects.changes(unknown, &cx.facts);
        for inner in loops_in(nest).into_iter().filter(|inner| !has_loop(&inner.body)) {
            let sites = sites_in_loop(inner);
            let delays = |store| sites.iter().filter_map(move |load| delay(store, load, inner.counter));
            for delay in sites.iter().filter(|site| site.writes).flat_map(delays) {
                // Where the loop's bounds keep the two apart, as in a butterfly, a short distance is no obstacle.
                let may_meet = Poly::difference(&inner.end, &inner.start) - &delay;
                let bound = delay.clone() + -LEAST_DISTANCE;
                if delay.unknowns().all(is_fixed) && may_meet.as_constant().is_none() && !self.bounds.contains(&bound) {
                    self.tests.push(bound.to_expr().compare(Comparison::Ge, &Expr::index(0)));
                    self.bounds.push(bound);
                }
            }
        }
        if !self.bounds.is_empty() {
            self.statements.push("room for a vector in each recurrence".to_owned());
        }
    }

    /// Assumes that what the nest stores through one name it does not reach through another.
    pub fn no_overlap(&mut self, nest: &[Stmt], cx: &Context) {
        let mut accesses = fixed_accesses(nest, cx);
        accesses.retain(|(access, _)| access.role == Role::Data);
        let mut pairs: Vec<(&View, &View)> = Vec::new();
        for (store, _) in accesses.iter().filter(|(_, writes)| *writes) {
            for (other, _) in accesses.iter().filter(|(other, _)| array_key(&other.view) != array_key(&store.view)) {
                let pair = (&*store.view, &*other.view);
                if cx.facts.may_alias(store, other) && !pairs.contains(&pair) && !pairs.contains(&(pair.1, pair.0)) {
                    pairs.push(pair);
                }
            }
            if pairs.len() > MAX_OVERLAP_TESTS {
                return;
            }
        }
        // One name may have several views, and all must pass for the name to count as apart.
        let tests: Option<Vec<_>> = pairs.iter().map(|(one, other)| are_apart(one, other)).collect();
        let (Some(tests), true) = (tests, all_views_fixed(nest, &accesses, &pairs)) else { return };
        if !tests.is_empty() {
            self.statements.push("no overlap between arrays".to_owned());
        }
        self.tests.extend(tests);
        for (one, other) in pairs {
            self.apart.extend([(array_key(one), array_key(other)), (array_key(other), array_key(one))]);
        }
    }
}

/// How many iterations after the store the load reads its element, if that is a variable.
fn delay(store: &Site, load: &Site, counter: VarId) -> Option<Poly> {
    let ([stored, row @ ..], [loaded, other_row @ ..]) = (&store.access.subscripts[..], &load.access.subscripts[..])
    else {
        return None;
    };
    if load.writes || load.access.view != store.access.view || row != other_row {
        return None;
    }
    let (factor, rest) = Poly::of(stored).linear_in(counter)?;
    let delay = Poly::difference(stored, loaded);
    (factor == 1 && rest.as_constant().is_some() && matches!(delay.terms(), [(_, 1)])).then_some(delay)
}

/// Whether the tested arrays are reached through no other views than those of `accesses`.
fn all_views_fixed(nest: &[Stmt], accesses: &[(Access, bool)], pairs: &[(&View, &View)]) -> bool {
    let mut are_fixed = true;
    visit_accesses(nest, &mut |access, _| {
        let key = array_key(&access.view);
        let is_tested = pairs.iter().any(|(one, other)| array_key(one) == key || array_key(other) == key);
        are_fixed &=
            !is_tested || accesses.iter().any(|(known, _)| known.view == access.view && known.role == access.role);
    });
    are_fixed
}

fn are_apart(one: &View, other: &View) -> Option<Expr> {
    let ((first, end), (other_first, other_end)) = (addresses(one)?, addresses(other)?);
    Some(end.compare(Comparison::Le, &other_first).or(&other_end.compare(Comparison::Le, &first)))
}

/// The lowest address of a view's elements, and the one after the highest.
fn addresses(view: &View) -> Option<(Expr, Expr)> {
    let base = Expr::op(Op::Bitcast, Scalar::I64, [view.base.clone()]);
    view.dims.iter().try_fold((base.clone(), base + view.element_bytes), |(first, end), dim| {
        // Old code declares `a(1)` for an array of any length.
        let reach = (dim.extent.as_ref().filter(|extent| extent.as_int() != Some(1))? - 1) * &dim.stride;
        Some((first + reach.min(&Expr::index(0)), end + reach.max(&Expr::index(0))))
    })
}
