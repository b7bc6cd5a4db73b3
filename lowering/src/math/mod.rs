//! The built-in math functions, written once in the loop IR for every width and target.
//!
//! An `Op::Math` stays one node through all transforms. Emission turns it into a call of a `Routine`, which is emitted
//! beside the user's procedures. A routine uses only operations that IEEE 754 defines to the bit, so a result depends
//! on nothing but the arguments and on whether multiply-adds fuse. For arguments of 1, none raises any exception but
//! inexact.

mod coefficients;
mod functions;
mod kit;
mod operations;
mod real;
mod routine;
mod uses;

use fhoist_dialects::loops::{MathFunction, Type};

pub(crate) use operations::operations;
pub(crate) use routine::Role;
pub(crate) use uses::Uses;

use crate::{Architecture, MathLibrary, Options, VectorIsa};

/// How the symbols of routines and of their tables start. One symbol has the same content in every object, and the
/// linker keeps one copy.
pub(crate) const PREFIX: &str = "fhoist.math.";

/// Where the code of a function comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Builtin,
    /// One of glibc's vector forms.
    Libmvec,
    /// The scalar function of the C library, for each lane.
    Libm,
}

pub(crate) fn source(function: MathFunction, ty: Type, options: &Options) -> Source {
    use MathFunction::{Cos, Exp, Log, Pow, Sin};
    match options.floats.library {
        library if keeps_to_libm(function, library) => Source::Libm,
        // Only these have been in every version of libmvec.
        MathLibrary::Libmvec
            if matches!(function, Exp | Log | Pow | Sin | Cos)
                && options.target.architecture() == Architecture::X86_64
                && !options.floats.trapping =>
        {
            if ty.is_vector() {
                Source::Libmvec
            } else {
                Source::Libm
            }
        }
        _ if functions::paths(function).is_some() => Source::Builtin,
        _ => Source::Libm,
    }
}

/// Whether the options forbid a built-in form. An exact function has the same results everywhere.
pub(crate) fn keeps_to_libm(function: MathFunction, library: MathLibrary) -> bool {
    library == MathLibrary::Scalar && function != MathFunction::Fmod
}

/// Whether `Op::Math` on this type runs in vectors. If not, a scalable type is not allowed.
pub fn has_vector_math(function: MathFunction, ty: Type, options: &Options) -> bool {
    ty.is_vector() && source(function, ty, options) != Source::Libm
}

/// Whether the routines fuse their multiply-adds.
pub(crate) fn fuses(options: &Options) -> bool {
    options.floats.contract && !matches!(options.target.vectors, VectorIsa::Sse2 | VectorIsa::Avx)
}
