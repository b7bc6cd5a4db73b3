//! Whether each read of an array finds a value that the same piece of code wrote, which makes the array scratch space.
//!
//! A write covers a read where some linear inequalities hold. The proof takes these regions away from the read's own,
//! one after the other, until nothing is left.

mod candidates;
mod regions;
mod terms;

use fhoist_dialects::loops::{Expr, Loop, ObjectId, Stmt};

pub use self::candidates::work_arrays;
use self::regions::{Moment, Read, Region};
use self::terms::Terms;
use super::alias::Facts;
use super::constraints::System;
use super::poly::Poly;
use super::shape::loops_in;
use super::sites::{Site, sites_in};

/// The most pieces into which the region of one read is cut.
const MAX_PIECES: usize = 400;
/// The most inequalities that a proof may leave to a run-time test.
const MAX_ASSUMPTIONS: usize = 24;
/// An assumption must let every loop have this many iterations, or it would probably be false.
const USUAL_LENGTH: i64 = 4;

pub struct Cover<'a> {
    block: &'a [Stmt],
    sites: Vec<Site<'a>>,
    terms: Terms<'a>,
}

/// The polynomials that a proof takes to be non-negative. A run-time test must show that they are.
pub struct Assumed<'a> {
    pub inequalities: Vec<Poly>,
    /// Whether the test could evaluate an unknown.
    pub can_test: &'a dyn Fn(&Expr) -> bool,
}

impl<'a> Cover<'a> {
    /// For one run of a block that has no jumps, and no calls that return.
    pub fn of(block: &'a [Stmt], facts: &'a Facts) -> Self {
        Self { block, sites: sites_in(block), terms: Terms::within(block, facts) }
    }

    /// For comparing one iteration of such a loop with another.
    pub fn across(outer: &'a Loop, facts: &'a Facts) -> Self {
        Self { block: &outer.body, sites: sites_in(&outer.body), terms: Terms::across(outer, facts) }
    }

    pub fn reads_only_own_writes(&self, object: ObjectId) -> bool {
        self.reads_only_own_writes_if(object, &mut Assumed { inequalities: Vec::new(), can_test: &|_| false })
    }

    pub fn reads_only_own_writes_if(&self, object: ObjectId, assumed: &mut Assumed) -> bool {
        self.covers_all(object, Moment::InPlace, assumed)
    }

    /// Whether every iteration writes each element that any of them may write. It needs a cover made by `across`.
    pub fn writes_the_same_if(&self, object: ObjectId, assumed: &mut Assumed) -> bool {
        self.covers_all(object, Moment::Afterwards, assumed)
    }

    /// Values, one of which the last subscript of each store to the array does not exceed.
    pub fn last_subscripts(&self, object: ObjectId) -> Option<Vec<Poly>> {
        let mut limits: Vec<Poly> = Vec::new();
        for store in self.sites.iter().filter(|site| site.writes && site.access.object() == object) {
            let limit = -self.terms.least(-self.terms.poly(store.access.subscripts.last()?), &store.loops)?;
            match limits.iter_mut().find(|known| known.terms() == limit.terms()) {
                Some(known) => known.constant = known.constant.max(limit.constant),
                None => limits.push(limit),
            }
        }
        Some(limits)
    }

    /// Assumptions are added only if the proof succeeds.
    fn covers_all(&self, object: ObjectId, moment: Moment, assumed: &mut Assumed) -> bool {
        let own = || self.sites.iter().filter(|site| site.access.object() == object);
        let writes: Vec<_> = own().filter(|site| site.writes).filter_map(|site| self.terms.write(site)).collect();
        let (known, mut proved) = (assumed.inequalities.len(), Vec::<&Site>::new());
        for site in own().filter(|site| site.writes == (moment == Moment::Afterwards)) {
            if proved.iter().any(|earlier| repeats(site, earlier)) {
                continue;
            }
            let mut covers_each = |reads: &[Read]| {
                let before = assumed.inequalities.len();
                let regions = |read| writes.iter().flat_map(|write| self.terms.covered(write, read)).collect();
                let is_covered = reads.iter().all(|read| self.covers(read, regions(read), assumed));
                if !is_covered {
                    assumed.inequalities.truncate(before);
                }
                is_covered
            };
            if !covers_each(&self.terms.reads(site, moment))
                && !self.terms.anywhere(site, moment).is_some_and(|read| covers_each(&[read]))
            {
                assumed.inequalities.truncate(known);
                return false;
            }
            proved.push(site);
        }
        true
    }

    fn covers(&self, read: &Read, mut regions: Vec<Region>, assumed: &mut Assumed) -> bool {
        regions.sort_by_key(Vec::len);
        if regions.first().is_some_and(Vec::is_empty) {
            return true;
        }
        while assumed.inequalities.len() <= MAX_ASSUMPTIONS {
            let non_negative = [read.region.as_slice(), &assumed.inequalities].concat();
            let mut pieces = MAX_PIECES;
            let Some(missed) = uncovered(System { zero: Vec::new(), non_negative }, &regions, &mut pieces) else {
                return true;
            };
            let reach = |region: &Region| self.would_reach(region, &missed, read, assumed);
            // Where the arms of a test each write the element, no assumption says which does.
            let in_any_arm = |region: &Region| {
                reach(&region.iter().filter(|condition| !self.terms.is_invented(condition)).cloned().collect())
            };
            match regions.iter().find_map(reach).or_else(|| regions.iter().find_map(in_any_arm)) {
                Some(more) => assumed.inequalities.extend(more),
                None => break,
            }
        }
        false
    }

    /// Likely assumptions under which a write's region takes in what was missed.
    fn would_reach(&self, region: &Region, missed: &System, read: &Read, assumed: &Assumed) -> Option<Vec<Poly>> {
        let is_testable = |poly: &Poly| !poly.terms().is_empty() && poly.unknowns().all(assumed.can_test);
        let mut wanted = Vec::new();
        for condition in region.iter().filter(|condition| !missed.implies(condition)) {
            let least = self.terms.least(read.least(condition.clone())?, &read.site.loops).filter(is_testable)?;
            if !assumed.inequalities.contains(&least) && !wanted.contains(&least) {
                wanted.push(least);
            }
        }
        let is_long = |inner: &Loop| self.terms.poly(&(&inner.end - &inner.start - (USUAL_LENGTH - 1)));
        let mut usual: Vec<_> = loops_in(self.block).into_iter().map(is_long).filter(is_testable).collect();
        usual.dedup();
        let non_negative = [usual.as_slice(), &assumed.inequalities, &wanted].concat();
        (!wanted.is_empty() && System { zero: Vec::new(), non_negative }.may_be_solved()).then_some(wanted)
    }
}

/// Whether the site names the same element as an earlier one, on the same path.
fn repeats(site: &Site, earlier: &Site) -> bool {
    site.access == earlier.access
        && site.guards.starts_with(&earlier.guards)
        && site.shared_loops(earlier) == earlier.loops.len()
        && !site.access.operands().any(|operand| operand.any(&mut |part| is_other_variable(part, site)))
}

/// Whether the value may differ between two sites although their counters are the same.
fn is_other_variable(part: &Expr, site: &Site) -> bool {
    let is_counter = |var| site.loops.iter().any(|around| around.counter == var);
    part.as_load().is_some() || part.as_var().is_some_and(|var| !is_counter(var))
}

/// A part of `system` that may lie in none of the regions.
fn uncovered(mut system: System, regions: &[Region], pieces: &mut usize) -> Option<System> {
    if !system.may_be_solved() {
        return None;
    }
    let meets = |region: &Region| {
        System { zero: Vec::new(), non_negative: [system.non_negative.as_slice(), region].concat() }.may_be_solved()
    };
    let Some(position) = regions.iter().position(meets).filter(|_| *pieces > 0) else { return Some(system) };
    *pieces -= 1;
    for condition in &regions[position] {
        let outside = system.and(-condition.clone() + -1);
        if let Some(missed) = uncovered(outside, &regions[position + 1..], pieces) {
            return Some(missed);
        }
        system.non_negative.push(condition.clone());
    }
    None
}
