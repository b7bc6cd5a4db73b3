//! Whether the iterations of a loop can run in lockstep, and what that takes.

use std::rc::Rc;
use std::slice::from_ref;

use fhoist_dialects::loops::{
    Access, Lanes, Loop, ObjectId, Op, Reduction, Scalar, StmtKind, VarId, View, any_stmt, visit_exprs,
};

use super::control::early_exit;
use super::cursor::is_cursor;
use super::failure::{self, Failure};
use super::prepare::prepare;
use super::sums::{self, added_term};
use super::uniformity::Uniformity;
use crate::analysis::cover::{Cover, work_arrays};
use crate::analysis::dependence::{Conflict, Distance, conflicts_in, forbid};
use crate::analysis::effects::{Effects, assigned_in};
use crate::analysis::failure::without_failures;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::place::{Step, step};
use crate::analysis::scalars::{Accumulation, Extremum, Scalars};
use crate::analysis::shape::{find_call, has_jump, has_unit_step, is_loop, size, visit_accesses};
use crate::analysis::sites::{Site, sites_in_loop};
use crate::backend::has_vector_math;
use crate::transform::context::Context;

/// In operations, with callees inlined and short loops written out.
const MAX_SIZE: usize = 40_000;
/// The most lanes that any vector is given, at the greatest scalable length too.
const MAX_LANES: i64 = 1024;

/// The proof that a loop can be vectorized.
pub struct Legal {
    /// The loop as it is translated: prepared, and with its failures lifted out.
    looped: Loop,
    pub(super) failures: Vec<Failure>,
    pub(super) fails_out_of_order: bool,
    pub(super) uniformity: Uniformity,
    pub(super) carried: Vec<Carried>,
    /// The elements that all iterations add to, in order.
    pub(super) sums: Vec<Access>,
    /// Scratch arrays of which each lane gets a copy, with their one view and type.
    pub(super) lane_arrays: Vec<(Rc<View>, Scalar)>,
    /// The widest type in memory or among the reals, which says how many lanes a register has.
    pub element: Scalar,
    /// The dependence that limits the number of lanes, with that limit.
    limit: Option<(i64, Obstacle)>,
    /// No element is used by two iterations, if either of them stores it.
    pub is_independent: bool,
    /// An iteration reads nothing that it stores, even if one array was passed twice, so it can run twice.
    pub(super) is_repeatable: bool,
    /// It calls a math function for one lane at a time.
    pub(super) calls_lanes: bool,
    /// Some access has an address of its own in each lane.
    pub(super) scatters: bool,
    /// The lanes leave an inner loop one by one.
    pub is_ragged: bool,
    /// The objects that the loop stores to.
    pub(super) stored: Vec<ObjectId>,
}

/// A variable whose value outlives an iteration.
#[derive(Debug)]
pub(super) enum Carried {
    /// Each lane accumulates its own part.
    Partial(VarId, Reduction),
    /// The terms are computed in a vector, and added one by one.
    InOrder(VarId),
    Search(Extremum),
    /// The number of elements that have been appended.
    Cursor(VarId),
    /// The value that was assigned last is wanted.
    Last(VarId),
}

impl Carried {
    /// The variables that have a value in each lane.
    pub fn vectors(&self) -> Vec<VarId> {
        match self {
            Self::Partial(var, _) | Self::Last(var) => vec![*var],
            Self::InOrder(_) | Self::Cursor(_) => Vec::new(),
            Self::Search(search) => [&[search.best], search.companions.as_slice()].concat(),
        }
    }
}

impl Legal {
    pub fn looped(&self) -> &Loop {
        &self.looped
    }

    pub fn allows(&self, lanes: Lanes, cx: &Context) -> Result<(), Obstacle> {
        let most = i64::from(lanes.count) * if lanes.scalable { 16 } else { 1 };
        match &self.limit {
            Some((limit, obstacle)) if most > *limit => Err(obstacle.clone()),
            _ if most > MAX_LANES => Err(Obstacle::TooLarge),
            // LLVM 22 gives wrong results when it splits a scalable compress.
            _ if self.carried.iter().any(|carried| matches!(carried, Carried::Cursor(_)))
                && lanes > cx.machine.lanes(self.element) =>
            {
                Err(Obstacle::Form("appending takes one register at a time"))
            }
            _ if lanes.scalable
                && self.carried.iter().any(|carried| matches!(carried, Carried::Partial(_, Reduction::Mul))) =>
            {
                Err(Obstacle::Form("SVE has no product across lanes"))
            }
            _ => Ok(()),
        }
    }

    pub fn has_sums_in_memory(&self) -> bool {
        !self.sums.is_empty()
    }

    /// The sums of reals whose terms must be added one by one.
    pub fn ordered_sums(&self) -> impl Iterator<Item = VarId> {
        self.carried.iter().filter_map(|carried| if let Carried::InOrder(sum) = carried { Some(*sum) } else { None })
    }
}

pub fn analyze(original: &Loop, live_after: &Vars, cx: &mut Context) -> Result<Legal, Obstacle> {
    let prepared = prepare(original, live_after, cx);
    let arrays = if has_jump(&without_failures(&prepared.body)) { Vec::new() } else { lane_arrays(&prepared, cx) };
    analyze_prepared(prepared, &arrays, live_after, cx)
}

/// Each lane gets a copy of the `private` arrays. Each of them has one view and one type in the loop.
pub fn analyze_prepared(
    mut looped: Loop,
    private: &[ObjectId],
    live_after: &Vars,
    cx: &mut Context,
) -> Result<Legal, Obstacle> {
    check_statements(&looped)?;
    let failures = failure::lift(&mut looped, cx)?;
    let outer = &looped;
    let scalars = Scalars::of(outer, live_after);
    let carried = classify(outer, &scalars, cx)?;
    let uniformity =
        Uniformity::of(outer, &scalars.private, carried.iter().flat_map(Carried::vectors).collect(), private.to_vec());
    let mut sites = sites_in_loop(outer);
    let describe = |&object: &ObjectId| {
        let access = sites.iter().find(|site| site.access.object() == object)?.access;
        Some((access.view.clone(), access.ty.scalar))
    };
    let lane_arrays = private.iter().filter_map(describe).collect();
    sites.retain(|site| !private.contains(&site.access.object()));
    let sums = sums::in_memory(outer, &sites, &uniformity, cx);
    let appends = |site: &Site| {
        carried.iter().any(|carried| matches!(carried, Carried::Cursor(var) if site.access.moves_with(*var)))
    };
    sites.retain(|site| !sums.contains(site.access) && !appends(site));
    check_forms(outer, &sites, &uniformity, cx)?;
    let conflicts = conflicts_in(outer, &sites, &cx.facts)?;
    let is_repeatable = conflicts.iter().all(|conflict| conflict.first.writes && conflict.second.writes)
        && !reads_twin_of_store(&sites, cx);
    let (mut carried_conflicts, _): (Vec<_>, Vec<_>) =
        conflicts.into_iter().partition(|conflict| conflict.occurs_at(&[Distance::FORWARD]));
    let is_independent =
        sums.is_empty() && carried_conflicts.iter().all(|conflict| conflict.is_order_free(0, &sites, &cx.facts));
    carried_conflicts.retain(|conflict| !conflict.is_waived(0, &sites, &cx.facts));
    // Loops whose lanes are out of step have no common order.
    let is_staggered = any_stmt(&outer.body, &mut |stmt| is_loop(stmt) && uniformity.splits_lanes(stmt));
    let limit = lane_limit(&carried_conflicts, is_staggered)?;
    let is_scattered = |site: &Site| {
        site.access.subscripts.iter().any(|index| uniformity.varies(index))
            && !matches!(step(site.access, outer.counter, &|expr| uniformity.varies_otherwise(expr)), Step::Bytes(_))
    };
    let scatters = sites.iter().any(is_scattered);
    let is_ragged = any_stmt(&outer.body, &mut |stmt| match &stmt.kind {
        StmtKind::While { .. } => uniformity.splits_lanes(stmt),
        _ => stmt.as_loop().and_then(|inner| early_exit(inner).0).is_some_and(|going| uniformity.varies(&going)),
    });
    let (element, calls_lanes) = survey(outer, &uniformity, cx);
    Ok(Legal {
        uniformity,
        carried,
        sums,
        lane_arrays,
        element,
        limit,
        is_independent,
        is_repeatable,
        calls_lanes,
        scatters,
        is_ragged,
        stored: Effects::of(&outer.body).stores.iter().map(Access::object).collect(),
        fails_out_of_order: failure::may_fail_out_of_order(&outer.body, &failures),
        failures,
        looped,
    })
}

fn check_statements(outer: &Loop) -> Result<(), Obstacle> {
    let (body, mut has_vectors) = (without_failures(&outer.body), false);
    visit_exprs(&body, &mut |expr| has_vectors |= expr.ty().is_vector());
    if let Some(call) = find_call(&body) {
        Err(Obstacle::Call(call.span))
    } else if has_vectors {
        Err(Obstacle::Form("a loop inside it runs in vectors"))
    } else if has_jump(&body) {
        Err(Obstacle::Jump)
    } else if size(&body) > MAX_SIZE {
        Err(Obstacle::TooLarge)
    } else if !has_unit_step(outer) {
        Err(Obstacle::Form("its step is not one"))
    } else {
        Ok(())
    }
}

fn reads_twin_of_store(sites: &[Site], cx: &Context) -> bool {
    let (stores, loads): (Vec<_>, Vec<_>) = sites.iter().partition(|site| site.writes);
    stores.iter().any(|store| loads.iter().any(|load| cx.facts.may_be_passed_twice(store.access, load.access)))
}

fn classify(outer: &Loop, scalars: &Scalars, cx: &Context) -> Result<Vec<Carried>, Obstacle> {
    let mut found = Vec::new();
    for &var in &scalars.carried {
        found.push(match Accumulation::of(var, &outer.body) {
            Some(sum) if sum.is_order_free(cx.options.floats) => Carried::Partial(var, sum.reduction),
            Some(sum)
                if matches!(&sum.updates[..], [only] if added_term(only, &cx.read(var)).is_some())
                    && !any_stmt(&outer.body, &mut |stmt| {
                        is_loop(stmt) && assigned_in(from_ref(stmt)).contains(&var)
                    }) =>
            {
                Carried::InOrder(var)
            }
            Some(_) => return Err(Obstacle::Ordered(var)),
            None if is_cursor(var, outer, cx) => Carried::Cursor(var),
            None => {
                let search = Extremum::of(var, &outer.body, &|other| !scalars.private.contains(&other));
                Carried::Search(search.ok_or(Obstacle::Carried(var))?)
            }
        });
    }
    let taken: Vars = found.iter().flat_map(Carried::vectors).collect();
    found.extend(scalars.last.iter().filter(|var| !taken.contains(var)).map(|&var| Carried::Last(var)));
    Ok(found)
}

/// The arrays that only this loop uses, and that each iteration fills before it reads them.
pub fn lane_arrays(outer: &Loop, cx: &Context) -> Vec<ObjectId> {
    let Some(confined) = cx.nest.confined.get(&outer.counter).filter(|objects| !objects.is_empty()) else {
        return Vec::new();
    };
    let cover = Cover::of(&outer.body, &cx.facts);
    let is_private = |view: &Rc<View>| {
        confined.contains(&view.object)
            && view.dims.iter().all(|dim| dim.extent.is_some())
            && (cx.nest.refilled.contains(&(outer.counter, view.object)) || cover.reads_only_own_writes(view.object))
    };
    work_arrays(outer, &cx.facts).into_iter().filter(is_private).map(|view| view.object).collect()
}

fn check_forms(outer: &Loop, sites: &[Site], uniformity: &Uniformity, cx: &Context) -> Result<(), Obstacle> {
    for site in sites {
        let is_per_lane = site.access.subscripts.iter().any(|index| uniformity.varies(index));
        if site.access.view.operands().any(|operand| uniformity.varies(operand)) {
            return Err(Obstacle::Form("each iteration uses another array"));
        } else if site.writes && !is_per_lane {
            let place = (site.access.object(), site.access.origin.0);
            return Err(Obstacle::Dependence { first: place, second: place });
        } else if is_per_lane && site.access.ty.scalar == Scalar::Ptr {
            return Err(Obstacle::Form("it moves pointers"));
        }
    }
    if uniformity.varying.iter().any(|&var| cx.facts.locals[var].ty.scalar == Scalar::Ptr) {
        return Err(Obstacle::Form("it moves pointers"));
    }
    let is_irregular =
        |stmt: &_| uniformity.splits_lanes(stmt) && stmt.as_loop().is_some_and(|inner| !has_unit_step(inner));
    if any_stmt(&outer.body, &mut |stmt| is_irregular(stmt)) {
        return Err(Obstacle::Form("an inner loop takes different steps in different lanes"));
    }
    Ok(())
}

/// The most lanes at which no dependence is reversed, if there is a limit.
fn lane_limit(conflicts: &[Conflict], is_staggered: bool) -> Result<Option<(i64, Obstacle)>, Obstacle> {
    let check = |lanes: i64| {
        forbid(conflicts, |conflict| {
            let distance = Distance::within(lanes);
            if is_staggered {
                conflict.occurs_at(&[distance])
            } else {
                conflict.may_reverse(distance, conflict.second.order < conflict.first.order)
            }
        })
    };
    let Err(obstacle) = check(MAX_LANES) else { return Ok(None) };
    check(2)?;
    let limit = (1..).map(|power| 1 << power).take_while(|&lanes| check(lanes).is_ok()).last();
    Ok(limit.map(|limit| (limit, obstacle)))
}

/// The widest element, and whether a math function has no vector form.
fn survey(outer: &Loop, uniformity: &Uniformity, cx: &Context) -> (Scalar, bool) {
    let (mut types, mut calls_lanes) = (Vec::new(), false);
    visit_accesses(&outer.body, &mut |access, writes| {
        types.extend(writes.then_some(access.ty.scalar));
        types.extend(access.subscripts.iter().any(|index| uniformity.varies(index)).then_some(access.ty.scalar))
    });
    types
        .extend(uniformity.varying.iter().map(|&var| cx.facts.locals[var].ty.scalar).filter(|scalar| scalar.is_real()));
    visit_exprs(&outer.body, &mut |expr| {
        if let Some((Op::Math(function), _)) = expr.as_op() {
            calls_lanes |= !has_vector_math(*function, expr.scalar().with(cx.machine.lanes(expr.scalar())), cx.options)
                && uniformity.varies(expr);
        }
    });
    (types.into_iter().max_by_key(|scalar| (scalar.bytes(), *scalar)).unwrap_or(Scalar::I32), calls_lanes)
}
