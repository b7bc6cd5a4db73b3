//! The entry and the back edge of a counted loop.
//!
//! The test for the end never uses a value beyond it, so a loop may run up to the largest integer.

use fhoist_dialects::fir::{Arithmetic, LoopFacts, LoopMetadata, Overflow, RealFlags, Value};
use fhoist_dialects::loops::{Comparison, Hints, Loop, Scalar};

use super::Unit;
use super::graph::NodeId;
use super::procedure::Emitter;
use crate::Pass;

#[derive(Clone, Copy)]
pub(super) struct OpenLoop<'c> {
    step: Value<'c>,
    repeats: Repeats<'c>,
    pub metadata: LoopMetadata<'c>,
}

#[derive(Clone, Copy)]
enum Repeats<'c> {
    /// Until the counter has this value. LLVM does best with an equality.
    Until(Value<'c>),
    /// While the counter is less than this, which takes no division by the step.
    Below(Value<'c>),
    /// While the count of further iterations is not zero, as in flang.
    Counted,
}

/// The types of what a loop carries: its counter and, if that is not promoted, the count of further iterations.
pub(super) fn loop_state(unit: &Unit, inner: &Loop) -> Vec<Scalar> {
    let narrow = inner.hints.source_type.filter(|_| !unit.options.enables(Pass::Promote));
    narrow.into_iter().chain([Scalar::I64]).collect()
}

impl Emitter<'_, '_> {
    pub(super) fn enter(&mut self, inner: &Loop, successors: &[NodeId]) {
        let builder = self.builder;
        let [start, end, step] = [&inner.start, &inner.end, &inner.step].map(|bound| self.exact(bound));
        let further = || builder.wrapping(Arithmetic::UnsignedDiv, builder.wrapping(Arithmetic::Sub, end, start), step);
        let types = loop_state(self.unit, inner);
        let narrowed = |value| builder.resize(value, types[0], Overflow::Wraps);
        let mut state = vec![narrowed(start)];
        // Dividing by the length of a scalable vector is a shift.
        let is_fixed = !inner.step.any(&mut |part| part.as_var().is_some() || part.as_load().is_some());
        let repeats = match inner.step.as_int() {
            _ if types.len() > 1 => {
                state.push(further());
                Repeats::Counted
            }
            Some(1) => Repeats::Until(end),
            _ if is_fixed => Repeats::Until(builder.wrapping(
                Arithmetic::Add,
                start,
                builder.wrapping(Arithmetic::Mul, further(), step),
            )),
            _ => {
                let gap = builder.wrapping(Arithmetic::Sub, step, builder.index(1));
                Repeats::Below(builder.intrinsic("llvm.ssub.sat", &[end, gap], Scalar::I64.into(), RealFlags::Strict))
            }
        };
        let Hints { scheduled, scalar, unrolled, parallel, .. } = inner.hints;
        let metadata = builder.loop_metadata(LoopFacts { scheduled, scalar, unrolled, parallel });
        self.loops.insert(successors[0], OpenLoop { step: narrowed(step), repeats, metadata });
        self.branch(builder.compare(Comparison::Le, start, end, RealFlags::Strict), successors, &state, None);
    }

    pub(super) fn repeat(&self, successors: &[NodeId]) {
        let (builder, carried) = (self.builder, &self.blocks[successors[0]].1);
        let OpenLoop { step, repeats, metadata } = self.loops[&successors[0]];
        let mut state = vec![builder.integer(Arithmetic::Add, carried[0], step, Overflow::Never)];
        let (comparison, now, limit) = match repeats {
            Repeats::Until(last) => (Comparison::Ne, carried[0], last),
            Repeats::Below(limit) => (Comparison::Lt, carried[0], limit),
            Repeats::Counted => {
                state.push(builder.wrapping(Arithmetic::Sub, carried[1], builder.index(1)));
                (Comparison::Ne, carried[1], builder.index(0))
            }
        };
        self.branch(builder.compare(comparison, now, limit, RealFlags::Strict), successors, &state, Some(metadata));
    }
}
