//! The time that a nest spends on cache misses, from the footprint of each array in each of its loops.

use fhoist_dialects::loops::{Access, Expr, Loop, Stmt, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Machine, Trips};
use crate::analysis::alias::Facts;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::place::{Step, apparent_step};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{has_unit_step, length, visit_accesses};
use crate::analysis::sites::{Site, sites_in};

const LINE_BYTES: f64 = super::LINE_BYTES as f64;
/// From the second cache to the first.
const NEAR_BYTES_PER_CYCLE: f64 = 40.0;
/// From beyond the second cache, when the hardware sees the stream coming.
const FAR_BYTES_PER_CYCLE: f64 = 14.0;
/// What each jump to another row adds when it does not.
const HOP_CYCLES: f64 = 14.0;
/// The rows that the hardware can follow at once.
const TRACKED_ROWS: f64 = 24.0;

const BUFFER_BYTES: i64 = 4096;
/// An array has about this part of a cache to itself.
const CACHE_SHARE: f64 = 1.0 / 3.0;

/// How many iterations of each loop run together, as a vector or jammed.
pub type Blocking = FxHashMap<VarId, f64>;

/// What one loop does to one access.
struct Level {
    length: f64,
    block: f64,
    motion: Motion,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Still,
    /// This many bytes along a row.
    Along(f64),
    Across,
}

fn motion(access: &Access, counter: VarId) -> Motion {
    match apparent_step(access, counter) {
        Step::Bytes(0) => Motion::Still,
        Step::Bytes(bytes) if bytes.unsigned_abs() <= 2 * LINE_BYTES as u64 => {
            Motion::Along(bytes.unsigned_abs() as f64)
        }
        _ if !access.subscripts.iter().skip(1).any(|index| index.mentions(counter)) && !is_scaled(access, counter) => {
            Motion::Along(access.view.element_bytes as f64)
        }
        _ => Motion::Across,
    }
}

/// Whether the counter is multiplied by a variable in the first subscript, as in a matrix kept in a vector.
fn is_scaled(access: &Access, counter: VarId) -> bool {
    access
        .subscripts
        .first()
        .and_then(|index| Poly::of(index).split(counter))
        .is_some_and(|(factor, _)| factor.as_constant().is_none())
}

/// The cache lines that the accesses in `body` would touch in each iteration if this loop were innermost.
pub fn stride_cost(counter: VarId, body: &[Stmt]) -> f64 {
    let (mut cost, mut seen) = (0.0, FxHashSet::default());
    visit_accesses(body, &mut |access, writes| {
        let last_dim = access.subscripts.iter().rposition(|index| index.mentions(counter)).unwrap_or(0);
        let lines = match motion(access, counter) {
            _ if !seen.insert((stream(access), writes)) => 0.0,
            Motion::Still => 0.0,
            Motion::Along(bytes) => bytes.min(LINE_BYTES) / LINE_BYTES,
            Motion::Across => 1.0 + 0.1 * last_dim as f64,
        };
        cost += lines;
    });
    cost
}

/// Whether no access jumps from row to row as the counter advances.
pub fn walks_rows(counter: VarId, body: &[Stmt]) -> bool {
    let mut walks = true;
    visit_accesses(body, &mut |access, _| walks &= motion(access, counter) != Motion::Across);
    walks
}

/// Whether an access runs along its rows with the outer counter, and across them with the inner one.
pub fn crosses_rows(outer: VarId, inner: VarId, body: &[Stmt]) -> bool {
    let mut crosses = false;
    visit_accesses(body, &mut |access, _| {
        crosses |= matches!(motion(access, outer), Motion::Along(_)) && motion(access, inner) == Motion::Across
    });
    crosses
}

/// Neighbours in a stencil are one stream: the first to arrive fetches for the rest.
pub fn stream(access: &Access) -> impl Eq + std::hash::Hash + use<> {
    // Constant subscripts in front of those that move pick from one record.
    let moving = access.subscripts.iter().position(|index| index.as_int().is_none()).unwrap_or(0);
    let without_offset = |index| {
        let mut poly = Poly::of(index);
        if !poly.terms().is_empty() {
            poly.constant = 0;
        }
        poly
    };
    (access.object(), access.subscripts[moving..].iter().map(without_offset).collect::<Vec<_>>())
}

/// Roughly how many bytes the nest touches, as an expression that can be evaluated in front of it.
pub fn footprint(nest: &[Stmt], facts: &Facts) -> Expr {
    let (effects, mut sizes) = (Effects::of(nest), Vec::new());
    for site in sites_in(nest).iter().filter(|site| !site.loops.is_empty()) {
        let moving = site.loops.iter().filter(|around| site.access.moves_with(around.counter));
        // A row of a triangle is taken halfway along the loops around it.
        let halfway =
            |length: Expr, around: &&Loop| length.with_value(around.counter, &((&around.start + &around.end) / 2));
        let lengths = moving.map(|inner| site.loops.iter().rev().fold(length(inner), halfway));
        let lengths = lengths.filter(|length| !can_trap(length) && !effects.changes(length, facts));
        let bytes = lengths.fold(Expr::index(1), |product, length| product * length) * site.access.view.element_bytes;
        let slice = site.access.subscripts.last().filter(|index| !effects.changes(index, facts));
        let part = (site.access.object(), slice, bytes);
        if !sizes.contains(&part) {
            sizes.push(part);
        }
    }
    sizes.into_iter().fold(Expr::index(0), |total, (.., bytes)| total + bytes)
}

/// Whether the whole array is known to be so small that it stays in the first cache.
fn is_buffer(access: &Access) -> bool {
    let mut extents = access.view.dims.iter().map(|dim| dim.extent.as_ref()?.as_int().filter(|extent| *extent > 1));
    extents
        .try_fold(access.view.element_bytes, |bytes, extent| bytes.checked_mul(extent?))
        .is_some_and(|bytes| bytes <= BUFFER_BYTES)
}

/// For a nest as it is before its loops are blocked.
pub fn memory_cycles(nest: &[Stmt], blocking: &Blocking, machine: &Machine, trips: &Trips) -> f64 {
    let (mut sites, mut seen) = (sites_in(nest), FxHashSet::default());
    // Where an index array leads is the same for every plan.
    let is_indirect = |site: &Site| {
        site.access.subscripts.first().is_some_and(|index| index.any(&mut |part| part.as_load().is_some()))
    };
    sites.retain(|site| !is_buffer(site.access) && !is_indirect(site));
    let is_new = |site: &&Site| {
        seen.insert((stream(site.access), site.writes, site.loops.first().map(|outer| outer.counter), site.loops.len()))
    };
    let level = |site: &Site, around: &Loop| {
        let length = trips.length(around);
        Level {
            length,
            block: blocking.get(&around.counter).map_or(1.0, |block| block.min(length)),
            motion: motion(site.access, around.counter),
        }
    };
    let cycles = |site: &Site| {
        // A loop over strips is counted with the loop inside it that starts at its counter.
        let is_strips = |around: &Loop| {
            site.loops.iter().any(|inner| inner.start.as_var() == Some(around.counter)) && !has_unit_step(around)
        };
        let strips = site.loops.iter().find(|around| is_strips(around));
        let whole = |around: &&Loop| Level {
            length: strips
                .filter(|strips| around.start.as_var() == Some(strips.counter))
                .map_or(trips.length(around), |strips| trips.length(strips)),
            ..level(site, around)
        };
        let levels: Vec<_> = site.loops.iter().filter(|around| !is_strips(around)).map(whole).collect();
        let stream = Stream { levels, element: site.access.view.element_bytes.min(LINE_BYTES as i64) as f64 };
        let far = stream.traffic(machine.second_cache_bytes * CACHE_SHARE);
        stream.traffic(machine.first_cache_bytes * CACHE_SHARE) / NEAR_BYTES_PER_CYCLE
            + far / FAR_BYTES_PER_CYCLE
            + far * stream.hops_per_byte() * HOP_CYCLES
    };
    sites.iter().filter(is_new).map(cycles).sum()
}

struct Stream {
    /// Outermost first.
    levels: Vec<Level>,
    element: f64,
}

impl Stream {
    /// The length of a row and the number of rows that are touched while the loops from `depth` inwards run once.
    fn footprint(&self, depth: usize) -> (f64, f64) {
        self.levels.iter().enumerate().fold((self.element, 1.0), |(row, rows), (position, level)| {
            let extent = if position < depth { level.block } else { level.length };
            match level.motion {
                Motion::Still => (row, rows),
                Motion::Along(bytes) => (row + bytes * (extent - 1.0), rows),
                Motion::Across => (row, rows * extent),
            }
        })
    }

    fn bytes(&self, depth: usize) -> f64 {
        let (row, rows) = self.footprint(depth);
        (row + LINE_BYTES - self.element) * rows
    }

    /// The bytes that are brought into a cache of this size. A loop finds again what one of its iterations can keep there.
    fn traffic(&self, capacity: f64) -> f64 {
        let depth = (0..self.levels.len()).find(|depth| self.bytes(depth + 1) <= capacity).unwrap_or(self.levels.len());
        self.bytes(depth)
            * self.levels[..depth].iter().map(|level| (level.length / level.block).ceil()).product::<f64>()
    }

    /// How often the stream jumps to a row that the hardware is not following.
    fn hops_per_byte(&self) -> f64 {
        let Some(depth) = self.levels.iter().rposition(|level| matches!(level.motion, Motion::Along(_))) else {
            return 1.0 / LINE_BYTES;
        };
        let (row, rows) = self.footprint(depth + 1);
        if rows > TRACKED_ROWS && self.levels[depth].block < self.levels[depth].length {
            1.0 / row.max(LINE_BYTES)
        } else {
            0.0
        }
    }
}
