//! fhoist as a drop-in compiler: its command line, its fallback to the host, and real build systems.

mod builds;
mod by_procedure;
mod command_line;
mod fallback;
mod flags;
mod header;
mod measuring;

use crate::support::{FHOIST, Sandbox};

/// The exit status of fhoist and what it wrote to standard error. Spaces separate the arguments.
fn outcome(sandbox: &Sandbox, arguments: &str) -> (i32, String) {
    let output = sandbox.output(&[FHOIST].into_iter().chain(arguments.split_whitespace()).collect::<Vec<_>>());
    (output.status.code().expect("fhoist exits"), String::from_utf8_lossy(&output.stderr).into_owned())
}

/// Runs a shell script in which `fhoist` and `fhoist-gfortran` are on the path, and log to `build.log`.
fn shell(sandbox: &Sandbox, script: &str) -> String {
    let setup = r#"mkdir -p bin; ln -sf "$1" bin/fhoist; ln -sf "$1" bin/fhoist-gfortran
        export PATH="$PWD/bin:$PATH:$2/target/tools/bin" FHOIST_LOG="$PWD/build.log" REPOSITORY="$2""#;
    let script = format!("{setup}\n{script}");
    sandbox.run(&["sh", "-ec", &script, "sh", FHOIST, env!("CARGO_MANIFEST_DIR")]).unwrap_or_else(|why| panic!("{why}"))
}

fn summary(sandbox: &Sandbox) -> String {
    sandbox.fhoist("summary --all build.log").unwrap()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
