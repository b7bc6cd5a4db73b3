//! The C library's math functions, which compiled code calls under `-fveclib=none`.
#![allow(unsafe_code)]

use crate::loops::MathFunction;

/// It is passed and returned as C's complex types are.
#[repr(C)]
struct Complex<T>(T, T);

unsafe extern "C" {
    safe fn cexp(z: Complex<f64>) -> Complex<f64>;
    safe fn cexpf(z: Complex<f32>) -> Complex<f32>;
    safe fn csqrt(z: Complex<f64>) -> Complex<f64>;
    safe fn csqrtf(z: Complex<f32>) -> Complex<f32>;
}

macro_rules! evaluator {
    ($name:ident $real:ty, $cexp:ident $csqrt:ident, $($variant:ident $function:ident ($($argument:ident),+))*) => {
        pub(super) fn $name(function: MathFunction, arguments: [$real; 2]) -> $real {
            let z = Complex(arguments[0], arguments[1]);
            match function {
                $(MathFunction::$variant => {
                    let [$($argument),+, ..] = arguments;
                    $function($($argument),+)
                })*
                MathFunction::CexpReal => $cexp(z).0,
                MathFunction::CexpImaginary => $cexp(z).1,
                MathFunction::CsqrtReal => $csqrt(z).0,
                MathFunction::CsqrtImaginary => $csqrt(z).1,
            }
        }
    };
}

macro_rules! functions {
    ($($variant:ident $double:ident $single:ident ($($argument:ident),+);)*) => {
        unsafe extern "C" {$(
            safe fn $double($($argument: f64),+) -> f64;
            safe fn $single($($argument: f32),+) -> f32;
        )*}

        evaluator!(double f64, cexp csqrt, $($variant $double ($($argument),+))*);
        evaluator!(single f32, cexpf csqrtf, $($variant $single ($($argument),+))*);
    };
}

functions! {
    Exp exp expf (x);
    Log log logf (x);
    Log10 log10 log10f (x);
    Sin sin sinf (x);
    Cos cos cosf (x);
    Tan tan tanf (x);
    Asin asin asinf (x);
    Acos acos acosf (x);
    Atan atan atanf (x);
    Atan2 atan2 atan2f (y, x);
    Sinh sinh sinhf (x);
    Cosh cosh coshf (x);
    Tanh tanh tanhf (x);
    Asinh asinh asinhf (x);
    Acosh acosh acoshf (x);
    Atanh atanh atanhf (x);
    Pow pow powf (x, y);
    Hypot hypot hypotf (x, y);
    Fmod fmod fmodf (x, y);
    Erf erf erff (x);
    Erfc erfc erfcf (x);
    Tgamma tgamma tgammaf (x);
    Lgamma lgamma lgammaf (x);
    J0 j0 j0f (x);
    J1 j1 j1f (x);
    Y0 y0 y0f (x);
    Y1 y1 y1f (x);
}
