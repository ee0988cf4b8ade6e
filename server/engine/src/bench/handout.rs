//! Handing the loop's files to an agent, and telling afterwards what it made of everything.

use std::collections::{BTreeMap, BTreeSet};

use host::files::Inside;
use host::git::{Head, Merge, Oid};

use super::Bench;
use crate::error::Result;
use crate::landing::{AGENT_NAME, Desk};
use crate::loop_files::{self, FileChange};
use crate::work::Work;

/// More than this of a loop's file is not read back, whatever an agent has put in it.
const MAX_GROWTH: u64 = 2 << 20;

/// The loop's files as the user saved them, by path. `None` stands for no file.
#[derive(Debug, Clone, Default)]
pub(crate) struct Handout(BTreeMap<String, Option<Vec<u8>>>);

/// What an agent left on the bench.
pub(crate) struct Returned {
    pub(crate) work: Work,
    /// Whether committing the work would change anything beyond the plan and the progress log.
    pub(crate) is_change: bool,
    /// Its copy of the plan.
    pub(crate) plan: Option<Vec<u8>>,
    /// Its copy of the progress log.
    pub(crate) progress: Option<Vec<u8>>,
}

impl Handout {
    pub(crate) fn gather(desk: &Desk) -> Result<Self> {
        let context = desk.context;
        let mut paths = loop_files::notes_under(context, &context.project.root);
        paths.extend(loop_files::records(context).map(str::to_owned));
        paths.extend(desk.queued_paths().map(str::to_owned));
        let read = |path: String| Ok((path.clone(), desk.read(&path)?));
        paths.into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn get(&self, path: &str) -> Option<&[u8]> {
        self.0.get(path)?.as_deref()
    }

    /// A file's text. One that is missing or unreadable has none.
    pub(crate) fn text(&self, path: &str) -> String {
        self.get(path).map(lenient_text).unwrap_or_default()
    }

    pub(crate) fn set(&mut self, path: &str, content: Option<Vec<u8>>) {
        self.0.insert(path.to_owned(), content);
    }
}

/// The text of a log or a prompt, which is never worth refusing over its encoding.
pub(crate) fn lenient_text(bytes: &[u8]) -> String {
    let decoded = plan::encoding::decode(bytes).map(|(text, _)| text);
    decoded.unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned())
}

impl Bench<'_> {
    /// Writes the loop's files into a bench at `base`, and over them the notes of earlier work.
    ///
    /// `handout` gains the files that only `base` has.
    pub(crate) fn hand_out(
        &self,
        handout: &mut Handout,
        base: Oid,
        notes: &[FileChange],
    ) -> Result<()> {
        let inside = Inside(self.root());
        for path in loop_files::notes_under(self.context, self.root()) {
            if !handout.0.contains_key(&path) {
                let is_tracked = self.objects.entry(base, &path)?.is_some();
                handout.set(&path, if is_tracked { inside.read(&path, u64::MAX)? } else { None });
            }
        }
        for (path, content) in &handout.0 {
            self.write_if_different(path, content.as_deref())?;
        }
        for note in notes {
            inside.set(&note.path, note.merged_into(handout.get(&note.path))?.as_deref())?;
        }
        if self.number.is_none() {
            self.back_up_records(handout)?;
        }
        self.remember_ignored()
    }

    /// Takes stock of the bench, and leaves it holding just the work, ready to be checked.
    pub(crate) fn take_back(&self, handout: &Handout, base: Oid) -> Result<Returned> {
        let (context, inside) = (self.context, Inside(self.root()));
        let snapshot = self.snapshot()?;
        let read = |path: &str| {
            inside.read(path, handout.get(path).map_or(0, <[u8]>::len) as u64 + MAX_GROWTH)
        };
        let (plan, progress) = (read(&context.project.plan_path)?, read(&context.progress)?);

        let mut paths: BTreeSet<String> = loop_files::notes_under(context, self.root());
        paths.extend(handout.0.keys().filter(|it| !loop_files::is_record(context, it)).cloned());
        let mut notes = Vec::new();
        let mut changes_tracked_note = false;
        for path in &paths {
            let (before, after) = (handout.get(path).map(<[u8]>::to_vec), read(path)?);
            if before != after {
                let is_new = before.is_none() && self.objects.entry(snapshot, path)?.is_some();
                changes_tracked_note |= is_new || self.objects.entry(base, path)?.is_some();
                notes.push(FileChange { path: path.clone(), before, after });
            }
        }

        let own = || paths.iter().map(String::as_str).chain(loop_files::records(context));
        let code = self.objects.take_paths(snapshot, base, own())?;
        let mut work = Work { base, code, notes };
        if self.number.is_none() {
            self.keep_rolled_back(base, snapshot)?;
            self.return_to_branch(base)?;
        } else if let Some(fork) = self.leave_agents_branch(base)?
            && let Merge::Clean(code) =
                self.objects.replay((fork, self.objects.take_paths(code, fork, own())?), base)?
        {
            // It had switched to an older commit, which is not a wish to undo the newer ones.
            work.code = code;
            self.lay_with_notes(&work)?;
        }
        self.put_back(handout, &work, snapshot)?;
        let is_change = changes_tracked_note || work.code != self.objects.commit(base)?.tree;
        Ok(Returned { work, is_change, plan, progress })
    }

    /// Hides from the checks what will not be committed: the agent's plan and log, and the user's
    /// uncommitted edits to the other files.
    fn put_back(&self, handout: &Handout, work: &Work, snapshot: Oid) -> Result<()> {
        for path in loop_files::records(self.context) {
            self.write_if_different(path, handout.get(path))?;
        }
        if self.number.is_none() {
            return self.forget_backup();
        }
        let is_untouched = |path: &&String| {
            !loop_files::is_record(self.context, path)
                && work.notes.iter().all(|it| it.path != **path)
        };
        for path in handout.0.keys().filter(is_untouched) {
            let committed = self.objects.entry(work.base, path)?;
            if committed.is_some() && committed != self.objects.entry(snapshot, path)? {
                let content = self.context.repository.load_file(work.base, path)?;
                self.write_if_different(path, content.as_deref())?;
            }
        }
        Ok(())
    }

    /// Detaches `HEAD` at `base` again, and deletes a branch that the agent made for itself, whose
    /// commits may hold what a snapshot leaves out. Gives the commit at which the agent's history
    /// left ours, if that is older than `base`.
    fn leave_agents_branch(&self, base: Oid) -> Result<Option<Oid>> {
        let head = self.worktree.head()?;
        if head == Some((base, Head::Detached)) {
            return Ok(None);
        }
        self.worktree.detach(base)?;
        let Some((commit, head)) = head else { return Ok(None) };
        if let Head::Branch(branch) = head {
            let repository = &self.context.repository;
            let movers = repository.movers(&branch, None)?;
            if !movers.is_empty() && movers.iter().all(|name| name == AGENT_NAME) {
                repository.delete_ref(&host::git::branch_ref(&branch))?;
            }
        }
        Ok(self.objects.merge_base(commit, base).filter(|fork| *fork != base))
    }

    pub(super) fn write_if_different(&self, path: &str, content: Option<&[u8]>) -> Result<()> {
        let inside = Inside(self.root());
        let enough = content.map_or(0, <[u8]>::len) as u64 + 1;
        if inside.read(path, enough)?.as_deref() != content {
            inside.set(path, content)?;
        }
        Ok(())
    }
}
