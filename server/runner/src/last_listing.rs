//! Listing a project's files again only when one has come or gone. Each attempt asks for its setup
//! and its checks several times.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use detect::{Files, Names};
use host::git::{ChangeKind, Objects, Oid};
use host::shared::Shared;

/// By the worktree that was listed, or by none for a tree itself.
type Listings = BTreeMap<Option<PathBuf>, (Oid, Arc<Names>)>;

static LAST: Shared<Listings> = Shared::new(BTreeMap::new());

/// The names of `files`, which are those of `tree`, or of the `worktree` that holds it.
pub fn names_of(
    files: &dyn Files,
    (objects, tree): (&Objects, Oid),
    worktree: Option<&Path>,
) -> Arc<Names> {
    let key = worktree.map(Path::to_owned);
    let has_same_names = |(listed, _): &(Oid, _)| {
        let changes = objects.changed_paths(*listed, tree);
        changes.is_ok_and(|changes| changes.iter().all(|it| it.kind == ChangeKind::Modified))
    };
    let known = LAST.get().get(&key).cloned();
    let names = match known.filter(has_same_names) {
        Some((_, names)) => names,
        None => Arc::new(Names::of(&files.paths())),
    };
    LAST.get().insert(key, (tree, names.clone()));
    names
}

/// The files of a worktree that holds `tree`.
pub(crate) struct WorktreeFiles<'a> {
    pub(crate) disk: detect::Disk<'a>,
    pub(crate) objects: &'a Objects,
    pub(crate) tree: Oid,
}

impl Files for WorktreeFiles<'_> {
    fn names(&self, folder: &str) -> Vec<String> {
        self.disk.names(folder)
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.disk.read(path)
    }

    fn all_names(&self) -> Arc<Names> {
        names_of(&self.disk, (self.objects, self.tree), Some(self.disk.0))
    }

    fn is_executable(&self, path: &str) -> bool {
        self.disk.is_executable(path)
    }
}
