//! The statements of a driver.

use super::feature::FEATURES;
use super::program::{Part, Program};

/// A kind of statement, with its weight.
type Kind = (usize, fn(&mut Program));

const KINDS: [Kind; 13] = [
    (6, Program::array_assignment),
    (3, Program::scalar_assignment),
    (12, Program::call),
    (4, Program::array_function),
    (3, Program::elemental_function),
    (2, Program::passed_twice),
    (3, Program::masked),
    (2, Program::forall),
    (2, Program::pointer_assignment),
    (3, Program::complex),
    (8, Program::construct),
    (16, Program::feature),
    (2, Program::for_the_host),
];

impl Program {
    pub fn statement(&mut self) {
        self.choices.weighted(&KINDS)(self);
    }

    fn array_assignment(&mut self) {
        let target = if self.choices.chance(15) {
            self.order();
            format!("{}(order)", self.variable("u", "h"))
        } else {
            self.section().text
        };
        let value = self.array_value();
        self.line(format!("{target} = {value}"));
    }

    fn scalar_assignment(&mut self) {
        let (target, value) = (self.scalar().0, self.scalar_value());
        self.line(format!("{target} = {value}"));
    }

    fn masked(&mut self) {
        if self.choices.chance(30) {
            self.order();
            let (gathered, other) = (self.variable("u", "h"), self.section_apart(&["u"]).text);
            let turn = self.choices.pick(&["order = h + 1 - order", "order = order(h:1:-1)"]);
            return self.line(format!(
                "where (order > 0)\n{other} = {gathered}(order)\n{turn}\n{gathered}(order) = -{other}/2\nend where"
            ));
        }
        let mask = self.section().text;
        self.line(format!("where ({mask} > 0.1_#)"));
        for next in ["", "elsewhere", "end where"] {
            let (target, value) = (self.section().text, self.array_value());
            self.line(format!("{target} = {value}\n{next}"));
        }
    }

    fn forall(&mut self) {
        let name = self.variable("a", "n");
        let value = self.value(&|p| format!("{name}({})", p.choices.pick(&["j", "j + 1", "n - j", "k"])));
        let at = self.choices.pick(&["j", "j + 1", "2*j"]);
        self.line(format!("forall (j = 1:h, {name}(j) < 0.5_#) {name}({at}) = {value}"));
    }

    fn pointer_assignment(&mut self) {
        self.pointer();
        let (target, _) = self.part_of("t");
        self.line(format!("p => {target}"));
    }

    fn complex(&mut self) {
        self.once("z", &[(Part::Declarations, "complex(wp) :: z")]);
        let [re, im, other] = [(); 3].map(|()| self.scalar().0);
        let operations = [
            "z*cmplx({}, 0.3_#, #)",
            "z/cmplx({}, 1.3_#, #)",
            "z*{}",
            "z/(2 + abs({}))",
            "{}/(z + 5)",
            "(z/4 + 2)**(-k)",
            "(z/5 + 2)**(-3)",
            "(z/4)**5",
            "sqrt(-abs({})*cmplx(k, 0, #))",
            "z*((0.1_#, 0.7_#)/(0.9_#, 0.3_#))**3",
        ];
        let value = self.choices.pick(&operations).replace("{}", &other);
        self.line(format!("z = cmplx({re}, {im}, #)\nz = {value}\n{re} = z%re/9\n{im} = aimag(z)/9"));
    }

    fn construct(&mut self) {
        if self.depth == 2 {
            return self.scalar_assignment();
        }
        let (opening, closing, levels) = match self.choices.below(5) {
            0 => (format!("if ({} > 0) then", self.scalar().0), "end if", 0),
            1 => {
                let (selector, value) = (self.section().text, self.array_value());
                return self.line(format!(
                    "associate (other => {selector})\nother(2:) = other(:h - 1)/2\nend associate\nd(:, k) = {value}"
                ));
            }
            _ => (
                format!("do i{} = {}", self.depth + 1, self.choices.pick(&["1, h", "h, 1, -1", "2, h, 2"])),
                "end do",
                1,
            ),
        };
        self.line(opening);
        self.depth += levels;
        if self.choices.chance(50) {
            self.scalar_assignment();
        }
        self.statement();
        self.depth -= levels;
        self.line(closing);
    }

    fn feature(&mut self) {
        let feature = &FEATURES[self.choices.below(FEATURES.len())];
        if feature.needs_host && self.style.is_plain {
            return self.call();
        }
        if feature.needs_cells {
            self.cells();
        }
        let place = self.choices.pick(&[Part::BaseProcedures, Part::ModuleProcedures]);
        self.once(feature.name, &[feature.pieces, &[(place, feature.procedures)]].concat());
        let (scalar, section) = (self.scalar().0, self.section().text);
        let statements = self.choices.pick(feature.statements);
        self.line(statements.replace("SCALAR", &scalar).replace("SECTION", &section));
    }

    /// Input and output, or a kind of real that leaves only the loops of the driver to fhoist.
    fn for_the_host(&mut self) {
        let scalar = self.scalar().0;
        match self.choices.chance(50) {
            _ if self.style.is_plain => self.array_assignment(),
            true => self.line(format!("print '(z16)', {scalar}")),
            false => {
                self.once("quadruple", &[(Part::Declarations, "real(16) :: quadruple")]);
                self.line(format!("quadruple = {scalar}\n{scalar} = quadruple/3"));
            }
        }
    }
}
