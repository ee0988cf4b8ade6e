//! What all jobs of a run or a command have in common, worked out from the settings.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use agents::Agent;
use host::sandbox::{Confinement, Engine, Sandbox};
use host::shared::Shared;
use kubernetes::Cluster;
use message::{Error, Result, text};
use runner::{Job, Machine, Neighbours, Rules, Setup, Task, Work};
use settings::{RunnerKind, SandboxKind, Settings};

use super::numbers::JobNumbers;
use crate::checklist::Checklist;
use crate::project::Project;
use crate::recorder::Recorder;
use crate::regressions::Regressions;
use crate::stop::StopSignal;
use crate::store::Store;

pub(crate) struct Workspaces {
    pub(crate) machine: Arc<Machine>,
    pub(crate) rules: Rules,
    pub(crate) checklist: Checklist,
    pub(crate) regressions: Regressions,
    /// Whether jobs go to `cluster`. If not, an attempt from before a crash may still be there.
    pub(crate) is_remote: bool,
    pub(crate) cluster: Arc<Cluster>,
    pub(super) settings: Settings,
    pub(super) store: Store,
    /// The branch that work is for.
    pub(super) branch: String,
    pub(super) recorder: Arc<Recorder>,
    pub(super) stop: Arc<StopSignal>,
    /// The numbers of the worktrees in which this process has run jobs.
    pub(super) used: Shared<BTreeSet<u32>>,
    pub(super) numbers: JobNumbers,
}

impl Workspaces {
    pub(crate) fn new(
        project: &Project,
        branch: &str,
        recorder: Arc<Recorder>,
        stop: Arc<StopSignal>,
    ) -> Result<Self> {
        let ((repository, store), settings) = (project.repository()?, &project.settings);
        let hooks_dir = repository.hooks_dir()?;
        let mut copied = runner::to_copy(&repository, settings.copy.as_deref())?;
        copied.extend(runner::ignored_hooks(&repository, &hooks_dir)?);
        let plan = project.read_plan().ok();
        let plan = plan.iter().map(|file| &file.plan);
        let in_plan =
            plan.flat_map(|plan| plan.stories.iter().flat_map(|it| &it.verify).chain(&plan.checks));
        let commands = settings.checks.iter().chain(&settings.setup).flatten().chain(in_plan);
        let machine = Machine {
            neighbours: Neighbours::find(&repository, commands)?,
            configured_hooks: repository.configured_hooks()?,
            is_trusted_by_mise: Default::default(),
            confinement: confinement(settings)?,
            copied,
            readable: project.readable_folders(),
            writable: project.writable_folders(),
            hidden: Store::shared_folder(&repository.location),
            known_failures: Default::default(),
            repository: if settings.confines_agents() {
                repository.without_hooks()
            } else {
                repository
            },
            hooks_dir,
        };
        let setup = match (&settings.setup, &settings.checks) {
            (Some(commands), _) => Setup::Commands(commands.clone()),
            (None, Some(_)) => Setup::DetectedFromManifests,
            (None, None) => Setup::Detected,
        };
        let check_timeout = settings.limits.check_timeout.get();
        // Only a run goes back for the commands that were left out.
        let regression_time =
            if recorder.is_workers() { settings.limits.regression_time.get() } else { None };
        let tell = {
            let recorder = recorder.clone();
            move |words| recorder.tell_of_wait(words)
        };
        let (pods, plan) = (settings.kubernetes.clone(), project.plan_path.clone());
        Ok(Self {
            is_remote: settings.runner == RunnerKind::Kubernetes,
            cluster: Arc::new(Cluster::new(pods, plan, store.cluster_jobs(), tell)),
            machine: Arc::new(machine),
            rules: Rules {
                loop_files: project.loop_files(),
                setup,
                teardown: settings.teardown.clone(),
                check_timeout,
                regression_time,
            },
            checklist: Checklist::new(project),
            regressions: Regressions::new(regression_time),
            used: Shared::default(),
            numbers: JobNumbers::default(),
            settings: settings.clone(),
            branch: branch.to_owned(),
            store,
            recorder,
            stop,
        })
    }

    /// A job for the workspace with these `records`.
    pub(super) fn job(&self, records: &Path, work: &Work, task: Task) -> Result<Job> {
        // Every run releases the checkout, which runs no command and must not use up the first number.
        let number =
            if task == Task::Release { 0 } else { self.numbers.of(&self.store, records)? };
        Ok(Job { rules: self.rules.clone(), number, work: work.clone(), task })
    }

    /// Fails if an agent is known not to start. Of one in an image, only a pod can tell.
    pub(crate) fn require_agent(&self, agent: &Agent) -> Result<()> {
        if !self.is_remote {
            agent.locate_for(&self.machine.confinement, self.machine.repository.root())?;
        } else if let Some(secret) =
            agent.env.iter().find_map(|(name, value)| host::secrets::in_variable(name, value))
        {
            return Err(Error::new(
                format!(
                    "the agent's `env` holds the secret {}, and no secret is sent to a pod",
                    secret.name
                ),
                "put it into a Secret, and name that in `secrets` under [kubernetes]",
            ));
        }
        Ok(())
    }

    /// A warning about the untracked files that a worktree would get, and a pod does not.
    pub(crate) fn withheld_files(&self) -> Option<String> {
        let files =
            if self.is_remote { kubernetes::files_with_secrets(&self.machine) } else { Vec::new() };
        let files = files.first().map(|_| text::list(&files))?;
        Some(format!("pods do not get {files}, since no secret is sent to a pod"))
    }

    /// The user's uncommitted files, other than those that an agent is given.
    pub(crate) fn unseen_files(&self) -> Result<Vec<String>> {
        self.machine.unseen_files(&self.rules.loop_files)
    }
}

/// The sandbox that the settings ask for. One that is missing is an error.
pub(crate) fn confinement(settings: &Settings) -> Result<Confinement> {
    let container = |engine| match settings.sandbox_image.clone() {
        Some(image) => Ok(Confinement::Container { engine, image }),
        None => Err(Error::new(
            "a container sandbox needs an image",
            "set `sandbox_image` in ralph-loop.toml to one that holds the agent and your tools",
        )),
    };
    let confinement = match settings.sandbox {
        Some(SandboxKind::Bubblewrap) => Confinement::Bubblewrap,
        Some(SandboxKind::Docker) => container(Engine::Docker)?,
        Some(SandboxKind::Podman) => container(Engine::Podman)?,
        Some(SandboxKind::None) | None if settings.sandbox_prefix.is_empty() => Confinement::None,
        Some(SandboxKind::None) | None => Confinement::Prefix(settings.sandbox_prefix.clone()),
    };
    Sandbox { confinement: confinement.clone(), ..Sandbox::default() }.probe()?;
    Ok(confinement)
}
