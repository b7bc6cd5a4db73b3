//! Sorts the text of a translation into one module for each module of origin.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::symbol::{SymbolId, Symbols};
use crate::modfile::{SUBMODULE_MARK, Translation};

/// Name resolution knows this module itself.
pub const C_BINDING: &str = "__iso_c_binding";
const FORTRAN_ENV: &str = "iso_fortran_env";
/// What stands in place of a module for an intrinsic procedure.
const INTRINSIC: &str = "(intrinsic)";

#[derive(Default)]
struct Part<'a> {
    /// Module, local name and name.
    uses: BTreeSet<(&'a str, String, String)>,
    declarations: Vec<String>,
    procedures: Vec<String>,
}

pub struct Writer<'a> {
    pub symbols: &'a Symbols<'a>,
    /// The dummy arguments of the procedure being written, which need no USE.
    pub locals: HashSet<SymbolId>,
    main: &'a str,
    current: &'a str,
    parts: BTreeMap<&'a str, Part<'a>>,
    needed: HashSet<(&'a str, &'a str)>,
    undeclared: Vec<SymbolId>,
    /// The module and name of each entity that has no translation.
    opaque: Vec<(String, String)>,
}

impl<'a> Writer<'a> {
    pub fn new(symbols: &'a Symbols<'a>, main: &'a str) -> Self {
        let (locals, parts, needed, undeclared, opaque) = Default::default();
        let mut writer = Self { symbols, locals, main, current: main, parts, needed, undeclared, opaque };
        writer.declare("private".into());
        writer
    }

    fn part(&mut self) -> &mut Part<'a> {
        self.parts.entry(self.current).or_default()
    }

    pub fn declare(&mut self, text: String) {
        self.part().declarations.push(text);
    }

    pub fn define(&mut self, procedure: String) {
        self.part().procedures.push(procedure);
    }

    pub fn enter_module_of(&mut self, id: SymbolId) -> Option<()> {
        self.current = self.symbols.get(&id)?.module;
        Some(())
    }

    /// The name of a symbol in the current module. One from another module gets a name that no source can have.
    pub fn refer(&mut self, id: SymbolId) -> Option<String> {
        let symbol = self.symbols.get(&id)?;
        if self.locals.contains(&id) {
            return Some(symbol.name.clone());
        }
        self.refer_as(id, &format!("_{id}_{}", symbol.name))
    }

    /// Like `refer`, with the name to give a symbol from another module.
    pub fn refer_as(&mut self, id: SymbolId, alias: &str) -> Option<String> {
        let symbol = self.symbols.get(&id).filter(|symbol| !matches!(symbol.module, "" | INTRINSIC | FORTRAN_ENV))?;
        if symbol.module != C_BINDING && self.needed.insert((symbol.module, &symbol.name)) {
            self.undeclared.push(id);
        }
        Some(match symbol.module == self.current {
            true => symbol.name.clone(),
            false => self.import(symbol.module, alias, &symbol.name),
        })
    }

    pub fn import(&mut self, module: &'a str, alias: &str, name: &str) -> String {
        self.part().uses.insert((module, alias.to_owned(), name.to_owned()));
        alias.to_owned()
    }

    pub fn generic(&mut self, name: &str, specifics: &[SymbolId]) -> Option<()> {
        let mut names = Vec::new();
        for id in specifics {
            // The structure constructor is listed as one of the procedures of the type's name.
            if self.symbols.get(id)?.object.attributes.flavor() != "DERIVED" {
                names.push(self.refer(*id)?);
            }
        }
        if !names.is_empty() {
            self.declare(format!("interface {name}\nprocedure :: {}\nend interface", names.join(", ")));
            self.declare(format!("public :: {name}"));
        }
        Some(())
    }

    pub fn export(&mut self, name: &str, id: SymbolId, specifics: &HashSet<SymbolId>) -> Option<()> {
        let symbol = self.symbols.get(&id)?;
        let attributes = symbol.object.attributes;
        let has_c_name = symbol.module == C_BINDING && symbol.name.starts_with("c_");
        let is_only_generic = attributes.has("GENERIC") && !specifics.contains(&id) && !has_c_name;
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || attributes.flavor() == "MODULE" || is_only_generic {
            return Some(());
        }
        // Of an intrinsic module's constants and procedures, the file has only the names that a USE gave them.
        let translated = match symbol.module {
            C_BINDING | FORTRAN_ENV if attributes.flavor() == "PARAMETER" => {
                self.entity(symbol, name).map(|constant| self.declare(constant))
            }
            C_BINDING if !has_c_name => None,
            INTRINSIC | "" if attributes.has("INTRINSIC") && symbol.name == name => {
                self.entity(symbol, name).map(|intrinsic| self.declare(intrinsic))
            }
            _ => self.refer_as(id, name).map(drop),
        };
        if translated.is_none() {
            self.opaque.push((spelled(self.main), name.to_owned()));
        }
        self.declare(format!("public :: {name}"));
        Some(())
    }

    pub fn finish(mut self) -> Translation {
        while let Some(id) = self.undeclared.pop() {
            let symbol = &self.symbols[&id];
            self.current = symbol.module;
            self.part();
            self.locals.clear();
            if self.module_entity(symbol).is_none() {
                self.opaque.push((spelled(symbol.module), symbol.name.clone()));
            }
        }
        let main = self.parts.remove(self.main).unwrap_or_default();
        let mut text = Vec::new();
        self.write(self.main, main, &mut text);
        Translation { text, opaque: self.opaque }
    }

    /// Writes a module after those that it uses.
    fn write(&mut self, name: &str, part: Part<'a>, text: &mut Vec<u8>) {
        for &(module, ..) in &part.uses {
            if let Some(used) = self.parts.remove(module) {
                self.write(module, used, text);
            }
        }
        let uses =
            part.uses.iter().map(|(module, alias, name)| format!("use {}, only: {alias} => {name}", spelled(module)));
        let lines = [format!("module {}", spelled(name))].into_iter().chain(uses).chain(part.declarations);
        for line in lines.chain(["contains".into()]).chain(part.procedures).chain(["end module".into()]) {
            text.extend(line.bytes().chain([b'\n']));
        }
    }
}

/// gfortran calls a submodule `ancestor.name`.
fn spelled(module: &str) -> String {
    module.replace('.', SUBMODULE_MARK)
}
