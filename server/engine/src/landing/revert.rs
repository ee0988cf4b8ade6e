//! Taking a landed story back with a new commit.

use host::git::{Commit, Merge, Oid};
use message::{Error, Result, text};
use protocol::StoryStatus;
use runner::{FileChange, Work};

use super::commit_files::files_to_commit;
use super::land::describe;
use super::locked::LockedQueue;
use super::view::QueueView;
use crate::plan_file::PlanFile;
use crate::story_commit::committed_files;

/// In the hint of each refusal that keeping the code would avoid.
pub(crate) const KEEP_FLAG: &str = "pass `--keep`";

/// Reverts a story's change and reopens it and the `others` of its commit in the plan, or changes nothing. Each of `versions` is a
/// commit with that change alone, and the first that can be undone is. `message` is given that one.
///
/// The progress log keeps its entries, and the loop's other files are merged, so that only the
/// project's own files can conflict.
pub(crate) fn revert(
    queue: &mut LockedQueue,
    (story, others): (&StoryStatus, &[StoryStatus]),
    versions: &[Commit],
    message: impl Fn(Oid) -> String,
) -> Result<Oid> {
    let (branch, tip) = (queue.branch, queue.tip);
    let refuse =
        |why: String, hint| Error::new(format!("{} cannot be reverted: {why}", story.id), hint);
    let mut undone = Err(Vec::new());
    for version in versions {
        if undone.is_err() {
            undone = undo(queue, version)?.map(|work| (version.id, work));
        }
    }
    let (version, Work { code, mut context_files, .. }) = undone.map_err(|files| {
        let why = format!("later commits conflict with that in {}", text::list(&files));
        refuse(why, format!("reject the later stories first, or {KEEP_FLAG} to fix it forward"))
    })?;
    let plan = &branch.loop_files.plan;
    context_files.push(FileChange { path: plan.clone(), before: None, after: None });
    let edit = |change: &FileChange, now: Option<&[u8]>| {
        if change.path != *plan {
            return change.merged_into(now);
        }
        let file = PlanFile::sound(&branch.project.plan_file(), now)?;
        let stories = [story].into_iter().chain(others);
        Ok(Some(stories.fold(file, |file, it| file.reopened(&it.id, &it.title)).bytes()))
    };

    let (mut files, mut in_checkout) = (Vec::new(), Vec::new());
    for change in &context_files {
        let content = edit(change, queue.saved(&change.path)?.as_deref())?;
        if queue.objects.entry(tip, &change.path)?.is_some() {
            files.extend(files_to_commit(queue, tip, &change.path, content.as_deref())?);
        }
        if queue.is_in_checkout(&change.path)? {
            in_checkout.push(change);
        }
    }
    let tree = branch.repository.with_files(&queue.objects, code, &files)?;
    let revert = branch.repository.commit(tree, tip, &message(version), branch.signs_commits)?;
    let own: Vec<_> = context_files.iter().map(|change| change.path.clone()).collect();
    if let Some(obstacle) = queue.advance(revert, &own)? {
        return Err(refuse(describe(&obstacle).reason, "clear that, then reject it again".into()));
    }
    let write = |queue: &LockedQueue| {
        in_checkout.iter().try_for_each(|change| {
            let path = branch.project.root.join(&change.path);
            queue.transaction.edit_file(&path, |now| edit(change, now))
        })
    };
    write(queue)?;
    // The story is taken back by now, whatever the user's git has made of these files.
    if queue.mend_advance()?
        && QueueView::read(branch).is_ok_and(|now| now.is_checked_out)
        && let Err(error) = write(queue)
    {
        branch.recorder.warn(error.cause)?;
    }
    Ok(revert)
}

/// The tip without a commit's change, or the files in which later commits conflict with that.
fn undo(queue: &LockedQueue, commit: &Commit) -> Result<Result<Work, Vec<String>>> {
    let (branch, parent) = (queue.branch, commit.parent.unwrap_or(commit.id));
    let context = branch.loop_files.context_files(&branch.project.root);
    let mut context_files = Vec::new();
    for path in queue.objects.changed_paths(parent, commit.id)?.into_iter().map(|it| it.path) {
        if context.contains(&path) {
            let load = |commit| branch.repository.load_file(commit, &path);
            context_files.push(FileChange { before: load(commit.id)?, after: load(parent)?, path });
        }
    }
    let committed = committed_files(&branch.project);
    let own = context_files.iter().map(|it| it.path.as_str()).chain(committed.plan_and_log());
    let undone = queue.objects.take_paths(parent, commit.id, own)?;
    Ok(match queue.objects.replay((commit.id, undone), queue.tip)? {
        Merge::Clean(code) => Ok(Work { base: queue.tip, code, context_files }),
        Merge::Conflict(files) => Err(files),
    })
}
