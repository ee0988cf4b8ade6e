//! Landing: moving the branch to the front of the queue, and updating the user's files.

use host::git::{Obstacle, Unfinished};
use host::plan_folder;
use journal::{Event, Obstruction};
use message::{Error, Result, text};
use runner::FileChange;

use super::entry::QueueEntry;
use super::locked::LockedQueue;
use super::view::QueueView;
use crate::transaction::require_writable;

/// Lands from the front of the queue until something is in the way. It is safe to call at any time,
/// and to interrupt.
///
/// Gives `false` if the user has moved the branch or the checkout meanwhile, so that the caller has
/// to look again.
pub(super) fn land(queue: &mut LockedQueue) -> Result<bool> {
    let branch = queue.branch;
    while let Some(entry) = queue.entries.first().cloned() {
        if let Some((Obstruction { reason, files }, is_passing)) = land_entry(queue, &entry)? {
            let now = QueueView::read(branch)?;
            let has_moved = now.tip != queue.tip || now.is_checked_out != queue.is_checked_out;
            if is_passing || has_moved || !now.broken.is_empty() {
                return Ok(false);
            }
            let is_known = branch.recorder.with_state(|state| {
                state
                    .obstruction
                    .as_ref()
                    .is_some_and(|it| it.reason == reason && it.files == files)
            });
            if !is_known && queue.has_queued_stories() {
                branch.recorder.record(Event::Obstructed { reason, files })?;
            }
            break;
        }
        if queue.mend_advance()? {
            return Ok(false);
        }
        let attempt = entry.meta.end.attempt;
        let is_recorded = branch.recorder.with_state(|state| {
            state.attempts.get(&attempt).is_some_and(|attempt| attempt.landed.is_some())
        });
        if let (Some(commit), false) = (entry.commit, is_recorded) {
            branch.recorder.record(Event::Landed { attempt, commit: commit.to_string() })?;
            // The user may have amended it between a crash and now.
            queue.transaction.trace(&queue.objects, &branch.loop_files, &branch.name, queue.tip)?;
        }
        if entry.is_on_branch {
            branch.recorder.record(Event::LandingDisturbed { attempt })?;
        }
        queue.remove(&entry.name)?;
    }
    Ok(true)
}

/// Completes a landing that was cut short after the branch had moved, since its story would
/// otherwise pass for one that can still be withdrawn.
pub(crate) fn finish_interrupted(queue: &mut LockedQueue) -> Result<()> {
    let Some(last) = queue.entries.iter().rposition(|entry| entry.is_on_branch) else {
        return Ok(());
    };
    let waiting = queue.view.entries.split_off(last + 1);
    land(queue)?;
    if !queue.entries.is_empty() {
        return Err(Error::new(
            "an earlier landing is not finished",
            "run `ralph-loop land` first",
        ));
    }
    queue.view.entries = waiting;
    Ok(())
}

/// Gives what is in the way, and whether that passes by itself.
fn land_entry(queue: &mut LockedQueue, entry: &QueueEntry) -> Result<Option<(Obstruction, bool)>> {
    let root = &queue.branch.project.root;
    let in_file = |problem: Error, change: &FileChange| {
        Some((Obstruction { reason: problem.cause, files: vec![change.path.clone()] }, false))
    };
    let has_left = || {
        let reason = format!("you have left the branch {}", queue.branch.name);
        Obstruction { reason, files: Vec::new() }
    };
    // Such a story is committed again, and needs the entries before it for that.
    for later in &queue.entries {
        if !entry.is_on_branch && queue.adds_log_left_behind(later)? {
            return Ok(Some((has_left(), queue.plan()?.is_ok())));
        }
    }
    let mut changes = Vec::new();
    for change in entry.changes(&queue.objects)? {
        if queue.is_in_checkout(&change.path)? {
            changes.push(change);
        } else if !queue.has_queued_stories() {
            // The next story's commit will take these learnings to the branch.
            return Ok(Some((has_left(), false)));
        }
    }
    let mut merged = Vec::new();
    for change in &changes {
        let (path, saved) = (root.join(&change.path), queue.saved(&change.path)?);
        host::files::require_writable(&path)
            .map_err(|error| Error::file("write", &path, &error))?;
        let inside = queue.branch.project.destination(&path);
        match inside.and_then(|_| queue.merge(&entry.meta, change, saved.as_deref())) {
            Ok(content) => {
                if plan_folder::named_by(&change.path).is_some() {
                    let [old, new] = [&saved, &content]
                        .map(|it| String::from_utf8_lossy(it.as_deref().unwrap_or_default()));
                    require_writable(&path, &plan::folder::changes(&old, &new))?;
                }
                merged.push((saved, content));
            }
            Err(problem) => return Ok(in_file(problem, change)),
        }
    }

    if let (Some(commit), false) = (entry.commit, entry.is_on_branch) {
        // A disk that is found full only afterwards leaves the user's files behind their branch.
        let contents = (changes.iter().zip(&merged))
            .filter_map(|(change, (_, content))| Some((change, content.as_deref()?)));
        if let Some((change, longest)) = contents.max_by_key(|(_, content)| content.len()) {
            host::files::require_room(&queue.branch.repository.location.git_dir, longest)
                .map_err(|error| Error::file("write", &root.join(&change.path), &error))?;
        }
        if let Some(obstacle) = queue.advance(commit, &entry.meta.files)? {
            return Ok(Some((describe(&obstacle), obstacle.is_passing())));
        }
        queue.view.entries[0].is_on_branch = true;
    }

    for (change, (saved, merged)) in changes.iter().zip(merged) {
        // The commit has brought this file to a branch that the user has left.
        if !queue.is_in_checkout(&change.path)? {
            continue;
        }
        let mut problem = None;
        queue.transaction.edit_file(&root.join(&change.path), |now| {
            if now == saved.as_deref() {
                return Ok(merged.clone());
            }
            let merged = queue.merge(&entry.meta, change, now);
            problem = merged.as_ref().err().cloned();
            Ok(merged.unwrap_or(now.map(<[u8]>::to_vec)))
        })?;
        queue.view.saved.get_mut().remove(&change.path);
        if let Some(problem) = problem {
            return Ok(in_file(problem, change));
        }
    }
    Ok(None)
}

pub(super) fn describe(obstacle: &Obstacle) -> Obstruction {
    let (reason, files) = match obstacle {
        Obstacle::Files(files) => {
            (format!("you have uncommitted changes in {}", text::list(files)), files.clone())
        }
        Obstacle::Unsaved(files) => {
            (format!("you have unsaved changes in {}", text::list(files)), files.clone())
        }
        Obstacle::Unfinished(Unfinished(what)) => (format!("a {what} is under way"), Vec::new()),
        Obstacle::Refused(words) => (text::one_line(words, 400), Vec::new()),
    };
    Obstruction { reason, files }
}
