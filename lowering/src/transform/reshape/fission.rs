//! Computes ahead, a strip at a time, the part of a serial loop that depends on no earlier iteration, so that this
//! part can be vectorized.
//!
//! ```text
//! do p = 1, n                            do first = 1, n, 128
//!   i = int(x(p)/h)               =>       do p = first, …; cell(p - first) = int(x(p)/h)
//!   count(i) = count(i) + 1                do p = first, …; i = cell(p - first); count(i) = count(i) + 1
//! ```
//!
//! Legal for values that every iteration computes, from memory that the loop does not write.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, Loop, Op, Scalar, Stmt, StmtKind, VarId, View, replace_exprs};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::effects::{Effects, assigned_in};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::scalars::Scalars;
use crate::analysis::shape::{has_loop, has_unit_step, operations};
use crate::transform::context::Context;
use crate::transform::edit::{over, rename};

/// Short enough for the buffers to stay in the first cache, and long enough for their stores to have landed.
const STRIP: i64 = 128;
/// For a loop with more stores than `FEW_STORES`, which needs as many buffers.
const SHORT_STRIP: i64 = 32;
const FEW_STORES: usize = 6;
/// In a shorter loop the second part waits for the stores of the first.
const LEAST_TRIPS: f64 = 32.0;
const MAX_BUFFERED_VALUES: i64 = 2048;

/// The loop must be free of jumps and calls.
pub fn split(original: &Loop, live_after: &Vars, span: Span, cx: &mut Context) -> Result<Stmt, Obstacle> {
    let effects = Effects::of(&original.body);
    if !has_unit_step(original) || effects.changes(&original.end, &cx.facts) {
        return Err(Obstacle::CHANGING_RANGE);
    } else if has_loop(&original.body) || cx.trips.length(original) < LEAST_TRIPS {
        return Err(Obstacle::NoGain);
    }
    let mut private = Scalars::of(original, live_after).private;
    let original = &with_values_apart(original, &mut private, cx);
    let effects = Effects::of(&original.body);
    let strip = if effects.stores.len() > FEW_STORES { SHORT_STRIP } else { STRIP };
    let strips = cx.copy_of(original.counter);
    let mut splitter = Splitter {
        original,
        effects,
        first: cx.read(strips),
        strip,
        ahead: Vec::new(),
        buffers: FxHashMap::default(),
        moved: Vars::default(),
        span,
        cx,
    };
    let mut rest = Vec::new();
    for (position, stmt) in original.body.iter().enumerate() {
        let others = [&original.body[..position], &original.body[position + 1..]];
        match &stmt.kind {
            StmtKind::Assign(var, value)
                if private.contains(var)
                    && value.scalar() != Scalar::Bool
                    && splitter.is_independent(value)
                    && others.iter().all(|block| !assigned_in(block).contains(var)) =>
            {
                splitter.effects.assigned.remove(var);
                splitter.moved.insert(*var);
                splitter.ahead.push(stmt.clone());
            }
            _ => rest.push(splitter.serial(stmt.clone(), true)),
        }
    }
    let Splitter { ahead, buffers, first, .. } = splitter;
    if buffers.is_empty() {
        return Err(Obstacle::Form("all its costly values depend on earlier iterations"));
    } else if buffers.len() as i64 * strip > MAX_BUFFERED_VALUES {
        return Err(Obstacle::TooLarge);
    }
    let last = original.end.min(&(&first + (strip - 1)));
    let mut body = [ahead, rest]
        .map(|body| Loop { hints: Default::default(), ..over(original, first.clone(), last.clone(), body) }.at(span));
    for part in &mut body {
        let counter = cx.copy_of(original.counter);
        cx.trips.set(counter, strip as f64);
        rename(std::slice::from_mut(part), &[(original.counter, counter)].into_iter().collect());
    }
    cx.applied(Pass::Fission, span, "what depends on no earlier iteration is computed ahead, in a loop of its own");
    let strips = Loop::new(strips, original.start.clone(), original.end.clone(), body.into());
    Ok(Loop { step: Expr::index(strip), ..strips }.at(span))
}

/// Gives a variable of its own to each value that a private variable takes in every iteration, but for the last.
fn with_values_apart(original: &Loop, private: &mut Vec<VarId>, cx: &mut Context) -> Loop {
    let mut body = original.body.clone();
    for position in 0..body.len() {
        let StmtKind::Assign(var, value) = body[position].kind.clone() else { continue };
        let assigns = |stmt: &Stmt| assigned_in(std::slice::from_ref(stmt)).contains(&var);
        let next = (position + 1..body.len()).find(|next| assigns(&body[*next]));
        let Some(next) = next.filter(|next| private.contains(&var) && matches!(body[*next].kind, StmtKind::Assign(..)))
        else {
            continue;
        };
        let own = cx.copy_of(var);
        private.push(own);
        body[position].kind = StmtKind::Assign(own, value);
        replace_exprs(&mut body[position + 1..=next], &mut |part| (part.as_var() == Some(var)).then(|| cx.read(own)));
    }
    Loop { body, ..original.clone() }
}

struct Splitter<'a, 'b> {
    original: &'a Loop,
    /// Those of the statements that stay serial.
    effects: Effects,
    /// The counter's first value in a strip.
    first: Expr,
    strip: i64,
    ahead: Vec<Stmt>,
    buffers: FxHashMap<Expr, Access>,
    /// The variables that only the first loop has.
    moved: Vars,
    span: Span,
    cx: &'a mut Context<'b>,
}

impl Splitter<'_, '_> {
    fn is_independent(&self, expr: &Expr) -> bool {
        !self.effects.changes(expr, &self.cx.facts)
    }

    /// The statement, reading from buffers. What only some iterations compute stays where it is.
    fn serial(&mut self, mut stmt: Stmt, is_certain: bool) -> Stmt {
        stmt.map_operands(&mut |operand| operand.replace(&mut |part| self.buffered(part, is_certain)));
        for block in stmt.blocks_mut() {
            *block = std::mem::take(block).into_iter().map(|inner| self.serial(inner, false)).collect();
        }
        stmt
    }

    fn buffered(&mut self, part: &Expr, is_certain: bool) -> Option<Expr> {
        let is_moved = |part: &Expr| part.as_var().is_some_and(|var| self.moved.contains(&var));
        let is_slow = |part: &Expr| matches!(part.as_op(), Some((Op::Div | Op::Sqrt | Op::Math(_), _)));
        let changes = part.any(&mut |inner| is_moved(inner) || inner.as_var() == Some(self.original.counter));
        let is_worth_a_buffer =
            part.scalar().is_real() && changes && (operations(part) >= 3 || part.any(&mut |inner| is_slow(inner)));
        if !(is_moved(part) || is_certain && is_worth_a_buffer && self.is_independent(part)) {
            return None;
        }
        if !self.buffers.contains_key(part) {
            let bytes = part.scalar().bytes();
            let (object, _) = self.cx.new_scratch("ahead", Expr::index(self.strip * bytes), self.span);
            let view = View::packed(object, Expr::address(object), bytes, [(Expr::index(0), Expr::index(self.strip))]);
            let slot = Access::new(Rc::new(view), vec![self.original.index() - &self.first], part.ty());
            self.ahead.push(StmtKind::Store(slot.clone(), part.clone()).at(self.span));
            self.buffers.insert(part.clone(), slot);
        }
        Some(Expr::load(self.buffers[part].clone()))
    }
}
