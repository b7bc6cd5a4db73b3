//! Procedures in every place, with every form of dummy array, and their calls.

use super::program::{Part, Program};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Adjustable,
    Constant,
    AssumedSize,
    /// The old spelling of an assumed size.
    One,
    AssumedShape,
    Contiguous,
    Target,
}

use Form::*;

const IMPLICIT_FORMS: [Form; 4] = [Adjustable, Constant, AssumedSize, One];
const FORMS: [Form; 8] = [Adjustable, Constant, AssumedSize, One, AssumedShape, AssumedShape, Contiguous, Target];

/// Needs its elements next to each other.
const SPREAD: &str = "subroutine ripple@(x, m)\nimplicit real(#) (a-h, o-z)\ndimension x(m)\n\
    do 10 i = 2, m\n10 x(i) = (x(i) - x(i - 1))/2\nend";

fn is_external(place: Part) -> bool {
    matches!(place, Part::Neighbours | Part::Externals)
}

impl Program {
    fn dummy(&mut self, name: &str, form: Form, is_input: bool) -> String {
        let (attribute, shape) = match form {
            Adjustable => ("", "m".to_owned()),
            Constant => ("", self.length.to_string()),
            AssumedSize => ("", "*".to_owned()),
            One => ("", "1".to_owned()),
            AssumedShape => ("", ":".to_owned()),
            Contiguous => (", contiguous", ":".to_owned()),
            Target => (", target", ":".to_owned()),
        };
        let intent = self.choices.pick(&["", if is_input { ", intent(in)" } else { ", intent(inout)" }]);
        format!("real(#){attribute}{intent} :: {name}({shape})")
    }

    /// A place for a procedure that code in `caller` can call.
    fn place_for(&mut self, caller: Part) -> Part {
        let places =
            [Part::Externals, Part::Neighbours, Part::BaseProcedures, Part::ModuleProcedures, Part::ModuleProcedures];
        match caller {
            Part::Statements if self.choices.chance(25) => Part::Internals,
            Part::Externals | Part::Neighbours => self.choices.pick(&places[..2]),
            Part::BaseProcedures => self.choices.pick(&places[..3]),
            _ => self.choices.pick(&places),
        }
    }

    /// Defines `NAME(m, x, y, s)`, which changes `x(:m)` by `y(:m)` and `s`, and returns its name.
    fn subroutine(&mut self, caller: Part, may_call: bool) -> String {
        let (name, place) = (self.fresh("change"), self.place_for(caller));
        let forms = if is_external(place) { &IMPLICIT_FORMS[..] } else { &FORMS };
        let (changed, given) = (self.choices.pick(forms), self.choices.pick(forms));
        let dummies = [self.dummy("x", changed, false), self.dummy("y", given, true)].join("\n");
        let is_sequence = IMPLICIT_FORMS.contains(&changed);
        let has_sections = changed != One && given != One;
        let body = match self.choices.below(8) {
            0 | 1 if may_call && has_sections => format!("call {}(m, x(:m), y(:m), s)", self.subroutine(place, false)),
            2 | 3 if is_sequence || changed == Contiguous => {
                self.once("ripple", &[(Part::Externals, SPREAD)]);
                format!("call ripple@({}, m)", if is_sequence && self.choices.chance(50) { "x(1)" } else { "x" })
            }
            4 if has_sections => {
                format!("x(:m) = {}", self.value(&|p| p.choices.pick(&["x(m:1:-1)", "y(:m)", "s", "x(1)"]).to_owned()))
            }
            5 if changed == Target => "q => x\ndo i = 2, m\nq(i) = (x(i - 1) + y(i))/2\nend do".to_owned(),
            _ => {
                let value = self.value(&|p| p.choices.pick(&["x(i)", "x(i - 1)", "y(i)", "y(i - 1)", "s"]).to_owned());
                format!("do i = 2, m\nx(i) = {value}\nend do")
            }
        };
        let header = format!("subroutine {name}(m, x, y, s)\ninteger :: m, i\nreal(#) :: s\nreal(#), pointer :: q(:)");
        self.add(place, format!("{header}\n{dummies}\n{body}\nend subroutine"));
        name
    }

    pub fn call(&mut self) {
        let name = self.subroutine(Part::Statements, true);
        let changed = self.section();
        let given = self.section_apart(&[changed.root]).text;
        let given = if self.choices.chance(20) { format!("-{given}") } else { given };
        let (scalar, root) = self.scalar();
        let scalar = if root == changed.root { format!("({scalar})") } else { scalar };
        self.line(format!("call {name}(h, {}, {given}, {scalar})", changed.text));
    }

    fn place_with_interface(&mut self) -> Part {
        self.choices.pick(&[Part::BaseProcedures, Part::ModuleProcedures, Part::ModuleProcedures, Part::Internals])
    }

    pub fn array_function(&mut self) {
        let (name, place) = (self.fresh("made"), self.place_with_interface());
        let result = self.choices.pick(&[" :: r(size(y))", " :: r(h)", ", allocatable :: r(:)"]);
        let value = self.value(&|p| p.choices.pick(&["y", "y(size(y):1:-1)", "y(2)"]).to_owned());
        let mut body = format!("r = y/8\nr = (r + {value})/2");
        let target = if self.choices.chance(30) {
            self.once("ripple", &[(Part::Externals, SPREAD)]);
            body += "\ncall ripple@(r(1), h)";
            // gfortran itself goes wrong if it builds such a result in place, which it does not in a dummy.
            format!("d({}, :)", self.position())
        } else {
            self.section().text
        };
        self.add(
            place,
            format!("function {name}(y) result(r)\nreal(#), intent(in) :: y(:)\nreal(#){result}\n{body}\nend function"),
        );
        let (argument, sign) = (self.section().text, self.choices.pick(&["", "", "-"]));
        self.line(format!("{target} = {sign}{name}({argument})"));
    }

    pub fn elemental_function(&mut self) {
        let (name, place) = (self.fresh("each"), self.place_with_interface());
        // One of the host's arrays, which the assignment may be about to change.
        let outer = if place == Part::Internals { "d(2, 1)" } else { "s" };
        let value = self.value(&|p| p.choices.pick(&["e", "s", outer]).to_owned());
        let header = format!("elemental real(#) function {name}(e, s)\nreal(#), intent(in) :: e, s");
        self.add(place, format!("{header}\n{name} = ({value} + {outer})/2\nend function"));
        let target = if self.choices.chance(40) { "d(:, 1)".to_owned() } else { self.section().text };
        let (argument, scalar) = (self.section().text, self.scalar().0);
        self.line(format!("{target} = {name}({argument}, {scalar})"));
    }

    /// A scalar, or a contiguous array, as both the input and the output.
    pub fn passed_twice(&mut self) {
        let (name, place) = (self.fresh("twice"), self.place_for(Part::Statements));
        let section = self.section();
        let (shape, at, actual) = match section.is_contiguous {
            true => ("(m)", "(i)", section.text),
            false => ("", "", self.variable("x", "")),
        };
        let value = self.value(&|_| format!("y{at}"));
        let statement =
            if at.is_empty() { format!("x = {value}") } else { format!("do i = 1, m\nx(i) = {value}\nend do") };
        let (saved, dummies) =
            (self.choices.pick(&["", "integer, save :: unused\n"]), self.choices.pick(&["x, y", "y, x"]));
        let header = format!("subroutine {name}(m, {dummies})\ninteger :: m, i\nreal(#) :: x{shape}, y{shape}");
        self.add(place, format!("{header}\n{saved}{statement}\nend subroutine"));
        self.line(format!("call {name}(h, {actual}, {actual})"));
    }
}
