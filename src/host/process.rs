//! Finding and running other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::Error;

/// Looks on `PATH`, unless the name is a path.
pub fn find_program(name: &str) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(PathBuf::from(name)).filter(|path| path.is_file());
    }
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// What the program printed, whatever its exit status.
pub fn capture(command: &mut Command) -> Result<Output, Error> {
    command.output().map_err(|cause| Error::cannot("run", Path::new(command.get_program()), cause))
}

/// The standard output of a program that succeeds. A failure carries its standard error.
pub fn run_quietly(command: &mut Command) -> Result<Vec<u8>, Error> {
    let Output { status, stdout, stderr } = capture(command)?;
    if status.success() {
        return Ok(stdout);
    }
    let (program, message) = (command.get_program().display(), String::from_utf8_lossy(&stderr));
    Err(Error::Input(format!("{program} failed ({status}):\n{}", message.trim_end())))
}
