//! Reading an attempt's change for what it may not do, and for what a review should see.

use host::git::{self, Objects, Oid};
use journal::Remark;

use crate::context::Context;
use crate::error::Result;
use crate::guard::{self, ChangeKind, Side};
use crate::loop_files;
use crate::work::Work;

const MAX_FILE_BYTES: usize = 1 << 20;

pub(super) struct Inspection {
    /// Every file that the work changes.
    pub(super) files: Vec<String>,
    pub(super) protected: Vec<String>,
    pub(super) suspicions: Vec<Remark>,
    pub(super) placeholders: Vec<Remark>,
}

/// `checks` are the commands that the work has to pass.
pub(super) fn inspect(
    context: &Context,
    objects: &Objects,
    work: &Work,
    checks: &[String],
) -> Result<Inspection> {
    let changes: Vec<_> =
        objects.changes(work.base, work.code)?.into_iter().map(for_guard).collect();
    let read = |side, path: &str| {
        let tree = match side {
            Side::Before => work.base,
            Side::After => work.code,
        };
        String::from_utf8(objects.read(tree, path, MAX_FILE_BYTES).ok()??).ok()
    };
    let seen = guard::Work { changes: &changes, read: &read, checks };

    let paths = changes.iter().flat_map(|change| match &change.kind {
        ChangeKind::Renamed { from } => vec![from.clone(), change.path.clone()],
        _ => vec![change.path.clone()],
    });
    let files: Vec<String> = paths.chain(work.notes.iter().map(|note| note.path.clone())).collect();
    let protected = context.settings().protected().unwrap_or_default();
    Ok(Inspection {
        protected: files.iter().filter(|path| protected.is_match(path)).cloned().collect(),
        suspicions: remarks(guard::suspicions(&seen, context.settings().limits.changed_files)),
        placeholders: remarks(guard::placeholders(&seen)),
        files,
    })
}

/// Whether `work` leaves the project as the rejected commit did, or changes nothing at all.
pub(super) fn repeats(
    context: &Context,
    objects: &Objects,
    work: &Work,
    rejected: &str,
) -> Result<bool> {
    let changed = |from: Oid, to: Oid| -> Result<Vec<String>> {
        let paths = objects.changed_paths(from, to)?.into_iter().map(|change| change.path);
        Ok(paths.filter(|path| !loop_files::is_record(context, path)).collect())
    };
    let own = changed(work.base, work.code)?;
    let Some(commit) = rejected.parse().ok().and_then(|id| objects.commit(id).ok()) else {
        return Ok(false);
    };
    if own.is_empty() {
        return Ok(work.notes.is_empty());
    }
    let notes = loop_files::notes_under(context, &context.project.root);
    let theirs = changed(commit.parent.unwrap_or(commit.id), commit.id)?;
    for path in own.iter().chain(theirs.iter().filter(|path| !notes.contains(*path))) {
        if objects.entry(work.code, path)? != objects.entry(commit.id, path)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn for_guard(git::Change { path, kind }: git::Change) -> guard::Change {
    let kind = match kind {
        git::ChangeKind::Added => ChangeKind::Added,
        git::ChangeKind::Modified => ChangeKind::Modified,
        git::ChangeKind::Deleted => ChangeKind::Deleted,
        git::ChangeKind::Renamed { from } => ChangeKind::Renamed { from },
        git::ChangeKind::Submodule => ChangeKind::Submodule,
    };
    guard::Change { path, kind }
}

fn remarks(found: Vec<guard::Remark>) -> Vec<Remark> {
    let remark = |guard::Remark { path, line, what, excerpt }| Remark {
        path: Some(path).filter(|path| !path.is_empty()),
        line,
        what,
        excerpt,
    };
    found.into_iter().map(remark).collect()
}
