//! Takes out of a nest the tests that it does not change, where one keeps an inner loop out of vectors.
//!
//! ```text
//! do i                              if (scaled) then
//!   if (scaled) t = c(i)     =>       do i; t = c(i); b(i) = t*a(i)
//!   b(i) = t*a(i)                   else
//!                                     do i; b(i) = t*a(i)
//! ```
//!
//! Other such tests stay: in a vector loop they cost a branch that is always predicted, and no second copy.

use fhoist_dialects::loops::{
    Expr, ObjectId, Op, Reach, Scalar, Stmt, StmtKind, any_stmt, replace_exprs, visit_stmts_mut,
};

use crate::Pass;
use crate::analysis::constraints::alternatives;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{has_loop, size};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{all_of, branch, settled, with_new_counters};
use crate::transform::prepare::hoist::is_always_safe;
use crate::transform::prepare::structure;
use crate::transform::{fallback, vectorize};

/// The operations that the versions of one nest may have together.
const BUDGET: usize = 2400;
/// Each halves the budget, so a nest gets at most eight versions.
const MAX_TESTS: usize = 3;
/// The most arms whose removal is tried, the smallest first.
const MAX_TRIALS: usize = 16;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, live_after| {
        let nest = [outer.clone().at(span)];
        if 2 * size(&nest) > BUDGET {
            return None;
        }
        let confined = cx.confined_to(&nest);
        let versions = match calls(&nest) {
            true => without_calls(&nest, cx).ok_or(Obstacle::Form("not all its calls are behind switches")),
            false => split(&nest, 1, live_after, cx).ok_or(Obstacle::Form("no switch keeps it out of vectors")),
        };
        let mut versions = cx.unless_refused(Pass::Unswitch, span, versions)?;
        give_own_scratch(&mut versions, &confined, cx);
        cx.uses.replace(&nest, &versions);
        cx.applied(Pass::Unswitch, span, "a test that it does not change is made once, before it");
        Some(versions)
    });
}

fn give_own_scratch(versions: &mut Vec<Stmt>, confined: &[ObjectId], cx: &mut Context) {
    if let [test @ Stmt { kind: StmtKind::If { .. }, .. }] = &mut versions[..] {
        test.blocks_mut().for_each(|version| give_own_scratch(version, confined, cx));
    } else {
        *versions = fallback::with_own_scratch(std::mem::take(versions), confined, cx);
    }
}

fn calls(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt.kind, StmtKind::Call(_)))
}

/// An arm of a conditional in an innermost loop.
struct Arm {
    /// The number of its conditional among those of the nest, in the order of the text.
    position: usize,
    is_first: bool,
    /// What holds whenever it runs: by its own conditional, and by those around that.
    own: Vec<Expr>,
    around: Vec<Expr>,
    size: usize,
    calls: bool,
}

impl Arm {
    fn all(nest: &[Stmt]) -> Vec<Self> {
        let mut arms = Vec::new();
        Self::collect(nest, false, &[], &mut 0, &mut arms);
        arms
    }

    fn collect(block: &[Stmt], is_innermost: bool, around: &[Expr], count: &mut usize, arms: &mut Vec<Self>) {
        for (at, stmt) in block.iter().enumerate() {
            let StmtKind::If { condition, then, otherwise } = &stmt.kind else {
                let is_innermost = stmt.as_loop().is_some_and(|inner| !has_loop(&inner.body));
                stmt.blocks().for_each(|inner| Self::collect(inner, is_innermost, around, count, arms));
                continue;
            };
            let (position, condition) = (*count, &with_loads(condition, &block[..at]));
            *count += 1;
            let failed = alternatives(condition, &Op::Or).iter().map(Expr::not).collect();
            for (is_first, arm, own) in [(true, then, alternatives(condition, &Op::And)), (false, otherwise, failed)] {
                Self::collect(arm, is_innermost, &[around, &own].concat(), count, arms);
                if is_innermost {
                    arms.push(Self {
                        position,
                        is_first,
                        own,
                        around: around.to_vec(),
                        size: size(arm),
                        calls: calls(arm),
                    });
                }
            }
        }
    }

    /// The conditions of the arm that can be tested before code with these effects, unless none is its own.
    fn switches(&self, effects: &Effects, cx: &Context) -> Option<Vec<Expr>> {
        let is_switch = |condition: &&Expr| is_safe(condition, cx) && !effects.changes(condition, &cx.facts);
        self.own.iter().find(is_switch)?;
        Some(self.around.iter().chain(&self.own).filter(is_switch).cloned().collect())
    }
}

/// The condition with the scalars that were loaded just before it read in place. A call keeps those in the loop.
fn with_loads(condition: &Expr, before: &[Stmt]) -> Expr {
    let mut condition = condition.clone();
    for stmt in before.iter().rev() {
        match &stmt.kind {
            StmtKind::Assign(var, value) if value.as_load().is_some() => condition = condition.with_value(*var, value),
            _ => break,
        }
    }
    condition
}

/// Whether the condition can be evaluated although the loop does not run.
fn is_safe(condition: &Expr, cx: &Context) -> bool {
    match (condition.as_load(), condition.as_op()) {
        (Some(load), _) => is_always_safe(load, cx),
        (_, Some((Op::Not | Op::And | Op::Or | Op::Convert | Op::Compare(_), operands)))
            if operands.iter().all(|operand| !operand.scalar().is_real()) =>
        {
            operands.iter().all(|operand| is_safe(operand, cx))
        }
        _ => !can_trap(condition),
    }
}

/// The nest for when none of the arms runs.
fn without(nest: &[Stmt], arms: &[&Arm], cx: &mut Context) -> Vec<Stmt> {
    let (mut copy, mut position) = (nest.to_vec(), 0);
    visit_stmts_mut(&mut copy, &mut |stmt| {
        if let StmtKind::If { condition, .. } = &mut stmt.kind {
            if let Some(arm) = arms.iter().find(|arm| arm.position == position) {
                *condition = Expr::bool(!arm.is_first);
            }
            position += 1;
        }
    });
    let mut copy = settled(copy);
    cx.quietly(|cx| structure::run(&mut copy, cx));
    copy
}

/// The nest for when the conditions, which it does not change, all come to `value`.
fn given(nest: &[Stmt], conditions: &[Expr], value: bool) -> Vec<Stmt> {
    let mut copy = nest.to_vec();
    replace_exprs(&mut copy, &mut |part| {
        if part.scalar() != Scalar::Bool {
            None
        } else if conditions.contains(part) {
            Some(Expr::bool(value))
        } else {
            conditions.contains(&part.not()).then(|| Expr::bool(!value))
        }
    });
    settled(copy)
}

/// A version without the calls, if all of them are behind switches, as those for tracing are.
fn without_calls(nest: &[Stmt], cx: &mut Context) -> Option<Vec<Stmt>> {
    let arms = Arm::all(nest);
    // A call may change a switch, but in this version none is made.
    let mut quiet = nest.to_vec();
    visit_stmts_mut(&mut quiet, &mut |stmt| {
        if let StmtKind::Call(call) = &mut stmt.kind {
            (call.reach, call.writes) = (Reach::Nothing, Vec::new());
        }
    });
    let effects = Effects::of(&quiet);
    let switched = |arm| Some((arm, all_of(&Arm::switches(arm, &effects, cx)?)));
    // In a chain of ELSE IFs, the conditionals further down see to the second arm.
    let is_chained = |arm: &Arm| {
        !arm.is_first && arms.iter().any(|first| first.position == arm.position && first.is_first && first.calls)
    };
    let calling = arms.iter().filter(|arm| arm.calls && !is_chained(arm));
    let (removed, tests): (Vec<_>, Vec<_>) = calling.filter_map(switched).unzip();
    let fast = without(nest, &removed, cx);
    if calls(&fast) {
        return None;
    }
    let may_call = tests.iter().fold(Expr::bool(false), |any, test| any.or(test));
    Some(branch(may_call, with_new_counters(nest, cx), fast, nest[0].span))
}

/// The versions of a nest with no calls, if one of them has more loops that can be vectorized.
fn split(nest: &[Stmt], depth: usize, live_after: &Vars, cx: &mut Context) -> Option<Vec<Stmt>> {
    if depth > MAX_TESTS || size(nest) << depth > BUDGET {
        return None;
    }
    let (arms, effects) = (Arm::all(nest), Effects::of(nest));
    let mut switched: Vec<_> = arms.iter().filter_map(|arm| Some((arm, arm.switches(&effects, cx)?))).collect();
    let blocked = if switched.is_empty() { Vec::new() } else { obstacles(nest, live_after, cx) };
    if blocked.is_empty() {
        return None;
    }
    switched.sort_by_key(|(arm, _)| arm.size);
    let (skipping, switches) = switched.into_iter().take(MAX_TRIALS).find_map(|(arm, switches)| {
        let mut skipping = without(nest, &[arm], cx);
        if switches.len() == 1 {
            skipping = given(&skipping, &switches, false);
        }
        (obstacles(&skipping, live_after, cx) != blocked).then_some((skipping, switches))
    })?;
    let mut gains = false;
    let [taking, skipping] = [given(nest, &switches, true), skipping].map(|version| {
        let further = split(&version, depth + 1, live_after, cx);
        gains |= further.is_some() || obstacles(&version, live_after, cx).len() < blocked.len();
        further.unwrap_or(version)
    });
    gains.then(|| branch(all_of(&switches), with_new_counters(&taking, cx), skipping, nest[0].span))
}

/// What keeps the innermost loops out of vectors.
fn obstacles(nest: &[Stmt], live_after: &Vars, cx: &mut Context) -> Vec<Obstacle> {
    let mut found = Vec::new();
    cx.rewrite_loops(&mut nest.to_vec(), live_after, Order::InnerFirst, &mut |cx, inner, _, live_after| {
        if !has_loop(&inner.body) {
            let legal =
                cx.tentatively(|cx| vectorize::analyze(&vectorize::prepare(inner, live_after, cx), live_after, cx));
            found.extend(legal.err());
        }
        None
    });
    found
}
