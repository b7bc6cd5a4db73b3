//! Old code walks a whole matrix as `a(i,1)`, for `i` up to `n*m`. Such a subscript runs on through the next
//! dimensions, so comparing subscripts one by one would miss what it touches.

use std::ops::Range;

use fhoist_dialects::loops::Access;

use crate::analysis::poly::Poly;
use crate::analysis::sites::Site;

/// A subscript that seems to pass its bound by no more than this is taken to be kept inside by a test.
const MAX_HALO: i64 = 4;

/// The dimensions in which the subscripts of `runner` do not say whether it meets `other`, which has the same view.
pub fn blurred(runner: &Site, other: &Site) -> Range<usize> {
    let rank = runner.access.subscripts.len();
    // Only arrays that were declared with their extents are known to have no gaps.
    if rank < 2 || runner.access.view.dims[0].stride.as_int().is_none() {
        return 0..0;
    }
    for dim in 0..rank - 1 {
        let is_in_same_column = |next: usize| {
            let subscript = &runner.access.subscripts[next];
            subscript.as_int().is_some() && *subscript == other.access.subscripts[next]
        };
        if !(dim + 1..rank).all(is_in_same_column) && room(runner, dim).is_some_and(|room| room < -MAX_HALO) {
            return dim..rank;
        }
        let end = (dim + 1..rank).find(|&next| !is_at_lower_bound(runner.access, next)).unwrap_or(rank);
        let differs = (dim + 1..end).any(|next| !is_at_lower_bound(other.access, next));
        if differs && may_overrun(runner, other, dim) {
            return dim..end;
        }
    }
    0..0
}

fn is_at_lower_bound(access: &Access, dim: usize) -> bool {
    let subscript = access.subscripts[dim].as_int();
    subscript.is_some() && subscript == access.view.dims[dim].lower.as_int()
}

/// An access that walks the same range in another column shows that the range is in bounds.
fn may_overrun(runner: &Site, other: &Site, dim: usize) -> bool {
    let subscript = &runner.access.subscripts[dim];
    let is_fixed = !subscript.any(&mut |part| part.as_var().is_some() || part.as_load().is_some());
    if is_fixed || runner.loops.is_empty() {
        return false;
    }
    let (reach, is_inside) = (furthest(runner, dim), room(runner, dim).is_some_and(|room| room >= 0));
    let is_walked = |site: &Site| {
        let subscript = &site.access.subscripts[dim];
        site.loops.iter().any(|around| subscript.mentions(around.counter))
    };
    let is_alike = is_walked(runner) == is_walked(other) && (furthest(other, dim) - &reach).as_constant().is_some();
    !is_inside && !is_alike
}

/// How far the subscript stays below its upper bound, if that is a constant.
fn room(site: &Site, dim: usize) -> Option<i64> {
    let bounds = &site.access.view.dims[dim];
    let upper = bounds.lower.as_int()?.checked_add(bounds.extent.as_ref()?.as_int()? - 1)?;
    upper.checked_sub(furthest(site, dim).as_constant()?)
}

/// The greatest value of a subscript, as far as it is linear in the counters.
fn furthest(site: &Site, dim: usize) -> Poly {
    let mut value = Poly::of(&site.access.subscripts[dim]);
    for around in site.loops.iter().rev() {
        if let Some((factor, rest)) = value.linear_in(around.counter) {
            let bound = if factor < 0 { &around.start } else { &around.end };
            value = rest + &(Poly::of(bound) * &factor.into());
        }
    }
    value
}
