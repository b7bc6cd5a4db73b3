//! What a command line asks of each stage, resolved once.

mod features;
mod floats;
mod harmless;
mod host_flags;
mod machine;
mod narrow;
mod object;
mod search;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use fhoist_frontend::source::{Form, MacroOption, OpenMpMode, SourceOptions};
use fhoist_lowering::abi::Underscoring;
use fhoist_lowering::{Floats, Level, ObjectOptions, Options};

pub use search::Folders;

use crate::Error;
use crate::cli::{Fallback, Flags, HostKind, Optimization, Reader, Word};
use crate::host::Host;
use crate::profile::{Profile, Recording};

#[derive(Clone, Debug)]
pub struct Settings {
    /// The files on the command line.
    pub inputs: Vec<PathBuf>,
    pub options: Options,
    pub language: Language,
    /// Its kind is the ABI.
    pub host: Host,
    pub fallback: Fallback,
    pub(crate) recording: Recording,
    /// The statements that `fhoist bisect` leaves to the host, each as the number of a file and a byte in it.
    pub(crate) kept_places: Vec<(u32, u32)>,
    pub(crate) dependencies: Dependencies,
    /// Flags that fhoist does not honour and may not ignore, so that the host must compile each file that they bear on.
    pub(crate) host_only: Vec<String>,
    /// Flags such as `-Wall` and `-std=` ask for the host's verdict on the source.
    pub(crate) host_checks: bool,
    pub(crate) words: Vec<Word>,
}

/// How source files are read and what they mean.
#[derive(Clone, Debug, Default)]
pub struct Language {
    /// When absent, this and `preprocess` follow a file's extension.
    pub form: Option<Form>,
    pub preprocess: Option<bool>,
    pub macros: Vec<MacroOption>,
    pub folders: Folders,
    pub fixed_line_length: Option<usize>,
    pub openmp: OpenMpMode,
    /// DO CONCURRENT runs on threads.
    pub threaded_do_concurrent: bool,
    pub default_integer_8: bool,
    pub default_real_8: bool,
    pub default_double_8: bool,
    pub implicit_none: bool,
    pub check_bounds: bool,
    pub underscoring: Underscoring,
    /// `-frealloc-lhs` or its opposite, if either was given.
    pub reallocates: Option<bool>,
    pub recursive: bool,
    /// In bytes; a negative size is no limit.
    pub max_stack_var_size: Option<i64>,
}

/// `-MD` and its kin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dependencies {
    pub wanted: bool,
    pub file: Option<PathBuf>,
    /// Already quoted for Make.
    pub targets: Vec<OsString>,
    pub phony_targets: bool,
}

impl Settings {
    pub(crate) fn resolve(flags: Flags, words: Vec<Word>) -> Result<Self, Error> {
        let mut host = Host::choose(&flags)?;
        let (mut target, mut host_only) =
            machine::resolve(flags.target.as_deref().or(host.implied_triple()), &flags.machine, &host)?;
        if let Some(list) = &flags.dispatch {
            target.dispatch = machine::dispatch(list, &target)?;
        }
        host.aim_at(&target);
        let options = Options {
            target,
            level: level(&flags),
            floats: Floats::default(),
            strict_aliasing: true,
            disabled: flags.disable.into_iter().collect(),
            long_procedure: flags.long_procedure,
            line_tables: flags.debug,
            position_independent: true,
            object: ObjectOptions::default(),
            recorded: Default::default(),
            forced_plans: flags.plan,
            gives_all_reasons: false,
        };
        let folders = Folders { named: flags.include_dirs, modules: flags.module_dir, ..Folders::default() };
        let language = Language { folders, ..Language::default() };
        let mut settings = Self {
            inputs: flags.inputs,
            options,
            language,
            host,
            fallback: flags.fallback,
            recording: Recording {
                instrument: flags.instrument,
                profile: flags.profile.map(|path| Profile::read(&[path])).transpose()?,
            },
            kept_places: Vec::new(),
            dependencies: Dependencies::default(),
            host_only: Vec::new(),
            host_checks: false,
            words: Vec::new(),
        };
        settings.apply_features(&flags.features, flags.optimization == Some(Optimization::Fast))?;
        for word in &words {
            settings.apply_host_flag(word);
        }
        settings.host_only.append(&mut host_only);
        settings.words = words;
        Ok(settings)
    }

    /// The flags that gfortran and flang share with fhoist, as the user spelled them, without inputs and outputs.
    pub fn compiler_flags(&self) -> Vec<OsString> {
        let shared = self.words.iter().filter(|word| matches!(word.reader, Reader::Both | Reader::Host));
        shared.flat_map(Word::arguments).map(Into::into).collect()
    }

    /// Whether the command line has a flag of a list, as [`listed`] reads it.
    pub(crate) fn has_flag(&self, list: &str) -> bool {
        self.words.iter().any(|word| word.reader != Reader::Input && listed(list, &word.text.to_string_lossy()))
    }

    /// The host gives static storage to larger local arrays of fixed size, unless their procedure is RECURSIVE.
    pub fn largest_stack_variable(&self) -> Option<u64> {
        const GFORTRANS_DEFAULT: u64 = 65_536;
        let language = &self.language;
        match language.max_stack_var_size {
            _ if self.host.kind == HostKind::Flang || language.recursive => None,
            Some(bytes) => bytes.try_into().ok(),
            None => (language.openmp != OpenMpMode::On).then_some(GFORTRANS_DEFAULT),
        }
    }

    pub(crate) fn preprocesses(&self, path: &Path) -> bool {
        self.language.preprocess.unwrap_or(SourceOptions::for_path(path).is_some_and(|options| options.preprocess))
    }

    /// A file whose extension is not Fortran's is read as free form.
    pub fn source_options(&self, path: &Path) -> SourceOptions {
        let language = &self.language;
        let by_extension = SourceOptions::for_path(path).unwrap_or_default();
        let preprocess = self.preprocesses(path);
        let mut macros = if preprocess { self.predefined_macros() } else { Vec::new() };
        macros.extend(language.macros.iter().cloned());
        let asks_host = language.openmp == OpenMpMode::On && self.fallback == Fallback::Auto;
        let mut search = language.folders.for_includes(self.host.kind);
        if let Some(folder) = asks_host.then(|| self.host_include_dir()).flatten() {
            search.lines.push(folder.clone());
            search.directives.push(folder);
        }
        SourceOptions {
            form: language.form.unwrap_or(by_extension.form),
            preprocess,
            macros,
            search,
            fixed_line_length: language.fixed_line_length,
            openmp: language.openmp,
        }
    }

    /// Where the host looks for the modules that `source` uses, in its order.
    pub fn module_dirs(&self, source: &Path) -> Vec<PathBuf> {
        self.language.folders.for_modules(self.host.kind, source)
    }
}

/// Whether the file is text that `--emit=loops` writes.
pub(crate) fn is_loop_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "loops")
}

/// Whether fhoist compiles a file of this name itself.
pub(crate) fn is_source(path: &Path) -> bool {
    is_fortran(path) || is_loop_ir(path)
}

pub(crate) fn is_fortran(path: &Path) -> bool {
    SourceOptions::for_path(path).is_some()
}

fn level(flags: &Flags) -> Level {
    match flags.optimization {
        None if flags.debug => Level::O0,
        Some(Optimization::None) => Level::O0,
        Some(Optimization::Some) => Level::O1,
        None | Some(Optimization::More) => Level::O2,
        Some(Optimization::Most | Optimization::Fast) => Level::O3,
    }
}

/// Whether a list of blank-separated names holds `name`. A final `*` in the list stands for any text.
pub(crate) fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == name, |prefix| name.starts_with(prefix)))
}
