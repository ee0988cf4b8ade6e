//! A work tree that is snapshotted and restored through a private index.
//!
//! The agent has the ordinary index to itself. Nothing that it stages, hides or commits there
//! changes what a snapshot sees.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;

use git2::Oid;

use super::command::{Git, batches};
use super::error::{Error, Result};
use super::ref_files::RefFiles;
use super::{Head, Location, Repository, letter_case, private_common};
use crate::files;

#[derive(Debug, Clone)]
pub struct Worktree {
    /// Taken on trust from our own records, since an agent can rewrite the `.git` file.
    pub location: Location,
    repository: Repository,
    index: PathBuf,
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
    fn git(&self) -> Git {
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

    fn private_git(&self) -> Git {
        let git = self.git().env("GIT_INDEX_FILE", &self.index);
        if self.is_checkout() { git } else { git.config("core.sparseCheckout=false") }
    }

    fn is_checkout(&self) -> bool {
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
        // libgit2 saves a process, but cannot read every index, such as a sparse one.
        (self.repository.objects()?.tree_of_index(&self.index))
            .or_else(|_| self.private_git().arg("write-tree").run()?.oid())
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

    /// The tree that a hook left: what it staged, and its other edits to tracked files.
    pub fn staged_tree(&self) -> Result<Oid> {
        self.repair()?;
        self.git().args(["add", "--update"]).write()?;
        self.git().arg("write-tree").run()?.oid()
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
        let listings = Git::run_together(vec![modified, new.args(excluding(on_command_line))])?;
        Ok(listings.iter().flat_map(|listing| listing.records().map(os_string)).collect())
    }

    fn dissolve_repositories(&self, paths: &[OsString]) -> Result<bool> {
        let nested = paths.iter().filter(|path| path.to_string_lossy().ends_with('/'));
        let nested: Vec<_> = nested.map(|path| self.root().join(path).join(".git")).collect();
        let found = nested.iter().any(|dot_git| dot_git.exists());
        nested.iter().try_for_each(|dot_git| files::remove(dot_git))?;
        Ok(found)
    }

    /// Undoes what an agent may have done to the worktree's own git data.
    fn repair(&self) -> Result<()> {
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

fn excluding(patterns: &[String]) -> impl Iterator<Item = String> {
    patterns.iter().map(|pattern| format!("--exclude={pattern}"))
}

/// Git trusts an entry's recorded times only if they are older than the index, so keep its age.
fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    let draft = to.with_extension("ralph-loop");
    files::remove(&draft)?;
    fs::copy(from, &draft)?;
    File::options().write(true).open(&draft)?.set_modified(fs::metadata(from)?.modified()?)?;
    fs::rename(draft, to)
}

fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
