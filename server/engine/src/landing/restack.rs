//! Keeping the queue one line of commits on top of the branch, each of them checked there.

use host::git::Oid;
use journal::{AttemptEnd, Outcome};
use message::Result;
use policy::plan_identity::story_ref;
use runner::Work;

use super::branch::Branch;
use super::commit::commit;
use super::entry::QueueEntry;
use super::land::land;
use super::locked::{LockedQueue, send_back};
use super::recheck::{recheck, superseded};
use crate::jobs::{Checked, Jobs, Workspaces};
use crate::plan_file::PlanFile;

/// A user who moves the branch this often in a row will be at it for a while.
const MAX_LOOKS: u32 = 10;

/// What came of checking an entry on a new base, with no lock held.
struct Replay {
    record: Oid,
    onto: Oid,
    end: AttemptEnd,
    /// `None` if it does not fit there.
    checked: Option<Checked>,
}

/// Lands as much of the queue as can land, and gives the queue as it is then.
pub(crate) fn land_ready<'a>(
    branch: &'a Branch,
    workspaces: &Workspaces,
) -> Result<LockedQueue<'a>> {
    let mut looks = 0;
    loop {
        let mut queue = LockedQueue::take(branch)?;
        if first_misplaced(&mut queue)?.is_some() {
            let tip = queue.tip;
            drop(queue);
            let _turn = branch.commit_turn.get();
            queue = restack(branch, &Jobs::anywhere(workspaces, None, tip)?)?;
        }
        looks += 1;
        if land(&mut queue)? || looks == MAX_LOOKS {
            return Ok(queue);
        }
    }
}

/// Takes the lock, once no entry has to be replayed. The caller must have the turn to commit.
///
/// While the plan is broken, nothing can be told of the entries, and they are left as they are.
pub(super) fn restack<'a>(branch: &'a Branch, jobs: &Jobs) -> Result<LockedQueue<'a>> {
    let mut replay: Option<Replay> = None;
    loop {
        let mut queue = LockedQueue::take(branch)?;
        let Some((entry, old)) = first_misplaced(&mut queue)? else { return Ok(queue) };
        let (changes, old) = (entry.changes(&queue.objects)?, queue.objects.commit(old)?);
        let QueueEntry { name, record, mut meta, .. } = entry;
        let onto = queue.head();
        match replay.take().filter(|it| it.record == record && it.onto == onto) {
            Some(Replay { checked: Some(checked), end, .. }) => {
                meta.end = end;
                let content = (checked.work.code, changes.as_slice());
                let commit = commit(&mut queue, Some(name), content, &old.message, meta)?;
                jobs.workspaces.regressions.note(commit, checked.runs());
            }
            Some(Replay { checked: None, end, .. }) => queue.withdraw(&name, end)?,
            None => {
                let base = old.parent.unwrap_or(old.id);
                let code = queue.objects.take_paths(
                    old.tree,
                    base,
                    meta.files.iter().map(String::as_str),
                )?;
                let mut work = Work { base, code, context_files: changes };
                work.context_files.retain(|it| !branch.loop_files.is_plan_or_log(&it.path));
                let checked = recheck(
                    queue,
                    jobs,
                    &work,
                    (meta.story.as_ref(), &meta.verify),
                    &mut meta.end,
                )?;
                replay = Some(Replay { record, onto, end: meta.end, checked });
            }
        }
    }
}

/// The first entry that has to be committed again, with its commit. The view is then left with only
/// those before it. Stories that must not land any more are withdrawn on the way.
fn first_misplaced(queue: &mut LockedQueue) -> Result<Option<(QueueEntry, Oid)>> {
    if !queue.has_queued_stories() || queue.plan()?.is_err() {
        return Ok(None);
    }
    for mut entry in std::mem::take(&mut queue.view.entries) {
        if let (Some(commit), false) = (entry.commit, entry.is_on_branch) {
            if let Some(reason) = obsolescence(queue, &entry)? {
                send_back(&mut entry.meta.end, Outcome::Superseded, reason);
                queue.withdraw(&entry.name, entry.meta.end)?;
                continue;
            }
            if queue.objects.commit(commit)?.parent != Some(queue.head())
                || queue.adds_log_left_behind(&entry)?
            {
                return Ok(Some((entry, commit)));
            }
        }
        queue.view.entries.push(entry);
    }
    Ok(None)
}

/// Why a queued story must not land after all.
fn obsolescence(queue: &LockedQueue, entry: &QueueEntry) -> Result<Option<String>> {
    let (Some(_), Ok(Some(file))) = (&entry.meta.story, queue.plan()?) else {
        return Ok(None);
    };
    // It may have reworded or removed its own story, so only a plan that changed since counts.
    let change = entry.change(&queue.objects, &queue.branch.loop_files.plan)?;
    let before = change.and_then(|change| change.before).unwrap_or_default();
    let before = PlanFile::decode(&file.path, &before)?;
    let is_done =
        |plan: &plan::Plan, id: &str| plan.story(id).is_none_or(|it| it.mark == plan::Mark::Done);
    let has_landed = |id: &str| queue.branch.recorder.with_state(|state| state.has_landed(id));
    let mut given = entry.meta.stories().filter_map(|story| before.plan.story(&story.id));
    Ok(given.find_map(|then| {
        let mut dependencies = then.depends_on.iter().map(|it| &it.id);
        match dependencies
            .find(|id| is_done(&before.plan, id) && !is_done(&file.plan, id) && !has_landed(id))
        {
            Some(id) => Some(format!("it builds on {id}, which is open again")),
            None => superseded(&story_ref(then), &file.plan),
        }
    }))
}
