//! The runner that works on this machine: in a worktree, or with `--in-place` in the user's checkout.

mod agent;
mod build_output;
mod check_output;
mod checks;
mod collect;
mod command;
mod environment;
mod git_hooks;
mod ignored_source;
mod in_place;
mod inputs;
mod layout;
mod look;
mod neighbours;
mod other_code;
mod outside_work;
mod prepared;
mod private_files;
mod proof;
mod setup;
mod teardown;
mod trust;
mod unrunnable;
mod workspace;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use host::git::{Objects, Oid, Repository, Worktree};
use host::process::Cancel;
use message::Result;

pub use environment::INSIDE_LOOP;
pub use in_place::require_clean;
pub use look::{Folder, Seen};
pub use neighbours::Neighbours;
pub use private_files::{ignored_hooks, secrets_in, to_copy};
pub use workspace::{AGENT_NAME, Machine, Place, Site};

use self::prepared::{Preparation, Prepared};
use self::setup::SetUp;
use self::workspace::Workspace;
use crate::Runner;
use crate::job::{AgentCall, Job, Task};
use crate::result::{JobEvent, JobResult, Reply};
use crate::work::{InputFiles, Work};

pub struct LocalRunner {
    machine: Arc<Machine>,
    site: Site,
    worktree: Worktree,
    objects: Objects,
    /// The work that the last job left ready, so that the next need not check it out again.
    holds: Cell<Option<Work>>,
    /// The other files that it left there, if it listed them. In a large tree, that takes a while.
    others: Cell<Option<Vec<String>>>,
    preparation: Cell<Option<Preparation>>,
}

impl LocalRunner {
    /// A worktree that is new is made at the commit `at`. The caller must have `site` to itself for
    /// as long as any git process of `repository` lives.
    pub fn open(
        machine: Arc<Machine>,
        repository: &Repository,
        site: Site,
        at: Oid,
    ) -> Result<Self> {
        let worktree = match &site.place {
            Place::Worktree(root) => Worktree::open(repository, root, &site.records, at)?,
            Place::Checkout { .. } => Worktree::in_place(repository, &site.records)?,
        };
        Ok(Self {
            objects: repository.objects()?,
            machine,
            site,
            worktree,
            holds: Cell::default(),
            others: Cell::default(),
            preparation: Cell::default(),
        })
    }
}

impl Site {
    /// Whether the place with these records has been set up, and not torn down since.
    pub fn needs_teardown(records: &Path) -> bool {
        teardown::record(records).exists()
    }
}

impl Runner for LocalRunner {
    fn run(
        &self,
        job: &Job,
        tell: &dyn Fn(JobEvent) -> Result<()>,
        cancel: &Cancel,
    ) -> Result<JobResult> {
        let Self { machine, site, worktree, objects, holds, others, preparation } = self;
        let (Job { rules, work, .. }, job_number) = (job, job.number);
        let workspace =
            &Workspace { machine, site, worktree, objects, rules, job_number, tell, cancel };
        drop(preparation.take());
        let prepared = prepared::take(&site.records, work.code)?;
        let is_ready = holds.take().as_ref() == Some(work);
        let last_others = others.take();
        let known_others = if is_ready { last_others } else { None };
        let make_ready =
            || if is_ready { Ok(()) } else { layout::check_out_with_context(workspace, work) };

        Ok(match &job.task {
            Task::SetUp => {
                setup::prepare(workspace, work.base)?;
                holds.set(Some(Work::none(objects, work.base)?));
                JobResult::Done
            }
            Task::Open => JobResult::Checked(work.clone(), look::lay_out(workspace, work)?),
            Task::Attempt(given, call) => {
                let prepared = lay_out_for_agent(workspace, work, prepared)?;
                // A file system's clock runs a tick behind.
                let start = SystemTime::now() - Duration::from_millis(20);
                let (reply, given) = let_agent_work(workspace, work, given, call, prepared)?;
                let (snapshot, mut left) =
                    worktree.snapshot_and_rest(&workspace.left_out()?, &workspace.kept())?;
                let mut output = collect::collect_output(workspace, &given, work.base, snapshot)?;
                output.stray_edits = outside_work::stray_edits(workspace, start)?;
                output.ignored_source = ignored_source::set_aside(workspace, &mut left)?;
                others.set(Some(left));
                if !output.is_change {
                    let paths = worktree.untracked_unignored()?.into_iter();
                    output.left_out =
                        paths.map(|it| (it.clone(), workspace.was_written(&it))).collect();
                }
                holds.set(Some(output.work.clone()));
                JobResult::Worked(reply, output)
            }
            Task::Plan(given, call) => {
                layout::check_out(workspace, work)?;
                let (reply, given) = let_agent_work(workspace, work, given, call, None)?;
                let output =
                    collect::collect_output(workspace, &given, work.base, workspace.snapshot()?)?;
                JobResult::Worked(reply, output)
            }
            Task::Consult(call) => {
                JobResult::Answered(collect::undoing(workspace, work.base, || {
                    make_ready()?;
                    agent::call(workspace, call)
                })?)
            }
            Task::Check(checks, before) => {
                make_ready()?;
                checks::check(workspace, work, checks, before.as_ref(), known_others)?
            }
            Task::Baseline(checks) => {
                make_ready()?;
                JobResult::Checked(
                    work.clone(),
                    checks::check_baseline(workspace, work.base, checks)?,
                )
            }
            Task::Prove(checks, on_work) => {
                JobResult::Proof(proof::prove(workspace, work, checks, on_work)?)
            }
            Task::VetMessage(message) if git_hooks::has_message_hooks(workspace) => {
                make_ready()?;
                JobResult::Message(git_hooks::vet_message(workspace, message)?)
            }
            Task::VetMessage(message) => JobResult::Message(message.clone()),
            Task::TryPreCommit => {
                make_ready()?;
                let refusal = git_hooks::run_hook(workspace, "pre-commit", &[])?;
                JobResult::Checked(work.clone(), refusal.into_iter().collect())
            }
            Task::Rescue(given) if in_place::has_had_agent(workspace) => {
                if workspace.is_worktree() {
                    // `git gc` may since have pruned the files that only the private index knew.
                    worktree.track(work.base)?;
                }
                let mut given = given.clone();
                in_place::restore_backup(workspace, &mut given)?;
                let output =
                    collect::collect_output(workspace, &given, work.base, workspace.snapshot()?)?;
                JobResult::Rescued(given, output)
            }
            Task::Rescue(_) => JobResult::Done,
            Task::TearDown => JobResult::Checked(work.clone(), teardown::run(workspace)?),
            Task::PrepareNext => {
                if workspace.is_worktree() {
                    preparation.set(Some(prepared::begin(workspace, work.code)));
                }
                JobResult::Done
            }
            Task::Release => {
                in_place::restore_checkout(workspace, work)?;
                JobResult::Done
            }
        })
    }
}

/// Checks the work out and sets it up. Gives `prepared` back if that still holds.
fn lay_out_for_agent(
    workspace: &Workspace,
    work: &Work,
    prepared: Option<Prepared>,
) -> Result<Option<Prepared>> {
    let is_untouched = *work == Work::none(workspace.objects, work.base)?;
    if is_untouched && prepared.is_some() {
        layout::complete(workspace, work)?;
        let has_run = matches!(setup::set_up_untouched(workspace, work)?, SetUp::Ran);
        return Ok(if has_run { None } else { prepared });
    }
    setup::prepare(workspace, work.base)?;
    if !is_untouched {
        layout::check_out(workspace, work)?;
    }
    Ok(None)
}

/// Also gives the input files as the agent got them.
fn let_agent_work(
    workspace: &Workspace,
    start: &Work,
    given: &InputFiles,
    call: &AgentCall,
    prepared: Option<Prepared>,
) -> Result<(Reply, InputFiles)> {
    let mut given = given.clone();
    inputs::write_inputs(workspace, &mut given, start.base, &start.context_files)?;
    match prepared {
        Some(Prepared { ignored }) => workspace.remember_as_ignored(&ignored)?,
        None => workspace.remember_ignored()?,
    }
    let reply = agent::call(workspace, call)?;
    (workspace.tell)(JobEvent::Collecting)?;
    Ok((reply, given))
}
