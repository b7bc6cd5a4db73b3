//! What is to be done to the loops of a nest whose order is settled, and the doing of it.

use std::collections::BTreeMap;

use fhoist_dialects::loops::{Loop, Scalar, Stmt, VarId, visit_stmts_mut};
use fhoist_frontend::Span;

use crate::Pass;
use crate::analysis::effects::assigned_in;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::{has_jump, has_loop, length, loops_in};
use crate::cost::{Blocking, walks_rows};
use crate::transform::context::{Context, Detail, Order};
use crate::transform::edit::branch;
use crate::transform::prepare::hoist;
use crate::transform::reshape::jam::Corners;
use crate::transform::reshape::{jam, skew};
use crate::transform::tune::align::Goal;
use crate::transform::tune::{align, carry, interleave, reuse};
use crate::transform::vectorize::revisit::revisited;
use crate::transform::vectorize::{Shape, describe, lane_arrays, vectorize};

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

impl Jam {
    pub fn pass(self) -> Pass {
        if self.is_skewed { Pass::Skew } else { Pass::Jam }
    }

    pub fn apply(
        self,
        outer: &Loop,
        live_after: &Vars,
        detail: Detail,
        span: Span,
        cx: &mut Context,
    ) -> Result<(Vec<Stmt>, Corners), Obstacle> {
        match self.is_skewed {
            true => Ok((skew::skew(outer, self.factor, live_after, detail, span, cx)?, Corners::default())),
            false => jam::jam(outer, self.factor, live_after, detail, span, cx),
        }
    }
}

/// What a plan makes of a nest.
pub struct Applied {
    pub code: Vec<Stmt>,
    /// Whether every step was legal. One that is not is left out.
    pub is_legal: bool,
    /// Whether some row starts with iterations that align it.
    is_aligned: bool,
    corners: Corners,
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
        let Applied { code, is_aligned, .. } = self.apply(nest, live_after, Detail::Full, cx);
        let [_, .., row] = loops_in(nest)[..] else { return code };
        let Some(shape) = self.vectors.get(&row.counter).filter(|_| is_aligned) else { return code };
        let unaligned = Self { alignment: Alignment::None, ..self.clone() };
        let short = cx.quietly(|cx| unaligned.apply(nest, live_after, Detail::Full, cx).code).0;
        branch(align::is_long(row, shape.lanes.count.into()), code, short, nest[0].span)
    }

    pub fn apply(&self, nest: &[Stmt], live_after: &Vars, detail: Detail, cx: &mut Context) -> Applied {
        let mut applied = Applied { code: Vec::new(), is_legal: true, is_aligned: false, corners: Corners::default() };
        let mut block = nest.to_vec();
        if !self.jams.is_empty() {
            for outer in loops_in(nest).into_iter().filter(|outer| self.vectors.contains_key(&outer.counter)) {
                let arrays = lane_arrays(outer, cx);
                cx.nest.refilled.extend(arrays.into_iter().map(|object| (outer.counter, object)));
            }
            self.jam_all(&mut block, live_after, detail, &mut applied, cx);
            if cx.enables(Pass::Reuse) {
                reuse::in_nest(&mut block, cx);
            }
        }
        if detail == Detail::Full && !has_jump(nest) && cx.enables(Pass::Hoist) {
            hoist::elements(&mut block, cx);
        }
        self.vectorize_all(&mut block, nest, live_after, detail, &mut applied, cx);
        cx.nest.refilled.clear();
        if detail == Detail::Full && !self.jams.is_empty() && !self.vectors.is_empty() && cx.enables(Pass::Interleave) {
            interleave::in_block(&mut block, cx);
        }
        Applied { code: block, ..applied }
    }

    /// `block` is what the jams have made of `nest`.
    fn vectorize_all(
        &self,
        block: &mut Vec<Stmt>,
        nest: &[Stmt],
        live_after: &Vars,
        detail: Detail,
        applied: &mut Applied,
        cx: &mut Context,
    ) {
        let (is_plain, assigned, in_vectors) = (!has_jump(nest), assigned_in(nest), self.loops_in_vectors(nest));
        let revisited = if detail == Detail::Full { revisited(block) } else { Vars::default() };
        cx.rewrite_loops(block, live_after, Order::InnerFirst, &mut |cx, inner, span, live_after| {
            if let Some(shape) = self.corner_shape(inner, &applied.corners, cx) {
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
            applied.is_aligned |= head.is_some();
            let Ok(vectors) = vectorize(rest.as_ref().unwrap_or(inner), shape, live_after, detail, span, cx) else {
                applied.is_legal = false;
                return None;
            };
            if detail == Detail::Full {
                cx.applied(Pass::Vectorize, span, describe(inner, shape.lanes));
            }
            Some([head.unwrap_or_default(), vectors].concat())
        });
    }

    /// For a short nest that a jam has cut off a triangle, if the rest of the triangle runs in vectors.
    fn corner_shape(&self, inner: &Loop, corners: &Corners, cx: &Context) -> Option<Shape> {
        let whole =
            self.vectors.get(corners.get(&inner.counter)?).filter(|_| walks_rows(inner.counter, &inner.body))?;
        let lanes = whole.lanes.min(cx.machine.lanes(Scalar::F64));
        Some(Shape { is_short: true, is_large: whole.is_large, ..Shape::of(lanes) })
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
    fn jam_all(
        &self,
        block: &mut Vec<Stmt>,
        live_after: &Vars,
        detail: Detail,
        applied: &mut Applied,
        cx: &mut Context,
    ) {
        cx.rewrite_loops(block, live_after, Order::OuterFirst, &mut |cx, outer, span, live_after| {
            let jam @ Jam { factor, is_skewed } = *self.jams.get(&outer.counter)?;
            let Ok((mut jammed, corners)) = jam.apply(outer, live_after, detail, span, cx) else {
                applied.is_legal = false;
                return None;
            };
            applied.corners.extend(corners);
            let lag = if is_skewed { ", each a little behind the one before" } else { "" };
            let what = if has_loop(&outer.body) { "go through the loops inside it" } else { "are written out" };
            cx.applied(jam.pass(), span, format!("{factor} iterations at a time {what}{lag}"));
            visit_stmts_mut(&mut jammed[1..], &mut |stmt| {
                stmt.as_loop_mut().into_iter().for_each(|left| left.hints.scheduled |= cx.nest.budget.is_frugal)
            });
            let groups = &mut jammed[0];
            let inside = cx.liveness.at_end_of_blocks(groups, live_after);
            groups.blocks_mut().for_each(|body| self.jam_all(body, &inside, detail, applied, cx));
            Some(jammed)
        });
    }
}

/// A boundary case, or what a jam leaves over and has marked as final, runs too rarely to deserve wide passes.
fn for_its_use(shape: Shape, inner: &Loop, cx: &Context) -> Shape {
    let at_most = |element| shape.lanes.min(cx.machine.lanes(element));
    if shape.is_compact || inner.hints.is_cold {
        Shape { lanes: at_most(Scalar::F32), is_compact: true, ..shape }
    } else if inner.hints.scheduled && cx.nest.budget.is_frugal {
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
