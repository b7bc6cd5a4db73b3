//! Loops over independent problems: columns with work arrays, error exits and tallies, and pairs of which few matter.

use super::array::{Array, Form, Role};
use super::{Axis, Generator, Index, Lifetime, Runner, Writer};

impl Generator {
    pub(super) fn problems(&mut self) {
        self.choose(&[(5, Self::columns), (2, Self::rare_hits), (3, Self::counted_flags), (2, Self::whole_rows)]);
    }

    /// The work array is an argument or lives in a module, so a stage may read what no stage has filled.
    fn work_array(&mut self) -> Array {
        self.array(self.style.real, &[Axis::M], Role::C)
    }

    fn columns(&mut self) {
        let carried = self.scalar("carried", self.style.real, Lifetime::Private);
        let stages: [(usize, Writer); 7] = [
            (2, Self::fill_stage),
            (4, Self::read_stage),
            (3, Self::sweep_stage),
            (1, Self::error_exit),
            (1, Self::iteration_stage),
            (1, Self::profile_stage),
            (1, Self::total_stage),
        ];
        self.plain_nest(&[Axis::N], [0, 0], &mut |generator| {
            let start = generator.column_input();
            generator.line(format!("{carried} = {start}"));
            generator.fill_stage();
            (0..1 + generator.dice.below(4)).for_each(|_| generator.choose(&stages));
            generator.read_stage();
        });
    }

    /// An input for the innermost column, or for its level if that loop is open too.
    fn column_input(&mut self) -> String {
        let depth = if self.innermost(1)[0].axis == Axis::M { 2 } else { 1 };
        self.exact_reference(self.style.real, Role::Input, &self.innermost(depth))
    }

    fn levels(&mut self, margins: [i32; 2], body: &mut dyn FnMut(&mut Self)) {
        let step = self.dice.pick(&[1, 1, -1]);
        self.plain_loop(Axis::M, margins, step, body);
    }

    fn fill_stage(&mut self) {
        let (work, margins) = (self.work_array(), self.dice.pick(&[[0, 0], [0, 0], [0, 0], [1, 0], [0, 1]]));
        self.levels(margins, &mut |generator| {
            let (element, input) =
                (generator.shifted_reference(&work, &generator.innermost(1), &[]), generator.column_input());
            generator.line(format!("carried = {input}/(2 + abs(carried))"));
            let plain = format!("{element} = carried");
            let guarded = generator.dice.pick(&[
                format!("if ({input} > 0) then; {plain}; else; {element} = -{input}; end if"),
                format!("if ({input} > 0) {plain}"),
                format!("if (l > 2) {plain}"),
            ]);
            let fill = if generator.dice.chance(60) { plain } else { guarded };
            generator.line(fill);
        });
    }

    fn read_stage(&mut self) {
        let (work, margins) = (self.work_array(), self.dice.pick(&[[0, 0], [1, 1], [1, 0]]));
        self.levels(margins, &mut |generator| {
            let own = generator.innermost(1).remove(0);
            let (level, input) = (own.subscript(1, 0), generator.column_input());
            let other = generator.dice.pick(&[
                level.clone(),
                own.subscript(1, -margins[0]),
                format!("max(int({level}) - 1, 1)"),
                format!("min(int({level}) + 2, m)"),
                format!("merge(1, m, {input} > 0)"),
            ]);
            let element = generator.shifted_reference(&work, &[Index { runner: Runner::Variable(other), ..own }], &[]);
            let target = generator.exact_reference(generator.style.real, Role::A, &generator.innermost(2));
            generator.line(format!("carried = ({element} + carried)/(3 + {input}); {target} = carried"));
            if generator.dice.chance(15) {
                generator.error_exit();
            }
        });
    }

    /// A recurrence in place, along the column's own part of an array.
    fn sweep_stage(&mut self) {
        let margins = self.dice.pick(&[[0, 0], [1, 0], [0, 1], [1, 1]]);
        self.levels(margins, &mut |generator| {
            let array = generator.array(generator.style.real, &[Axis::M, Axis::N], Role::A);
            let mut indices = generator.innermost(2);
            indices.sort_by_key(|index| index.axis != Axis::M);
            let [own, before, after] =
                [0, -margins[0], margins[1]].map(|offset| generator.shifted_reference(&array, &indices, &[offset]));
            let guard = generator.dice.pick(&["", "", "if (carried > 0) "]);
            generator.line(format!("carried = ({before} - carried)/(3 + abs({after})); {guard}{own} = carried"));
        });
    }

    /// No input is that large.
    fn error_exit(&mut self) {
        let input = self.column_input();
        self.line(format!("if ({input} > 100) then; print *, carried, {input}; stop 1; end if"));
    }

    /// Each column takes its own number of steps.
    fn iteration_stage(&mut self) {
        let input = self.column_input();
        self.line(format!("carried = {input}"));
        self.line("do while (abs(carried) > 0.25); carried = 0.5*carried; end do");
    }

    /// All columns add to each level, in order.
    fn profile_stage(&mut self) {
        self.levels([0, 0], &mut |generator| {
            let (level, input) = (
                generator.exact_reference(generator.style.real, Role::B, &generator.innermost(1)),
                generator.column_input(),
            );
            generator.line(format!("carried = {input}/(2 + abs(carried)); {level} = {level} + carried"));
        });
    }

    fn total_stage(&mut self) {
        let total = self.scalar("column_total", self.style.real, Lifetime::Observed);
        self.line(format!("{total} = {total} + carried"));
    }

    /// A test that few pass, and then an update that vectors cannot make.
    fn rare_hits(&mut self) {
        let ty = self.style.real;
        let [gap, last] = [("distance", Lifetime::Private), ("last_hit", Lifetime::Observed)]
            .map(|(name, lifetime)| self.scalar(name, ty, lifetime));
        self.plain_nest(&[Axis::N], [0, 0], &mut |generator| {
            let own = generator.innermost(1);
            let [x, y] = [Role::Input, generator.dice.pick(&[Role::B, Role::B, Role::A])]
                .map(|role| generator.exact_reference(ty, role, &own));
            let target = generator.exact_reference(ty, Role::A, &own);
            generator.line(format!("{gap} = ({x} - 0.5)**2/3 + (0.25*{y} - {x})**2 + abs({x}*{y})/4"));
            generator.line(format!("if ({gap} < 0.25) then; {last} = 0.5*{last} + {gap}; {target} = {last}; end if"));
        });
    }

    fn counted_flags(&mut self) {
        let ty = self.style.real;
        let (flags, count) =
            (self.array(ty, &[Axis::N], Role::Temporary(7)), self.scalar("flagged", ty, Lifetime::Observed));
        let set = self.dice.pick(&["1", "1", "-3", "0.3"]);
        self.plain_nest(&[Axis::N], [0, 0], &mut |generator| {
            let (flag, condition) =
                (generator.shifted_reference(&flags, &generator.innermost(1), &[]), generator.condition());
            generator.line(format!("{flag} = 0; if ({condition}) {flag} = {set}"));
        });
        self.line(format!("{count} = sum({})", flags.designator(None)));
    }

    /// An allocatable array is assigned as a whole, which could reallocate it.
    fn whole_rows(&mut self) {
        let ty = self.style.real;
        let mut row = self.array(ty, &[Axis::N], Role::Temporary(8));
        row.form = Form::ModuleAllocatable;
        self.use_array(&row);
        self.plain_nest(&[Axis::M], [0, 0], &mut |generator| {
            let along = Index { axis: Axis::N, margins: [0, 0], runner: Runner::Section(1) };
            let indices = [vec![along], generator.innermost(1)].concat();
            let [source, target] = [Role::Input, Role::A].map(|role| generator.exact_reference(ty, role, &indices));
            generator.line(format!("{0} = 2*{source}; {target} = {0} + 1", row.name));
        });
    }
}
