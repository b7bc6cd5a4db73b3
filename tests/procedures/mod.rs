//! Optimization across calls and across files.

mod generate;
mod lto;

use fhoist_lowering::{Outcome, Pass};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use self::generate::Program;
use crate::support::Sandbox;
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

#[test]
fn a_lasting_array_starts_a_cache_line() {
    let source = "module store\nreal(8), allocatable :: a(:), b(:)\ncontains\nsubroutine make(n)\nallocate (a(n), b(n + 1))\nend subroutine\nend module\n";
    let main =
        "use store\ncall make(1000)\nprint '(2i2)', mod(loc(a), 64_8), mod(loc(b), 64_8)\ndeallocate (a, b)\nend\n";
    let sandbox = Sandbox::new();
    sandbox.write("store.f90", source).write("main.f90", main).fhoist("-O2 store.f90 main.f90 -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), " 0 0\n");
}
