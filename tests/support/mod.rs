//! What the end-to-end tests share.

pub mod differential;
mod platform;
mod sandbox;

use std::fs;
use std::path::{Path, PathBuf};

pub use platform::Platform;
pub use sandbox::{FHOIST, Sandbox};

/// The outcome of a check, with a message for people if it fails.
pub type Checked<T = ()> = Result<T, String>;

pub fn repository_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// What a folder of test cases holds beside its Rust code, in order. `ONLY=text` keeps the names that contain the text.
pub fn case_paths(folder: &str) -> Vec<PathBuf> {
    let only = std::env::var("ONLY").unwrap_or_default();
    let mut paths: Vec<_> = fs::read_dir(repository_path(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_none_or(|extension| extension != "rs"));
    assert!(!paths.is_empty(), "{folder} has no case to run");
    paths.retain(|path| case_name(path).contains(&only));
    paths.sort();
    paths
}

pub fn case_name(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

/// Checks every case, and then fails with all the messages, so that one run shows them all.
pub fn check_each(paths: &[PathBuf], check: impl Fn(&Path) -> Checked) {
    let failure = |path: &PathBuf| check(path).err().map(|message| format!("{}: {message}", case_name(path)));
    let failures: Vec<_> = paths.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} of {} cases failed:\n{}", failures.len(), paths.len(), failures.join("\n"));
}

/// Names the first line at which two texts differ.
pub fn same_lines(found: &str, expected: &str) -> Checked {
    let (mut found, mut expected) = (found.lines(), expected.lines());
    for number in 1.. {
        match (found.next(), expected.next()) {
            (None, None) => break,
            (found, expected) if found != expected => {
                return Err(format!("line {number} is {found:?}, not {expected:?}"));
            }
            _ => {}
        }
    }
    Ok(())
}
