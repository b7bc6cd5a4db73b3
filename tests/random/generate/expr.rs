//! Expressions of each type.

use super::array::Role;
use super::{Feature, Generator, Lifetime, Runner, Type};

const BLEND: &str = "\
  elemental real(8) function blend(p, q)
    real(8), intent(in) :: p, q
    blend = 0.5d0*p
    if (p > q) return
    blend = blend - q
  end function";

impl Generator {
    /// The type of an assignment.
    pub(super) fn any_type(&mut self) -> Type {
        let mixed_integers = self.weight(Feature::Integers, self.weight(Feature::MixedKinds, 2));
        self.dice.weighted(&[
            (8, self.style.real),
            (self.weight(Feature::MixedKinds, 4), self.other_real()),
            (self.weight(Feature::Complex, 10), self.style.complex()),
            (self.weight(Feature::Integers, 5), Type::Integer),
            (mixed_integers, Type::Integer8),
            (mixed_integers, Type::Integer1),
            (self.weight(Feature::Integers, self.weight(Feature::Guards, 1)), Type::Logical),
        ])
    }

    fn other_real(&self) -> Type {
        if self.style.real == Type::Real8 { Type::Real4 } else { Type::Real8 }
    }

    /// A value that may be assigned to a variable of the type. An integer is small.
    pub(super) fn value(&mut self, ty: Type) -> String {
        let depth = self.dice.pick(&[0, 1, 1, 2, 2, 3]);
        match ty {
            Type::Real4 | Type::Real8 => self.real(ty, depth),
            Type::Complex4 | Type::Complex8 => self.complex(depth.min(2)),
            Type::Logical => self.condition(),
            Type::Integer if depth == 0 => self.small_integer(),
            _ => format!("mod({}, 97)", self.integer(depth.min(2))),
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> String {
        let digits = self.dice.pick(&["0.5", "0.3", "0.25", "1.0", "0.7", "2.0", "0.0"]);
        format!("{digits}{}", if ty == Type::Real4 { "" } else { "d0" })
    }

    pub(super) fn real(&mut self, ty: Type, depth: usize) -> String {
        if depth == 0 {
            return self.real_operand(ty);
        }
        let left = self.real(ty, depth - 1);
        let weights = [
            (12, 0),
            (1, 1),
            (2, 2),
            (self.weight(Feature::Guards, 2), 3),
            (self.weight(Feature::Math, 4), 4),
            (self.weight(Feature::Calls, 4), 5),
        ];
        let (form, right_depth) = (self.dice.weighted(&weights), self.dice.below(depth));
        let right = self.real(ty, right_depth);
        match form {
            0 => format!("{left} {} {right}", self.dice.pick(&["+", "*", "-", "*", "+"])),
            1 => format!("({left})/(abs({right}) + 1)"),
            2 => self
                .dice
                .pick(&["(P)*(Q)", "max(P, Q)", "min(P, Q)", "(-(P))", "sqrt(abs(P))", "(P)**2", "(P - (Q))"])
                .replace('P', &left)
                .replace('Q', &right),
            3 => format!("merge({left}, {right}, {})", self.comparison()),
            4 => {
                // The argument is never constant, since a compiler may fold a function more exactly than the library.
                let argument = format!("{} + {left}", self.load(ty));
                self.dice
                    .pick(&["sin(P)", "exp(-abs(P))", "tanh(P)", "log(abs(P) + 1)", "cos(P)", "atan(P)", "aint(P)"])
                    .replace('P', &argument)
            }
            _ => {
                self.used.procedures.insert(BLEND);
                converted(ty, &format!("blend(dble({left}), dble({right}))"))
            }
        }
    }

    fn real_operand(&mut self, ty: Type) -> String {
        let private = if self.scope.assigned.iter().any(|(other, _)| *other == ty) { 10 } else { 0 };
        let weights = [
            (14, 0),
            (2, 1),
            (2, 2),
            (private, 3),
            (self.serial_weight(Feature::Scalars, 1), 4),
            (self.weight(Feature::MixedKinds, 3), 5),
            (self.weight(Feature::Integers, 2), 6),
            (self.weight(Feature::Complex, 2), 7),
        ];
        match self.dice.weighted(&weights) {
            0 => self.load(ty),
            1 => self.constant(ty),
            2 => self.scalar(format!("{}alpha", ty.prefix()), ty, Lifetime::Argument),
            3 => self.assigned_scalar(ty).unwrap_or_default(),
            4 => self.variable(ty),
            5 => converted(ty, &self.load(self.other_real())),
            6 => converted(ty, &self.small_integer()),
            _ => converted(ty, &format!("{}({})", self.dice.pick(&["real", "aimag"]), self.load(self.style.complex()))),
        }
    }

    fn assigned_scalar(&mut self, ty: Type) -> Option<String> {
        let names: Vec<_> = self.scope.assigned.iter().filter(|(other, _)| *other == ty).collect();
        (!names.is_empty()).then(|| self.dice.pick(&names).1.clone())
    }

    /// A scalar that is always defined and may be assigned.
    pub(super) fn variable(&mut self, ty: Type) -> String {
        let (stem, lifetime) = self.dice.pick(&[
            ("s", Lifetime::Observed),
            ("t", Lifetime::Initialized),
            ("u", Lifetime::Argument),
            ("v", Lifetime::Observed),
        ]);
        self.scalar(format!("{}{stem}{stem}", ty.prefix()), ty, lifetime)
    }

    fn complex(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self
                .assigned_scalar(self.style.complex())
                .filter(|_| self.dice.chance(40))
                .unwrap_or_else(|| self.load(self.style.complex()));
        }
        let left = self.complex(depth - 1);
        match self.dice.below(6) {
            0..=2 => format!("{left} {} {}", self.dice.pick(&["+", "*", "-"]), self.complex(depth - 1)),
            3 => format!("conjg({left})"),
            4 => format!("({left})*{}", self.real_operand(self.style.real)),
            _ => format!(
                "{left} + cmplx({}, {}, {})",
                self.real_operand(self.style.real),
                self.real_operand(self.style.real),
                self.style.real.kind()
            ),
        }
    }

    /// A default integer. At a depth of 2 it is still far from overflow.
    pub(super) fn integer(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.small_integer();
        }
        let forms = [
            "P + Q",
            "P - Q",
            "P + Q*R",
            "(P)/3",
            "(P)/(abs(Q) + 1)",
            "max(P, Q)",
            "iand(P, Q)",
            "ieor(P, Q)",
            "modulo(P, 5)",
            "ishft(iand(P, 63), mod(Q, 4))",
            "sign(P, Q)",
        ];
        let form = self.dice.pick(&forms);
        let text = form.replace('P', &self.integer(depth - 1)).replace('Q', &self.small_integer());
        if form.contains('R') { text.replace('R', &self.small_integer()) } else { text }
    }

    /// A default integer no larger than an extent can be.
    pub(super) fn small_integer(&mut self) -> String {
        let fallback = |generator: &mut Self| generator.load(Type::Integer);
        match self.dice.weighted(&[
            (8, 0),
            (2, 1),
            (3, 2),
            (3, 3),
            (self.weight(Feature::MixedKinds, 4), 4),
            (1, 5),
            (self.serial_weight(Feature::Scalars, 1), 6),
        ]) {
            0 => fallback(self),
            1 => (1 + self.dice.below(7)).to_string(),
            2 => self.counter().unwrap_or_else(|| fallback(self)),
            3 => self.assigned_scalar(Type::Integer).unwrap_or_else(|| fallback(self)),
            4 => {
                let ty = self.dice.pick(&[Type::Integer8, Type::Integer1]);
                format!("int({})", self.load(ty))
            }
            5 => format!(
                "{}(9*{})",
                self.dice.pick(&["int", "nint", "floor"]),
                self.reference(self.style.real, Role::Input, 30)
            ),
            _ => self.variable(Type::Integer),
        }
    }

    /// The value of an enclosing loop's variable.
    pub(super) fn counter(&mut self) -> Option<String> {
        let indices = self.scope.indices.iter().rev().chain(&self.scope.followers);
        let names: Vec<_> = indices
            .filter_map(|index| if let Runner::Variable(name) = &index.runner { Some(name) } else { None })
            .collect();
        let name = (!names.is_empty()).then(|| self.dice.pick(&names))?;
        Some(if self.style.has(Feature::WideCounters) { format!("int({name})") } else { name.clone() })
    }

    pub(super) fn condition(&mut self) -> String {
        let first = self.comparison();
        match self.dice.below(10) {
            ..7 => first,
            7 => format!(".not. ({first})"),
            _ => format!("{first} {} {}", self.dice.pick(&[".and.", ".or.", ".neqv."]), self.comparison()),
        }
    }

    pub(super) fn relation(&mut self) -> &'static str {
        self.dice.pick(&[">", "<", ">=", "<=", ">", "<", "/=", "=="])
    }

    fn comparison(&mut self) -> String {
        let (ty, relation) = (self.style.real, self.relation());
        match self.dice.below(12) {
            ..4 => format!("{} {relation} {}", self.load(ty), self.constant(ty)),
            4..7 => format!("{} {relation} {}", self.real(ty, 0), self.load(ty)),
            7 => format!("{} {relation} {}", self.small_integer(), self.small_integer()),
            8 => self.scalar("flag", Type::Logical, Lifetime::Argument),
            9 => self.counter().map_or("n > m".to_owned(), |counter| {
                format!("{counter} {relation} {}", self.dice.pick(&["2", "m", "n/2", "n"]))
            }),
            10 => self.counter().map_or("n < 5".to_owned(), |counter| format!("mod({counter}, 3) == 1")),
            _ => self.load(Type::Logical),
        }
    }
}

fn converted(ty: Type, value: &str) -> String {
    format!("real({value}, {})", ty.kind())
}
