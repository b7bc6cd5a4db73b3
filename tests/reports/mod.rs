//! `fhoist compare`, `explain` and `bench`, run as a user would.

mod bench;
mod compare;
mod explain;
mod plans;

use serde_json::Value;

use crate::support::{FHOIST, Sandbox, repository_path};

/// A sandbox with one of `spec-kernels/` in it as `k.f90`.
fn with_kernel(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", std::fs::read(repository_path(&format!("spec-kernels/{name}.f90"))).unwrap());
    sandbox
}

fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.fhoist(&format!("{arguments} --format=json")).unwrap()).unwrap()
}

/// The exit status and standard error of a run.
fn failure(sandbox: &Sandbox, arguments: &[&str]) -> (Option<i32>, String) {
    let output = sandbox.output(&[&[FHOIST], arguments].concat());
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}
