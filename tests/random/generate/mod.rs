//! Writes the conforming kernel that a genome stands for, with the directives that run it.
//!
//! Subscripts stay in bounds because each array dimension and each loop belongs to an axis, and a subscript moves only
//! as far as the loop's margin and the array's halo allow. Integers stay small, so nothing overflows.

mod array;
mod array_syntax;
mod construct;
mod expr;
mod idiom;
mod looping;
mod pattern;
mod problems;
mod program;
mod reference;
mod simple;
mod style;

use std::collections::{BTreeMap, BTreeSet};

use self::array::Array;
use self::style::{Feature, Style};
use super::genome::{Choices, Gene, Genome};

pub fn source(genome: &Genome) -> String {
    let mut generator = Generator {
        style: Style::new(genome.style),
        data: genome.data,
        dice: genome.data,
        body: Vec::new(),
        indent: 2,
        scope: Scope::default(),
        used: Used::default(),
    };
    generator.genes(&genome.statements);
    generator.program()
}

/// A range of subscripts from 1 to an extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Axis {
    Three,
    N,
    M,
    L,
    Four,
    Many,
    /// Long enough for an `n` by `m` matrix at a stride of three. No loop runs along it.
    Flat,
}

impl Axis {
    fn extent(self) -> &'static str {
        match self {
            Self::Three => "3",
            Self::N => "n",
            Self::M => "m",
            Self::L => "l",
            Self::Four => "4",
            Self::Many => "18",
            Self::Flat => "(3*n*m)",
        }
    }

    fn is_fixed(self) -> bool {
        matches!(self, Self::Three | Self::Four | Self::Many)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Type {
    Real8,
    Real4,
    Complex8,
    Complex4,
    Integer,
    Integer8,
    Integer1,
    Logical,
}

impl Type {
    fn declaration(self) -> &'static str {
        match self {
            Self::Real8 => "real(8)",
            Self::Real4 => "real(4)",
            Self::Complex8 => "complex(8)",
            Self::Complex4 => "complex(4)",
            Self::Integer => "integer",
            Self::Integer8 => "integer(8)",
            Self::Integer1 => "integer(1)",
            Self::Logical => "logical",
        }
    }

    /// Of a real type.
    fn kind(self) -> u8 {
        if self == Self::Real4 { 4 } else { 8 }
    }

    /// What the names of this type start with.
    fn prefix(self) -> &'static str {
        match self {
            Self::Real8 => "",
            Self::Real4 => "f",
            Self::Complex8 | Self::Complex4 => "z",
            Self::Integer => "i",
            Self::Integer8 => "w",
            Self::Integer1 => "b",
            Self::Logical => "q",
        }
    }
}

/// Something that runs along an axis, from `1 + margins[0]` to `extent - margins[1]` at most.
#[derive(Clone, Debug, PartialEq)]
struct Index {
    axis: Axis,
    margins: [i32; 2],
    runner: Runner,
}

#[derive(Clone, Debug, PartialEq)]
enum Runner {
    Variable(String),
    /// A dimension of the array expression being written, with its step.
    Section(i32),
}

/// What holds at the statement being written.
#[derive(Clone, Default)]
struct Scope {
    /// The enclosing loops, outermost first, then the dimensions of an array expression.
    indices: Vec<Index>,
    /// Induction variables.
    followers: Vec<Index>,
    /// The statements that leave an iteration or a loop.
    jumps: Vec<String>,
    /// Local arrays whose elements are all defined.
    temporaries: Vec<Array>,
    /// Local scalars assigned earlier in this iteration.
    assigned: Vec<(Type, String)>,
    /// The iterations of an enclosing loop must not depend on each other.
    independent: bool,
    /// How many uncounted loops enclose the statement.
    whiles: usize,
}

/// What the statements so far need around them.
#[derive(Default)]
struct Used {
    arrays: BTreeMap<String, Array>,
    scalars: BTreeMap<String, (Type, Lifetime)>,
    procedures: BTreeSet<&'static str>,
    /// The axes that each statement runs over.
    work: Vec<Vec<Axis>>,
    labels: usize,
    openmp: bool,
    /// gfortran rounds some operation in another way, or is known to get it wrong.
    host_may_differ: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifetime {
    /// A dummy argument.
    Argument,
    /// A local that is defined on entry and whose last value is an output.
    Observed,
    /// A local that is defined on entry.
    Initialized,
    /// A local that is assigned before each use.
    Private,
}

struct Generator {
    style: Style,
    data: Choices,
    /// The choices of the statement being written.
    dice: Choices,
    body: Vec<String>,
    indent: usize,
    scope: Scope,
    used: Used,
}

/// One way to write something, for `Choices::weighted`.
type Writer<T = ()> = fn(&mut Generator) -> T;

impl Generator {
    fn genes(&mut self, genes: &[Gene]) {
        for gene in genes {
            let outer = std::mem::replace(&mut self.dice, gene.choices);
            if gene.children.is_empty() {
                self.leaf()
            } else {
                self.construct(&gene.children)
            }
            self.dice = outer;
        }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.body.push(format!("{}{}", "  ".repeat(self.indent), text.as_ref()));
        self.note_work();
    }

    fn note_work(&mut self) {
        let whiles = std::iter::repeat_n(Axis::Four, self.scope.whiles);
        self.used.work.push(self.scope.indices.iter().map(|index| index.axis).chain(whiles).collect());
    }

    /// Undoes afterwards what `write` does to the scope.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 1;
        self.scoped(write);
        self.indent -= 1;
    }

    /// The weight if the program may use the feature, and otherwise zero.
    fn weight(&self, feature: Feature, weight: usize) -> usize {
        if self.style.has(feature) { weight } else { 0 }
    }

    /// Like `weight`, for what makes one iteration depend on another.
    fn serial_weight(&self, feature: Feature, weight: usize) -> usize {
        if self.scope.independent { 0 } else { self.weight(feature, weight) }
    }

    fn maybe(&mut self, feature: Feature, percent: usize) -> bool {
        self.style.has(feature) && self.dice.chance(percent)
    }

    fn choose<T>(&mut self, writers: &[(usize, Writer<T>)]) -> T {
        self.dice.weighted(writers)(self)
    }

    fn scalar(&mut self, name: impl Into<String>, ty: Type, lifetime: Lifetime) -> String {
        let name = name.into();
        self.used.scalars.insert(name.clone(), (ty, lifetime));
        name
    }

    fn new_label(&mut self) -> usize {
        self.used.labels += 1;
        10 * self.used.labels
    }
}

/// `base + offset`, written plainly.
fn plus(base: &str, offset: i32) -> String {
    match (base.parse::<i32>(), offset) {
        (Ok(number), _) => (number + offset).to_string(),
        (_, 0) => base.to_owned(),
        _ => format!("{base}{offset:+}"),
    }
}
