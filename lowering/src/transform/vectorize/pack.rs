//! Copies the vectors that an inner loop reads in every iteration of the loop around it into a buffer, once, where
//! they lie aligned and in the order of use.
//!
//! ```text
//! do j                                 do l; panel(:,l) = a(l, i:i+7)
//!   do l; s = s + a(l, i:i+7)*…   =>   do j; do l; s = s + panel(:,l)*…
//! ```

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, Loop, Op, Stmt, StmtKind, View, replace_exprs};
use fhoist_frontend::Span;

use super::lane_count;
use crate::Pass;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{has_loop, has_unit_step, length, runs};
use crate::transform::context::Context;
use crate::transform::edit::when;

/// A vector to be read from a buffer, over the range of one inner loop.
struct Panel {
    over: Loop,
    entered: Expr,
    vector: Expr,
    slot: Access,
}

/// Packs for the first loops in `block`, which is the body of a vectorized loop. The buffers are reserved in it too.
pub fn pack(block: &mut Vec<Stmt>, span: Span, cx: &mut Context) {
    // The loop that was unrolled and its remainder come one after the other, and share their buffers.
    let Some(first) = block.iter().position(|stmt| stmt.as_loop().is_some()) else { return };
    let count = block[first..].iter().take_while(|stmt| stmt.as_loop().is_some()).count();
    let effects = Effects::of(&block[first..first + count]);
    let mut packer = Packer { effects, panels: Vec::new(), reserves: Vec::new(), span, cx };
    for outer in block[first..first + count].iter_mut().filter_map(Stmt::as_loop_mut) {
        let entered = runs(outer);
        if packer.is_fixed(&entered) {
            packer.search(&mut outer.body, &entered);
        }
    }
    let fills: Vec<_> =
        packer.reserves.into_iter().chain(packer.panels.into_iter().flat_map(|panel| panel.fill(span))).collect();
    if !fills.is_empty() {
        cx.applied(Pass::Pack, span, "the operands that its inner loops read again and again are copied into a buffer");
    }
    block.splice(first..first, fills);
}

impl Panel {
    fn fill(self, span: Span) -> Vec<Stmt> {
        let mut fill = Loop { body: vec![StmtKind::Store(self.slot, self.vector).at(span)], ..self.over };
        fill.hints.scheduled = true;
        when(self.entered, vec![fill.at(span)], span)
    }
}

/// Whether each iteration reads another row or column, so that a buffer for them is no larger than the array.
fn walks_matrix(access: &Access, inner: &Loop) -> bool {
    let walks = |subscript: &Expr| Poly::of(subscript).linear_in(inner.counter).is_some_and(|(factor, _)| factor != 0);
    access.subscripts.len() > 1 && access.subscripts.iter().any(walks)
}

struct Packer<'a, 'b> {
    effects: Effects,
    panels: Vec<Panel>,
    reserves: Vec<Stmt>,
    span: Span,
    cx: &'a mut Context<'b>,
}

impl Packer<'_, '_> {
    fn is_fixed(&self, expr: &Expr) -> bool {
        !can_trap(expr) && !self.effects.changes(expr, &self.cx.facts)
    }

    /// `entered` is the condition under which the block runs at least once.
    fn search(&mut self, block: &mut [Stmt], entered: &Expr) {
        for stmt in block {
            match &mut stmt.kind {
                StmtKind::If { condition, then, .. } if self.is_fixed(condition) => {
                    self.search(then, &entered.and(condition))
                }
                StmtKind::Loop(inner)
                    if has_unit_step(inner) && !has_loop(&inner.body) && self.is_fixed(&runs(inner)) =>
                {
                    self.redirect(inner, entered)
                }
                _ => {}
            }
        }
    }

    fn redirect(&mut self, inner: &mut Loop, entered: &Expr) {
        let header = Loop::new(inner.counter, inner.start.clone(), inner.end.clone(), Vec::new());
        for stmt in inner.body.iter_mut().filter(|stmt| stmt.blocks().next().is_none()) {
            replace_exprs(std::slice::from_mut(stmt), &mut |part| {
                self.is_reread(part, &header).then(|| Expr::load(self.slot(part, &header, entered)))
            });
        }
    }

    /// Whether the expression fetches a vector that depends on the inner counter and on nothing else that changes.
    fn is_reread(&self, expr: &Expr, inner: &Loop) -> bool {
        let fetches = expr.as_load().is_some()
            || matches!(
                expr.as_op(),
                Some((Op::Concat | Op::Shuffle(_) | Op::Even | Op::Odd | Op::Reverse | Op::Select, _))
            );
        let changes =
            |part: &Expr| part.as_var() != Some(inner.counter) && self.effects.changes_node(part, &self.cx.facts);
        fetches
            && expr.ty().is_vector()
            && expr.scalar().is_real()
            && expr.any(&mut |part| part.as_load().is_some_and(|load| walks_matrix(load, inner)))
            && !expr.any(&mut |part| changes(part))
    }

    fn slot(&mut self, vector: &Expr, inner: &Loop, entered: &Expr) -> Access {
        if let Some(panel) = self.panels.iter_mut().find(|panel| panel.over == *inner && panel.vector == *vector) {
            panel.entered = panel.entered.or(entered);
            return panel.slot.clone();
        }
        let (lanes, bytes) = (lane_count(vector.ty().lanes), vector.scalar().bytes());
        let (object, reserve) = self.cx.new_scratch("panel", &lanes * bytes * length(inner), self.span);
        self.reserves.extend(reserve);
        let bounds = [(Expr::index(0), lanes), (inner.start.clone(), length(inner))];
        let view = Rc::new(View::packed(object, Expr::address(object), bytes, bounds));
        let slot = Access::new(view, vec![Expr::index(0), inner.index()], vector.ty());
        self.panels.push(Panel {
            over: inner.clone(),
            entered: entered.clone(),
            vector: vector.clone(),
            slot: slot.clone(),
        });
        slot
    }
}
