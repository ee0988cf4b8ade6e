//! Which checks a tree has to pass. During a run, one goes only with its project's folder.

use std::collections::HashSet;
use std::sync::Arc;

use detect::{Files, Names};
use host::git::{self, Objects, Oid};
use host::shared::Shared;
use host::text_file::read_text;
use plan::{Plan, Story};
use runner::{Check, NOTES, Origin};

use crate::project::Project;

pub(crate) struct Checklist {
    known: Shared<Vec<Check>>,
    /// `None` if the checks are configured. Otherwise those that the project's notes name.
    noted: Option<Vec<detect::Check>>,
    plan_path: String,
}

impl Checklist {
    pub(crate) fn new(project: &Project) -> Self {
        let plan = project.read_plan().ok();
        Self::with_plan(project, plan.as_ref().map(|file| &file.plan))
    }

    pub(crate) fn with_plan(project: &Project, plan: Option<&Plan>) -> Self {
        let named = |command: &String| check(command, Origin::Named);
        let (known, noted) = match &project.settings.checks {
            Some(configured) => (configured.iter().map(named).collect(), None),
            None => {
                let notes =
                    NOTES.iter().filter_map(|name| read_text(&project.root.join(name)).ok());
                let noted: Vec<_> =
                    notes.flat_map(|(text, _)| detect::named_in_notes(&text)).collect();
                let mut known = Vec::new();
                add_new(&mut known, plan.into_iter().flat_map(|plan| &plan.checks).map(named));
                (known, Some(noted))
            }
        };
        let plan_path = project.plan_path.clone();
        Self { known: Shared::new(known), noted, plan_path }
    }

    /// The project's checks, with those that these files plainly have.
    pub(crate) fn for_tree(&self, files: &dyn Files) -> Vec<Check> {
        self.for_changes(files, &[])
    }

    /// The same, with the checks of the projects outside the plan's own that hold a changed path.
    pub(crate) fn for_changes(&self, files: &dyn Files, changed: &[String]) -> Vec<Check> {
        let mut checks = self.known.get().clone();
        // A project that is moved or deleted as a whole leaves nothing there to check.
        let is_gone = |check: &Check| {
            matches!(check.origin, Origin::Detected(_))
                && detect::folder_of(&check.command).is_some_and(|it| files.names(&it).is_empty())
        };
        checks.retain(|check| !is_gone(check));
        if let Some(noted) = &self.noted {
            let context =
                detect::Context { plan: &self.plan_path, changed, noted, ..Default::default() };
            let found = detect::project_in(files, &context).checks;
            add_new(&mut checks, found.into_iter().map(detected));
        }
        checks
    }

    /// The commands of [`Self::for_tree`].
    pub(crate) fn commands(&self, files: &dyn Files) -> Vec<String> {
        self.for_tree(files).into_iter().map(|check| check.command).collect()
    }

    /// Keeps the checks of a tree that the branch has, so that no agent can take them away.
    pub(crate) fn learn(&self, files: &dyn Files) {
        let checks = self.for_tree(files);
        add_new(&mut self.known.get(), checks);
    }
}

/// The files of a commit or a tree.
pub(crate) struct Tree<'a>(pub(crate) &'a Objects, pub(crate) Oid);

impl Files for Tree<'_> {
    fn names(&self, folder: &str) -> Vec<String> {
        self.0.names(self.1, folder).unwrap_or_default()
    }

    fn paths(&self) -> Vec<String> {
        self.0.paths(self.1).unwrap_or_default()
    }

    fn all_names(&self) -> Arc<Names> {
        runner::names_of(self, (self.0, self.1), None)
    }

    fn is_executable(&self, path: &str) -> bool {
        let entry = self.0.entry(self.1, path).ok().flatten();
        entry.is_some_and(|(_, mode)| git::is_link(mode) || mode & 0o100 != 0)
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        const MAX_BYTES: usize = 64 << 20;
        let read = |path: &str| self.0.read(self.1, path, MAX_BYTES).ok().flatten();
        let (content, (_, mode)) = (read(path)?, self.0.entry(self.1, path).ok()??);
        if !git::is_link(mode) {
            return Some(content);
        }
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        read(&format!("{folder}{}", str::from_utf8(&content).ok()?.trim_start_matches("./")))
    }
}

/// The `verify` commands of a done story.
pub(crate) fn of_done(story: &Story) -> impl Iterator<Item = Check> {
    of_other(&story.id, &story.verify)
}

/// A story's `verify` commands, as another story has to pass them.
pub(crate) fn of_other(id: &str, verify: &[String]) -> impl Iterator<Item = Check> {
    verify.iter().map(move |command| check(command, Origin::DoneStory(id.to_owned())))
}

/// The project's checks, then the story's own, then those of done stories; each command once.
pub(crate) fn combine(project: Vec<Check>, own: &[String], done: Vec<Check>) -> Vec<Check> {
    let as_own = |command: &String| check(command, Origin::Story);
    // As a story's own check, a command has to pass: neither old failures nor finding no tests
    // are then an excuse.
    let project = (project.into_iter())
        .map(|check| if own.contains(&check.command) { as_own(&check.command) } else { check });
    let checks = project.chain(own.iter().map(as_own)).chain(done);
    let mut seen = HashSet::new();
    checks.filter(|check| seen.insert(check.command.clone())).collect()
}

fn check(command: &str, origin: Origin) -> Check {
    let may_find_no_tests = matches!(origin, Origin::Named | Origin::Detected(_));
    Check { command: command.to_owned(), origin, may_find_no_tests }
}

fn detected(found: detect::Check) -> Check {
    check(&found.command, Origin::Detected(found.role))
}

fn add_new(known: &mut Vec<Check>, more: impl IntoIterator<Item = Check>) {
    for check in more {
        if !known.iter().any(|other| detect::same_command(&other.command, &check.command)) {
            known.push(check);
        }
    }
}
