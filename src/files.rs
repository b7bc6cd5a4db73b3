//! Outputs that appear whole or not at all, and never replace an input.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use serde::Serialize;

use crate::{Error, scratch};

/// Writes to `path`, or to standard output for `-`.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = if path == Path::new("-") { write_stdout(bytes) } else { replace(path, bytes) };
    written.map_err(|cause| Error::cannot("write", path, cause))
}

fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a device or a pipe, such as /dev/null, would destroy it.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let _whole_or_nothing = scratch::hold_signals();
    let permissions = Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new().prefix(".fhoist").permissions(permissions).tempfile_in(folder_of(&path))?;
    file.write_all(bytes)?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// A single appending write, so that the compilations of a parallel build do not mix their lines.
pub fn append_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let line = serde_json::to_string(value).expect("a record is plain data") + "\n";
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(line.as_bytes())).map_err(|cause| Error::cannot("write", path, cause))
}

/// The name by which a build's records know a file.
pub fn full_name(path: &Path) -> String {
    std::path::absolute(path).unwrap_or_else(|_| path.into()).display().to_string()
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|cause| Error::cannot("read", path, cause))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses an output that is one of `inputs` under any name.
pub fn protect<'a>(inputs: impl IntoIterator<Item = &'a Path>, output: &Path) -> Result<(), Error> {
    let identity = |path: &Path| fs::metadata(path).ok().filter(|file| file.is_file()).map(|f| (f.dev(), f.ino()));
    let Some(target) = identity(output) else { return Ok(()) };
    match inputs.into_iter().find(|input| identity(input) == Some(target)) {
        Some(input) => Err(Error::Usage(format!("the output would overwrite the input {}", input.display()))),
        None => Ok(()),
    }
}
