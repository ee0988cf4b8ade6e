//! A folder with an empty file for each process that a worker has running, so that
//! whoever comes after a killed worker can see them out.

use std::fs;
use std::path::{Path, PathBuf};

use super::ProcessId;
use super::output::append_privately;
use crate::shared::Shared;

static REGISTRY: Shared<Option<PathBuf>> = Shared::new(None);

/// From now on, lists every supervised process in `dir`.
pub fn set_child_registry(dir: &Path) {
    *REGISTRY.get() = Some(dir.to_owned());
}

/// An entry in the registry, given up when dropped.
#[derive(Debug)]
pub(super) struct Registered(Option<PathBuf>);

pub(super) fn register(pid: u32) -> Registered {
    let registry = REGISTRY.get().clone();
    let entry = registry.and_then(|registry| Some(registry.join(ProcessId::of(pid)?.to_string())));
    if let Some(Err(error)) = entry.as_deref().map(append_privately) {
        tracing::warn!(%error, "cannot put a process in the registry");
    }
    Registered(entry)
}

impl Drop for Registered {
    fn drop(&mut self) {
        if let Some(entry) = &self.0 {
            let _ = fs::remove_file(entry);
        }
    }
}
