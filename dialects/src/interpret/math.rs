//! The C library's math functions, which are the ones that compiled code calls.
#![allow(unsafe_code)]

use crate::loops::MathFunction;

macro_rules! functions {
    ($($variant:ident $double:ident $single:ident ($($argument:ident),+);)*) => {
        unsafe extern "C" {$(
            safe fn $double($($argument: f64),+) -> f64;
            safe fn $single($($argument: f32),+) -> f32;
        )*}

        pub(super) fn double(function: MathFunction, arguments: [f64; 2]) -> f64 {
            match function {$(MathFunction::$variant => {
                let [$($argument),+, ..] = arguments;
                $double($($argument),+)
            })*}
        }

        pub(super) fn single(function: MathFunction, arguments: [f32; 2]) -> f32 {
            match function {$(MathFunction::$variant => {
                let [$($argument),+, ..] = arguments;
                $single($($argument),+)
            })*}
        }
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
}
