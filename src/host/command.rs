//! The user's flags, as the host is to see them.

use std::ffi::OsString;
use std::process::Command;

use super::run_quietly;
use crate::cli::{HostKind, Reader, Word};
use crate::settings::{Settings, listed};

/// What the host is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The user's own command, or one file of it.
    Whole,
    /// Messages and module files, and no code.
    Check,
    /// Code that is joined with fhoist's, after a check has given the messages and module files.
    Part,
}

const LINKER_FLAGS: &str = "-l* -L* -Wl,* -Xlinker -shared* -static* -rdynamic -pie -no-pie -rpath";

impl Settings {
    /// The host with the user's flags, and with no input, output or stage.
    pub(crate) fn host_command(&self, purpose: Purpose) -> Command {
        let mut command = self.bare_host_command();
        for word in &self.words {
            let name = word.text.to_string_lossy();
            if word.reader != Reader::Input && !listed(LINKER_FLAGS, &name) && serves(&name, purpose) {
                command.args(self.spell_for_host(word));
            }
        }
        command
    }

    /// The host with the user's flags and inputs in their order, each input as `substitute` names it.
    pub(crate) fn host_command_line(&self, mut substitute: impl FnMut(&OsString) -> OsString) -> Command {
        let mut command = self.bare_host_command();
        for word in &self.words {
            match word.reader {
                Reader::Input => command.arg(substitute(&word.text)),
                _ => command.args(self.spell_for_host(word)),
            };
        }
        command
    }

    fn bare_host_command(&self) -> Command {
        let mut command = self.host.command();
        // fhoist reads free-form lines of any length, and the host must read what it reads.
        let reads_fortran = self.inputs.iter().any(|input| crate::driver::is_fortran(input));
        if self.host.kind == HostKind::Gfortran && reads_fortran {
            command.arg("-ffree-line-length-none");
        }
        command
    }

    /// fhoist takes some flags of each host under the other too.
    fn spell_for_host(&self, word: &Word) -> Vec<OsString> {
        let name = word.text.to_string_lossy();
        let unknown = match self.host.kind {
            HostKind::Gfortran => "-fveclib=* -fvectorize -fdo-concurrent-to-openmp=*",
            HostKind::Flang => "-fcheck=bounds -fbounds-check -ffpe-trap=* -ffree-line-length-* -fopenmp-simd",
        };
        if word.reader == Reader::Fhoist || listed(unknown, &name) {
            Vec::new()
        } else if self.host.kind == HostKind::Gfortran && name == "-fno-vectorize" {
            vec!["-fno-tree-vectorize".into()]
        } else {
            word.arguments().map(Into::into).collect()
        }
    }

    /// The macros that the host defines under the user's flags, each as it would follow `-D`.
    pub(crate) fn host_macros(&self) -> Option<Vec<String>> {
        let query = ["-cpp", "-E", "-dM", "-ffree-form", "-x", "f95-cpp-input", "/dev/null"];
        let listing = run_quietly(self.host_command(Purpose::Check).args(query)).ok()?;
        let listing = String::from_utf8_lossy(&listing);
        let definitions = listing.lines().filter_map(|line| line.strip_prefix("#define "));
        let definitions = definitions.map(|line| line.split_once(' ').unwrap_or((line, "")));
        let definitions = definitions.filter(|(name, _)| !matches!(*name, "__FILE__" | "__LINE__"));
        Some(definitions.map(|(name, body)| format!("{name}={body}")).collect())
    }
}

fn serves(flag: &str, purpose: Purpose) -> bool {
    match purpose {
        Purpose::Whole => true,
        // fhoist may know a processor that the host does not.
        Purpose::Check => !listed("-M* -march=* -mcpu=* -mtune=* -fsyntax-only", flag),
        Purpose::Part => !listed("-M* -J* -std=* -pedantic* -Werror* -flto* -save-temps* -fdump-*", flag),
    }
}
