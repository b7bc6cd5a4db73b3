//! Sections, elements and expressions. No value grows beyond a few units, so none is an infinity or a NaN.

use super::program::{Part, Program};

/// `h` elements of some variable.
pub struct Section {
    pub text: String,
    /// Sections with different roots do not overlap.
    pub root: &'static str,
    pub is_contiguous: bool,
}

/// The roots that can be passed to a procedure that changes them.
const ROOTS: [&str; 10] = ["a", "a", "b", "u", "w", "d", "d", "cells", "t", "t"];

pub type Leaf<'l> = &'l dyn Fn(&mut Program) -> String;

impl Program {
    pub fn section(&mut self) -> Section {
        self.section_apart(&[])
    }

    pub fn section_apart(&mut self, others: &[&str]) -> Section {
        let roots: Vec<_> = ROOTS.into_iter().filter(|root| !others.contains(root)).collect();
        let root = self.choices.pick(&roots);
        let line = self.position();
        let (text, is_contiguous) = match root {
            "a" | "b" => {
                let name = self.variable(root, "n");
                self.part_of(&name)
            }
            "u" | "w" => (self.variable(root, "h"), true),
            "d" if self.choices.chance(50) => (format!("d({line}, :)"), false),
            "d" => (format!("d(:, {line})"), true),
            "cells" => {
                self.cells();
                (self.choices.pick(&["cells%x", "cells%v(2)", "cells(h:1:-1)%x"]).to_owned(), false)
            }
            _ => {
                self.pointer();
                if self.choices.chance(50) { ("p".to_owned(), false) } else { self.part_of("t") }
            }
        };
        Section { text, root, is_contiguous }
    }

    /// Of a vector of `n` elements.
    pub fn part_of(&mut self, name: &str) -> (String, bool) {
        let skipped = self.choices.below(3);
        match self.choices.below(4) {
            0 => (format!("{name}({skipped} + 1:{skipped} + 2*h:2)"), false),
            1 => (format!("{name}({skipped} + h:{skipped} + 1:-1)"), false),
            _ => (format!("{name}({skipped} + 1:{skipped} + h)"), true),
        }
    }

    /// A subscript from 1 to `h`.
    pub fn position(&mut self) -> String {
        match self.choices.below(3 + 3 * self.depth) {
            0 => "1".to_owned(),
            1 => "h".to_owned(),
            2 => "k".to_owned(),
            3 => "h + 1 - i1".to_owned(),
            _ => format!("i{}", 1 + self.choices.below(self.depth)),
        }
    }

    pub fn cells(&mut self) {
        let cell = "type cell\nreal(wp) :: x\ninteger :: link(3)\nreal(wp) :: v(3)\nend type";
        let links =
            "do i1 = 1, h\ncells(i1)%link = 1 + mod([1, 2, 3] + i1*k, 3)\ncells(i1)%v = noise(i1:i1 + 2)\nend do";
        let pieces =
            [(Part::BaseDeclarations, cell), (Part::Declarations, "type(cell) :: cells(h)"), (Part::Setup, links)];
        if self.once("cells", &pieces) {
            self.exchange("cells%x", "h");
            self.add(
                Part::Report,
                "out(5900:5899 + h) = cells%v(1) + 2*cells%v(2) + cells%v(3)*cells%link(1) + cells%link(3)",
            );
        }
    }

    pub fn pointer(&mut self) {
        if self.once("t", &[(Part::Declarations, "real(wp), target :: t(n)\nreal(wp), pointer :: p(:)")]) {
            self.exchange("t", "n");
            self.add(Part::Setup, "p => t(2:h + 1)");
        }
    }

    /// `order` is always a permutation of 1 to `h`.
    pub fn order(&mut self) {
        let setup = "order = [(1 + mod(i1 + k, h), i1 = h, 1, -1)]";
        let report = "out(5950:5949 + h) = order";
        self.once(
            "order",
            &[(Part::Declarations, "integer :: order(h)"), (Part::Setup, setup), (Part::Report, report)],
        );
    }

    /// A scalar variable or an element, with its root.
    pub fn scalar(&mut self) -> (String, &'static str) {
        let (root, at) = (self.choices.pick(&["x", "x", "y", "a", "u", "d"]), self.position());
        let text = match root {
            "x" | "y" => self.variable(root, ""),
            "a" => format!("{}({at})", self.variable(root, "n")),
            "u" => format!("{}({at})", self.variable(root, "h")),
            _ => format!("d({at}, {})", self.position()),
        };
        (text, root)
    }

    pub fn scalar_value(&mut self) -> String {
        self.value(&Self::scalar_leaf)
    }

    /// It may also be a scalar.
    pub fn array_value(&mut self) -> String {
        self.value(&Self::array_leaf)
    }

    fn scalar_leaf(&mut self) -> String {
        if self.choices.chance(75) {
            return self.scalar().0;
        }
        let vector = self.section().text;
        match self.choices.below(5) {
            0 => format!("(sum({vector})/h)"),
            1 => format!("(dot_product({vector}, {})/(3*h))", self.section().text),
            2 => format!("(norm2({vector})/4)"),
            3 => format!("maxval({vector} + 0.25_#)"),
            _ => format!("product({vector}/3)"),
        }
    }

    fn array_leaf(&mut self) -> String {
        match self.choices.below(14) {
            0 | 1 => self.scalar().0,
            2 => {
                self.order();
                format!("{}(order)", self.variable("u", "h"))
            }
            3 => format!("cshift({}, 1)", self.section().text),
            _ => self.section().text,
        }
    }

    /// An expression over the leaves, between -3 and 3.
    pub fn value(&mut self, leaf: Leaf) -> String {
        let depth = self.choices.below(3);
        match depth {
            0 if self.choices.chance(50) => format!("0.75_#*{}", leaf(self)),
            _ => format!("max(-3._#, min(3._#, 0.4_#*({})))", self.expression(leaf, depth)),
        }
    }

    fn expression(&mut self, leaf: Leaf, depth: usize) -> String {
        if depth == 0 {
            return if self.choices.chance(35) { self.function_of(leaf) } else { leaf(self) };
        }
        let (left, right) = (self.expression(leaf, depth - 1), self.expression(leaf, depth - 1));
        match self.choices.below(9) {
            0..=2 => format!("{left} + {right}"),
            3 => format!("{left} - ({right})"),
            4 | 5 => format!("({left})*({right})"),
            6 => format!("({left})/(2 + abs({right}))"),
            7 => format!("dim({left}, {right})"),
            _ => format!("merge({left}, {right}, {} > 0.1_#)", leaf(self)),
        }
    }

    fn function_of(&mut self, leaf: Leaf) -> String {
        let operand = if self.choices.chance(25) { format!("1.{}_#", self.choices.below(1000)) } else { leaf(self) };
        let (base, exponent) = (format!("(0.8_# + abs({operand})/9)"), self.choices.below(24) as i32 - 8);
        match self.choices.below(9) {
            0 | 1 => format!("{base}**({exponent})"),
            2 => format!("{base}**({exponent}_8)"),
            3 => format!("{base}**1.7_#"),
            4 => format!("mod({operand}, 0.7_#)"),
            5 => format!("modulo({operand}, -0.6_#)"),
            6 => format!("{}({base})", self.choices.pick(&["sqrt", "log", "log10"])),
            _ => format!("{}({operand}/2)", self.choices.pick(&["sin", "cos", "exp", "tanh", "atan"])),
        }
    }
}
