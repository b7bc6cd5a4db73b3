//! The user's flags, as the host is to see them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use fhoist_lowering::MathLibrary;

use super::{capture, run_quietly};
use crate::cli::{HostKind, Reader, Word};
use crate::settings::{Settings, is_fortran, listed};
use crate::{files, scratch};

/// What the host is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The user's own command, or one file of it.
    Whole,
    /// One file, for which fhoist writes the rule that `-MD` asks for.
    WholeWithoutRule,
    /// Messages and module files, and no code.
    Check,
    /// Code that is joined with fhoist's, after a check has given the messages and module files.
    Part,
    /// As `Part`, for tables that no processor or run-time check bears on.
    Support,
}

/// fhoist may know a processor that the host does not.
const PROCESSOR_FLAGS: &str = "-march=* -mcpu=* -mtune=*";
/// Flags that name or write files after the object, or that describe its code. They suit only the user's own object.
const OWN_OBJECT_FLAGS: &str = "-gsplit-dwarf* -frecord-gcc-switches -frecord-command-line -fprofile-generate* \
    -fprofile-use* -fbranch-probabilities -fauto-profile* -save-temps* -fopt-info* -dumpbase* -dumpdir";
const LINKER_FLAGS: &str = "-l* -L* -Wl,* -Xlinker -shared* -static* -rdynamic -pie -no-pie -rpath";

impl Settings {
    /// The host with the user's flags, and with no input, output or stage.
    pub(crate) fn host_command(&self, purpose: Purpose) -> Command {
        let mut command = self.host.command();
        command.args(self.host_flags(purpose));
        command
    }

    pub(crate) fn host_flags(&self, purpose: Purpose) -> Vec<OsString> {
        let flags = self.words.iter().filter(|word| {
            let name = word.text.to_string_lossy();
            word.reader != Reader::Input && !listed(LINKER_FLAGS, &name) && serves(&name, purpose)
        });
        let flags = flags.flat_map(|word| self.spell_for_host(word));
        self.leading_flag().into_iter().chain(flags).chain(self.trailing_flags()).collect()
    }

    /// The host with the user's flags and inputs in their order, each input as `substitute` names it.
    pub(crate) fn host_command_line(&self, mut substitute: impl FnMut(&OsString) -> OsString) -> Command {
        let mut command = self.host.command();
        command.args(self.leading_flag());
        for word in &self.words {
            match word.reader {
                Reader::Input => command.arg(substitute(&word.text)),
                _ => command.args(self.spell_for_host(word)),
            };
        }
        command.args(self.trailing_flags());
        command
    }

    /// fhoist reads free-form lines of any length, and the host must read what it reads.
    fn leading_flag(&self) -> Option<OsString> {
        let reads_fortran = self.inputs.iter().any(|input| is_fortran(input));
        (self.host.kind == HostKind::Gfortran && reads_fortran).then(|| "-ffree-line-length-none".into())
    }

    /// Where math functions are to be scalar, gfortran must not call glibc's vector forms. The only other flag that stops
    /// it, `-nostdinc`, also hides the system's headers.
    fn trailing_flags(&self) -> Vec<OsString> {
        let is_needed = self.host.kind == HostKind::Gfortran && self.options.floats.library == MathLibrary::Scalar;
        if is_needed { vec!["-fno-tree-loop-vectorize".into(), "-fno-tree-slp-vectorize".into()] } else { Vec::new() }
    }

    /// fhoist takes some flags of each host under the other too.
    fn spell_for_host(&self, word: &Word) -> Vec<OsString> {
        let name = word.text.to_string_lossy();
        let unknown = match self.host.kind {
            HostKind::Gfortran => "-fveclib=* -fvectorize -fdo-concurrent-to-openmp=*",
            HostKind::Flang => "-fveclib=builtin -fcheck=bounds -fbounds-check -ffpe-trap=* -ffree-line-length-*",
        };
        if word.reader == Reader::Fhoist || listed(unknown, &name) {
            Vec::new()
        } else if self.host.kind == HostKind::Gfortran && name == "-fno-vectorize" {
            vec!["-fno-tree-vectorize".into()]
        } else {
            word.arguments().map(Into::into).collect()
        }
    }

    /// Runs the host with the user's flags and these on an empty source.
    pub(crate) fn ask_host(&self, flags: &[&str]) -> Option<Output> {
        let folder = scratch::folder().ok()?;
        let source = folder.path().join("empty.F90");
        files::write_whole(&source, b"").ok()?;
        capture(self.host_command(Purpose::Check).args(flags).arg(source)).ok()
    }

    /// Where gfortran keeps `omp_lib.h`.
    pub(crate) fn host_include_dir(&self) -> Option<PathBuf> {
        let answer = run_quietly(self.host.command().arg("-print-file-name=finclude")).ok()?;
        Some(PathBuf::from(OsStr::from_bytes(answer.trim_ascii_end()))).filter(|folder| folder.is_absolute())
    }

    /// The macros that the host defines under the user's flags, each as it would follow `-D`.
    pub(crate) fn host_macros(&self) -> Option<Vec<String>> {
        let answer = self.ask_host(&["-E", "-dM"]).filter(|answer| answer.status.success())?;
        let listing = String::from_utf8_lossy(&answer.stdout);
        let definitions = listing.lines().filter_map(|line| line.strip_prefix("#define "));
        let definitions = definitions.map(|line| line.split_once(' ').unwrap_or((line, "")));
        let definitions = definitions.filter(|(name, _)| !matches!(*name, "__FILE__" | "__LINE__" | "__TIMESTAMP__"));
        Some(definitions.map(|(name, body)| format!("{name}={body}")).collect())
    }
}

fn serves(flag: &str, purpose: Purpose) -> bool {
    match purpose {
        Purpose::Whole => true,
        Purpose::WholeWithoutRule => !flag.starts_with("-M"),
        Purpose::Check => {
            !["-M* -fsyntax-only", PROCESSOR_FLAGS, OWN_OBJECT_FLAGS].iter().any(|list| listed(list, flag))
        }
        Purpose::Support => {
            serves(flag, Purpose::Part)
                && !listed("-O* -g* -fcheck=* -fbounds-check", flag)
                && !listed(PROCESSOR_FLAGS, flag)
        }
        Purpose::Part => {
            !listed("-M* -J* -std=f* --std=f* -pedantic* --pedantic* -Werror* -flto* -fwhole-program -fdump-*", flag)
                && !listed(OWN_OBJECT_FLAGS, flag)
        }
    }
}
