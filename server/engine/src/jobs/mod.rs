//! Making jobs, giving them to a runner, and recording what it tells.

mod agent_commits;
mod checked;
mod checking_ref;
mod folder;
mod hook_changes;
mod meter;
mod numbers;
mod reservation;
mod teardown;
mod workspaces;

use std::cell::RefCell;
use std::path::PathBuf;

use host::git::{Objects, Oid};
use host::lock::Lock;
use host::process::Cancel;
use journal::{CheckResult, Phase, Usage};
use kubernetes::KubernetesRunner;
use message::{Error, Result, text};
use policy::agent_selection::ResolvedAgent;
use runner::{
    AgentCall, AgentOutput, Before, Check, InputFiles, JobEvent, JobResult, Origin, Proof, Purpose,
    Reply, Role, Task, Work,
};

pub(crate) use checked::Checked;
pub(crate) use meter::with_likely_cost;
pub(crate) use reservation::{Reservation, Slot};
pub(crate) use workspaces::{Workspaces, confinement};

use self::checking_ref::CheckingRef;
use self::meter::Meter;
use self::reservation::AnyRunner;
use crate::checklist::{self, Tree};
use crate::saved_work::SavedWork;

/// One call to an agent.
pub(crate) struct Request<'a> {
    pub(crate) agent: &'a ResolvedAgent,
    pub(crate) role: Role,
    pub(crate) prompt: &'a str,
    pub(crate) story: Option<&'a str>,
    /// The value of `RALPH_ATTEMPT`.
    pub(crate) number: u32,
    pub(crate) budget_usd: Option<f64>,
}

/// What a piece of work has to pass besides the project's checks.
#[derive(Debug, Clone, Default)]
pub(crate) struct ExtraChecks {
    /// The story's own `verify` commands.
    pub(crate) verify: Vec<String>,
    pub(crate) regressions: Vec<Check>,
    /// The commit whose failures are not held against the work.
    pub(crate) before: Option<Oid>,
}

/// The right to run checks, until it is dropped.
pub(crate) struct CheckTurn {
    _lock: Lock,
}

/// The jobs of one attempt or one command, which follow each other on one runner.
pub(crate) struct Jobs<'a> {
    pub(crate) workspaces: &'a Workspaces,
    pub(crate) objects: Objects,
    pub(crate) slot: Slot,
    /// The attempt to which output and phases belong.
    pub(crate) attempt: Option<u32>,
    /// Dropped first, since the runner's workspace may go to other jobs, and its ref with it.
    checking_ref: CheckingRef<'a>,
    runner: AnyRunner,
}

impl<'a> Jobs<'a> {
    /// A worktree that is new is made at the commit `at`.
    pub(crate) fn new(
        workspaces: &'a Workspaces,
        reservation: Reservation,
        attempt: Option<u32>,
        at: Oid,
    ) -> Result<Self> {
        Ok(Self {
            objects: workspaces.machine.repository.objects()?,
            slot: reservation.slot,
            checking_ref: CheckingRef::new(workspaces, reservation.slot),
            runner: reservation.into_runner(workspaces, attempt, at)?,
            workspaces,
            attempt,
        })
    }

    /// In the first worktree that is free.
    pub(crate) fn anywhere(
        workspaces: &'a Workspaces,
        attempt: Option<u32>,
        at: Oid,
    ) -> Result<Self> {
        Self::new(workspaces, Reservation::any(workspaces)?, attempt, at)
    }

    pub(crate) fn logs(&self) -> PathBuf {
        self.workspaces.store.logs_folder(self.attempt)
    }

    /// The runner, if it works in the cluster.
    pub(crate) fn remote(&self) -> Option<&KubernetesRunner> {
        match &self.runner {
            AnyRunner::Local(_) => None,
            AnyRunner::Remote(runner) => Some(runner),
        }
    }

    pub(crate) fn saved_work(&self) -> SavedWork<'_> {
        let Workspaces { machine, store, .. } = self.workspaces;
        SavedWork { repository: &machine.repository, objects: &self.objects, store }
    }

    /// Keeps an attempt's work under its ref.
    pub(crate) fn save(&self, work: &Work, attempt: u32) -> Result<Oid> {
        let commit = self.saved_work().save(work, attempt)?;
        self.checking_ref.note_kept_elsewhere(self.objects.commit(commit)?.tree);
        Ok(commit)
    }

    /// The checks that every story has to pass on a commit or a tree.
    pub(crate) fn project_checks(&self, tree: Oid) -> Vec<Check> {
        self.workspaces.checklist.for_tree(&Tree(&self.objects, tree))
    }

    /// Sets up a commit of the branch, whose checks are kept from then on. Gives it as no work.
    pub(crate) fn set_up(&self, base: Oid) -> Result<Work> {
        let work = Work::none(&self.objects, base)?;
        self.workspaces.checklist.learn(&Tree(&self.objects, base));
        self.run(&work, Task::SetUp, None)?;
        Ok(work)
    }

    /// Has an agent continue from `start`. What it spends is added to `usage`, however it ends.
    pub(crate) fn let_agent_work(
        &self,
        start: &Work,
        given: &InputFiles,
        request: &Request,
        usage: &mut Usage,
    ) -> Result<(Reply, AgentOutput)> {
        let task = if request.role == Role::Planner { Task::Plan } else { Task::Attempt };
        match self.call(start, request, usage, |call| task(given.clone(), call))? {
            JobResult::Worked(reply, output) => Ok((reply, output)),
            _ => Err(unexpected()),
        }
    }

    /// Calls an agent whose changes are thrown away.
    pub(crate) fn consult(
        &self,
        work: &Work,
        request: &Request,
        usage: &mut Usage,
    ) -> Result<Reply> {
        match self.call(work, request, usage, Task::Consult)? {
            JobResult::Answered(reply) => Ok(reply),
            _ => Err(unexpected()),
        }
    }

    pub(crate) fn check(&self, work: &Work, extra: ExtraChecks) -> Result<Checked> {
        self.check_until(&self.take_turn()?, work, extra, &self.workspaces.stop.cancel)
    }

    pub(crate) fn check_until(
        &self,
        _turn: &CheckTurn,
        work: &Work,
        mut extra: ExtraChecks,
        cancel: &Cancel,
    ) -> Result<Checked> {
        let changes = self.objects.changed_paths(work.base, work.code)?;
        let changed: Vec<_> = changes.into_iter().map(|change| change.path).collect();
        let project =
            self.workspaces.checklist.for_changes(&Tree(&self.objects, work.code), &changed);
        self.workspaces.recorder.with_state(|state| {
            let regressions = &self.workspaces.regressions;
            regressions.put_in_order(&mut extra.regressions, &changed, (&self.objects, state));
        });
        let checks = checklist::combine(project, &extra.verify, extra.regressions);
        let checks = self.with_history(checks);
        let before = extra.before.map(|commit| self.before(commit, &checks, &changed));
        self.checking_ref.keep(&self.objects, work)?;
        let JobResult::Checked(checked, reports) =
            self.run_until(work, Task::Check(checks.clone(), before), None, cancel)?
        else {
            return Err(unexpected());
        };
        if self.remote().is_some()
            && let Some(refusal) = hook_changes::refusal(
                &self.workspaces.settings,
                &self.objects,
                (work, &checked),
                &checks,
            )?
        {
            return Ok(Checked::new(work.clone(), &checks, vec![refusal], &self.logs()));
        }
        self.checking_ref.keep(&self.objects, &checked)?;
        Ok(Checked::new(checked, &checks, reports, &self.logs()))
    }

    /// Runs checks on a commit that no agent has touched. One of the project's that cannot run at all
    /// is an error, since no attempt could pass.
    pub(crate) fn check_baseline(
        &self,
        commit: &Work,
        checks: Vec<Check>,
    ) -> Result<Vec<CheckResult>> {
        let result = self.in_turn(commit, Task::Baseline(self.with_history(checks)))?;
        if let JobResult::Checked(_, reports) = &result
            && let Some((command, cause)) = (reports.iter().filter(|it| it.story.is_none()))
                .find_map(|it| Some((text::one_line(&it.command, 120), it.cannot_run.as_ref()?)))
        {
            return Err(Error::new(
                format!("the check `{command}` cannot run: {cause}"),
                "install or allow what it needs, or set `setup` or `checks` in ralph-loop.toml",
            ));
        }
        self.results(result)
    }

    /// Runs only these commands, on `commit`. The checkout of an `--in-place` run stays on `head`.
    pub(crate) fn run_commands(
        &self,
        commands: &[String],
        commit: Oid,
        head: Oid,
    ) -> Result<Vec<CheckResult>> {
        let (checks, work) = (
            checklist::combine(Vec::new(), commands, Vec::new()),
            Work::none(&self.objects, commit)?,
        );
        if self.slot != Slot::Checkout {
            return self.results(self.in_turn(&work, Task::Check(checks, None))?);
        }
        let work = Work { base: head, ..work };
        let result = self.in_turn(&work, Task::Baseline(checks));
        self.release(&work)?;
        self.results(result?)
    }

    /// The pre-commit hook's refusal of a commit as it is, if it refuses.
    pub(crate) fn try_pre_commit(&self, commit: &Work) -> Result<Option<CheckResult>> {
        Ok(self.results(self.run(commit, Task::TryPreCommit, None)?)?.pop())
    }

    /// Whether the tests of work that has passed its checks fail without its change.
    pub(crate) fn prove(&self, checked: &Checked, verify: &[String]) -> Result<Proof> {
        let changes = self.objects.changed_paths(checked.work.base, checked.work.code)?;
        if !changes.iter().any(|change| tamper::is_test_file(&change.path)) {
            return Ok(Proof::NotApplicable);
        }
        // A story's own check often fails on the old code with or without any test, so it comes second.
        let tests = changes.iter().map(|it| it.path.as_str()).filter(|it| tamper::is_test_file(it));
        let old_code = self.objects.take_paths(checked.work.base, checked.work.code, tests)?;
        let project = self.project_checks(old_code);
        let own = if project.is_empty() { verify } else { &[] };
        let checks = self.with_history(checklist::combine(project, own, Vec::new()));
        match self.in_turn(&checked.work, Task::Prove(checks, checked.reports.clone()))? {
            JobResult::Proof(proof) => Ok(proof),
            _ => Err(unexpected()),
        }
    }

    /// A commit message as git's hooks leave it.
    pub(crate) fn vet_message(&self, work: &Work, message: String) -> Result<String> {
        match self.run(work, Task::VetMessage(message), None)? {
            JobResult::Message(message) => Ok(message),
            _ => Err(unexpected()),
        }
    }

    /// What the agent of a worker that died has left, if it had begun.
    pub(crate) fn rescue(
        &self,
        base: Oid,
        given: InputFiles,
    ) -> Result<Option<(InputFiles, AgentOutput)>> {
        match self.run(&Work::none(&self.objects, base)?, Task::Rescue(given), None)? {
            JobResult::Rescued(given, output) => Ok(Some((given, output))),
            _ => Ok(None),
        }
    }

    /// With `--in-place`, gives the checkout back as it was before `work`.
    pub(crate) fn release(&self, work: &Work) -> Result<()> {
        self.run(work, Task::Release, None).map(drop)
    }

    /// Gets the workspace ready for an attempt that starts from `commit`, in the background.
    pub(crate) fn prepare_next(&self, commit: Oid) -> Result<()> {
        self.run(&Work::none(&self.objects, commit)?, Task::PrepareNext, None).map(drop)
    }

    fn call(
        &self,
        work: &Work,
        request: &Request,
        usage: &mut Usage,
        task: impl FnOnce(AgentCall) -> Task,
    ) -> Result<JobResult> {
        let Request { agent, role, prompt, story, number, budget_usd } = *request;
        let limits = &self.workspaces.settings.limits;
        let call = AgentCall {
            agent: agent.agent.clone(),
            prices: agent.prices,
            prompt: prompt.to_owned(),
            story: story.map(str::to_owned),
            timeout: limits.timeout.get(),
            idle: limits.idle.map_or_else(|| agent.agent.default_idle(), |idle| idle.get()),
            role,
            number,
            budget_usd,
        };
        let meter =
            RefCell::new(Meter::new(&self.workspaces.recorder, self.attempt, agent, *usage));
        let result = self.run(work, task(call), Some(&meter));
        let mut meter = meter.into_inner();
        let closed = meter.close();
        *usage = meter.total;
        result.and_then(|result| closed.map(|()| result))
    }

    pub(crate) fn take_turn(&self) -> Result<CheckTurn> {
        const WAITING: &str = "waiting for other checks in this repository to end";
        let recorder = &self.workspaces.recorder;
        let lock = reservation::take_check_turn(self.workspaces, || {
            if self.attempt.is_some() && recorder.is_workers() {
                drop(recorder.enter(self.attempt, Phase::Check, Some(WAITING)));
            } else {
                recorder.tell_of_wait(WAITING.to_owned());
            }
        })?;
        Ok(CheckTurn { _lock: lock })
    }

    fn in_turn(&self, work: &Work, task: Task) -> Result<JobResult> {
        let _turn = self.take_turn()?;
        self.run(work, task, None)
    }

    fn run(&self, work: &Work, task: Task, meter: Option<&RefCell<Meter>>) -> Result<JobResult> {
        self.run_until(work, task, meter, &self.workspaces.stop.cancel)
    }

    fn run_until(
        &self,
        work: &Work,
        task: Task,
        meter: Option<&RefCell<Meter>>,
        cancel: &Cancel,
    ) -> Result<JobResult> {
        let Workspaces { store, recorder, stop, .. } = self.workspaces;
        let is_attempt = matches!(task, Task::Attempt(..));
        let enter =
            |phase| if is_attempt { recorder.enter(self.attempt, phase, None) } else { Ok(()) };
        let on_event = |event| match (event, meter) {
            (JobEvent::Running(purpose, command), _) => {
                recorder.enter(self.attempt, phase_of(purpose), Some(&command))
            }
            (JobEvent::AgentStarting, Some(meter)) => {
                enter(Phase::Agent).and_then(|()| meter.borrow_mut().start())
            }
            (JobEvent::Agent(event), Some(meter)) => meter.borrow_mut().observe(event),
            (JobEvent::AgentEnded(report), Some(meter)) => meter.borrow_mut().finish(&report),
            (JobEvent::AgentStarting | JobEvent::Agent(_) | JobEvent::AgentEnded(_), None) => {
                Ok(())
            }
            (JobEvent::Collecting, _) => enter(Phase::Judge),
            (JobEvent::LeftOnBranch(branch, commit), _) => {
                agent_commits::put_back(self.workspaces, &branch, commit)
            }
            (JobEvent::RolledBack(name), _) => {
                recorder.tell(format!("what is rolled back in your checkout is kept in {name}"))
            }
        };
        let job = self.workspaces.job(&store.workspace_records(self.slot.number()), work, task)?;
        let result = self.runner.get().run(&job, &on_event, cancel);
        // The signal knows why the job was cut short, and the runner does not.
        result.or_else(|error| stop.proceed().and(Err(error)))
    }

    fn results(&self, result: JobResult) -> Result<Vec<CheckResult>> {
        let JobResult::Checked(_, reports) = result else { return Err(unexpected()) };
        Ok(checked::stored(&reports, &self.logs(), |result| !result.passed))
    }

    /// A check that once had tests and finds none has lost them, which is a failure.
    fn with_history(&self, mut checks: Vec<Check>) -> Vec<Check> {
        self.workspaces.recorder.with_state(|state| {
            for check in checks.iter_mut().filter(|check| check.may_find_no_tests) {
                let passed = state.green.iter().flat_map(|green| &green.passed);
                let known =
                    state.excused.iter().filter(|it| it.is_evidence()).map(|it| &it.command);
                check.may_find_no_tests = passed.chain(known).all(|it| *it != check.command);
            }
        });
        checks
    }

    fn before(&self, commit: Oid, checks: &[Check], changed: &[String]) -> Before {
        let detected = checks.iter().filter(|check| matches!(check.origin, Origin::Detected(_)));
        let mut doubtful: Vec<_> = detected.map(|check| check.command.clone()).collect();
        self.workspaces
            .recorder
            .with_state(|state| doubtful.retain(|it| !state.has_passed(&commit.to_string(), it)));
        if !doubtful.is_empty() {
            let there =
                self.workspaces.checklist.for_changes(&Tree(&self.objects, commit), changed);
            doubtful.retain(|command| there.iter().any(|check| check.command == *command));
        }
        Before { commit, doubtful }
    }
}

fn phase_of(purpose: Purpose) -> Phase {
    match purpose {
        Purpose::Setup => Phase::Setup,
        Purpose::Baseline => Phase::Baseline,
        Purpose::Check => Phase::Check,
        Purpose::Prove => Phase::Prove,
    }
}

fn unexpected() -> Error {
    Error::new(
        "a job gave the result of another kind of job",
        "please report this bug in ralph-loop",
    )
}
