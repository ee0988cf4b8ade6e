//! Blobs, trees and commits.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Once;

use git2::{ConfigLevel, ErrorCode, FileMode, Oid, Signature};

use super::error::Result;
use super::recent_blobs::RecentBlobs;
use crate::plan_folder;

/// A repository's object database.
pub struct Objects(pub(super) git2::Repository, RecentBlobs);

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parent: Option<Oid>,
    pub message: String,
    pub committer: String,
    /// In seconds since 1970.
    pub time: i64,
}

/// Sets a path to a blob with a mode, or removes it.
pub type TreeEdit = (String, Option<(Oid, i32)>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merge {
    Clean(Oid),
    Conflict(Vec<String>),
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    pub fn has_trailer(&self, key: &str, value: &str) -> bool {
        let trailers = git2::message_trailers_strs(&self.message);
        trailers.is_ok_and(|trailers| trailers.iter().any(|it| it == (key, value)))
    }

    pub fn trailer(&self, key: &str) -> Option<String> {
        let trailers = git2::message_trailers_strs(&self.message).ok()?;
        trailers.iter().find(|(name, _)| *name == key).map(|(_, value)| value.to_owned())
    }
}

impl Objects {
    pub(super) fn open(common_dir: &Path, recent: RecentBlobs) -> Result<Self> {
        configure_libgit2();
        match git2::Repository::open_bare(common_dir) {
            Err(error) if error.message().contains("sha256") => Err(super::Error::Sha256),
            opened => Ok(Self(opened?, recent)),
        }
    }

    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let commit = self.0.find_commit(id)?;
        Ok(Commit {
            id,
            tree: commit.tree_id(),
            parent: commit.parent_ids().next(),
            message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
            committer: String::from_utf8_lossy(commit.committer().name_bytes()).into_owned(),
            time: commit.time().seconds(),
        })
    }

    /// `tip` and its first parents, newest first, as far as the repository has them.
    pub fn history(&self, tip: Oid) -> impl Iterator<Item = Commit> {
        std::iter::successors(self.commit(tip).ok(), |commit| self.commit(commit.parent?).ok())
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: Oid, commit: Oid) -> bool {
        tip == commit || self.0.graph_descendant_of(tip, commit).unwrap_or(false)
    }

    /// The commits that `tip` has and `other` lacks, oldest first. Of very many, only the newest.
    pub fn commits_beyond(&self, other: Option<Oid>, tip: Oid) -> Result<Vec<Oid>> {
        const MOST: usize = 20_000;
        let mut walk = self.0.revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
        walk.push(tip)?;
        other.into_iter().try_for_each(|other| walk.hide(other))?;
        let mut commits = walk.take(MOST).collect::<std::result::Result<Vec<_>, _>>()?;
        commits.reverse();
        Ok(commits)
    }

    /// Where a ref is, if that can be told without starting git.
    pub fn peek(&self, name: &str) -> Option<Oid> {
        self.0.refname_to_id(name).ok()
    }

    /// The refs below `prefix` that point at `target`, as far as that can be told without starting git.
    pub fn peek_names(&self, prefix: &str, target: Oid) -> Vec<String> {
        let refs = self.0.references_glob(&format!("{prefix}/*")).into_iter().flatten().flatten();
        let found = refs.filter(|it| it.target() == Some(target));
        found.map(|it| String::from_utf8_lossy(it.name_bytes()).into_owned()).collect()
    }

    pub(super) fn ignores_case(&self) -> bool {
        self.0.config().and_then(|config| config.get_bool("core.ignorecase")).unwrap_or(false)
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> Option<Oid> {
        self.0.merge_base(one, other).ok()
    }

    /// Like every function here that wants a tree, this also takes a commit.
    pub(super) fn tree(&self, id: Oid) -> Result<git2::Tree<'_>> {
        Ok(self.0.find_object(id, None)?.peel_to_tree()?)
    }

    /// The object and the mode at `path`.
    pub fn entry(&self, tree: Oid, path: &str) -> Result<Option<(Oid, i32)>> {
        match self.tree(tree)?.get_path(Path::new(path)) {
            Ok(entry) => Ok(Some((entry.id(), entry.filemode()))),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// The stored bytes of a file or a [`plan_folder`], unless it is absent or longer than `limit`.
    pub fn read(&self, tree: Oid, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        if plan_folder::named_by(path).is_some() {
            return Ok(self.read_folder(tree, path)?.filter(|packed| packed.len() <= limit));
        }
        let blob = self.blob(tree, path)?.filter(|(_, size)| *size <= limit);
        blob.map(|(id, _)| Ok(self.0.find_blob(id)?.content().to_vec())).transpose()
    }

    fn read_folder(&self, tree: Oid, folder: &str) -> Result<Option<Vec<u8>>> {
        let mut files = Vec::new();
        for (name, (id, mode)) in self.plan_files(tree, folder)? {
            let blob = self.0.find_blob(id)?;
            let content = if is_link(mode) { plan_folder::NOT_TEXT } else { blob.content() };
            files.push((name, content.to_vec()));
        }
        Ok(if files.is_empty() { None } else { Some(plan::folder::pack(files).into_bytes()) })
    }

    /// The blob and the mode of each file of a [`plan_folder`], by name.
    fn plan_files(&self, tree: Oid, folder: &str) -> Result<BTreeMap<String, (Oid, i32)>> {
        let folder = self.entry(tree, folder)?.and_then(|(id, _)| self.0.find_tree(id).ok());
        let entries = folder.iter().flat_map(|folder| folder.iter());
        let blobs = entries.filter(|entry| entry.kind() == Some(git2::ObjectType::Blob));
        let named = blobs.filter_map(|entry| {
            let name = String::from_utf8(entry.name_bytes().to_vec()).ok()?;
            Some((name, (entry.id(), entry.filemode())))
        });
        Ok(named.filter(|(name, _)| plan::folder::is_plan_file(name)).collect())
    }

    /// The paths of the files of a [`plan_folder`] that differ between two trees.
    pub fn changed_plan_files(&self, one: Oid, other: Oid, folder: &str) -> Result<Vec<String>> {
        if self.entry(one, folder)? == self.entry(other, folder)? {
            return Ok(Vec::new());
        }
        let (mut one, other) = (self.plan_files(one, folder)?, self.plan_files(other, folder)?);
        let changed = other.into_iter().filter(|(name, entry)| one.remove(name) != Some(*entry));
        let mut names: Vec<_> = changed.map(|(name, _)| name).collect();
        names.extend(one.into_keys());
        Ok(names.into_iter().map(|name| format!("{folder}{name}")).collect())
    }

    /// The path of each file.
    pub fn paths(&self, tree: Oid) -> Result<Vec<String>> {
        let mut index = git2::Index::new()?;
        index.read_tree(&self.tree(tree)?)?;
        Ok(index.iter().map(|entry| String::from_utf8_lossy(&entry.path).into_owned()).collect())
    }

    /// The names in a folder, which is empty for the root. One that is absent has none.
    pub fn names(&self, tree: Oid, folder: &str) -> Result<Vec<String>> {
        let id = match folder.trim_end_matches('/') {
            "" => Some(tree),
            folder => self.entry(tree, folder)?.map(|(id, _)| id),
        };
        let folder = id.and_then(|id| self.tree(id).ok());
        let entries = folder.iter().flat_map(|folder| folder.iter());
        Ok(entries.map(|it| String::from_utf8_lossy(it.name_bytes()).into_owned()).collect())
    }

    /// How many bytes a file has as it is stored, unless it is absent.
    pub fn size(&self, tree: Oid, path: &str) -> Result<Option<usize>> {
        Ok(self.blob(tree, path)?.map(|(_, size)| size))
    }

    fn blob(&self, tree: Oid, path: &str) -> Result<Option<(Oid, usize)>> {
        let Some((id, _)) = self.entry(tree, path)? else { return Ok(None) };
        Ok(match self.0.odb()?.read_header(id) {
            Ok((size, git2::ObjectType::Blob)) => Some((id, size)),
            _ => None,
        })
    }

    /// An edit that gives `path` this blob, keeping the mode that it has in `tree`.
    pub fn file_edit(&self, tree: Oid, path: &str, blob: Option<Oid>) -> Result<TreeEdit> {
        let executable = i32::from(FileMode::BlobExecutable);
        let is_executable = self.entry(tree, path)?.is_some_and(|(_, mode)| mode == executable);
        let mode = if is_executable { executable } else { FileMode::Blob.into() };
        Ok((path.to_owned(), blob.map(|blob| (blob, mode))))
    }

    /// `tree` with each of `paths` as it is in `source`. One may be a [`plan_folder`].
    pub fn take_paths<'a>(
        &self,
        tree: Oid,
        source: Oid,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Result<Oid> {
        let mut files = Vec::new();
        for path in paths {
            match plan_folder::named_by(path) {
                Some(_) => files.extend(self.changed_plan_files(tree, source, path)?),
                None => files.push(path.to_owned()),
            }
        }
        let edit = |path: String| Ok((path.clone(), self.entry(source, &path)?));
        self.edit_tree(tree, &files.into_iter().map(edit).collect::<Result<Vec<_>>>()?)
    }

    pub fn edit_tree(&self, tree: Oid, edits: &[TreeEdit]) -> Result<Oid> {
        let edits: Vec<_> = edits.iter().map(|(path, entry)| (path.as_str(), *entry)).collect();
        Ok(self.edited(Some(&self.tree(tree)?), &edits)?.write()?)
    }

    /// git2's `TreeUpdateBuilder` cannot put a file where a folder was, or the reverse.
    fn edited(
        &self,
        tree: Option<&git2::Tree>,
        edits: &[(&str, Option<(Oid, i32)>)],
    ) -> Result<git2::TreeBuilder<'_>> {
        let mut builder = self.0.treebuilder(tree)?;
        let mut folders = BTreeMap::<&str, Vec<_>>::new();
        for (path, entry) in edits {
            match (path.split_once('/'), entry) {
                (Some((folder, rest)), _) => {
                    folders.entry(folder).or_default().push((rest, *entry))
                }
                (None, Some((id, mode))) => drop(builder.insert(*path, *id, *mode)?),
                (None, None) if builder.get(*path)?.is_some() => builder.remove(*path)?,
                (None, None) => {}
            }
        }
        for (name, edits) in folders {
            let old = builder.get(name)?.and_then(|entry| self.0.find_tree(entry.id()).ok());
            let new = self.edited(old.as_ref(), &edits)?;
            if !new.is_empty() {
                builder.insert(name, new.write()?, FileMode::Tree.into())?;
            } else if old.is_some() {
                builder.remove(name)?;
            }
        }
        Ok(builder)
    }

    /// A tree of these files, stored as they are.
    pub fn write_tree(&self, files: &[(String, &[u8])]) -> Result<Oid> {
        let mut edits = Vec::new();
        for (path, content) in files {
            edits.push((path.as_str(), Some((self.write_blob(content)?, FileMode::Blob.into()))));
        }
        Ok(self.edited(None, &edits)?.write()?)
    }

    /// Unlike `git2::Repository::blob`, this writes no file for content that is there already.
    pub(super) fn write_blob(&self, content: &[u8]) -> Result<Oid> {
        let (database, recent) = (self.0.odb()?, &self.1);
        if let Some(id) = recent.id_of(content).filter(|id| database.exists(*id)) {
            return Ok(id);
        }
        let id = database.write(git2::ObjectType::Blob, content)?;
        recent.add(id, content);
        Ok(id)
    }

    /// An unsigned commit for the tool's own records, which never reaches a branch.
    pub fn write_record(&self, tree: Oid, parent: Oid, message: &str) -> Result<Oid> {
        let author = Signature::now("ralph-loop", "ralph-loop@localhost")?;
        self.write_commit([&author, &author], tree, parent, message)
    }

    pub(super) fn write_commit(
        &self,
        [author, committer]: [&Signature; 2],
        tree: Oid,
        parent: Oid,
        message: &str,
    ) -> Result<Oid> {
        let (tree, parent) = (self.tree(tree)?, self.0.find_commit(parent)?);
        Ok(self.0.commit(None, author, committer, &message.replace('\0', ""), &tree, &[&parent])?)
    }

    /// Applies the change from `from` to `to` on top of `onto`.
    pub fn replay(&self, (from, to): (Oid, Oid), onto: Oid) -> Result<Merge> {
        let (from, to, onto) = (self.tree(from)?, self.tree(to)?, self.tree(onto)?);
        if from.id() == onto.id() {
            return Ok(Merge::Clean(to.id()));
        }
        let mut index = self.0.merge_trees(&from, &onto, &to, None)?;
        if !index.has_conflicts() {
            return Ok(Merge::Clean(index.write_tree_to(&self.0)?));
        }
        let paths = (index.conflicts()?.flatten())
            .filter_map(|conflict| conflict.our.or(conflict.their).or(conflict.ancestor))
            .map(|entry| String::from_utf8_lossy(&entry.path).into_owned());
        Ok(Merge::Conflict(paths.collect()))
    }
}

/// Merges two edits of a text. Where they collide, both stay: ours, then theirs.
pub fn merge_lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Vec<u8>> {
    // libgit2 declines binary files, and then ours must not be lost.
    Ok(merge(base, ours, theirs, git2::FileFavor::Union)?.unwrap_or_else(|| ours.to_vec()))
}

/// Merges two edits of a text, unless they collide.
pub fn merge_apart(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Option<Vec<u8>>> {
    merge(base, ours, theirs, git2::FileFavor::Normal)
}

fn merge(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    favor: git2::FileFavor,
) -> Result<Option<Vec<u8>>> {
    configure_libgit2();
    let input = |content| {
        let mut input = git2::MergeFileInput::new();
        input.content(content);
        input
    };
    let mut options = git2::MergeFileOptions::new();
    options.favor(favor);
    let merged = git2::merge_file(&input(base), &input(ours), &input(theirs), Some(&mut options))?;
    Ok(if merged.is_automergeable() { Some(merged.content().to_vec()) } else { None })
}

#[expect(unsafe_code, reason = "libgit2's global options are not thread-safe")]
fn configure_libgit2() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // These extensions change how refs, worktrees and fetching work, all of which is left to
        // the `git` program. So is deciding whether the repository's owner is trusted.
        let extensions = ["partialclone", "preciousobjects", "refstorage", "relativeworktrees"];
        // Git does not hash what it reads either, and a long log is read for every story.
        git2::opts::strict_hash_verification(false);
        // SAFETY: every use of libgit2 comes after this, which runs once.
        unsafe {
            let _ = git2::opts::set_extensions(&extensions);
            let _ = git2::opts::set_verify_owner_validation(false);
            // The user's own settings are for `git` too, and each opening would read them again.
            for level in [ConfigLevel::System, ConfigLevel::XDG, ConfigLevel::Global] {
                let _ = git2::opts::set_search_path(level, "");
            }
            let _ = git2::opts::set_cache_max_size(4 << 20);
            // Or a large folder would be read anew for each file in it.
            let _ = git2::opts::set_cache_object_limit(git2::ObjectType::Tree, 64 << 20);
            let _ = git2::opts::set_mwindow_size(4 << 20);
            let _ = git2::opts::set_mwindow_mapped_limit(16 << 20);
        }
    });
}

/// Whether a tree entry's mode is that of a symbolic link.
pub fn is_link(mode: i32) -> bool {
    mode == i32::from(FileMode::Link)
}
