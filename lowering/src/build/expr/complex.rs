//! Complex multiplication and division, by gfortran's default rules.

use super::arithmetic::real_constant;
use crate::build::*;

impl Code<'_> {
    fn shared_parts(&mut self, value: &Value) -> (Expr, Expr) {
        let Value::Complex(real, imaginary) = self.share_value(value) else {
            unreachable!("the operands have one type")
        };
        (real, imaginary)
    }

    pub(super) fn complex_product(&mut self, left: &Value, right: &Value) -> Value {
        for (factor, other) in [(left, right), (right, left)] {
            if let Some(factor) = self.file.purely_real(factor) {
                let factor = self.share(factor);
                return other.map(|part| &factor * part);
            }
        }
        let ((a, b), (c, d)) = (self.shared_parts(left), self.shared_parts(right));
        Value::Complex(&a * &c - &b * &d, &a * &d + &b * &c)
    }

    pub(super) fn squared_modulus(&mut self, value: &Value) -> Expr {
        let (a, b) = self.shared_parts(value);
        &a * &a + &b * &b
    }

    /// Smith's method, which divides by the larger part of the divisor first. Fast math takes the plain formula.
    pub(super) fn complex_quotient(&mut self, left: &Value, right: &Value) -> Value {
        if let Some(divisor) = self.file.purely_real(right) {
            let divisor = self.share(divisor);
            return left.map(|part| part / &divisor);
        }
        let ((a, b), (c, d)) = (self.shared_parts(left), self.shared_parts(right));
        if self.file.options.floats.limited_range {
            let divisor = self.pin(&(&c * &c + &d * &d));
            return Value::Complex((&a * &c + &b * &d) / &divisor, (&b * &c - &a * &d) / &divisor);
        }
        let swapped = self.pin(&c.unary(Op::Abs).compare(Lt, &d.unary(Op::Abs)));
        let mut ordered = |x: &Expr, y: &Expr| (self.pin(&swapped.select(y, x)), self.pin(&swapped.select(x, y)));
        let ((large, small), (p, q)) = (ordered(&c, &d), ordered(&a, &b));
        let ratio = self.pin(&(&small / &large));
        let divisor = self.pin(&(&small * &ratio + &large));
        let imaginary = swapped.select(&(&p * &ratio - &q), &(&q - &p * &ratio));
        Value::Complex((&q * &ratio + &p) / &divisor, imaginary / &divisor)
    }
}

impl File<'_> {
    /// The real part of a value that was converted from a real, if its zero may be left out. That zero decides the
    /// signs of zeros in the result, and so the side of a branch cut on which it lies.
    fn purely_real<'v>(&self, value: &'v Value) -> Option<&'v Expr> {
        let Value::Complex(real, imaginary) = value else { return None };
        (self.options.floats.reorder && real_constant(imaginary) == Some(0.0)).then_some(real)
    }
}
