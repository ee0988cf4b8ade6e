//! Seeing that the user has left some files alone, without starting `git status`.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use git2::{FileMode, Index, IndexEntry, Oid};

use super::{Location, Objects};
use crate::files;

/// The whole index is read, so for a large one the start of a process is no longer what counts.
const MAX_BYTES: u64 = 256 << 10;

/// Whether the index has all these paths as `commit` has them, and those in `on_disk` still have the
/// size and the time that it knows. `false` only says that git has to be asked.
pub(super) fn is_untouched(
    location: &Location,
    (objects, commit): (&Objects, Oid),
    in_index: &[&str],
    on_disk: &[&str],
) -> bool {
    let file = location.git_dir.join("index");
    if !file.metadata().is_ok_and(|it| it.len() <= MAX_BYTES) {
        return false;
    }
    let Ok(index) = Index::open(&file) else { return false };
    let entry = |path| index.get_path(Path::new(path), 0);
    let is_unstaged = |path| {
        let staged = entry(path).map(|it| (it.id, it.mode.cast_signed()));
        objects.entry(commit, path).is_ok_and(|committed| committed == staged)
    };
    let is_unedited =
        |path| entry(path).is_some_and(|it| describes(&it, &location.root.join(path)));
    !index.has_conflicts()
        && in_index.iter().chain(on_disk).copied().all(is_unstaged)
        && on_disk.iter().copied().all(is_unedited)
}

/// An edit of the same size in the same instant escapes this. `git merge` still refuses to overwrite it.
fn describes(entry: &IndexEntry, path: &Path) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    let seconds = entry.mtime.seconds().cast_unsigned().into();
    let modified = UNIX_EPOCH + Duration::new(seconds, entry.mtime.nanoseconds());
    found.len() == u64::from(entry.file_size)
        && found.modified().is_ok_and(|it| it == modified)
        && files::is_executable(&found) == (entry.mode == u32::from(FileMode::BlobExecutable))
}
