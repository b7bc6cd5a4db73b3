//! Fuses neighbouring nests that walk the same arrays, so that each element is fetched once.
//!
//! ```text
//! do j = 1, m; t(:,j) = u(:,j-1) + u(:,j+1)          do j = 1, m + 1
//! do j = 1, m; u(:,j) = t(:,j)                 =>      if (j <= m) t(:,j) = u(:,j-1) + u(:,j+1)
//!                                                      if (j >= 2) u(:,j-1) = t(:,j-1)
//! ```
//!
//! Legal when no iteration of the second loop moves before one of the first that it depends on; the second is shifted
//! until that holds. Array statements have their extents in different variables, which a run-time test compares.
//! Another checks that the caller has not passed one array twice.

use fhoist_dialects::loops::{
    Comparison, Expr, Loop, ObjectId, Stmt, StmtKind, any_stmt, visit_stmts, visit_stmts_mut,
};
use fhoist_frontend::Span;
use rustc_hash::FxHashSet;

use super::contract;
use crate::Pass;
use crate::analysis::dependence::{Distance, conflicts, forbid};
use crate::analysis::effects::{Effects, assigned_in, can_trap};
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::obstacle::Obstacle;
use crate::analysis::place::Place;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{
    has_loop, has_unit_step, is_loop, is_plain, is_vector_loop, loops_in, size, visit_accesses,
};
use crate::analysis::sites::{Site, sites_in_loop};
use crate::transform::context::{Context, Order};
use crate::transform::edit::{all_of, branch, instantiate, rename, when};
use crate::transform::{fallback, vectorize};

const MAX_SHIFT: i64 = 4;
const MAX_SIZE: usize = 600;
/// More rows than this in one inner loop outrun the address registers and the hardware's prefetchers.
const MAX_STREAMS: usize = 16;
/// The most nests that are looked at together.
const MAX_RUN: usize = 24;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    let mut outliving = Vars::default();
    cx.rewrite_loops(body, &Vars::default(), Order::InnerFirst, &mut |_, inner, _, live_after| {
        outliving.extend(assigned_in(&inner.body).intersection(live_after));
        None
    });
    Fuser { outliving, outermost: None }.in_block(body, cx);
}

struct Fuser {
    /// The variables that some loop assigns for the code after it.
    outliving: Vars,
    outermost: Option<Outermost>,
}

/// The nests around the place being visited, and the tests that are made once, in front of them.
struct Outermost {
    effects: Effects,
    tests: Vec<Expr>,
}

/// What some nests become, if the tests hold.
#[derive(Default)]
struct Fused {
    code: Vec<Stmt>,
    equal_extents: Vec<Expr>,
    different_arrays: Vec<Expr>,
}

impl Fuser {
    fn in_block(&mut self, block: &mut Vec<Stmt>, cx: &mut Context) {
        if !has_loop(block) {
            return;
        }
        let mut run = Run::default();
        for stmt in std::mem::take(block) {
            if let Some(rejected) = run.take(stmt, block, cx) {
                self.finish(std::mem::take(&mut run), block, cx);
                if let Some(alone) = run.take(rejected, &mut Vec::new(), cx) {
                    block.extend(self.inside(alone, cx));
                }
            }
        }
        self.finish(run, block, cx);
    }

    fn finish(&mut self, run: Run, out: &mut Vec<Stmt>, cx: &mut Context) {
        let mut nests = run.nests.clone();
        let equates = cx.enables(Pass::Fuse) && cx.enables(Pass::Version);
        let extents = if equates { equate_extents(&mut nests, cx) } else { Vec::new() };
        let aligned = nests.clone();
        let scratch = contract::scratch_arrays(&nests, cx);
        contract::recompute(&mut nests, &scratch, cx);
        let nests = contract::shrink(fuse_all(nests, &self.outliving, cx), &scratch, cx);
        // The nests at either end that stay as they were need no test.
        let first = aligned.iter().zip(&nests).take_while(|(old, new)| old == new).count();
        let ends = aligned[first..].iter().rev().zip(nests[first..].iter().rev());
        let unchanged = ends.take_while(|(old, new)| old == new).count();
        let changed = first..aligned.len() - unchanged;
        let original = &run.nests[changed.clone()];
        let fused = Fused {
            code: nests[first..nests.len() - unchanged].to_vec(),
            equal_extents: extents.into_iter().filter(|(at, _)| changed.contains(at)).map(|(_, test)| test).collect(),
            different_arrays: fallback::different_arrays(original, &Effects::of(original), cx),
        };
        out.extend(run.nests[..first].iter().flat_map(|nest| self.inside(nest.clone(), cx)));
        out.extend(self.guarded(original, fused, cx));
        out.extend(run.nests[changed.end..].iter().flat_map(|nest| self.inside(nest.clone(), cx)));
        out.extend(run.delayed);
    }

    /// The statement with the nests inside it fused.
    fn inside(&mut self, mut stmt: Stmt, cx: &mut Context) -> Vec<Stmt> {
        if stmt.as_loop().is_some_and(|inner| inner.hints.is_cold || is_vector_loop(inner)) {
            return vec![stmt];
        }
        let nest = std::slice::from_ref(&stmt);
        let calls = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Call(_));
        let is_outermost = self.outermost.is_none() && is_loop(&stmt);
        if is_outermost && size(nest) <= fallback::MAX_COPIED_SIZE && !any_stmt(nest, &mut |inner| calls(inner)) {
            return self.guarded(nest, Fused { code: nest.to_vec(), ..Fused::default() }, cx);
        }
        stmt.blocks_mut().for_each(|inner| self.in_block(inner, cx));
        vec![stmt]
    }

    /// Fuses inside the new code, and keeps the original for the calls in which a test fails.
    fn guarded(&mut self, original: &[Stmt], fused: Fused, cx: &mut Context) -> Vec<Stmt> {
        let Fused { mut code, equal_extents: mut tests, different_arrays } = fused;
        let (is_outermost, confined) = (self.outermost.is_none(), cx.confined_to(original));
        let outermost =
            self.outermost.get_or_insert_with(|| Outermost { effects: Effects::of(original), tests: Vec::new() });
        for test in different_arrays {
            let is_local = outermost.effects.changes(&test, &cx.facts);
            fallback::add_test(if is_local { &mut tests } else { &mut outermost.tests }, test);
        }
        outermost.effects.assigned.extend(assigned_in(&code));
        cx.uses.replace(original, &code);
        code = code.into_iter().flat_map(|stmt| self.inside(stmt, cx)).collect();
        tests.extend(self.outermost.take_if(|_| is_outermost).into_iter().flat_map(|outermost| outermost.tests));
        if tests.is_empty() {
            return code;
        }
        let mut slow = fallback::copy(original, cx);
        if is_outermost {
            slow = fallback::with_own_scratch(slow, &confined, cx);
        }
        cx.uses.replace(&[], &slow);
        branch(all_of(&tests), code, slow, original[0].span)
    }
}

/// Nests with nothing between them that cannot move out of the way.
#[derive(Default)]
struct Run {
    nests: Vec<Stmt>,
    /// Statements that stood between the nests, and that go after them.
    delayed: Vec<Stmt>,
}

impl Run {
    /// Adds the statement to the run or moves it to either side of it, or else hands it back.
    fn take(&mut self, stmt: Stmt, before: &mut Vec<Stmt>, cx: &Context) -> Option<Stmt> {
        let is_nest = |inner: &Loop| has_unit_step(inner) && is_plain(&inner.body) && !inner.hints.is_cold;
        let passes = |others: &[Stmt]| commute(std::slice::from_ref(&stmt), others, cx);
        match &stmt.kind {
            StmtKind::Loop(inner) if is_nest(inner) && self.nests.len() < MAX_RUN && passes(&self.delayed) => {
                self.nests.push(stmt)
            }
            _ if self.nests.is_empty() || self.delayed.len() >= MAX_RUN => return Some(stmt),
            StmtKind::Assign(..) | StmtKind::Reserve(..) if passes(&self.delayed) && passes(&self.nests) => {
                before.push(stmt)
            }
            StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::Release(_) => self.delayed.push(stmt),
            _ => return Some(stmt),
        }
        None
    }
}

/// Whether two pieces of code, free of jumps and calls, can run in either order.
fn commute(first: &[Stmt], second: &[Stmt], cx: &Context) -> bool {
    let disturbs = |changing: &[Stmt], other: &[Stmt]| {
        let (effects, theirs) = (Effects::of(changing), Effects::of(other));
        let mut is_disturbed = effects.meets(&theirs, &cx.facts);
        visit_stmts(other, &mut |stmt| {
            stmt.for_each_operand(&mut |operand| is_disturbed |= effects.changes(operand, &cx.facts))
        });
        is_disturbed
    };
    second.is_empty() || !disturbs(first, second) && !disturbs(second, first)
}

/// Gives array statements that share an array the bounds of the first, and returns the tests that they are equal,
/// each with the position of its statement.
fn equate_extents(nests: &mut [Stmt], cx: &Context) -> Vec<(usize, Expr)> {
    let effects = Effects::of(nests);
    let is_extent = |inner: &Loop| {
        inner.start.as_int() == Some(0) && !can_trap(&inner.end) && !effects.changes(&inner.end, &cx.facts)
    };
    let mut tests = Vec::new();
    for position in 1..nests.len() {
        let (earlier, later) = nests.split_at_mut(position);
        let Some(model) = earlier.iter().rev().find(|model| shares_elements(model, &later[0])) else { continue };
        let ends: Vec<_> = loops_in(std::slice::from_ref(model))
            .into_iter()
            .map(|inner| is_extent(inner).then(|| inner.end.clone()))
            .collect();
        let mut ends = ends.into_iter();
        visit_stmts_mut(&mut later[..1], &mut |stmt| {
            if let Some(inner) = stmt.as_loop_mut()
                && let Some(Some(end)) = ends.next()
                && is_extent(inner)
                && Poly::difference(&end, &inner.end).as_constant().is_none()
            {
                let own = std::mem::replace(&mut inner.end, end.clone());
                tests.push((position, own.compare(Comparison::Eq, &end)));
            }
        });
    }
    tests
}

/// Whether two chains of loops of one depth touch an array at the same subscripts, loop for loop.
fn shares_elements(first: &Stmt, second: &Stmt) -> bool {
    let [ours, theirs] = [first, second].map(|nest| loops_in(std::slice::from_ref(nest)));
    if ours.len() != theirs.len()
        || ours.len() != depth(std::slice::from_ref(first))
        || ours.len() != depth(std::slice::from_ref(second))
    {
        return false;
    }
    let mut renamed = vec![second.clone()];
    rename(&mut renamed, &theirs.iter().zip(&ours).map(|(from, to)| (from.counter, to.counter)).collect());
    let mut places = FxHashSet::default();
    visit_accesses(std::slice::from_ref(first), &mut |access, _| {
        if ours.iter().all(|outer| access.moves_with(outer.counter)) {
            places.insert(Place::of(access));
        }
    });
    let mut is_shared = false;
    visit_accesses(&renamed, &mut |access, _| is_shared |= places.contains(&Place::of(access)));
    is_shared
}

fn depth(block: &[Stmt]) -> usize {
    let of_stmt = |stmt: &Stmt| {
        usize::from(stmt.as_loop().is_some()) + stmt.blocks().map(|inner| depth(inner)).max().unwrap_or(0)
    };
    block.iter().map(of_stmt).max().unwrap_or(0)
}

fn fuse_all(nests: Vec<Stmt>, outliving: &Vars, cx: &mut Context) -> Vec<Stmt> {
    let mut fused: Vec<Stmt> = Vec::new();
    for mut nest in nests {
        // A nest that shares nothing with the one before may yet join it once the next has joined this one.
        while let Some((first, second)) = fused
            .last()
            .and_then(Stmt::as_loop)
            .zip(nest.as_loop())
            .filter(|pair| cx.enables(Pass::Fuse) && pays(pair.0, pair.1))
        {
            let (span, earlier_span) = (nest.span, fused[fused.len() - 1].span);
            match least_legal_shift(first, second, outliving, cx)
                .and_then(|shift| Ok((fuse(first, second, shift, span, cx)?, shift)))
            {
                Ok((joined, shift)) => {
                    let lag = if shift <= 0 { String::new() } else { format!(", {shift} iteration(s) behind it") };
                    cx.applied(Pass::Fuse, span, format!("fused with the loop before{lag}"));
                    fused.pop();
                    nest = joined.at(earlier_span);
                }
                Err(obstacle) => {
                    cx.declined(Pass::Fuse, span, "not fused with the loop before", &obstacle);
                    break;
                }
            }
        }
        fused.push(nest);
    }
    fused
}

/// The arrays that the loop walks, with the dimension, if that is the one that memory order gives a loop of its depth.
fn walked(outer: &Loop) -> FxHashSet<(ObjectId, usize)> {
    let (inside, mut found) = (depth(&outer.body), FxHashSet::default());
    visit_accesses(&outer.body, &mut |access, _| {
        let dims =
            access.subscripts.iter().enumerate().filter(|(dim, index)| *dim >= inside && index.mentions(outer.counter));
        found.extend(dims.map(|(dim, _)| (access.object(), dim)));
    });
    found
}

fn pays(first: &Loop, second: &Loop) -> bool {
    // A nest that updates an element again and again is better off in register tiles.
    let streams = |outer: &Loop| !sites_in_loop(outer).iter().any(Site::stores_again);
    depth(&first.body) == depth(&second.body)
        && size(&first.body) + size(&second.body) <= MAX_SIZE
        && !walked(first).is_disjoint(&walked(second))
        && (!has_loop(&first.body) || streams(first) && streams(second))
}

fn fuse(first: &Loop, second: &Loop, shift: i64, span: Span, cx: &mut Context) -> Result<Loop, Obstacle> {
    let offsets = [(&second.start, &first.start), (&second.end, &first.end)]
        .map(|(theirs, ours)| Poly::difference(theirs, ours).as_constant());
    let [Some(start_offset), Some(end_offset)] = offsets else { return Err(Obstacle::Form("their bounds differ")) };
    let (lead, lag) = (start_offset.saturating_add(shift), end_offset.saturating_add(shift));
    let is_innermost = !has_loop(&first.body);
    if lead.abs().max(lag.abs()) > if is_innermost { 0 } else { 2 * MAX_SHIFT } {
        return Err(Obstacle::Form("their ranges would not line up"));
    }
    let counter = cx.copy_of(first.counter);
    let index = cx.read(counter);
    let guarded = |original: &Loop, shift: i64, starts_late: bool, ends_early: bool| {
        let own = &index - shift;
        let started = if starts_late { own.compare(Comparison::Ge, &original.start) } else { Expr::bool(true) };
        let unfinished = if ends_early { own.compare(Comparison::Le, &original.end) } else { Expr::bool(true) };
        when(started.and(&unfinished), instantiate(&original.body, original.counter, &own), span)
    };
    let body = [guarded(first, 0, lead < 0, lag > 0), guarded(second, shift, lead > 0, lag < 0)].concat();
    let mut joined = Loop::new(counter, &first.start + lead.min(0), &first.end + lag.max(0), body);
    joined.hints.is_wide = first.hints.is_wide || second.hints.is_wide;
    if is_innermost && !is_good_inner_loop(&joined, cx) {
        return Err(Obstacle::NoGain);
    }
    Ok(joined)
}

fn is_good_inner_loop(joined: &Loop, cx: &mut Context) -> bool {
    let mut rows = FxHashSet::default();
    visit_accesses(&joined.body, &mut |access, _| {
        if !cx.facts.is_private(access.object()) && access.moves_with(joined.counter) {
            rows.insert((access.object(), access.subscripts[1..].iter().map(Poly::of).collect::<Vec<_>>()));
        }
    });
    rows.len() <= MAX_STREAMS
        && vectorize::analyze(joined, &Vars::default(), cx).is_ok_and(|legal| legal.is_independent)
}

fn least_legal_shift(first: &Loop, second: &Loop, outliving: &Vars, cx: &Context) -> Result<i64, Obstacle> {
    let (ours, theirs) = (Effects::of(&first.body), Effects::of(&second.body));
    // A variable that both assign is private to each only if neither reads it first. Were it read afterwards, its last
    // assignment would still have to come last.
    let (reads_first, reads_second) = (exposed(&first.body), exposed(&second.body));
    let shared = ours.assigned.iter().filter(|var| reads_second.contains(var));
    if let Some(var) = shared.chain(theirs.assigned.iter().filter(|var| reads_first.contains(var))).min() {
        return Err(Obstacle::Carried(*var));
    }
    if let Some(var) = ours.assigned.intersection(&theirs.assigned).filter(|var| outliving.contains(var)).min() {
        return Err(Obstacle::LiveAfter(*var));
    }
    let mut effects = Effects::of(&[first.body.as_slice(), &second.body].concat());
    effects.assigned.extend([first.counter, second.counter]);
    if [&first.start, &first.end, &second.start, &second.end].iter().any(|bound| effects.changes(bound, &cx.facts)) {
        return Err(Obstacle::Form("their bounds change"));
    }
    let (earlier, later) = (sites_in_loop(first), sites_in_loop(second));
    let conflicts = conflicts(&earlier, &later, &effects, &cx.facts)?;
    let check = |shift: i64| forbid(&conflicts, |conflict| conflict.occurs_at(&[Distance(None, Some(-shift - 1))]));
    // Loops of one length are best run in step, wherever each starts to count.
    let [starts, ends] = [(&first.start, &second.start), (&first.end, &second.end)]
        .map(|(ours, theirs)| Poly::difference(ours, theirs).as_constant());
    if let Some(shift) =
        starts.filter(|&shift| starts == ends && shift.unsigned_abs() < 1 << 31 && check(shift).is_ok())
    {
        return Ok(shift);
    }
    check(MAX_SHIFT)?;
    Ok((0..MAX_SHIFT).find(|&shift| check(shift).is_ok()).unwrap_or(MAX_SHIFT))
}
