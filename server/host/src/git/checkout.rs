//! Asking about the user's checkout, and the commands that are run there as the user would.

use std::time::Duration;

use super::Repository;
use super::error::Result;

/// An operation that the user has begun and not finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unfinished(pub &'static str);

pub(super) struct Uncommitted {
    pub(super) path: String,
    /// The two letters of `git status --porcelain`, for the index and for the file.
    pub(super) state: [u8; 2],
}

impl Repository {
    pub fn unfinished(&self) -> Option<Unfinished> {
        let markers = [
            ("MERGE_HEAD", "merge"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let is_there = |name: &str| {
            let path = self.location.git_dir.join(name);
            path.exists() && !(name == "rebase-merge" && has_failed_to_start(&path))
        };
        let found = markers.into_iter().find(|(name, _)| is_there(name));
        found.map(|(_, operation)| Unfinished(operation))
    }

    /// The files with staged, unstaged or untracked changes.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        Ok(self.status(&[])?.into_iter().map(|file| file.path).collect())
    }

    /// The changed files among `paths`, or among all.
    pub(super) fn status(&self, paths: &[&str]) -> Result<Vec<Uncommitted>> {
        let command = self.git().literal_paths().args(["status", "--porcelain", "-z"]);
        let listing = command.args(["--no-renames", "--untracked-files=all", "--"]).args(paths);
        let parse = |line: &String| {
            Some(Uncommitted {
                path: line.get(3..)?.into(),
                state: *line.as_bytes().first_chunk()?,
            })
        };
        Ok(listing.run()?.paths().iter().filter_map(parse).collect())
    }

    /// Switches to a branch, which is made from `HEAD` if it is new.
    pub fn switch(&self, branch: &str) -> Result<()> {
        let is_new = self.resolve(&super::branch_ref(branch))?.is_none();
        (self.git().args(["checkout", "--quiet", "--no-overwrite-ignore", "--no-guess"]))
            .args(is_new.then_some("-b"))
            .args([branch, "--"])
            .write()
    }

    /// Commits these paths as they are on disk, as the user would, and nothing else that is staged.
    pub fn commit_paths(&self, paths: &[String], message: &str) -> Result<()> {
        self.git().literal_paths().args(["add", "--all", "--"]).args(paths).write()?;
        let commit = self.git().literal_paths().args(["commit", "--quiet", "-m", message, "--"]);
        commit.args(paths).write()
    }
}

/// `git rebase --autostash` leaves such a folder if it fails at once. Not even `--abort` removes it.
fn has_failed_to_start(rebase: &std::path::Path) -> bool {
    const START_TIME: Duration = Duration::from_secs(2);
    let age = rebase.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
    rebase.join("autostash").exists()
        && !rebase.join("head-name").exists()
        && age.is_some_and(|age| age > START_TIME)
}
