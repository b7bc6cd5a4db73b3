//! Which loops to jam or skew, and by how much.

use super::plan::{Jam, Plan};
use super::tuner::{Scored, Tuner};
use crate::Pass;

use crate::analysis::shape::{constant_length, has_jump, has_loop, loops_in};
use crate::transform::context::Context;
use fhoist_dialects::loops::Loop;

const JAM_FACTORS: [i64; 4] = [2, 4, 6, 8];

const MAX_JAMS: usize = 3;

impl Tuner<'_> {
    pub fn with_jams(&self, mut best: Scored, cx: &mut Context) -> Scored {
        // Unrolling a loop inside a vector lets each lane fetch a row at a time.
        let inside = best.plan.loops_in_vectors(&self.nest);
        let is_free = |outer: &&Loop| {
            (has_loop(&outer.body) || inside.contains(&outer.counter))
                && !has_jump(&self.nest)
                && !self.collapsed.contains(&outer.counter)
                && !best.plan.vectors.contains_key(&outer.counter)
        };
        let mut outers: Vec<_> = loops_in(&self.nest).into_iter().filter(is_free).collect();
        // Each round takes the one loop whose jam gains most.
        let (base, mut gaining) = (best.clone(), Vec::new());
        for _ in 0..MAX_JAMS {
            let mut tried: Vec<_> = outers
                .iter()
                .map(|&outer| (outer, self.with_jam(&best, outer, cx)))
                .filter(|(_, scored)| scored.cycles < best.cycles)
                .collect();
            tried.sort_by(|first, second| first.1.cycles.total_cmp(&second.1.cycles));
            let Some((winner, scored)) = tried.first() else { break };
            gaining.push(winner.counter);
            gaining.extend(tried.get(1).map(|(second, _)| second.counter));
            best = scored.clone();
            outers = tried[1..].iter().map(|(outer, _)| *outer).collect();
        }
        // One loop may have used up the room that two would use better.
        if let ([first, second, ..], 1) = (&gaining[..], best.plan.jams.len()) {
            let mut plan = Plan { vectors: best.plan.vectors.clone(), ..base.plan };
            plan.jams.extend(
                [(*first, 2), (*second, 4)].map(|(counter, factor)| (counter, Jam { factor, is_skewed: false })),
            );
            let both = self.is_small(&plan).then(|| self.score(plan, cx)).flatten();
            best = both.filter(|both| both.cycles < best.cycles).unwrap_or(best);
        }
        best
    }

    fn with_jam(&self, base: &Scored, outer: &Loop, cx: &mut Context) -> Scored {
        let mut best = base.clone();
        let is_scalar = has_loop(&outer.body)
            && !loops_in(&outer.body).iter().any(|inner| base.plan.vectors.contains_key(&inner.counter));
        let kinds = [(true, is_scalar && cx.enables(Pass::Skew)), (false, cx.enables(Pass::Jam))];
        for (is_skewed, _) in kinds.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            for factor in jam_factors(outer) {
                let mut plan = best.plan.clone();
                plan.jams.insert(outer.counter, Jam { factor, is_skewed });
                // The copies share the registers with the lanes.
                let narrower = Some(self.resized(&plan, |own, register| own.min(register).max(own / 2)))
                    .filter(|narrower| *narrower != plan);
                let has_gained = self.improve(&mut best, plan, cx);
                let has_gained = narrower.is_some_and(|narrower| self.improve(&mut best, narrower, cx)) || has_gained;
                // Rows that are transposed gain only from powers of two.
                if !has_gained && factor.count_ones() == 1 {
                    break;
                }
            }
            if best.cycles < base.cycles {
                break;
            }
        }
        best
    }
}

/// For a short loop of known length, only the factors that leave nothing over.
fn jam_factors(outer: &Loop) -> Vec<i64> {
    match constant_length(outer).filter(|&length| length <= 2 * JAM_FACTORS[JAM_FACTORS.len() - 1]) {
        Some(length) => (2..=length.min(10)).filter(|factor| length % factor == 0).collect(),
        None => JAM_FACTORS.to_vec(),
    }
}
