//! Putting one of the loop's files into a commit.

use host::git::Oid;
use host::plan_folder;
use message::Result;

use super::view::QueueView;
use crate::documents::dialect_at;

/// A file of a commit with its content, or with `None` to remove it.
pub(super) type CommittedFile = (String, Option<Vec<u8>>);

/// What gives one of the loop's files this content in a commit on top of `parent`.
///
/// Of a plan's folder, only the files that the loop changes are committed. What the user has done
/// to the others is theirs to commit, as with any file.
pub(super) fn files_to_commit(
    queue: &QueueView,
    parent: Oid,
    path: &str,
    content: Option<&[u8]>,
) -> Result<Vec<CommittedFile>> {
    let repository = &queue.branch.repository;
    if plan_folder::named_by(path).is_none() {
        return Ok(vec![(path.to_owned(), content.map(<[u8]>::to_vec))]);
    }
    let saved = queue.saved(path)?;
    let [saved, after] =
        [saved.as_deref(), content].map(|it| String::from_utf8_lossy(it.unwrap_or_default()));
    let (mut files, mut new_files) = (Vec::new(), Vec::new());
    for change in plan::folder::changes(&saved, &after) {
        let path = format!("{path}{}", change.name);
        let is_tracked = queue.objects.entry(parent, &path)?.is_some();
        if is_tracked || repository.ignored(std::slice::from_ref(&path))?.is_empty() {
            files.push((path, change.after.map(Vec::from)));
            if !is_tracked {
                new_files.extend(change.after.map(|it| (change.name, it)));
            }
        }
    }
    if !new_files.is_empty() {
        files.extend(former_names(queue, parent, path, &after, &new_files)?);
    }
    Ok(files)
}

/// Removes the files that the user has renamed to one of `new_files`, or the commit would have
/// their stories twice. `folder` holds `packed` once the change has landed.
fn former_names(
    queue: &QueueView,
    parent: Oid,
    folder: &str,
    packed: &str,
    new_files: &[(&str, &str)],
) -> Result<Vec<CommittedFile>> {
    let dialect = dialect_at(&queue.branch.project.plan_file());
    let id = |(name, text): (&str, &str)| {
        plan::Plan::parse(text, dialect.for_file(name)).stories.pop().map(|story| story.id)
    };
    let ids: Vec<_> = new_files.iter().copied().filter_map(id).collect();
    let committed = queue.objects.read(parent, folder, usize::MAX)?.unwrap_or_default();
    let committed = String::from_utf8_lossy(&committed);
    let changes = plan::folder::changes(&committed, packed).into_iter();
    let gone = changes.filter(|it| it.after.is_none()).filter_map(|it| Some((it.name, it.before?)));
    let renamed = gone.filter(|file| id(*file).is_some_and(|id| ids.contains(&id)));
    Ok(renamed.map(|(name, _)| (format!("{folder}{name}"), None)).collect())
}
