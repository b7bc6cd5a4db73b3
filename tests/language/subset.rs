//! Holds `docs/subset.md` to the truth.

use std::collections::BTreeSet;

use fhoist_frontend::sema::supported_intrinsics;

use crate::support::{Platform, Sandbox, repository_path};

/// The cells of each row of the table under a heading.
fn rows(heading: &str) -> Vec<Vec<String>> {
    let page = std::fs::read_to_string(repository_path("docs/subset.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let cells = |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect();
    let rows: Vec<_> = section.lines().filter(|line| line.starts_with('|')).skip(2).map(cells).collect();
    assert!(!rows.is_empty());
    rows
}

/// The array is declared last among the statements that must come first.
fn procedure(example: &str) -> String {
    let statements: Vec<_> = example.trim_matches('`').split("; ").collect();
    let leading =
        statements.iter().take_while(|line| line.starts_with("use ") || line.starts_with("implicit ")).count();
    let (first, rest) = (statements[..leading].join("\n"), statements[leading..].join("\n"));
    format!("subroutine s(a, n, x)\n{first}\nreal a(n)\n{rest}\nend\n")
}

#[test]
fn what_is_inside_compiles() {
    let sandbox = Sandbox::new();
    for row in rows("Inside") {
        sandbox.write("example.f90", procedure(&row[1]));
        for platform in [Platform::Gfortran, Platform::Flang] {
            let outcome = sandbox.fhoist(&format!("{} -O0 -c example.f90", platform.flags()));
            assert_eq!(outcome, Ok(String::new()), "{}", row[0]);
        }
    }
}

#[test]
fn what_is_outside_is_named() {
    let sandbox = Sandbox::new();
    for row in rows("Outside") {
        sandbox.write("example.f90", procedure(&row[1]));
        let message = sandbox.fhoist("--fallback=never -c example.f90").unwrap_err();
        assert!(message.contains(&format!("not supported: {}", row[0])), "{message}");
        assert_eq!(message.matches(": error").count(), message.matches("not supported").count(), "{message}");
    }
}

#[test]
fn the_intrinsics_are_those_listed() {
    let cells: Vec<_> = rows("Intrinsics").into_iter().flat_map(|row| row.into_iter().skip(1)).collect();
    let listed: BTreeSet<_> =
        cells.iter().flat_map(|cell| cell.split_whitespace()).map(|name| name.trim_matches('`')).collect();
    assert_eq!(listed, supported_intrinsics().collect());
}
