//! The Make rule that `-MD` asks for.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use fhoist_frontend::source::Sources;

use crate::settings::Dependencies;
use crate::{Error, files};

pub fn quote_for_make(name: &OsStr) -> OsString {
    let mut quoted = Vec::new();
    for &byte in name.as_bytes() {
        match byte {
            b' ' | b'\t' | b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    OsString::from_vec(quoted)
}

impl Dependencies {
    /// Writes the rule by which `object` and the files of `modules` depend on every file that was read.
    pub(super) fn write(&self, object: &Path, modules: &[PathBuf], sources: &Sources) -> Result<(), Error> {
        if !self.wanted {
            return Ok(());
        }
        let quoted = |path: &Path| quote_for_make(path.strip_prefix(".").unwrap_or(path).as_os_str());
        let mut targets = if self.targets.is_empty() { vec![quoted(object)] } else { self.targets.clone() };
        targets.extend(modules.iter().map(|module| quoted(module)));
        let read: Vec<_> = sources.paths().filter(|path| path.is_file()).map(quoted).collect();

        let mut rule = targets.join(OsStr::new(" "));
        rule.extend([OsStr::new(": "), &read.join(OsStr::new(" \\\n ")), OsStr::new("\n")]);
        for file in read.iter().skip(1).filter(|_| self.phony_targets) {
            rule.extend([OsStr::new("\n"), file, OsStr::new(":\n")]);
        }
        let path = self.file.clone().unwrap_or_else(|| object.with_extension("d"));
        files::protect(sources.paths(), &path)?;
        files::write_whole(&path, rule.as_bytes())
    }
}
