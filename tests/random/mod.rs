//! Random conforming kernels, compared bit for bit between the interpreter, machine code and gfortran.

mod campaign;
mod generate;
mod genome;
mod whole;

use std::env;

use fhoist_lowering::Pass;
use strum::IntoEnumIterator;

use self::campaign::{Campaign, Plan};

/// These act before the loop IR is built, or while it becomes MLIR, and make no remarks.
const SILENT: [Pass; 4] = [Pass::WholeProcedures, Pass::Reassociate, Pass::Nsw, Pass::Promote];

fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

#[test]
fn seeded_batch() {
    let tally = Campaign::run(Plan { first: 0, programs: 300, native_every: 3, targets: 5, shrink_steps: 200 });
    tally.assert_no_failure();
    let mut idle: Vec<_> =
        Pass::iter().filter(|pass| !SILENT.contains(pass) && !tally.fired.contains_key(pass)).collect();
    // A change to the generator deals new programs, and a rare pass may need a few more.
    for first in (300..1500).step_by(100) {
        if idle.is_empty() {
            return;
        }
        let more = Campaign::run(Plan { first, programs: 100, native_every: 0, targets: 3, shrink_steps: 200 });
        more.assert_no_failure();
        idle.retain(|pass| !more.fired.contains_key(pass));
    }
    assert!(idle.is_empty(), "no program made these passes fire: {idle:?}");
}

#[test]
#[ignore = "runs for as long as PROGRAMS says"]
fn long_run() {
    let (first, programs) = (setting("FIRST", 1000), setting("PROGRAMS", 20_000));
    let plan = Plan {
        first,
        programs,
        native_every: setting("NATIVE_EVERY", 1),
        targets: setting("TARGETS", 5),
        shrink_steps: setting("SHRINK_STEPS", 400),
    };
    Campaign::run(plan).assert_no_failure();
}
