//! The loop itself: it asks `decide` what to do, starts attempts on threads, and waits.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use jiff::Timestamp;
use journal::{AttemptStart, EndReason, Event};
use message::{Error, Result, text};
use policy::agent_selection::ResolvedAgent;
use policy::availability::{AgentFailure, Availability, Choice};
use policy::budget::{Budget, CENT};
use policy::history::History;
use policy::next_move::{Move, Progress, Situation, Task, decide};
use policy::plan_identity::story_ref;
use protocol::{Status, StoryState};
use serde_json::json;

use super::inbox::{self, Request};
use super::preflight::PreparedRun;
use super::recover::Survivor;
use super::{marks, startup};
use crate::attempt::{self, Assignment, AttemptConfig, AttemptResult, kept};
use crate::jobs::{Jobs, Reservation};
use crate::landing::{self, Branch, LockedQueue};
use crate::monitor::status_for_next_move;
use crate::plan_file::PlanFile;
use crate::saved_work::SavedWork;

/// How often a waiting run looks at the clock and the plan.
const POLL: Duration = Duration::from_millis(250);

type Ending = (EndReason, String);

enum Message {
    Concluded(Box<(ResolvedAgent, Result<AttemptResult>)>),
    Request(Request),
}

/// What became of one look at the plan.
enum Turn {
    Started,
    LookAgain,
    Await,
    Wait { reason: String, until: Option<Timestamp> },
    End(Ending),
}

pub(super) fn run(ready: &PreparedRun) -> Result<Ending> {
    let branch = &ready.branch;
    let (sender, messages) = mpsc::channel();
    thread::scope(|scope| {
        let requests = sender.clone();
        let _listener = inbox::listen(scope, branch, move |request| {
            let _ = requests.send(Message::Request(request));
        });
        let mut scheduler = Scheduler {
            ready,
            branch,
            scope,
            sender,
            messages,
            progress: Progress::default(),
            availability: Availability::default(),
            budget: Budget::new(
                ready.options.budget_usd.map(|it| it.0),
                branch.project.settings.limits.story_budget_usd.map(|it| it.0),
            ),
            next_attempt: first_attempt(branch)?,
            waiting: None,
        };
        let opened = startup::open(ready, |survivor| scheduler.carry_on(survivor));
        let ending = opened.and_then(|()| scheduler.run());
        scheduler.drain(ending)
    })
}

fn first_attempt(Branch { repository, store, recorder, .. }: &Branch) -> Result<u32> {
    let saved = SavedWork { repository, objects: &repository.objects()?, store };
    recorder.with_state(|state| saved.next_attempt(state))
}

struct Scheduler<'scope, 'env> {
    ready: &'env PreparedRun,
    branch: &'env Branch,
    scope: &'scope Scope<'scope, 'env>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    progress: Progress,
    availability: Availability,
    next_attempt: u32,
    budget: Budget,
    /// The wait that the journal knows of.
    waiting: Option<(String, Option<Timestamp>)>,
}

impl<'env> Scheduler<'_, 'env> {
    fn run(&mut self) -> Result<Ending> {
        loop {
            while let Ok(message) = self.messages.try_recv() {
                self.handle(message)?;
            }
            self.branch.stop.proceed()?;
            let turn = self.turn();
            landing::announce(self.branch)?;
            match turn? {
                Turn::LookAgain => {}
                Turn::Started if self.progress.running < self.ready.jobs => {}
                Turn::Started | Turn::Await => self.await_attempt()?,
                Turn::Wait { reason, until } => self.wait(reason, until)?,
                Turn::End((reason, _)) if self.run_remaining_regressions(reason)? => {}
                Turn::End(ending) => return Ok(ending),
            }
        }
    }

    /// Says whether there were any, whose results may change how the run ends.
    fn run_remaining_regressions(&self, reason: EndReason) -> Result<bool> {
        // The baseline of the run that goes on from here has them all.
        if matches!(reason, EndReason::Paused | EndReason::Stepped | EndReason::Queued) {
            return Ok(false);
        }
        let reserve = |head| startup::reserve(self.ready, None, head);
        landing::run_remaining_regressions(self.branch, &self.ready.workspaces, reserve)
    }

    /// Lets the attempts under way end, so that their work is kept, before the run does.
    fn drain(&mut self, ending: Result<Ending>) -> Result<Ending> {
        if let (Err(error), None) = (&ending, self.branch.stop.halted()) {
            self.branch.stop.halt(EndReason::Error, &error.to_string());
        }
        while self.progress.running > 0 {
            if let Ok(Message::Concluded(_)) = self.messages.recv() {
                self.progress.running -= 1;
            }
        }
        landing::announce(self.branch)?;
        ending
    }

    /// Lands what can land, reads the plan, and starts an attempt if there is one to start.
    fn turn(&mut self) -> Result<Turn> {
        let branch = self.branch;
        let queue = landing::land_ready(branch, &self.ready.workspaces)?;
        let plan = match queue.plan()? {
            Ok(plan) => plan,
            Err(_) if self.progress.running > 0 => return Ok(Turn::Await),
            Err(problem) => return Ok(self.without_plan(&queue, problem)),
        };
        let status = branch.recorder.with_state(|state| {
            status_for_next_move(&branch.project, plan.as_ref().map(|file| &file.plan), state)
        });
        if marks::reconcile(&queue, &status)? {
            return Ok(Turn::LookAgain);
        }
        let options = &self.ready.options;
        let scope = policy::next_move::Scope {
            step: options.step,
            story: options.story.clone(),
            budget_usd: options.budget_usd.map(|budget| budget.0),
        };

        let next = branch.recorder.with_state(|state| {
            decide(&Situation {
                settings: &branch.project.settings,
                options: &scope,
                plan: plan.as_ref().map(|file| &file.plan),
                status: &status,
                state,
                progress: &self.progress,
                now: Timestamp::now(),
            })
        });
        match next {
            Move::Start(_) if self.ready.options.in_place && queue.has_queued_stories() => {
                Ok(Turn::End((
                    EndReason::Queued,
                    "verified work cannot land; run `ralph-loop land`".into(),
                )))
            }
            // More attempts may have survived a crash than this run has jobs.
            Move::Start(_) if self.progress.running >= self.ready.jobs => Ok(Turn::Await),
            Move::Start(task) => self.start(&queue, task, plan, &status),
            Move::Await => Ok(Turn::Await),
            Move::End(reason, message) => Ok(Turn::End((reason, message))),
        }
    }

    /// The user is in the middle of an edit, unless the last story pruned itself from the plan.
    fn without_plan(&self, queue: &LockedQueue, problem: Error) -> Turn {
        if queue.is_pruned_empty() {
            Turn::End((EndReason::Complete, "the agent's plan has no story left".into()))
        } else if self
            .branch
            .recorder
            .with_state(|state| state.run.as_ref().is_some_and(|run| run.pausing))
        {
            Turn::End((EndReason::Paused, "paused; `ralph-loop run` resumes".into()))
        } else {
            Turn::Wait { reason: problem.cause, until: None }
        }
    }

    fn start(
        &mut self,
        queue: &LockedQueue,
        task: Task,
        plan: Option<PlanFile>,
        status: &Status,
    ) -> Result<Turn> {
        let (branch, ready) = (self.branch, self.ready);
        let limits = &branch.project.settings.limits;
        let history =
            branch.recorder.with_state(|state| History::of_task(&task, state, Timestamp::now()));
        let is_last =
            task.story().is_some() && !task.is_batch() && history.number >= limits.attempts.get();
        let agents = ready.selection.for_story(task.story(), is_last);
        let reviewer = ready.selection.reviewer();

        let choose = |agents| self.availability.choose(agents, limits, Timestamp::now());
        let of_reviewer = reviewer.as_ref().map(|it| choose(std::slice::from_ref(it)));
        let agent = match of_reviewer
            .filter(|it| !matches!(it, Choice::Use(_)))
            .unwrap_or_else(|| choose(&agents))
        {
            Choice::Use(agent) => agent.clone(),
            _ if self.progress.running > 0 => return Ok(Turn::Await),
            Choice::Wait { until, reason } if !ready.options.step => {
                return Ok(Turn::Wait { reason, until: Some(until) });
            }
            Choice::TooLate { until, reason } => {
                let until = text::local_time(until);
                let why =
                    format!("{reason}; waiting until {until} would pass `wait` under [limits]");
                return Ok(Turn::End((EndReason::AgentUnavailable, why)));
            }
            Choice::Wait { reason, .. } | Choice::Nobody(reason) => {
                return Ok(Turn::End((EndReason::AgentUnavailable, reason)));
            }
        };
        let running = self.progress.running;
        let open = status.stories.iter().filter(|story| story.state == StoryState::Open).count();
        let sharers =
            if ready.options.story.is_some() { 1 } else { open.clamp(1, ready.jobs - running) };
        let budget_usd = branch
            .recorder
            .with_state(|state| self.budget.share(state, sharers, history.spent_usd));
        if running > 0 && budget_usd.is_some_and(|budget| budget < CENT) {
            return Ok(Turn::Await);
        }
        if self.waiting.take().is_some() {
            branch.recorder.record(Event::Woke)?;
        }
        if agent != agents[0] {
            branch.recorder.tell(format!("using {} meanwhile", agent.name()))?;
        }

        // The user's own submissions take numbers too.
        self.next_attempt =
            self.next_attempt.max(branch.recorder.with_state(|it| it.last_attempt()) + 1);
        let config = AttemptConfig {
            attempt: self.next_attempt,
            budget_usd,
            is_agent_sound: task
                .story()
                .is_some_and(|story| self.progress.early_exits.is_story_at_fault(&story.id)),
            agent: agent.clone(),
            reviewer,
        };
        let assignment =
            Assignment::new(queue, &ready.workspaces.regressions, task, plan, history)?;
        let jobs = startup::reserve(ready, Some(config.attempt), assignment.base)?;
        if jobs.remote().is_some() {
            kept::keep(branch, &assignment, &config)?;
        }
        branch.recorder.record(Event::AttemptStarted(AttemptStart {
            attempt: config.attempt,
            story: assignment.task.story().map(story_ref),
            others: assignment.task.others().iter().map(story_ref).collect(),
            is_batch: assignment.task.is_batch(),
            number: assignment.history.number,
            base: assignment.base.to_string(),
            agent: agent.agent.kind.to_string(),
            model: agent.agent.model.clone(),
            worktree: jobs.slot.number(),
        }))?;
        self.next_attempt += 1;
        self.launch(jobs, assignment, config);
        Ok(Turn::Started)
    }

    fn carry_on(&mut self, Survivor { slot, assignment, config }: Survivor) -> Result<()> {
        let workspaces = &self.ready.workspaces;
        let reservation = Reservation::of(workspaces, slot)?;
        let jobs = Jobs::new(workspaces, reservation, Some(config.attempt), assignment.base)?;
        let name = assignment.task.story().map_or("the last iteration", |story| &story.id);
        self.branch
            .recorder
            .tell(format!("carrying on with {name}, which was started before the crash"))?;
        self.launch(jobs, assignment, config);
        Ok(())
    }

    /// Makes an attempt whose start has been recorded, on a thread of its own.
    fn launch(&mut self, jobs: Jobs<'env>, assignment: Assignment, config: AttemptConfig) {
        let (branch, id, agent) = (self.branch, config.attempt, config.agent.clone());
        self.budget.set_aside(id, agent.flat_cost().or(config.budget_usd));
        self.progress.running += 1;

        let sender = self.sender.clone();
        self.scope.spawn(move || {
            let make =
                std::panic::AssertUnwindSafe(|| attempt::make(branch, &jobs, assignment, config));
            let result = std::panic::catch_unwind(make).unwrap_or_else(|_| {
                Err(Error::new(
                    "an attempt hit a bug in ralph-loop",
                    "please report it; `ralph-loop run` resumes",
                ))
            });
            let is_remote = jobs.remote().is_some();
            drop(jobs);
            if is_remote && result.is_ok() {
                // What is left does no harm, and `gc` takes it with the attempt's logs.
                let _ = kept::forget(&branch.store, id);
            }
            let _ = sender.send(Message::Concluded(Box::new((agent, result))));
        });
    }

    /// With a job to spare, looks again now and then: the user may add a story, or a limit may lift.
    fn await_attempt(&mut self) -> Result<()> {
        let has_spare = self.progress.running < self.ready.jobs;
        let patience = if has_spare { Duration::from_secs(5) } else { Duration::MAX };
        while let Ok(message) = self.messages.recv_timeout(patience) {
            let has_ended = matches!(message, Message::Concluded(_));
            self.handle(message)?;
            if has_ended {
                break;
            }
        }
        Ok(())
    }

    /// Goes by the calendar rather than by a timer, which would stand still while the computer sleeps.
    fn wait(&mut self, reason: String, until: Option<Timestamp>) -> Result<()> {
        let branch = self.branch;
        if self.waiting.replace((reason.clone(), until)) != Some((reason.clone(), until)) {
            branch.recorder.record(Event::Waiting { reason: reason.clone(), until })?;
            let details = json!({ "message": reason, "until": until });
            landing::run_hook(
                branch,
                "waiting",
                branch.project.settings.hooks.waiting.as_deref(),
                details,
            )?;
        }
        let read_plan = || std::fs::read(branch.project.plan_file()).ok();
        let (plan, began) = (read_plan(), Timestamp::now());
        let run_ends = branch.project.settings.limits.duration.get().and_then(|longest| {
            branch
                .recorder
                .with_state(|state| state.run.as_ref()?.started_at.checked_add(longest).ok())
        });
        // The plan may have been mended just before it was read here, so look again soon anyway.
        let until = until.or(began.checked_add(Duration::from_secs(1)).ok());
        let until =
            until.into_iter().chain(run_ends.filter(|end| *end > began)).min().unwrap_or(began);
        while let Ok(left) = Duration::try_from(until.duration_since(Timestamp::now())) {
            if let Ok(message) = self.messages.recv_timeout(left.min(POLL)) {
                return self.handle(message);
            }
            if branch.stop.cancel.is_cancelled() || read_plan() != plan {
                break;
            }
        }
        Ok(())
    }

    fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Request(Request::Wake) => self.availability.wake(Timestamp::now()),
            Message::Request(Request::Stop | Request::Pause) => {}
            Message::Concluded(concluded) => {
                self.progress.running -= 1;
                let (agent, result) = *concluded;
                self.learn_from(&agent, result?)?;
            }
        }
        Ok(())
    }

    fn learn_from(&mut self, agent: &ResolvedAgent, result: AttemptResult) -> Result<()> {
        let AttemptResult { story, failure, reviewed_by, completes } = result;
        reviewed_by.iter().for_each(|reviewer| self.availability.note_work(reviewer));
        self.progress.is_complete |= completes;
        let Some((agent, failure)) = failure else {
            self.availability.note_work(agent);
            self.progress.early_exits.note_work(story.as_deref());
            return story.map_or(Ok(()), |story| landing::call_for_user(self.branch, &story));
        };
        if let (AgentFailure::ExitedEarly(_), Some(story)) = (&failure, story) {
            self.progress.early_exits.note_early_exit(story);
        }
        let limits = &self.branch.project.settings.limits;
        self.availability.note_failure(&agent, &failure, limits, Timestamp::now(), fastrand::f64());
        Ok(())
    }
}
