//! The elemental intrinsic functions of numbers.

use fhoist_dialects::loops::MathFunction;
use typed::{Elemental, Math};

use crate::MathLibrary;
use crate::build::*;

fn zero_like(value: &Expr) -> Expr {
    Expr::number(value.ty(), 0)
}

fn is_negative(value: &Expr) -> Expr {
    value.compare(Lt, &zero_like(value))
}

/// The function for a real argument. The square root is an operation of its own.
fn math_function(math: Math) -> Option<MathFunction> {
    Some(match math {
        Math::Exp => MathFunction::Exp,
        Math::Log => MathFunction::Log,
        Math::Sin => MathFunction::Sin,
        Math::Cos => MathFunction::Cos,
        Math::Tan => MathFunction::Tan,
        Math::Asin => MathFunction::Asin,
        Math::Acos => MathFunction::Acos,
        Math::Atan => MathFunction::Atan,
        Math::Sinh => MathFunction::Sinh,
        Math::Cosh => MathFunction::Cosh,
        Math::Tanh => MathFunction::Tanh,
        Math::Asinh => MathFunction::Asinh,
        Math::Acosh => MathFunction::Acosh,
        Math::Atanh => MathFunction::Atanh,
        Math::Log10 => MathFunction::Log10,
        Math::Erf => MathFunction::Erf,
        Math::Erfc => MathFunction::Erfc,
        Math::Gamma => MathFunction::Tgamma,
        Math::LogGamma => MathFunction::Lgamma,
        Math::Atan2 => MathFunction::Atan2,
        Math::Hypot => MathFunction::Hypot,
        Math::Sqrt => return None,
        Math::BesselJ0 => MathFunction::J0,
        Math::BesselJ1 => MathFunction::J1,
        Math::BesselY0 => MathFunction::Y0,
        Math::BesselY1 => MathFunction::Y1,
    })
}

pub fn huge(scalar: Scalar) -> f64 {
    if scalar == Scalar::F32 { f32::MAX.into() } else { f64::MAX }
}

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Elemental, ty: Type, arguments: &[Value]) -> Value {
        use Elemental::*;
        let number = |index: usize| arguments[index].number();
        let fold = |op: Op| arguments[1..].iter().fold(number(0), |best, next| best.binary(op.clone(), &next.number()));
        let rounded = |op: Op| number(0).unary(op).convert(scalar_of(ty));
        Value::Number(match intrinsic {
            Abs => match &arguments[0] {
                complex @ Value::Complex(..) if self.file.options.floats.limited_range => {
                    self.code.squared_modulus(complex).unary(Op::Sqrt)
                }
                Value::Complex(real, imaginary) => real.binary(Op::Math(MathFunction::Hypot), imaginary),
                other => other.number().unary(Op::Abs),
            },
            Max => fold(Op::Max),
            Min => fold(Op::Min),
            Mod => remainder(&number(0), &number(1)),
            Modulo => self.code.modulo(&number(0), &number(1)),
            Sign if scalar_of(ty).is_real() => number(0).binary(Op::CopySign, &number(1)),
            Sign => {
                let magnitude = self.code.share(&number(0).unary(Op::Abs));
                is_negative(&number(1)).select(&magnitude.unary(Op::Neg), &magnitude)
            }
            Dim => {
                let (x, y) = (self.code.share(&number(0)), self.code.share(&number(1)));
                x.compare(Le, &y).select(&zero_like(&x), &(&x - &y))
            }
            Aint => rounded(Op::Trunc),
            Anint | Nint => rounded(Op::Round),
            Floor => rounded(Op::Floor),
            Ceiling => rounded(Op::Ceil),
            Complex => return Value::Complex(number(0), number(1)),
            Aimag => arguments[0].parts().swap_remove(1),
            Conjg => {
                let parts = arguments[0].parts();
                return Value::Complex(parts[0].clone(), parts[1].unary(Op::Neg));
            }
            Math(math) => return self.math(math, ty, arguments),
            IsNan => {
                let x = self.code.share(&number(0));
                x.compare(Ne, &x)
            }
            Merge => unreachable!("its arguments are not evaluated beforehand"),
            Exponent | Fraction | Spacing | Rrspacing | Scale | SetExponent | Nearest => {
                self.model_function(intrinsic, ty, arguments)
            }
            Ichar | Char | LenTrim | Adjustl | Adjustr | Index | Scan | Verify => {
                return self.text_intrinsic(intrinsic, ty, arguments);
            }
            _ => self.code.bit_intrinsic(intrinsic, ty, arguments),
        })
    }

    fn math(&mut self, math: Math, ty: Type, arguments: &[Value]) -> Value {
        let function = math_function(math);
        if let Type::Complex(_) = ty {
            return self.complex_math(function, ty, &arguments[0]);
        }
        let operands: Vec<_> = arguments.iter().map(Value::number).collect();
        Expr::op(function.map_or(Op::Sqrt, Op::Math), scalar_of(ty), operands).into()
    }

    fn complex_math(&mut self, function: Option<MathFunction>, ty: Type, argument: &Value) -> Value {
        let has_builtins = self.file.options.floats.library != MathLibrary::Scalar;
        let parts = match function {
            None if has_builtins => [MathFunction::CsqrtReal, MathFunction::CsqrtImaginary],
            Some(MathFunction::Exp) if has_builtins => [MathFunction::CexpReal, MathFunction::CexpImaginary],
            _ => {
                let name = format!("c{}", function.map_or("sqrt", <&str>::from));
                return self.call_math(&name, ty, std::slice::from_ref(argument));
            }
        };
        let operands = self.code.share_value(argument).parts();
        let [real, imaginary] = parts.map(|part| Expr::op(Op::Math(part), scalar_of(ty), operands.clone()));
        self.code.share_value(&Value::Complex(real, imaginary))
    }

    /// The functions that take a real apart into its fraction and exponent, or put it together.
    fn model_function(&mut self, intrinsic: Elemental, ty: Type, arguments: &[Value]) -> Expr {
        let x = self.code.share(&arguments[0].number());
        let real = |value: f64| Expr::real(x.scalar(), value);
        let (digits, tiny) = match x.scalar() {
            Scalar::F32 => (f32::MANTISSA_DIGITS, f32::MIN_POSITIVE.into()),
            _ => (f64::MANTISSA_DIGITS, f64::MIN_POSITIVE),
        };
        let finite = x.unary(Op::Abs).compare(Le, &real(huge(x.scalar())));
        let is_zero = x.compare(Eq, &real(0.0));
        let value = match intrinsic {
            Elemental::Scale => return self.code.scale(&x, &arguments[1].index()),
            Elemental::Nearest => {
                let largest = self.file.largest_real(x.scalar());
                let toward = is_negative(&arguments[1].number()).select(&real(-largest), &real(largest));
                return self.call_math("nextafter", ty, &[x.into(), toward.into()]).number();
            }
            Elemental::Exponent => {
                return finite.select(&self.code.exponent(&x), &Expr::index(i32::MAX.into())).convert(scalar_of(ty));
            }
            Elemental::Spacing => {
                let exponent = self.code.exponent(&x) - i64::from(digits);
                is_zero.select(&real(tiny), &self.code.scale(&real(1.0), &exponent).max(&real(tiny)))
            }
            _ => {
                let (from, wanted) = match intrinsic {
                    Elemental::Rrspacing => (x.unary(Op::Abs), Expr::index(digits.into())),
                    Elemental::SetExponent => (x.clone(), arguments[1].index()),
                    _ => (x.clone(), Expr::index(0)),
                };
                let by = wanted - self.code.exponent(&x);
                self.code.scale(&from, &by)
            }
        };
        if self.file.options.floats.finite { value } else { finite.select(&value, &real(f64::NAN)) }
    }
}

impl Code<'_> {
    pub fn modulo(&mut self, dividend: &Expr, divisor: &Expr) -> Expr {
        if dividend.scalar().is_integer() {
            return dividend.binary(Op::Modulo, divisor);
        }
        let divisor = self.share(divisor);
        let rest = self.share(&remainder(dividend, &divisor));
        let opposed = is_negative(&rest).binary(Op::Xor, &is_negative(&divisor));
        let signed = opposed.select(&(&rest + &divisor), &rest);
        rest.compare(Eq, &zero_like(&rest)).select(&rest.binary(Op::CopySign, &divisor), &signed)
    }

    /// Of a finite real, as an `i64`.
    fn exponent(&mut self, x: &Expr) -> Expr {
        let magnitude = x.compare(Eq, &zero_like(x)).select(&Expr::real(x.scalar(), 0.5), x);
        self.call_pure(if x.scalar() == Scalar::F32 { "ilogbf" } else { "ilogb" }, Scalar::I32, &[magnitude])
            .convert(Scalar::I64)
            + 1
    }

    fn scale(&mut self, x: &Expr, by: &Expr) -> Expr {
        self.call_pure(
            if x.scalar() == Scalar::F32 { "scalblnf" } else { "scalbln" },
            x.scalar(),
            &[x.clone(), by.clone()],
        )
    }
}

impl File<'_> {
    /// Infinity, unless the options rule it out.
    pub fn largest_real(&self, scalar: Scalar) -> f64 {
        if self.options.floats.finite { huge(scalar) } else { f64::INFINITY }
    }
}

fn remainder(dividend: &Expr, divisor: &Expr) -> Expr {
    dividend.binary(if dividend.scalar().is_real() { Op::Math(MathFunction::Fmod) } else { Op::Rem }, divisor)
}
