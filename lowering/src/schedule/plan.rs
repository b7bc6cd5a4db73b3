//! What is to be done to the loops of a nest whose order is settled, and the doing of it.

use std::collections::BTreeMap;

use fhoist_dialects::loops::{Loop, Scalar, Stmt, VarId, visit_stmts_mut};
use fhoist_frontend::Span;

use crate::analysis::effects::assigned_in;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{has_jump, has_loop, length, loops_in};
use crate::cost::{Blocking, walks_rows};
use crate::transform::align::Goal;
use crate::transform::context::{Context, Detail, Order};
use crate::transform::edit::branch;
use crate::transform::vectorize::revisit::revisited;
use crate::transform::vectorize::{Shape, describe, lane_arrays, vectorize};
use crate::transform::{align, carry, hoist, interleave, jam, reuse, skew};
use crate::{Outcome, Pass};

/// Loops are named by their counters, which the copies that jamming makes keep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub jams: BTreeMap<VarId, Jam>,
    pub vectors: BTreeMap<VarId, Shape>,
    pub alignment: Alignment,
}

/// Which rows get aligned vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alignment {
    #[default]
    None,
    /// For a nest that probably has only one.
    FirstRow,
    /// For large arrays.
    EachRow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jam {
    pub factor: i64,
    pub is_skewed: bool,
}

impl Plan {
    /// The counters of the loops that lie inside a vectorized one.
    pub fn loops_in_vectors(&self, nest: &[Stmt]) -> Vars {
        let vectors = loops_in(nest).into_iter().filter(|outer| self.vectors.contains_key(&outer.counter));
        vectors.flat_map(|outer| loops_in(&outer.body)).map(|inner| inner.counter).collect()
    }

    pub fn blocking(&self) -> Blocking {
        let jams = self.jams.iter().map(|(counter, jam)| (*counter, jam.factor as f64));
        jams.chain(self.vectors.iter().map(|(counter, shape)| (*counter, f64::from(shape.lanes.count)))).collect()
    }

    /// The code for the plan. Short rows get a copy that does not ask, row after row, whether to align them.
    pub fn realize(&self, nest: &[Stmt], live_after: &Vars, cx: &mut Context) -> Vec<Stmt> {
        let (code, remarks) = cx.quietly(|cx| self.apply(nest, live_after, Detail::Full, cx).0);
        let is_aligned = remarks.iter().any(|remark| remark.pass == Pass::Align && remark.outcome == Outcome::Applied);
        cx.remarks.extend(remarks);
        let [_, .., row] = loops_in(nest)[..] else { return code };
        let Some(shape) = self.vectors.get(&row.counter).filter(|_| is_aligned) else { return code };
        let unaligned = Self { alignment: Alignment::None, ..self.clone() };
        let short = cx.quietly(|cx| unaligned.apply(nest, live_after, Detail::Full, cx).0).0;
        branch(align::is_long(row, shape.lanes.count.into()), code, short, nest[0].span)
    }

    /// The transformed nest, and whether every step was legal. One that is not is left out.
    pub fn apply(&self, nest: &[Stmt], live_after: &Vars, detail: Detail, cx: &mut Context) -> (Vec<Stmt>, bool) {
        let (mut block, mut is_legal) = (nest.to_vec(), true);
        let is_plain = !has_jump(nest);
        let assigned = assigned_in(nest);
        let in_vectors = self.loops_in_vectors(nest);
        if !self.jams.is_empty() {
            for outer in loops_in(nest).into_iter().filter(|outer| self.vectors.contains_key(&outer.counter)) {
                let arrays = lane_arrays(outer, cx);
                cx.refilled.extend(arrays.into_iter().map(|object| (outer.counter, object)));
            }
            self.jam_all(&mut block, live_after, detail, &mut is_legal, cx);
            if cx.enables(Pass::Reuse) {
                reuse::in_nest(&mut block, cx);
            }
        }
        if detail == Detail::Full && is_plain && cx.enables(Pass::Hoist) {
            hoist::elements(&mut block, cx);
        }
        let revisited = if detail == Detail::Full { revisited(&block) } else { Vars::default() };
        cx.rewrite_loops(&mut block, live_after, Order::InnerFirst, &mut |cx, inner, span, live_after| {
            if let Some(shape) = self.corner_shape(inner, cx) {
                return vectorize(inner, shape, live_after, detail, span, cx).ok();
            }
            let Some(&shape) = self.vectors.get(&inner.counter) else {
                return (is_plain && !has_loop(&inner.body) && cx.enables(Pass::Reuse))
                    .then(|| shorten_recurrences(inner, !in_vectors.contains(&inner.counter), span, cx));
            };
            let has_fixed_length = !assigned.iter().any(|&var| length(inner).mentions(var));
            let is_revisited = revisited.contains(&inner.counter);
            let shape = Shape { is_revisited, has_fixed_length, ..for_its_use(shape, inner, cx) };
            let is_main = detail == Detail::Full && !inner.hints.scheduled && !shape.is_compact;
            let (head, rest) = is_main.then(|| self.aligned(inner, shape, nest, span, cx)).flatten().unzip();
            let vectorized = vectorize(rest.as_ref().unwrap_or(inner), shape, live_after, detail, span, cx).ok();
            is_legal &= vectorized.is_some();
            if vectorized.is_some() && detail == Detail::Full {
                cx.applied(Pass::Vectorize, span, describe(inner, shape.lanes));
            }
            Some([head.unwrap_or_default(), vectorized?].concat())
        });
        cx.refilled.clear();
        if detail == Detail::Full && !self.jams.is_empty() && !self.vectors.is_empty() && cx.enables(Pass::Interleave) {
            interleave::in_block(&mut block, cx);
        }
        (block, is_legal)
    }

    /// For a short nest that a jam has cut off a triangle, if the rest of the triangle runs in vectors.
    fn corner_shape(&self, inner: &Loop, cx: &Context) -> Option<Shape> {
        let whole =
            self.vectors.get(cx.ends.get(&inner.counter)?).filter(|_| walks_rows(inner.counter, &inner.body))?;
        Some(Shape { is_short: true, ..Shape::of(whole.lanes.min(cx.machine.lanes(Scalar::F64))) })
    }

    fn aligned(
        &self,
        inner: &Loop,
        shape: Shape,
        nest: &[Stmt],
        span: Span,
        cx: &mut Context,
    ) -> Option<(Vec<Stmt>, Loop)> {
        let goal = match self.alignment {
            Alignment::None => return None,
            Alignment::FirstRow => {
                Goal::Busiest(loops_in(nest).into_iter().filter(|around| around.counter != inner.counter).collect())
            }
            Alignment::EachRow => Goal::Store,
        };
        align::peel(inner, shape, &goal, span, cx)
    }

    /// Outer loops are jammed first, and the loops in what is left over after a jam are not jammed.
    fn jam_all(&self, block: &mut Vec<Stmt>, live_after: &Vars, detail: Detail, is_legal: &mut bool, cx: &mut Context) {
        cx.rewrite_loops(block, live_after, Order::OuterFirst, &mut |cx, outer, span, live_after| {
            let Jam { factor, is_skewed } = *self.jams.get(&outer.counter)?;
            let (pass, transform): (_, fn(&_, _, &_, _, _, &mut Context) -> _) =
                if is_skewed { (Pass::Skew, skew::skew) } else { (Pass::Jam, jam::jam) };
            let jammed = transform(outer, factor, live_after, detail, span, cx).ok();
            *is_legal &= jammed.is_some();
            let mut jammed = jammed?;
            let lag = if is_skewed { ", each a little behind the one before" } else { "" };
            let what = if has_loop(&outer.body) { "go through the loops inside it" } else { "are written out" };
            cx.applied(pass, span, format!("{factor} iterations at a time {what}{lag}"));
            visit_stmts_mut(&mut jammed[1..], &mut |stmt| {
                stmt.as_loop_mut().into_iter().for_each(|left| left.hints.scheduled |= cx.budget.is_frugal)
            });
            let groups = &mut jammed[0];
            let inside = cx.liveness.at_end_of_blocks(groups, live_after);
            groups.blocks_mut().for_each(|body| self.jam_all(body, &inside, detail, is_legal, cx));
            Some(jammed)
        });
    }
}

/// A boundary case, or what a jam leaves over and has marked as final, runs too rarely to deserve wide passes.
fn for_its_use(shape: Shape, inner: &Loop, cx: &Context) -> Shape {
    let at_most = |element| shape.lanes.min(cx.machine.lanes(element));
    if shape.is_compact || cx.cold.contains(&inner.counter) {
        Shape { lanes: at_most(Scalar::F32), is_compact: true, ..shape }
    } else if inner.hints.scheduled && cx.budget.is_frugal {
        Shape { lanes: at_most(Scalar::F64), ..shape }
    } else {
        shape
    }
}

fn shorten_recurrences(inner: &Loop, stays_scalar: bool, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let mut block = carry::forward_stores(inner, span, cx);
    if stays_scalar {
        visit_stmts_mut(&mut block, &mut |stmt| {
            stmt.as_loop_mut().into_iter().for_each(|inner| carry::unfuse(inner, cx))
        });
    }
    block
}
