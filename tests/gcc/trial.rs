//! Builds and runs one test in one way, and judges the result.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::Setup;
use super::suite::Test;
use super::ways::{Piece, Way, rewrite};
use crate::support::{Checked, Sandbox};

/// Not an instruction, on x86-64 or on AArch64.
const ILLEGAL: [u8; 4] = [0xff; 4];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// The way does not apply to it, or the host alone fails it.
    Unsuitable,
    /// fhoist leaves all of it to the host.
    LeftToHost,
    Passed {
        ran_fhoists_code: bool,
    },
    Failed(String),
}

struct Trial<'a> {
    setup: &'a Setup,
    test: &'a Test,
    pieces: Vec<Piece>,
    sandbox: Sandbox,
}

pub fn judge(setup: &Setup, test: &Test, way: Way) -> Verdict {
    let Some(pieces) = rewrite(test, way) else { return Verdict::Unsuitable };
    let trial = Trial { setup, test, pieces, sandbox: Sandbox::new() };
    for (number, piece) in trial.pieces.iter().enumerate() {
        trial.sandbox.write(&trial.file_name(number), &piece.text);
    }
    let verdict = trial.verdict();
    if matches!(verdict, Verdict::Failed(_)) {
        let kept = setup.folder.join(format!("failed/{way}/{}", test.name));
        fs::create_dir_all(&kept).unwrap();
        for (number, piece) in trial.pieces.iter().enumerate() {
            fs::write(kept.join(trial.file_name(number)), &piece.text).unwrap();
        }
    }
    verdict
}

impl Trial<'_> {
    /// The tests check themselves, so the host builds one only if it fails or prints.
    fn verdict(&self) -> Verdict {
        let (functions, printed) = match self.build_with_fhoist() {
            Ok(functions) if functions.is_empty() => return Verdict::LeftToHost,
            Ok(functions) => (functions, self.run("./program")),
            Err(why) => (Vec::new(), Err(why)),
        };
        if !printed.as_ref().is_ok_and(String::is_empty) {
            match (printed, self.reference()) {
                (_, Err(_)) => return Verdict::Unsuitable,
                (Err(why), Ok(_)) => return Verdict::Failed(why),
                (Ok(found), Ok(Some(expected))) if found != expected => {
                    return Verdict::Failed(crate::support::same_lines(&found, &expected).err().unwrap_or_default());
                }
                (Ok(_), Ok(_)) => {}
            }
        }
        Verdict::Passed { ran_fhoists_code: self.reaches_any(&functions) }
    }

    fn file_name(&self, number: usize) -> String {
        format!("piece{number}.{}", self.test.path.extension().unwrap().display())
    }

    /// What the compiler prints, on both streams.
    fn compile(&self, compiler: &[String], arguments: &[&str]) -> Checked<String> {
        let home = format!("-I{}", self.test.path.parent().unwrap().display());
        let mut words = vec!["sh", "-c", r#"timeout 100 "$@" > messages 2>&1 && cat messages || ! cat messages >&2"#];
        words.push("sh");
        words.extend(compiler.iter().chain(&self.test.flags).map(String::as_str));
        words.extend(["-w", &home].iter().chain(arguments));
        self.sandbox.run(&words)
    }

    fn link(&self, compiler: &[String], program: &str) -> Checked {
        let objects: Vec<_> = (0..self.pieces.len()).map(|number| format!("piece{number}.o")).collect();
        let inputs = objects.iter().chain(&self.test.companions).map(String::as_str);
        self.compile(compiler, &inputs.chain(["-o", program]).collect::<Vec<_>>()).map(drop)
    }

    /// Returns the symbols of fhoist's functions. If there is none, no program is built.
    fn build_with_fhoist(&self) -> Checked<Vec<String>> {
        let mut functions = Vec::new();
        for (number, piece) in self.pieces.iter().enumerate() {
            let file = self.file_name(number);
            if !piece.is_for_fhoist {
                self.compile(&self.setup.host, &["-c", &file])?;
                continue;
            }
            // Where this is refused, the host would get the whole file.
            let listing = self.compile(&self.setup.fhoist, &["--emit=loops", &file, "-o", "-"]);
            let listing = listing.unwrap_or_else(|messages| messages);
            require_no_internal_error(&listing)?;
            let header = Regex::new(r"(?m)^[a-z ]*procedure .*?@([\w.$]+)").unwrap();
            functions.extend(header.captures_iter(&listing).map(|found| found[1].to_owned()));
            if functions.is_empty() {
                return Ok(functions);
            }
            require_no_internal_error(&self.compile(&self.setup.fhoist, &["--log=log", "-c", &file])?)?;
            if self.sandbox.run(&["cat", "log"])?.contains(r#""share":"nothing""#) {
                return Ok(Vec::new());
            }
        }
        self.link(&self.setup.fhoist, "program")?;
        Ok(functions)
    }

    fn run(&self, program: &str) -> Checked<String> {
        self.sandbox.run(&["env", "OMP_NUM_THREADS=4", "timeout", "20", program])
    }

    /// What the host's own build prints, unless that changes from run to run.
    fn reference(&self) -> Checked<Option<String>> {
        let mut hasher = DefaultHasher::new();
        (&self.setup.host, &self.test.flags, &self.pieces).hash(&mut hasher);
        let stored = self.setup.folder.join(format!("references/{:016x}.json", hasher.finish()));
        if let Some(known) = fs::read(&stored).ok().and_then(|text| serde_json::from_slice(&text).ok()) {
            return known;
        }
        let outcome = self.run_reference();
        fs::create_dir_all(stored.parent().unwrap()).unwrap();
        fs::write(stored, serde_json::to_vec(&outcome).unwrap()).unwrap();
        outcome
    }

    fn run_reference(&self) -> Checked<Option<String>> {
        for (number, piece) in self.pieces.iter().enumerate() {
            let level = if piece.is_for_fhoist { "-O2" } else { "-O0" };
            self.compile(&self.setup.host, &[level, "-c", &self.file_name(number)])?;
        }
        self.link(&self.setup.host, "reference")?;
        let (first, second) = (self.run("./reference")?, self.run("./reference")?);
        Ok((first == second).then_some(first))
    }

    /// Whether the program, which passes, fails once each of these functions starts with an illegal instruction.
    fn reaches_any(&self, functions: &[String]) -> bool {
        let tables = self.sandbox.run(&["objdump", "--section-headers", "--syms", "--section=.text", "program"]);
        let hexadecimal = |text: &str| usize::from_str_radix(text, 16).unwrap();
        let mut program = fs::read(self.sandbox.path("program")).unwrap();
        let mut address_of_file = 0;
        for line in tables.unwrap().lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [_, ".text", _, address, _, offset, _] => address_of_file = hexadecimal(address) - hexadecimal(offset),
                [address, .., name] if functions.iter().any(|function| function == name) => {
                    program[hexadecimal(address) - address_of_file..][..ILLEGAL.len()].copy_from_slice(&ILLEGAL);
                }
                _ => {}
            }
        }
        // A file that this process writes may still be open in a child of another thread, and could not be run.
        self.sandbox.write("spoiled.bytes", program).run(&["install", "spoiled.bytes", "spoiled"]).unwrap();
        self.run("./spoiled").is_err()
    }
}

fn require_no_internal_error(messages: &str) -> Checked {
    if messages.contains("internal compiler error") { Err(messages.to_owned()) } else { Ok(()) }
}
