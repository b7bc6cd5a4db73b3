//! Faults that fhoist once had. A case is a folder with a script `check`, whose second line says what is right. It runs
//! in a scratch copy of the folder, with `$FHOIST` set.

use std::path::Path;

use crate::support::{Checked, FHOIST, Sandbox, case_paths, check_each};

#[test]
fn answers() {
    check_group("answers");
}

#[test]
fn habits() {
    check_group("habits");
}

#[test]
fn flags() {
    check_group("flags");
}

#[test]
fn debugging() {
    check_group("debugging");
}

#[test]
fn missed() {
    check_group("missed");
}

fn check_group(group: &str) {
    check_each(&case_paths(&format!("tests/faults/{group}")), check);
}

fn check(case: &Path) -> Checked {
    let sandbox = Sandbox::new();
    sandbox.run(&["cp", "-R", &format!("{}/.", case.display()), "."])?;
    // What a check prints explains its failure.
    sandbox.run(&["env", &format!("FHOIST={FHOIST}"), "sh", "-c", "timeout 120 bash check >&2"]).map(drop)
}
