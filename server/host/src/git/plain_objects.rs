//! Telling when `git` would store a file or a commit just as it is given, so that libgit2 can.
//!
//! Only git knows all the places that its settings come from, so git is asked. Its answers are kept
//! for as long as the files that it read stay the same.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{env, fs};

use git2::Signature;

use super::command::Git;
use super::error::Result;

/// With one of these, everything is left to git.
const SETTINGS: [&str; 3] = ["attr.tree", "core.fsync", "i18n.commitencoding"];
const VARIABLES: [&str; 3] = ["GIT_ATTR_SOURCE", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"];

/// Those that can change a file with no carriage return in it.
const ATTRIBUTES: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

#[derive(Debug)]
pub(super) struct PlainObjects {
    root: PathBuf,
    /// What each file held before git was asked.
    sources: BTreeMap<PathBuf, Option<Vec<u8>>>,
    is_left_to_git: bool,
    is_converted: HashMap<String, bool>,
    /// What `git var` said, by variable.
    identities: HashMap<&'static str, String>,
}

impl PlainObjects {
    /// `others` are the files besides the configuration on which git's answers depend.
    pub(super) fn ask(git: Git, root: &Path, others: [PathBuf; 2]) -> Result<Self> {
        let listing = git.args(["config", "--list", "--show-origin", "--name-only", "-z"]).run()?;
        let words = listing.paths();
        let files = words.iter().filter_map(|word| Some(root.join(word.strip_prefix("file:")?)));
        let mut this = Self {
            root: root.to_owned(),
            sources: BTreeMap::new(),
            is_left_to_git: words.iter().any(|word| SETTINGS.contains(&word.as_str()))
                || VARIABLES.iter().any(|name| env::var_os(name).is_some()),
            is_converted: HashMap::new(),
            identities: HashMap::new(),
        };
        files.chain(others).for_each(|file| this.depend_on(file));
        Ok(this)
    }

    pub(super) fn is_current(&self) -> bool {
        self.sources.iter().all(|(file, content)| fs::read(file).ok() == *content)
    }

    /// Whether `git add` would store `content` unchanged if it were the file `path`.
    pub(super) fn is_plain_file(&mut self, git: Git, path: &str, content: &[u8]) -> Result<bool> {
        if self.is_left_to_git || content.contains(&b'\r') {
            return Ok(false);
        }
        if !self.is_converted.contains_key(path) {
            for folder in Path::new(path).ancestors().skip(1) {
                self.depend_on(self.root.join(folder).join(".gitattributes"));
            }
            let found = git.args(["check-attr", "-z"]).args(ATTRIBUTES).args(["--", path]).run()?;
            let unspecified = found.records().filter(|word| *word == b"unspecified").count();
            self.is_converted.insert(path.to_owned(), unspecified != ATTRIBUTES.len());
        }
        Ok(!self.is_converted[path])
    }

    /// How a commit that is made now names the person in a variable such as `GIT_AUTHOR_IDENT`.
    pub(super) fn signature(
        &mut self,
        git: Git,
        variable: &'static str,
    ) -> Result<Option<Signature<'static>>> {
        if self.is_left_to_git {
            return Ok(None);
        }
        if !self.identities.contains_key(variable) {
            let Some(identity) = git.args(["var", variable]).ask()? else { return Ok(None) };
            let Ok(identity) = String::from_utf8(identity.0) else { return Ok(None) };
            self.identities.insert(variable, identity);
        }
        let person = self.identities[variable].split_once('>').and_then(|it| it.0.split_once(" <"));
        Ok(person.and_then(|(name, email)| Signature::now(name, email).ok()))
    }

    fn depend_on(&mut self, file: PathBuf) {
        self.sources.entry(file).or_insert_with_key(|file| fs::read(file).ok());
    }
}
