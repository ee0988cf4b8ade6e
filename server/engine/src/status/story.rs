//! The state of each story.

use std::fmt;

use journal::{Attempt, CriterionFinding, Evidence, Outcome, State, StoryRecord, Usage};
use plan::guard::Owner;
use plan::{Mark, Plan, Story};
use serde::Serialize;

use super::Status;
use crate::error::Result;
use crate::plan_file::PlanFile;
use crate::project::Project;
use crate::settings::Limits;
use crate::text;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StoryState {
    #[default]
    Open,
    /// On a dependency.
    Waiting,
    Running,
    /// Verified, but not landed.
    Queued,
    Done,
    Failed,
    Blocked,
    /// Suspicious work awaits review.
    Held,
    /// Optional, or for a person.
    Deferred,
}

impl StoryState {
    pub fn needs_user(self) -> bool {
        matches!(self, Self::Failed | Self::Blocked | Self::Held)
    }

    /// Whether it has work that goes by its id and wording, and that has yet to land.
    pub fn is_in_hand(self) -> bool {
        matches!(self, Self::Running | Self::Queued | Self::Held)
    }
}

impl From<Mark> for StoryState {
    /// The state of a story of which only the plan knows.
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::Open => Self::Open,
            Mark::Done => Self::Done,
            Mark::Blocked => Self::Blocked,
            Mark::Deferred => Self::Deferred,
        }
    }
}

impl fmt::Display for StoryState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct StoryStatus {
    pub id: String,
    pub title: String,
    pub state: StoryState,
    /// What stands behind a done story.
    pub evidence: Option<Evidence>,
    /// The attempts that count against it, including one under way.
    pub attempts: u32,
    pub commit: Option<String>,
    pub cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cost_estimated: bool,
    /// Why it is in this state, or how its last attempt went. For a blocked story, the agent's words.
    pub reason: Option<String>,
    /// The check that failed last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Whether the user has accepted it. Absent unless the loop landed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewed: Option<bool>,
    /// It landed, but its mark has vanished from the plan.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mark_lost: bool,
    /// Why its done mark is not to be believed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<String>,
    /// An attempt at it filled the agent's context past the threshold.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub too_big: bool,
    /// What the reviewer last said of its criteria.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<CriterionFinding>,
    /// The edits to the plan that its last attempt proposed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposal: Vec<String>,
    #[serde(skip)]
    pub(crate) usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub command: String,
    /// The end of what it printed.
    pub output: String,
}

impl StoryStatus {
    /// The story that `id` is a unique prefix of, even if it has landed and been pruned since.
    pub(crate) fn find(project: &Project, file: &PlanFile, id: &str) -> Result<Self> {
        let status =
            Status::new(project, Some(&file.plan), &project.state()?, project.has_worker());
        let in_plan = file.find(id);
        let mut pruned = status.pruned.iter().filter(|story| story.id.starts_with(id));
        let found = status.story(id).or_else(|| match &in_plan {
            Ok(story) => status.story(&story.id),
            Err(_) => pruned.next().filter(|_| pruned.next().is_none()),
        });
        found.cloned().ok_or_else(|| in_plan.expect_err("every story of the plan has a status"))
    }

    /// `checked · 1a2b3c4 · 2 attempts · $0.42`
    pub fn facts(&self) -> String {
        let is_retried =
            self.attempts > u32::from(matches!(self.state, StoryState::Done | StoryState::Queued));
        let facts = [
            self.evidence.map(|evidence| evidence.to_string()),
            self.commit.as_deref().map(|commit| text::short_commit(commit).to_owned()),
            is_retried.then(|| text::count(self.attempts as usize, "attempt")),
            self.cost_usd.map(|cost| text::dollars(cost, self.cost_estimated)),
            (self.reviewed == Some(false)).then(|| "unreviewed".to_owned()),
            self.too_big.then(|| "too big".to_owned()),
            (!self.proposal.is_empty()).then(|| "has a proposal".to_owned()),
            self.reason.clone().filter(|_| self.state == StoryState::Waiting),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// The command with which the user moves the story on, if it waits for them.
    pub fn next_step(&self) -> Option<String> {
        let id = text::shell_word(&self.id);
        Some(match self.state {
            StoryState::Failed => {
                format!(
                    "see `ralph-loop show {id}`, then `ralph-loop reopen {id}` or `ralph-loop split {id}`"
                )
            }
            StoryState::Blocked => format!("answer with `ralph-loop steer --story {id} \"…\"`"),
            StoryState::Held => format!(
                "see `ralph-loop show {id}`, then `ralph-loop accept {id}` or `ralph-loop reopen {id}`"
            ),
            StoryState::Queued => "clear the way, then run `ralph-loop land`".to_owned(),
            StoryState::Done if self.mark_lost => {
                format!("restore the mark with `ralph-loop done {id}`, or `ralph-loop reopen {id}`")
            }
            _ => return None,
        })
    }
}

pub(super) fn of(project: &Project, plan: &Plan, state: &State, is_live: bool) -> Vec<StoryStatus> {
    let judge = Judge { state, is_live, limits: &project.settings.limits };
    let mut stories: Vec<_> = plan.stories.iter().map(|story| judge.status(story)).collect();

    let is_pruned_freely = project.plan_owner() == Owner::Agent;
    for (index, story) in plan.stories.iter().enumerate() {
        if stories[index].state != StoryState::Open {
            continue;
        }
        let is_met = |id: &str| match plan.position(id) {
            Some(other) => matches!(stories[other].state, StoryState::Done | StoryState::Queued),
            None => {
                is_pruned_freely || state.stories.get(id).is_some_and(|it| it.landing.is_some())
            }
        };
        let unmet: Vec<_> =
            story.depends_on.iter().map(|it| &it.id).filter(|id| !is_met(id)).collect();
        if !unmet.is_empty() {
            stories[index].state = StoryState::Waiting;
            stories[index].reason = Some(format!("depends on {}", text::list(&unmet)));
        }
    }
    stories
}

/// In the order in which they landed.
pub(super) fn pruned(project: &Project, plan: &Plan, state: &State) -> Vec<StoryStatus> {
    if project.plan_owner() != Owner::Agent {
        return Vec::new();
    }
    let judge = Judge { state, is_live: false, limits: &project.settings.limits };
    let gone = state.stories.iter().filter(|(id, _)| plan.story(id).is_none());
    let mut landed: Vec<_> =
        gone.filter_map(|(_, it)| Some((it.landing.as_ref()?.attempt, it))).collect();
    landed.sort_by_key(|(attempt, _)| *attempt);
    let status = |(attempt, record)| {
        let story = state.attempts.get(&attempt)?.start.story.clone()?;
        let done = StoryStatus {
            id: story.id,
            title: story.title,
            state: StoryState::Done,
            ..StoryStatus::default()
        };
        Some(judge.with_record(done, record))
    };
    landed.into_iter().filter_map(status).collect()
}

struct Judge<'a> {
    state: &'a State,
    is_live: bool,
    limits: &'a Limits,
}

impl Judge<'_> {
    /// The story's status, apart from its dependencies.
    fn status(&self, story: &Story) -> StoryStatus {
        let marked = StoryStatus {
            id: story.id.clone(),
            title: story.title.clone(),
            state: story.mark.into(),
            evidence: (story.mark == Mark::Done).then_some(Evidence::Marked),
            reason: (story.mark == Mark::Blocked)
                .then(|| "the plan marks it as blocked".to_owned()),
            ..StoryStatus::default()
        };
        let record = (self.state.stories.contains_key(&story.id))
            .then(|| self.state.record(&story.id, &story.fingerprint()));
        match record.flatten() {
            Some(record) => self.with_record(marked, record),
            None => marked,
        }
    }

    fn with_record(&self, mut status: StoryStatus, record: &StoryRecord) -> StoryStatus {
        let all = record.attempts.iter().filter_map(|id| self.state.attempts.get(id));
        status.usage = all.map(|attempt| attempt.usage).sum();
        status.cost_usd = status.usage.cost_usd.map(super::rounded);
        status.cost_estimated = status.usage.estimated;

        let is_marked = status.state == StoryState::Done;
        if let Some(landing) = &record.landing {
            let run = self.state.run.as_ref().filter(|run| self.is_live && run.end.is_none());
            let is_of_live_run = run.is_some_and(|run| run.start.run == landing.run);
            if !is_marked && !landing.mark_lost && !is_of_live_run {
                // Its mark was cleared between runs, which reopens it.
                return status;
            }
            status.state = StoryState::Done;
            status.evidence = Some(landing.evidence);
            status.commit = Some(landing.commit.clone());
            status.reviewed = Some(landing.reviewed);
            status.mark_lost = !is_marked;
            status.reason = (!is_marked).then(|| {
                let commit = text::short_commit(&landing.commit);
                format!("done in commit {commit}, but its mark has vanished from the plan")
            });
        }

        let attempts: Vec<&Attempt> = self.state.current_attempts(record).collect();
        let is_running = self.is_live && attempts.last().is_some_and(|last| last.end.is_none());
        let ends = || attempts.iter().filter_map(|attempt| attempt.end.as_deref());
        status.attempts = ends().filter(|end| end.charged).count() as u32 + u32::from(is_running);
        let last = ends().next_back();
        if let Some(last) = last {
            status.findings.clone_from(&last.findings);
            status.proposal.clone_from(&last.proposal);
        }

        if attempts.last().is_some_and(|last| last.is_queued()) {
            status.state = StoryState::Queued;
            status.evidence = None;
            status.commit = last.and_then(|end| end.commit.clone());
            status.reason = self.state.obstruction.as_ref().map(|it| it.reason.clone());
        } else if status.state == StoryState::Done {
            weigh_evidence(&mut status, record, last);
        } else if is_running {
            status.state = StoryState::Running;
        } else if let Some(last) = last.filter(|_| status.state == StoryState::Open) {
            let spent = attempts.iter().map(|attempt| attempt.usage).sum::<Usage>().cost_usd;
            status.too_big = ends().any(|end| end.too_big);
            self.weigh_attempts(&mut status, last, spent.unwrap_or(0.0));
        }
        status
    }

    fn weigh_attempts(&self, status: &mut StoryStatus, last: &journal::AttemptEnd, spent: f64) {
        status.reason = Some(last.summary.clone());
        status.failure = failure(&last.checks);
        let budget = self.limits.story_budget_usd.filter(|budget| spent >= budget.0);
        status.state = match (last.outcome, budget) {
            (Outcome::Held, _) => StoryState::Held,
            (Outcome::Blocked, _) => StoryState::Blocked,
            _ if status.attempts >= self.limits.attempts.get() => StoryState::Failed,
            (_, Some(budget)) => {
                let budget = text::dollars(budget.0, false);
                status.reason = Some(format!("its budget of {budget} is spent; {}", last.summary));
                StoryState::Failed
            }
            (_, None) => StoryState::Open,
        };
    }
}

fn weigh_evidence(
    status: &mut StoryStatus,
    record: &StoryRecord,
    last: Option<&journal::AttemptEnd>,
) {
    if let Some((commit, checks)) = &record.verification {
        status.failure = failure(checks);
        if let Some(Failure { command, .. }) = &status.failure {
            let commit = text::short_commit(commit);
            status.contradiction = Some(format!("`{command}` failed on commit {commit}"));
            status.evidence = Some(Evidence::Marked);
        } else if !checks.is_empty() && status.evidence != Some(Evidence::Proven) {
            status.evidence = Some(Evidence::Checked);
        }
    } else if record.landing.is_none() && !record.marked_by_hand {
        let rejected =
            record.rejection.as_ref().map(|it| format!("it was rejected: {}", it.reason));
        let failed = last.filter(|end| end.charged);
        status.contradiction = failed
            .map(|end| format!("its last attempt did not land: {}", end.summary))
            .or(rejected);
    }
}

fn failure(checks: &[journal::CheckResult]) -> Option<Failure> {
    let failed = checks.iter().find(|check| !check.passed)?;
    Some(Failure { command: failed.command.clone(), output: failed.output.clone() })
}
