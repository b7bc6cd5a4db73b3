//! The host: the compiler that the program already uses.

mod command;
mod process;

use std::path::Path;
use std::process::Command;

use fhoist_lowering::{Architecture, Target};

pub(crate) use command::Purpose;
pub use process::{capture, find_program, run_quietly};

use crate::Error;
use crate::cli::{Flags, HostKind};

/// Set for the host, so that a host that is fhoist under another name does not start itself for ever.
const NESTED: &str = "FHOIST_IS_HOST";

const FLANG_NAMES: [&str; 3] = ["flang-22", "flang", "flang-new"];

#[derive(Clone, Debug)]
pub struct Host {
    pub kind: HostKind,
    /// The program and its first arguments, if the user named it.
    named: Vec<String>,
    /// The target's triple as GNU tools spell it, when it is not this machine's.
    cross_triple: Option<&'static str>,
}

impl Host {
    pub(crate) fn choose(flags: &Flags) -> Result<Self, Error> {
        if std::env::var_os(NESTED).is_some() {
            return Err(Error::Usage("the host compiler is fhoist itself; name gfortran or flang with --host".into()));
        }
        let named = match flags.host.as_deref() {
            None => Vec::new(),
            Some(path) if Path::new(path).is_file() => vec![path.to_owned()],
            Some(line) => shlex::split(line).ok_or_else(|| Error::Usage(format!("unbalanced quotes in `{line}`")))?,
        };
        let mut host = Self { kind: HostKind::Gfortran, named, cross_triple: None };
        host.kind = flags.abi.unwrap_or_else(|| host.identify());
        Ok(host)
    }

    /// The last parts of the paths in the command, since a folder's name says nothing of the compiler in it.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.named.iter().filter_map(|word| word.rsplit('/').next())
    }

    fn identify(&self) -> HostKind {
        let is_named = |part| self.names().any(|name| name.contains(part));
        let says_flang = || {
            let version = capture(self.command().arg("--version"));
            version.is_ok_and(|version| String::from_utf8_lossy(&version.stdout).contains("flang"))
        };
        let is_flang = is_named("flang") || (!self.named.is_empty() && !is_named("gfortran") && says_flang());
        if is_flang { HostKind::Flang } else { HostKind::Gfortran }
    }

    /// The target of a cross compiler.
    pub(crate) fn implied_triple(&self) -> Option<&'static str> {
        let architectures = [Architecture::AArch64, Architecture::X86_64];
        architectures.map(gnu_triple).into_iter().find(|triple| self.names().any(|name| name.starts_with(triple)))
    }

    pub(crate) fn aim_at(&mut self, target: &Target) {
        let triple = gnu_triple(target.architecture());
        self.cross_triple = Some(triple).filter(|triple| !triple.starts_with(std::env::consts::ARCH));
    }

    /// The name of a GNU tool, such as `ld`, for the target.
    pub fn tool(&self, name: &str) -> String {
        self.cross_triple.map_or_else(|| name.to_owned(), |triple| format!("{triple}-{name}"))
    }

    pub fn program(&self) -> String {
        match (self.named.first(), self.kind) {
            (Some(program), _) => program.clone(),
            (None, HostKind::Gfortran) => self.tool("gfortran"),
            (None, HostKind::Flang) => {
                FLANG_NAMES.into_iter().find(|name| find_program(name).is_some()).unwrap_or("flang").to_owned()
            }
        }
    }

    pub fn is_installed(&self) -> bool {
        find_program(&self.program()).is_some()
    }

    pub(crate) fn accepts(&self, flag: &str) -> bool {
        run_quietly(self.command().args([flag, "-w", "-fsyntax-only", "-x", "f95", "/dev/null"])).is_ok()
    }

    /// The host, aimed at the target, with none of the user's flags.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.program());
        command.args(self.named.iter().skip(1)).env(NESTED, "1");
        if let (HostKind::Flang, Some(triple)) = (self.kind, self.cross_triple) {
            command.arg(format!("--target={triple}"));
        }
        command
    }

    /// Runs a command of the host's, and lets it speak to the user.
    pub(crate) fn run(&self, command: &mut Command) -> Result<(), Error> {
        let program = self.program();
        match command.status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) if status.code().is_some() => Err(Error::Reported),
            Ok(status) => Err(Error::Input(format!("the host compiler {program} ended with {status}"))),
            Err(cause) => Err(Error::Input(format!(
                "cannot run the host compiler {program}: {cause}; install it, or name another with --host or FHOIST_HOST"
            ))),
        }
    }
}

fn gnu_triple(architecture: Architecture) -> &'static str {
    match architecture {
        Architecture::X86_64 => "x86_64-linux-gnu",
        Architecture::AArch64 => "aarch64-linux-gnu",
    }
}
