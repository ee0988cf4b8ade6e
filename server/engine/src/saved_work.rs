//! Keeping an attempt's work under a ref, whatever becomes of the attempt.

use host::files::{self, Inside};
use host::git::{Objects, Oid, Repository};
use journal::State;
use message::Result;
use runner::{FileChange, Work};

use crate::recorder::Recorder;
use crate::store::Store;

const SUBJECT: &str = "Work of attempt ";

/// Lists, in the commit that keeps an attempt's work, which of its files are the loop's.
const CONTEXT_PREFIX: &str = "note: ";

#[derive(Clone, Copy)]
pub(crate) struct SavedWork<'a> {
    pub(crate) repository: &'a Repository,
    pub(crate) objects: &'a Objects,
    pub(crate) store: &'a Store,
}

impl SavedWork<'_> {
    /// As an ordinary commit under the attempt's ref, for the user to diff or pick.
    pub(crate) fn save(self, work: &Work, attempt: u32) -> Result<Oid> {
        let mut message = format!("{SUBJECT}{attempt}\n\n");
        for FileChange { path, before, .. } in &work.context_files {
            keep_given(self.store, attempt, path, before.as_deref())?;
            message.push_str(&format!("{CONTEXT_PREFIX}{path}\n"));
        }
        let commit = self.objects.write_record(self.tree_of(work)?, work.base, &message)?;
        self.repository.set_ref(&self.store.attempt_ref(attempt), commit)?;
        Ok(commit)
    }

    /// Gives the attempt's work a ref by its place in its story's history, once that is settled.
    pub(crate) fn name_by_story(self, recorder: &Recorder, attempt: u32, work: &str) {
        let name = recorder.with_state(|state| {
            let id = &state.attempts.get(&attempt)?.start.story.as_ref()?.id;
            let index = state.stories.get(id)?.attempts.iter().position(|it| *it == attempt)?;
            Some(self.store.story_ref(attempt, id, index + 1))
        });
        // The other ref keeps the work, so nothing is lost without this one.
        let kept = self.objects.peek(&self.store.attempt_ref(attempt));
        let is_dropped = |commit| {
            kept.is_none() && !self.repository.objects().is_ok_and(|it| it.is_whole(commit))
        };
        if let (Some(name), Ok(commit)) = (name, work.parse())
            && !is_dropped(commit)
            && let Err(error) = self.repository.set_ref(&name, commit)
        {
            tracing::debug!(%error, name, "cannot name an attempt's work");
        }
    }

    /// Its code together with its edits to the loop's files.
    pub(crate) fn tree_of(self, work: &Work) -> Result<Oid> {
        let files = work.context_files.iter().map(|it| (it.path.clone(), it.after.clone()));
        Ok(self.repository.with_files(self.objects, work.code, &files.collect::<Vec<_>>())?)
    }

    /// The serial number for a new attempt. Refs outlive a lost journal, and must not be written over.
    pub(crate) fn next_attempt(self, state: &State) -> Result<u32> {
        let refs = self.repository.refs(&[&self.store.attempt_refs()])?;
        let kept =
            refs.iter().filter_map(|found| found.name.rsplit('/').next()?.parse().ok()).max();
        Ok(state.last_attempt().max(kept.unwrap_or(0)) + 1)
    }

    /// The work that [`Self::save`] kept, unless it has been cleaned away since.
    pub(crate) fn load(self, commit: &str) -> Result<Option<Work>> {
        let whole = commit.parse().ok().filter(|id| self.objects.is_whole(*id));
        let Some(saved) = whole.map(|id| self.objects.commit(id)).transpose()? else {
            return Ok(None);
        };
        let Some(base) = saved.parent else { return Ok(None) };
        let paths = || saved.message.lines().filter_map(|line| line.strip_prefix(CONTEXT_PREFIX));
        let attempt = saved.subject().strip_prefix(SUBJECT).and_then(|it| it.parse().ok());
        let given = self.store.given_folder(attempt.unwrap_or_default());
        let mut context_files = Vec::new();
        for path in paths() {
            let load = |commit| self.repository.load_file(commit, path);
            let before = Inside(&given).read(path, u64::MAX)?;
            let before = before.map_or_else(|| load(base), |it| Ok(Some(it)))?;
            context_files.push(FileChange { path: path.into(), before, after: load(saved.id)? });
        }
        Ok(Some(Work {
            base,
            code: self.objects.take_paths(saved.tree, base, paths())?,
            context_files,
        }))
    }

    /// Deletes the attempt's refs if `git gc --prune=now` raced their making, since a broken ref makes
    /// git itself fail.
    pub(crate) fn drop_if_broken(self, attempt: u32) -> Result<()> {
        // Our own handle remembers objects that are gone.
        let (name, objects) = (self.store.attempt_ref(attempt), self.repository.objects()?);
        let Some(commit) = objects.peek(&name).filter(|commit| !objects.is_whole(*commit)) else {
            return Ok(());
        };
        for name in objects.peek_names(&self.store.story_refs(), commit).iter().chain([&name]) {
            self.repository.delete_ref(name)?;
        }
        Ok(())
    }
}

/// Keeps the user's copy of a file that an attempt has changed, since it may be in no commit.
pub(crate) fn keep_given(
    store: &Store,
    attempt: u32,
    path: &str,
    content: Option<&[u8]>,
) -> Result<()> {
    let folder = store.given_folder(attempt);
    files::create_private_dir(&folder)?;
    Ok(Inside(&folder).set(path, content)?)
}
