//! The host's share of an object file, and the join with fhoist's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use fhoist_frontend::modfile;
use fhoist_frontend::outline::HostSource;
use fhoist_lowering::Level;
use tempfile::TempDir;

use crate::cli::{Fallback, HostKind};
use crate::compile::HostPart;
use crate::compile::tables::{FLANG_TABLE_MARK, module_file};
use crate::host::{Purpose, capture, run_quietly};
use crate::settings::{Settings, listed};
use crate::{Error, files, scratch};

mod replacement;

/// The warnings that gfortran gives only while it generates code.
const LATE_WARNINGS: &str = "all extra uninitialized maybe-uninitialized unused unused-function array-bounds* \
    aggressive-loop-optimizations null-dereference strict-overflow* stringop-overflow*";

/// What the host does for a file that fhoist compiles all or some of. Each includes the one before.
pub enum HostShare {
    Nothing,
    /// It gives its messages, and writes the module files.
    Check,
    TypeSupport,
    /// It compiles this source, which is what outlining has left.
    Remainder(HostPart),
}

#[derive(Default)]
pub struct HostWork {
    /// Its warnings, if it read the file.
    pub messages: Option<String>,
    pub object: Option<PathBuf>,
}

/// Works on one source file, in a scratch folder that is made when first needed.
pub struct Workshop<'a> {
    source: &'a Path,
    settings: &'a Settings,
    folder: OnceLock<TempDir>,
}

impl<'a> Workshop<'a> {
    pub fn new(source: &'a Path, settings: &'a Settings) -> Self {
        Self { source, settings, folder: OnceLock::new() }
    }

    fn folder(&self) -> Result<&Path, Error> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.path());
        }
        let folder = scratch::folder()?;
        Ok(self.folder.get_or_init(|| folder).path())
    }

    fn tool(&self, name: &str) -> Command {
        Command::new(self.settings.host.tool(name))
    }

    pub fn run_host(&self, share: &HostShare) -> Result<HostWork, Error> {
        if matches!(share, HostShare::Nothing) {
            return Ok(HostWork::default());
        }
        let messages = Some(self.check()?);
        let object = match share {
            HostShare::Remainder(text) => Some(self.compile_remainder(text)?),
            HostShare::TypeSupport => self.compile_type_support()?,
            _ => None,
        };
        Ok(HostWork { messages, object })
    }

    /// Messages and module files come from the user's own text, so they are exactly the host's usual ones.
    pub fn check(&self) -> Result<String, Error> {
        let mut command = self.settings.host_command(Purpose::Check);
        if self.settings.host.kind == HostKind::Gfortran && self.settings.fallback == Fallback::Auto {
            // Under -std=, the name of a later intrinsic means the user's procedure, which only the host knows.
            command.arg("-Werror=intrinsics-std");
        }
        if self.settings.host.kind == HostKind::Gfortran && self.wants_late_warnings() {
            command.args(["-g0", "-S", "-o"]).arg(self.folder()?.join("check.s"));
        } else {
            command.arg("-fsyntax-only");
        }
        let check = capture(command.arg(self.source))?;
        let messages = String::from_utf8_lossy(&check.stderr).into_owned();
        if check.status.success() { Ok(messages) } else { Err(Error::Input(messages)) }
    }

    fn wants_late_warnings(&self) -> bool {
        let warnings = self.settings.words.iter().filter_map(|word| word.text.to_str()?.strip_prefix("-W"));
        let is_asked = warnings.into_iter().any(|name| listed(LATE_WARNINGS, name.trim_start_matches("error=")));
        is_asked && !self.settings.has_flag("-w")
    }

    /// Compiles quietly, and leaves alone the module files that the host has written from the user's text.
    fn compile(&self, source: &Path, purpose: Purpose, flags: &[&str], output: &str) -> Result<PathBuf, Error> {
        let (folder, home) = (self.folder()?, files::folder_of(self.source));
        let object = folder.join(output);
        let mut command = self.settings.host.command();
        command.arg("-I").arg(home).args(self.settings.host_flags(purpose));
        if let Some(modules) = &self.settings.language.folders.modules {
            command.arg("-I").arg(modules);
        }
        if self.settings.host.kind == HostKind::Gfortran {
            // The scratch folder's name must not reach the object, or no two builds would be alike.
            let rename =
                format!("-fdebug-prefix-map={}={}", folder.display(), self.settings.options.object.debug_path(home));
            command.args([&rename, "-gno-record-gcc-switches"]);
        }
        run_quietly(command.arg("-J").arg(folder).arg("-w").args(flags).arg(source).arg("-o").arg(&object))?;
        if self.settings.host.kind == HostKind::Gfortran {
            self.require_same_tables()?;
        } else if self.settings.options.line_tables {
            files::write_whole(&object, &without_folder(files::read(&object)?, folder))?;
        }
        Ok(object)
    }

    /// Other text or flags before a type's definition can change the order of its bindings.
    fn require_same_tables(&self) -> Result<(), Error> {
        let written = std::fs::read_dir(self.folder()?).into_iter().flatten().flatten().map(|entry| entry.path());
        for copy in written.filter(|path| path.extension().is_some_and(|extension| extension == "mod")) {
            let original = module_file(&copy.file_stem().unwrap_or_default().to_string_lossy(), self.settings);
            if files::read(&copy)? != files::read(&original)?
                && modfile::type_tables(&copy) != modfile::type_tables(&original)
            {
                return Err(Error::Input("not supported: a type whose bindings the host would reorder".into()));
            }
        }
        Ok(())
    }

    fn compile_replaceable(&self, source: &Path, part: &HostPart) -> Result<PathBuf, Error> {
        if self.settings.host.kind == HostKind::Gfortran || (part.replaced.is_empty() && !part.keeps_tables) {
            let flags = [replacement::gfortran_flags(&part.replaced), &["-c"]].concat();
            return self.compile(source, Purpose::Part, &flags, "host.o");
        }
        let unoptimized = ["-S", "-emit-llvm", "-mllvm", "-opt-bisect-limit=0"];
        let ir = self.compile(source, Purpose::Part, &unoptimized, "host.ll")?;
        let edited = replacement::weakened_ir(&String::from_utf8_lossy(&files::read(&ir)?), &part.replaced);
        files::write_whole(&ir, edited.as_bytes())?;
        self.compile(&ir, Purpose::Part, &["-c", "-x", "none"], "host.o")
    }

    fn compile_remainder(&self, part: &HostPart) -> Result<PathBuf, Error> {
        let HostSource { text, included } = &part.source;
        for (name, text) in included {
            files::write_whole(&self.folder()?.join(name), text)?;
        }
        let copy = self.folder()?.join(self.source.file_name().unwrap_or_default());
        files::write_whole(&copy, text)?;
        let object = self.compile_replaceable(&copy, part)?;
        let has_large_data = self.settings.host_only.iter().any(|flag| flag.starts_with("-mcmodel="));
        // `ld -r` leaves a large COMMON block with no storage.
        if has_large_data && self.symbols(&object)?.iter().any(|(_, kind)| kind == "C") {
            return Err(Error::Input("not supported: COMMON with `-mcmodel=`".into()));
        }
        Ok(object)
    }

    /// The public symbols that an object defines, each with the letter by which `nm` shows its kind.
    fn symbols(&self, object: &Path) -> Result<Vec<(String, String)>, Error> {
        self.listed_symbols(object, "--defined-only")
    }

    fn listed_symbols(&self, object: &Path, selection: &str) -> Result<Vec<(String, String)>, Error> {
        let listing = run_quietly(self.tool("nm").args(["-P", "-g", selection]).arg(object))?;
        let symbol = |line: &str| {
            let mut words = line.split(' ').map(str::to_owned);
            words.next().zip(words.next())
        };
        Ok(String::from_utf8_lossy(&listing).lines().filter_map(symbol).collect())
    }

    /// The tables and routines that describe derived types to code that uses them with CLASS. fhoist does not make
    /// them, so they are cut out of the host's object for the same source.
    fn compile_type_support(&self) -> Result<Option<PathBuf>, Error> {
        let is_gfortran = self.settings.host.kind == HostKind::Gfortran;
        let mut flags = if is_gfortran { vec!["-ffunction-sections", "-fdata-sections", "-c"] } else { vec!["-c"] };
        // It is on when the host writes the module files, and bears on the order of later types' bindings.
        if is_gfortran && self.settings.options.level > Level::O0 && !self.settings.has_flag("-fno-frontend-optimize") {
            flags.push("-ffrontend-optimize");
        }
        let object = self.compile(self.source, Purpose::Support, &flags, "host.o")?;
        let symbols = self.symbols(&object)?.into_iter().map(|(symbol, _)| symbol);
        let mark = if is_gfortran { "_MOD___" } else { FLANG_TABLE_MARK };
        let roots: Vec<_> =
            symbols.filter(|symbol| symbol.contains(mark)).map(|symbol| format!("-u{symbol}")).collect();
        if roots.is_empty() {
            return Ok(None);
        }
        let support = self.folder()?.join("support.o");
        run_quietly(self.tool("ld").args(["-r", "--gc-sections"]).args(roots).arg(object).arg("-o").arg(&support))?;
        // This drops the references that only the discarded procedures made.
        run_quietly(self.tool("objcopy").arg("--strip-unneeded").arg(&support))?;
        Ok(Some(support))
    }

    fn change_symbols(&self, object: &Path, option: &str, symbols: &[&str]) -> Result<(), Error> {
        if !symbols.is_empty() {
            let list = object.with_file_name("symbols.txt");
            files::write_whole(&list, (symbols.join("\n") + "\n").as_bytes())?;
            run_quietly(self.tool("objcopy").arg(option).arg(list).arg(object))?;
        }
        Ok(())
    }

    /// One object of both, in which the symbols `private` are local. What both define is fhoist's.
    pub fn join(&self, code: &[u8], host_object: &Path, private: &[&str]) -> Result<Vec<u8>, Error> {
        let [own, joined] = ["fhoist.o", "joined.o"].map(|name| host_object.with_file_name(name));
        files::write_whole(&own, code)?;
        let defined = |object| {
            Ok::<_, Error>(self.symbols(object)?.into_iter().filter(|(_, kind)| kind != "C").map(|(symbol, _)| symbol))
        };
        let hosts: HashSet<_> = defined(host_object)?.collect();
        let replaced: Vec<_> = defined(&own)?.filter(|symbol| hosts.contains(symbol)).collect();
        self.change_symbols(host_object, "--weaken-symbols", &Vec::from_iter(replaced.iter().map(String::as_str)))?;
        run_quietly(self.tool("ld").arg("-r").arg(&own).arg(host_object).arg("-o").arg(&joined))?;
        self.change_symbols(&joined, "--localize-symbols", private)?;
        let is_table = |(symbol, kind): &(String, String)| kind == "U" && symbol.contains(FLANG_TABLE_MARK);
        if self.settings.host.kind == HostKind::Flang && self.listed_symbols(&joined, "-u")?.iter().any(is_table) {
            return Err(Error::Input("not supported: a derived type for which the host has made no table".into()));
        }
        files::read(&joined)
    }
}

/// flang has no prefix map, so a folder's name is overwritten in its object by `.///`, of the same length.
fn without_folder(mut object: Vec<u8>, folder: &Path) -> Vec<u8> {
    let name = folder.as_os_str().as_encoded_bytes();
    for start in 0..object.len() {
        if object[start..].starts_with(name) {
            object[start..start + name.len()].fill(b'/');
            object[start] = b'.';
        }
    }
    object
}
