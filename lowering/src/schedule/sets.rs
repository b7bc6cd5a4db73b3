//! A second plan for a nest with a lane for each column, for when the columns are a power of two apart.
//!
//! The elements that the lanes use together then fall in one set of the cache. Once they outnumber its ways, each
//! store evicts a line that the next needs.

use fhoist_dialects::loops::{Comparison, Expr, Loop};
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::tuner::{Scored, Tuner};
use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::place::address;
use crate::analysis::poly::Poly;
use crate::analysis::shape::has_loop;
use crate::analysis::sites::{Site, sites_in_loop};
use crate::cost::stream;
use crate::transform::context::Context;

/// Addresses this far apart share a set of the first cache.
const WAY_BYTES: i64 = 4096;
/// With more lines than this in a set, lanes lose to scalar code (Zen 5, `cable_recurrence`).
const MAX_LINES_IN_SET: i64 = 24;
/// Lanes that gain more than this factor still win.
const MAX_SLOWDOWN: f64 = 3.0;

pub struct Crowded {
    pub condition: Expr,
    pub plan: Plan,
}

impl Tuner<'_> {
    pub fn for_crowded_sets(&self, best: &Scored, cx: &mut Context) -> Option<Crowded> {
        cx.require(Pass::Version).ok()?;
        let (counter, condition) = best.plan.vectors.iter().find_map(|(&counter, shape)| {
            let outer = self.find(counter).filter(|outer| has_loop(&outer.body))?;
            Some((counter, self.crowds(outer, shape.lanes.count.into(), cx)?))
        })?;
        let mut plain = Plan { vectors: best.plan.vectors.clone(), ..Plan::default() };
        plain.vectors.remove(&counter);
        let rival = self.with_jams(self.score(plain, cx)?, cx);
        (rival.cycles < MAX_SLOWDOWN * best.cycles).then_some(Crowded { condition, plan: rival.plan })
    }

    /// The condition that the lanes of this loop crowd a set.
    fn crowds(&self, outer: &Loop, lanes: i64, cx: &Context) -> Option<Expr> {
        let (sites, effects) = (sites_in_loop(outer), Effects::of(&self.nest));
        let walks_column = |site: &&Site| {
            let first = site.access.subscripts.first();
            site.access.moves_with(outer.counter)
                && first.is_some_and(|first| site.loops[1..].iter().any(|inner| first.mentions(inner.counter)))
        };
        let columns: Vec<_> = sites.iter().filter(walks_column).collect();
        let lines = lanes * columns.iter().map(|site| stream(site.access)).collect::<FxHashSet<_>>().len() as i64;
        let store = columns.iter().find(|site| site.writes && lines > MAX_LINES_IN_SET)?;
        let distance = Poly::of(&address(store.access)).split(outer.counter)?.0.to_expr();
        if can_trap(&distance) || effects.changes(&distance, &cx.facts) {
            return None;
        }
        // Halving the distance doubles the sets that the lanes spread over.
        let period = ((WAY_BYTES * MAX_LINES_IN_SET / lines) as u64).next_power_of_two() as i64;
        let condition = distance.and(&Expr::index(period - 1)).compare(Comparison::Eq, &Expr::index(0));
        (condition.as_int() != Some(0)).then_some(condition)
    }
}
