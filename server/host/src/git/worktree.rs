//! A work tree that is snapshotted and restored through a private index.
//!
//! The agent has the ordinary index to itself. Nothing that it stages, hides or commits there
//! changes what a snapshot sees.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use git2::Oid;

use super::command::{Git, batches};
use super::error::{Error, Result};
use super::ref_files::RefFiles;
use super::{Head, Location, Repository, private_common};
use crate::files;

#[derive(Debug, Clone)]
pub struct Worktree {
    /// Taken on trust from our own records, since an agent can rewrite the `.git` file.
    pub location: Location,
    pub(super) repository: Repository,
    pub(super) index: PathBuf,
}

impl Worktree {
    /// Opens the loop's worktree at `root`, or makes it anew if it is missing or damaged.
    ///
    /// `records` is a folder for the private index. The caller must have both to itself.
    pub fn open(repository: &Repository, root: &Path, records: &Path, at: Oid) -> Result<Self> {
        let note = records.join("git-dir");
        let known = fs::read_to_string(&note).map(PathBuf::from).ok();
        let git_dir = match known.filter(|git_dir| is_git_dir_of(git_dir, root)) {
            Some(git_dir) => git_dir,
            None => {
                files::remove(records)?;
                Self::remove(repository, root)?;
                files::create_private_dir(records)?;
                let git_dir = create(repository, root, at)?;
                files::write_private(&note, git_dir.to_string_lossy().as_bytes())?;
                git_dir
            }
        };
        let common_dir = repository.location.common_dir.clone();
        let worktree = Self {
            location: Location { root: root.to_owned(), git_dir, common_dir },
            repository: repository.clone(),
            index: records.join("index"),
        };
        worktree.remove_stale_locks()?;
        Ok(worktree)
    }

    /// Where the worktree that `records` are about lies, if it is there.
    pub fn recorded_root(records: &Path) -> Option<PathBuf> {
        let git_dir = fs::read_to_string(records.join("git-dir")).ok()?;
        registered_root(Path::new(&git_dir)).filter(|root| root.is_dir())
    }

    /// Brings the worktree that `records` are about to `root`, if the repository has been moved
    /// since it was made. Says whether it has. A copy of a repository leaves it to the original.
    pub fn follow_repository(repository: &Repository, root: &Path, records: &Path) -> Result<bool> {
        let note = records.join("git-dir");
        let Ok(old) = fs::read_to_string(&note).map(PathBuf::from) else { return Ok(false) };
        let registry = repository.location.common_dir.join("worktrees");
        let git_dir = registry.join(old.file_name().unwrap_or_default());
        let old_root = registered_root(&git_dir).filter(|it| it.is_dir() && it != root);
        let Some(old_root) = old_root else { return Ok(false) };
        if old.exists() {
            return Ok(false);
        }
        files::remove(root)?;
        fs::create_dir_all(root.parent().unwrap_or(root))?;
        fs::rename(old_root, root)?;
        fs::write(git_dir.join("gitdir"), format!("{}\n", root.join(".git").display()))?;
        files::write_private(&note, git_dir.to_string_lossy().as_bytes())?;
        Ok(true)
    }

    /// The user's own checkout, starting from its index.
    pub fn in_place(repository: &Repository, records: &Path) -> Result<Self> {
        files::create_private_dir(records)?;
        let (location, index) = (repository.location.clone(), records.join("index"));
        files::remove(&records.join("index.lock"))?;
        Ok(Self { location, repository: repository.clone(), index })
    }

    /// The worktree that `records` are about, as it is. Unlike [`Self::open`], this deletes nothing.
    pub fn existing(repository: &Repository, root: &Path, records: &Path) -> Option<Self> {
        let git_dir = PathBuf::from(fs::read_to_string(records.join("git-dir")).ok()?);
        if !is_git_dir_of(&git_dir, root) {
            return None;
        }
        let common_dir = repository.location.common_dir.clone();
        Some(Self {
            location: Location { root: root.to_owned(), git_dir, common_dir },
            repository: repository.clone(),
            index: records.join("index"),
        })
    }

    /// Deletes the worktree at `root`, and git's record of it.
    pub fn remove(repository: &Repository, root: &Path) -> Result<()> {
        files::remove(root)?;
        let registry = repository.location.common_dir.join("worktrees");
        for entry in fs::read_dir(registry).into_iter().flatten().flatten() {
            if registered_root(&entry.path()).is_some_and(|registered| registered == root) {
                files::remove(&entry.path())?;
            }
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.location.root
    }

    /// Git on the ordinary index. No hook runs, since an agent may have written it.
    pub(super) fn git(&self) -> Git {
        (Git::new(self.root(), self.repository.lock()))
            .env("GIT_DIR", &self.location.git_dir)
            .env("GIT_COMMON_DIR", &self.location.common_dir)
            .env("GIT_WORK_TREE", self.root())
            .without_hooks(&self.location.git_dir)
            .config("core.fsmonitor=false")
            .config("core.splitIndex=false")
            .config("core.ignoreStat=false")
            .config("submodule.recurse=false")
    }

    pub(super) fn private_git(&self) -> Git {
        let git = self.git().env("GIT_INDEX_FILE", &self.index);
        if self.is_checkout() { git } else { git.config("core.sparseCheckout=false") }
    }

    pub(super) fn is_checkout(&self) -> bool {
        self.location == self.repository.location
    }

    /// Makes the files those of `tree`, and deletes untracked ones unless git ignores them or they
    /// match a pattern in `kept`. Not for the user's checkout.
    pub fn restore(&self, tree: Oid, kept: &[String]) -> Result<()> {
        assert!(!self.is_checkout(), "the user's checkout is never reset");
        self.repair()?;
        let restore = || {
            self.private_git().args(["read-tree", "--reset", "-u", &tree.to_string()]).write()?;
            self.private_git().args(["clean", "-ffdq"]).args(excluding(kept)).write()
        };
        match restore() {
            Err(_) if files::open_folders(self.root()) => restore(),
            restored => restored,
        }
    }

    /// Moves the files from the last snapshot to `tree`. Refuses if one changed since.
    pub fn roll(&self, snapshot: Oid, tree: Oid) -> Result<()> {
        let command = self.private_git().args(["read-tree", "-m", "-u"]);
        command.args([snapshot.to_string(), tree.to_string()]).write()
    }

    /// The same for files that no snapshot has recorded. Only those that differ between the trees are touched.
    pub fn roll_unrecorded(&self, from: Oid, to: Oid) -> Result<()> {
        self.track(from)?;
        self.private_git().args(["update-index", "-q", "--refresh"]).write()?;
        self.roll(from, to)
    }

    /// Makes the private index that of `tree`, without touching a file.
    pub fn track(&self, tree: Oid) -> Result<()> {
        if self.is_checkout() {
            copy_index(&self.location.git_dir.join("index"), &self.index)?;
        }
        self.private_git().args(["read-tree", "--reset", &tree.to_string()]).write()
    }

    /// Makes the ordinary index a copy of the private one, for agents and hooks to see.
    pub fn publish_index(&self) -> Result<()> {
        Ok(copy_index(&self.index, &self.location.git_dir.join("index"))?)
    }

    /// Stages these files in the ordinary index.
    pub fn stage_files(&self, paths: &[&str]) -> Result<()> {
        let stage = |batch| {
            self.git().args(["update-index", "--add", "--remove", "--"]).args(batch).write()
        };
        batches(paths).try_for_each(stage)
    }

    /// The files in the ordinary index that match one of these ignore patterns.
    pub fn staged_matching(&self, patterns: &[String]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for batch in batches(patterns) {
            let command = self.git().args(["ls-files", "-z", "--cached", "--ignored"]);
            paths.extend(command.args(excluding(batch)).run()?.paths());
        }
        Ok(paths)
    }

    /// Detaches `HEAD` at `commit`, without touching a file.
    pub fn detach(&self, commit: Oid) -> Result<()> {
        if let Some(files) = RefFiles::of(&self.location).filter(|_| !self.is_checkout()) {
            return Ok(files.detach_head(commit)?);
        }
        self.git().args(["update-ref", "--no-deref", "HEAD", &commit.to_string()]).write()
    }

    /// Puts `HEAD` on a branch, without touching a file.
    pub fn attach(&self, branch: &str) -> Result<()> {
        self.git().args(["symbolic-ref", "HEAD", &super::branch_ref(branch)]).write()
    }

    /// Where `HEAD` is, unless it is on a branch that has no commit.
    pub fn head(&self) -> Result<Option<(Oid, Head)>> {
        super::refs::head_of(&self.location, self.git())
    }

    /// The ignored files and folders. A folder ends in `/`.
    pub fn ignored(&self, kept: &[String]) -> Result<Vec<String>> {
        let command = self.private_git().args(["ls-files", "-z", "--others", "--ignored"]);
        let listing = command.args(["--exclude-standard", "--directory"]).args(excluding(kept));
        Ok(listing.run()?.matches())
    }

    /// The files that the private index has.
    pub fn tracked(&self) -> Result<Vec<String>> {
        Ok(self.private_git().args(["ls-files", "-z"]).run()?.paths())
    }

    /// The other files, ignored or not, less those that match a pattern in `kept`.
    pub fn untracked(&self, kept: &[String]) -> Result<Vec<String>> {
        let command = self.private_git().args(["ls-files", "-z", "--others"]);
        Ok(command.args(excluding(kept)).run()?.paths())
    }

    /// The files that the private index lacks, and that the project's own rules do not ignore.
    pub fn untracked_unignored(&self) -> Result<Vec<String>> {
        let command = self.private_git().args(["ls-files", "-z", "--others", "--exclude-standard"]);
        Ok(command.run()?.paths())
    }

    /// An ignore pattern that matches `path` and nothing else.
    pub fn pattern_for(path: &str) -> String {
        let mut pattern = String::from("/");
        for character in path.chars() {
            if matches!(character, '\\' | '*' | '?' | '[' | ' ') {
                pattern.push('\\');
            }
            pattern.push(character);
        }
        pattern
    }

    /// The tree that a hook left: what it staged, and its other edits to tracked files.
    pub fn staged_tree(&self) -> Result<Oid> {
        self.repair()?;
        self.git().args(["add", "--update"]).write()?;
        self.git().arg("write-tree").run()?.oid()
    }

    /// Undoes what an agent may have done to the worktree's own git data.
    pub(super) fn repair(&self) -> Result<()> {
        if self.is_checkout() {
            return Ok(());
        }
        let git_dir = &self.location.git_dir;
        fs::create_dir_all(self.root())?;
        for (folder, file, content) in [
            (self.root(), ".git", format!("gitdir: {}\n", git_dir.display())),
            (git_dir, "commondir", private_common::renew(git_dir, &self.location.common_dir)?),
        ] {
            if files::Inside(folder).read(file, 4096)?.as_deref() != Some(content.as_bytes()) {
                files::Inside(folder).set(file, Some(content.as_bytes()))?;
            }
        }
        // Its filter looks for the key in the worktree's own git folder.
        let keys = self.repository.location.git_dir.join("git-crypt");
        if keys.is_dir() {
            files::Inside(git_dir).copy(&keys, "git-crypt")?;
        } else {
            files::remove(&git_dir.join("git-crypt"))?;
        }
        let leftovers = ["config.worktree", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
        for leftover in leftovers.into_iter().chain(["rebase-merge", "rebase-apply", "sequencer"]) {
            files::remove(&git_dir.join(leftover))?;
        }
        self.remove_stale_locks()
    }

    fn remove_stale_locks(&self) -> Result<()> {
        files::remove(&self.index.with_extension("lock"))?;
        files::remove(&self.location.git_dir.join("index.lock"))?;
        Ok(files::remove(&self.location.git_dir.join("HEAD.lock"))?)
    }
}

fn create(repository: &Repository, root: &Path, at: Oid) -> Result<PathBuf> {
    (repository.git().without_hooks(&repository.location.git_dir))
        .args(["worktree", "add", "--quiet", "--detach", "--no-checkout"])
        .arg(root)
        .arg(at.to_string())
        .write()?;
    let missing = || Error::Failed { command: "worktree".into(), message: "none was made".into() };
    Ok(Location::at(root).ok_or_else(missing)?.git_dir)
}

fn is_git_dir_of(git_dir: &Path, root: &Path) -> bool {
    root.is_dir()
        && git_dir.join("HEAD").is_file()
        && registered_root(git_dir).is_some_and(|registered| registered == root)
}

fn registered_root(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = git_dir.join(fs::read_to_string(git_dir.join("gitdir")).ok()?.trim());
    let root = dot_git.parent()?;
    Some(dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned()))
}

pub(super) fn excluding(patterns: &[String]) -> impl Iterator<Item = String> {
    patterns.iter().map(|pattern| format!("--exclude={pattern}"))
}

/// Git trusts an entry's recorded times only if they are older than the index, so keep its age.
pub(super) fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    let draft = to.with_extension("ralph-loop");
    files::remove(&draft)?;
    fs::copy(from, &draft)?;
    File::options().write(true).open(&draft)?.set_modified(fs::metadata(from)?.modified()?)?;
    fs::rename(draft, to)
}
