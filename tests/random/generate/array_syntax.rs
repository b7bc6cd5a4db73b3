//! Array statements.

use super::array::Role;
use super::looping::Body;
use super::{Axis, Feature, Generator, Index, Lifetime, Runner, Type};

const SMOOTHED: &str = "\
  pure function smoothed(p) result(q)
    real(8), intent(in) :: p(:)
    real(8) :: q(size(p))
    q = p
    q(2:) = q(2:) + 0.5d0*p(:size(p)-1)
  end function";

const RELAX: &str = "\
  subroutine relax(p, q)
    real(8), intent(inout) :: p(0:)
    real(8), intent(in) :: q(:)
    integer :: i
    do i = 1, size(q)
      p(i-1) = 0.5d0*p(i-1) + q(i)
    end do
  end subroutine";

const SWEEP: &str = "\
  subroutine sweep(n, p, q)
    integer, intent(in) :: n
    real(8), intent(inout) :: p(n)
    real(8), intent(in) :: q(-1:*)
    integer :: i
    do i = 2, n
      p(i) = 0.5d0*p(i-1) + q(i-2)
    end do
  end subroutine";

impl Generator {
    /// Writes with the axes, which are in order, as the dimensions of every array expression.
    pub(super) fn over_sections(&mut self, axes: &[Axis], margins: [i32; 2], step: i32, body: Body) {
        self.scoped(|generator| {
            let sections = axes.iter().map(|axis| Index { axis: *axis, margins, runner: Runner::Section(step) });
            generator.scope.indices.extend(sections);
            body(generator);
        });
    }

    pub(super) fn array_statement(&mut self) {
        let rank = if self.scope.indices.is_empty() { 1 + self.dice.below(2) } else { 1 };
        let mut axes: Vec<_> = (0..rank).map(|_| self.any_axis()).collect();
        axes.sort();
        let (margins, step) = (self.any_margins(), if self.maybe(Feature::Steps, 15) { 2 } else { 1 });
        self.over_sections(&axes, margins, step, &mut |generator| {
            for _ in 0..generator.dice.pick(&[1, 1, 2, 3]) {
                generator.choose(&[
                    (8, Self::assignment),
                    (3, Self::shift),
                    (if rank == 1 { generator.weight(Feature::Calls, 14) } else { 0 }, Self::array_call),
                    (if rank == 1 { 2 } else { 0 }, Self::associate),
                    (generator.weight(Feature::Guards, 6), Self::where_construct),
                    (generator.weight(Feature::Reductions, 5), Self::whole_reduction),
                    (generator.weight(Feature::Locations, 5), Self::location),
                    (if rank == 2 { 4 } else { 0 }, Self::change_of_rank),
                    (if rank == 1 { generator.weight(Feature::Calls, 5) } else { 0 }, Self::array_function),
                    (if rank == 1 { generator.weight(Feature::Indirection, 5) } else { 0 }, Self::vector_subscript),
                ]);
            }
        });
    }

    fn sections(&self) -> Vec<Index> {
        self.scope.indices.iter().filter(|index| index.is_section()).cloned().collect()
    }

    /// Unlike any `real`, it is sure to be an array.
    fn real_array(&mut self, ty: Type) -> String {
        let section = self.load(ty);
        if self.dice.chance(50) { format!("{section}*{}", self.real(ty, 1)) } else { section }
    }

    fn mask(&mut self) -> String {
        let ty = self.style.real;
        format!("{} {} {}", self.load(ty), self.relation(), self.real(ty, 0))
    }

    fn shift(&mut self) {
        let ty = self.style.real;
        let (target, source, rest) = (self.target(ty), self.load(ty), self.real(ty, 0));
        let (amount, dim) = (self.dice.pick(&["1", "-1", "2", "-5", "m"]), 1 + self.dice.below(self.sections().len()));
        let function = self.dice.pick(&["cshift", "cshift", "eoshift"]);
        let opposite = if self.dice.chance(40) { format!(" + cshift({source}, -1, dim=1)") } else { String::new() };
        self.line(format!("{target} = {function}({source}, {amount}, dim={dim}){opposite} - {rest}"));
    }

    fn where_construct(&mut self) {
        let mask = self.mask();
        self.line(format!("where ({mask})"));
        self.indented(|generator| (0..=generator.dice.below(2)).for_each(|_| generator.assignment()));
        for _ in 0..self.dice.below(3) {
            let masked = self.dice.chance(40);
            let heading = if masked { format!("elsewhere ({})", self.mask()) } else { "elsewhere".to_owned() };
            self.line(heading);
            self.indented(Self::assignment);
            if !masked {
                break;
            }
        }
        self.line("end where");
    }

    fn optional_mask(&mut self) -> String {
        if self.maybe(Feature::Guards, 40) { format!(", mask={}", self.mask()) } else { String::new() }
    }

    fn whole_reduction(&mut self) {
        let ty = self.style.real;
        let (name, array) = (self.variable(ty), self.real_array(ty));
        let value = match self.dice.below(6) {
            4 => format!("count({})", self.mask()),
            5 if self.sections().len() == 1 => format!("dot_product({array}, {})", self.load(ty)),
            choice => format!("{}({array}{})", ["sum", "maxval", "sum", "minval"][choice % 4], self.optional_mask()),
        };
        // The extremum of nothing is huge, and would make all that follows infinite.
        self.line(format!("{name} = max(-9.0_{0}, min(real({value}, {0}), 9.0_{0}))", ty.kind()));
    }

    fn location(&mut self) {
        let (array, mask) = (self.real_array(self.style.real), self.optional_mask());
        let (place, function) =
            (self.scalar("place", Type::Integer, Lifetime::Observed), self.dice.pick(&["maxloc", "minloc"]));
        self.line(match self.sections().len() {
            1 => format!("{place} = {function}({array}, dim=1{mask})"),
            _ => format!("{place} = dot_product({function}({array}{mask}), [1, 100])"),
        });
    }

    /// A statement that joins rank-2 sections with rank-1 sections along one of their dimensions.
    fn change_of_rank(&mut self) {
        let (ty, dim) = (self.style.real, self.dice.below(2));
        let (matrix, other) = (self.load(ty), self.sections()[dim].clone());
        let without = |generator: &mut Self, dim: usize, write: fn(&mut Self, Type) -> String| {
            generator.scoped(|generator| {
                generator.scope.indices.remove(generator.scope.indices.len() - 2 + dim);
                write(generator, ty)
            })
        };
        let text = match self.dice.below(5) {
            0 | 1 => format!(
                "{} = sum({matrix}*{}, dim={}{})",
                without(self, dim, Self::target),
                self.real(ty, 0),
                dim + 1,
                self.optional_mask()
            ),
            2 => {
                let copies = format!("size({})", without(self, 1 - dim, Self::load));
                let (target, source) = (self.target(ty), without(self, dim, Self::load));
                // gfortran 12's library fails on a source whose upper bound is two or more below its lower.
                format!("if (size({source}) > 0) {target} = {matrix} + spread({source}, {}, {copies})", dim + 1)
            }
            3 if other == self.sections()[1 - dim] => {
                format!("{} = transpose({matrix}) + {}", self.target(ty), self.real(ty, 0))
            }
            _ => {
                self.used.host_may_differ = true;
                let vector = without(self, 1 - dim, Self::load);
                let operands = if dim == 0 { [vector, matrix] } else { [matrix, vector] };
                format!("{} = matmul({})", without(self, dim, Self::target), operands.join(", "))
            }
        };
        self.line(text);
    }

    fn array_function(&mut self) {
        self.used.procedures.insert(SMOOTHED);
        let (target, source) = (self.target(Type::Real8), self.real_array(Type::Real8));
        self.line(format!("{target} = smoothed({source})"));
    }

    /// The two arguments are different arrays, and the callee sees them with other bounds than the caller does.
    fn array_call(&mut self) {
        let (target, source) = (self.target(Type::Real8), self.reference(Type::Real8, Role::Input, 35));
        let (text, call) = self.dice.pick(&[
            (RELAX, format!("relax({target}, {source})")),
            (SWEEP, format!("sweep(size({source}), {target}, {source})")),
        ]);
        self.used.procedures.insert(text);
        self.line(format!("call {call}"));
    }

    /// Two new names for sections that may overlap.
    fn associate(&mut self) {
        let ty = self.style.real;
        let (target, source) = (self.target(ty), self.reference(ty, Role::A, 12));
        let counter = self.scalar("ia", Type::Integer, Lifetime::Private);
        let from_first = |name: &str| format!("{name}(lbound({name}, 1) + {counter})");
        let statement = self.dice.pick(&[
            "p = p*0.5 + q".to_owned(),
            format!("do {counter} = 0, size(p) - 1; {} = 0.5*{} + 1; end do", from_first("p"), from_first("q")),
        ]);
        // gfortran 12 and 16 miss the overlap of the two names in an array assignment.
        self.used.host_may_differ |= statement.starts_with("p =");
        self.line(format!("associate (p => {target}, q => {source}); {statement}; end associate"));
    }

    /// The whole right side is evaluated before any element is stored.
    pub(super) fn forall(&mut self) {
        let ty = self.style.real;
        self.scoped(|generator| {
            let mut ranges = Vec::new();
            for name in
                &["fi", "fj"][..if generator.scope.indices.is_empty() { 1 + generator.dice.below(2) } else { 1 }]
            {
                let runner = Runner::Variable(generator.scalar(*name, Type::Integer, Lifetime::Private));
                let index = Index { axis: generator.any_axis(), margins: generator.any_margins(), runner };
                ranges.push(format!("{name} = {}:{}", index.first(0), index.last(0)));
                generator.scope.indices.push(index);
            }
            ranges.extend(generator.maybe(Feature::Guards, 40).then(|| generator.condition()));
            let (target, value) =
                (generator.exact_reference(ty, Role::A, &generator.all_indices()), generator.value(ty));
            generator.line(format!("forall ({}) {target} = {value}", ranges.join(", ")));
        });
    }

    fn vector_subscript(&mut self) {
        let (ty, section) = (self.style.real, self.sections().remove(0));
        let role = self.dice.pick(&[Role::Input, Role::A]);
        let source = self.array(ty, &[section.axis], role);
        self.use_array(&source);
        let map = self.exact_reference(Type::Integer, Role::Map(section.axis), &[section]);
        let target = self.target(ty);
        self.line(format!("{target} = {}", source.designator(Some(&[map]))));
    }
}
