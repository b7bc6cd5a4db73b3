//! Optimization across calls and across files.

mod generate;
mod lto;

use fhoist_lowering::{Outcome, Pass};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use self::generate::Program;
use crate::support::differential::interpreted::{Checks, Subject};
use crate::support::differential::{Case, Isa};

/// The same ones each time. `CALL_TREES` asks for another number of them.
fn random_programs(usual: usize) -> Vec<Program> {
    let count = std::env::var("CALL_TREES").map_or(usual, |text| text.parse().expect("a whole number"));
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| generate::program().new_tree(&mut runner).unwrap().current()).collect()
}

#[test]
fn inlining_keeps_the_meaning_of_random_calls() {
    let programs = random_programs(60);
    let mut inlined = 0;
    for program in &programs {
        let case = Case::parse(&format!("{program:?}")).unwrap();
        let optimized = Subject::new(&case).and_then(|subject| subject.optimize(Isa::Avx2, Checks::AtTheEnd));
        let (_, remarks) = optimized.unwrap_or_else(|why| panic!("{why}\n{program:?}"));
        let mut inlinings = remarks.iter().filter(|own| own.pass == Pass::Inline && own.outcome == Outcome::Applied);
        inlined += usize::from(inlinings.any(|remark| remark.message.contains("level0")));
    }
    assert!(2 * inlined > programs.len(), "only {inlined} of the programs had their call inlined");
}
