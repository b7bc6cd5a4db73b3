//! What the linker loads: the loop IR of each object, and the symbols that other code names.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use fhoist_lowering::procedures::link::{Carried, Group};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::SECTION;
use crate::cli;
use crate::profile::Recording;
use crate::settings::Settings;

#[derive(Default)]
pub struct Inputs {
    pub groups: Vec<Group>,
    /// That of each group.
    pub recordings: Vec<Recording>,
    pub markers: Vec<String>,
    /// For each symbol, who names it: a group, or with `None` code that has no IR.
    namers: HashMap<String, HashSet<Option<usize>>>,
    /// Some input may name any symbol, as the host's own link-time code may.
    has_opaque: bool,
}

impl Inputs {
    /// `trace` is what the linker prints with `-t -t`: a line for each file and each archive member that it loads.
    pub fn read(trace: &str) -> Self {
        let (mut inputs, mut archives) = (Self::default(), HashMap::new());
        let mut seen = HashSet::new();
        for line in trace.lines().filter(|line| seen.insert(*line)) {
            let Some((archive, member)) = split_member(line) else {
                match std::fs::read(line) {
                    Ok(bytes) => inputs.add(line, &bytes),
                    Err(_) => inputs.has_opaque = true,
                }
                continue;
            };
            let members = archives.entry(archive).or_insert_with(|| Members::read(archive));
            match members.named(member)[..] {
                [bytes] => inputs.add(line, bytes),
                _ => inputs.has_opaque = true,
            }
        }
        inputs
    }

    /// Whether code that is not the group's may name the symbol.
    pub fn is_named_outside(&self, symbol: &str, group: usize) -> bool {
        self.has_opaque
            || self.namers.get(symbol).is_some_and(|namers| namers.iter().any(|namer| *namer != Some(group)))
    }

    fn add(&mut self, name: &str, bytes: &[u8]) {
        let Ok(file) = object::File::parse(bytes) else {
            // Archives and linker scripts have lines for what they bring in.
            self.has_opaque |= bytes.starts_with(b"BC\xc0\xde");
            return;
        };
        self.has_opaque |= file.sections().any(|section| section.name().is_ok_and(|own| own.starts_with(".gnu.lto_")));
        let symbols: Vec<_> = file.symbols().chain(file.dynamic_symbols()).filter(ObjectSymbol::is_global).collect();
        let names = |is_wanted: &dyn Fn(&object::Symbol) -> bool| -> Vec<&str> {
            symbols.iter().filter(|symbol| is_wanted(symbol)).filter_map(|symbol| symbol.name().ok()).collect()
        };
        let code = names(&|symbol| symbol.is_definition() && !symbol.is_weak() && symbol.kind() == SymbolKind::Text);
        let (mut namer, mut covered) = (HashSet::new(), HashSet::new());
        for mut carried in read_section(name, &file) {
            // An outlined nest has a local symbol, and a later tool may have taken others away.
            carried.keep_public(&|symbol| code.contains(&symbol));
            covered.extend(carried.module.procedures.iter().map(|procedure| procedure.symbol.to_string()));
            namer.extend((!carried.is_whole).then_some(None));
            namer.insert(self.join(name, carried));
        }
        if namer.is_empty() || code.iter().any(|symbol| !covered.contains(*symbol)) {
            namer.insert(None);
        }
        for symbol in names(&|_| true) {
            self.namers.entry(symbol.to_owned()).or_default().extend(&namer);
        }
    }

    /// Returns the number of its group, if it can have one.
    fn join(&mut self, name: &str, carried: Carried) -> Option<usize> {
        let group = self.groups.iter().position(|group| group.takes(&carried)).unwrap_or(self.groups.len());
        if group == self.groups.len() {
            let settings = Settings::from_flags(&carried.flags).ok();
            let Some((new, recording)) =
                settings.and_then(|settings| Some((Group::like(&carried, settings.options)?, settings.recording)))
            else {
                warn(name, "was made for another machine");
                return None;
            };
            self.groups.push(new);
            self.recordings.push(recording);
        }
        self.markers.push(carried.marker.clone());
        self.groups[group].add(carried);
        Some(group)
    }
}

/// Nothing, with a warning, unless all of the section can be read.
fn read_section(name: &str, file: &object::File) -> Vec<Carried> {
    let mut bytes = file.section_by_name(SECTION).and_then(|section| section.data().ok()).unwrap_or_default();
    let files: Result<_, _> = std::iter::from_fn(|| (!bytes.is_empty()).then(|| Carried::decode(&mut bytes))).collect();
    files.unwrap_or_else(|fault| {
        warn(name, fault);
        Vec::new()
    })
}

fn warn(name: &str, fault: impl Display) {
    cli::show(&format!("fhoist: warning: the loop IR in {name} {fault}, so its machine code is used as it is\n"));
}

/// GNU ld writes `(archive)member`, and other linkers `archive(member)`.
fn split_member(line: &str) -> Option<(&str, &str)> {
    let leading = || line.strip_prefix('(')?.rsplit_once(')');
    let trailing = || line.strip_suffix(')')?.rsplit_once('(');
    leading().or_else(trailing).filter(|_| !Path::new(line).exists())
}

/// An archive, with the places of its members by name.
#[derive(Default)]
struct Members {
    bytes: Vec<u8>,
    places: HashMap<Vec<u8>, Vec<(u64, u64)>>,
}

impl Members {
    fn read(path: &str) -> Self {
        let (bytes, mut places) = (std::fs::read(path).unwrap_or_default(), HashMap::<_, Vec<_>>::new());
        if let Ok(archive) = ArchiveFile::parse(&*bytes) {
            for member in archive.members().flatten().filter(|member| !member.is_thin()) {
                places.entry(member.name().to_vec()).or_default().push(member.file_range());
            }
        }
        Self { bytes, places }
    }

    fn named(&self, name: &str) -> Vec<&[u8]> {
        let places = self.places.get(name.as_bytes()).into_iter().flatten();
        places.filter_map(|&(start, length)| self.bytes.get(start as usize..)?.get(..length as usize)).collect()
    }
}
