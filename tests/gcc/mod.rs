//! GCC's executable Fortran tests, rewritten in four ways so that fhoist really compiles them. `make test-long` runs
//! them, and `docs/testing.md` lists the variables.

mod suite;
mod trial;
mod ways;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;
use std::{env, thread};

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::support::FHOIST;
use trial::Verdict;
use ways::Way;

/// The name of a test, and why its failure is not fhoist's fault.
const EXCUSES: &str = include_str!("excuses.txt");

pub struct Setup {
    /// Holds the tests, and all that is kept between runs.
    folder: PathBuf,
    /// Commands, with their flags.
    fhoist: Vec<String>,
    host: Vec<String>,
}

/// A line of the journal, which lets a run go on where another has stopped.
#[derive(Serialize, Deserialize)]
struct Entry {
    test: String,
    way: String,
    compiler_built: SystemTime,
    verdict: Verdict,
}

fn setting(name: &str, default: &str) -> String {
    env::var(name).unwrap_or_else(|_| default.into())
}

impl Setup {
    fn from_environment() -> Self {
        let host = setting("HOST", "gfortran");
        // Without a backtrace, a program that is made to fail ends at once.
        let common = if host.contains("gfortran") { "-ffree-line-length-none -fno-backtrace" } else { "" };
        let words = |command: String| command.split_whitespace().map(str::to_owned).collect();
        Self {
            folder: env::var("GCC_TESTS").expect("`make test-long` sets GCC_TESTS").into(),
            fhoist: words(format!("{} --host={host} {common} {}", setting("FHOIST", FHOIST), setting("FLAGS", "-O2"))),
            host: words(format!("{host} {common}")),
        }
    }

    /// One for each host and set of flags.
    fn journal(&self) -> PathBuf {
        self.folder.join(format!("journal{}.json", self.fhoist[1..].concat().replace('/', "_")))
    }
}

#[test]
#[ignore = "needs GCC's sources, and takes long"]
fn four_ways() {
    let setup = Setup::from_environment();
    let compiler_built = fs::metadata(&setup.fhoist[0]).unwrap().modified().unwrap();
    let only_failures = env::var_os("ONLY_FAILURES").is_some();
    let is_settled = |entry: &Entry| {
        entry.compiler_built == compiler_built || (only_failures && !matches!(entry.verdict, Verdict::Failed(_)))
    };
    let journal = File::options().create(true).append(true).open(setup.journal()).unwrap();
    let earlier = read_journal(&setup);

    let mut tests = suite::executable_tests(&setup.folder.join("sources"));
    tests.retain(|test| test.name.contains(&setting("ONLY", "")));
    let ways: Vec<_> = Way::iter().filter(|way| way.to_string().contains(&setting("WAY", ""))).collect();
    let mut trials: Vec<_> = tests.iter().flat_map(|test| ways.iter().map(move |&way| (test, way))).collect();
    trials.retain(|(test, way)| {
        earlier.get(&(test.name.clone(), way.to_string())).map_or(!only_failures, |entry| !is_settled(entry))
    });

    let queue = Mutex::new(trials.into_iter());
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some((test, way)) = next() {
            let verdict = trial::judge(&setup, test, way);
            let entry = Entry { test: test.name.clone(), way: way.to_string(), compiler_built, verdict };
            (&journal).write_all((serde_json::to_string(&entry).unwrap() + "\n").as_bytes()).unwrap();
        }
    };
    let cores = thread::available_parallelism().unwrap().to_string();
    let jobs: usize = setting("JOBS", &cores).parse().expect("a whole number");
    thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(work)));

    let entries = read_journal(&setup);
    let mut faults = 0;
    for way in ways {
        let of_way = tests.iter().filter_map(|test| entries.get(&(test.name.clone(), way.to_string())));
        faults += report(way, &of_way.collect::<Vec<_>>());
    }
    assert_eq!(faults, 0, "the rewritten sources are in {}", setup.folder.join("failed").display());
}

/// The last entry of each test and way.
fn read_journal(setup: &Setup) -> HashMap<(String, String), Entry> {
    let text = fs::read_to_string(setup.journal()).unwrap();
    let entries = text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
    entries.map(|entry| ((entry.test.clone(), entry.way.clone()), entry)).collect()
}

/// Prints the failures and the counts, and returns how many failures have no excuse.
fn report(way: Way, entries: &[&Entry]) -> usize {
    let (mut excused, mut faults) = (0, 0);
    for Entry { test, verdict, .. } in entries {
        let Verdict::Failed(why) = verdict else { continue };
        if EXCUSES.lines().any(|line| line.split_whitespace().next() == Some(test)) {
            excused += 1;
        } else {
            faults += 1;
            println!("FAILED {way} {test}: {}", why.lines().take(6).collect::<Vec<_>>().join("\n    "));
        }
    }
    let count = |verdict: Verdict| entries.iter().filter(|entry| entry.verdict == verdict).count();
    let [ran, idle] = [true, false].map(|ran_fhoists_code| count(Verdict::Passed { ran_fhoists_code }));
    println!(
        "{way}: {} tests; {} unsuitable, {} left to the host, {} pass (fhoist's code ran in {ran}), {excused} excused, \
         {faults} fail",
        entries.len(),
        count(Verdict::Unsuitable),
        count(Verdict::LeftToHost),
        ran + idle,
    );
    faults
}
