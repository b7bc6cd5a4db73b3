//! The numbers that `scripts/math-coefficients` derives.

use std::sync::LazyLock;

use fhoist_dialects::loops::Scalar;

/// Each row is a name, a precision and its numbers, and ends with an empty line.
pub(super) const TEXT: &str = include_str!("coefficients.txt");

pub(super) fn row(name: &str, scalar: Scalar) -> &'static [f64] {
    static ROWS: LazyLock<Vec<(Vec<&str>, Vec<f64>)>> = LazyLock::new(|| TEXT.split("\n\n").map(parse).collect());
    let key = [name, if scalar == Scalar::F32 { "single" } else { "double" }];
    &ROWS.iter().find(|(known, _)| *known == key).unwrap_or_else(|| panic!("there are no numbers for {key:?}")).1
}

fn parse(row: &str) -> (Vec<&str>, Vec<f64>) {
    let mut words = row.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    (words.by_ref().take(2).collect(), words.map(|word| word.parse().expect("the rest are numbers")).collect())
}
