//! Programs that fhoist compiles by itself must print, report and end as they do when the host builds them.

use std::fs;
use std::path::Path;

use crate::support::{Checked, Platform, Sandbox, case_paths, check_each, same_lines};

/// A comment may give `flags:`, and `runs: 3` has the program run with each of the arguments 1, 2 and 3.
fn check_program(path: &Path, platform: Platform) -> Checked {
    let text = fs::read_to_string(path).unwrap();
    let directive = |name| text.lines().find_map(|line| Some(line.split_once(name)?.1.trim()));
    let flags = format!("-w -ffp-contract=off {}", directive("! flags:").unwrap_or_default());
    let (host, sandbox) = (platform.host(), Sandbox::new());
    let (procedures, main) = text.split_at(text.find("\nprogram ").unwrap());
    sandbox.write("k.f90", procedures).write("main.f90", main);
    sandbox.run_with(host, &format!("{flags} k.f90 main.f90 -o reference"))?;
    sandbox.fhoist(&format!("--host={host} --fallback=never -O2 {flags} -c k.f90"))?;
    sandbox.run_with(host, &format!("{flags} k.o main.f90 -o program"))?;
    for run in 1..=directive("! runs:").map_or(1, |runs| runs.parse().unwrap()) {
        let [found, expected] = ["./program", "./reference"].map(|name| transcript(&sandbox, platform, name, run));
        same_lines(&found, &expected).map_err(|difference| format!("in run {run}, {difference}"))?;
    }
    Ok(())
}

fn transcript(sandbox: &Sandbox, platform: Platform, program: &str, run: u32) -> String {
    let emulator = if platform == Platform::Sve { "qemu-aarch64 -L /usr/aarch64-linux-gnu" } else { "" };
    let command = format!("env GFORTRAN_ERROR_BACKTRACE=0 {emulator} {program} {run}");
    let output = sandbox.output(&Vec::from_iter(command.split_whitespace()));
    let [printed, reported] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    format!("{printed}{reported}{}", output.status)
}

fn check_programs(platform: Platform) {
    check_each(&case_paths("tests/language/programs"), |path| check_program(path, platform));
}

#[test]
fn under_gfortran() {
    check_programs(Platform::Gfortran);
}

#[test]
fn under_flang() {
    check_programs(Platform::Flang);
}

#[test]
fn on_aarch64() {
    check_programs(Platform::Sve);
}
