//! Landing: moving the branch to the front of the queue, and updating the user's files.

use host::git::{Obstacle, Unfinished};
use host::plan_folder;
use journal::{Event, Obstruction};
use message::{Error, Result, text};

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
    loop {
        let entries = next_to_land(queue).to_vec();
        let Some(entry) = entries.last() else { break };
        if let Some((Obstruction { reason, files }, is_passing)) = land_entries(queue, &entries)? {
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
        entries.iter().try_for_each(|entry| queue.remove(&entry.name))?;
    }
    Ok(true)
}

/// The first entry. If the user has left the branch, what failed attempts wrote gets there only in
/// the next story's commit, so those entries land with that story or not at all.
fn next_to_land<'a>(queue: &'a QueueView) -> &'a [QueueEntry] {
    match queue.entries.iter().position(|entry| entry.commit.is_some()) {
        Some(story) if !queue.is_checked_out => &queue.entries[..=story],
        _ => queue.entries.get(..1).unwrap_or_default(),
    }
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

/// Gives what is in the way, and whether that passes by itself. Only the last entry has a commit.
fn land_entries(
    queue: &mut LockedQueue,
    entries: &[QueueEntry],
) -> Result<Option<(Obstruction, bool)>> {
    let Some(last) = entries.last() else { return Ok(None) };
    let root = &queue.branch.project.root;
    let in_file = |problem: Error, path: &String| {
        Some((Obstruction { reason: problem.cause, files: vec![path.clone()] }, false))
    };
    let has_left = || {
        let reason = format!("you have left the branch {}", queue.branch.name);
        Obstruction { reason, files: Vec::new() }
    };
    // Such a story is committed again, and needs the entries before it for that.
    for later in &queue.entries {
        if !last.is_on_branch && queue.adds_log_left_behind(later)? {
            return Ok(Some((has_left(), queue.plan()?.is_ok())));
        }
    }
    let mut paths = Vec::new();
    for path in entries.iter().flat_map(|entry| &entry.meta.files) {
        if !queue.is_in_checkout(path)? {
            if last.commit.is_none() {
                return Ok(Some((has_left(), false)));
            }
        } else if !paths.contains(&path) {
            paths.push(path);
        }
    }
    let mut merged = Vec::new();
    for &path in &paths {
        let (file, saved) = (root.join(path), queue.saved(path)?);
        host::files::require_writable(&file)
            .map_err(|error| Error::file("write", &file, &error))?;
        let inside = queue.branch.project.destination(&file);
        match inside.and_then(|_| queue.merge_all(entries, path, saved.clone())) {
            Ok(content) => {
                if plan_folder::named_by(path).is_some() {
                    let [old, new] = [&saved, &content]
                        .map(|it| String::from_utf8_lossy(it.as_deref().unwrap_or_default()));
                    require_writable(&file, &plan::folder::changes(&old, &new))?;
                }
                merged.push((saved, content));
            }
            Err(problem) => return Ok(in_file(problem, path)),
        }
    }

    if let (Some(commit), false) = (last.commit, last.is_on_branch) {
        // A disk that is found full only afterwards leaves the user's files behind their branch.
        let contents = (paths.iter().zip(&merged))
            .filter_map(|(path, (_, content))| Some((path, content.as_deref()?)));
        if let Some((path, longest)) = contents.max_by_key(|(_, content)| content.len()) {
            host::files::require_room(&queue.branch.repository.location.git_dir, longest)
                .map_err(|error| Error::file("write", &root.join(path), &error))?;
        }
        if let Some(obstacle) = queue.advance(commit, &last.meta.files)? {
            return Ok(Some((describe(&obstacle), obstacle.is_passing())));
        }
        queue.view.entries[entries.len() - 1].is_on_branch = true;
    }

    for (path, (saved, merged)) in paths.into_iter().zip(merged) {
        // The commit has brought this file to a branch that the user has left.
        if !queue.is_in_checkout(path)? {
            continue;
        }
        let mut problem = None;
        queue.transaction.edit_file(&root.join(path), |now| {
            if now == saved.as_deref() {
                return Ok(merged.clone());
            }
            let now = now.map(<[u8]>::to_vec);
            let merged = queue.merge_all(entries, path, now.clone());
            problem = merged.as_ref().err().cloned();
            Ok(merged.unwrap_or(now))
        })?;
        queue.view.saved.get_mut().remove(path);
        if let Some(problem) = problem {
            return Ok(in_file(problem, path));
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
