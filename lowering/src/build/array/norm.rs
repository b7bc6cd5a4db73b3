//! NORM2, which overflows only if its result does.

use super::reduce::Operand;
use crate::build::*;

impl Builder<'_> {
    pub(super) fn norm(&mut self, scalar: Scalar, operand: &Operand) -> Expr {
        let floats = self.file.options.floats;
        if floats.approximate {
            return self.plain_norm(operand);
        }
        if !floats.contract {
            return self.scaled_norm(scalar, operand);
        }
        let larger =
            |_: &mut Builder, best: Value, value: Value| value.number().unary(Op::Abs).max(&best.number()).into();
        let largest = self.accumulate(operand.values.element.ty, 0, operand, larger).number();
        // In this range the largest square keeps its digits, and no array is long enough for the sum to overflow.
        let limit = if scalar == Scalar::F32 { 1e13 } else { 1e130 };
        let [least, most] = [1.0 / limit, limit].map(|bound| Expr::real(scalar, bound));
        let norm = self.code.variable("norm", scalar);
        self.branch(
            &largest.compare(Gt, &least).and(&largest.compare(Lt, &most)),
            |b| {
                let plain = b.plain_norm(operand);
                b.code.set(&norm, &plain);
            },
            |b| {
                let scaled = b.scaled_norm(scalar, operand);
                b.code.set(&norm, &scaled);
            },
        );
        norm
    }

    fn plain_norm(&mut self, operand: &Operand) -> Expr {
        let add = |b: &mut Builder, total: Value, value: Value| {
            let value = b.code.share(&value.number());
            (total.number() + &value * &value).into()
        };
        self.accumulate(operand.values.element.ty, 0, operand, add).number().unary(Op::Sqrt)
    }

    /// Sums the squares in units of the largest element so far, with gfortran's roundings.
    fn scaled_norm(&mut self, scalar: Scalar, operand: &Operand) -> Expr {
        let [zero, one] = [0, 1].map(|value| Expr::number(scalar, value));
        let (sum, unit) = (self.code.variable_with("squares", &zero), self.code.variable_with("unit", &one));
        operand.each(self, |b, value, _| {
            let size = b.code.pin(&value.number().unary(Op::Abs));
            let grows = b.code.pin(&unit.compare(Lt, &size));
            let larger = b.code.pin(&grows.select(&size, &unit));
            let ratio = b.code.pin(&(grows.select(&unit, &size) / &larger));
            let weight = grows.select(&sum, &one);
            // Its library, which it calls for lines, multiplies in another order than its own code.
            let term = if operand.is_line { weight * &ratio * &ratio } else { &ratio * &ratio * weight };
            b.code.set(&sum, &(grows.select(&one, &sum) + term));
            b.code.set(&unit, &larger);
        });
        unit * sum.unary(Op::Sqrt)
    }
}
