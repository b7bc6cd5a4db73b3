//! Temporary folders, which go when they are dropped or when a signal ends the run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use crate::Error;

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A signal waits for as long as this is held.
pub fn hold_signals() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn folder() -> Result<TempDir, Error> {
    let mut folders = hold_signals();
    // GCC, too, passes over a TMPDIR that it cannot write to.
    let folder =
        TempDir::with_prefix("fhoist-").or_else(|cause| TempDir::with_prefix_in("fhoist-", "/tmp").or(Err(cause)));
    let folder = folder.map_err(|cause| Error::cannot("write to", &std::env::temp_dir(), cause))?;
    folders.push(folder.path().into());
    Ok(folder)
}

/// Without a thread or a handler to spare, a run only loses this tidiness.
pub fn remove_at_signals() {
    let ignored = ignored_signals();
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ]
        .into_iter()
        .filter(move |signal| ignored >> (signal - 1) & 1 == 0);
    let (is_ready, wait) = std::sync::mpsc::channel::<()>();
    let watch = move || {
        let signals = Signals::new(fatal);
        drop(is_ready);
        let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) else { return };
        let folders = hold_signals();
        folders.iter().for_each(|folder| remove(folder));
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    };
    if std::thread::Builder::new().spawn(watch).is_ok() {
        let _ = wait.recv();
    }
}

/// The host may still be writing there, so a second try may be needed.
fn remove(folder: &Path) {
    let _ = fs::remove_dir_all(folder).or_else(|_| fs::remove_dir_all(folder));
}

/// A bit for each signal that the parent has turned off, as `nohup` does. Those must stay off.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(u64::MAX)
}
