//! Sums of reals that keep their order. Their terms are computed in vectors, and added one after the other.
//!
//! Several such sums share a register, a lane for each: their terms are transposed, so that one addition serves all.

use fhoist_dialects::loops::{Access, Expr, Lanes, Op, Reduction, Scalar, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;

use super::legality::Legal;
use super::reduce::{fold, neutral};
use super::shuffle::{concat, interleave, lane, pick};
use super::sums::added_term;
use super::widen::{Widener, any_lane};
use crate::transform::context::Context;
use crate::transform::edit::{assign, when};

/// Sums that share a register.
pub(super) struct Bundle {
    totals: VarId,
    /// Each sum, with the vector that holds its terms in the current pass.
    members: Vec<(VarId, VarId)>,
}

impl Bundle {
    /// The bundles of a loop's sums, for passes of this many lanes.
    pub fn all(legal: &Legal, lanes: Lanes, cx: &mut Context) -> Vec<Self> {
        let mut bundles = Vec::new();
        for scalar in [Scalar::F32, Scalar::F64].into_iter().filter(|_| !lanes.scalable) {
            let sums: Vec<_> = legal.ordered_sums().filter(|&sum| cx.facts.locals[sum].ty.scalar == scalar).collect();
            let most = lanes.min(cx.machine.lanes(scalar)).count;
            for sums in sums.chunks(most.into()).filter(|sums| sums.len() > 1) {
                let totals = cx.new_var("totals", scalar.with(Lanes::fixed(sums.len().next_power_of_two() as u16)));
                let members = sums.iter().map(|&sum| (sum, cx.new_var("terms", scalar.with(lanes)))).collect();
                bundles.push(Self { totals, members });
            }
        }
        bundles
    }

    pub fn start(&self, span: Span, cx: &Context) -> Stmt {
        assign(self.totals, concat(self.padded(|(sum, _)| cx.read(*sum), cx)), span)
    }

    pub fn finish(&self, span: Span, cx: &Context) -> Vec<Stmt> {
        let own =
            |(position, (sum, _)): (usize, &(VarId, VarId))| assign(*sum, lane(&cx.read(self.totals), position), span);
        self.members.iter().enumerate().map(own).collect()
    }

    /// Wraps a pass, which may skip some of the sums, and adds its terms.
    pub fn around(&self, pass: Vec<Stmt>, span: Span, cx: &Context) -> Vec<Stmt> {
        let clear = |(_, terms): &(VarId, VarId)| assign(*terms, nothing(&cx.read(*terms)), span);
        let terms = self.padded(|(_, terms)| cx.read(*terms), cx);
        let (count, lanes) = (terms.len(), terms[0].ty().lanes);
        let width = usize::from(lanes.min(cx.machine.lanes(terms[0].scalar())).count);
        let mut additions = Vec::new();
        for first in (0..usize::from(lanes.count)).step_by(width) {
            let parts: Vec<_> =
                terms.iter().map(|terms| pick(std::slice::from_ref(terms), first..first + width)).collect();
            for piece in interleave(&parts) {
                let steps = (0..width).step_by(count).map(|at| pick(std::slice::from_ref(&piece), at..at + count));
                additions.extend(steps.map(|step| assign(self.totals, cx.read(self.totals) + step, span)));
            }
        }
        self.members.iter().map(clear).chain(pass).chain(additions).collect()
    }

    /// A value for each lane of the totals.
    fn padded(&self, value: impl Fn(&(VarId, VarId)) -> Expr, cx: &Context) -> Vec<Expr> {
        let mut values: Vec<_> = self.members.iter().map(value).collect();
        values.resize(cx.facts.locals[self.totals].ty.lanes.count.into(), nothing(&values[0]));
        values
    }
}

/// What leaves a sum as it is.
fn nothing(like: &Expr) -> Expr {
    neutral(Reduction::Add, like).splat(like.ty().lanes)
}

impl Widener<'_, '_> {
    /// Translates the assignment if it is that of a sum which keeps its order.
    pub fn accumulate_in_order(&mut self, var: VarId, value: &Expr) -> bool {
        let total = self.cx.read(var);
        let Some(term) = added_term(value, &total).filter(|_| self.legal.ordered_sums().any(|sum| sum == var)) else {
            return false;
        };
        let terms = self.terms(&term);
        let mut bundled = self.registers.bundles.iter().flat_map(|bundle| &bundle.members);
        self.emit(match bundled.find(|(sum, _)| *sum == var) {
            Some((_, holder)) => StmtKind::Assign(*holder, terms.unary(Op::Fence)),
            None => StmtKind::Assign(var, fold(Reduction::Add, total, terms)),
        });
        true
    }

    /// Translates the store if it is that of a sum which stays in memory.
    pub fn accumulate_in_memory(&mut self, cell: &Access, value: &Expr) -> bool {
        let Some(term) = added_term(value, &Expr::load(cell.clone())).filter(|_| self.legal.sums.contains(cell)) else {
            return false;
        };
        let terms = self.terms(&term);
        let store = StmtKind::Store(cell.clone(), fold(Reduction::Add, Expr::load(cell.clone()), terms)).at(self.span);
        self.out.extend(when(self.mask.active.as_ref().map_or(Expr::bool(true), any_lane), vec![store], self.span));
        true
    }

    /// The term in each active lane, and in the others what leaves a sum as it is.
    fn terms(&mut self, term: &Expr) -> Expr {
        let lanes = self.expr(term);
        self.blend(&lanes, &nothing(term))
    }
}
