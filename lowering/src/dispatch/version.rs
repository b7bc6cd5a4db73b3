//! The kinds of processor that a procedure can have versions for.

use fhoist_dialects::loops::Procedure;

use crate::cost::Machine;
use crate::{Architecture, Dispatch, Options, Pass, Target, VectorIsa};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    Baseline,
    Avx2,
    Avx512,
    Sve,
}

/// Few processors run the baseline, so it does without the transforms that copy a loop's body. It is still vectorized.
const NOT_IN_BASELINE: [Pass; 9] = [
    Pass::Tile,
    Pass::Skew,
    Pass::Pack,
    Pass::Jam,
    Pass::Align,
    Pass::Realign,
    Pass::Interleave,
    Pass::Prefetch,
    Pass::Stream,
];

impl Version {
    /// It ends the symbol of the version, after a dot, which no name in a program has.
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Sve => "sve",
        }
    }

    /// A procedure that is the same for all processors is the baseline's too.
    pub fn of(procedure: &Procedure) -> Self {
        let ending = procedure.symbol.rsplit_once('.').map(|(_, ending)| ending);
        [Self::Avx2, Self::Avx512, Self::Sve].into_iter().find(|it| Some(it.name()) == ending).unwrap_or(Self::Baseline)
    }

    /// Those that the target asks for beyond its baseline, the least demanding first.
    pub fn wanted(target: &Target) -> Vec<Self> {
        let all: &[_] = match target.vectors {
            VectorIsa::Sse2 | VectorIsa::Avx => &[(VectorIsa::Avx2, Self::Avx2), (VectorIsa::Avx512, Self::Avx512)],
            VectorIsa::Avx2 => &[(VectorIsa::Avx512, Self::Avx512)],
            VectorIsa::Neon => &[(VectorIsa::Sve, Self::Sve)],
            VectorIsa::Avx512 | VectorIsa::Sve => &[],
        };
        let is_wanted = |vectors: &VectorIsa| match &target.dispatch {
            Dispatch::None => false,
            // Most processors with SVE have registers no longer than NEON's.
            Dispatch::Auto => target.architecture() == Architecture::X86_64,
            Dispatch::For(listed) => listed.contains(vectors),
        };
        all.iter().filter(|(vectors, _)| is_wanted(vectors)).map(|(_, version)| *version).collect()
    }

    /// What the version is compiled with. It fuses multiply-adds only if the baseline does, so their bits agree.
    pub fn options(self, common: &Options) -> Options {
        let mut options = common.clone();
        let (target, floats) = (&mut options.target, &mut options.floats);
        floats.contract &= Machine::of(target).has_fma;
        let mut become_level =
            |cpu: &str, vectors| (target.cpu, target.features, target.vectors) = (cpu.into(), String::new(), vectors);
        match self {
            Self::Baseline => options.disabled.extend(NOT_IN_BASELINE),
            Self::Avx2 => become_level("x86-64-v3", VectorIsa::Avx2),
            Self::Avx512 => become_level("x86-64-v4", VectorIsa::Avx512),
            Self::Sve => {
                target.add_features("+sve");
                target.vectors = VectorIsa::Sve;
            }
        }
        options
    }
}
