//! Where a read happens, and where a write has come before it, as inequalities in the read's counters.

use fhoist_dialects::loops::{Comparison, Expr, Op, VarId};

use super::terms::{Counters, Terms, intersection};
use crate::analysis::constraints::bounds_between;
use crate::analysis::poly::Poly;
use crate::analysis::shape::has_unit_step;
use crate::analysis::sites::Site;

/// The most ways in which one read or write is looked at.
const MAX_CASES: usize = 16;

/// The points at which none of the polynomials is negative.
pub type Region = Vec<Poly>;

/// When an element must have been written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// As control reaches the site.
    InPlace,
    /// At the end of the code, whichever way its tests go this time.
    Afterwards,
}

/// One case of a site whose element must have been written.
pub struct Read<'a> {
    pub site: &'a Site<'a>,
    moment: Moment,
    subscripts: Vec<Poly>,
    pub region: Region,
    /// The unknowns that stand for subscripts, each with its least and greatest value.
    ranges: Vec<(Poly, [Poly; 2])>,
}

impl Read<'_> {
    /// A value that the polynomial does not go below, whatever those subscripts are.
    pub fn least(&self, mut poly: Poly) -> Option<Poly> {
        for (unknown, [first, last]) in &self.ranges {
            let (factor, rest) = poly.linear_in(unknown.unknowns().next()?.as_var()?)?;
            poly = rest + &(if factor > 0 { first } else { last }.clone() * &factor.into());
        }
        Some(poly)
    }
}

pub struct Write<'a> {
    site: &'a Site<'a>,
    subscripts: Vec<Poly>,
}

fn own_counters(site: &Site) -> Vec<(VarId, Poly)> {
    site.loops.iter().map(|around| (around.counter, around.counter.into())).collect()
}

impl Terms<'_> {
    /// The store, if it is known where it goes.
    pub fn write<'a>(&self, site: &'a Site<'a>) -> Option<Write<'a>> {
        let counters = own_counters(site);
        let is_regular = site.access.view.operands().all(|operand| self.is_fixed(&self.resolved(operand), &[]))
            && site.loops.iter().all(|around| has_unit_step(around));
        let subscripts = site.access.subscripts.iter().map(|index| self.linear(&self.poly(index), &counters));
        is_regular.then_some(Write { site, subscripts: subscripts.collect::<Option<_>>()? })
    }

    /// The cases of a site, one for each choice that MIN, MAX and the like make in its subscripts.
    pub fn reads<'a>(&self, site: &'a Site<'a>, moment: Moment) -> Vec<Read<'a>> {
        let counters = own_counters(site);
        let mut region = self.loop_bounds(site);
        for guard in &site.guards {
            let is_fixed = |condition| self.is_fixed(&self.resolved(condition), &counters);
            if moment == Moment::InPlace || guard.condition.as_ref().is_some_and(is_fixed) {
                // Leaving out what is known only makes the read harder to cover.
                region.extend(<[Region; 1]>::try_from(self.passes(guard, &counters)).into_iter().flatten().flatten());
            }
        }
        let mut open =
            vec![(site.access.subscripts.iter().map(|index| self.resolved(index)).collect::<Vec<_>>(), region)];
        let mut reads = Vec::new();
        while let Some((subscripts, region)) = open.pop() {
            let choice = subscripts.iter().find_map(|index| self.choice_in(index, &counters));
            let Some((choice, condition, values)) = choice.filter(|_| open.len() + reads.len() < MAX_CASES) else {
                reads.push(self.read(site, moment, Some(&subscripts), region));
                continue;
            };
            for (holds, value) in [true, false].into_iter().zip(values) {
                let chosen = |index: &Expr| index.replace(&mut |part| (*part == choice).then(|| value.clone()));
                for case in self.cases(&condition, holds, site.order, &counters) {
                    open.push((subscripts.iter().map(chosen).collect(), [region.as_slice(), &case].concat()));
                }
            }
        }
        reads
    }

    /// A site whose loops have no known bounds as a read of any element, which only a fill of the whole array covers.
    pub fn anywhere<'a>(&self, site: &'a Site<'a>, moment: Moment) -> Option<Read<'a>> {
        let counters = own_counters(site);
        let is_unbounded = (0..counters.len()).any(|depth| self.bounds(site, depth, &counters).contains(&None));
        is_unbounded.then(|| self.read(site, moment, None, self.loop_bounds(site)))
    }

    fn loop_bounds(&self, site: &Site) -> Region {
        let counters = own_counters(site);
        (0..counters.len()).flat_map(|depth| self.bounds(site, depth, &counters)).flatten().collect()
    }

    /// A part of the subscript that is one of two values by the counters, with the condition for the first.
    fn choice_in(&self, subscript: &Expr, counters: &Counters) -> Option<(Expr, Expr, [Expr; 2])> {
        let poly = Poly::of(subscript);
        poly.unknowns().filter(|unknown| !self.is_fixed(unknown, &[])).find_map(|unknown| {
            let (condition, first, second) = match unknown.as_op()? {
                (Op::Max, [first, second]) => (first.compare(Comparison::Ge, second), first, second),
                (Op::Min, [first, second]) => (first.compare(Comparison::Le, second), first, second),
                (Op::Select, [condition, first, second]) => (condition.clone(), first, second),
                _ => return None,
            };
            self.is_fixed(&condition, counters).then(|| (unknown.clone(), condition, [first.clone(), second.clone()]))
        })
    }

    /// Of a subscript that is not linear, it is only known that it is within the array's bounds.
    fn read<'a>(&self, site: &'a Site<'a>, moment: Moment, known: Option<&[Expr]>, mut region: Region) -> Read<'a> {
        let (subscripts, is_anywhere) = (known.unwrap_or(&site.access.subscripts), known.is_none());
        let (counters, mut polys, mut ranges) = (own_counters(site), Vec::new(), Vec::new());
        for (index, dim) in subscripts.iter().zip(&site.access.view.dims) {
            let name = if is_anywhere { &Expr::index(polys.len() as i64) } else { index };
            polys.push(self.linear(&Poly::of(index), &counters).filter(|_| !is_anywhere).unwrap_or_else(|| {
                let unknown = self.unknown(name, site.order, &counters);
                let first = self.linear(&self.poly(&dim.lower), &[]);
                // Old code writes 1 for `*`.
                let declared = dim.extent.as_ref().filter(|extent| extent.as_int() != Some(1));
                let extent = declared.and_then(|extent| self.linear(&self.poly(extent), &[]));
                if let Some((first, extent)) = first.zip(extent) {
                    let last = first.clone() + &extent + -1;
                    region.extend([unknown.clone() - &first, last.clone() - &unknown]);
                    ranges.push((unknown.clone(), [first, last]));
                }
                unknown
            }));
        }
        Read { site, moment, subscripts: polys, region, ranges }
    }

    /// The bounds of the site's loop at `depth`, with the counters at these values. One that is not linear is absent.
    fn bounds(&self, site: &Site, depth: usize, counters: &Counters) -> Vec<Option<Poly>> {
        let inner = site.loops[depth];
        let bounds = bounds_between(&inner.index(), &self.resolved(&inner.start), &self.resolved(&inner.end));
        bounds.iter().map(|bound| self.linear(bound, &counters[..=depth])).collect()
    }

    /// The regions in which the write has stored the element that is read.
    pub fn covered(&self, write: &Write, read: &Read) -> Vec<Region> {
        self.try_covered(write, read).unwrap_or_default()
    }

    fn try_covered(&self, write: &Write, read: &Read) -> Option<Vec<Region>> {
        let (stored, loaded) = (write.site.access, read.site.access);
        let differ = |(ours, theirs): (&Poly, &Poly)| {
            ours.as_constant().zip(theirs.as_constant()).is_some_and(|(ours, theirs)| ours != theirs)
        };
        if write.subscripts.iter().zip(&read.subscripts).any(differ)
            || (stored.offset, stored.ty, &stored.view) != (loaded.offset, loaded.ty, &loaded.view)
        {
            return None;
        }
        let shared = if read.moment == Moment::InPlace { write.site.shared_loops(read.site) } else { 0 };
        let (counters, mut region) = self.solve(write, read, shared)?;
        let leads: Vec<_> = counters[..shared].iter().map(|(counter, value)| Poly::from(*counter) - value).collect();
        // Around the read, in its own iteration, nothing needs to be shown.
        let same = leads.iter().take_while(|lead| **lead == Poly::default()).count();
        for depth in same..counters.len() {
            region.extend(self.bounds(write.site, depth, &counters).into_iter().collect::<Option<Vec<_>>>()?);
        }
        let mut regions = intersection(&[region], &earlier(&leads, write.site.order < read.site.order, read.moment));
        for guard in &write.site.guards {
            if read.moment == Moment::Afterwards || guard.depth > same || !read.site.guards.contains(guard) {
                regions = intersection(&regions, &self.passes(guard, &counters));
                regions.truncate(MAX_CASES);
            }
        }
        regions.retain(|region| !region.iter().any(|poly| poly.as_constant().is_some_and(|value| value < 0)));
        regions.iter_mut().for_each(|region| region.retain(|poly| poly.as_constant().is_none()));
        Some(regions)
    }

    /// Values of the write's counters at which it stores the element that is read, and what else that takes.
    fn solve(&self, write: &Write, read: &Read, shared: usize) -> Option<(Vec<(VarId, Poly)>, Region)> {
        let loops = &write.site.loops;
        let (mut solved, mut region) = (vec![None; loops.len()], Region::new());
        for (stored, loaded) in write.subscripts.iter().zip(&read.subscripts) {
            let mut moving = (0..loops.len()).filter(|&depth| stored.mentions(loops[depth].counter));
            let gap = match (moving.next(), moving.next()) {
                (None, _) => stored.clone() - loaded,
                (Some(depth), None) => {
                    let (sign, rest) = stored.linear_in(loops[depth].counter).filter(|(sign, _)| sign.abs() == 1)?;
                    let value = (loaded.clone() - &rest) * &sign.into();
                    solved[depth].get_or_insert_with(|| value.clone()).clone() - &value
                }
                _ => return None,
            };
            region.extend([gap.clone(), -gap]);
        }
        // A loop that does not move the store is taken at the read's iteration, or else at its first.
        let mut counters = Vec::new();
        for (depth, (inner, value)) in loops.iter().zip(solved).enumerate() {
            let value = match value {
                Some(value) => value,
                None if depth < shared => inner.counter.into(),
                None => self.linear(&self.poly(&inner.start), &counters)?,
            };
            counters.push((inner.counter, value));
        }
        Some((counters, region))
    }
}

/// The regions in which the write comes first, given how far the read is ahead in each loop around both.
fn earlier(leads: &[Poly], is_first_in_text: bool, moment: Moment) -> Vec<Region> {
    let (mut regions, mut level) = (Vec::new(), Region::new());
    for lead in leads {
        regions.push([level.as_slice(), &[lead.clone() + -1]].concat());
        level.extend([lead.clone(), -lead.clone()]);
    }
    if is_first_in_text || moment == Moment::Afterwards {
        regions.push(level);
    }
    regions
}
