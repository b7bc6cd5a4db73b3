//! A temporary folder, and commands that run in it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

use super::Checked;

pub const FHOIST: &str = env!("CARGO_BIN_EXE_fhoist");

/// The usual stack, no core files, and an end to a program that never stops.
const WITH_LIMITS: &str = r#"ulimit -s 8192; ulimit -c 0; ulimit -t 120; exec "$@""#;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Runs a program, given with its arguments, whatever its exit status.
    pub fn output(&self, words: &[&str]) -> Output {
        let mut command = Command::new("sh");
        command.args(["-c", WITH_LIMITS, "sh"]).args(words).current_dir(self.0.path()).env_remove("FHOIST_HOST");
        // Waiting threads should not spin on a busy machine.
        command.env("OMP_WAIT_POLICY", "passive").output().unwrap()
    }

    /// What a program prints, or why it failed.
    pub fn run(&self, words: &[&str]) -> Checked<String> {
        self.run_raw(words).map(|printed| String::from_utf8_lossy(&printed).into_owned())
    }

    pub fn run_raw(&self, words: &[&str]) -> Checked<Vec<u8>> {
        let Output { status, stdout, stderr } = self.output(words);
        if status.success() {
            return Ok(stdout);
        }
        let command: String = words.join(" ").chars().take(200).collect();
        Err(format!("`{command}` ended with {status}\n{}", String::from_utf8_lossy(&stderr).trim_end()))
    }

    /// What fhoist prints, or why it failed. Spaces separate the arguments.
    pub fn fhoist(&self, arguments: &str) -> Checked<String> {
        self.run_with(FHOIST, arguments)
    }

    /// Like `run`, with spaces between the arguments.
    pub fn run_with(&self, program: &str, arguments: &str) -> Checked<String> {
        self.run(&[program].into_iter().chain(arguments.split_whitespace()).collect::<Vec<_>>())
    }
}
