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

const FLAGS: &str = "-O3 -march=znver5 -fopenmp --fallback=never --abi=gfortran";
/// These apply to nearly every nest.
const ROUTINE: [Pass; 6] = [Pass::Simplify, Pass::Hoist, Pass::Reuse, Pass::Version, Pass::Parallel, Pass::InPlace];

#[test]
fn each_kernel_gets_the_listed_transforms() {
    let (root, mut listing) = (repository_path("spec-kernels"), String::new());
    for path in kernels(&root) {
        writeln!(listing, "{}: {}", path.strip_prefix(&root).unwrap().display(), plan(&path)).unwrap();
    }
    expect_file![root.join("plans.txt")].assert_eq(&listing);
}

fn kernels(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { kernels(&path) } else { [path].into() });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "f90")).collect()
}

/// The transforms that applied, with the lanes of each vector and the factor of each jam.
fn plan(path: &Path) -> String {
    let settings = Settings::from_flags(FLAGS.split_whitespace()).unwrap();
    let mut unit = Unit::from_text("kernel.f90", fs::read_to_string(path).unwrap(), &settings).unwrap();
    let remarks = [pipeline::optimize(&mut unit.module, &settings.options).unwrap(), unit.remarks].concat();
    let applied = remarks.iter().filter(|remark| remark.outcome == Outcome::Applied && !ROUTINE.contains(&remark.pass));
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
