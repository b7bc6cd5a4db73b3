//! Nests of the kinds that get a version, a split or a vector form of their own, with random details.

use super::array::Role;
use super::reference::axes_of;
use super::{Axis, Generator, Index, Lifetime, Runner, Type};

impl Generator {
    pub(super) fn pattern(&mut self) {
        self.choose(&[
            (1, Self::chequerboard),
            (1, Self::time_levels),
            (1, Self::periodic_neighbours),
            (1, Self::column_search),
            (2, Self::column_sums),
            (1, Self::triangular_product),
            (2, Self::switches),
            (1, Self::counted_while),
            (1, Self::handed_on),
            (1, Self::delay_line),
        ]);
    }

    /// An element of the array of this role, one step from the indices along a random axis.
    fn neighbour(&mut self, role: Role, indices: &[Index], moving: usize) -> String {
        let (array, mut offsets) = (self.array(self.style.real, &axes_of(indices), role), vec![0; indices.len()]);
        offsets[self.dice.below(moving)] = self.dice.pick(&[-1, 1]);
        self.shifted_reference(&array, indices, &offsets)
    }

    fn chequerboard(&mut self) {
        self.plain_nest(&[Axis::M, Axis::N], [1, 1], &mut |generator| {
            let indices = generator.innermost(2);
            let [i, j] = [0, 1].map(|dim| indices[dim].subscript(1, 0));
            let [function, shift, test] =
                [["mod", "modulo"], ["+ 1", "- 4"], ["==", "/="]].map(|pair| generator.dice.pick(&pair));
            let colour = generator.dice.pick(&["0", "1", "mod(l, 3)"]);
            let target = generator.exact_reference(generator.style.real, Role::A, &indices);
            let [first, second] = [0, 1].map(|_| generator.neighbour(Role::A, &indices, 2));
            let sum = format!("int({i} {} {j}) {shift}", generator.dice.pick(&["+", "+", "-"]));
            let parity = generator.dice.pick(&[format!("{function}({sum}, 2)"), format!("iand({sum}, 1)")]);
            let guard = generator.dice.pick(&[")", ") cycle;"]);
            generator.line(format!("if ({parity} {test} {colour}{guard} {target} = 0.25*({first} + {second})"));
        });
    }

    /// A variable that goes from one iteration to the next, or does not, as tests of the sizes decide.
    fn switches(&mut self) {
        let (ty, axes) = (self.style.real, self.dice.pick(&[&[Axis::N][..], &[Axis::M, Axis::N]]));
        let (held, lifetime) = self.dice.pick(&[("held", Lifetime::Initialized), ("last_held", Lifetime::Observed)]);
        let held = self.scalar(held, ty, lifetime);
        self.plain_nest(axes, [0, 0], &mut |generator| {
            for _ in 0..1 + generator.dice.below(3) {
                let switch = generator.dice.pick(&[
                    "m > 3",
                    "m <= 3",
                    "mod(n, 2) == 0",
                    "l == 1 .or. n > 9",
                    "l > 1 .and. m > 2",
                ]);
                let (first, second) = (generator.real(ty, 1), generator.real(ty, 1));
                let target = generator.exact_reference(ty, Role::A, &generator.innermost(axes.len()));
                let condition = generator.condition();
                let form = generator.dice.pick(&[
                    format!("if ({switch}) {held} = {first}"),
                    format!("if ({switch}) then; {held} = {first}; else if (l > 2) then; {held} = {second}; end if"),
                    format!("if (({switch}) .and. ({condition})) {held} = 0.5*{held} + {first}"),
                ]);
                generator.line(format!("{form}; {target} = 0.5*{target} + {held}"));
            }
        });
    }

    /// Values that wait in variables for the next iteration, or the one after.
    fn handed_on(&mut self) {
        let (ty, axes) = (self.style.real, self.dice.pick(&[&[Axis::N][..], &[Axis::M, Axis::N]]));
        let [old, older] = ["handed", "handed_twice"].map(|name| self.scalar(name, ty, Lifetime::Observed));
        self.plain_nest(axes, [0, 0], &mut |generator| {
            let (indices, role) =
                (generator.innermost(axes.len()), generator.dice.pick(&[Role::Input, Role::Input, Role::A]));
            let [target, source] = [Role::A, role].map(|role| generator.exact_reference(ty, role, &indices));
            let (value, relay) = (generator.real(ty, 1), generator.dice.pick(&[&old, &source]));
            generator.line(format!("{target} = 0.25*({old} - {older}); {older} = {relay}; {old} = {source} + {value}"));
        });
    }

    /// A recurrence whose distance is too short for a vector at some sizes.
    fn delay_line(&mut self) {
        let (ty, at) = (self.style.real, self.scalar("echoed", Type::Integer, Lifetime::Private));
        let delay = self.scalar("delay", Type::Integer, Lifetime::Private);
        let [target, source] = [at.clone(), format!("({at}-{delay})")].map(|subscript| {
            self.exact_reference(
                ty,
                Role::A,
                &[Index { axis: Axis::N, margins: [0, 0], runner: Runner::Variable(subscript) }],
            )
        });
        self.line(format!("{delay} = mod(n + 5*m, 29)"));
        self.line(format!("do {at} = {delay} + 1, n; {target} = 0.5*({target} - {source}); end do"));
    }

    fn counted_while(&mut self) {
        let (ty, at) = (self.style.real, self.scalar("counted", Type::Integer, Lifetime::Observed));
        let own = [Index { axis: Axis::N, margins: [0, 0], runner: Runner::Variable(at.clone()) }];
        let [target, source] = [Role::A, Role::Input].map(|role| self.exact_reference(ty, role, &own));
        let (first, test) = (self.dice.pick(&[1, 3]), self.dice.pick(&["<=", "<"]));
        self.line(format!("{at} = {first}"));
        self.line(format!("do while ({at} {test} n); {target} = 0.5*{target} + {source}; {at} = {at} + 1; end do"));
    }

    /// Slices of one array, which are the same for some sizes.
    fn time_levels(&mut self) {
        let axes = self.any_order(&[Axis::M, Axis::N]);
        self.plain_nest(&axes, [1, 1], &mut |generator| {
            let [new, now, old] = ["1", "(1+mod(n, 3))", "(1+mod(m, 2))"].map(|level| {
                let slice = Index { axis: Axis::Three, margins: [0, 0], runner: Runner::Variable(level.to_owned()) };
                [generator.innermost(2), vec![slice]].concat()
            });
            let target = generator.exact_reference(generator.style.real, Role::A, &new);
            let terms = [&now, &now, &old].map(|level| generator.neighbour(Role::A, level, 2));
            generator.line(format!("{target} = 0.25*({})", terms.join(" + ")));
        });
    }

    fn periodic_neighbours(&mut self) {
        let (ty, axis) = (self.style.real, self.dice.pick(&[Axis::N, Axis::N, Axis::Many]));
        self.plain_nest(&[axis], [0, 0], &mut |generator| {
            let own = generator.innermost(1);
            let terms = [0, 1].map(|_| {
                let shifted = own[0].subscript(1, generator.dice.pick(&[-3, -2, 0, 1]));
                let runner = Runner::Variable(format!("(1+modulo(int({shifted}), {}))", axis.extent()));
                let role = generator.dice.pick(&[Role::Input, Role::B, Role::A]);
                generator.exact_reference(ty, role, &[Index { runner, ..own[0].clone() }])
            });
            let target = generator.exact_reference(ty, Role::A, &own);
            generator.line(format!("{target} = 0.5*({})", terms.join(" - ")));
        });
    }

    /// Each column is searched, and has something stored as the search ends.
    fn column_search(&mut self) {
        let ty = self.style.real;
        self.plain_nest(&[Axis::N], [0, 0], &mut |generator| {
            let column = generator.innermost(1);
            generator.plain_nest(&[Axis::M], [0, 0], &mut |generator| {
                let found = generator.exact_reference(ty, Role::Input, &generator.innermost(2));
                let (target, value) = (generator.exact_reference(ty, Role::C, &column), generator.real(ty, 1));
                generator.line(format!("if ({found} > 0.5) then; {target} = {found} + {value}; exit; end if"));
            });
        });
    }

    /// Sums down each column, beside an update along it or a scaling of it, with a weight that goes from one to the next.
    fn column_sums(&mut self) {
        let (ty, [rows, columns]) = (self.style.real, self.dice.pick(&[[Axis::N, Axis::M], [Axis::L, Axis::N]]));
        let sums = ["first", "second"].map(|name| self.scalar(name, ty, Lifetime::Private));
        let (weight, is_weighted) = (self.scalar("weight", ty, Lifetime::Observed), self.dice.chance(40));
        let (sums, updates) = (&sums[..1 + self.dice.below(2)], self.dice.chance(50));
        self.line(format!("{weight} = 1"));
        self.plain_nest(&[columns], [0, 0], &mut |generator| {
            let column = generator.innermost(1);
            let element = |generator: &mut Self, role| {
                generator.exact_reference(ty, role, &[generator.innermost(1), column.clone()].concat())
            };
            sums.iter().for_each(|sum| generator.line(format!("{sum} = 0")));
            generator.plain_loop(rows, [0, 0], 1, &mut |generator| {
                let input = element(generator, Role::Input);
                for sum in sums {
                    let factor = element(generator, Role::B);
                    generator.line(format!("{sum} = {sum} + {input}*{factor}"));
                }
                if updates {
                    let row = generator.exact_reference(ty, Role::A, &generator.innermost(1));
                    generator.line(format!("{row} = {row} + {weight}*{input}"));
                }
            });
            let total = generator.exact_reference(ty, Role::C, &column);
            generator.line(format!("{total} = {}", sums.join(" - ")));
            if is_weighted {
                generator.line(format!("{weight} = 0.25 - {weight}/2"));
            }
        });
    }

    /// The weight goes from one column to the next, and some columns may be left out.
    fn triangular_product(&mut self) {
        let ty = self.style.real;
        let (weight, is_weighted) = (self.scalar("weight", ty, Lifetime::Observed), self.dice.chance(60));
        self.line(format!("{weight} = 1"));
        self.plain_nest(&[Axis::N], [0, 0], &mut |generator| {
            let column = generator.innermost(1).remove(0);
            let condition = if generator.dice.chance(30) { generator.condition() } else { ".true.".to_owned() };
            generator.line(format!("if ({condition}) then"));
            generator.plain_nest(&[Axis::L], [0, 0], &mut |generator| {
                let summed = generator.innermost(1).remove(0);
                generator.triangular_loop(&column.subscript(1, 0), &mut |generator| {
                    let row = generator.innermost(1).remove(0);
                    let target = generator.exact_reference(ty, Role::A, &[row.clone(), column.clone()]);
                    let [left, right] = [row, column.clone()]
                        .map(|own| generator.exact_reference(ty, Role::Input, &[own, summed.clone()]));
                    generator.line(format!("{target} = {target} + {weight}*{left}*{right}"));
                });
            });
            generator.line("end if");
            if is_weighted {
                generator.line(format!("{weight} = 0.25 - {weight}/2"));
            }
        });
    }
}
