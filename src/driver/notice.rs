//! The line that tells a user that a file's loops have lost the optimizer, and why.

use std::path::Path;

use fhoist_lowering::Level;

use crate::cli;
use crate::coverage::Coverage;
use crate::settings::Settings;

/// The cause for which the host compiles all of a file, if it lies outside the file: a flag or a module file.
/// A construct in the file itself is no news, since most programs have files that only read and print.
pub fn outside_cause(coverage: &Coverage) -> Option<&str> {
    let obstacles = coverage.host_nests.iter().map(|(_, obstacle)| obstacle);
    let mut reasons = obstacles.map(|obstacle| obstacle.reason.as_str());
    reasons.find(|reason| reason.contains("`-") || reason.contains("module `") || reason.contains("module file"))
}

pub fn show(source: &Path, nests: usize, cause: &str, settings: &Settings) {
    // Below -O1 there is no optimizer to lose.
    if nests == 0 || settings.options.level == Level::O0 || settings.has_flag("-w") {
        return;
    }
    let loops = if nests == 1 { "its loop nest".into() } else { format!("its {nests} loop nests") };
    cli::show(&format!("fhoist: note: the host compiles {} and {loops}: {cause}\n", source.display()));
}
