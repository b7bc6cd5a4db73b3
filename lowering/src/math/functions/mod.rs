//! The algorithms. Each function has two paths, both free of branches on single lanes.
//!
//! The *common* path serves both precisions. It is short, since it admits only ordinary arguments. The *general* path
//! works in double precision, and gives the results of the lanes that the common path has not admitted. It is given 1
//! in the other lanes, where its result is not used.

mod arc;
mod circular;
mod complex;
mod erf;
mod exp;
mod huge_angle;
mod hyperbolic;
mod hypot;
mod log;
mod pow;
mod remainder;
mod sides;

use fhoist_dialects::loops::{MathFunction, Scalar};

use super::kit::Value;

#[derive(Clone, Copy)]
pub(super) enum Path {
    Unary(fn(Value) -> Value),
    Binary(for<'k> fn(Value<'k>, Value<'k>) -> Value<'k>),
}

impl Path {
    pub fn write<'k>(self, arguments: &[Value<'k>]) -> Value<'k> {
        match self {
            Self::Unary(path) => path(arguments[0]),
            Self::Binary(path) => path(arguments[0], arguments[1]),
        }
    }
}

/// The common path and the general one, if the function is built in.
pub(super) fn paths(function: MathFunction) -> Option<(Path, Path)> {
    use Path::{Binary, Unary};
    Some(match function {
        MathFunction::Exp => (Unary(exp::common), Unary(exp::general)),
        MathFunction::Log => (Unary(log::common), Unary(log::general)),
        MathFunction::Log10 => (Unary(log::common_decimal), Unary(log::general_decimal)),
        MathFunction::Pow => (Binary(pow::common), Binary(pow::general)),
        MathFunction::Fmod => (Binary(remainder::common), Binary(remainder::general)),
        MathFunction::Sin => (Unary(circular::common_sine), Unary(circular::general_sine)),
        MathFunction::Cos => (Unary(circular::common_cosine), Unary(circular::general_cosine)),
        MathFunction::Tan => (Unary(circular::common_tangent), Unary(circular::general_tangent)),
        MathFunction::Asin => (Unary(arc::common_sine), Unary(arc::outside_domain)),
        MathFunction::Acos => (Unary(arc::common_cosine), Unary(arc::outside_domain)),
        MathFunction::Atan => (Unary(arc::common_tangent), Unary(quiet_nan)),
        MathFunction::Atan2 => (Binary(arc::common_angle), Binary(arc::general_angle)),
        MathFunction::Sinh => (Unary(hyperbolic::common_sine), Unary(hyperbolic::general_sine)),
        MathFunction::Cosh => (Unary(hyperbolic::common_cosine), Unary(hyperbolic::general_cosine)),
        MathFunction::Tanh => (Unary(hyperbolic::common_tangent), Unary(quiet_nan)),
        MathFunction::Erf => (Unary(erf::common), Unary(erf::general)),
        MathFunction::Erfc => (Unary(erf::common_complement), Unary(erf::general_complement)),
        MathFunction::Hypot => (Binary(hypot::common), Binary(hypot::general)),
        MathFunction::CexpReal => (Binary(complex::common_exp_real), Binary(complex::general_exp_real)),
        MathFunction::CexpImaginary => (Binary(complex::common_exp_imaginary), Binary(complex::general_exp_imaginary)),
        MathFunction::CsqrtReal => {
            (Binary(|a, b| complex::common_root(a, b)[0]), Binary(|a, b| complex::general_root(a, b)[0]))
        }
        MathFunction::CsqrtImaginary => {
            (Binary(|a, b| complex::common_root(a, b)[1]), Binary(|a, b| complex::general_root(a, b)[1]))
        }
        _ => return None,
    })
}

/// Both paths. A lane's result depends on its own arguments alone, whatever its neighbours are.
pub(super) fn complete<'k>(common: Path, general: Path, arguments: &[Value<'k>]) -> Value<'k> {
    let usual = common.write(arguments);
    let admitted = usual.kit.take_admitted().expect("every common path has limits");
    let widened = Vec::from_iter(arguments.iter().map(|argument| argument.guarded(admitted, 1.0).convert(Scalar::F64)));
    admitted.select(usual, general.write(&widened).convert(usual.scalar()))
}

/// The functions that share most of their work, so that one routine serves both where both are called.
pub(super) fn pair_of(function: MathFunction) -> Option<[MathFunction; 2]> {
    use MathFunction::{CexpImaginary, CexpReal, Cos, CsqrtImaginary, CsqrtReal, Sin};
    [[Sin, Cos], [CexpReal, CexpImaginary], [CsqrtReal, CsqrtImaginary]]
        .into_iter()
        .find(|pair| pair.contains(&function))
}

/// The general path of a function whose common path admits every number.
fn quiet_nan(x: Value) -> Value {
    x.or_nan_of(x)
}
