//! One program: its text, in the pieces that go to different files, and the variables that its statements share.

use std::collections::{BTreeMap, BTreeSet};

use crate::random::genome::Choices;

/// How many values of the input and the output each variable has to itself.
const SLOT: usize = 300;
pub const SLOTS: usize = 20 * SLOT;

/// Where a piece of text goes. In any of them, `@` stands for the program's own suffix and `#` for its real kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// In a module of another file.
    BaseDeclarations,
    BaseProcedures,
    /// In the driver's module.
    ModuleProcedures,
    /// In the driver.
    Declarations,
    Setup,
    Statements,
    Report,
    Internals,
    /// External procedures: after the driver's module, and in a file of their own.
    Neighbours,
    Externals,
}

/// What holds for all the programs of a batch.
#[derive(Clone, Copy)]
pub struct Style {
    /// No statement needs the host's library or its compiler.
    pub is_plain: bool,
    pub renames_kinds: bool,
}

pub struct Program {
    pub style: Style,
    pub choices: Choices,
    /// The length of every section, which the text calls `h`.
    pub length: usize,
    /// The depth of the DO loops around the present statement.
    pub depth: usize,
    layout: Choices,
    parts: BTreeMap<Part, String>,
    added: BTreeSet<&'static str>,
    variables: BTreeMap<&'static str, String>,
    names: usize,
}

#[derive(Clone, Copy)]
enum Home {
    Local,
    Saved,
    Allocatable,
    Module,
    ModuleAllocatable,
    Common,
    Equivalenced,
    Component,
    AllocatableComponent,
    Pointee,
}

/// The text of one program for each file of a batch.
pub struct Texts {
    pub base: String,
    pub work: String,
    pub externals: String,
}

impl Program {
    pub fn new(mut layout: Choices, style: Style) -> Self {
        let length = layout.pick(&[3, 4, 5, 8, 9, 17]);
        let (parts, added, variables) = Default::default();
        Self { style, choices: layout, length, depth: 0, layout, parts, added, variables, names: 0 }
    }

    pub fn add(&mut self, part: Part, text: impl AsRef<str>) {
        let all = self.parts.entry(part).or_default();
        all.push_str(text.as_ref());
        all.push('\n');
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.add(Part::Statements, text);
    }

    /// Adds the pieces unless they are there, and says whether it did.
    pub fn once(&mut self, key: &'static str, pieces: &[(Part, &str)]) -> bool {
        let is_new = self.added.insert(key);
        pieces.iter().filter(|_| is_new).for_each(|(part, text)| self.add(*part, text));
        is_new
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}@", self.names)
    }

    /// Reads `size` elements of a real array or scalar from the input, and writes them to the output.
    pub fn exchange(&mut self, name: &str, size: &str) {
        self.names += 1;
        let (from, to) = (self.names % 50, self.parts.get(&Part::Report).map_or(0, |text| text.lines().count()) * SLOT);
        assert!(to < SLOTS, "the output has room for every variable");
        if size.is_empty() {
            self.add(Part::Setup, format!("{name} = noise({from} + 1)"));
            self.add(Part::Report, format!("out({to} + 1) = {name}"));
        } else {
            self.add(Part::Setup, format!("{name} = noise({from} + 1:{from} + {size})"));
            self.add(Part::Report, format!("out({to} + 1:{to} + {size}) = {name}"));
        }
    }

    /// How the driver spells a real scalar, or a vector of `size` elements, which may live anywhere.
    pub fn variable(&mut self, name: &'static str, size: &str) -> String {
        if !self.variables.contains_key(name) {
            use Home::*;
            let homes = [Local, Local, Local, Saved, Allocatable, Module, ModuleAllocatable, Common, Equivalenced];
            let home =
                self.layout.about(name).pick(&[&homes[..], &[Component, AllocatableComponent, Pointee]].concat());
            let spelled = self.declare(name, size, home);
            self.exchange(&spelled, size);
            self.variables.insert(name, spelled);
        }
        self.variables[name].clone()
    }

    fn declare(&mut self, name: &str, size: &str, home: Home) -> String {
        let (fixed, deferred) = if size.is_empty() { (String::new(), "") } else { (format!("({size})"), "(:)") };
        let (plain, held) =
            (format!("real(wp) :: {name}{fixed}"), format!("real(wp), allocatable :: {name}{deferred}"));
        let in_record = |component: &str| {
            format!("type {name}_type\ninteger :: pad\n{component}\nend type\ntype({name}_type) :: {name}_owner")
        };
        let declaration = match home {
            Home::Local | Home::Module => plain,
            Home::Saved => format!("{plain}\nsave {name}"),
            Home::Allocatable | Home::ModuleAllocatable => held,
            Home::Common => format!("{plain}\ninteger {name}_pad\ncommon /{name}_block@/ {name}_pad, {name}"),
            Home::Equivalenced => format!("{plain}, {name}_twin(2)\nequivalence ({name}, {name}_twin)"),
            Home::Component => in_record(&plain),
            Home::AllocatableComponent => in_record(&held),
            Home::Pointee => held.replace("allocatable", "pointer"),
        };
        let is_shared = matches!(home, Home::Module | Home::ModuleAllocatable);
        self.add(if is_shared { Part::BaseDeclarations } else { Part::Declarations }, declaration);
        let spelled = match home {
            Home::Component | Home::AllocatableComponent => format!("{name}_owner%{name}"),
            _ => name.to_owned(),
        };
        if matches!(home, Home::Allocatable | Home::ModuleAllocatable | Home::AllocatableComponent | Home::Pointee) {
            self.add(Part::Setup, format!("allocate ({spelled}{fixed})"));
        }
        spelled
    }

    pub fn finish(mut self, suffix: &str) -> Texts {
        let kind = if self.is_single() { "4" } else { "8" };
        let precision = match (self.style.renames_kinds, kind) {
            (false, _) => "integer, parameter :: wp = #",
            (true, "4") => "use iso_c_binding, only: wp => c_float",
            (true, _) => "use iso_fortran_env, only: wp => real64",
        };
        let length = self.length;
        let mut take = |part| self.parts.remove(&part).unwrap_or_default();
        let base = format!(
            "module base@\n{precision}\ninteger, parameter :: h = {length}, n = 2*h + 2\n{}contains\n{}end module\n",
            take(Part::BaseDeclarations),
            take(Part::BaseProcedures)
        );
        let driver: String = [Part::Declarations, Part::Setup, Part::Statements, Part::Report].map(&mut take).concat();
        let work = format!(
            "module work@\nuse base@\ncontains\n{}subroutine drive@(noise, d, k, out)\n\
             real(#), intent(in) :: noise(*)\nreal(#) :: d(h, h), out(*)\ninteger, intent(in) :: k\n\
             {driver}contains\n{}end subroutine\nend module\n{}",
            take(Part::ModuleProcedures),
            take(Part::Internals),
            take(Part::Neighbours)
        );
        let externals = take(Part::Externals);
        let [base, work, externals] = [base, work, externals].map(|text| text.replace('@', suffix).replace('#', kind));
        Texts { base, work, externals }
    }

    pub fn is_single(&self) -> bool {
        self.layout.about("kind").pick(&[false, false, true])
    }
}
