//! The floating-point exceptions that a run has raised. Like the processor's flags, they stay set.

use super::lane::to_real;
use crate::loops::{Hazard, Op, Scalar};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exceptions {
    pub invalid: bool,
    pub division_by_zero: bool,
    pub overflow: bool,
}

impl Exceptions {
    /// Takes note of one lane's operation. An operation with one operand has zero for the second.
    pub(super) fn record(&mut self, op: &Op, from: Scalar, to: Scalar, operands: [u64; 2], result: u64) {
        let Some(hazard) = op.hazard(from, to) else { return };
        let values = operands.map(|bits| to_real(from, bits));
        let has_nan = values.iter().any(|value| value.is_nan());
        match hazard {
            Hazard::Signalling => {}
            Hazard::Nans if to.is_integer() => self.invalid |= values[0].trunc() != result as i64 as f64,
            Hazard::Nans => self.invalid |= has_nan,
            Hazard::Numbers => {
                let result = to_real(to, result);
                self.invalid |= result.is_nan() && !has_nan;
                if result.is_infinite() && values.iter().all(|value| value.is_finite()) {
                    // A math function may report either.
                    let (is_call, is_pole) = (matches!(op, Op::Math(_)), *op == Op::Div && values[1] == 0.0);
                    self.division_by_zero |= is_call || is_pole;
                    self.overflow |= !is_pole;
                }
            }
        }
    }

    /// The name of one that is not among the `allowed`.
    pub fn beyond(self, allowed: Self) -> Option<&'static str> {
        let kinds = [
            (self.invalid && !allowed.invalid, "an invalid operation"),
            (self.division_by_zero && !allowed.division_by_zero, "a division by zero"),
            (self.overflow && !allowed.overflow, "an overflow"),
        ];
        kinds.into_iter().find_map(|(is_new, name)| is_new.then_some(name))
    }
}
