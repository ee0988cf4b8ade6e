//! Keeping `git gc` from code that is being checked, and is in no commit.

use std::cell::Cell;

use host::git::{Objects, Oid, Repository};
use message::Result;
use runner::Work;

use super::reservation::Slot;
use super::workspaces::Workspaces;

/// A workspace's ref for that. It is made when it is first needed, and deleted when this is dropped.
pub(super) struct CheckingRef<'a> {
    repository: &'a Repository,
    name: String,
    exists: Cell<bool>,
    /// The latest code that this or another ref is known to keep.
    kept: Cell<Option<Oid>>,
}

impl<'a> CheckingRef<'a> {
    pub(super) fn new(workspaces: &'a Workspaces, slot: Slot) -> Self {
        Self {
            repository: &workspaces.machine.repository,
            name: format!("{}/{}", workspaces.store.checking_refs(), slot.name()),
            exists: Cell::new(false),
            kept: Cell::new(None),
        }
    }

    pub(super) fn keep(&self, objects: &Objects, work: &Work) -> Result<()> {
        if self.kept.get() == Some(work.code) || objects.commit(work.base)?.tree == work.code {
            return Ok(());
        }
        let commit = objects.write_record(work.code, work.base, "Being checked")?;
        self.repository.set_ref(&self.name, commit)?;
        self.exists.set(true);
        self.kept.set(Some(work.code));
        Ok(())
    }

    pub(super) fn note_kept_elsewhere(&self, code: Oid) {
        self.kept.set(Some(code));
    }
}

impl Drop for CheckingRef<'_> {
    fn drop(&mut self) {
        // The next run deletes it otherwise.
        if self.exists.get() {
            let _ = self.repository.delete_ref(&self.name);
        }
    }
}
