//! What the optimizer does to each benchmark kernel, held against a list, so that no change loses a transform unseen.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use fhoist::compile::Unit;
use fhoist::settings::Settings;
use fhoist_lowering::{Outcome, Pass, pipeline};

use crate::support::repository_path;

const FLAGS: &str = "-O3 -fopenmp --fallback=never --abi=gfortran";
/// These apply to nearly every nest.
const ROUTINE: [Pass; 6] = [Pass::Simplify, Pass::Hoist, Pass::Reuse, Pass::Version, Pass::Parallel, Pass::InPlace];

#[test]
fn each_kernel_gets_the_listed_transforms() {
    let (root, mut listing) = (repository_path("spec-kernels"), String::new());
    for path in kernels(&root) {
        writeln!(
            listing,
            "{}: {}",
            path.strip_prefix(&root).unwrap().display(),
            plan(fs::read_to_string(&path).unwrap(), &[])
        )
        .unwrap();
    }
    expect_file![root.join("plans.txt")].assert_eq(&listing);
}

/// Other tables choose other plans, and the verifier checks the code of each.
#[test]
fn each_kernel_is_optimized_for_other_processors() {
    for processor in
        ["-march=x86-64", "-march=znver3", "-march=icelake-server", "--target=aarch64-linux-gnu -mcpu=neoverse-v1"]
    {
        let settings = settings(processor);
        for path in kernels(&repository_path("spec-kernels")) {
            let mut unit = Unit::from_text("kernel.f90", fs::read_to_string(&path).unwrap(), &settings).unwrap();
            let outcome = pipeline::optimize(&mut unit.module, &settings.options);
            assert!(outcome.is_ok(), "{} with {processor}: {outcome:?}", path.display());
        }
    }
}

/// Each file of `tests/spellings/` has one kernel in several spellings, with blank lines between them.
#[test]
fn each_spelling_of_a_kernel_gets_the_same_plan() {
    let undo_spelling = [Pass::Structure, Pass::Normalize, Pass::Induction];
    for path in kernels(&repository_path("tests/spellings")) {
        let text = fs::read_to_string(&path).unwrap();
        let plans: Vec<_> = text.split("\n\n").map(|spelling| plan(format!("{spelling}\n"), &undo_spelling)).collect();
        assert!(plans[0].contains("vectorize"), "{}: {}", path.display(), plans[0]);
        assert!(plans.iter().all(|plan| *plan == plans[0]), "{}: {plans:#?}", path.display());
    }
}

pub fn kernels(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths
        .filter(|path| !path.ends_with("programs"))
        .flat_map(|path| if path.is_dir() { kernels(&path) } else { [path].into() });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "f90")).collect()
}

fn settings(processor: &str) -> Settings {
    Settings::from_flags(format!("{FLAGS} {processor}").split_whitespace()).unwrap()
}

/// The transforms that applied, with the lanes of each vector and the factor of each jam.
fn plan(source: String, left_out: &[Pass]) -> String {
    let settings = settings("-march=znver5");
    let mut unit = Unit::from_text("kernel.f90", source, &settings).unwrap();
    let remarks = [pipeline::optimize(&mut unit.module, &settings.options).unwrap(), unit.remarks].concat();
    let is_listed = |pass| !ROUTINE.contains(&pass) && !left_out.contains(&pass);
    let applied = remarks.iter().filter(|remark| remark.outcome == Outcome::Applied && is_listed(remark.pass));
    let steps: BTreeSet<_> = applied
        .map(|remark| match remark.pass {
            Pass::Vectorize | Pass::Jam | Pass::Skew => {
                (remark.pass, remark.message.split(' ').find_map(|word| word.parse::<u16>().ok()))
            }
            _ => (remark.pass, None),
        })
        .collect();
    let name = |(pass, count): (Pass, Option<u16>)| count.map_or(pass.to_string(), |count| format!("{pass} {count}"));
    steps.into_iter().map(name).collect::<Vec<_>>().join(", ")
}
