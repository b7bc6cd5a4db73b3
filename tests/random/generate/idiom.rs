//! Nests of the kinds that the larger transforms look for, with random details.

use super::array::Role;
use super::reference::axes_of;
use super::{Axis, Feature, Generator, Index, Lifetime, Type};

impl Generator {
    pub(super) fn idiom(&mut self) {
        self.choose(&[
            (3, Self::stencil),
            (4, Self::contraction),
            (2, Self::sweeps),
            (1, Self::transposition),
            (2, Self::neighbouring_nests),
            (2, Self::compression),
            (2, Self::elimination),
            (2, Self::flat_indexing),
            (7, Self::pattern),
            (7, Self::problems),
        ]);
    }

    /// The indices of the innermost loops, ordered by axis.
    pub(super) fn innermost(&self, count: usize) -> Vec<Index> {
        let mut indices = self.scope.indices[self.scope.indices.len() - count..].to_vec();
        indices.sort_by_key(|index| index.axis);
        indices
    }

    pub(super) fn any_order(&mut self, axes: &[Axis]) -> Vec<Axis> {
        let mut axes = axes.to_vec();
        if self.dice.chance(50) {
            self.dice.shuffle(&mut axes);
        }
        axes
    }

    /// Writes one array from the neighbours in another, or in itself, which makes a wavefront.
    fn stencil_nest(&mut self, axes: &[Axis], margin: i32, written: Role, read: Role) {
        self.plain_nest(axes, [margin, margin], &mut |generator| {
            let (ty, indices) = (generator.style.real, generator.innermost(axes.len()));
            let source = generator.array(ty, &axes_of(&indices), read);
            let mut terms = Vec::new();
            for _ in 0..2 + generator.dice.below(4) {
                let mut offsets = vec![0; axes.len()];
                for _ in 0..generator.dice.pick(&[1, 1, 1, 2]) {
                    offsets[generator.dice.below(axes.len())] = generator.dice.pick(&[-1, 1, -margin, margin]);
                }
                terms.push(generator.shifted_reference(&source, &indices, &offsets));
            }
            let (target, rest) = (generator.exact_reference(ty, written, &indices), generator.real(ty, 0));
            generator.line(format!("{target} = 0.25*({}) + {rest}", terms.join(" + ")));
        });
    }

    fn stencil_axes(&mut self) -> Vec<Axis> {
        let rank = if self.scope.indices.is_empty() { self.dice.pick(&[2, 2, 2, 3, 1]) } else { 2 };
        self.any_order(&[Axis::L, Axis::M, Axis::N][3 - rank..])
    }

    fn stencil(&mut self) {
        let (axes, margin) = (self.stencil_axes(), self.dice.pick(&[1, 1, 2]));
        let read = self.dice.pick(&[Role::A, Role::A, Role::B]);
        self.stencil_nest(&axes, margin, Role::A, read);
    }

    /// Nests that can be fused, if at all, only with a shift.
    fn neighbouring_nests(&mut self) {
        let axes = self.stencil_axes();
        self.stencil_nest(&axes, 1, Role::A, Role::B);
        let (written, margin) = (self.dice.pick(&[Role::B, Role::C]), self.dice.pick(&[1, 1, 2]));
        self.stencil_nest(&axes, margin, written, Role::A);
    }

    /// A matrix product in any loop order, with any transposition, summed in place or in a scalar.
    fn contraction(&mut self) {
        let ty = if self.maybe(Feature::Complex, 60) { self.style.complex() } else { self.style.real };
        let columns = self.dice.pick(&[Axis::M, Axis::M, Axis::N]);
        let summed = if self.maybe(Feature::FixedAxes, 40) { Axis::Four } else { Axis::L };
        let in_scalar = self.dice.chance(35);
        let outer = self.any_order(&[columns, Axis::N]);
        let axes =
            if in_scalar { [&outer[..], &[summed]].concat() } else { self.any_order(&[columns, summed, Axis::N]) };
        if !in_scalar {
            return self.plain_nest(&axes, [0, 0], &mut |generator| {
                let (target, term) = generator.product_term(ty, summed);
                generator.line(format!("{target} = {target} + {term}"));
            });
        }
        let sum = self.scalar(format!("{}acc", ty.prefix()), ty, Lifetime::Private);
        self.plain_nest(&outer, [0, 0], &mut |generator| {
            let mut target = String::new();
            generator.line(format!("{sum} = 0"));
            generator.plain_nest(&[summed], [0, 0], &mut |generator| {
                let term;
                (target, term) = generator.product_term(ty, summed);
                generator.line(format!("{sum} = {sum} + {term}"));
            });
            let rest = generator.dice.pick(&[String::new(), format!(" + 0.5*{target}")]);
            generator.line(format!("{target} = {sum}{rest}"));
        });
    }

    fn product_term(&mut self, ty: Type, summed: Axis) -> (String, String) {
        let (along, across): (Vec<_>, Vec<_>) = self.innermost(3).into_iter().partition(|index| index.axis == summed);
        let mut factor = |role, mut indices: [Index; 2]| {
            if self.dice.chance(30) {
                indices.reverse();
            }
            self.exact_reference(ty, role, &indices)
        };
        let left = factor(Role::Input, [across[0].clone(), along[0].clone()]);
        let right = factor(Role::B, [along[0].clone(), across[1].clone()]);
        (self.exact_reference(ty, Role::A, &across), format!("{left}*{right}"))
    }

    /// Independent recurrences, forward into a scratch array and back out of it, as in a tridiagonal solver.
    fn sweeps(&mut self) {
        let (ty, axes) = (self.style.real, self.any_order(&[Axis::M, Axis::N]));
        let scratch = self.array(ty, &axes[1..], Role::Temporary(9));
        let carried = self.scalar("carried", ty, Lifetime::Private);
        self.plain_nest(&axes[..1], [0, 0], &mut |generator| {
            let start = generator.real(ty, 0);
            generator.line(format!("{carried} = {start}"));
            generator.plain_loop(axes[1], [0, 0], 1, &mut |generator| {
                let (term, place) = (generator.real(ty, 1), generator.innermost(1));
                let element = generator.shifted_reference(&scratch, &place, &[]);
                generator.line(format!("{carried} = 0.5*{carried} + {term}; {element} = {carried}"));
            });
            generator.plain_loop(axes[1], [0, 1], -1, &mut |generator| {
                let (indices, place) = (generator.innermost(2), generator.innermost(1));
                let array = generator.array(ty, &axes_of(&indices), Role::A);
                let ahead: Vec<_> = indices.iter().map(|index| i32::from(*index == place[0])).collect();
                let [here, next] =
                    [&[][..], &ahead].map(|offsets| generator.shifted_reference(&array, &indices, offsets));
                let factor = generator.shifted_reference(&scratch, &place, &[]);
                generator.line(format!("{here} = {here} - {next}*{factor}/4"));
            });
        });
    }

    fn transposition(&mut self) {
        let (ty, axes) = (self.style.real, self.dice.pick(&[[Axis::M, Axis::N], [Axis::N, Axis::N]]));
        self.plain_nest(&axes, [0, 0], &mut |generator| {
            let (mut indices, role) = (generator.innermost(2), generator.dice.pick(&[Role::B, Role::B, Role::A]));
            let (target, rest) = (generator.exact_reference(ty, Role::A, &indices), generator.real(ty, 0));
            indices.reverse();
            let source = generator.exact_reference(ty, role, &indices);
            generator.line(format!("{target} = {source} + {rest}"));
        });
    }

    /// Rows or columns of one square array update each other, as in a factorization or a triangular solve.
    fn elimination(&mut self) {
        let (ty, depth) = (self.style.real, self.scope.indices.len());
        let array = self.array(ty, &[Axis::N, Axis::N], Role::A);
        self.plain_nest(&[Axis::N], [0, 0], &mut |generator| {
            let pivot = generator.scope.indices[depth].subscript(1, 0);
            generator.triangular_loop(&pivot, &mut |generator| {
                generator.triangular_loop(&pivot, &mut |generator| {
                    let mut indices = generator.scope.indices[depth..].to_vec();
                    generator.dice.shuffle(&mut indices);
                    let [target, left, right] = [[2, 1], [2, 0], [0, 1]]
                        .map(|pair| generator.shifted_reference(&array, &pair.map(|at| indices[at].clone()), &[]));
                    let updates =
                        [format!("{target} - {left}*{right}/16"), format!("min({target}, {left} + {right} + 1)")];
                    let update = generator.dice.pick(&updates);
                    generator.line(format!("{target} = {update}"));
                });
            });
        });
    }

    /// A matrix kept in a vector, with its subscripts worked out by hand or stepped as the BLAS do.
    fn flat_indexing(&mut self) {
        let (ty, axes) = (self.style.real, self.any_order(&[Axis::M, Axis::N]));
        let arrays = [Role::A, self.dice.pick(&[Role::A, Role::Input])].map(|role| self.array(ty, &[Axis::Flat], role));
        arrays.iter().for_each(|array| self.use_array(array));
        let at = self.scalar("at", Type::Integer, Lifetime::Observed);
        let (start, step) = self.dice.pick(&[("1", "1"), ("1", "stride"), ("3*n*m", "(-stride)"), ("n*m", "gap")]);
        ["stride", "gap"].into_iter().for_each(|name| drop(self.scalar(name, Type::Integer, Lifetime::Argument)));
        self.line(format!("{at} = {start}"));
        self.plain_nest(&axes, [0, 0], &mut |generator| {
            let [i, j] = [0, 1].map(|dim| generator.innermost(2)[dim].subscript(1, 0));
            let subscripts = [
                format!("{i} + ({j}-1)*n"),
                at.clone(),
                format!("{i} + {j}*n"),
                format!("{j} + m*({i}-1)"),
                format!("{i}*stride + {j} - 1"),
            ];
            let [target, source] =
                arrays.each_ref().map(|array| array.designator(Some(&[generator.dice.pick(&subscripts)])));
            let rest = generator.real(ty, 0);
            generator.line(format!("{target} = 0.5*{source} + {rest}; {at} = {at} + {step}"));
        });
    }

    /// A counter that advances only in some iterations.
    fn compression(&mut self) {
        let (ty, axis) = (self.style.real, self.any_axis());
        let kept = self.scalar("kept", Type::Integer, Lifetime::Observed);
        let [packed, places] = [Role::A, Role::C].map(|role| self.array(ty, &[axis], role));
        [&packed, &places].into_iter().for_each(|array| self.use_array(array));
        self.line(format!("{kept} = 0"));
        self.plain_nest(&[axis], [0, 0], &mut |generator| {
            let (condition, value) = (generator.condition(), generator.value(ty));
            let [this, next] = [kept.clone(), format!("{kept}+1")].map(|at| packed.designator(Some(&[at])));
            let (advance, counter) = (format!("{kept} = {kept} + 1"), generator.counter().unwrap_or_default());
            let append = generator.dice.pick(&[
                format!("{advance}; {this} = {value}"),
                format!("{next} = {value}; {advance}"),
                format!(
                    "{advance}; {this} = {counter}; {} = {value}",
                    places.designator(Some(std::slice::from_ref(&kept)))
                ),
            ]);
            generator.line(format!("if ({condition}) then; {append}; end if"));
        });
    }
}
