//! Read-only files, which stand in for the views that a plain client lacks.

use std::path::PathBuf;
use std::{fs, io};

use engine::{Line, Project, actions, text};
use tempfile::TempDir;

use super::{Outcome, Work, brief, review_page};
use crate::session::Followed;

#[derive(Debug)]
pub(super) struct Page {
    pub(super) name: String,
    pub(super) text: String,
}

/// A private folder, made on first use.
#[derive(Debug, Default)]
pub(crate) struct Pages {
    folder: Option<TempDir>,
    count: u32,
}

impl Pages {
    /// Each page is a new file, since some editors never reload one that they have open.
    pub(super) fn save(&mut self, page: &Page) -> io::Result<PathBuf> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => none.insert(private_folder()?),
        };
        self.count += 1;
        let folder = folder.path().join(self.count.to_string());
        fs::create_dir_all(&folder)?;
        let path = folder.join(&page.name);
        fs::write(&path, &page.text)?;
        let mut permissions = fs::metadata(&path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
        Ok(path)
    }

    pub(crate) fn remove(&mut self) {
        self.folder = None;
    }
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("ralph-loop-").tempdir()
}

pub(super) fn story((project, id): (Project, String), attempt: Option<usize>) -> Work {
    brief(move || {
        let details = actions::show(&project, &id, attempt)?;
        // The ending keeps a story called "prd" from being taken for a plan.
        let name = format!("story-{}-review.md", text::slug(&details.status.id));
        Ok(Outcome::page(name, review_page::render(&details)))
    })
}

pub(super) fn report(project: Project) -> Work {
    brief(move || Ok(Outcome::page("report.md".to_owned(), actions::report(&project)?.markdown())))
}

pub(super) fn log(plan: &Followed) -> Work {
    let line = |Line { at, story, text, .. }: &Line| {
        let story = story.as_ref().map(|id| format!("{id} ")).unwrap_or_default();
        format!("{} {story}{}\n", text::local_time(*at), text.replace('\n', "\n    "))
    };
    let outcome = match plan.history.is_empty() {
        true => Outcome::info(format!("{} has not been run yet", plan.status.plan)),
        false => Outcome::page("run.log".to_owned(), plan.history.iter().map(line).collect()),
    };
    brief(move || Ok(outcome))
}
