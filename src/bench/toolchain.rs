//! The compilers that are timed, and how each builds a kernel's program.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

use super::Args;
use crate::cli::{HostKind, Reader, Word};
use crate::host::run_quietly;
use crate::peer::{Peer, absolute};
use crate::settings::listed;
use crate::{Error, files};

/// The flags that reach the linker. `-ffast-math` is not one: it would flush denormals in the whole program.
const LINKED_WITH: &str = "-fopenmp -l* -L* -Wl,*";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Name {
    Gfortran,
    Flang,
    Fhoist,
}

#[derive(Debug, Serialize)]
pub struct Compiler {
    pub name: Name,
    pub version: String,
    pub flags: Vec<String>,
}

pub struct Toolchain {
    /// fhoist's code links into the first one's program.
    peers: Vec<Peer>,
    /// What is added to the user's flags for every compiler.
    defaults: Vec<&'static str>,
    /// The user's options that only fhoist takes.
    own_options: Vec<OsString>,
}

impl Toolchain {
    pub fn find(args: &Args, words: &[Word]) -> Result<Self, Error> {
        let flags = &args.flags;
        let mut peers = Vec::new();
        for (kind, named) in [(HostKind::Gfortran, &args.gfortran), (HostKind::Flang, &args.flang)] {
            peers.extend(Peer::find(kind, named.as_deref(), flags, words)?);
        }
        peers.sort_by_key(|peer| flags.abi.is_some_and(|abi| abi != peer.settings.host.kind));
        if peers.is_empty() {
            let advice = "install one, or name it with --gfortran or --flang";
            return Err(Error::Input(format!("cannot find gfortran or flang; {advice}")));
        }
        let native = if cfg!(target_arch = "aarch64") { "-mcpu=native" } else { "-march=native" };
        let defaults = [
            (flags.optimization.is_none(), "-O3"),
            (flags.machine.is_empty(), native),
            (args.threads.is_some(), "-fopenmp"),
        ];
        let is_own = |word: &&Word| {
            word.reader == Reader::Fhoist
                && ["--disable", "--fallback"].iter().any(|name| word.value_of(name).is_some())
        };
        Ok(Self {
            peers,
            defaults: defaults.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag)).collect(),
            own_options: words.iter().filter(is_own).flat_map(Word::arguments).map(Into::into).collect(),
        })
    }

    /// In the order of their names.
    pub fn compilers(&self) -> Vec<Compiler> {
        let describe = |name, version: &str, extra: Vec<OsString>| {
            let flags = self.shared_flags().into_iter().chain(extra).map(|flag| flag.to_string_lossy().into_owned());
            Compiler { name, version: version.into(), flags: flags.collect() }
        };
        let peer = |peer| describe(name(peer), &peer.version, best_flags(peer).into_iter().map(Into::into).collect());
        let mut compilers: Vec<_> = self.peers.iter().map(peer).collect();
        compilers.push(describe(Name::Fhoist, concat!("fhoist ", env!("CARGO_PKG_VERSION")), self.own_options.clone()));
        compilers.sort_by_key(|compiler| compiler.name);
        compilers
    }

    fn shared_flags(&self) -> Vec<OsString> {
        self.defaults.iter().map(Into::into).chain(self.peers[0].settings.compiler_flags()).collect()
    }

    /// One program for each compiler, each in a folder of its own within `scratch`.
    pub fn build(&self, source: &Path, driver: &str, scratch: &Path) -> Result<BTreeMap<Name, PathBuf>, Error> {
        let folder = |name| folder_of(name, scratch);
        let mut programs = BTreeMap::new();
        for peer in &self.peers {
            let folder = folder(name(peer))?;
            self.compile_with_peer(peer, source, driver, &folder)?;
            programs.insert(name(peer), self.link(peer, &folder, &folder)?);
        }
        let (host, folder) = (&self.peers[0], folder(Name::Fhoist)?);
        self.compile_with_fhoist(host, source, &folder)?;
        programs.insert(Name::Fhoist, self.link(host, &scratch.join(name(host).to_string()), &folder)?);
        Ok(programs)
    }

    /// The same for a whole program, of which fhoist's host compiles what is outside the subset.
    pub fn build_whole(&self, sources: &[PathBuf], scratch: &Path) -> Result<BTreeMap<Name, PathBuf>, Error> {
        let mut programs = BTreeMap::new();
        for (name, peer) in self.peers.iter().map(|peer| (name(peer), peer)).chain([(Name::Fhoist, &self.peers[0])]) {
            let folder = folder_of(name, scratch)?;
            let mut command = match name {
                Name::Fhoist => self.fhoist(peer, "--fallback=auto", &sources[0], &folder)?,
                _ => peer.command(&sources[0], &folder),
            };
            if name != Name::Fhoist {
                command.args(&self.defaults).args(best_flags(peer));
            }
            command.args(sources.iter().map(|source| absolute(source))).args(self.libraries());
            run_quietly(command.args(["-o", "program"]))?;
            programs.insert(name, folder.join("program"));
        }
        Ok(programs)
    }

    fn compile_with_peer(&self, peer: &Peer, source: &Path, driver: &str, folder: &Path) -> Result<(), Error> {
        let command = || {
            let mut command = peer.command(source, folder);
            command.args(&self.defaults).args((name(peer) == Name::Gfortran).then_some("-ffree-line-length-none"));
            command
        };
        run_quietly(command().args(best_flags(peer)).args(["-c", "-o", "kernel.o"]).arg(absolute(source)))?;
        files::write_whole(&folder.join("driver.f90"), driver.as_bytes())?;
        // Checksums must not be reordered or lose a NaN.
        run_quietly(command().args(["-O1", "-fno-fast-math", "-ffree-form", "-c", "driver.f90"])).map(drop)
    }

    /// Unless the user allows it, nothing falls back: the time would be the host's.
    fn compile_with_fhoist(&self, host: &Peer, source: &Path, folder: &Path) -> Result<(), Error> {
        let mut command = self.fhoist(host, "--fallback=never", source, folder)?;
        run_quietly(command.args(["-c", "-o", "kernel.o"]).arg(absolute(source))).map(drop)
    }

    fn fhoist(&self, host: &Peer, fallback: &str, source: &Path, folder: &Path) -> Result<Command, Error> {
        let program = std::env::current_exe().map_err(|cause| Error::cannot("find", "fhoist".as_ref(), cause))?;
        let mut command = Command::new(program);
        host.move_to(&mut command, source, folder);
        command.args(self.shared_flags()).arg(fallback).args(&self.own_options);
        command.arg(format!("--abi={}", name(host))).arg("--host").arg(host.settings.host.program());
        Ok(command)
    }

    fn libraries(&self) -> impl Iterator<Item = OsString> {
        self.shared_flags().into_iter().filter(|flag| listed(LINKED_WITH, &flag.to_string_lossy()))
    }

    fn link(&self, peer: &Peer, driver_folder: &Path, folder: &Path) -> Result<PathBuf, Error> {
        let program = folder.join("program");
        let mut command = peer.settings.host.command();
        command.arg(driver_folder.join("driver.o")).arg(folder.join("kernel.o")).arg("-o").arg(&program);
        run_quietly(command.args(self.libraries()).arg("-lm"))?;
        Ok(program)
    }
}

fn folder_of(name: Name, scratch: &Path) -> Result<PathBuf, Error> {
    let folder = scratch.join(name.to_string());
    std::fs::create_dir(&folder).map_err(|cause| Error::cannot("write", &folder, cause)).map(|()| folder)
}

fn name(peer: &Peer) -> Name {
    match peer.settings.host.kind {
        HostKind::Gfortran => Name::Gfortran,
        HostKind::Flang => Name::Flang,
    }
}

/// What a peer leaves off by default that fhoist and the other peer do.
fn best_flags(peer: &Peer) -> Vec<&'static str> {
    let floats = peer.settings.options.floats;
    match peer.settings.host.kind {
        HostKind::Gfortran => vec!["-funroll-loops"],
        HostKind::Flang => {
            let flags = [
                (floats.reorder, "-fstack-arrays"),
                (floats.allows_libmvec(), "-fveclib=libmvec"),
                // flang's needs a linker plugin that few machines have.
                (peer.settings.has_flag("-flto*"), "-fno-lto"),
            ];
            flags.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag)).collect()
        }
    }
}
