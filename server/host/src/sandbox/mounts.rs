//! From lists of folders to the mounts that enforce them.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::{Error, Sandbox};

/// What in a git folder says which repository it is, or names programs for git to run. Git runs
/// outside the sandbox too, so these stay read-only in a folder that is otherwise writable.
const GIT_CONTROLS: [&str; 5] = ["commondir", "config", "config.worktree", "gitdir", "hooks"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Access {
    Scratch,
    Hidden,
    Read,
    Write,
    /// A symbolic link to put back, because the folder that held it is covered.
    Link(PathBuf),
}

/// Mounts by real path. In this order a folder comes before what is inside it.
#[derive(Debug, Default)]
pub(super) struct Mounts {
    by_path: BTreeMap<PathBuf, Access>,
    /// The names by which the visible paths were given, where a link leads to the real one.
    aliases: Vec<(PathBuf, PathBuf)>,
}

impl Mounts {
    pub(super) fn new(sandbox: &Sandbox) -> Result<Mounts, Error> {
        let mut mounts = Mounts::default();
        for (paths, access) in [
            (&sandbox.scratch, Access::Scratch),
            (&sandbox.hidden, Access::Hidden),
            (&sandbox.readable, Access::Read),
            (&sandbox.writable, Access::Write),
        ] {
            paths.iter().for_each(|path| mounts.add(path, access.clone()));
        }
        for folder in &sandbox.writable {
            mounts.protect_git(folder)?;
        }
        Ok(mounts)
    }

    /// A path that does not exist has nothing to hide or to show.
    pub(super) fn add(&mut self, path: &Path, access: Access) {
        let Ok(real) = dunce::canonicalize(path) else { return };
        if real != path && matches!(access, Access::Read | Access::Write) {
            self.aliases.push((path.to_owned(), real.clone()));
        }
        self.by_path.insert(real, access);
    }

    /// Makes a path readable if only a scratch folder, such as a private `/tmp`, covers it.
    pub(super) fn reveal(&mut self, path: &Path) {
        let Ok(real) = dunce::canonicalize(path) else { return };
        if !self.by_path.contains_key(&real) && self.around(&real) == Some(&Access::Scratch) {
            self.by_path.insert(real.clone(), Access::Read);
        }
        if real != path {
            self.aliases.push((path.to_owned(), real));
        }
    }

    /// Puts back the links that scratch and hidden folders have covered.
    pub(super) fn restore_links(&mut self) {
        self.aliases.sort();
        for (alias, real) in std::mem::take(&mut self.aliases) {
            let holds_mounts = self.by_path.keys().any(|path| path.starts_with(&alias));
            if matches!(self.around(&alias), Some(Access::Scratch | Access::Hidden))
                && !holds_mounts
            {
                self.by_path.insert(alias, Access::Link(real));
            }
        }
    }

    /// The access to the nearest mount above `path`.
    pub(super) fn around(&self, path: &Path) -> Option<&Access> {
        path.ancestors().skip(1).find_map(|folder| self.by_path.get(folder))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Path, &Access)> {
        self.by_path.iter().map(|(path, access)| (path.as_path(), access))
    }

    pub(super) fn aliases(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.aliases.iter().map(|(alias, real)| (alias.as_path(), real.as_path()))
    }

    fn protect_git(&mut self, folder: &Path) -> Result<(), Error> {
        let link = folder.join(".git");
        if link.is_file() {
            self.add(&link, Access::Read);
        } else if link.is_dir() {
            // A mount cannot be renamed, so no other folder can take its place.
            let real = dunce::canonicalize(&link).unwrap_or_else(|_| link.clone());
            self.by_path.entry(real).or_insert(Access::Read);
            self.protect_git(&link)?;
        } else if folder.join("HEAD").is_file() {
            // Only a file that exists can be made read-only. An empty one means nothing to git.
            let path = folder.join("config.worktree");
            if !path.exists() {
                File::create_new(&path).map_err(|cause| Error::Prepare { path, cause })?;
            }
            GIT_CONTROLS.iter().for_each(|name| self.add(&folder.join(name), Access::Read));
        }
        Ok(())
    }
}
