//! Statements that hold no others.

use super::array::Role;
use super::{Feature, Generator, Index, Lifetime, Runner, Type};

const NUDGE: &str = "\
  pure subroutine nudge(p, q)
    real(8), intent(inout) :: p
    real(8), intent(in) :: q
    if (q > 0) p = p*0.5d0
    p = p + q
  end subroutine";

impl Generator {
    pub(super) fn leaf(&mut self) {
        let depth = self.scope.indices.len();
        let room = [6, 1, 0][depth.min(2)];
        self.choose(&[
            (if depth == 0 { 0 } else { 12 }, Self::simple),
            (2 * room, Self::simple_in_nest),
            (if depth == 0 { 1 } else { 0 }, Self::simple),
            (self.serial_weight(Feature::ArraySyntax, 5 * room + usize::from(depth == 2)), Self::array_statement),
            (self.serial_weight(Feature::ArraySyntax, room / 2 + room % 2), Self::forall),
            (self.serial_weight(Feature::Idioms, 4 * room), Self::idiom),
        ]);
    }

    fn simple_in_nest(&mut self) {
        let depth = 1 + self.dice.below(2);
        self.nest(depth, &mut Self::simple);
    }

    fn simple(&mut self) {
        self.choose(&[
            (10, Self::assignment),
            (4, Self::update),
            (self.weight(Feature::Scalars, 6), Self::through_private),
            (self.serial_weight(Feature::Scalars, 3), Self::scalar_assignment),
            (self.serial_weight(Feature::Reductions, 9), Self::reduction),
            (self.serial_weight(Feature::Locations, 8), Self::extremum_with_location),
            (self.serial_weight(Feature::Locations, 3), Self::last_match),
            (self.weight(Feature::Guards, 6), Self::guarded),
            (self.weight(Feature::Guards, self.weight(Feature::Integers, 5)), Self::guarded_division),
            (if self.scope.jumps.is_empty() { 0 } else { 6 }, Self::jump),
            (self.weight(Feature::Calls, 4), Self::call),
            (self.weight(Feature::OddSubscripts, 6) + self.weight(Feature::Indirection, 5), Self::through_subscript),
        ]);
    }

    pub(super) fn assignment(&mut self) {
        let ty = self.any_type();
        let (target, value) = (self.target(ty), self.value(ty));
        self.line(format!("{target} = {value}"));
    }

    fn update(&mut self) {
        let ty = self.style.real;
        let (target, value) = (self.target(ty), self.real(ty, 1));
        let operator = self.dice.pick(&["+", "-", "* 0.5 +"]);
        let guard = self.optional_guard();
        self.line(format!("{guard}{target} = {target} {operator} {value}"));
    }

    fn optional_guard(&mut self) -> String {
        if self.maybe(Feature::Guards, 30) { format!("if ({}) ", self.condition()) } else { String::new() }
    }

    /// A value that lives within one iteration.
    fn through_private(&mut self) {
        let ty = self.any_type();
        let name = format!("{}h{}", ty.prefix(), self.scope.assigned.len());
        let (name, value) = (self.scalar(name, ty, Lifetime::Private), self.value(ty));
        self.line(format!("{name} = {value}"));
        self.scope.assigned.push((ty, name));
        self.choose(&[(3, Self::assignment), (1, Self::update), (1, Self::simple)]);
    }

    /// A variable that holds a subscript, such as that of a periodic neighbour.
    fn through_subscript(&mut self) {
        let Some(index) = self.scope.indices.last().cloned() else { return self.assignment() };
        let name = self.scalar(format!("at{}", self.scope.followers.len()), Type::Integer, Lifetime::Private);
        let (counter, extent) = (index.subscript(1, 0), index.axis.extent());
        let definition = match self.dice.below(3) {
            _ if self.maybe(Feature::Indirection, 70) => {
                self.exact_reference(Type::Integer, Role::Map(index.axis), std::slice::from_ref(&index))
            }
            0 => format!("{counter} + 1; if ({name} > {extent}) {name} = 1"),
            1 => format!("{counter} - 1; if ({counter} == 1) {name} = {extent}"),
            _ => format!("{extent} - {counter} + 1"),
        };
        self.line(format!("{name} = {definition}"));
        self.scope.followers.push(Index { axis: index.axis, margins: [0, 0], runner: Runner::Variable(name) });
        self.choose(&[(2, Self::assignment), (1, Self::update)]);
    }

    /// Its value may be read in the next iteration, or after the loop.
    fn scalar_assignment(&mut self) {
        let ty = self.dice.weighted(&[(3, self.style.real), (self.weight(Feature::Integers, 1), Type::Integer)]);
        let (name, value) = (self.variable(ty), self.value(ty));
        self.line(format!("{name} = {value}"));
        self.scope.assigned.push((ty, name));
    }

    fn reduction(&mut self) {
        let real = self.style.real;
        let (name, value, forms): (_, _, &[&str]) = match self.dice.weighted(&[
            (6, real),
            (2, Type::Integer),
            (1, Type::Logical),
            (self.weight(Feature::Complex, 3), self.style.complex()),
        ]) {
            Type::Integer => (
                self.scalar("total", Type::Integer, Lifetime::Observed),
                self.small_integer(),
                &["S + V", "S + 1", "ieor(S, V)", "max(S, V)", "S - V"],
            ),
            Type::Logical => (self.variable(Type::Logical), self.condition(), &["S .or. (V)", "S .and. (V)"]),
            ty @ (Type::Complex4 | Type::Complex8) => (self.variable(ty), self.value(ty), &["S + (V)"]),
            _ => (
                self.variable(real),
                self.value(real),
                &["S + (V)", "S + V", "max(S, V)", "min(V, S)", "S - V", "S*(1 + (V)/8)", "max(S, abs(V))"],
            ),
        };
        let combined = self.dice.pick(forms).replace('S', &name).replace('V', &value);
        let guard = self.optional_guard();
        self.line(format!("{guard}{name} = {combined}"));
    }

    fn extremum_with_location(&mut self) {
        let ty = self.style.real;
        let (best, depth) = (self.variable(ty), self.dice.below(2));
        let (value, relation) = (self.real(ty, depth), self.dice.pick(&[">", "<", ">=", "<="]));
        let (place, counter) =
            (self.scalar("place", Type::Integer, Lifetime::Observed), self.counter().unwrap_or("1".to_owned()));
        self.line(format!("if ({value} {relation} {best}) then; {place} = {counter}; {best} = {value}; end if"));
    }

    fn last_match(&mut self) {
        let ty = self.dice.pick(&[self.style.real, Type::Integer]);
        let (condition, name, value) = (self.condition(), self.variable(ty), self.value(ty));
        self.line(format!("if ({condition}) {name} = {value}"));
    }

    fn guarded(&mut self) {
        let ty = self.any_type();
        let (condition, target, value) = (self.condition(), self.target(ty), self.value(ty));
        self.line(format!("if ({condition}) {target} = {value}"));
    }

    fn guarded_division(&mut self) {
        let divisor = if self.dice.chance(25) {
            self.scalar("gap", Type::Integer, Lifetime::Argument)
        } else {
            self.load(Type::Integer)
        };
        let (target, dividend) = (self.target(Type::Integer), self.small_integer());
        let quotient = self.dice.pick(&[format!("{dividend}/{divisor}"), format!("mod({dividend}, {divisor})")]);
        self.line(format!("if ({divisor} /= 0) {target} = {quotient}"));
    }

    fn jump(&mut self) {
        let (jump, ty) = (self.dice.pick(&self.scope.jumps), self.style.real);
        let condition = if self.dice.chance(50) { self.condition() } else { format!("{} > 0.85", self.load(ty)) };
        self.line(format!("if ({condition}) {jump}"));
        self.assignment();
    }

    fn call(&mut self) {
        self.used.procedures.insert(NUDGE);
        let (target, value) = (self.target(Type::Real8), self.value(Type::Real8));
        // The parentheses make a copy, so the two arguments never overlap.
        self.line(format!("call nudge({target}, ({value}))"));
    }
}
