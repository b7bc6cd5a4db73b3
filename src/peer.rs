//! The compilers that `compare` and `bench` set fhoist beside.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::cli::{Flags, HostKind, Word};
use crate::host::{Purpose, find_program, run_quietly};
use crate::settings::Settings;

pub struct Peer {
    /// The user's flags, with this compiler as the host.
    pub settings: Settings,
    /// The first line of what it says to `--version`.
    pub version: String,
}

impl Peer {
    /// Gives nothing if no program was named and none of the usual names is installed.
    pub fn find(kind: HostKind, named: Option<&str>, flags: &Flags, words: &[Word]) -> Result<Option<Self>, Error> {
        let host = named.map(locate).transpose()?;
        let settings = Settings::resolve(Flags { host, abi: Some(kind), ..flags.clone() }, words.to_vec())?;
        if !settings.host.is_installed() {
            return Ok(None);
        }
        let answer = run_quietly(settings.host.command().arg("--version"))?;
        let version = String::from_utf8_lossy(&answer).lines().next().unwrap_or_default().to_string();
        if version.contains("flang") != (kind == HostKind::Flang) {
            let wanted = if kind == HostKind::Flang { "flang" } else { "gfortran" };
            return Err(Error::Usage(format!("{} is not {wanted}: it says `{version}`", settings.host.program())));
        }
        Ok(Some(Self { settings, version }))
    }

    /// The peer with the user's flags, working in `folder`.
    pub fn command(&self, source: &Path, folder: &Path) -> Command {
        let mut command = self.settings.host_command(Purpose::Part);
        self.move_to(&mut command, source, folder);
        command
    }

    /// Makes a compiler write its module files to `folder`, and still find what it would from here.
    pub fn move_to(&self, command: &mut Command, source: &Path, folder: &Path) {
        command.current_dir(folder).arg("-I.");
        for searched in self.settings.module_dirs(source) {
            command.arg("-I").arg(absolute(&searched));
        }
    }
}

fn locate(name: &str) -> Result<String, Error> {
    let found = find_program(name).ok_or_else(|| Error::Input(format!("cannot find the compiler {name}")))?;
    Ok(absolute(&found).to_string_lossy().into_owned())
}

pub fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.into())
}
