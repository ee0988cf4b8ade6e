//! The branch that a plan's stories land on.

use std::sync::Arc;

use host::git::{Head, Oid, Repository, Unfinished, branch_ref};
use host::shared::Shared;
use message::{Error, Result, text};
use plan::Plan;
use protocol::Status;
use runner::LoopFiles;

use super::entry::queued_branch;
use super::merge_queue::MergeQueue;
use crate::project::Project;
use crate::recorder::Recorder;
use crate::stop::StopSignal;
use crate::store::Store;
use crate::{apart, monitor};

pub(crate) struct Branch {
    pub(crate) name: String,
    pub(crate) project: Project,
    pub(crate) loop_files: LoopFiles,
    pub(crate) repository: Repository,
    pub(crate) store: Store,
    pub(crate) signs_commits: bool,
    pub(crate) recorder: Arc<Recorder>,
    pub(crate) stop: Arc<StopSignal>,
    /// Where it was when it was last looked at.
    pub(super) last_tip: Shared<Option<Oid>>,
    pub(super) merge_queue: MergeQueue,
    /// Held while the queue is replayed on the user's commits, so that only one thread checks that.
    pub(super) commit_turn: Shared<()>,
}

impl Branch {
    /// Changes nothing on disk.
    pub(crate) fn new(
        project: &Project,
        name: String,
        recorder: Arc<Recorder>,
        stop: Arc<StopSignal>,
    ) -> Result<Self> {
        let (repository, store) = project.repository()?;
        let is_confined = project.settings.confines_agents();
        Ok(Self {
            project: project.clone(),
            loop_files: project.loop_files(),
            signs_commits: repository.signs_commits()?,
            repository: if is_confined { repository.without_hooks() } else { repository },
            last_tip: Shared::default(),
            merge_queue: MergeQueue::default(),
            commit_turn: Shared::default(),
            name,
            store,
            recorder,
            stop,
        })
    }

    /// The one that the loop's work is on: that of a live run, of queued stories or of a run that
    /// another plan's has pushed aside, and otherwise the user's.
    pub(crate) fn in_use(
        project: &Project,
        recorder: Arc<Recorder>,
        stop: Arc<StopSignal>,
    ) -> Result<Self> {
        project.require_settings()?;
        let (repository, store) = project.repository()?;
        let current = repository.head()?;
        let wanted = match queued_branch(&repository, &store)? {
            None if store.has_worker() || current == Head::Detached => {
                recorder.with_state(|state| Some(state.run.as_ref()?.start.branch.clone()))
            }
            None => recorder.with_state(|state| {
                apart::branch_left_aside(project, &repository, state, &current)
            })?,
            queued => queued,
        };
        let name = choose_branch(&repository, wanted, &current)?;
        if repository.resolve(&branch_ref(&name))?.is_none() {
            require_usable(&repository)?;
        }
        store.create()?;
        Self::new(project, name, recorder, stop)
    }

    pub(crate) fn status(&self, plan: Option<&Plan>) -> Status {
        let is_live = self.store.has_worker();
        self.recorder
            .with_state(|state| monitor::recorded_status(&self.project, plan, state, is_live))
    }
}

/// Gives the commit that the checkout is on, if commits can be made on top of it.
pub(crate) fn require_usable(repository: &Repository) -> Result<Oid> {
    repository.version()?;
    if let Some(Unfinished(operation)) = repository.unfinished() {
        return Err(Error::new(
            format!("a {operation} is under way"),
            format!("finish it, or run `git {operation} --abort`"),
        ));
    }
    let head = repository.resolve("HEAD")?.ok_or_else(|| {
        Error::new(
            "the repository has no commit yet",
            "make one with `git add -A && git commit -m \"Start\"`, or run `ralph-loop init`",
        )
    })?;
    require_identity(repository)?;
    Ok(head)
}

pub(crate) fn require_identity(repository: &Repository) -> Result<()> {
    if repository.has_identity()? {
        return Ok(());
    }
    Err(Error::new(
        "git does not know your name and email, so it cannot commit",
        "run `git config user.name \"Your Name\"` and `git config user.email you@example.com`, \
         or let `ralph-loop init` ask for them",
    ))
}

pub(crate) fn choose_branch(
    repository: &Repository,
    wanted: Option<String>,
    current: &Head,
) -> Result<String> {
    match (wanted.filter(|name| !name.is_empty()), current) {
        (Some(name), _) if repository.is_valid_branch_name(&name)? => Ok(name),
        (Some(name), _) => Err(Error::new(
            format!("{:?} is not a valid branch name", text::plain(&name)),
            "correct the plan's `branchName`, or pass `--branch NAME`",
        )),
        (None, Head::Branch(name)) => Ok(name.clone()),
        (None, Head::Detached) => Err(Error::new(
            "HEAD is detached, so there is no branch to land on",
            "switch to a branch, or pass `--branch NAME` to make one",
        )),
    }
}
