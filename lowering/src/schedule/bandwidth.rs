//! The plan for a nest whose data comes from far away, and which therefore waits for memory.

use super::plan::{Alignment, Plan};
use super::tuner::{Scored, Tuner};
use crate::analysis::sites::stores_once;
use crate::cost::{LINE_BYTES, walks_rows};
use crate::transform::context::Context;
use crate::transform::tune::stream;

/// The share of the time of its cache misses below which a nest's arithmetic is taken to be hidden.
const HIDDEN: f64 = 0.7;
/// The same, for a change that also makes the misses cheaper.
const NEARLY_HIDDEN: f64 = 1.3;
/// How much faster memory is for a nest that streams its results (`heat7`).
const STREAMED_GAIN: f64 = 1.5;

/// The plan, and the bytes of data beyond which it is used.
pub struct Large {
    pub plan: Plan,
    pub beyond: f64,
}

impl Tuner<'_> {
    /// The plan without what only speeds up arithmetic that memory hides anyway.
    pub fn for_large_data(&self, mut cached: Plan, cx: &mut Context) -> Large {
        cached.vectors.values_mut().for_each(|shape| shape.is_large = true);
        let mut vectors = cached.vectors.keys().filter_map(|counter| self.find(*counter));
        let is_sweep = !cached.vectors.is_empty()
            && vectors.all(|inner| walks_rows(inner.counter, &inner.body))
            && stores_once(&self.nest, &cx.facts);
        if !is_sweep {
            return Large { plan: cached, beyond: cx.machine.second_cache_bytes };
        }
        let plan = self.without_jams(&cached, cx).unwrap_or_else(|| cached.clone());
        let rows = self.streamed_rows(&plan, cx);
        let mut plan = self.with_width_for_memory(&plan, rows, cx).unwrap_or(plan);
        plan.vectors.values_mut().for_each(|shape| shape.fills_lines = rows > 0);
        plan.alignment = if plan.jams.is_empty() { Alignment::EachRow } else { Alignment::None };
        // The last cache is too fast to hide what only memory does.
        let is_for_memory = plan.blocking() != cached.blocking() && self.if_hidden(plan.clone(), HIDDEN, cx).is_none();
        Large { plan, beyond: if is_for_memory { cx.machine.last_cache_bytes } else { cx.machine.second_cache_bytes } }
    }

    /// Prefetchers follow plain rows best, and only those stream.
    fn without_jams(&self, plan: &Plan, cx: &mut Context) -> Option<Plan> {
        let unjammed = Plan { jams: Default::default(), ..plan.clone() };
        let (share, gain) =
            if self.streamed_rows(&unjammed, cx) > 0 { (NEARLY_HIDDEN, STREAMED_GAIN) } else { (HIDDEN, 1.0) };
        let (with, without) = (self.score(plan.clone(), cx)?, self.if_hidden(unjammed, share, cx)?);
        (without.memory <= gain * with.memory).then_some(without.plan)
    }

    /// 256-bit accesses miss less slowly than wider ones (Zen 5: twice as fast on `periodic_laplace`), but many rows
    /// stream only a whole line at a time.
    fn with_width_for_memory(&self, plan: &Plan, streamed_rows: usize, cx: &mut Context) -> Option<Plan> {
        let registers_in_line = (LINE_BYTES / cx.machine.vector_bytes) as u16;
        let scored = if streamed_rows > stream::MAX_HALF_LINE_ROWS {
            self.score(self.resized(plan, |own, register| own.max(register * registers_in_line)), cx)
        } else {
            let halved =
                |own, register| if own == register && own > 4 && registers_in_line == 1 { own / 2 } else { own };
            self.if_hidden(self.resized(plan, halved), NEARLY_HIDDEN, cx)
        };
        scored.map(|scored| scored.plan)
    }

    fn streamed_rows(&self, plan: &Plan, cx: &Context) -> usize {
        stream::outputs(&self.nest, &plan.blocking(), cx).map_or(0, |outputs| outputs.rows)
    }

    fn if_hidden(&self, plan: Plan, share: f64, cx: &mut Context) -> Option<Scored> {
        self.score(plan, cx).filter(|scored| scored.compute < share * scored.memory)
    }
}
