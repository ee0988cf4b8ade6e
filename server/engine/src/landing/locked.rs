//! The sole right to change the queue and to move the branch.

use std::collections::BTreeSet;
use std::ops::Deref;

use host::git::{Advance, Obstacle, Oid, Repository};
use host::plan_folder;
use journal::{AttemptEnd, AttemptStart, Event, Outcome};
use message::Result;
use runner::FileChange;

use super::branch::Branch;
use super::entry::{EntryMeta, QueueEntry, stored_at};
use super::view::QueueView;
use crate::editors;
use crate::transaction::Transaction;

/// A transaction, with the view that was read after it began.
pub(crate) struct LockedQueue<'a> {
    pub(super) view: QueueView<'a>,
    pub(crate) transaction: Transaction<'a>,
    repository: Repository,
    /// The latest advance of the checkout, until it has been mended.
    advanced: Option<Advance>,
}

impl<'a> Deref for LockedQueue<'a> {
    type Target = QueueView<'a>;

    fn deref(&self) -> &QueueView<'a> {
        &self.view
    }
}

impl<'a> LockedQueue<'a> {
    pub(crate) fn take(branch: &'a Branch) -> Result<Self> {
        Self::within(branch, Transaction::begin(&branch.project, &branch.recorder, "a landing")?)
    }

    /// Also tells the journal what a crash, or the user's git, has kept from it.
    pub(crate) fn within(branch: &'a Branch, transaction: Transaction<'a>) -> Result<Self> {
        let view = QueueView::read(branch)?;
        transaction.trace(&view.objects, &branch.loop_files, &branch.name, view.tip)?;
        let repository = transaction.holding(&branch.repository);
        let queue = Self { repository, view, transaction, advanced: None };
        for name in &queue.broken {
            queue.repository.delete_ref(name)?;
            branch.recorder.warn(format!("deleted {name}, whose objects git had pruned"))?;
        }
        let stories: Vec<_> = queue.entries.iter().filter(|entry| entry.commit.is_some()).collect();
        stories.iter().try_for_each(|entry| queue.make_known(&entry.meta))?;
        let orphans: Vec<_> = branch.recorder.with_state(|state| {
            let queued = state.attempts.values().filter(|attempt| attempt.is_queued());
            let ends = queued.filter_map(|attempt| attempt.end.as_deref());
            ends.filter(|end| stories.iter().all(|it| it.meta.end.attempt != end.attempt))
                .cloned()
                .collect()
        });
        for mut end in orphans {
            send_back(
                &mut end,
                Outcome::Interrupted,
                "its commit has vanished from the queue".into(),
            );
            branch.recorder.record(Event::AttemptEnded(Box::new(end)))?;
        }
        Ok(queue)
    }

    /// Anchors an entry at the end of the queue, or under `name` in place of an earlier version.
    pub(super) fn enqueue(
        &mut self,
        name: Option<String>,
        commit: Option<Oid>,
        mut meta: EntryMeta,
        changes: &[FileChange],
    ) -> Result<()> {
        meta.branch.clone_from(&self.branch.name);
        meta.end.commit = commit.map(|commit| commit.to_string());
        meta.end.branch = commit.map(|_| meta.branch.clone());
        meta.files = changes.iter().map(|change| change.path.clone()).collect();
        let sides = changes.iter().flat_map(|FileChange { path, before, after }| {
            let side =
                move |side, content| Some((stored_at(side, path), Option::as_deref(content)?));
            [side("before", before), side("after", after)]
        });
        let tree = self.objects.write_tree(&sides.flatten().collect::<Vec<_>>())?;
        let message = serde_json::to_string(&meta).map_err(std::io::Error::from)?;
        let record = self.objects.write_record(tree, commit.unwrap_or(self.tip), &message)?;

        let name = name.unwrap_or_else(|| {
            let last = self.entries.last().and_then(|it| it.name.rsplit('/').next()?.parse().ok());
            format!("{}/{:06}", self.branch.store.queue_refs(), last.unwrap_or(0u32) + 1)
        });
        self.repository.set_ref(&name, record)?;
        if commit.is_some() {
            self.make_known(&meta)?;
        }
        self.view.entries.push(QueueEntry { name, record, commit, meta, is_on_branch: false });
        Ok(())
    }

    pub(super) fn remove(&mut self, name: &str) -> Result<()> {
        self.view.entries.retain(|entry| entry.name != name);
        Ok(self.repository.delete_ref(name)?)
    }

    /// Takes a story out of the queue. Its work stays under its attempt's ref.
    pub(super) fn withdraw(&mut self, name: &str, end: AttemptEnd) -> Result<()> {
        // In this order, a crash leaves an attempt without an entry, and that is sent back too.
        self.remove(name)?;
        self.branch.recorder.record(Event::AttemptEnded(Box::new(end)))
    }

    /// The same for the story with this id, if it is waiting.
    pub(crate) fn withdraw_story(&mut self, id: &str, why: &str) -> Result<()> {
        let is_it =
            |entry: &&QueueEntry| !entry.is_on_branch && entry.meta.stories().any(|it| it.id == id);
        let Some(mut entry) = self.entries.iter().find(is_it).cloned() else { return Ok(()) };
        send_back(&mut entry.meta.end, Outcome::Superseded, why.to_owned());
        self.withdraw(&entry.name, entry.meta.end)
    }

    /// Fast-forwards the branch to a child of its tip, and the checkout with it if it is on it. The
    /// loop's `own` files are left for the caller to merge.
    pub(super) fn advance(&mut self, commit: Oid, own: &[String]) -> Result<Option<Obstacle>> {
        let branch = self.branch.name.clone();
        if self.objects.commit(commit)?.parent != Some(self.tip) {
            return Ok(Some(Obstacle::Refused(format!("{branch} has moved"))));
        }
        // Our own handle remembers objects that are gone.
        if !self.repository.objects()?.is_whole(commit) {
            return Ok(Some(Obstacle::Refused("git has pruned a part of the commit".into())));
        }
        let mut spared = own.to_vec();
        for folder in own.iter().filter(|path| plan_folder::named_by(path).is_some()) {
            spared.extend(self.objects.changed_plan_files(self.tip, commit, folder)?);
        }
        let changes = self.objects.changed_paths(self.tip, commit)?;
        let advance = Advance { branch, from: self.tip, to: commit, changes, spared };
        let unsaved = self.unsaved_in_the_way(&advance)?;
        let obstacle = if !unsaved.is_empty() {
            Some(Obstacle::Unsaved(unsaved))
        } else if self.is_checked_out {
            self.repository.fast_forward(&self.objects, &advance)?
        } else {
            self.repository.move_branch(&advance)?
        };
        if obstacle.is_none() {
            self.view.tip = commit;
            self.view.saved.get_mut().clear();
            *self.branch.last_tip.get() = Some(commit);
            if self.is_checked_out {
                self.advanced = Some(advance);
            }
        }
        Ok(obstacle)
    }

    /// To be called once the loop's files are written after an advance. Says whether the user's git
    /// has been at work meanwhile, so that they may have to be written again.
    pub(super) fn mend_advance(&mut self) -> Result<bool> {
        let Some(advance) = self.advanced.take() else { return Ok(false) };
        self.view.saved.get_mut().clear();
        Ok(self.repository.mend_fast_forward(&self.objects, &advance)?)
    }

    /// The files that an advance would change under an unsaved buffer. The plan and the log are
    /// never among them, since their changes go through the editor.
    fn unsaved_in_the_way(&self, advance: &Advance) -> Result<Vec<String>> {
        let mut unsaved = editors::unsaved_files(self.branch.store.location());
        unsaved.retain(|path| !self.branch.loop_files.is_plan_or_log(path));
        if unsaved.is_empty() {
            return Ok(Vec::new());
        }
        let mut changed = BTreeSet::new();
        if self.is_checked_out {
            changed.extend(advance.changes.iter().map(|change| change.path.clone()));
        }
        for path in &advance.spared {
            if self.is_in_checkout(path)? {
                changed.insert(path.clone());
            }
        }
        Ok(changed.intersection(&unsaved).cloned().collect())
    }

    /// Tells the journal of an entry's attempt, unless it knows.
    fn make_known(&self, meta: &EntryMeta) -> Result<()> {
        let (attempt, recorder) = (meta.end.attempt, &self.branch.recorder);
        let known = recorder.with_state(|state| {
            state
                .attempts
                .get(&attempt)
                .map(|it| it.end.as_ref().and_then(|end| end.commit.clone()))
        });
        if known.is_none() {
            let start = AttemptStart {
                attempt,
                story: meta.story.clone(),
                others: meta.others.clone(),
                number: 1,
                ..Default::default()
            };
            recorder.record(Event::AttemptStarted(start))?;
        }
        if known.flatten() != meta.end.commit {
            recorder.record(Event::AttemptEnded(Box::new(meta.end.clone())))?;
        }
        Ok(())
    }
}

/// Makes the end of an attempt say that it does not land after all, through no fault of its own.
pub(super) fn send_back(end: &mut AttemptEnd, outcome: Outcome, summary: String) {
    let (commit, branch, evidence) = (None, None, None);
    *end = AttemptEnd { outcome, summary, charged: false, commit, branch, evidence, ..end.clone() };
}
