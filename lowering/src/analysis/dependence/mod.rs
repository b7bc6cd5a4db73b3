//! Which iterations may touch the same element, worked out one subscript at a time.

mod linearized;
mod overrun;

use std::cmp::Ordering;

use fhoist_dialects::loops::{Claim, Expr, Loop, Op, VarId};
use rustc_hash::FxHashMap;

use super::alias::Facts;
use super::constraints::{System, alternatives, bounds, inequality};
use super::effects::{Effects, assigned_in};
use super::obstacle::Obstacle;
use super::poly::Poly;
use super::sites::Site;

/// Analysis takes time in proportion to the pairs of accesses, so a nest with more is left as it is.
const MAX_PAIRS: usize = 20_000;

/// A range of values of the second site's counter minus the first's. `None` leaves that end open.
#[derive(Clone, Copy, Debug)]
pub struct Distance(pub Option<i64>, pub Option<i64>);

impl Distance {
    pub const ZERO: Self = Self::exactly(0);
    pub const FORWARD: Self = Self(Some(1), None);
    pub const BACKWARD: Self = Self(None, Some(-1));

    pub const fn exactly(distance: i64) -> Self {
        Self(Some(distance), Some(distance))
    }

    /// Forward, between iterations that can fall in one group of `size`.
    pub fn within(size: i64) -> Self {
        Self(Some(1), Some(size - 1))
    }

    fn contains(self, distance: i64) -> bool {
        self.0.is_none_or(|least| least <= distance) && self.1.is_none_or(|most| distance <= most)
    }
}

/// Two sites, at least one a store, that may touch the same memory.
pub struct Conflict<'a> {
    pub first: &'a Site<'a>,
    pub second: &'a Site<'a>,
    /// Holds when they do. The second site's counters have been renamed.
    system: System,
    /// The distance at each depth where one subscript fixes it, which spares most queries the solver.
    fixed: Vec<Option<i64>>,
}

/// The name that the second site's counter has at this depth.
fn renamed(depth: usize) -> VarId {
    VarId(u32::MAX - depth as u32)
}

/// The polynomial, if it is made only of the site's counters and of values that `effects` leave alone.
pub fn analyzable(poly: Poly, site: &Site, effects: &Effects, facts: &Facts) -> Option<Poly> {
    let is_counter = |unknown: &Expr| site.loops.iter().any(|outer| unknown.as_var() == Some(outer.counter));
    let is_known = poly.unknowns().all(|unknown| is_counter(unknown) || !effects.changes(unknown, facts));
    is_known.then_some(poly)
}

/// The bounds of the loops around a site and the conditions on it, as far as they can be analyzed.
pub fn domain(site: &Site, effects: &Effects, facts: &Facts) -> Vec<Poly> {
    let tests =
        site.conditions().flat_map(|condition| alternatives(condition, &Op::And)).filter_map(|test| inequality(&test));
    site.loops
        .iter()
        .flat_map(|outer| bounds(outer))
        .chain(tests)
        .filter_map(|bound| analyzable(bound, site, effects, facts))
        .collect()
}

/// A site's subscripts and bounds, under both names for its counters.
struct Summary {
    subscripts: [Vec<Option<Poly>>; 2],
    domain: [Vec<Poly>; 2],
}

impl Summary {
    fn of(site: &Site, effects: &Effects, facts: &Facts) -> Self {
        let is_fixed = !site.access.view.operands().any(|operand| effects.changes(operand, facts));
        let subscript = |expr| analyzable(Poly::of(expr), site, effects, facts).filter(|_| is_fixed);
        let subscripts: Vec<_> = site.access.subscripts.iter().map(subscript).collect();
        let depth_of = |var| site.loops.iter().position(|outer| outer.counter == var);
        let rename = |poly: &Poly| poly.substitute(&|var| depth_of(var).map(|depth| renamed(depth).into()));
        let domain = domain(site, effects, facts);
        let other_subscripts = subscripts.iter().map(|subscript| subscript.as_ref().map(rename)).collect();
        let other_domain = domain.iter().map(rename).collect();
        Self { subscripts: [subscripts, other_subscripts], domain: [domain, other_domain] }
    }
}

/// The conflicts from a site in `firsts` to one in `seconds`. `effects` are those of all the code that holds them.
pub fn conflicts<'a>(
    firsts: &'a [Site<'a>],
    seconds: &'a [Site<'a>],
    effects: &Effects,
    facts: &Facts,
) -> Result<Vec<Conflict<'a>>, Obstacle> {
    let stores = |sites: &[Site]| sites.iter().filter(|site| site.writes).count();
    if stores(firsts) * seconds.len() + stores(seconds) * firsts.len() > MAX_PAIRS * 16 {
        return Err(Obstacle::TooLarge);
    }
    let mut summaries: FxHashMap<*const Site, Summary> = FxHashMap::default();
    let mut found = Vec::new();
    for first in firsts {
        for second in seconds.iter().filter(|second| first.writes || second.writes) {
            if !facts.may_alias(first.access, second.access)
                || facts.are_in_different_slices(first.access, second.access)
            {
                continue;
            }
            for site in [first, second] {
                summaries.entry(site).or_insert_with(|| Summary::of(site, effects, facts));
            }
            let summary = |site: &'a Site<'a>| &summaries[&std::ptr::from_ref(site)];
            found.extend(Conflict::between((first, summary(first)), (second, summary(second)), facts));
        }
        if found.len() > MAX_PAIRS {
            return Err(Obstacle::TooLarge);
        }
    }
    Ok(found)
}

/// The conflicts among the sites of one loop, in both orders.
pub fn conflicts_in<'a>(outer: &Loop, sites: &'a [Site<'a>], facts: &Facts) -> Result<Vec<Conflict<'a>>, Obstacle> {
    let mut effects = Effects::of(&outer.body);
    effects.assigned.insert(outer.counter);
    conflicts(sites, sites, &effects, facts)
}

impl<'a> Conflict<'a> {
    fn between(
        (first, one): (&'a Site, &Summary),
        (second, other): (&'a Site, &Summary),
        facts: &Facts,
    ) -> Option<Self> {
        let mut differences = Vec::new();
        if first.access.view == second.access.view {
            let blurred = [overrun::blurred(first, second), overrun::blurred(second, first)];
            for (dim, pair) in one.subscripts[0].iter().zip(&other.subscripts[1]).enumerate() {
                let (Some(left), Some(right)) = pair else { continue };
                if blurred.iter().any(|dims| dims.contains(&dim)) {
                    continue;
                }
                let difference = left.clone() - right;
                match difference.as_constant() {
                    Some(0) => {}
                    Some(_) => return None,
                    None => differences.push(difference),
                }
            }
        }
        let non_negative = [one.domain[0].as_slice(), &other.domain[1], &facts.bounds].concat();
        let mut system = System { zero: Vec::new(), non_negative };
        system.zero = differences.into_iter().flat_map(|whole| linearized::by_dimension(whole, &system)).collect();
        let mut conflict = Self { first, second, system, fixed: Vec::new() };
        conflict.fixed =
            (0..first.loops.len().min(second.loops.len())).map(|depth| conflict.fixed_distance(depth)).collect();
        Some(conflict)
    }

    fn distance(&self, depth: usize) -> Poly {
        Poly::from(renamed(depth)) - &self.first.loops[depth].counter.into()
    }

    fn fixed_distance(&self, depth: usize) -> Option<i64> {
        let distance = self.distance(depth);
        self.system.zero.iter().filter(|zero| zero.terms().len() == 2).find_map(|zero| {
            (distance.clone() + zero).as_constant().or_else(|| (distance.clone() - zero).as_constant())
        })
    }

    /// Whether the sites may meet with the counters of their outermost loops these distances apart.
    pub fn occurs_at(&self, distances: &[Distance]) -> bool {
        if distances.iter().zip(&self.fixed).any(|(range, fixed)| fixed.is_some_and(|fixed| !range.contains(fixed))) {
            return false;
        }
        let mut system = self.system.clone();
        for (depth, Distance(least, most)) in distances.iter().enumerate() {
            system.non_negative.extend(least.map(|least| self.distance(depth) + -least));
            system.non_negative.extend(most.map(|most| -self.distance(depth) + most));
        }
        system.may_be_solved()
    }

    /// Whether, at this distance in the outermost loop, the second site may be at an earlier point of the loops inside
    /// it than the first. `tie` is the answer when both are at the same point.
    pub fn may_reverse(&self, outermost: Distance, tie: bool) -> bool {
        let mut distances = vec![outermost];
        for _ in 1..self.first.shared_loops(self.second) {
            if self.occurs_at(&[distances.as_slice(), &[Distance::BACKWARD]].concat()) {
                return true;
            }
            distances.push(Distance::ZERO);
        }
        if self.first.shares_while(self.second) {
            self.occurs_at(&[outermost])
        } else {
            tie && self.occurs_at(&distances)
        }
    }

    /// The signs that the distances can have in the outermost `depth` loops, where the first that is not zero is forward.
    pub fn directions(&self, depth: usize) -> Vec<Vec<Ordering>> {
        let range = |sign: &Ordering| match sign {
            Ordering::Less => Distance::BACKWARD,
            Ordering::Equal => Distance::ZERO,
            Ordering::Greater => Distance::FORWARD,
        };
        let mut found = vec![Vec::new()];
        for _ in 0..depth {
            let longer = found.iter().flat_map(|signs: &Vec<Ordering>| {
                [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|sign| [signs.as_slice(), &[sign]].concat())
            });
            found = longer
                .filter(|signs| signs.iter().find(|sign| sign.is_ne()).is_none_or(|sign| sign.is_gt()))
                .filter(|signs| self.occurs_at(&signs.iter().map(range).collect::<Vec<_>>()))
                .collect();
        }
        found.retain(|signs| signs.iter().any(|sign| sign.is_ne()));
        found
    }

    /// Whether the source's claim about the loop at `depth` rules this conflict out between its iterations.
    pub fn is_waived(&self, depth: usize, sites: &[Site], facts: &Facts) -> bool {
        let is_covered = |site: &&Site| !site.writes || is_waived(site, depth, sites, facts);
        !self.refutes_claim(depth) && [self.first, self.second].iter().all(is_covered)
    }

    /// Whether the subscripts show that the loop at `depth` carries this conflict, whatever the source says.
    pub fn refutes_claim(&self, depth: usize) -> bool {
        self.first.loops[depth].hints.claim != Claim::Disjoint
            && self.fixed[depth].is_some_and(|distance| distance != 0)
    }

    /// Whether different iterations of the loop at `depth` may touch the place in any order.
    pub fn is_order_free(&self, depth: usize, sites: &[Site], facts: &Facts) -> bool {
        self.first.loops[depth].hints.claim != Claim::Lockstep && self.is_waived(depth, sites, facts)
    }

    pub fn obstacle(&self) -> Obstacle {
        let end = |site: &Site| (site.access.object(), site.access.origin.0);
        let (first, second) = (end(self.first), end(self.second));
        match self.fixed.first() {
            Some(Some(_)) => Obstacle::Recurrence { array: first.0, first: first.1, second: second.1 },
            _ => Obstacle::Dependence { first, second },
        }
    }
}

/// Whether the claim about the loop at `depth` covers a store.
///
/// It does not cover scratch space, which each iteration writes and then reads at the same place.
pub fn is_waived(store: &Site, depth: usize, sites: &[Site], facts: &Facts) -> bool {
    let outer = store.loops[depth];
    let is_assigned = |index: &Expr| assigned_in(&outer.body).iter().any(|&var| index.mentions(var));
    let moves = || store.access.moves_with(outer.counter) || store.access.subscripts.iter().any(is_assigned);
    let is_read_back = |read: &Site| {
        !read.writes
            && facts.may_alias(read.access, store.access)
            && (read.order > store.order || read.shared_loops(store) > depth + 1 || read.shares_while(store))
    };
    let may_be_scratch = outer.hints.claim == Claim::AnyOrder || facts.is_private(store.access.object());
    outer.hints.claim != Claim::Nothing && moves() && !(may_be_scratch && sites.iter().any(is_read_back))
}

/// Fails with the first conflict that passes the test.
pub fn forbid(conflicts: &[Conflict], is_violated: impl Fn(&Conflict) -> bool) -> Result<(), Obstacle> {
    conflicts.iter().find(|conflict| is_violated(conflict)).map_or(Ok(()), |conflict| Err(conflict.obstacle()))
}
