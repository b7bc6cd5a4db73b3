//! The plans that come close to the best estimate, between which a run can decide.

use fhoist_dialects::loops::Finalist;

use super::plan::Plan;
use super::tuner::{Scored, Tuner};
use crate::transform::context::Context;

/// The estimates err by less than this factor.
const CLOSE: f64 = 1.6;

/// A plan, and the position of the order that it is for.
pub type Entry = (usize, Scored);

/// The finalist of this kind, unless there is none that is close. `others` are the plans that lost to `best`.
pub fn pick(kind: Finalist, best: &Entry, others: Vec<Entry>, tuners: &[Tuner], cx: &mut Context) -> Option<Entry> {
    let (position, Scored { plan, cycles, .. }) = best;
    let mut changed = |plan| Some((*position, tuners[*position].score(plan, cx)?));
    let differs = |(order, other): &Entry| (order, &other.plan) != (position, plan);
    let found = match kind {
        Finalist::Best => None,
        Finalist::Second => others.into_iter().filter(differs).min_by(|a, b| a.1.cycles.total_cmp(&b.1.cycles)),
        Finalist::Unjammed => changed(Plan { jams: Default::default(), ..plan.clone() }),
        Finalist::Narrower => changed(tuners[*position].resized(plan, |own, _| (own / 2).max(2))),
    };
    found.filter(differs).filter(|(_, other)| other.cycles <= CLOSE * cycles)
}
