//! The flags on floating-point arithmetic. As in GCC, a later flag overrides the parts of an earlier one that it names.

use fhoist_lowering::{Floats, MathLibrary};

use crate::Error;

/// What the flags so far allow, in GCC's own parts.
#[derive(Default)]
pub(super) struct FloatFlags {
    no_contraction: bool,
    /// Each assignment rounds, so no product may wait for a later addition.
    stores: bool,
    /// When absent, gfortran reorders if traps and signed zeros are given up.
    associative: Option<bool>,
    reciprocal: bool,
    unsafe_functions: bool,
    no_signed_zeros: bool,
    no_traps: bool,
    finite: bool,
    limited_range: bool,
    /// It wins over `limited_range` in any order.
    scales_complex: bool,
    trapping: bool,
    library: Option<MathLibrary>,
}

impl FloatFlags {
    /// Takes `-fNAME` or `-fno-NAME`, and says whether it is one of these.
    pub fn switch(&mut self, name: &str, on: bool) -> bool {
        match name {
            "fast-math" => {
                self.switch("unsafe-math-optimizations", on);
                (self.finite, self.limited_range) = (on, on);
            }
            "unsafe-math-optimizations" => {
                (self.associative, self.reciprocal, self.unsafe_functions) = (Some(on), on, on);
                (self.no_signed_zeros, self.no_traps) = (on, on);
            }
            "associative-math" => self.associative = Some(on),
            "reciprocal-math" => self.reciprocal = on,
            "approx-func" => self.unsafe_functions = on,
            "signed-zeros" => self.no_signed_zeros = !on,
            "trapping-math" => self.no_traps = !on,
            "finite-math-only" => self.finite = on,
            "honor-nans" | "honor-infinities" => self.finite &= !on,
            "cx-limited-range" => self.limited_range = on,
            "cx-fortran-rules" => self.scales_complex = on,
            "float-store" => self.stores = on,
            _ => return false,
        }
        true
    }

    /// Takes `-fNAME=VALUE`, and says whether it is one of these.
    pub fn set(&mut self, name: &str, value: &str) -> Result<bool, Error> {
        let wrong = |expected: &str| Err(Error::Usage(format!("-f{name}= takes {expected}, not `{value}`")));
        match (name, value.to_ascii_lowercase().as_str()) {
            // Neither host fuses Fortran's operations under `on`.
            ("fp-contract", "off" | "on" | "fast") => self.no_contraction = value != "fast",
            ("fp-contract", _) => return wrong("off, on or fast"),
            ("cx-method", "limited-range") | ("complex-arithmetic", "basic") => self.scales_complex = false,
            ("cx-method", "fortran") | ("complex-arithmetic", "improved") => self.scales_complex = true,
            ("fpe-trap", "") => {}
            ("fpe-trap", traps) => self.trapping = traps.rsplit(',').next() != Some("none"),
            ("veclib", "builtin") => self.library = Some(MathLibrary::Builtin),
            ("veclib", "libmvec") => self.library = Some(MathLibrary::Libmvec),
            ("veclib", "none") => self.library = Some(MathLibrary::Scalar),
            ("veclib", _) => return wrong("builtin, libmvec or none"),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn resolve(&self) -> Floats {
        let contract = !self.no_contraction && !self.stores;
        Floats {
            contract,
            reorder: self.associative != Some(false) && self.no_signed_zeros && self.no_traps,
            approximate: self.reciprocal && self.unsafe_functions,
            finite: self.finite,
            limited_range: self.limited_range && !self.scales_complex,
            ignores_exceptions: self.no_traps && !self.trapping,
            trapping: self.trapping,
            library: self.library.unwrap_or(if contract { MathLibrary::Builtin } else { MathLibrary::Scalar }),
        }
    }
}
