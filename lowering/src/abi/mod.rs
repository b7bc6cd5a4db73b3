//! The host compilers' symbols, descriptors and calling conventions, and the C conventions beneath them.

mod aarch64;
mod c_descriptor;
mod flang;
mod gfortran;
mod interface;
pub mod libgfortran;
#[cfg(test)]
mod tests;
pub mod type_tables;
mod x86_64;

use fhoist_dialects::loops::{Parameter, Passing, Scalar};

pub use self::interface::*;
use crate::{Architecture, Target};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Abi {
    #[default]
    Gfortran,
    Flang,
}

/// What follows the name of an external procedure or a COMMON block in its symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Underscoring {
    /// `-fno-underscoring`.
    None,
    #[default]
    One,
    /// `-fsecond-underscore`: two, if the name holds one.
    Second,
}

pub fn host_abi(abi: Abi, target: &Target, underscoring: Underscoring) -> Box<dyn HostAbi> {
    let c_convention: &dyn CConvention = match (target.architecture(), abi) {
        (Architecture::AArch64, _) => &aarch64::Aapcs,
        (Architecture::X86_64, Abi::Gfortran) => &x86_64::SystemV { splits_complex: false },
        (Architecture::X86_64, Abi::Flang) => &x86_64::SystemV { splits_complex: true },
    };
    match abi {
        Abi::Gfortran => Box::new(gfortran::Gfortran { c_convention, underscoring }),
        Abi::Flang => Box::new(flang::Flang { c_convention, underscoring }),
    }
}

impl Underscoring {
    fn apply(self, name: &str) -> String {
        match self {
            Self::None => name.to_owned(),
            Self::Second if name.contains('_') => format!("{name}__"),
            Self::One | Self::Second => format!("{name}_"),
        }
    }
}

/// How many of these parameters want a floating-point register, or else a general one.
fn registers_wanted(parameters: &[Parameter], real: bool) -> usize {
    let in_register = |parameter: &&Parameter| matches!(parameter.passing, Passing::Direct | Passing::SignExtended);
    parameters.iter().filter(in_register).filter(|parameter| parameter.ty.scalar.is_real() == real).count()
}

/// Splits `bytes` into eight-byte pieces, whose types `scalar` gives from their offsets.
fn eightbytes(bytes: i64, scalar: impl Fn(i64) -> Scalar) -> Vec<Piece> {
    (0..bytes).step_by(8).map(|offset| Piece { offset, scalar: scalar(offset) }).collect()
}
