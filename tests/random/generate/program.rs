//! The file around the statements: directives, declarations and sizes.

use std::collections::HashSet;

use fhoist_lowering::Pass;
use strum::IntoEnumIterator;

use super::array::Plumbing;
use super::{Axis, Feature, Generator, Lifetime, Type};
use crate::random::genome::Choices;

/// What one run may take.
#[derive(Clone, Copy)]
struct Budget {
    /// Roughly, in statements executed.
    work: usize,
    longest: usize,
}

const INTERPRETED: Budget = Budget { work: 2000, longest: 70 };
const LARGE: Budget = Budget { work: 60_000, longest: 400 };
const LINE_WIDTH: usize = 110;

impl Generator {
    pub(super) fn program(self) -> String {
        let mut parts = Plumbing::default();
        let (mut entry, mut exit) = (Vec::new(), Vec::new());
        self.used.arrays.values().for_each(|array| array.plumb(&mut parts));
        for (name, (ty, lifetime)) in &self.used.scalars {
            parts.declarations.push(format!("{} :: {name}", ty.declaration()));
            match lifetime {
                Lifetime::Argument => pass_scalar(name, *ty, &mut parts),
                Lifetime::Observed => {
                    pass_scalar(&format!("{name}_io"), *ty, &mut parts);
                    parts.declarations.push(format!("{} :: {name}_io", ty.declaration()));
                    entry.push(format!("{name} = {name}_io"));
                    exit.push(format!("{name}_io = {name}"));
                }
                Lifetime::Initialized => {
                    entry.push(format!("{name} = {}", if *ty == Type::Logical { ".true." } else { "1" }))
                }
                Lifetime::Private => {}
            }
        }
        let (dummies, actuals): (Vec<_>, Vec<_>) =
            parts.arguments.iter().map(|(dummy, actual)| (format!(", {dummy}"), format!(", {actual}"))).unzip();
        let calls =
            [parts.before_call, vec![format!("call work(n, m, l{})", actuals.concat())], parts.after_call].concat();
        let directives = [self.settings(), distinct(parts.directives), prefixed("run ", calls)].concat();
        let code = [
            vec!["module kernel".to_owned(), "  implicit none".to_owned()],
            prefixed("  ", distinct(parts.module)),
            vec!["contains".to_owned(), format!("  subroutine work(n, m, l{})", dummies.concat())],
            prefixed("    ", [vec!["integer, intent(in) :: n, m, l".to_owned()], parts.declarations, entry].concat()),
            self.body,
            prefixed("    ", exit),
            vec!["  end subroutine".to_owned()],
            self.used
                .procedures
                .iter()
                .flat_map(|text| format!("  {text}").lines().map(str::to_owned).collect::<Vec<_>>())
                .collect(),
            vec!["end module".to_owned()],
        ];
        prefixed("!@ ", directives)
            .into_iter()
            .chain(code.concat().iter().map(|line| wrapped(line)))
            .map(|line| line + "\n")
            .collect()
    }

    fn settings(&self) -> Vec<String> {
        let mut dice = self.data.about("flags");
        let passes: Vec<_> = Pass::iter().collect();
        let flags = match dice.below(20) {
            ..13 => "-O3".to_owned(),
            13 | 14 => "-O2".to_owned(),
            15 => "-O3 -ffpe-trap=invalid".to_owned(),
            16 => "-O3 -fcheck=bounds".to_owned(),
            17 => format!("-O3 --long-procedure={}", dice.pick(&[10, 40, 100])),
            _ => format!("-O3 --disable={}", dice.pick(&passes)),
        };
        let openmp = if self.used.openmp { " -fopenmp" } else { "" };
        let fast_math = if self.style.is_smooth() && dice.chance(70) { " -ffast-math" } else { "" };
        let mut lines = vec![
            format!("flags {flags}{openmp}{fast_math}"),
            format!("sizes {}", self.sizes()),
            format!("large {}", self.large_sizes()),
        ];
        // What MAX makes of a NaN is up to each compiler.
        lines
            .extend((self.used.host_may_differ || self.style.has(Feature::NaNs)).then(|| "unlike gfortran".to_owned()));
        lines
    }

    /// One run with hardly any trips, one that is long on each axis in turn, and one that is even.
    fn sizes(&self) -> String {
        let mut dice = Choices::new(self.style.seed);
        let [n, m, l] = [0; 3].map(|_| dice.below(4));
        let runs =
            [Some(0), Some(1), Some(dice.below(3)), None].map(|long| self.run_within(INTERPRETED, long, &mut dice));
        format!("{n},{m},{l} {}", runs.join(" "))
    }

    fn large_sizes(&self) -> String {
        let mut dice = Choices::new(self.style.seed).about("large");
        [Some(dice.below(3)), None].map(|long| self.run_within(LARGE, long, &mut dice)).join(" ")
    }

    /// Sizes that are long on one axis, or on all.
    fn run_within(&self, budget: Budget, long: Option<usize>, dice: &mut Choices) -> String {
        let mut sizes = [0, 1, 2].map(|axis| {
            if long.is_none_or(|long| long == axis) {
                5 + dice.below(budget.longest - 4)
            } else {
                1 + dice.below(budget.longest / 6)
            }
        });
        while self.work(sizes) > budget.work {
            let spared = |axis: usize| Some(axis) == long && sizes.iter().filter(|size| **size > 4).count() > 1;
            let Some(axis) = (0..3).filter(|axis| !spared(*axis) && sizes[*axis] > 1).max_by_key(|axis| sizes[*axis])
            else {
                break;
            };
            sizes[axis] = sizes[axis] * 5 / 6;
        }
        sizes.map(|size| size.to_string()).join(",")
    }

    fn work(&self, [n, m, l]: [usize; 3]) -> usize {
        let extent = |axis: &Axis| match axis {
            Axis::N => n,
            Axis::M => m,
            Axis::L => l,
            Axis::Flat => 3 * n * m,
            Axis::Three | Axis::Four => 3,
            Axis::Many => 18,
        };
        let volume = |axes: &Vec<Axis>| axes.iter().map(extent).product::<usize>();
        let elements: usize = self.used.arrays.values().map(|array| volume(&array.axes)).sum();
        self.used.work.iter().map(volume).sum::<usize>() + elements / 4
    }
}

fn pass_scalar(name: &str, ty: Type, parts: &mut Plumbing) {
    let values = match name {
        "gap" => " | -1, 1",
        "stride" => " | 1, 3",
        _ => "",
    };
    parts.directives.push(format!("data {} :: {name}{values}", ty.declaration()));
    parts.arguments.push((name.to_owned(), name.to_owned()));
}

fn prefixed(prefix: &str, lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| format!("{prefix}{line}")).collect()
}

fn distinct(mut lines: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    lines
}

fn wrapped(line: &str) -> String {
    match line.get(..LINE_WIDTH).and_then(|start| start.rfind(' ')) {
        Some(end) => format!("{} &\n{}", &line[..end], wrapped(&format!("       {}", &line[end..]))),
        None => line.to_owned(),
    }
}
