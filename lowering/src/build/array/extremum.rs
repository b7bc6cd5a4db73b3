//! MAXVAL, MINVAL, MAXLOC, MINLOC and FINDLOC.
//!
//! The main loop starts from the worst possible value and has no special cases. Empty sets, NaNs and elements that
//! equal that value are sorted out afterwards, by a search that runs only if nothing beat it.

use fhoist_dialects::loops::Comparison;
use typed::Reduction;

use super::reduce::Operand;
use crate::build::expr::huge;
use crate::build::*;

impl Builder<'_> {
    /// A variable that holds the value that beats nothing.
    fn worst(&mut self, element: &Element, better: Comparison) -> Place {
        let best = self.scalar_temporary("best", element);
        match &best {
            Place::Memory(text) => {
                self.code.fill_bytes(text, if better == Gt { 0 } else { u8::MAX.into() }, &text.length())
            }
            _ => self.write(&best, &self.file.limits(scalar_of(element.ty), better).0.into()),
        }
        best
    }

    pub(super) fn extreme_value(&mut self, better: Comparison, operand: &Operand) -> Value {
        let element = &operand.values.element;
        let best = self.worst(element, better);
        operand.each(self, |b, value, _| match (&value, b.code.read(&best)) {
            (Value::Number(value), Value::Number(so_far)) => {
                b.write(&best, &value.binary(if better == Gt { Op::Max } else { Op::Min }, &so_far).into());
            }
            (_, so_far) => {
                let beats = b.compare(better, &value, &so_far);
                b.when(&beats, |b| b.write(&best, &value));
            }
        });
        if matches!(element.ty, Type::Real(_)) && !self.file.options.floats.finite {
            let ((worst, empty), result) =
                (self.file.limits(scalar_of(element.ty), better), self.code.read(&best).number());
            self.when(&result.compare(Eq, &worst), |b| {
                b.code.set(&result, &empty);
                b.escapable(|b, leave| {
                    operand.each(b, |b, value, _| {
                        b.code.set(&result, &value.number());
                        b.when(&result.compare(Eq, &result), |b| b.code.emit(leave));
                    });
                });
            });
        }
        self.code.read(&best)
    }

    /// Positions counted from one, or zeros.
    pub(super) fn location(&mut self, op: Reduction, operand: &Operand) -> Vec<Expr> {
        let found: Vec<_> =
            operand.values.extents.iter().map(|_| self.code.variable_with("at", &Expr::index(0))).collect();
        if let Some(sought) = &operand.sought {
            self.find(operand, &operand.back, &found, |b, value| b.compare(Eq, value, sought));
            return found;
        }
        let (better, or_equal) = if op == Reduction::Maxloc { (Gt, Ge) } else { (Lt, Le) };
        let best = self.worst(&operand.values.element, better);
        let scan = |b: &mut Builder, comparison| {
            operand.each(b, |b, value, at| {
                let value = b.code.share_value(&value);
                let beats = b.compare(comparison, &value, &b.code.read(&best));
                b.when(&beats, |b| {
                    b.write(&best, &value);
                    b.code.record_position(&found, at);
                });
            });
        };
        self.branch(&operand.back, |b| scan(b, or_equal), |b| scan(b, better));
        let (forward, missing) = (Expr::bool(false), found[0].compare(Eq, &Expr::index(0)));
        if let Type::Real(_) = operand.values.element.ty {
            self.when(&missing, |b| {
                b.find(operand, &forward, &found, |b, value| b.compare(Eq, value, &b.code.read(&best)))
            });
        }
        self.when(&missing, |b| b.find(operand, &forward, &found, |_, _| Expr::bool(true)));
        found
    }

    /// Records the position of the first or last element that passes the test.
    fn find(
        &mut self,
        operand: &Operand,
        back: &Expr,
        found: &[Expr],
        test: impl FnOnce(&mut Builder, &Value) -> Expr,
    ) {
        let extents = &operand.values.extents;
        self.escapable(|b, leave| {
            b.nest(extents, |b, steps| {
                let at: Vec<_> =
                    steps.iter().zip(extents).map(|(step, extent)| back.select(&(extent - 1 - step), step)).collect();
                operand.visit(b, &at, |b, value, at| {
                    let passes = test(b, &value);
                    b.when(&passes, |b| {
                        b.code.record_position(found, at);
                        b.code.emit(leave);
                    });
                });
            });
        });
    }
}

impl Code<'_> {
    fn record_position(&mut self, found: &[Expr], at: &[Expr]) {
        found.iter().zip(at).for_each(|(found, at)| self.set(found, &(at + 1)));
    }
}

impl File<'_> {
    /// The value that beats nothing, and the result for no elements. `better` is `Gt` or `Lt`.
    fn limits(&self, scalar: Scalar, better: Comparison) -> (Expr, Expr) {
        if scalar.is_real() {
            let sign = if better == Gt { -1.0 } else { 1.0 };
            return (Expr::real(scalar, sign * self.largest_real(scalar)), Expr::real(scalar, sign * huge(scalar)));
        }
        let huge = i64::MAX >> (64 - 8 * scalar.bytes());
        let worst = Expr::int(scalar, if better == Gt { -huge - 1 } else { huge });
        (worst.clone(), worst)
    }
}
