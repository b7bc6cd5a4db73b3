//! Keeps the lanes that a mask leaves out from raising floating-point exceptions.
//!
//! A quiet NaN passes through arithmetic without raising any, so a value gets one in its idle lanes where it enters
//! masked code, and all that is computed from it is safe. Only comparisons and conversions to integers need zeros.

use fhoist_dialects::loops::{Expr, ExprKind, Hazard, Op, Scalar, VarId};
use rustc_hash::FxHashMap;

use super::widen::{Widener, any_lane};

/// All its bits are set, so that an OR puts it in.
const QUIET_NAN: f64 = f64::from_bits(u64::MAX);

/// What the idle lanes of a value hold. A scalar is idle when all lanes are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Idle {
    Anything,
    /// Anything but a signalling NaN.
    Quiet,
    Nan,
}

/// What is known of the variables that the current block has assigned.
pub(super) type IdleVars = FxHashMap<VarId, Idle>;

impl Widener<'_, '_> {
    /// Changes the idle lanes of the operands, so that the operation raises nothing in them. `to` is its type.
    pub fn make_harmless(&self, op: &Op, to: Scalar, operands: &mut [Expr]) {
        let Some(hazard) = operands.first().and_then(|first| op.hazard(first.scalar(), to)) else { return };
        let is_scalar = operands.iter().all(|operand| !operand.ty().is_vector());
        let is_exposed = self.mask.active.is_some() && (self.mask.may_be_empty || !is_scalar);
        // A math function has its own precautions.
        if !is_exposed || self.cx.options.floats.ignores_exceptions || matches!(op, Op::Math(_)) {
            return;
        }
        for operand in operands.iter_mut().filter(|operand| !self.is_as_in_active_lane(operand)) {
            if hazard == Hazard::Nans {
                *operand = self.with_idle(operand, 0.0);
            } else if self.idle(operand) == Idle::Anything {
                *operand = self.with_idle(operand, QUIET_NAN);
            }
        }
        if hazard == Hazard::Numbers && operands.iter().all(|operand| self.idle(operand) != Idle::Nan) {
            // A product that all lanes share must stay next to its sum, to fuse as it does in scalar code.
            let chosen = operands.iter().position(|operand| shared(operand).is_none()).unwrap_or(0);
            operands[chosen] = self.with_idle(&operands[chosen], QUIET_NAN);
        }
    }

    /// Whether the value is a constant, or the same in all lanes of which one surely uses it.
    fn is_as_in_active_lane(&self, value: &Expr) -> bool {
        let is_constant = matches!(shared(value).unwrap_or(value).kind(), ExprKind::Real(_));
        is_constant || shared(value).is_some() && !self.mask.may_be_empty
    }

    fn with_idle(&self, value: &Expr, filler: f64) -> Expr {
        let filler = Expr::real(value.scalar(), filler).splat(value.ty().lanes);
        self.wanted(value).map_or(value.clone(), |wanted| wanted.select(value, &filler))
    }

    /// The condition for the lanes of the value that are not idle.
    fn wanted(&self, value: &Expr) -> Option<Expr> {
        let active = self.mask.active.as_ref()?;
        Some(if value.ty().is_vector() { active.clone() } else { any_lane(active) })
    }

    /// For a value that has just been translated under the current mask.
    pub fn idle(&self, value: &Expr) -> Idle {
        let known = match value.kind() {
            ExprKind::Real(_) => Idle::Quiet,
            ExprKind::Var(var) => self.idle_vars.get(var).copied().unwrap_or(Idle::Anything),
            ExprKind::Load(access) if access.mask.is_some() && self.iterations.is_none() => Idle::Quiet,
            ExprKind::Op(op, operands) => self.idle_result(value, op, operands),
            _ => Idle::Anything,
        };
        // The lanes past the last iteration read no memory of their own.
        if self.mask.active == self.iterations { known.max(Idle::Quiet) } else { known }
    }

    fn idle_result(&self, value: &Expr, op: &Op, operands: &[Expr]) -> Idle {
        match (op, operands) {
            (Op::Select, [condition, _, filler]) if Some(condition) == self.wanted(value).as_ref() => {
                match shared(filler).unwrap_or(filler).kind() {
                    ExprKind::Real(bits) if f64::from_bits(*bits).is_nan() => Idle::Nan,
                    _ => Idle::Anything,
                }
            }
            (Op::Neg | Op::Abs | Op::Fence | Op::CopySign, [first, ..]) => self.idle(first),
            (Op::Splat | Op::Concat | Op::Reverse, _) => {
                operands.iter().map(|operand| self.idle(operand)).fold(Idle::Quiet, Idle::min)
            }
            (Op::Math(_), _) => Idle::Anything,
            _ if value.hazard() == Some(Hazard::Numbers) => Idle::Nan,
            _ if value.hazard().is_some() || *op == Op::Convert => Idle::Quiet,
            _ => Idle::Anything,
        }
    }
}

/// The scalar that is in all lanes.
fn shared(value: &Expr) -> Option<&Expr> {
    match value.as_op()? {
        (Op::Splat, [scalar]) => Some(scalar),
        _ => None,
    }
}
