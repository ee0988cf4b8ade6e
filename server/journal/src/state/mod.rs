//! What is known about a plan's runs.

mod fold;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::attempt::{AttemptEnd, AttemptStart, Evidence, Outcome, Phase};
use crate::comment::Comment;
use crate::results::CheckResult;
use crate::run::{EndReason, PlanBranch, RunStart};
use crate::story::{LateFailure, Outline, StoryFolder, Whereabouts};
use crate::usage::Usage;

/// Everything that a journal says, as of its last entry.
#[derive(Debug, Clone, Default)]
pub struct State {
    /// The latest run.
    pub run: Option<Run>,
    /// The latest branch that a run has had to enter.
    pub branch: Option<PlanBranch>,
    pub attempts: BTreeMap<u32, Attempt>,
    pub stories: HashMap<String, StoryRecord>,
    /// By story. The user may have deleted one since.
    pub folders: BTreeMap<String, StoryFolder>,
    /// The plan that `stories` is about.
    pub outline: Option<Outline>,
    /// Hints for whichever attempt starts next.
    pub hints: Vec<String>,
    /// How many of `hints` an attempt without a story was given. They stay until it has worked.
    hints_given: usize,
    pub obstruction: Option<Obstruction>,
    /// The last commit on which all checks passed or were excused.
    pub green: Option<Green>,
    /// The checks that were excused when the branch was last checked.
    pub excused: Vec<CheckResult>,
    /// By branch, the commit as of which the whereabouts of its landings are known.
    pub traced: BTreeMap<String, String>,
    /// The attempts that have landed, and are yet to be tagged, pushed and told to the hooks.
    pub unannounced: Vec<u32>,
    pub unpushed_tags: Vec<String>,
}

/// Why verified work cannot land.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstruction {
    pub reason: String,
    /// The user's files that are in its way.
    pub files: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Green {
    pub commit: String,
    /// The commands of the checks that passed.
    pub passed: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Run {
    pub start: RunStart,
    pub started_at: Timestamp,
    pub last_event_at: Timestamp,
    pub end: Option<(EndReason, String)>,
    /// The serial number of its first attempt, or a lower one that no earlier run used.
    pub first_attempt: u32,
    pub pausing: bool,
    pub waiting: Option<(String, Option<Timestamp>)>,
    /// What the run is doing outside any attempt.
    pub phase: Option<(Phase, Option<String>)>,
    /// The checks that have to pass, and failed before any agent started.
    pub red_baseline: Vec<CheckResult>,
    pub warnings: Vec<String>,
    pub tasks: Option<TaskCount>,
}

/// How many tasks the agent of a loop without a plan has said to be left.
#[derive(Debug, Clone, Copy)]
pub struct TaskCount {
    pub most: u32,
    pub latest: u32,
}

#[derive(Debug, Clone)]
pub struct Attempt {
    pub start: AttemptStart,
    pub run: u32,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub phase: Phase,
    /// The latest thing that the agent or a check was seen doing.
    pub activity: Option<String>,
    pub usage: Usage,
    pub end: Option<Box<AttemptEnd>>,
    /// The commit with which it reached the branch.
    pub landed: Option<String>,
    /// It is the user's own work, and belongs to no run.
    pub is_by_hand: bool,
}

/// What happened to one story.
#[derive(Debug, Clone, Default)]
pub struct StoryRecord {
    /// The wording that the record is about.
    pub fingerprint: String,
    /// Every attempt at this wording, oldest first.
    pub attempts: Vec<u32>,
    /// How many of `attempts` came before the story was last reopened.
    pub reopened_after: usize,
    pub landing: Option<Landing>,
    pub marked_by_hand: bool,
    /// The latest checks run by `verify`, and the commit that they ran on.
    pub verification: Option<(String, Vec<CheckResult>)>,
    /// It keeps the plan from being complete for as long as `verification` fails.
    pub late_failure: Option<LateFailure>,
    pub rejection: Option<Rejection>,
    pub hints: Vec<String>,
    /// All that has been said about the story, however it was worded. Oldest first.
    pub conversation: Vec<(Timestamp, Said)>,
    /// The latest verified attempt at another story whose agent marked this one too.
    pub claimed_by: Option<u32>,
    /// The line comments that have yet to be sent.
    pub drafts: Vec<Comment>,
    /// The rejected work that the next attempt is to amend, where that never landed.
    pub kept_work: Option<String>,
    /// `landing` and `reopened_after` as they were before a reopening that can still be undone.
    pub before_reopening: Option<(Landing, usize)>,
    /// The id that it had before it was last reworded.
    pub former_id: Option<String>,
}

/// One turn in the conversation about a story.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Said {
    /// The words of the agent and the reviewer, which the end of this attempt holds.
    Attempt(u32),
    Hint(String),
    Rejection(String, Vec<Comment>),
}

#[derive(Debug, Clone)]
pub struct Landing {
    pub attempt: u32,
    pub run: u32,
    /// The commit that the loop made.
    pub commit: String,
    pub branch: String,
    pub whereabouts: Whereabouts,
    pub evidence: Evidence,
    pub reviewed: bool,
    pub mark_lost: bool,
    /// See [`Event::LandingDisturbed`](crate::Event::LandingDisturbed).
    pub was_disturbed: bool,
}

impl Landing {
    /// The commit that holds its change now, unless that is gone.
    pub fn present_commit(&self) -> Option<&str> {
        match &self.whereabouts {
            Whereabouts::Unmoved => Some(&self.commit),
            Whereabouts::At(commit) => Some(commit),
            Whereabouts::Gone => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Rejection {
    pub commit: String,
    pub reason: String,
}

impl State {
    /// [`Self::branch`], if the latest run is on it.
    pub fn branch_of_run(&self) -> Option<&PlanBranch> {
        let run = self.run.as_ref()?;
        self.branch.as_ref().filter(|branch| branch.name == run.start.branch)
    }

    /// The record of a story, unless the story has been rewritten since.
    pub fn record(&self, id: &str, fingerprint: &str) -> Option<&StoryRecord> {
        self.stories
            .get(id)
            .filter(|record| record.fingerprint.is_empty() || record.fingerprint == fingerprint)
    }

    /// Whether a story with this id has landed, however it has been reworded since.
    pub fn has_landed(&self, id: &str) -> bool {
        self.stories.get(id).is_some_and(|record| record.landing.is_some())
    }

    /// Whether a check is known to have passed on a commit.
    pub fn has_passed(&self, commit: &str, command: &str) -> bool {
        let mut green = self.green.iter().filter(|green| green.commit == commit);
        let ends = self.attempts.values().filter_map(|attempt| attempt.end.as_deref());
        let mut checks =
            ends.filter(|end| end.commit.as_deref() == Some(commit)).flat_map(|end| &end.checks);
        green.any(|green| green.passed.iter().any(|passed| passed == command))
            || checks.any(|check| check.passed && check.command == command)
    }

    /// The attempts since the story was last reopened, oldest first.
    pub fn current_attempts<'a>(
        &'a self,
        record: &'a StoryRecord,
    ) -> impl DoubleEndedIterator<Item = &'a Attempt> {
        record.attempts[record.reopened_after..].iter().filter_map(|id| self.attempts.get(id))
    }

    /// The other stories whose latest attempt is the same as this one's.
    pub fn attempted_with(&self, id: &str) -> Vec<String> {
        let latest = |id: &str| self.stories.get(id)?.attempts.last();
        let attempt = latest(id).and_then(|serial| self.attempts.get(serial));
        let others = attempt.into_iter().flat_map(|it| it.start.stories()).map(|story| &story.id);
        others.filter(|other| *other != id && latest(other) == latest(id)).cloned().collect()
    }

    /// A story's latest attempt that left any work, however the story read then.
    pub fn latest_work(&self, id: &str) -> Option<&AttemptEnd> {
        let serials = self.stories.get(id)?.attempts.iter().rev();
        let mut ends = serials.filter_map(|serial| self.attempts.get(serial)?.end.as_deref());
        ends.find(|end| end.work.is_some())
    }

    /// The attempts of the latest run, oldest first.
    pub fn run_attempts(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        let first = self.run.as_ref().map_or(u32::MAX, |run| run.first_attempt);
        self.attempts.range(first..).map(|(_, attempt)| attempt).filter(|it| !it.is_by_hand)
    }

    /// The latest run's attempts that have not ended. Their worker may have died.
    pub fn under_way(&self) -> impl Iterator<Item = &Attempt> {
        self.run_attempts().filter(|attempt| attempt.end.is_none())
    }

    /// The latest run's iterations. A call that the agent could not take up is none.
    pub fn iterations(&self) -> u32 {
        let worked = |attempt: &&Attempt| attempt.outcome() != Some(Outcome::Unavailable);
        self.run_attempts().filter(worked).count() as u32
    }

    pub fn run_usage(&self) -> Usage {
        self.run_attempts().map(|attempt| attempt.usage).sum()
    }

    pub fn last_attempt(&self) -> u32 {
        self.attempts.last_key_value().map_or(0, |(id, _)| *id)
    }

    /// Drops all that is known of the plan's stories, as when another plan takes its place.
    pub fn forget_plan(&mut self) {
        self.outline = None;
        self.stories.clear();
        self.folders.clear();
        self.hints.clear();
    }
}

impl Attempt {
    pub fn outcome(&self) -> Option<Outcome> {
        self.end.as_ref().map(|end| end.outcome)
    }

    /// Whether its story's state follows from it. Work by hand or a batch that gets nowhere leaves the
    /// story as it was.
    pub fn is_decisive(&self) -> bool {
        match self.outcome() {
            Some(Outcome::Verified) => true,
            Some(Outcome::Held) => !self.start.is_batch,
            _ => !self.is_by_hand && !self.start.is_batch,
        }
    }

    /// What it has cost each of its stories.
    pub fn usage_per_story(&self) -> Usage {
        let count = self.start.others.len() + 1;
        Usage { cost_usd: self.usage.cost_usd.map(|cost| cost / count as f64), ..self.usage }
    }

    /// Verified, but not on the branch yet.
    pub fn is_queued(&self) -> bool {
        self.landed.is_none() && self.outcome() == Some(Outcome::Verified)
    }
}
