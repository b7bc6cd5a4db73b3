//! The operations on reals whose rounding is not left to LLVM.

use fhoist_dialects::fir::Value;
use fhoist_dialects::loops::{Comparison, Expr, ExprKind, Op, Scalar};

use super::procedure::Emitter;
use crate::cost::Machine;
use crate::{Architecture, Floats, Options};

impl<'c> Emitter<'_, 'c> {
    /// A product fuses with the sum that it is an operand of, the left one if there are two. LLVM would choose by how
    /// often a product is used, which differs between a vector loop and its remainder, so that an element's value
    /// would depend on its position.
    pub(super) fn multiply_add(&mut self, expr: &Expr) -> Option<Value<'c>> {
        let (op @ (Op::Add | Op::Sub), [left, right]) = expr.as_op().filter(|_| self.unit.fuses)? else { return None };
        let right = if *op == Op::Sub { right.unary(Op::Neg) } else { right.clone() };
        let ([first, second], addend) = match factors(left) {
            Some(factors) => (factors, &right),
            None => (factors(&right)?, left),
        };
        // Such a product is exact anyway, and additions have units of their own.
        if [&first, &second].into_iter().filter_map(constant).any(|factor| [0.0, 1.0].contains(&factor.abs())) {
            return None;
        }
        let operands = [&first, &second, addend].map(|operand| self.value(operand));
        Some(self.builder.intrinsic("llvm.fma", &operands, expr.ty(), self.unit.real_flags()))
    }

    /// The same value by other operations, where LLVM's own choice would be wrong or slow.
    pub(super) fn respelled(&self, expr: &Expr) -> Option<Expr> {
        let options = self.unit.options;
        // For x86, LLVM adds almost a half and truncates, which is right in only one rounding mode.
        let spells_out_round = options.target.architecture() == Architecture::X86_64 && !options.floats.approximate;
        match expr.as_op()? {
            (Op::Mul, [unit, other] | [other, unit]) if constant(unit) == Some(1.0) => Some(other.clone()),
            (Op::Mul, [unit, other] | [other, unit]) if constant(unit) == Some(-1.0) => Some(other.unary(Op::Neg)),
            (Op::Div, [dividend, divisor]) => Some(dividend * exact_reciprocal(divisor)?),
            // The sum makes a zero positive. A value that the integer cannot hold has no defined result.
            (Op::Convert, [whole]) if truncated(whole).is_some_and(|value| value.ty() == expr.ty()) => {
                let value = truncated(whole).filter(|_| Machine::of(&options.target).rounds)?;
                Some(value.unary(Op::Trunc) + Expr::number(expr.ty(), 0))
            }
            (Op::Round, [value]) if spells_out_round => Some(nearest_whole(&value.unary(Op::Fence))),
            (Op::Convert, [rounded]) if spells_out_round && expr.scalar().is_integer() => match rounded.as_op()? {
                (Op::Round, [value]) => Some(nearest_integer(&value.unary(Op::Fence), expr.scalar())),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Whether LLVM chooses what to fuse, as it can where it may reorder operations too.
pub(super) fn is_left_to_llvm(floats: Floats) -> bool {
    floats.reorder && floats.ignores_exceptions
}

/// Whether `multiply_add` fuses.
pub(super) fn fuses(options: &Options) -> bool {
    options.floats.contract && !is_left_to_llvm(options.floats) && Machine::of(&options.target).has_fma
}

fn factors(product: &Expr) -> Option<[Expr; 2]> {
    match product.as_op().filter(|_| product.scalar().is_real())? {
        (Op::Mul, [first, second]) => Some([first.clone(), second.clone()]),
        (Op::Neg, [inner]) => factors(inner).map(|[first, second]| [first.unary(Op::Neg), second]),
        (Op::Splat, [inner]) => factors(inner).map(|both| both.map(|factor| factor.splat(product.ty().lanes))),
        _ => None,
    }
}

/// The real of which this is the INT.
fn truncated(whole: &Expr) -> Option<&Expr> {
    let (Op::Convert, [value]) = whole.as_op()? else { return None };
    (whole.scalar().is_integer() && value.scalar().is_real()).then_some(value)
}

/// The value of a real that is known, and the same in all lanes.
fn constant(value: &Expr) -> Option<f64> {
    match value.kind() {
        ExprKind::Op(Op::Splat, scalar) => constant(&scalar[0]),
        ExprKind::Op(Op::Neg, negated) => constant(&negated[0]).map(|value| -value),
        ExprKind::Real(bits) => Some(f64::from_bits(*bits)),
        _ => None,
    }
}

/// That of a constant power of two.
fn exact_reciprocal(divisor: &Expr) -> Option<Expr> {
    let value = constant(divisor)?;
    let has_no_fraction = value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    let is_exact = has_no_fraction && (value.recip() as f32).is_normal();
    is_exact.then(|| Expr::real(divisor.scalar(), value.recip()).splat(divisor.ty().lanes))
}

/// Twice the fraction truncates to one from a half on. Each step is exact, so the rounding mode does not matter.
fn nearest_integer(value: &Expr, scalar: Scalar) -> Expr {
    let whole = value.convert(scalar);
    let fraction = value - whole.convert(value.scalar());
    whole + (&fraction + &fraction).convert(scalar)
}

/// As `nearest_integer`. What has no fraction is kept out by a test on its bits, which no NaN makes signal.
fn nearest_whole(value: &Expr) -> Expr {
    let (word, digits) = match value.scalar() {
        Scalar::F32 => (Scalar::I32, f32::MANTISSA_DIGITS),
        _ => (Scalar::I64, f64::MANTISSA_DIGITS),
    };
    let bits = |real: Expr| Expr::op(Op::Bitcast, word.with(value.ty().lanes), [real]);
    let limit = Expr::number(value.ty(), 1 << (digits - 1));
    let has_fraction = bits(value.unary(Op::Abs)).compare(Comparison::Lt, &bits(limit));
    let small = has_fraction.select(value, &Expr::number(value.ty(), 0));
    let rounded = (&small + &small).unary(Op::Trunc) - small.unary(Op::Trunc);
    has_fraction.select(&rounded.binary(Op::CopySign, value), value)
}
