//! The branch, the queue and the loop's files, as they stood at one moment.

use std::cell::RefCell;
use std::collections::HashMap;

use host::git::{Objects, Oid, branch_ref};
use journal::{EndReason, StoryRef};
use message::{Error, Result, text};
use plan::Mark;
use plan::encoding::lenient_text;
use plan::guard::{self, Merged, Owner};
use runner::{AGENT_NAME, Check, FileChange, InputFiles, Work};

use super::branch::Branch;
use super::entry::{EntryMeta, QueueEntry};
use crate::apart;
use crate::plan_file::PlanFile;
use crate::project::Project;
use crate::regressions::Regressions;
use crate::{editors, whereabouts};

/// It takes no lock, and can change nothing.
pub(crate) struct QueueView<'a> {
    pub(crate) branch: &'a Branch,
    pub(crate) objects: Objects,
    pub(crate) tip: Oid,
    /// Whether the user's checkout is on the branch.
    pub(crate) is_checked_out: bool,
    /// Oldest first.
    pub(crate) entries: Vec<QueueEntry>,
    /// The refs of the entries of which git has pruned a part.
    pub(super) broken: Vec<String>,
    /// Each of the user's files is read once, so that a save cannot come between two decisions.
    pub(super) saved: RefCell<HashMap<String, Option<Vec<u8>>>>,
}

impl<'a> QueueView<'a> {
    /// Fails, and ends the run, if an agent has moved the branch.
    pub(crate) fn read(branch: &'a Branch) -> Result<Self> {
        let (name, prefix) = (branch_ref(&branch.name), branch.store.queue_refs());
        let objects = branch.repository.objects()?;
        // Held while reading, so that a landing by another job cannot look like a step back.
        let mut last_tip = branch.last_tip.get();
        let refs = branch.repository.refs(&[&name, &prefix])?;
        let head = refs.iter().find(|found| found.name == name).ok_or_else(|| {
            Error::new(
                format!("the branch {} is gone", branch.name),
                "make it again with `git branch`, then run the same command again",
            )
        })?;
        if let Some(was) = last_tip.filter(|was| *was != head.target) {
            require_not_agents_move(branch, &objects, was, head.target)?;
        }
        *last_tip = Some(head.target);
        drop(last_tip);

        let (mut entries, mut broken) = (Vec::new(), Vec::new());
        for found in refs.iter().filter(|found| found.name.starts_with(&prefix)) {
            match QueueEntry::read(&objects, found)? {
                Some(entry) => entries.push(entry),
                None => broken.push(found.name.clone()),
            }
        }
        for entry in &mut entries {
            entry.is_on_branch =
                entry.commit.map_or(Ok(false), |it| has_reached(&objects, head.target, it))?;
        }
        drop_carried_changes(&objects, &mut entries)?;
        let (tip, is_checked_out) = (head.target, head.is_head);
        Ok(Self {
            branch,
            objects,
            tip,
            is_checked_out,
            entries,
            broken,
            saved: RefCell::default(),
        })
    }

    /// For a caller whose agent has just ended. It starts git only if the branch has moved at all.
    pub(crate) fn require_unmoved_by_agent(branch: &'a Branch) -> Result<()> {
        let tip = branch.repository.objects()?.peek(&branch_ref(&branch.name));
        if tip.is_some() && tip == *branch.last_tip.get() {
            return Ok(());
        }
        Self::read(branch).map(drop)
    }

    /// The newest verified commit: the one to build on.
    pub(crate) fn head(&self) -> Oid {
        let waiting = self.entries.iter().rev().filter(|entry| !entry.is_on_branch);
        waiting.filter_map(|entry| entry.commit).next().unwrap_or(self.tip)
    }

    pub(crate) fn has_queued_stories(&self) -> bool {
        self.entries.iter().any(|entry| entry.commit.is_some())
    }

    /// The loop's files as they will be once the queue has landed.
    pub(crate) fn input_files(&self) -> Result<InputFiles> {
        let mut paths = self.branch.loop_files.all(&self.branch.project.root);
        paths.extend(self.entries.iter().flat_map(|entry| entry.meta.files.clone()));
        let read = |path: String| Ok((path.clone(), self.file(&path)?));
        paths.into_iter().map(read).collect::<Result<_>>().map(InputFiles)
    }

    /// One of them.
    pub(super) fn file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.merge_all(&self.entries, path, self.saved(path)?)
    }

    /// A file's `content` with the changes of `entries` to it.
    pub(super) fn merge_all(
        &self,
        entries: &[QueueEntry],
        path: &str,
        mut content: Option<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>> {
        for entry in entries {
            if let Some(change) = entry.change(&self.objects, path)? {
                content = self.merge(&entry.meta, &change, content.as_deref())?;
            }
        }
        Ok(content)
    }

    /// What a change is to be merged into. A tracked file that is missing from the checkout, as from
    /// a sparse one, has not been deleted from the project.
    pub(super) fn to_merge_into(&self, change: &FileChange) -> Result<Option<Vec<u8>>> {
        match self.file(&change.path)? {
            None if change.before.is_some() => {
                Ok(self.branch.repository.load_file(self.head(), &change.path)?)
            }
            content => Ok(content),
        }
    }

    /// The plan as it will be once the queue has landed, or `None` in a loop without one.
    ///
    /// The inner error says why the saved plan cannot be used just now.
    pub(crate) fn plan(&self) -> Result<Result<Option<PlanFile>>> {
        let project = &self.branch.project;
        if !self.branch.loop_files.has_stories {
            return Ok(Ok(None));
        }
        let saved = match PlanFile::sound(
            &project.plan_file(),
            self.saved(&self.branch.loop_files.plan)?.as_deref(),
        ) {
            Ok(saved) if !self.entries.is_empty() => saved,
            other => return Ok(other.map(Some)),
        };
        let bytes = self.file(&self.branch.loop_files.plan)?.unwrap_or_default();
        Ok(PlanFile::decode(&saved.path, &bytes).map(Some))
    }

    /// Whether the plan has no stories because the agent that owns it pruned its last one.
    pub(crate) fn is_pruned_empty(&self) -> bool {
        let Branch { project, recorder, .. } = self.branch;
        let has_just_landed = recorder.with_state(|state| {
            state.run_attempts().next_back().is_some_and(|attempt| attempt.landed.is_some())
        });
        has_just_landed
            && project.plan_owner() == Owner::Agent
            && PlanFile::read(&project.plan_file()).is_ok_and(|file| file.plan.stories.is_empty())
    }

    /// The `verify` commands of the stories that [`Self::head`] holds, other than `except`.
    pub(crate) fn regressions(
        &self,
        plan: Option<&PlanFile>,
        regressions: &Regressions,
        except: Option<&str>,
    ) -> Vec<Check> {
        let plan = plan
            .map(|file| &file.plan)
            .filter(|plan| plan.stories.iter().any(|it| !it.verify.is_empty()));
        let Some(mut plan) = plan.cloned() else { return Vec::new() };
        let status = self.branch.status(Some(&plan));
        // A queued story that is still to be replayed has no mark here, and is not in the tree.
        for (story, status) in plan.stories.iter_mut().zip(&status.stories) {
            if (story.mark != Mark::Done && !status.mark_lost) || Some(&*story.id) == except {
                story.verify.clear();
            }
        }
        self.branch.recorder.with_state(|state| regressions.required(&plan, &status, state))
    }

    /// The specs that both the work and somebody else have changed, and that cannot be merged unseen.
    pub(super) fn clashes(&self, work: &Work) -> Result<Vec<String>> {
        let mut clashes = Vec::new();
        for change in work.context_files.iter().filter(|change| !change.is_prose()) {
            let now = self.to_merge_into(change)?;
            if now != change.before && now != change.after {
                clashes.push(change.path.clone());
            }
        }
        Ok(clashes)
    }

    /// The user's copy of a file. If they have left the branch, its copy stands in for theirs.
    pub(super) fn saved(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if let Some(content) = self.saved.borrow().get(path) {
            return Ok(content.clone());
        }
        let content = if self.is_in_checkout(path)? {
            let path = self.branch.project.root.join(path);
            editors::read(&path).map_err(|error| Error::file("read", &path, &error))?
        } else {
            self.on_branch(path)?
        };
        self.saved.borrow_mut().insert(path.to_owned(), content.clone());
        Ok(content)
    }

    fn on_branch(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let Branch { name, project, repository, recorder, .. } = self.branch;
        recorder.with_state(|state| {
            if state.branch.as_ref().is_some_and(|it| it.apart && it.name == *name) {
                let at = (&self.objects, self.tip);
                return apart::with_users_edits(project, repository, at, state, path);
            }
            Ok(repository.load_file(self.tip, path)?)
        })
    }

    /// Whether the loop's writes to a file go to the checkout. If the user has left the branch, the
    /// files that it tracks are only there, and so is a log that is yet to be begun.
    pub(crate) fn is_in_checkout(&self, path: &str) -> Result<bool> {
        if self.is_checked_out {
            return Ok(true);
        }
        let Branch { project, loop_files, .. } = self.branch;
        let is_new_log = path == loop_files.log && !project.root.join(path).exists();
        let is_on_branch = self.objects.entry(self.tip, path)?.is_some()
            || (is_new_log && self.may_add_log(self.tip)?);
        Ok(!is_on_branch)
    }

    /// The log is tracked if the plan is.
    pub(super) fn may_add_log(&self, parent: Oid) -> Result<bool> {
        let Branch { repository, loop_files, .. } = self.branch;
        Ok(self.objects.entry(parent, &loop_files.plan)?.is_some()
            && repository.ignored(std::slice::from_ref(&loop_files.log))?.is_empty())
    }

    /// Whether the user has left the branch, and has the log untracked. If the branch gained it now,
    /// git would not let them switch back.
    pub(super) fn is_log_left_behind(&self) -> Result<bool> {
        let log = &self.branch.loop_files.log;
        if self.is_checked_out || !self.is_in_checkout(log)? {
            return Ok(false);
        }
        let Some(head) = self.branch.repository.resolve("HEAD")? else { return Ok(true) };
        Ok(self.objects.entry(head, log)?.is_none())
    }

    /// Whether an entry was committed with the log before [that](Self::is_log_left_behind) happened.
    pub(super) fn adds_log_left_behind(&self, entry: &QueueEntry) -> Result<bool> {
        let (Some(commit), false) = (entry.commit, entry.is_on_branch) else { return Ok(false) };
        let log = &self.branch.loop_files.log;
        Ok(entry.meta.files.contains(log)
            && self.objects.entry(commit, log)?.is_some()
            && self.is_log_left_behind()?)
    }

    /// `current` with an entry's change to it.
    pub(super) fn merge(
        &self,
        meta: &EntryMeta,
        change: &FileChange,
        current: Option<&[u8]>,
    ) -> Result<Option<Vec<u8>>> {
        let Branch { project, loop_files, .. } = self.branch;
        let is_plan = loop_files.has_stories && change.path == loop_files.plan;
        if !is_plan || current == change.before.as_deref() {
            return change.merged_into(current);
        }
        let users = PlanFile::sound(&project.plan_file(), current)?;
        let text = |bytes: &Option<Vec<u8>>| bytes.as_deref().map(lenient_text).unwrap_or_default();
        let stories: Vec<_> = meta.stories().cloned().collect();
        let (merged, _) =
            merge_plan(project, (&text(&change.before), &text(&change.after)), &users, &stories);
        Ok(Some(merged.bytes()))
    }
}

/// The user's plan with those of an agent's edits that may land, and with `completed` marked done.
pub(super) fn merge_plan(
    project: &Project,
    (given, agents): (&str, &str),
    users: &PlanFile,
    completed: &[StoryRef],
) -> (PlanFile, Merged) {
    let dialect = &users.plan.dialect;
    let mut merged = guard::merge(
        given,
        agents,
        &users.text,
        dialect,
        project.plan_owner(),
        completed.first().map(|story| &*story.id),
    );
    let mut file = users.with_text(std::mem::take(&mut merged.text));
    let others = completed.iter().skip(1).map(|story| story.id.clone());
    for id in merged.in_hand.clone().into_iter().chain(others) {
        merged.forget_claim_on(&id);
        if let Some(story) = file.plan.story(&id) {
            file = file.edited(&plan::edit::mark_done(&file.text, &file.plan, story));
        }
    }
    (file, merged)
}

/// What failed attempts wrote into tracked files is in the next story's commit. Once the branch has
/// that, merging it again would undo what the user has done to it since.
fn drop_carried_changes(objects: &Objects, entries: &mut [QueueEntry]) -> Result<()> {
    let mut carrier = None;
    for entry in entries.iter_mut().rev() {
        if entry.commit.is_some() {
            carrier = if entry.is_on_branch { entry.commit } else { None };
        } else if let Some(commit) = carrier {
            for path in std::mem::take(&mut entry.meta.files) {
                if objects.entry(commit, &path)?.is_none() {
                    entry.meta.files.push(path);
                }
            }
        }
    }
    Ok(())
}

/// Whether the branch has a commit, or the copy that an amend or a rebase has made of it.
fn has_reached(objects: &Objects, tip: Oid, commit: Oid) -> Result<bool> {
    if objects.contains(tip, commit) {
        return Ok(true);
    }
    let original = objects.commit(commit)?;
    let mut newer = objects.commits_beyond(Some(commit), tip)?.into_iter();
    Ok(newer.any(|id| objects.commit(id).is_ok_and(|it| whereabouts::is_copy_of(&original, &it))))
}

fn require_not_agents_move(branch: &Branch, objects: &Objects, was: Oid, now: Oid) -> Result<()> {
    if objects.commit(now)?.committer != AGENT_NAME
        && !branch.repository.movers(&branch.name, was)?.iter().any(|mover| mover == AGENT_NAME)
    {
        return Ok(());
    }
    let message = format!(
        "the agent moved the branch {} by itself, from {}; nothing after that commit is verified",
        branch.name,
        text::short_commit(&was.to_string()),
    );
    branch.stop.halt(EndReason::BranchMoved, &message);
    Err(Error::new(message, "look at `git log`, and move the branch back if need be"))
}
