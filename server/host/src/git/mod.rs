//! Git. The `git` program writes every index, work tree and branch, because libgit2 skips filters,
//! hooks and signing and mishandles sparse checkouts. libgit2 works on objects, where it saves
//! starting a process.

mod advance;
mod bundle;
mod checkout;
mod command;
mod conflicts;
mod diff;
mod error;
mod letter_case;
mod objects;
mod plain_objects;
mod private_common;
mod recent_blobs;
mod ref_files;
mod refs;
mod repository;
mod snapshot;
mod untracked;
mod users_commands;
mod users_index;
mod worktree;

pub use advance::{Advance, Obstacle};
pub use checkout::Unfinished;
pub use command::LOCATION_VARIABLES;
pub use conflicts::first_conflict_marker;
pub use diff::{Change, ChangeKind, FilePatch};
pub use error::{Error, Result};
pub use git2::Oid;
pub use objects::{Commit, Merge, Objects, TreeEdit, is_link, merge_apart, merge_lines};
pub use refs::{Head, Ref};
pub use repository::{LOCKED_REPOSITORY, Location, Repository, branch_ref, is_runnable_hook};
pub use worktree::Worktree;

/// For `#[serde(with)]` on an [`Oid`].
pub mod as_hex {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(id: &git2::Oid, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<git2::Oid, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
