//! Many programs that share their files, and so the cost of starting compilers.

use std::collections::BTreeSet;

use super::program::{Program, SLOTS, Style, Texts};
use crate::random::genome::Choices;
use crate::support::{Checked, Sandbox};

const REFERENCE: &str = "gfortran -O2 -ffp-contract=off -fno-tree-vectorize";
const LENIENT: &str = "-w -std=legacy -ffree-line-length-none";
const FLAGS: [&str; 4] = ["-O2", "-O2", "-O3 -march=native", "-O3 -march=x86-64-v3"];
const FILES: [&str; 3] = ["base.f90", "work.f90", "externals.f90"];
const MARK: &str = "program ";

pub const STATEMENTS: usize = 4;

/// A program of a batch, with all its statements or only one.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub number: usize,
    pub only: Option<usize>,
}

pub struct Batch {
    style: Style,
    flags: String,
    /// gfortran compiles these for fhoist's program too.
    host_files: Vec<&'static str>,
}

pub struct Outcome {
    /// The members that gave other answers than with gfortran.
    pub wrong: Vec<Member>,
    /// How many had every loop nest of the driver's file compiled by fhoist.
    pub compiled: usize,
}

impl Batch {
    pub fn new(number: usize) -> Self {
        let mut choices = Choices::new(number as u64).about("batch");
        let style = Style { is_plain: number.is_multiple_of(2), renames_kinds: choices.chance(30) };
        let lto = if number % 4 < 2 { "" } else { " -flto" };
        let flags = format!("{} -ffp-contract=off{lto}", choices.pick(&FLAGS));
        Self { style, flags, host_files: [FILES[0], FILES[2]].into_iter().filter(|_| choices.chance(30)).collect() }
    }

    fn program(&self, Member { number, only }: Member) -> Program {
        let seed = Choices::new(number as u64);
        let mut program = Program::new(seed.about("layout"), self.style);
        for statement in (0..STATEMENTS).filter(|&statement| only.is_none_or(|only| only == statement)) {
            program.choices = seed.about(&format!("statement {statement}"));
            program.statement();
        }
        program
    }

    /// The name and text of each file, with a script that builds and runs both programs.
    pub fn files(&self, members: &[Member], compiler: &str) -> Vec<(&'static str, String)> {
        let (mut all, mut cases) = (<[String; 3]>::default(), String::new());
        for (slot, &member) in members.iter().enumerate() {
            let program = self.program(member);
            let kind = if program.is_single() { 4 } else { 8 };
            let Texts { base, work, externals } = program.finish(&format!("_{slot}"));
            let entry = format!(
                "subroutine start_{slot}(noise, d, k, out)\nuse work_{slot}, only: drive_{slot}\n\
                 real({kind}) :: noise(*), d(*), out(*)\ncall drive_{slot}(noise, d, k, out)\nend\n"
            );
            all.iter_mut().zip([base, work + &entry, externals]).for_each(|(file, text)| *file += &text);
            cases += &format!("case ({slot})\ncall start_{slot}(noise{kind}, d{kind}, 2, out{kind})\n");
        }
        let main = include_str!("main.f90").replace("SLOTS", &SLOTS.to_string()).replace("CASES", &cases);
        let scripts = [("main.f90", main), ("run", self.script(members.len(), compiler))];
        FILES.into_iter().zip(all).chain(scripts).collect()
    }

    fn script(&self, programs: usize, compiler: &str) -> String {
        let (files, flags) = (FILES.join(" "), &self.flags);
        let mut lines = vec![
            format!("set -e\n{REFERENCE} {LENIENT} -c {files}\ngfortran {LENIENT} -c main.f90"),
            "gfortran base.o work.o externals.o main.o -o theirs".to_owned(),
        ];
        let fallback = if self.style.is_plain { "never" } else { "auto" };
        for file in FILES.iter().filter(|file| !self.host_files.contains(file)) {
            lines.push(format!("{compiler} {flags} {LENIENT} --fallback={fallback} --log=log -c {file}"));
        }
        lines.push(format!("{compiler} {flags} base.o work.o externals.o main.o -o ours"));
        lines.push(format!(
            "for side in theirs ours; do for slot in $(seq 0 {}); do echo '{MARK}'; ./$side $slot || echo failed; \
             done >$side.txt 2>/dev/null; done\n",
            programs - 1
        ));
        lines.join("\n")
    }

    pub fn run(&self, members: &[Member], compiler: &str) -> Checked<Outcome> {
        let sandbox = Sandbox::new();
        let files = self.files(members, compiler);
        files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
        sandbox.run(&["sh", "run"])?;
        let read = |name| std::fs::read_to_string(sandbox.path(name)).unwrap();
        let [theirs, ours] = ["theirs.txt", "ours.txt"].map(read);
        let answers = theirs.split(MARK).zip(ours.split(MARK)).skip(1);
        let is_wrong = |(theirs, ours): &(&str, &str)| theirs != ours || theirs.contains("failed");
        let wrong = members.iter().zip(answers).filter(|(_, pair)| is_wrong(pair)).map(|(member, _)| *member).collect();
        let compiled = match self.style.is_plain {
            true => members.len(),
            false => programs_compiled(&files[1].1, &sandbox.run(&[compiler, "summary", "--all", "log"])?),
        };
        Ok(Outcome { wrong, compiled })
    }
}

/// Counts the programs of `work.f90` that have no loop nest among those that the summary gives to the host.
fn programs_compiled(work: &str, summary: &str) -> usize {
    if summary.contains("work.f90: left to the host") {
        return 0;
    }
    let starts: Vec<_> = (1..).zip(work.lines()).filter(|(_, line)| line.starts_with("module work")).collect();
    let program = |entry: &str| {
        let line: usize = entry.split_once("work.f90:")?.1.split(':').next()?.parse().ok()?;
        entry.contains("loop nest:").then(|| starts.partition_point(|(start, _)| *start <= line))
    };
    starts.len() - summary.lines().filter_map(program).collect::<BTreeSet<_>>().len()
}
