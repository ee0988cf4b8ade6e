//! Finding a repository, and what holds for the whole of it.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::Oid;

use super::Objects;
use super::command::{Git, Output};
use super::error::Result;
use super::plain_objects::PlainObjects;
use super::recent_blobs::RecentBlobs;
use crate::lock::Lock;
use crate::shared::Shared;

/// The first with `git hook run`.
const OLDEST_GIT: [u32; 2] = [2, 36];

/// Tells a git hook which repository is locked for as long as the hook runs.
pub const LOCKED_REPOSITORY: &str = "RALPH_LOOP_LOCKED";

/// Where a checkout keeps its git data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub root: PathBuf,
    /// Differs from `common_dir` in a linked worktree.
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Location {
    /// The checkout that holds `folder`. Reads files only, so it is safe in an untrusted project.
    pub fn find(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    pub(super) fn at(root: &Path) -> Option<Self> {
        let follow = |from: &Path, link: &str| dunce::canonicalize(from.join(link.trim())).ok();
        let dot_git = root.join(".git");
        let git_dir = match fs::read_to_string(&dot_git) {
            Ok(link) => follow(root, link.strip_prefix("gitdir:")?)?,
            Err(_) => dunce::canonicalize(dot_git).ok()?,
        };
        let common_dir = match fs::read_to_string(git_dir.join("commondir")) {
            Ok(link) => follow(&git_dir, &link)?,
            Err(_) => git_dir.clone(),
        };
        git_dir.join("HEAD").exists().then(|| Self { root: root.to_owned(), git_dir, common_dir })
    }
}

/// The user's repository, seen from their checkout.
#[derive(Debug, Clone)]
pub struct Repository {
    pub location: Location,
    lock: Option<Lock>,
    runs_hooks: bool,
    plain_objects: Arc<Shared<Option<PlainObjects>>>,
    recent_blobs: RecentBlobs,
}

impl Repository {
    pub fn new(location: Location) -> Self {
        Self {
            location,
            lock: None,
            runs_hooks: true,
            plain_objects: Arc::default(),
            recent_blobs: RecentBlobs::default(),
        }
    }

    /// Runs `git init`.
    pub fn create(root: &Path) -> Result<()> {
        Git::new(root, None).args(["init", "--quiet"]).write()
    }

    /// Makes a repository on which the user's own git configuration has no hold: it has its own
    /// committer, and no hooks, signing, filters or ignore rules.
    pub fn create_insulated(root: &Path, name: &str, email: &str) -> Result<Self> {
        (Git::new(root, None).config("init.defaultRefFormat=files"))
            .args(["init", "--quiet", "--template=", "--object-format=sha1"])
            .arg("--initial-branch=main")
            .write()?;
        for (key, value) in [
            ("user.name", name),
            ("user.email", email),
            ("commit.gpgSign", "false"),
            ("core.autocrlf", "false"),
            ("core.fsmonitor", "false"),
            ("core.hooksPath", "/dev/null"),
            ("core.excludesFile", "/dev/null"),
            ("core.attributesFile", "/dev/null"),
        ] {
            Git::new(root, None).args(["config", "--local", key, value]).write()?;
        }
        let location = Location::at(root).ok_or(std::io::Error::from(std::io::ErrorKind::NotFound));
        Ok(Self::new(location?))
    }

    /// A handle whose git processes share `lock`, so that it stays taken until they have finished.
    pub fn holding(&self, lock: Lock) -> Self {
        Self { lock: Some(lock), ..self.clone() }
    }

    /// A handle for a sandboxed run. A hook, or what it reads, may be the agent's landed work.
    pub fn without_hooks(self) -> Self {
        Self { runs_hooks: false, ..self }
    }

    pub fn root(&self) -> &Path {
        &self.location.root
    }

    pub fn objects(&self) -> Result<Objects> {
        Objects::open(&self.location.common_dir, self.recent_blobs.clone())
    }

    pub(super) fn lock(&self) -> Option<&Lock> {
        self.lock.as_ref()
    }

    pub(super) fn git(&self) -> Git {
        let mut git = Git::new(self.root(), self.lock());
        if self.lock.is_some() {
            git = git.env(LOCKED_REPOSITORY, &self.location.common_dir);
        }
        if self.runs_hooks { git } else { git.without_hooks(&self.location.git_dir) }
    }

    /// Fails if git is missing or will not work here, and otherwise gives its version.
    pub fn version(&self) -> Result<String> {
        let version = self.git().arg("version").run()?.text();
        let numbers = version.split([' ', '.']).filter_map(|part| part.parse::<u32>().ok());
        if numbers.lt(OLDEST_GIT) {
            return Err(super::Error::TooOld(version));
        }
        if self.git().args(["rev-parse", "--show-object-format"]).run()?.text() == "sha256" {
            return Err(super::Error::Sha256);
        }
        Ok(version)
    }

    pub fn config(&self, key: &str) -> Result<Option<String>> {
        Ok(self.git().args(["config", "--get", key]).ask()?.as_ref().map(Output::text))
    }

    /// The events, such as `pre-commit`, for which the configuration names a hook.
    pub fn configured_hooks(&self) -> Result<Vec<String>> {
        let found =
            self.git().args(["config", "-z", "--get-regexp", r"^hook\..*\.event$"]).ask()?;
        let settings = found.iter().flat_map(Output::paths);
        Ok(settings.filter_map(|it| Some(it.split_once('\n')?.1.to_owned())).collect())
    }

    pub fn signs_commits(&self) -> Result<bool> {
        let setting = self.git().args(["config", "--type=bool", "commit.gpgSign"]).ask()?;
        Ok(setting.is_some_and(|value| value.text() == "true"))
    }

    /// Whether git knows who is committing.
    pub fn has_identity(&self) -> Result<bool> {
        knows_identity(|| self.git())
    }

    /// Sets who commits in this repository, and in no other.
    pub fn set_identity(&self, name: &str, email: &str) -> Result<()> {
        self.git().args(["config", "--local", "--", "user.name", name]).write()?;
        self.git().args(["config", "--local", "--", "user.email", email]).write()
    }

    /// Like [`Self::has_identity`], for a folder that need not be in a repository yet.
    pub fn has_identity_in(folder: &Path) -> Result<bool> {
        knows_identity(|| Git::new(folder, None))
    }

    /// The hooks folder. It is relative if each work tree has its own, as with husky.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let setting = self.git().args(["config", "--type=path", "core.hooksPath"]).ask()?;
        Ok(setting.map_or_else(|| self.location.common_dir.join("hooks"), |dir| dir.text().into()))
    }

    /// Stores `content` as `git add` would if it were the file `path`, filters included.
    pub fn store_file(&self, path: &str, content: &[u8]) -> Result<Oid> {
        let copy = temporary(content)?;
        let command = self.git().args(["hash-object", "-w"]).arg(format!("--path={path}"));
        command.arg("--").arg(copy.path()).run()?.oid()
    }

    /// `tree` with these files [stored](Self::store_file) in it, less those that have no content.
    pub fn with_files(
        &self,
        objects: &Objects,
        tree: Oid,
        files: &[(String, Option<Vec<u8>>)],
    ) -> Result<Oid> {
        let store = |path, content| {
            if self.ask_plain_objects(|it| it.is_plain_file(self.git(), path, content))? {
                return objects.write_blob(content);
            }
            self.store_file(path, content)
        };
        let mut edits = Vec::new();
        for (path, content) in files {
            let blob = content.as_deref().map(|content| store(path, content)).transpose()?;
            edits.push(objects.file_edit(tree, path, blob)?);
        }
        objects.edit_tree(tree, &edits)
    }

    fn ask_plain_objects<T>(&self, ask: impl FnOnce(&mut PlainObjects) -> Result<T>) -> Result<T> {
        let mut kept = self.plain_objects.get();
        let Location { root, git_dir, common_dir } = &self.location;
        // The configuration can depend on the branch.
        let others = [git_dir.join("HEAD"), common_dir.join("info").join("attributes")];
        let current = kept.take().filter(PlainObjects::is_current);
        ask(kept.insert(current.map_or_else(|| PlainObjects::ask(self.git(), root, others), Ok)?))
    }

    /// A file of a commit or a tree as checking it out would write it, filters included. The files
    /// of a [`plan_folder`](crate::plan_folder) come as they are stored, since each would take a process.
    pub fn load_file(&self, tree: Oid, path: &str) -> Result<Option<Vec<u8>>> {
        if crate::plan_folder::named_by(path).is_some() {
            return self.objects()?.read(tree, path, usize::MAX);
        }
        let command = self.git().args(["cat-file", "--filters"]).arg(format!("{tree}:{path}"));
        Ok(command.ask()?.map(|output| output.0))
    }

    /// Makes a commit in the user's name, without moving any ref.
    pub fn commit(&self, tree: Oid, parent: Oid, message: &str, sign: bool) -> Result<Oid> {
        let person = |variable| self.ask_plain_objects(|it| it.signature(self.git(), variable));
        if !sign
            && let Some(author) = person("GIT_AUTHOR_IDENT")?
            && let Some(committer) = person("GIT_COMMITTER_IDENT")?
        {
            return self.objects()?.write_commit([&author, &committer], tree, parent, message);
        }
        let file = temporary(message.as_bytes())?;
        (self.git().arg("commit-tree").args(sign.then_some("-S")))
            .args(["-p", &parent.to_string(), "-F"])
            .arg(file.path())
            .arg(tree.to_string())
            .run()?
            .oid()
    }

    /// Those of `paths` that git ignores.
    pub fn ignored(&self, paths: &[String]) -> Result<Vec<String>> {
        let mut ignored = Vec::new();
        for path in paths {
            let command = self.git().args(["check-ignore", "--quiet", "--"]);
            ignored.extend(command.arg(format!("./{path}")).ask()?.map(|_| path.clone()));
        }
        Ok(ignored)
    }

    /// The arguments of a `git push` of `branch` and `tags` that never forces.
    pub fn push_arguments(&self, branch: &str, tags: &[String]) -> Result<Vec<OsString>> {
        let mut remote = None;
        for key in [
            &format!("branch.{branch}.pushRemote"),
            "remote.pushDefault",
            &format!("branch.{branch}.remote"),
        ] {
            remote = remote.or(self.config(key)?.filter(|remote| remote != "."));
        }
        let refs = tags.iter().map(|tag| format!("refs/tags/{tag}"));
        let refs = std::iter::once(super::branch_ref(branch)).chain(refs);
        let head = ["push", "--atomic", "--", remote.as_deref().unwrap_or("origin")];
        let specs = refs.map(|name| format!("{name}:{name}").into());
        Ok(head.into_iter().map(OsString::from).chain(specs).collect())
    }
}

/// Whether git would run the hook at `path`.
pub fn is_runnable_hook(path: &Path) -> bool {
    fs::metadata(path)
        .is_ok_and(|it| crate::files::is_executable(&it) || (cfg!(windows) && it.is_file()))
}

fn knows_identity(git: impl Fn() -> Git) -> Result<bool> {
    let knows = |who| git().args(["var", who]).ask();
    Ok(knows("GIT_AUTHOR_IDENT")?.is_some() && knows("GIT_COMMITTER_IDENT")?.is_some())
}

fn temporary(content: &[u8]) -> Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(content)?;
    Ok(file)
}

pub fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
