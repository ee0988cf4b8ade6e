//! Reading a work tree's files into a tree, through its private index.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, thread};

use git2::Oid;

use super::command::batches;
use super::error::Result;
use super::worktree::{Worktree, copy_index, excluding};
use super::{Location, Repository, letter_case};
use crate::files;

impl Worktree {
    /// The tree that the files at `root` make, less new files that match a pattern in `left_out` and
    /// changed ones of more than `max_bytes`.
    ///
    /// Somebody may be at work there, so it writes nothing but objects, and reads none of the
    /// worktree's own git data. `records` only save it from reading every file.
    pub fn look(
        repository: &Repository,
        (root, records): (&Path, &Path),
        base: Oid,
        left_out: &[String],
        max_bytes: u64,
    ) -> Result<Oid> {
        let scratch = tempfile::tempdir()?;
        let location = Location { root: root.to_owned(), ..repository.location.clone() };
        let copy =
            Self { location, repository: repository.clone(), index: scratch.path().join("index") };
        let look = || {
            copy.private_git().args(["read-tree", "--reset", &base.to_string()]).run()?;
            let mut paths = copy.unrecorded(left_out)?;
            paths.retain(|path| {
                !root.join(path).symlink_metadata().is_ok_and(|it| it.len() > max_bytes)
            });
            copy.record(&paths)
        };
        let _ = copy_index(&records.join("index"), &copy.index);
        match look() {
            // Git prunes what only a private index refers to.
            Err(error) if error.is_missing_object() => {
                files::remove(&copy.index)?;
                look()
            }
            tree => tree,
        }
    }

    /// The tree that `git add --all` would stage, less new files that match a pattern in `left_out`.
    pub fn snapshot(&self, left_out: &[String]) -> Result<Oid> {
        self.snapshot_with(left_out, |paths| self.record(paths))
    }

    /// A [`Self::snapshot`], and what is [`Self::untracked`] after it.
    pub fn snapshot_and_rest(
        &self,
        left_out: &[String],
        kept: &[String],
    ) -> Result<(Oid, Vec<String>)> {
        self.snapshot_with(left_out, |paths| {
            let (tree, mut rest) = thread::scope(|scope| {
                let rest = scope.spawn(|| self.untracked(kept));
                Result::Ok((self.record(paths)?, rest.join().expect("a listing does not panic")?))
            })?;
            // The listing may have read the index before these were in it.
            let recorded: HashSet<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            rest.retain(|path| path.ends_with('/') || !recorded.contains(path.as_str()));
            Ok((tree, rest))
        })
    }

    fn snapshot_with<T>(
        &self,
        left_out: &[String],
        record: impl Fn(&[OsString]) -> Result<T>,
    ) -> Result<T> {
        let snapshot = || record(&self.paths_to_record(left_out)?);
        match snapshot() {
            // Git does not know of the private index, so it prunes what only that refers to.
            Err(error) if error.is_missing_object() => {
                self.private_git().args(["read-tree", "HEAD"]).write()?;
                snapshot()
            }
            snapshot => snapshot,
        }
    }

    fn paths_to_record(&self, left_out: &[String]) -> Result<Vec<OsString>> {
        self.repair()?;
        if self.repository.objects()?.ignores_case() {
            self.follow_changes_of_case()?;
        }
        let mut paths = self.unrecorded(left_out)?;
        // A scaffolding tool's `git init` would turn its whole folder into a dangling submodule.
        while !self.is_checkout() && self.dissolve_repositories(&paths)? {
            paths = self.unrecorded(left_out)?;
        }
        Ok(paths)
    }

    /// Brings the private index up to date at these paths, and gives its tree.
    fn record(&self, paths: &[OsString]) -> Result<Oid> {
        // Removals first, so that a file can take the place of a folder.
        let paths = paths.iter().filter(|path| !path.to_string_lossy().ends_with('/'));
        let inside = files::Inside(self.root());
        let (gone, present): (Vec<_>, Vec<_>) = paths.partition(|path| {
            let full = self.root().join(path);
            let is_plain_folder =
                !full.is_symlink() && full.is_dir() && !full.join(".git").exists();
            is_plain_folder || inside.obstacle(&path.to_string_lossy()).is_ok_and(|it| it.is_some())
        });
        for (paths, how) in [(gone, "--force-remove"), (present, "--remove")] {
            for batch in batches(&paths) {
                let command = self.private_git().args(["update-index", "--add", "--replace"]);
                command.args([how, "--"]).args(batch).write()?;
            }
        }
        self.private_git().arg("write-tree").run()?.oid()
    }

    fn follow_changes_of_case(&self) -> Result<()> {
        let (tracked, staged) =
            (self.tracked()?, self.git().args(["ls-files", "-z"]).run()?.paths());
        let mut renames =
            letter_case::renamed(&tracked, &letter_case::listed(self.root(), &tracked));
        renames.extend(letter_case::renamed(&tracked, &staged));
        let (old, new): (Vec<_>, Vec<_>) = renames.into_iter().unzip();
        for (paths, how) in [(old, "--force-remove"), (new, "--remove")] {
            for batch in batches(&paths) {
                let command = self.private_git().config("core.ignoreCase=false");
                command.args(["update-index", "--add", how, "--"]).args(batch).write()?;
            }
        }
        Ok(())
    }

    fn unrecorded(&self, left_out: &[String]) -> Result<Vec<OsString>> {
        let modified = self.private_git().args(["ls-files", "-z", "--modified"]);
        let mut new = self.private_git().args(["ls-files", "-z", "--others", "--exclude-standard"]);
        // Only a pattern on the command line outranks every `.gitignore`, but not all may fit there.
        let on_command_line = batches(left_out).next().unwrap_or_default();
        if let rest @ [_, ..] = &left_out[on_command_line.len()..] {
            let patterns = self.index.with_file_name("left-out");
            fs::write(&patterns, rest.join("\n"))?;
            new = new.arg("--exclude-from").arg(patterns);
        }
        // Each walks the whole tree.
        let listings = modified.run_beside(new.args(excluding(on_command_line)))?;
        Ok(listings.iter().flat_map(|listing| listing.records().map(os_string)).collect())
    }

    fn dissolve_repositories(&self, paths: &[OsString]) -> Result<bool> {
        let nested = paths.iter().filter(|path| path.to_string_lossy().ends_with('/'));
        let nested: Vec<_> = nested.map(|path| self.root().join(path).join(".git")).collect();
        let found = nested.iter().any(|dot_git| dot_git.exists());
        nested.iter().try_for_each(|dot_git| files::remove(dot_git))?;
        Ok(found)
    }
}

fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
