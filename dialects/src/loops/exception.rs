//! Which operations can raise a floating-point exception: invalid, division by zero or overflow.

use super::{Comparison, Expr, Op, Reduction, Scalar};

/// The operands on which an operation on reals may raise one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// Only a signalling NaN.
    Signalling,
    /// Some numbers too. A quiet NaN among the operands becomes the result, and nothing is raised.
    Numbers,
    /// Any NaN, and in a conversion a number out of range. Zeros raise nothing.
    Nans,
}

impl Op {
    /// `from` is the type of the first operand, and `to` that of the result.
    pub fn hazard(&self, from: Scalar, to: Scalar) -> Option<Hazard> {
        Some(match self {
            _ if !from.is_real() => return None,
            Self::Add | Self::Sub | Self::Mul | Self::MulAdd | Self::Div | Self::Sqrt | Self::Math(_) => {
                Hazard::Numbers
            }
            Self::Reduce(Reduction::Add | Reduction::Mul) => Hazard::Numbers,
            Self::Compare(Comparison::Eq | Comparison::Ne) => Hazard::Signalling,
            Self::Compare(_) | Self::Min | Self::Max | Self::Reduce(_) => Hazard::Nans,
            Self::Floor | Self::Ceil | Self::Trunc | Self::Round => Hazard::Signalling,
            Self::Convert if to == Scalar::F64 => Hazard::Signalling,
            Self::Convert if to == Scalar::F32 => Hazard::Numbers,
            Self::Convert => Hazard::Nans,
            _ => return None,
        })
    }
}

impl Expr {
    /// That of this node, leaving its operands aside.
    pub fn hazard(&self) -> Option<Hazard> {
        let (op, operands) = self.as_op()?;
        op.hazard(operands.first()?.scalar(), self.scalar())
    }
}
