//! The ids of the latest blobs that were stored.
//!
//! Each version of the plan and the log is stored three times: in its commit, and as the `after` and
//! the `before` of two queue entries. Comparing it is many times as fast as hashing it again.

use std::collections::VecDeque;
use std::sync::Arc;

use git2::Oid;

use crate::shared::Shared;

/// Two versions each of the plan and the log, and a few notes.
const MAX_BLOBS: usize = 8;

type Blobs = VecDeque<(Oid, Vec<u8>)>;

/// Its clones share what they know.
#[derive(Clone, Default)]
pub(super) struct RecentBlobs(Arc<Shared<Blobs>>);

impl RecentBlobs {
    pub(super) fn id_of(&self, content: &[u8]) -> Option<Oid> {
        self.0.get().iter().find(|(_, known)| known == content).map(|(id, _)| *id)
    }

    pub(super) fn add(&self, id: Oid, content: &[u8]) {
        let mut blobs = self.0.get();
        blobs.truncate(MAX_BLOBS - 1);
        blobs.push_front((id, content.to_vec()));
    }
}

impl std::fmt::Debug for RecentBlobs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.0.get().iter().map(|(id, _)| id)).finish()
    }
}
