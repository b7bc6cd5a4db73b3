//! Runs cases as machine code, many to a program, with their arrays against guard pages.

use std::collections::BTreeMap;

use super::{Case, Isa, Outputs};
use crate::support::{Checked, Platform, Sandbox};

const HOST_FLAGS: &str = "-O0 -w -ffp-contract=off -ffree-line-length-none -fallow-argument-mismatch";
const LINK_FLAGS: &str = "-rdynamic -fopenmp -Wl,--wrap=malloc,--wrap=realloc,--wrap=free";

/// A case, and what the interpreter made of it.
pub type Entry<'a> = (&'a Case, &'a Outputs);

/// Who compiles the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Gfortran,
    Unoptimized,
    Optimized(Isa),
}

/// The place and the message of each case that fails.
pub fn failures(entries: &[Entry], builds: &[Build]) -> Vec<(usize, String)> {
    match (check(entries, builds), entries.len()) {
        (Ok(verdicts), _) => verdicts.into_iter().collect(),
        (Err(message), 1) => vec![(0, message)],
        // A crash does not say whose it is, so halve the batch until it does.
        (Err(message), count) => {
            let (first, second) = entries.split_at(count / 2);
            let later = failures(second, builds).into_iter().map(|(place, message)| (place + first.len(), message));
            let found: Vec<_> = failures(first, builds).into_iter().chain(later).collect();
            if found.is_empty() { vec![(0, format!("only among other cases: {message}"))] } else { found }
        }
    }
}

fn check(entries: &[Entry], builds: &[Build]) -> Checked<BTreeMap<usize, String>> {
    let mut failures = BTreeMap::new();
    for platform in [Platform::Gfortran, Platform::Sve] {
        let builds: Vec<_> = builds.iter().filter(|build| build.platform() == platform).collect();
        if builds.is_empty() || entries.is_empty() {
            continue;
        }
        let batch = Batch::new(entries, platform)?;
        let run = |build| batch.run(build).map_err(|message| format!("{build:?}: {message}"));
        // The interpreter leaves out the large runs, and another architecture's math library may round differently.
        let (_, unoptimized) = run(Build::Unoptimized)?.remove(0);
        for build in builds {
            let (machines, expected): (_, Vec<_>) = match build {
                Build::Unoptimized => (
                    vec![("this machine".to_owned(), unoptimized.clone())],
                    entries.iter().map(|entry| entry.1).collect(),
                ),
                _ => (run(*build)?, unoptimized.iter().collect()),
            };
            for (machine, outputs) in machines {
                for (place, entry) in entries.iter().enumerate() {
                    if let Err(message) = build.compare(&outputs[place], expected[place], entry) {
                        failures.entry(place).or_insert(format!("{build:?} on {machine}: {message}"));
                    }
                }
            }
        }
    }
    Ok(failures)
}

impl Build {
    fn platform(self) -> Platform {
        if let Self::Optimized(isa) = self { isa.platform() } else { Platform::Gfortran }
    }

    fn compare(self, found: &Outputs, expected: &Outputs, (case, interpreted): &Entry) -> Checked {
        match self {
            Self::Gfortran if case.like_gfortran => found.equal_where_finite_to(expected, case),
            Self::Gfortran => Ok(()),
            _ => found.agrees_with(expected, case).and_then(|()| found.raises_no_more_than(interpreted, case)),
        }
    }
}

struct Batch<'a> {
    entries: &'a [Entry<'a>],
    platform: Platform,
    sandbox: Sandbox,
}

impl<'a> Batch<'a> {
    /// The host compiles the drivers, so every call crosses the ABI.
    fn new(entries: &'a [Entry], platform: Platform) -> Checked<Self> {
        let all = |text: fn(&Case, usize) -> String| {
            entries.iter().zip(0..).map(|((case, _), number)| text(case, number)).collect::<String>()
        };
        let sandbox = Sandbox::new();
        sandbox.write("kernels.f90", all(Case::kernel)).write("drivers.f90", all(Case::driver));
        sandbox.write("runner.c", include_str!("runner.c"));
        sandbox.run_with(platform.host(), &format!("{HOST_FLAGS} -fsyntax-only kernels.f90"))?;
        sandbox.run_with(platform.host(), &format!("{HOST_FLAGS} -c drivers.f90 runner.c"))?;
        Ok(Self { entries, platform, sandbox })
    }

    /// The outputs of each case, on each machine of the platform.
    fn run(&self, build: Build) -> Checked<Vec<(String, Vec<Outputs>)>> {
        let objects = self.compile(build)?;
        self.sandbox
            .run_with(self.platform.host(), &format!("{LINK_FLAGS} runner.o drivers.o {objects} -o program"))?;
        let mut command = "./program".to_owned();
        for (number, (case, _)) in self.entries.iter().enumerate() {
            command.extend(case.all_sizes().map(|[n, m, l]| format!(" drive{number}_ {n} {m} {l}")));
        }
        let read = |(machine, printed): (String, Vec<u8>)| {
            let stream = &mut &printed[..];
            Ok((
                machine,
                self.entries
                    .iter()
                    .map(|(case, _)| Outputs::read(stream, case.all_sizes().count()))
                    .collect::<Checked<_>>()?,
            ))
        };
        // Only scalable code can tell the emulated machines apart.
        let machines = if build == Build::Optimized(Isa::Sve) { usize::MAX } else { 1 };
        self.platform.runs(&self.sandbox, &command).take(machines).map(|run| read(run?)).collect()
    }

    /// Compiles one file for each set of flags, and names the objects.
    fn compile(&self, build: Build) -> Checked<String> {
        let mut files = BTreeMap::<String, String>::new();
        for (number, (case, _)) in self.entries.iter().enumerate() {
            let flags = match build {
                Build::Gfortran => {
                    return self
                        .sandbox
                        .run_with("gfortran", &format!("{HOST_FLAGS} -c kernels.f90"))
                        .map(|_| "kernels.o".to_owned());
                }
                Build::Unoptimized => format!("{} -O0", self.platform.flags()),
                Build::Optimized(isa) => format!("{} {}", isa.flags(), case.flags),
            };
            *files.entry(flags).or_default() += &case.kernel(number);
        }
        let compile = |((flags, source), part): ((String, String), usize)| {
            self.sandbox
                .write("part.f90", source)
                .fhoist(&format!("{flags} -ffp-contract=off -c part.f90 -o part{part}.o"))?;
            Ok(format!(" part{part}.o"))
        };
        files.into_iter().zip(0..).map(compile).collect()
    }
}
