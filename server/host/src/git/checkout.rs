//! The few things that are done to the user's checkout. None of them discards anything.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use git2::Oid;

use super::command::batches;
use super::{Change, ChangeKind, Error, Head, Objects, Repository, Result};
use crate::files::Inside;

/// An operation that the user has begun and not finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unfinished(pub &'static str);

/// Why a fast-forward did not happen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// It would overwrite uncommitted changes in these files.
    Files(Vec<String>),
    Unfinished(Unfinished),
    /// Git said no, in these words.
    Refused(String),
}

struct Uncommitted {
    path: String,
    /// It is staged and changed again, so what is staged exists nowhere else.
    is_split: bool,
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
        let found = markers.into_iter().find(|(file, _)| self.location.git_dir.join(file).exists());
        found.map(|(_, operation)| Unfinished(operation))
    }

    /// The files with staged, unstaged or untracked changes.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        Ok(self.status(&[])?.into_iter().map(|file| file.path).collect())
    }

    /// The changed files among `paths`, or among all.
    fn status(&self, paths: &[&str]) -> Result<Vec<Uncommitted>> {
        let command = self.git().literal_paths().args(["status", "--porcelain", "-z"]);
        let listing = command.args(["--no-renames", "--untracked-files=all", "--"]).args(paths);
        let parse = |line: &String| {
            let is_split = !line.get(..2)?.contains([' ', '?']);
            Some(Uncommitted { path: line.get(3..)?.into(), is_split })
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

    /// Fast-forwards the checkout, which is on `branch`, from the first commit to the second.
    ///
    /// The files named in `spared` change in the index but not on disk, so that the caller can
    /// merge them with the user's edits.
    pub fn fast_forward(
        &self,
        objects: &Objects,
        branch: &str,
        commits: (Oid, Oid),
        spared: &[&str],
    ) -> Result<Option<Obstacle>> {
        // Editors lock the index for a moment whenever they look at it.
        for pause in [10, 40, 150, 500, 1300].map(Duration::from_millis) {
            match self.try_fast_forward(objects, branch, commits, spared)? {
                Some(Obstacle::Refused(words)) if words.contains(".lock") => {
                    std::thread::sleep(pause)
                }
                outcome => return Ok(outcome),
            }
        }
        self.try_fast_forward(objects, branch, commits, spared)
    }

    fn try_fast_forward(
        &self,
        objects: &Objects,
        branch: &str,
        (from, to): (Oid, Oid),
        spared: &[&str],
    ) -> Result<Option<Obstacle>> {
        if let Some(operation) = self.unfinished() {
            return Ok(Some(Obstacle::Unfinished(operation)));
        }
        let changes = objects.changed_paths(from, to)?;
        let (spared, others): (Vec<_>, Vec<_>) = changes
            .iter()
            .partition(|it| spared.contains(&it.path.as_str()) && it.kind != ChangeKind::Deleted);
        let mut staged: Vec<&str> = spared.iter().map(|change| change.path.as_str()).collect();
        let (split, touched) = self.collisions(&staged, &others)?;

        let mut in_the_way = Vec::new();
        for path in split {
            if self.has_staged_work(objects, from, to, &path)? {
                in_the_way.push(path);
            }
        }
        // A fast-forward that was cut short leaves files that already have their new content.
        for path in &touched {
            let wanted = objects.entry(to, path)?.map(|(blob, _)| blob);
            if self.is_on_disk(path, wanted)? && !self.has_staged_work(objects, from, to, path)? {
                staged.push(path);
            } else {
                in_the_way.push(path.clone());
            }
        }
        if !in_the_way.is_empty() {
            return Ok(Some(Obstacle::Files(in_the_way)));
        }

        if super::refs::head_of(self.git())? != Some((from, Head::Branch(branch.to_owned()))) {
            return Ok(Some(Obstacle::Refused("the checkout has just moved".into())));
        }
        let merged = self.stage(objects, to, &staged).and_then(|()| {
            (self.git().config("gc.auto=0").config("maintenance.auto=false"))
                .env("GIT_REFLOG_ACTION", "ralph-loop")
                .args(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash"])
                .args(["--no-verify-signatures", "--no-squash", &to.to_string()])
                .write()
        });
        let Err(Error::Failed { message, .. }) = merged else { return merged.map(|()| None) };
        // Whatever refused the merge, such as a locked index, may well refuse this too.
        if let Some(head) = self.resolve("HEAD")? {
            let _ = self.stage(objects, head, &staged);
        }
        Ok(Some(Obstacle::Refused(message)))
    }

    /// Those of `spared` that are split, and the paths at which `changes` meet something of the user's.
    fn collisions(
        &self,
        spared: &[&str],
        changes: &[&Change],
    ) -> Result<(Vec<String>, Vec<String>)> {
        let (added, existing): (Vec<&Change>, Vec<_>) =
            changes.iter().partition(|change| change.kind == ChangeKind::Added);
        let existing: Vec<&str> = (existing.iter())
            .filter(|change| change.kind != ChangeKind::Submodule)
            .map(|change| change.path.as_str())
            .collect();
        let (mut split, mut touched) = (Vec::new(), Vec::new());
        for batch in batches(&[spared, &existing].concat()) {
            for Uncommitted { path, is_split } in self.status(batch)? {
                if !spared.contains(&path.as_str()) {
                    touched.push(path);
                } else if is_split {
                    split.push(path);
                }
            }
        }

        // `git status` says nothing of ignored files, so look at the disk.
        let tracked: HashSet<_> = existing.iter().map(|path| self.root().join(path)).collect();
        for change in added {
            let is_taken = match Inside(self.root()).obstacle(&change.path)? {
                Some(file_in_place_of_folder) => !tracked.contains(&file_in_place_of_folder),
                None => fs::symlink_metadata(self.root().join(&change.path))
                    .is_ok_and(|metadata| !metadata.is_dir()),
            };
            touched.extend(is_taken.then(|| change.path.clone()));
        }
        Ok((split, touched))
    }

    fn is_on_disk(&self, path: &str, blob: Option<Oid>) -> Result<bool> {
        let Some(blob) = blob else {
            return Ok(fs::symlink_metadata(self.root().join(path)).is_err());
        };
        let found = self.git().args(["hash-object", "--", path]).ask()?;
        Ok(found.is_some_and(|found| found.oid().is_ok_and(|found| found == blob)))
    }

    /// Whether the index holds a version of `path` that neither commit has.
    fn has_staged_work(&self, objects: &Objects, from: Oid, to: Oid, path: &str) -> Result<bool> {
        let staged = self.git().args(["rev-parse", "--verify", &format!(":0:{path}")]).ask()?;
        let Some(staged) = staged.map(|staged| staged.oid()).transpose()? else { return Ok(false) };
        let committed = [objects.entry(from, path)?, objects.entry(to, path)?];
        Ok(committed.into_iter().flatten().all(|(blob, _)| blob != staged))
    }

    /// Sets the index entries of `paths` to what `commit` has, leaving the files alone.
    pub fn stage(&self, objects: &Objects, commit: Oid, paths: &[&str]) -> Result<()> {
        for batch in batches(paths).flat_map(|batch| batch.chunks(100)) {
            let mut command = self.git().args(["update-index", "--add", "--force-remove"]);
            let mut absent = Vec::new();
            for path in batch {
                match objects.entry(commit, path)? {
                    Some((blob, mode)) => {
                        command = command.arg("--cacheinfo").arg(format!("{mode:o},{blob},{path}"));
                    }
                    None => absent.push(path),
                }
            }
            command.arg("--").args(absent).write()?;
        }
        Ok(())
    }
}
