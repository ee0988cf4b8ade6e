//! One folder, listed once, so that asking for many names costs no system calls.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// What cannot be read counts as absent: the project's own tools give the better error.
pub(super) struct Folder {
    path: PathBuf,
    names: BTreeSet<String>,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Self {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        Self { path: path.into(), names }
    }

    pub(super) fn child(&self, name: &str) -> Self {
        Self::open(&self.path.join(name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// The file's text, which is empty if there is no such file.
    pub(super) fn text(&self, name: &str) -> String {
        // Opening a named pipe would block.
        if !self.has(name) || !self.path.join(name).is_file() {
            return String::new();
        }
        let bytes = fs::read(self.path.join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
    }

    /// A TOML file as a JSON value, whose missing keys read as null.
    pub(super) fn toml(&self, name: &str) -> serde_json::Value {
        toml::from_str(&self.text(name)).unwrap_or_default()
    }
}
