//! One target for each kind of vector unit.

use std::sync::OnceLock;

use fhoist::settings::Settings;
use fhoist_lowering::Target;
use strum::{Display, EnumString, VariantArray};

use crate::support::Platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Isa {
    Sse2,
    Avx2,
    Avx512,
    Neon,
    Sve,
    Native,
}

impl Isa {
    pub fn platform(self) -> Platform {
        if matches!(self, Self::Neon | Self::Sve) { Platform::Sve } else { Platform::Gfortran }
    }

    pub fn flags(self) -> String {
        let processor = match self {
            Self::Sse2 => "-march=x86-64",
            Self::Avx2 => "-march=x86-64-v3",
            Self::Avx512 => "-march=znver4",
            Self::Neon => "-mcpu=neoverse-n1",
            Self::Sve => "-mcpu=neoverse-v1",
            Self::Native => "-march=native",
        };
        format!("{} {processor}", self.platform().flags())
    }

    pub fn target(self) -> &'static Target {
        static TARGETS: [OnceLock<Target>; Isa::VARIANTS.len()] = [const { OnceLock::new() }; _];
        TARGETS[self as usize].get_or_init(|| Settings::from_flags(self.flags().split(' ')).unwrap().options.target)
    }
}
