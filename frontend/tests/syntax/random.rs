//! Properties of the readers and the parser on random input.

use fhoist_frontend::Coloring;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::Sample;

const STATEMENTS: &[&str] = &[
    "double precision x(0:n,*), e1",
    "character*8 h, d2*4",
    "common /b/ p, q(2)",
    "data p, q /1.5d0, 2*-1.e-3/",
    "if (x(i).ge.1.e0.and..not.l) go to 10",
    "if (k-1) 10, 20, 30",
    "go to (10,20), k",
    "call f(a(1:n:2), *10, key=b**2)",
    "write (u,*,err=10) (a(i), i=1,n)",
    "where (a/=0) a = (/1,2/)/a",
    "do10i = 1.5",
];

const FRAGMENTS: &[&str] = &[
    "\n",
    "\n      ",
    "\n     &",
    "&\n",
    "\t",
    " ",
    ";",
    "!",
    "'",
    "\"",
    "(",
    ")",
    "[",
    "(/",
    "/*",
    "*/",
    "\\\n",
    ",",
    "=",
    ":",
    "10",
    "3h",
    "x",
    ".",
    "\u{e9}",
    "end",
    "do",
    "if (a) then",
    "else",
    "type t",
    "contains",
    "interface",
    "subroutine s",
    "block",
    "select case (i)",
    "\n!$omp ",
    "\n!$ ",
    "\n!dir$ ivdep",
    "parallel",
    "atomic",
    "\n#define x",
    "\n#if ",
    "\n#endif",
    "defined",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(300) })]

    #[test]
    fn fixed_form_may_be_broken_anywhere(
        statement in select(STATEMENTS),
        breaks in prop::collection::vec((any::<Index>(), select(&[" ", "\t", "\n     $", " ! c\nC\n\t1"][..])), 0..12),
    ) {
        let mut pieces: Vec<String> = statement.chars().map(String::from).collect();
        for (index, text) in breaks {
            index.get_mut(&mut pieces).push_str(text);
        }
        let broken = Sample::new("t.f", format!("      {}\n      end", pieces.concat()));
        prop_assert_eq!(broken.shape(), Sample::statements(statement).shape());
    }

    #[test]
    fn any_text_gets_messages_that_point_into_it(
        name in select(&["t.f", "t.F", "t.f90", "t.F90"][..]),
        fragments in prop::collection::vec(prop_oneof![4 => select(FRAGMENTS), 1 => select(STATEMENTS)], 0..30),
    ) {
        let text = fragments.concat();
        let sample = Sample::new(name, &text);
        for diagnostic in &sample.diagnostics {
            prop_assert!(diagnostic.span.start <= diagnostic.span.end && diagnostic.span.range().end <= text.len());
            prop_assert!(diagnostic.render(&sample.sources, Coloring::Plain).starts_with(name));
        }
    }
}
