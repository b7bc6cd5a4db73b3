//! The machine that code is compiled for, and how command-line names select it.

use std::fmt;

use crate::llvm;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub triple: String,
    /// LLVM's name for the processor.
    pub cpu: String,
    /// The processor to schedule for, if it is another.
    pub tune: Option<String>,
    /// LLVM's list of features, beyond those that the processor implies.
    pub features: String,
    pub vectors: VectorIsa,
    /// `-mprefer-vector-width`: the widest vectors to use, if they are narrower than the registers.
    pub preferred_bytes: Option<i64>,
    pub dispatch: Dispatch,
}

/// `--dispatch`: the better processors that get versions of their own, to be chosen at run time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dispatch {
    None,
    /// Those for which it pays.
    Auto,
    For(Vec<VectorIsa>),
}

/// The best vector instructions that a target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorIsa {
    Sse2,
    Avx,
    /// With fused multiply-add.
    Avx2,
    /// With the VL, DQ and BW extensions.
    Avx512,
    Neon,
    Sve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X86_64,
    AArch64,
}

/// The target options of a command line, in GCC's spelling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetRequest {
    /// `--target=`; the default is this machine's architecture.
    pub triple: Option<String>,
    /// `-march=`
    pub arch: Option<String>,
    /// `-mcpu=`
    pub cpu: Option<String>,
    /// `-mtune=`
    pub tune: Option<String>,
    /// What follows `-m` in flags such as `-mavx2` and `-mno-fma`, in order.
    pub features: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetError {
    Triple(String),
    Processor(Architecture, String),
    Feature(Architecture, String),
    /// `native` was asked of another architecture than this machine's.
    NotNative(Architecture),
    /// The features leave out the vector registers that the calling convention needs.
    NoVectors(Architecture),
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::X86_64 => "x86-64",
            Self::AArch64 => "AArch64",
        })
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triple(name) => write!(f, "unknown target `{name}`; use x86_64-linux-gnu or aarch64-linux-gnu"),
            Self::Processor(architecture, name) => {
                write!(f, "unknown {architecture} processor `{name}`; known ones are native")?;
                architecture.processors().try_for_each(|known| write!(f, ", {known}"))
            }
            Self::Feature(architecture, name) => write!(f, "unknown {architecture} feature `{name}`"),
            Self::NotNative(architecture) => write!(f, "`native` names this machine, which is not {architecture}"),
            Self::NoVectors(architecture) => write!(f, "{architecture} code needs its baseline vector instructions"),
        }
    }
}

impl std::error::Error for TargetError {}

macro_rules! known_names {
    ($file:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

impl Architecture {
    pub const HOST: Self = if cfg!(target_arch = "aarch64") { Self::AArch64 } else { Self::X86_64 };

    fn parse(triple: &str) -> Result<Self, TargetError> {
        let (name, system) = triple.split_once('-').unwrap_or((triple, "linux"));
        let is_linux = ["linux", "linux-gnu", "linux-musl"].iter().any(|ending| system.ends_with(ending));
        match name {
            "x86_64" | "amd64" if is_linux => Ok(Self::X86_64),
            "aarch64" | "arm64" if is_linux => Ok(Self::AArch64),
            _ => Err(TargetError::Triple(triple.into())),
        }
    }

    fn processors(self) -> impl Iterator<Item = &'static str> {
        match self {
            Self::X86_64 => known_names!("x86_64.cpus").lines(),
            Self::AArch64 => known_names!("aarch64.cpus").lines(),
        }
    }

    /// Whether LLVM has a feature of this name.
    fn has_feature(self, name: &str) -> bool {
        let known = match self {
            Self::X86_64 => known_names!("x86_64.features"),
            Self::AArch64 => known_names!("aarch64.features"),
        };
        known.lines().any(|feature| feature == name)
    }

    fn processor(self, name: &str) -> Result<String, TargetError> {
        match name {
            "native" if self == Self::HOST => Ok(llvm::host_cpu()),
            "native" => Err(TargetError::NotNative(self)),
            _ if self.processors().any(|known| known == name) => Ok(name.into()),
            _ => Err(TargetError::Processor(self, name.into())),
        }
    }
}

impl Target {
    /// What every processor of the architecture can run.
    pub fn baseline(architecture: Architecture) -> Self {
        let (triple, cpu, tune, vectors) = match architecture {
            Architecture::X86_64 => ("x86_64-unknown-linux-gnu", "x86-64", Some("generic".into()), VectorIsa::Sse2),
            Architecture::AArch64 => ("aarch64-unknown-linux-gnu", "generic", None, VectorIsa::Neon),
        };
        Self {
            triple: triple.into(),
            cpu: cpu.into(),
            tune,
            features: String::new(),
            vectors,
            preferred_bytes: None,
            dispatch: Dispatch::None,
        }
    }

    pub fn resolve(request: &TargetRequest) -> Result<Self, TargetError> {
        let architecture = request.triple.as_deref().map_or(Ok(Architecture::HOST), Architecture::parse)?;
        let baseline = Self::baseline(architecture);
        let mut target = baseline.clone();
        if let Some(cpu) = &request.cpu {
            target.select(cpu)?;
        }
        if let Some(arch) = &request.arch {
            // As in GCC, `-mcpu=` beside `-march=` only tunes.
            let tune = request.cpu.is_some().then_some(target.cpu);
            target = baseline.clone();
            target.select(arch)?;
            target.tune = tune.or(target.tune);
        }
        for flag in &request.features {
            target.switch(flag, "no-")?;
        }
        if let Some(name) = &request.tune {
            target.tune = Some(architecture.processor(if name == "intel" { "generic" } else { name })?);
        }
        if (&target.cpu, &target.features) != (&baseline.cpu, &baseline.features) {
            target.vectors = llvm::vector_isa(&target).ok_or(TargetError::NoVectors(architecture))?;
        }
        Ok(target)
    }

    pub fn architecture(&self) -> Architecture {
        match self.vectors {
            VectorIsa::Neon | VectorIsa::Sve => Architecture::AArch64,
            _ => Architecture::X86_64,
        }
    }

    /// The size of the vectors to use; for scalable ones, their least.
    pub fn vector_bytes(&self) -> i64 {
        let widest = match self.vectors {
            VectorIsa::Sse2 | VectorIsa::Neon | VectorIsa::Sve => 16,
            VectorIsa::Avx | VectorIsa::Avx2 => 32,
            VectorIsa::Avx512 => 64,
        };
        self.preferred_bytes.map_or(widest, |preferred| preferred.min(widest))
    }

    /// Takes a processor or an Arm architecture version, followed by any `+feature` or `+nofeature`.
    fn select(&mut self, name: &str) -> Result<(), TargetError> {
        let architecture = self.architecture();
        let mut parts = name.split('+');
        let base = parts.next().unwrap_or_default();
        let version = base.strip_prefix("arm").map(|version| version.replace('-', ""));
        if let Some(version) = version.filter(|version| architecture.has_feature(version)) {
            self.add_features(&format!("+{version}"));
            if version.starts_with("v9") {
                self.add_features("+sve2");
            }
        } else {
            (self.cpu, self.tune) = (architecture.processor(base)?, None);
            if base == "native" {
                self.add_features(&llvm::host_features());
            }
        }
        parts.try_for_each(|extension| self.switch(extension, "no"))
    }

    fn switch(&mut self, flag: &str, negation: &str) -> Result<(), TargetError> {
        let (sign, name) = flag.strip_prefix(negation).map_or(('+', flag), |name| ('-', name));
        let name = GCC_FEATURES.iter().find(|(gcc, _)| *gcc == name).map_or(name, |(_, llvm)| llvm);
        if !self.architecture().has_feature(name) || name.ends_with("bit-mode") || name == "64bit" {
            return Err(TargetError::Feature(self.architecture(), flag.into()));
        }
        self.add_features(&format!("{sign}{name}"));
        Ok(())
    }

    pub(crate) fn add_features(&mut self, list: &str) {
        if !self.features.is_empty() {
            self.features.push(',');
        }
        self.features.push_str(list);
    }
}

/// The features that GCC and LLVM name differently.
const GCC_FEATURES: [(&str, &str); 9] = [
    ("abm", "lzcnt"),
    ("fp", "fp-armv8"),
    ("fp16", "fullfp16"),
    ("memtag", "mte"),
    ("profile", "spe"),
    ("rdma", "rdm"),
    ("rng", "rand"),
    ("simd", "neon"),
    ("sse4", "sse4.2"),
];

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(triple: &str, arch: &str, features: &[&str]) -> Result<VectorIsa, TargetError> {
        let features = features.iter().map(|name| name.to_string()).collect();
        let request =
            TargetRequest { triple: Some(triple.into()), arch: Some(arch.into()), features, ..Default::default() };
        Target::resolve(&request).map(|target| target.vectors)
    }

    #[test]
    fn vector_instructions_follow_the_processor_and_its_features() {
        let x86: [(_, &[_], _); 9] = [
            ("x86-64-v2", &[], VectorIsa::Sse2),
            ("pentium4", &[], VectorIsa::Sse2),
            ("sandybridge", &[], VectorIsa::Avx),
            ("x86-64", &["avx2"], VectorIsa::Avx),
            ("x86-64", &["avx2", "fma"], VectorIsa::Avx2),
            ("znver3", &[], VectorIsa::Avx2),
            ("knl", &[], VectorIsa::Avx2),
            ("znver4", &["no-avx512f"], VectorIsa::Avx2),
            ("skylake-avx512", &[], VectorIsa::Avx512),
        ];
        for (arch, features, expected) in x86 {
            assert_eq!(resolve("x86_64-pc-linux-gnu", arch, features), Ok(expected), "{arch} {features:?}");
        }
        for arch in ["armv8-a", "armv8.2-a+fp16+simd", "neoverse-n1", "neoverse-v2+nosve"] {
            assert_eq!(resolve("aarch64-linux-gnu", arch, &[]), Ok(VectorIsa::Neon), "{arch}");
        }
        for arch in ["armv8.2-a+sve", "armv9-a", "a64fx", "neoverse-v1", "neoverse-v2"] {
            assert_eq!(resolve("aarch64-linux-gnu", arch, &[]), Ok(VectorIsa::Sve), "{arch}");
        }
    }

    #[test]
    fn unknown_names_are_errors() {
        use Architecture::{AArch64, X86_64};
        assert_eq!(resolve("riscv64-linux-gnu", "generic", &[]), Err(TargetError::Triple("riscv64-linux-gnu".into())));
        assert_eq!(resolve("x86_64", "a64fx", &[]), Err(TargetError::Processor(X86_64, "a64fx".into())));
        assert_eq!(resolve("aarch64", "armv8-a+avx", &[]), Err(TargetError::Feature(AArch64, "avx".into())));
        assert_eq!(resolve("x86_64", "x86-64", &["no-sse2"]), Err(TargetError::NoVectors(X86_64)));
        assert_eq!(resolve("aarch64", "armv8-a+nosimd", &[]), Err(TargetError::NoVectors(AArch64)));
    }
}
