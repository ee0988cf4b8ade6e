//! Following a plan's journal and its branches from outside its worker.

use std::borrow::Cow;

use host::git::Oid;
use journal::{Entry, Journal, Relocation, State};
use message::{Error, Result};
use plan::Plan;
use policy::status::{Detail, Sources};
use policy::{plan_identity, rewording};
use protocol::{RunStatus, Status, StoryStatus};

use crate::apart;
use crate::editors;
use crate::plan_file::PlanFile;
use crate::project::Project;
use crate::story_commit::committed_files;
use crate::whereabouts;

/// A project with as much of its journal as has been read.
#[derive(Debug, Clone)]
pub struct Monitor {
    pub project: Project,
    journal: Journal,
    is_live: bool,
    /// The branches that have moved without the journal's knowledge, and what that did to stories.
    moved: Vec<(String, Oid)>,
    relocations: Vec<Relocation>,
}

impl Monitor {
    /// Reads nothing yet: the first [`Self::follow`] shows the whole journal.
    pub fn new(project: Project) -> Self {
        let journal = project.store().map_or_else(Journal::nowhere, |store| store.unread_journal());
        Self { project, journal, is_live: false, moved: Vec::new(), relocations: Vec::new() }
    }

    /// One that has read all that there is.
    pub(crate) fn caught_up(project: &Project) -> Result<Self> {
        let mut monitor = Self::new(project.clone());
        monitor.follow(|_, _| {})?;
        Ok(monitor)
    }

    /// Reads what is new, and shows each entry with the state after it.
    ///
    /// A worker that dies writes nothing, so call this now and then while [`Self::is_live`].
    pub fn follow(&mut self, mut on_entry: impl FnMut(&Entry, &State)) -> Result<()> {
        let Some(store) = self.project.store() else { return Ok(()) };
        // A worker may start or end while the journal is read. Neither must look like a crash.
        let was_live = store.has_worker();
        let mut has_news = false;
        let followed = self.journal.follow(|entry, state| {
            has_news |= !entry.event.is_transient();
            on_entry(entry, state);
        });
        followed.map_err(|error| Error::file("read", &store.journal_path(), &error))?;
        self.is_live = was_live || store.has_worker();
        // The journal can be shown even if git cannot be read.
        if let Err(error) = self.follow_branches(has_news) {
            tracing::debug!(%error, "cannot look for the stories' commits");
        }
        Ok(())
    }

    fn follow_branches(&mut self, has_news: bool) -> Result<()> {
        let ((repository, _), state) = (self.project.repository()?, self.journal.state());
        let moved = whereabouts::moved_branches(&repository, state)?;
        if moved == self.moved && !has_news {
            return Ok(());
        }
        self.relocations.clear();
        for (branch, tip) in &moved {
            let (objects, own) = (repository.objects()?, committed_files(&self.project));
            self.relocations.extend(whereabouts::trace(&objects, &own, state, (branch, *tip))?);
        }
        self.moved = moved;
        Ok(())
    }

    pub fn state(&self) -> &State {
        self.journal.state()
    }

    /// What is known of the stories of `plan`, as the user has edited or replaced it since.
    pub(crate) fn state_of(&self, plan: &Plan) -> Cow<'_, State> {
        let mut state = rewording::applied(plan, self.state());
        if plan_identity::is_replaced(plan, &state) {
            state.to_mut().forget_plan();
        }
        state
    }

    /// Whether a worker was alive at the last [`Self::follow`].
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    pub fn run(&self) -> Option<RunStatus> {
        self.state().run.as_ref().map(|run| RunStatus::new(run, self.state(), self.is_live))
    }

    /// The status of the plan as it is saved. A broken or empty plan is an error.
    pub fn status(&self) -> Result<Status> {
        let file = if self.project.is_bare() { None } else { Some(self.project.read_plan()?) };
        let errors = file.as_ref().map_or(0, |it| self.project.errors_in(&it.text, &it.plan).len());
        Ok(Status { errors, ..self.status_of(file.as_ref().map(|file| &file.plan)) })
    }

    /// The status of any version of the plan, even a broken one. Pass `None` for a loop without one.
    ///
    /// A version older than the journal shows the marks that it lacks as lost.
    pub fn status_of(&self, plan: Option<&Plan>) -> Status {
        let recorded = sources(&self.project, self.state(), self.is_live);
        let sources = Sources { relocations: &self.relocations, ..recorded };
        let mut status = derive(&self.project, plan, sources);
        for story in &mut status.stories {
            story.folder.take_if(|folder| !folder.is_dir());
        }
        if !status.in_the_way.is_empty()
            && let Some(store) = self.project.store()
        {
            let unsaved = editors::unsaved_files(store.location());
            status.unsaved =
                unsaved.into_iter().filter(|it| status.in_the_way.contains(it)).collect();
        }
        policy::actions::add_to(&mut status);
        status.actions.retain(|action| self.project.supports(*action));
        status.plan_argument = self.project.plan_argument().map(str::to_owned);
        render::hints::add_to(&mut status);
        status
    }
}

/// A status to decide on. It has no actions and hints, and takes the journal's word for the commits.
pub(crate) fn recorded_status(
    project: &Project,
    plan: Option<&Plan>,
    state: &State,
    is_live: bool,
) -> Status {
    derive(project, plan, sources(project, state, is_live))
}

/// The same for a worker's next move.
pub(crate) fn status_for_next_move(
    project: &Project,
    plan: Option<&Plan>,
    state: &State,
) -> Status {
    derive(project, plan, Sources { detail: Detail::ForNextMove, ..sources(project, state, true) })
}

fn sources<'a>(project: &'a Project, state: &'a State, is_live: bool) -> Sources<'a> {
    let (limits, owner) = (&project.settings.limits, project.plan_owner());
    Sources { state, is_live, limits, owner, relocations: &[], detail: Detail::Full }
}

fn derive(project: &Project, plan: Option<&Plan>, sources: Sources) -> Status {
    let path = dunce::simplified(&project.plan_file()).display().to_string();
    let marked = plan.and_then(|plan| apart::with_marks_of_branch(project, plan, sources.state));
    policy::status::derive(marked.as_ref().or(plan), &sources, project.plan_path.clone(), path)
}

/// The story that `id` is a unique prefix of, even if it has landed and been pruned since.
pub(crate) fn find_story(status: &Status, file: &PlanFile, id: &str) -> Result<StoryStatus> {
    let in_plan = file.find(id);
    let pruned: Vec<_> = status.pruned.iter().filter(|story| story.id.starts_with(id)).collect();
    let found = status.story(id).or_else(|| match &in_plan {
        Ok(story) => status.story(&story.id),
        Err(_) if pruned.len() == 1 => Some(pruned[0]),
        Err(_) => None,
    });
    found.cloned().ok_or_else(|| in_plan.expect_err("every story of the plan has a status"))
}
