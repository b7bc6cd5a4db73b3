//! Statements that hold other statements.

use super::array::Role;
use super::{Feature, Generator, Lifetime, Runner, Type};
use crate::random::genome::Gene;

const MAX_DEPTH: usize = 3;

type Construct = fn(&mut Generator, &[Gene]);

impl Generator {
    pub(super) fn construct(&mut self, children: &[Gene]) {
        let depth = self.scope.indices.len();
        let (outside, inside) = (usize::from(depth < MAX_DEPTH), if depth == 0 { 1 } else { 6 });
        let constructs: [(usize, Construct); 8] = [
            (outside * [24, 14, 4][depth.min(2)], Self::loops),
            (1, Self::genes),
            (self.weight(Feature::Guards, 2 * inside), Self::branches),
            (self.weight(Feature::Guards, inside / 2), Self::edge_guard),
            (self.weight(Feature::Guards, inside / 3), Self::select_case),
            (self.weight(Feature::Jumps, inside), Self::skip),
            (self.serial_weight(Feature::Whiles, 2 * inside), Self::uncounted_loop),
            (self.weight(Feature::Temporaries, 16 * outside), Self::through_temporary),
        ];
        self.dice.weighted(&constructs)(self, children);
    }

    fn loops(&mut self, children: &[Gene]) {
        let depth = self.dice.pick(&[1, 1, 1, 2, 2, 2, 3]).min(MAX_DEPTH - self.scope.indices.len());
        self.nest(depth, &mut |generator| generator.genes(children));
    }

    fn branches(&mut self, children: &[Gene]) {
        let (then, otherwise) = children.split_at(children.len() - self.dice.below(children.len()));
        let condition = self.condition();
        self.line(format!("if ({condition}) then"));
        self.indented(|generator| generator.genes(then));
        if !otherwise.is_empty() {
            let heading =
                if self.dice.chance(30) { format!("else if ({}) then", self.condition()) } else { "else".to_owned() };
            self.line(heading);
            self.indented(|generator| generator.genes(otherwise));
        }
        self.line("end if");
    }

    /// A test on a counter, without which the subscripts inside would leave their arrays.
    fn edge_guard(&mut self, children: &[Gene]) {
        let Some(place) = self.scope.indices.len().checked_sub(1 + self.dice.below(2)) else {
            return self.branches(children);
        };
        let (index, side) = (self.scope.indices[place].clone(), self.dice.below(2));
        let test = [format!("> {}", index.first(0)), format!("< {}", index.last(0))];
        self.line(format!("if ({} {}) then", index.subscript(1, 0), test[side]));
        self.indented(|generator| {
            generator.scope.indices[place].margins[side] += 1;
            generator.genes(children);
        });
        self.line("end if");
    }

    fn select_case(&mut self, children: &[Gene]) {
        let selector = self.small_integer();
        self.line(format!("select case ({selector})"));
        for (child, case) in children.iter().zip(["(:0, 7)", "(2:4)", "default"]) {
            self.line(format!("case {case}"));
            self.indented(|generator| generator.genes(std::slice::from_ref(child)));
        }
        self.line("end select");
    }

    fn skip(&mut self, children: &[Gene]) {
        let (condition, label) = (self.condition(), self.new_label());
        self.line(format!("if ({condition}) goto {label}"));
        self.indented(|generator| generator.genes(children));
        self.line(format!("{label} continue"));
    }

    /// A loop that shrinks a value, for as many trips as the data say, but at most four.
    fn uncounted_loop(&mut self, children: &[Gene]) {
        let (ty, level) = (self.style.real, self.scope.whiles);
        let rest = self.scalar(format!("rest{level}"), ty, Lifetime::Private);
        let trips = self.scalar(format!("trips{level}"), Type::Integer, Lifetime::Private);
        let (start, test) = (self.real(ty, 0), format!("abs({rest}) > 0.1 .and. {trips} < 4"));
        let label = self.new_label();
        let (opening, closing) = self.dice.pick(&[
            (format!("do while ({test})"), "end do".to_owned()),
            (format!("do; if (.not. ({test})) exit"), "end do".to_owned()),
            (format!("{label} continue"), format!("if ({test}) goto {label}")),
        ]);
        self.line(format!("{rest} = {start}; {trips} = 0"));
        self.scope.assigned.extend([(ty, rest.clone()), (Type::Integer, trips.clone())]);
        self.line(opening);
        self.indented(|generator| {
            generator.scope.whiles += 1;
            generator.line(format!("{rest} = {rest}/2; {trips} = {trips} + 1"));
            generator.genes(children);
        });
        self.line(closing);
    }

    /// Fills a local array, and then runs over the same axes with it at hand.
    fn through_temporary(&mut self, children: &[Gene]) {
        let (ty, depth) = (self.style.real, self.scope.indices.len());
        let mut axes = vec![self.any_axis()];
        if depth == 0 && self.dice.chance(40) {
            axes.push(self.any_axis());
        }
        axes.sort();
        let temporary = self.array(ty, &axes, Role::Temporary(self.scope.temporaries.len()));
        if self.scope.independent {
            let extents: Vec<_> = axes.iter().map(|axis| axis.extent()).collect();
            self.line(format!("block; {} :: {}({})", ty.declaration(), temporary.name, extents.join(", ")));
        }
        let define = &mut |generator: &mut Self| {
            let mut indices = generator.scope.indices[depth..].to_vec();
            if indices[0].runner != Runner::Section(1) {
                indices.reverse();
            }
            let (target, value) = (generator.shifted_reference(&temporary, &indices, &[]), generator.value(ty));
            generator.line(format!("{target} = {value}"));
        };
        let outermost_first: Vec<_> = axes.iter().rev().copied().collect();
        if self.maybe(Feature::ArraySyntax, 70) {
            self.over_sections(&axes, [0, 0], 1, define)
        } else {
            self.plain_nest(&outermost_first, [0, 0], define)
        }
        let margins = self.any_margins();
        self.scoped(|generator| {
            generator.scope.temporaries.push(temporary.clone());
            if generator.maybe(Feature::ArraySyntax, 50) {
                generator.over_sections(&axes, margins, 1, &mut Self::assignment);
            } else {
                generator.plain_nest(&outermost_first, margins, &mut |generator| generator.genes(children));
            }
        });
        if self.scope.independent {
            self.line("end block");
        }
    }
}
