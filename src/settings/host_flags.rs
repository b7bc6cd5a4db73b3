//! The flags that clap does not read, and the macros that the host defines.

use fhoist_frontend::source::{MacroOption, OpenMpMode};
use fhoist_lowering::Architecture;

use super::{Settings, listed};
use crate::cli::{Fallback, HostKind, Reader, Word};
use crate::driver::dependencies::quote_for_make;

/// Flags for the linker, the assembler or the host's own driver.
const HARMLESS: &str = "-l* -L* -Wl,* -Wa,* -Xlinker -Xassembler -shared* -static* -rdynamic -pie -no-pie -s -r -u -z \
    -T -e -B* -rpath -nostdlib -nodefaultlibs -nostartfiles -pthread -pipe -v -w -P -C --param* --sysroot* -specs=* \
    -save-temps* -dump* -Q* -R* -traditional-cpp";

impl Settings {
    pub(super) fn apply_host_flag(&mut self, word: &Word) {
        let text = |name| word.value_of(name).map(|value| value.to_string_lossy().into_owned());
        // Macros are read here, and not by clap, for the order of -D and -U.
        self.language.macros.extend(text("-D").map(MacroOption::Define).or(text("-U").map(MacroOption::Undefine)));
        if word.reader != Reader::Host || text("-U").is_some() || self.apply_dependency_flag(word) {
            return;
        }
        let search = ["-isystem", "-iquote", "-idirafter", "-fintrinsic-modules-path=", "-fintrinsic-modules-path"];
        if let Some(folder) = search.into_iter().find_map(|name| word.value_of(name)) {
            return self.language.include_dirs.push(folder.into());
        }
        match word.text.to_string_lossy().as_ref() {
            "-cpp" => self.language.preprocess = Some(true),
            "-nocpp" => self.language.preprocess = Some(false),
            name if name.starts_with("-g") => self.options.line_tables = name != "-g0",
            name if listed(HARMLESS, name) => {}
            name if name.starts_with("-Wp,") => {
                match name.split(',').skip(1).map(macro_option).collect::<Option<Vec<_>>>() {
                    Some(macros) => self.language.macros.extend(macros),
                    None => self.host_only.push(name.into()),
                }
            }
            name if listed("-W* -std=* -pedantic*", name) => self.host_checks = true,
            name => self.host_only.push(name.into()),
        }
    }

    fn apply_dependency_flag(&mut self, word: &Word) -> bool {
        let dependencies = &mut self.dependencies;
        if let Some(file) = word.value_of("-MF") {
            dependencies.file = Some(file.into());
        } else if let Some(target) = word.value_of("-MT").map(Into::into).or(word.value_of("-MQ").map(quote_for_make)) {
            dependencies.targets.push(target);
        } else if word.text == "-MP" {
            dependencies.phony_targets = true;
        } else if word.text == "-MD" || word.text == "-MMD" {
            dependencies.wanted = true;
        } else {
            return false;
        }
        true
    }

    /// The host's own macros when it may compile a part of the file, so that both read the same text.
    /// Otherwise those that do not depend on its release.
    pub(super) fn predefined_macros(&self) -> Vec<MacroOption> {
        let from_host = if self.fallback == Fallback::Auto { self.host_macros() } else { None };
        from_host.unwrap_or_else(|| self.constant_macros()).into_iter().map(MacroOption::Define).collect()
    }

    fn constant_macros(&self) -> Vec<String> {
        let mut macros = match (self.host.kind, self.options.target.architecture()) {
            (HostKind::Gfortran, _) => vec!["__GFORTRAN__", "_LANGUAGE_FORTRAN"],
            (HostKind::Flang, Architecture::X86_64) => vec!["__flang__", "__x86_64__", "__x86_64"],
            (HostKind::Flang, Architecture::AArch64) => vec!["__flang__", "__aarch64__", "__aarch64"],
        };
        if self.language.openmp == OpenMpMode::On {
            macros.push("_OPENMP=201511");
        }
        macros.into_iter().map(Into::into).collect()
    }
}

fn macro_option(flag: &str) -> Option<MacroOption> {
    let text = |prefix| flag.strip_prefix(prefix).filter(|text| !text.is_empty()).map(str::to_owned);
    text("-D").map(MacroOption::Define).or(text("-U").map(MacroOption::Undefine))
}
