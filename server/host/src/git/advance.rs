//! Moving a branch forward while the user's git may be at work. Nothing of theirs is discarded.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use git2::Oid;

use super::checkout::{Uncommitted, Unfinished};
use super::command::batches;
use super::error::{Error, Result};
use super::{Change, ChangeKind, Head, Objects, Repository, users_commands, users_index};
use crate::files::Inside;

/// Editors lock the index for a moment whenever they look at it, so it is worth waiting this long.
const PAUSES: [Duration; 5] = {
    let millis = Duration::from_millis;
    [millis(10), millis(40), millis(150), millis(500), millis(1300)]
};

const JUST_MOVED: &str = "the checkout has just moved";

/// A move of a branch from one commit to another.
#[derive(Debug)]
pub struct Advance {
    pub branch: String,
    pub from: Oid,
    pub to: Oid,
    /// Between the two commits.
    pub changes: Vec<Change>,
    /// These change in the index but not on disk, so that the caller can merge them with the
    /// user's edits.
    pub spared: Vec<String>,
}

impl Advance {
    fn spares(&self, path: &str) -> bool {
        self.spared.iter().any(|spared| spared == path)
    }
}

/// Why a fast-forward did not happen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// It would overwrite uncommitted changes in these files.
    Files(Vec<String>),
    /// It would change these files under an editor's unsaved buffers.
    Unsaved(Vec<String>),
    Unfinished(Unfinished),
    /// Git said no, in these words.
    Refused(String),
}

impl Obstacle {
    /// Whether it is gone for whoever looks at the repository again.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Refused(words) if words == JUST_MOVED)
    }
}

impl Repository {
    /// Fast-forwards the checkout, which is on the branch.
    pub fn fast_forward(&self, objects: &Objects, advance: &Advance) -> Result<Option<Obstacle>> {
        for pause in PAUSES {
            match self.try_fast_forward(objects, advance)? {
                Some(Obstacle::Refused(words)) if words.contains(".lock") => {
                    std::thread::sleep(pause)
                }
                outcome => return Ok(outcome),
            }
        }
        self.try_fast_forward(objects, advance)
    }

    fn try_fast_forward(&self, objects: &Objects, advance: &Advance) -> Result<Option<Obstacle>> {
        let Advance { ref branch, from, to, ref changes, .. } = *advance;
        if let Some(operation) = self.unfinished() {
            return Ok(Some(Obstacle::Unfinished(operation)));
        }
        let (spared, others): (Vec<_>, Vec<_>) = changes
            .iter()
            .partition(|it| advance.spares(&it.path) && it.kind != ChangeKind::Deleted);
        let mut staged: Vec<&str> = spared.iter().map(|change| change.path.as_str()).collect();
        let (users_staged, touched) = self.collisions((objects, from), &staged, &others)?;

        let mut in_the_way = Vec::new();
        // What is staged and changed again exists nowhere else.
        for Uncommitted { path, state } in &users_staged {
            if state[1] != b' ' && self.has_staged_work(objects, from, to, path)? {
                in_the_way.push(path.clone());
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

        if users_commands::wait_for_all(self.root())
            || super::refs::head_of(&self.location, self.git())?
                != Some((from, Head::Branch(branch.to_owned())))
        {
            return Ok(Some(Obstacle::Refused(JUST_MOVED.into())));
        }
        let merged = self.stage(objects, to, &staged).and_then(|()| {
            users_commands::wait_for(self.root());
            (self.git().config("gc.auto=0").config("maintenance.auto=false"))
                .env("GIT_REFLOG_ACTION", "ralph-loop")
                .args(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash"])
                .args(["--no-verify-signatures", "--no-squash", &to.to_string()])
                .write()
        });
        let refusal = match merged {
            Err(Error::Failed { message, .. }) => message,
            Err(other) => return Err(other),
            Ok(()) if self.has_reached(objects, branch, to)? => return Ok(None),
            Ok(()) => {
                self.undo_merge(objects, to, &staged)?;
                JUST_MOVED.to_owned()
            }
        };
        // Whatever refused the merge, such as a locked index, may well refuse this too.
        if let Some(head) = self.resolve("HEAD")? {
            let _ = self.stage(objects, head, &staged);
        }
        for file in users_staged.iter().filter(|file| file.state[1] == b' ') {
            let _ =
                self.git().args(["update-index", "--add", "--remove", "--", &file.path]).write();
        }
        Ok(Some(Obstacle::Refused(refusal)))
    }

    /// Says whether a git command of the user's has crossed a fast-forward, and waits for it. One that
    /// read `HEAD` or the index too early has put files back or deleted new ones, and that is undone.
    pub fn mend_fast_forward(&self, objects: &Objects, advance: &Advance) -> Result<bool> {
        let Advance { ref branch, from, to, ref changes, .. } = *advance;
        let was_busy = users_commands::wait_for(self.root());
        let added = changes.iter().filter(|it| it.kind == ChangeKind::Added);
        let absent: Vec<_> = (added.map(|it| it.path.as_str()))
            .filter(|path| {
                !advance.spares(path) && self.root().join(path).symlink_metadata().is_err()
            })
            .collect();
        if !was_busy && absent.is_empty() {
            return Ok(false);
        }
        let mend = || {
            let head = super::refs::head_of(&self.location, self.git())?;
            if head != Some((to, Head::Branch(branch.to_owned()))) {
                return Ok(true);
            }
            let command = self.git().args(["diff-index", "--cached", "--name-only", "-z"]);
            let moved: HashSet<_> =
                command.arg(from.to_string()).run()?.paths().into_iter().collect();
            let stale = changes.iter().map(|it| it.path.as_str()).filter(|it| !moved.contains(*it));
            let (spared, others): (Vec<_>, Vec<_>) = stale.partition(|path| advance.spares(path));
            self.stage(objects, to, &spared)?;
            if !others.is_empty() {
                let trees = [from.to_string(), to.to_string()];
                self.git().args(["read-tree", "-m", "-u"]).args(trees).write()?;
            }
            Result::Ok(self.write_deleted(&absent)? || !others.is_empty() || was_busy)
        };
        // The user is still at work there, and git shows them what is behind.
        Ok(mend().unwrap_or_else(|error| {
            tracing::warn!(%error, "cannot bring the checkout up to its branch");
            true
        }))
    }

    /// Writes those of `paths` that only the index has, unless a sparse checkout leaves them out.
    /// Says whether there were any.
    fn write_deleted(&self, paths: &[&str]) -> Result<bool> {
        let mut deleted = Vec::new();
        for batch in batches(paths) {
            let command = self.git().literal_paths().args(["ls-files", "-z", "--deleted", "--"]);
            deleted.extend(command.args(batch).run()?.paths());
        }
        for batch in batches(&deleted) {
            self.git().args(["checkout-index", "--index", "--"]).args(batch).write()?;
        }
        Ok(!deleted.is_empty())
    }

    fn has_reached(&self, objects: &Objects, branch: &str, commit: Oid) -> Result<bool> {
        let name = super::branch_ref(branch);
        if objects.peek(&name) == Some(commit) {
            return Ok(true);
        }
        // The user may have amended it already.
        Ok(self.resolve(&name)?.is_some_and(|tip| objects.contains(tip, commit))
            || self.moves(branch)?.iter().any(|(target, _)| *target == commit))
    }

    /// `git merge` moves whatever is checked out, and the user switched just before it began.
    fn undo_merge(&self, objects: &Objects, merged: Oid, staged: &[&str]) -> Result<()> {
        let (Some(head), Some(before)) = (self.resolve("HEAD")?, self.resolve("ORIG_HEAD")?) else {
            return Ok(());
        };
        if head != merged {
            return Ok(());
        }
        let undone = self.stage(objects, before, staged).and_then(|()| {
            let trees = [merged.to_string(), before.to_string()];
            self.git().args(["read-tree", "-m", "-u"]).args(trees).write()?;
            self.move_ref("HEAD", merged, before, "ralph-loop: not this branch")
        });
        // The user is at work there already, and an extra commit is the lesser harm.
        if let Err(error) = undone {
            tracing::warn!(%error, "cannot take a story off the branch that the user switched to");
        }
        Ok(())
    }

    /// Moves a branch that is not checked out.
    ///
    /// A `git switch` to it reads the branch first and sets `HEAD` last. A move in between would
    /// leave the user with an index that undoes the move, so then it is taken back.
    pub fn move_branch(&self, advance: &Advance) -> Result<Option<Obstacle>> {
        /// More than git takes between reading the branch and locking the index.
        const SWITCH_START: Duration = Duration::from_millis(40);
        let Advance { ref branch, from, to, .. } = *advance;
        let is_busy = || self.location.git_dir.join("index.lock").exists();
        let mut pauses = PAUSES.iter();
        while is_busy() {
            let Some(pause) = pauses.next() else {
                return Ok(Some(Obstacle::Refused("git is at work in your checkout".into())));
            };
            std::thread::sleep(*pause);
        }
        if self.is_checked_out(branch)? {
            let words = format!("{branch} is being rebased, or is in another worktree");
            return Ok(Some(Obstacle::Refused(words)));
        }
        if users_commands::wait_for_pruning(self.root()) {
            return Ok(Some(Obstacle::Refused(JUST_MOVED.into())));
        }
        let name = super::branch_ref(branch);
        match self.move_ref(&name, from, to, "ralph-loop") {
            Err(Error::Failed { message, .. }) => return Ok(Some(Obstacle::Refused(message))),
            moved => moved?,
        }
        std::thread::sleep(SWITCH_START);
        let is_in_doubt = is_busy() || self.head()? == Head::Branch(branch.to_owned());
        if is_in_doubt && self.move_ref(&name, to, from, "ralph-loop: not yet").is_ok() {
            return Ok(Some(Obstacle::Refused(JUST_MOVED.into())));
        }
        Ok(None)
    }

    /// Those of `spared` that are staged, and the paths at which `changes` meet something of the user's.
    fn collisions(
        &self,
        head: (&Objects, Oid),
        spared: &[&str],
        changes: &[&Change],
    ) -> Result<(Vec<Uncommitted>, Vec<String>)> {
        let (added, existing): (Vec<&Change>, Vec<_>) =
            changes.iter().partition(|change| change.kind == ChangeKind::Added);
        let existing: Vec<&str> = (existing.iter())
            .filter(|change| change.kind != ChangeKind::Submodule)
            .map(|change| change.path.as_str())
            .collect();
        let (mut staged, mut touched) = (Vec::new(), Vec::new());
        let mut doubtful = [spared, &existing].concat();
        if users_index::is_untouched(&self.location, head, spared, &existing) {
            doubtful.clear();
        }
        for batch in batches(&doubtful) {
            for file in self.status(batch)? {
                if !spared.contains(&file.path.as_str()) {
                    touched.push(file.path);
                } else if !b" ?".contains(&file.state[0]) {
                    staged.push(file);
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
        Ok((staged, touched))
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
    fn stage(&self, objects: &Objects, commit: Oid, paths: &[&str]) -> Result<()> {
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
