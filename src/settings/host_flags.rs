//! The flags that clap does not read, and the macros that the host defines.

use fhoist_frontend::source::{MacroOption, OpenMpMode};
use fhoist_lowering::Architecture;

use super::{Settings, harmless, listed, object};
use crate::cli::{Fallback, HostKind, Reader, Word};
use crate::driver::dependencies::quote_for_make;

/// The `-g` flags that ask for debugging information. The others only shape it.
const DEBUG_LEVELS: &str = "-g1 -g2 -g3 -ggdb* -gdwarf -gdwarf-* -gline-*";

impl Settings {
    pub(super) fn apply_host_flag(&mut self, word: &Word) {
        let text = |name| word.value_of(name).map(|value| value.to_string_lossy().into_owned());
        // Macros are read here, and not by clap, for the order of -D and -U.
        self.language.macros.extend(text("-D").map(MacroOption::Define).or(text("-U").map(MacroOption::Undefine)));
        let name = word.text.to_string_lossy();
        if name.starts_with("-mbranch-protection=") {
            object::apply(&name, &mut self.options.object);
        }
        self.options.line_tables |= name == "-g";
        let is_read = text("-U").is_some() || self.apply_dependency_flag(word) || self.apply_folder_flag(word);
        if word.reader != Reader::Host || is_read {
            return;
        }
        match name.as_ref() {
            "-cpp" => self.language.preprocess = Some(true),
            "-nocpp" => self.language.preprocess = Some(false),
            "-g0" | "-ggdb0" => self.options.line_tables = false,
            name if listed(DEBUG_LEVELS, name) => self.options.line_tables = true,
            name if name.starts_with("-g") || listed(harmless::DRIVER, name) => {}
            "-std=f95" | "--std=f95" => {
                self.language.reallocates.get_or_insert(false);
                self.host_checks = true;
            }
            name if name.starts_with("-Wp,") => {
                match name.split(',').skip(1).map(macro_option).collect::<Option<Vec<_>>>() {
                    Some(macros) => self.language.macros.extend(macros),
                    None => self.host_only.push(name.into()),
                }
            }
            name if listed("-W* -H -std=* --std=* -pedantic* --pedantic* --all-warnings --extra-warnings", name) => {
                self.host_checks = true
            }
            name => self.host_only.push(name.into()),
        }
    }

    fn apply_folder_flag(&mut self, word: &Word) -> bool {
        let folders = &mut self.language.folders;
        let lists = [
            (["-fintrinsic-modules-path=", "-fintrinsic-modules-path"].as_slice(), &mut folders.intrinsic),
            (&["-isystem", "-iquote"], &mut folders.system),
            (&["-idirafter"], &mut folders.last),
        ];
        for (names, list) in lists {
            if let Some(folder) = names.iter().find_map(|name| word.value_of(name)) {
                list.push(folder.into());
                return true;
            }
        }
        false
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
