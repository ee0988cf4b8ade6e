//! Making a story's one commit.

use host::git::Oid;
use host::secrets::mask;
use journal::StoryRef;
use message::{Result, text};
use runner::{FileChange, Work};

use super::branch::Branch;
use super::commit_files::files_to_commit;
use super::entry::EntryMeta;
use super::locked::LockedQueue;
use super::view::QueueView;
use crate::jobs::Jobs;
use crate::plan_file::PlanFile;
use crate::whereabouts::{ATTEMPT_TRAILER, STORY_TRAILER};

/// The longest subject that commitlint's usual rules allow.
const MAX_SUBJECT: usize = 100;

/// The commit's message as git's hooks leave it. One that refuses the story's own words does not
/// stop the run, but gets the message without them.
pub(super) fn vetted_message(
    branch: &Branch,
    jobs: &Jobs,
    work: &Work,
    (stories, title): (&[StoryRef], &str),
    attempt: u32,
) -> Result<String> {
    let short = message(branch, stories, title, attempt);
    let (subject, rest) = short.split_once("\n\n").unwrap_or((&short, ""));
    let body = match stories {
        [] => String::new(),
        [story] => body(branch, story, subject),
        _ => stories
            .iter()
            .map(|it| text::one_line(&mask(&format!("- {}: {}", it.id, it.title)), MAX_SUBJECT))
            .collect::<Vec<_>>()
            .join("\n"),
    };
    if !body.is_empty()
        && let Ok(whole) = jobs.vet_message(work, format!("{subject}\n\n{body}\n\n{rest}"))
    {
        return Ok(whole);
    }
    jobs.vet_message(work, short)
}

/// What the saved plan says of the story. It may be broken elsewhere, while the user types.
fn body(branch: &Branch, story: &StoryRef, subject: &str) -> String {
    let file = PlanFile::read(&branch.project.plan_file()).ok();
    let Some(story) = file.as_ref().and_then(|file| file.plan.story(&story.id)) else {
        return String::new();
    };
    let criteria: Vec<_> = story.criteria.iter().map(|it| mask(&it.text)).collect();
    render::commit_body(subject, &mask(&story.title), &mask(&story.description), &criteria)
}

/// A message with no word of the story but its title, or for an iteration with this `title`.
pub(crate) fn message(branch: &Branch, stories: &[StoryRef], title: &str, attempt: u32) -> String {
    let run = branch.recorder.with_state(|state| state.run.as_ref().map_or(0, |run| run.start.run));
    let usual = if stories.is_empty() { "feat: {title}" } else { "feat({id}): {title}" };
    let template = branch.project.settings.git.message.as_deref().unwrap_or(usual);
    let ids: Vec<_> = stories.iter().map(|story| text::one_line(&story.id, 200)).collect();
    let id = ids.first().cloned().unwrap_or_else(|| attempt.to_string());
    let title = match ids.len() {
        0 | 1 => text::one_line(&mask(title), 200),
        count => format!("{}, and {} more", text::one_line(&mask(title), 60), count - 1),
    };
    let values = [("{id}", &id), ("{title}", &title), ("{title_lower}", &title.to_lowercase())];

    let filled = fill(template, &values);
    let (subject, body) = filled.split_once('\n').unwrap_or((&filled, ""));
    let story: String = ids.iter().map(|id| format!("{STORY_TRAILER}: {id}\n")).collect();
    let trailers = format!("Ralph-Run: {run}\n{ATTEMPT_TRAILER}: {attempt}\n{story}");
    let parts = [&text::one_line(subject, MAX_SUBJECT), body.trim(), &trailers];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Fills in one pass, so that a placeholder inside a title stays text.
fn fill(template: &str, values: &[(&str, &String)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some(next) = rest.chars().next() {
        let (taken, value) = match values.iter().find(|(name, _)| rest.starts_with(name)) {
            Some((name, value)) => (name.len(), value.as_str()),
            None => (next.len_utf8(), &rest[..next.len_utf8()]),
        };
        filled.push_str(value);
        rest = &rest[taken..];
    }
    filled
}

/// Commits `code` on top of the queue, with `changes` merged into the loop's files, and anchors
/// the commit. `name` is the ref of an earlier version of the same entry.
pub(super) fn commit(
    queue: &mut LockedQueue,
    name: Option<String>,
    (code, changes): (Oid, &[FileChange]),
    message: &str,
    meta: EntryMeta,
) -> Result<Oid> {
    let parent = queue.head();
    let (mut files, mut merged) = (Vec::new(), Vec::new());
    for change in changes {
        let (path, before) = (change.path.clone(), queue.to_merge_into(change)?);
        let mut after = queue.merge(&meta, change, before.as_deref())?;
        if is_tracked(queue, parent, &path, before.is_none())? {
            files.extend(files_to_commit(queue, parent, &path, after.as_deref())?);
        } else if after.is_none() {
            // Git could not give back a file that it never had.
            after.clone_from(&before);
        }
        merged.push(FileChange { path, before, after });
    }
    let tree = queue.branch.repository.with_files(&queue.objects, code, &files)?;
    let commit =
        queue.branch.repository.commit(tree, parent, message, queue.branch.signs_commits)?;
    queue.enqueue(name, Some(commit), meta, &merged)?;
    Ok(commit)
}

/// A commit with the tree that `work` is going to have, apart from the plan and the log.
pub(super) fn provisional_commit(queue: &QueueView, work: &Work) -> Result<Oid> {
    let mut files = Vec::new();
    for change in &work.context_files {
        if is_tracked(queue, work.base, &change.path, change.before.is_none())? {
            let before = queue.branch.repository.load_file(work.base, &change.path)?;
            let after = change.merged_into(before.as_deref())?;
            files.extend(files_to_commit(queue, work.base, &change.path, after.as_deref())?);
        }
    }
    let tree = queue.branch.repository.with_files(&queue.objects, work.code, &files)?;
    Ok(queue.objects.write_record(tree, work.base, "Ahead in the merge queue")?)
}

/// Whether one of the loop's files belongs in a commit on top of `parent`.
fn is_tracked(queue: &QueueView, parent: Oid, path: &str, is_new: bool) -> Result<bool> {
    if let Some((_, mode)) = queue.objects.entry(parent, path)? {
        return Ok(!host::git::is_link(mode));
    }
    if path == queue.branch.loop_files.log {
        return Ok(queue.may_add_log(parent)? && !queue.is_log_left_behind()?);
    }
    Ok(is_new && queue.branch.repository.ignored(&[path.to_owned()])?.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_placeholder_in_a_title_stays_text() {
        let (id, title) = ("{title}".to_owned(), "é {id}".to_owned());
        assert_eq!(
            super::fill("{id}: {title} {x}", &[("{id}", &id), ("{title}", &title)]),
            "{title}: é {id} {x}"
        );
    }
}
