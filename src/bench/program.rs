//! A whole program to time: a folder whose sources are compiled in the order of their names.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::{Error, files};

pub struct Program {
    pub folder: PathBuf,
    pub sources: Vec<PathBuf>,
}

impl Program {
    /// The sources of a folder make a program if one has a PROGRAM statement, and none says how to call a kernel.
    pub fn of(folder: &Path, sources: &[PathBuf]) -> Result<Option<Self>, Error> {
        static MAIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?im)^[ \t]*program[ \t]+\w").unwrap());
        let (mut has_main, mut has_kernel) = (false, false);
        for source in sources {
            let bytes = files::read(source)?;
            let text = String::from_utf8_lossy(&bytes);
            has_main |= MAIN.is_match(text.trim_start_matches('\u{feff}'));
            has_kernel |= text.lines().any(|line| line.trim_start().starts_with("!@"));
        }
        Ok((has_main && !has_kernel).then(|| Self { folder: folder.into(), sources: sources.into() }))
    }
}
