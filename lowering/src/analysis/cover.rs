//! Whether each read of an array finds a value that the same piece of code wrote, which makes the array scratch space.

use fhoist_dialects::loops::{ObjectId, VarId};
use rustc_hash::FxHashMap;

use super::alias::Facts;
use super::constraints::{System, bounds};
use super::dependence::{analyzable, domain};
use super::effects::Effects;
use super::poly::Poly;
use super::shape::has_unit_step;
use super::sites::{Guard, Site};

/// The proof tries each way to miss each write, so it only looks at this many.
const MAX_WRITES: usize = 4;

/// `sites` and `effects` are those of one block, which has no jumps or calls.
pub fn reads_only_own_writes(object: ObjectId, sites: &[Site], effects: &Effects, facts: &Facts) -> bool {
    let (writes, reads): (Vec<_>, Vec<_>) =
        sites.iter().filter(|site| site.access.object() == object).partition(|site| site.writes);
    reads.iter().all(|read| {
        let covers: Vec<_> =
            writes.iter().filter_map(|write| covered_when(write, read, effects, facts)).take(MAX_WRITES).collect();
        !may_miss(&System { zero: Vec::new(), non_negative: domain(read, effects, facts) }, &covers)
    })
}

fn may_miss(system: &System, covers: &[Vec<Poly>]) -> bool {
    system.may_be_solved()
        && covers.split_first().is_none_or(|(cover, rest)| {
            cover.iter().any(|condition| may_miss(&system.and(-condition.clone() + -1), rest))
        })
}

/// Polynomials in the read's counters that, if none is negative, show that the write has stored its element before.
fn covered_when(write: &Site, read: &Site, effects: &Effects, facts: &Facts) -> Option<Vec<Poly>> {
    let (stored, loaded) = (write.access, read.access);
    let is_comparable = (&stored.view, stored.offset, stored.ty) == (&loaded.view, loaded.offset, loaded.ty)
        && !stored.view.operands().any(|operand| effects.changes(operand, facts))
        && read.guards.starts_with(&write.guards)
        && !write.guards.iter().any(|guard| matches!(guard, Guard::While(_)))
        && write.loops.iter().all(|outer| has_unit_step(outer));
    if !is_comparable {
        return None;
    }
    let (solved, mut conditions) = solve_counters(write, read, effects, facts)?;
    let shared = write.shared_loops(read);
    if !write.loops[shared..].iter().all(|outer| solved.contains_key(&outer.counter)) {
        return None;
    }
    for bound in write.loops.iter().flat_map(|outer| bounds(outer)) {
        conditions.push(analyzable(bound, write, effects, facts)?.substitute(&|var| solved.get(&var).cloned()));
    }
    // The first shared loop in which the write may be at another iteration decides which comes first.
    let mut leads = write.loops[..shared].iter().filter_map(|outer| {
        Some(Poly::from(outer.counter) - solved.get(&outer.counter)?).filter(|lead| *lead != Poly::default())
    });
    match leads.next() {
        // A guard that held for the read may not have held in another iteration.
        Some(lead) if write.guards.is_empty() => conditions.push(lead + -1),
        None if write.order < read.order => {}
        _ => return None,
    }
    Some(conditions)
}

/// The values of the write's counters at which it stores the element that is read, and what else that takes.
fn solve_counters(
    write: &Site,
    read: &Site,
    effects: &Effects,
    facts: &Facts,
) -> Option<(FxHashMap<VarId, Poly>, Vec<Poly>)> {
    let (mut solved, mut conditions) = (FxHashMap::default(), Vec::new());
    for (stored, loaded) in write.access.subscripts.iter().zip(&read.access.subscripts) {
        let stored = analyzable(Poly::of(stored), write, effects, facts)?;
        let loaded = analyzable(Poly::of(loaded), read, effects, facts)?;
        let counters: Vec<_> =
            write.loops.iter().map(|outer| outer.counter).filter(|&var| stored.mentions(var)).collect();
        match counters[..] {
            [] => conditions.extend([stored.clone() - &loaded, loaded - &stored]),
            [counter] => {
                let (sign, rest) = stored.linear_in(counter).filter(|(factor, _)| factor.abs() == 1)?;
                if solved.insert(counter, (loaded - &rest) * &sign.into()).is_some() {
                    return None;
                }
            }
            _ => return None,
        }
    }
    Some((solved, conditions))
}
