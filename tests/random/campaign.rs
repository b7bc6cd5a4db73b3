//! Generates, checks and shrinks programs, and counts what the optimizer did to them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::{fs, thread};

use fhoist_lowering::{Outcome, Pass};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::generate::source;
use super::genome::{Genome, genome};
use crate::support::Checked;
use crate::support::differential::interpreted::{Checks, Subject};
use crate::support::differential::native::{self, Build};
use crate::support::differential::{Case, Isa, Outputs};

/// How many programs share a link.
const BATCH: usize = 50;
const ISAS: [Isa; 5] = [Isa::Avx2, Isa::Sve, Isa::Avx512, Isa::Sse2, Isa::Neon];

pub struct Plan {
    /// The number of the first program. A number always gives the same program.
    pub first: usize,
    pub programs: usize,
    /// One program in this many also runs as machine code; none does if it is zero.
    pub native_every: usize,
    /// How many targets each program is optimized for in the interpreter.
    pub targets: usize,
    pub shrink_steps: usize,
}

/// What a campaign has seen.
#[derive(Default)]
pub struct Tally {
    /// How many programs each pass changed.
    pub fired: BTreeMap<Pass, usize>,
    /// The numbers of the programs that failed in each way.
    failures: BTreeMap<String, Vec<usize>>,
    programs: usize,
    native_programs: usize,
}

impl Tally {
    pub fn assert_no_failure(&self) {
        assert!(self.failures.is_empty(), "these programs failed: {:?}", self.failures);
    }
}

pub struct Campaign {
    plan: Plan,
    tally: Mutex<Tally>,
}

impl Campaign {
    /// Each core takes rounds of programs, of which one batch runs as machine code.
    pub fn run(plan: Plan) -> Tally {
        let (length, end) = (BATCH * plan.native_every.max(1), plan.first + plan.programs);
        let rounds = Mutex::new((plan.first..end).step_by(length).map(|first| first..end.min(first + length)));
        let next = || rounds.lock().unwrap().next();
        let campaign = Self { plan, tally: Mutex::default() };
        thread::scope(|scope| {
            for _ in 0..thread::available_parallelism().unwrap().get() {
                scope.spawn(|| std::iter::from_fn(next).for_each(|numbers| campaign.round(numbers, length)));
            }
        });
        let tally = campaign.tally.into_inner().unwrap();
        println!("passes fired: {:?}", tally.fired);
        tally
    }

    fn round(&self, numbers: Range<usize>, length: usize) {
        let (mut batch, targets) = (Vec::new(), self.plan.targets);
        for number in numbers.clone() {
            let case = case(&tree(number).current());
            match interpret(number, targets, &case) {
                Ok((expected, passes)) => {
                    let fired = &mut self.tally.lock().unwrap().fired;
                    passes.into_iter().for_each(|pass| *fired.entry(pass).or_default() += 1);
                    batch.extend(
                        (number.checked_rem(self.plan.native_every) == Some(0)).then_some((number, case, expected)),
                    );
                }
                Err(message) => self.record(number, message, |case| interpret(number, targets, case).map(drop)),
            }
        }
        self.run_natively(&batch, numbers.start / length);
        let mut tally = self.tally.lock().unwrap();
        tally.programs += numbers.len();
        tally.native_programs += batch.len();
        println!("{} programs, {} as machine code", tally.programs, tally.native_programs);
    }

    fn run_natively(&self, batch: &[(usize, Case, Outputs)], round: usize) {
        let mut builds = vec![Build::Gfortran, Build::Unoptimized];
        builds.extend([Isa::Native, Isa::Avx2, Isa::Sse2].map(Build::Optimized));
        // Emulation is slow, so it takes a sample.
        builds.extend([Some(Isa::Sve), None, Some(Isa::Sve), Some(Isa::Neon)][round % 4].map(Build::Optimized));
        let entries: Vec<_> = batch.iter().map(|(_, case, expected)| (case, expected)).collect();
        for (place, message) in native::failures(&entries, &builds) {
            let at_fault: Vec<_> =
                builds.iter().copied().filter(|build| message.starts_with(&format!("{build:?}"))).collect();
            self.record(batch[place].0, message, |case| {
                let builds = if at_fault.is_empty() { &builds } else { &at_fault };
                native::failures(&[(case, &Subject::new(case)?.expected)], builds)
                    .pop()
                    .map_or(Ok(()), |(_, message)| Err(message))
            });
        }
    }

    /// Saves a failing program as a file test. The first few that fail in each way are shrunk.
    fn record(&self, number: usize, message: String, check: impl Fn(&Case) -> Checked) {
        let kind = kind_of(&message);
        let alike = {
            let failures = &mut self.tally.lock().unwrap().failures;
            failures.entry(kind.clone()).or_default().push(number);
            failures[&kind].len()
        };
        let mut tree = tree(number);
        let mut smallest = (case(&tree.current()), message);
        let mut moved = alike <= 2 && tree.simplify();
        for _ in 0..self.plan.shrink_steps {
            let Some(candidate) = moved.then(|| case(&tree.current())) else { break };
            let failure =
                if candidate.source == smallest.0.source { Some(smallest.1.clone()) } else { check(&candidate).err() };
            moved = match failure.filter(|message| kind_of(message) == kind) {
                Some(message) => {
                    smallest = (candidate, message);
                    tree.simplify()
                }
                None => tree.complicate() || tree.simplify(),
            };
        }
        let (case, message) = smallest;
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{number}.f90"));
        fs::write(&path, &case.source).unwrap();
        fs::write(path.with_extension("txt"), &message).unwrap();
        println!("{}: {}", path.display(), message.lines().next().unwrap_or_default());
    }
}

fn tree(number: usize) -> impl ValueTree<Value = Genome> {
    let seed = (number as u64).to_le_bytes().repeat(4);
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &seed));
    genome().new_tree(&mut runner).unwrap()
}

fn case(genome: &Genome) -> Case {
    Case::parse(&source(genome)).unwrap()
}

/// Checks the end result for each target, and for one program in four each step for one target, and gives the passes that fired.
fn interpret(number: usize, targets: usize, case: &Case) -> Checked<(Outputs, BTreeSet<Pass>)> {
    let subject = Subject::new(case)?;
    let mut passes = BTreeSet::new();
    for (place, isa) in ISAS.into_iter().cycle().skip(number % ISAS.len()).take(targets).enumerate() {
        let (_, remarks) =
            subject.optimize(isa, if place == 0 && number % 4 == 1 { Checks::EachStep } else { Checks::AtTheEnd })?;
        passes.extend(remarks.iter().filter(|remark| remark.outcome == Outcome::Applied).map(|remark| remark.pass));
    }
    Ok((subject.expected, passes))
}

/// A message without its particulars, which tells failures with different causes apart fairly well.
fn kind_of(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    let line = line.split_once(": ").filter(|(isa, _)| isa.parse::<Isa>().is_ok()).map_or(line, |(_, rest)| rest);
    let general =
        [", number ", "`", " {", ", in "].iter().fold(line, |line, end| line.split(end).next().unwrap_or(line));
    general.chars().filter(|character| !character.is_ascii_digit()).collect()
}
