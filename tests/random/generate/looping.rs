//! DO loops.

use super::array::Role;
use super::{Axis, Feature, Generator, Index, Lifetime, Runner, Type, plus};

const COUNTERS: [&str; 7] = ["i", "j", "k", "ii", "jj", "kk", "iii"];

pub(super) type Body<'a> = &'a mut dyn FnMut(&mut Generator);

impl Generator {
    /// Mostly an axis that no enclosing loop has.
    pub(super) fn any_axis(&mut self) -> Axis {
        let again = if self.style.has(Feature::Triangles) { 8 } else { 1 };
        let weight = |axis, fresh| {
            (if self.scope.indices.iter().any(|index| index.axis == axis) { again.min(fresh) } else { fresh }, axis)
        };
        let short = self.weight(Feature::FixedAxes, 5);
        let weights = [
            weight(Axis::N, 16),
            weight(Axis::M, 10),
            weight(Axis::L, 2),
            weight(Axis::Three, short),
            weight(Axis::Four, short / 2),
            weight(Axis::Many, short / 2),
        ];
        self.dice.weighted(&weights)
    }

    pub(super) fn any_margins(&mut self) -> [i32; 2] {
        if self.maybe(Feature::Offsets, 40) {
            self.dice.pick(&[[1, 1], [1, 0], [0, 1], [1, 1], [2, 2], [4, 0]])
        } else {
            [0, 0]
        }
    }

    /// Loops over random axes, the first outermost.
    pub(super) fn nest(&mut self, depth: usize, body: Body) {
        if depth == 0 {
            return body(self);
        }
        let (axis, margins) = (self.any_axis(), self.any_margins());
        let inner = &mut |generator: &mut Self| generator.nest(depth - 1, body);
        if self.maybe(Feature::Concurrent, 50) && self.scope.indices.is_empty() && self.scope.whiles == 0 {
            self.independent_loop(axis, margins, inner);
        } else {
            self.varied_loop(axis, margins, inner);
        }
    }

    /// Loops that run over the whole of the axes but for the margins, the first outermost.
    pub(super) fn plain_nest(&mut self, axes: &[Axis], margins: [i32; 2], body: Body) {
        let [axis, rest @ ..] = axes else { return body(self) };
        let step = if self.maybe(Feature::Steps, 15) { -1 } else { 1 };
        self.plain_loop(*axis, margins, step, &mut |generator| generator.plain_nest(rest, margins, body));
    }

    pub(super) fn plain_loop(&mut self, axis: Axis, margins: [i32; 2], step: i32, body: Body) {
        let index = self.new_index(axis, margins);
        let heading =
            format!("do {} = {}", index.subscript(1, 0), range(index.first(0), index.last(0), &step.to_string()));
        self.write_loop(&heading, "end do", index, body);
    }

    /// A loop over `n` that may lie wholly before or after an enclosing counter on that axis.
    pub(super) fn triangular_loop(&mut self, outer: &str, body: Body) {
        let index = self.new_index(Axis::N, [0, 0]);
        let range = self
            .dice
            .pick(&["O+1, n", "O+1, n", "1, O-1", "O, n", "1, n", "1, n", "1, n", "O-1, 1, -1"])
            .replace('O', outer);
        self.write_loop(&format!("do {} = {range}", index.subscript(1, 0)), "end do", index, body);
    }

    fn new_index(&mut self, axis: Axis, margins: [i32; 2]) -> Index {
        let ty = if self.style.has(Feature::WideCounters) { Type::Integer8 } else { Type::Integer };
        let name = COUNTERS[self.scope.indices.len()];
        let observed = self.style.has(Feature::FinalValues)
            && !self.style.has(Feature::Concurrent)
            && self.data.about(name).chance(60);
        let name = self.scalar(name, ty, if observed { Lifetime::Observed } else { Lifetime::Private });
        Index { axis, margins, runner: Runner::Variable(name) }
    }

    fn write_loop(&mut self, heading: &str, ending: &str, index: Index, body: Body) {
        self.line(heading);
        self.indented(|generator| {
            generator.scope.indices.push(index);
            body(generator);
        });
        self.line(ending);
    }

    fn independent_loop(&mut self, axis: Axis, margins: [i32; 2], body: Body) {
        let body = &mut |generator: &mut Self| {
            generator.scope.independent = true;
            generator.scope.jumps.clear();
            body(generator);
        };
        if self.maybe(Feature::OpenMp, 80) {
            return self.openmp_loop(axis, margins, body);
        } else if self.dice.chance(30) {
            self.line("!GCC$ ivdep");
            return self.plain_loop(axis, margins, 1, body);
        }
        let index = self.new_index(axis, margins);
        let mask = if self.maybe(Feature::Guards, 30) {
            format!(", mod(int({}), 3) /= 0", index.subscript(1, 0))
        } else {
            String::new()
        };
        let heading = format!("do concurrent ({} = {}:{}{mask})", index.subscript(1, 0), index.first(0), index.last(0));
        self.write_loop(&heading, "end do", index, body);
    }

    fn openmp_loop(&mut self, axis: Axis, margins: [i32; 2], body: Body) {
        let place = self.body.len();
        let forms = [
            "parallel do num_threads(3)",
            "simd",
            "parallel do simd num_threads(2)",
            "parallel do num_threads(3) schedule(static, 5)",
        ];
        let directive = self.dice.pick(&forms);
        self.plain_loop(axis, margins, 1, body);
        let is_private = |(name, (_, lifetime)): &(&String, &(Type, Lifetime))| {
            *lifetime == Lifetime::Private
                && *name != COUNTERS[0]
                && !self.scope.assigned.iter().any(|(_, outer)| outer == *name)
        };
        let clauses = self.used.scalars.iter().filter(is_private).map(|(name, _)| format!("!$omp& private({name})"));
        let lines: Vec<_> = std::iter::once(format!("!$omp {directive}")).chain(clauses).collect();
        self.body.splice(place..place, lines.join(" &\n").lines().map(str::to_owned));
        self.used.openmp = true;
    }

    fn varied_loop(&mut self, axis: Axis, margins: [i32; 2], body: Body) {
        let mut index = self.new_index(axis, margins);
        let (mut low, mut high) = self.bounds(&index);
        let counter = index.subscript(1, 0);
        if self.maybe(Feature::Origins, 60) {
            // The counter starts elsewhere than the subscript: at zero, below it, or near a limit of its kind.
            let origin = self.dice.pick(&[-1, -1, -6, 3, 2_147_483_200, -2_147_483_600]);
            (low, high) = (plus(&low, origin), plus(&high, origin));
            index.runner = Runner::Variable(format!("({})", plus(&counter, -origin)));
        }
        let step = if self.maybe(Feature::Steps, 45) {
            self.dice.pick(&["-1", "2", "-1", "3", "-2", "stride", "-stride"])
        } else {
            "1"
        };
        if step.ends_with("stride") {
            self.scalar("stride", Type::Integer, Lifetime::Argument);
        }
        let heading = format!("do {counter} = {}", range(low, high, step));
        let follower =
            (!self.scope.independent && self.maybe(Feature::Induction, 60)).then(|| self.start_follower(axis));
        let label = self.maybe(Feature::Jumps, 70).then(|| self.new_label());
        let body = &mut |generator: &mut Self| {
            if let Some((index, advance)) = &follower {
                generator.line(advance);
                generator.scope.followers.push(index.clone());
            }
            let jumps =
                label.map(|label| [format!("cycle loop{label}"), format!("exit loop{label}"), format!("goto {label}")]);
            generator.scope.jumps.extend(jumps.into_iter().flatten());
            body(generator);
        };
        let Some(label) = label else { return self.write_loop(&heading, "end do", index, body) };
        self.write_loop(&format!("loop{label}: {heading}"), &format!("end do loop{label}"), index, body);
        self.line(format!("{label} continue"));
    }

    /// The index's own bounds, or narrower ones that follow an enclosing loop.
    fn bounds(&mut self, index: &Index) -> (String, String) {
        let (first, last) = (index.first(0), index.last(0));
        if let Some(outer) = self.scope.indices.last().cloned().filter(|_| self.maybe(Feature::Indirection, 40)) {
            let given = self.exact_reference(Type::Integer, Role::Map(index.axis), &[outer]);
            return self
                .dice
                .pick(&[(first.clone(), format!("min({last}, {given})")), (format!("max({first}, {given})"), last)]);
        }
        let Some(outer) = self.scope.indices.last().cloned().filter(|_| self.maybe(Feature::Triangles, 60)) else {
            return (first, last);
        };
        let name = outer.subscript(1, 0);
        let within = |side: usize| outer.axis == index.axis && outer.margins[side] >= index.margins[side];
        let gap = self.dice.below(2) as i32;
        let low = if within(0) { plus(&name, gap) } else { format!("max({first}, int({name})-2)") };
        let high = if within(1) { plus(&name, -gap) } else { format!("min({last}, int({name})+3)") };
        self.dice.pick(&[(first, high.clone()), (low.clone(), last), (low, high)])
    }

    /// Starts an induction variable, and gives the statement that advances it once an iteration.
    fn start_follower(&mut self, axis: Axis) -> (Index, String) {
        let lifetime = if self.style.has(Feature::FinalValues) { Lifetime::Observed } else { Lifetime::Private };
        let name = self.scalar(format!("next{}", self.scope.indices.len()), Type::Integer, lifetime);
        let (start, sign) = self.dice.pick(&[("0".to_owned(), '+'), (plus(axis.extent(), 1), '-')]);
        self.line(format!("{name} = {start}"));
        let advance = format!("{name} = {name} {sign} 1");
        (Index { axis, margins: [0, 0], runner: Runner::Variable(name) }, advance)
    }
}

fn range(low: String, high: String, step: &str) -> String {
    match step {
        "1" => format!("{low}, {high}"),
        _ if step.starts_with('-') => format!("{high}, {low}, {step}"),
        _ => format!("{low}, {high}, {step}"),
    }
}
