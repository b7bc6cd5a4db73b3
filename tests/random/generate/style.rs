//! Each program uses only a few features. With all of them at once, no loop would be plain enough to transform.

use super::Type;
use crate::random::genome::Choices;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Offsets,
    Dependences,
    Descriptors,
    Strides,
    Pointers,
    Records,
    OddSubscripts,
    Indirection,
    Steps,
    Triangles,
    Induction,
    FinalValues,
    WideCounters,
    Concurrent,
    FixedAxes,
    Temporaries,
    Scalars,
    Reductions,
    Locations,
    Guards,
    Jumps,
    Whiles,
    ArraySyntax,
    Idioms,
    Integers,
    MixedKinds,
    Complex,
    Math,
    Calls,
    NaNs,
    Origins,
    OpenMp,
}

/// How often a program has each feature, in percent.
const FREQUENCIES: [(Feature, usize); 32] = [
    (Feature::Offsets, 65),
    (Feature::Dependences, 60),
    (Feature::Descriptors, 55),
    (Feature::Strides, 25),
    (Feature::Pointers, 15),
    (Feature::Records, 8),
    (Feature::OddSubscripts, 20),
    (Feature::Indirection, 15),
    (Feature::Steps, 30),
    (Feature::Triangles, 20),
    (Feature::Induction, 12),
    (Feature::FinalValues, 15),
    (Feature::WideCounters, 8),
    (Feature::Concurrent, 18),
    (Feature::FixedAxes, 25),
    (Feature::Temporaries, 40),
    (Feature::Scalars, 45),
    (Feature::Reductions, 40),
    (Feature::Locations, 15),
    (Feature::Guards, 40),
    (Feature::Jumps, 18),
    (Feature::Whiles, 12),
    (Feature::ArraySyntax, 30),
    (Feature::Idioms, 35),
    (Feature::Integers, 25),
    (Feature::MixedKinds, 15),
    (Feature::Complex, 10),
    (Feature::Math, 18),
    (Feature::Calls, 16),
    (Feature::NaNs, 10),
    (Feature::Origins, 15),
    (Feature::OpenMp, 40),
];

pub struct Style {
    features: Vec<Feature>,
    /// The type of most data.
    pub real: Type,
    pub seed: u64,
}

impl Style {
    pub fn new(seed: u64) -> Self {
        let mut dice = Choices::new(seed);
        let features = FREQUENCIES.iter().filter(|(_, percent)| dice.chance(*percent)).map(|(feature, _)| *feature);
        Self { seed, features: features.collect(), real: dice.weighted(&[(3, Type::Real8), (1, Type::Real4)]) }
    }

    /// Whether a change in rounding changes the results only slightly, so that fast math can be checked.
    pub fn is_smooth(&self) -> bool {
        use Feature::{Calls, Guards, Jumps, Locations, Math, MixedKinds, NaNs, Whiles};
        self.real == Type::Real8
            && ![Calls, Guards, Jumps, Locations, Math, MixedKinds, NaNs, Whiles]
                .iter()
                .any(|feature| self.has(*feature))
    }

    pub fn complex(&self) -> Type {
        if self.real == Type::Real4 { Type::Complex4 } else { Type::Complex8 }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}
