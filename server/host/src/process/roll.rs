//! The roll: a folder with an empty file for each process that a worker has running, so that
//! whoever comes after a killed worker can see them out.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::output::append_privately;
use super::{ProcessId, os};

/// How long a guardian may take to sweep before it is killed.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(5);

static ROLL: Mutex<Option<PathBuf>> = Mutex::new(None);

/// From now on, lists every supervised process in `dir`.
pub fn set_roll(dir: &Path) {
    *ROLL.lock().unwrap_or_else(PoisonError::into_inner) = Some(dir.to_owned());
}

/// A place on the roll, given up when dropped.
#[derive(Debug)]
pub(super) struct Enlisted(Option<PathBuf>);

pub(super) fn enlist(pid: u32) -> Enlisted {
    let roll = ROLL.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let entry = roll.and_then(|roll| Some(roll.join(ProcessId::of(pid)?.to_string())));
    if let Some(Err(error)) = entry.as_deref().map(append_privately) {
        tracing::warn!(%error, "cannot put a process on the roll");
    }
    Enlisted(entry)
}

impl Drop for Enlisted {
    fn drop(&mut self) {
        if let Some(entry) = &self.0 {
            let _ = fs::remove_file(entry);
        }
    }
}

/// Returns when nothing is left of the processes on a roll. Call it only once the worker that
/// kept the roll is gone, since it ends what does not end by itself.
pub fn wait_for_survivors(dir: &Path) {
    let deadline = Instant::now() + PATIENCE;
    let entries: Vec<_> = fs::read_dir(dir).into_iter().flatten().flatten().collect();
    for entry in entries {
        let Some(process) = entry.file_name().to_str().and_then(ProcessId::parse) else { continue };
        while process.is_alive() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        os::end_family(process);
        process.kill();
        let _ = fs::remove_file(entry.path());
    }
}
