//! The hosts and machines that compiled code is run with.

use super::{Checked, Sandbox};

/// The lengths of an SVE vector to emulate: the shortest, a common one and the longest.
const SVE_BYTES: [u32; 3] = [16, 64, 256];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Platform {
    Gfortran,
    Flang,
    /// gfortran for AArch64, under qemu.
    Sve,
}

impl Platform {
    pub fn host(self) -> &'static str {
        match self {
            Self::Gfortran => "gfortran",
            Self::Flang => "flang-22",
            Self::Sve => "aarch64-linux-gnu-gfortran",
        }
    }

    /// What makes fhoist compile for this platform, and all of the file by itself.
    pub fn flags(self) -> &'static str {
        match self {
            Self::Gfortran => "--fallback=never --abi=gfortran",
            Self::Flang => "--fallback=never --abi=flang",
            Self::Sve => "--fallback=never --abi=gfortran --target=aarch64-linux-gnu",
        }
    }

    /// Runs a command line on each machine of this platform, and gives each machine's name and what it printed.
    pub fn run(self, sandbox: &Sandbox, command: &str) -> Checked<Vec<(String, Vec<u8>)>> {
        self.runs(sandbox, command).collect()
    }

    /// The same, where each machine runs only when it is asked for.
    pub fn runs(self, sandbox: &Sandbox, command: &str) -> impl Iterator<Item = Checked<(String, Vec<u8>)>> {
        let emulated = |bytes| {
            let qemu = format!("qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve-default-vector-length={bytes}");
            (format!("{}-bit SVE", 8 * bytes), format!("{qemu} {command}"))
        };
        let machines = match self {
            Self::Sve => SVE_BYTES.map(emulated).into(),
            Self::Gfortran | Self::Flang => vec![("this machine".to_owned(), command.to_owned())],
        };
        machines.into_iter().map(|(machine, line)| match sandbox.run_raw(&Vec::from_iter(line.split_whitespace())) {
            Ok(printed) => Ok((machine, printed)),
            Err(message) => Err(format!("on {machine}, {message}")),
        })
    }
}
