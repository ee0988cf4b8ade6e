//! The fold from events to what is known about a plan's runs.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::event::{
    AttemptEnd, AttemptStart, CheckResult, EndReason, Entry, Event, Evidence, Level, Outcome,
    Outline, Phase, RunStart, StoryRef, Usage,
};

/// Everything that a journal says, as of its last entry.
#[derive(Debug, Clone, Default)]
pub struct State {
    /// The latest run.
    pub run: Option<Run>,
    pub attempts: BTreeMap<u32, Attempt>,
    pub stories: HashMap<String, StoryRecord>,
    /// The plan that `stories` is about.
    pub outline: Option<Outline>,
    /// Hints for whichever attempt starts next.
    pub hints: Vec<String>,
    /// How many of `hints` an attempt without a story was given. They stay until it has worked.
    hints_given: usize,
    pub obstruction: Option<Obstruction>,
    /// The last commit on which all checks passed.
    pub green: Option<Green>,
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
    /// The commands of the checks.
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
    pub rejection: Option<Rejection>,
    pub hints: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Landing {
    pub attempt: u32,
    pub run: u32,
    pub commit: String,
    pub evidence: Evidence,
    pub reviewed: bool,
    pub mark_lost: bool,
}

#[derive(Debug, Clone)]
pub struct Rejection {
    pub commit: String,
    pub reason: String,
}

/// A run keeps this many of its latest warnings.
const MAX_WARNINGS: usize = 50;

impl State {
    pub fn apply(&mut self, entry: &Entry) {
        self.apply_to_run(entry);
        self.apply_to_attempts(entry);
        self.apply_to_stories(&entry.event);
    }

    /// The record of a story, unless the story has been rewritten since.
    pub fn record(&self, id: &str, fingerprint: &str) -> Option<&StoryRecord> {
        self.stories
            .get(id)
            .filter(|record| record.fingerprint.is_empty() || record.fingerprint == fingerprint)
    }

    /// The attempts since the story was last reopened, oldest first.
    pub fn current_attempts<'a>(
        &'a self,
        record: &'a StoryRecord,
    ) -> impl DoubleEndedIterator<Item = &'a Attempt> {
        record.attempts[record.reopened_after..].iter().filter_map(|id| self.attempts.get(id))
    }

    /// The attempts of the latest run, oldest first.
    pub fn run_attempts(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        let first = self.run.as_ref().map_or(u32::MAX, |run| run.first_attempt);
        self.attempts.range(first..).map(|(_, attempt)| attempt)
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
        self.hints.clear();
    }

    fn apply_to_run(&mut self, entry: &Entry) {
        if let Event::RunStarted(start) = &entry.event {
            let resumed = self.run.take().filter(|run| run.start.run == start.run);
            let fresh = Run::new(start.clone(), entry.at, self.last_attempt() + 1);
            self.run = Some(match resumed {
                Some(Run { started_at, first_attempt, tasks, .. }) => {
                    Run { started_at, first_attempt, tasks, ..fresh }
                }
                None => fresh,
            });
        }
        let Some(run) = self.run.as_mut().filter(|run| run.end.is_none()) else { return };
        run.last_event_at = entry.at;
        match &entry.event {
            Event::RunEnded { reason, message } => run.end = Some((*reason, message.clone())),
            Event::Pausing => run.pausing = true,
            Event::Waiting { reason, until } => run.waiting = Some((reason.clone(), *until)),
            Event::Woke => run.waiting = None,
            Event::Phase { attempt: None, phase, detail } => {
                run.phase = Some((*phase, detail.clone()));
            }
            Event::AttemptStarted(_) | Event::AttemptEnded(_) | Event::Verified { .. } => {
                run.phase = None;
            }
            Event::Baseline { checks, .. } => {
                run.red_baseline = checks.iter().filter(|check| !check.passed).cloned().collect();
            }
            Event::Notice { level: Level::Warning, text } => {
                if run.warnings.len() == MAX_WARNINGS {
                    run.warnings.remove(0);
                }
                run.warnings.push(text.clone());
            }
            Event::TasksRemaining { count } => {
                let most = run.tasks.map_or(*count, |tasks| tasks.most.max(*count));
                run.tasks = Some(TaskCount { most, latest: *count });
            }
            _ => {}
        }
    }

    fn apply_to_attempts(&mut self, entry: &Entry) {
        let id = match &entry.event {
            Event::AttemptStarted(start) => {
                let run = self.run.as_ref().map_or(0, |run| run.start.run);
                self.attempts.insert(start.attempt, Attempt::new(start.clone(), run, entry.at));
                return;
            }
            Event::AttemptEnded(end) => end.attempt,
            Event::Phase { attempt: Some(attempt), .. }
            | Event::Activity { attempt, .. }
            | Event::Usage { attempt, .. }
            | Event::ProposalApplied { attempt }
            | Event::Landed { attempt, .. } => *attempt,
            _ => return,
        };
        let Some(attempt) = self.attempts.get_mut(&id) else { return };
        match &entry.event {
            Event::Phase { phase, detail, .. } => {
                attempt.phase = *phase;
                attempt.activity.clone_from(detail);
            }
            Event::Activity { text, .. } => attempt.activity = Some(text.clone()),
            Event::Usage { usage, .. } => attempt.usage = *usage,
            Event::AttemptEnded(end) => {
                attempt.ended_at.get_or_insert(entry.at);
                attempt.usage = end.usage;
                attempt.activity = None;
                attempt.end = Some(end.clone());
            }
            Event::ProposalApplied { .. } => {
                attempt.end.iter_mut().for_each(|end| end.proposal.clear());
            }
            Event::Landed { commit, .. } => attempt.landed = Some(commit.clone()),
            _ => {}
        }
    }

    fn apply_to_stories(&mut self, event: &Event) {
        match event {
            Event::AttemptStarted(AttemptStart { story: None, .. }) => {
                self.hints_given = self.hints.len();
            }
            Event::AttemptStarted(AttemptStart { story: Some(story), attempt, .. }) => {
                let hints = std::mem::take(&mut self.hints);
                let record = self.record_for(story);
                record.attempts.push(*attempt);
                record.hints.extend(hints);
            }
            Event::Reassigned { attempt, story } => self.reassign(*attempt, story),
            Event::AttemptEnded(end) => self.end_attempt(end),
            Event::Baseline { commit, checks } => self.note_green(commit, checks),
            Event::Obstructed { reason, files } => {
                self.obstruction =
                    Some(Obstruction { reason: reason.clone(), files: files.clone() });
            }
            Event::Landed { attempt, commit } => self.land(*attempt, commit),
            Event::MarkLost { story, lost } => {
                if let Some(landing) = &mut self.story(story).landing {
                    landing.mark_lost = *lost;
                }
            }
            Event::Reviewed { story } => {
                if let Some(landing) = &mut self.story(story).landing {
                    landing.reviewed = true;
                }
            }
            Event::MarkedByHand { story } => self.story(story).marked_by_hand = true,
            Event::Verified { story, commit, checks } => {
                self.record_for(story).verification = Some((commit.clone(), checks.clone()));
            }
            Event::Reopened { story } => self.story(story).reopen(),
            Event::Rejected { story, commit, reason } => {
                let record = self.story(story);
                record.reopen();
                record.rejection =
                    Some(Rejection { commit: commit.clone(), reason: reason.clone() });
            }
            Event::Steered { story: Some(story), text } => {
                self.story(story).hints.push(text.clone());
            }
            Event::Steered { story: None, text } => self.hints.push(text.clone()),
            Event::Outlined(outline) => self.outline = Some(outline.clone()),
            Event::PlanReplaced => self.forget_plan(),
            _ => {}
        }
    }

    fn story(&mut self, id: &str) -> &mut StoryRecord {
        self.stories.entry(id.to_owned()).or_default()
    }

    /// A rewritten story starts afresh, but what the user said about it still holds.
    fn record_for(&mut self, story: &StoryRef) -> &mut StoryRecord {
        let record = self.story(&story.id);
        if record.fingerprint != story.fingerprint {
            *record = StoryRecord {
                fingerprint: story.fingerprint.clone(),
                hints: std::mem::take(&mut record.hints),
                rejection: record.rejection.take(),
                ..StoryRecord::default()
            };
        }
        record
    }

    fn end_attempt(&mut self, end: &AttemptEnd) {
        let given = std::mem::take(&mut self.hints_given);
        if !end.outcome.is_cut_short() {
            self.hints.drain(..given.min(self.hints.len()));
        }
        if let (Some(commit), Outcome::Verified) = (&end.commit, end.outcome) {
            self.note_green(commit, &end.checks);
        } else if self.obstruction.is_some() && !self.attempts.values().any(Attempt::is_queued) {
            self.obstruction = None;
        }
    }

    fn reassign(&mut self, id: u32, story: &StoryRef) {
        let Some(attempt) = self.attempts.get_mut(&id) else { return };
        if let Some(former) = attempt.start.story.replace(story.clone()) {
            let record = self.story(&former.id);
            record.attempts.retain(|other| *other != id);
            record.reopened_after = record.reopened_after.min(record.attempts.len());
        }
        self.record_for(story).attempts.push(id);
    }

    fn land(&mut self, id: u32, commit: &str) {
        self.obstruction = None;
        let Some(attempt) = self.attempts.get(&id) else { return };
        let Some(story) = attempt.start.story.clone() else { return };
        let landing = Landing {
            attempt: id,
            run: self.run.as_ref().map_or(attempt.run, |run| run.start.run),
            commit: commit.to_owned(),
            evidence: attempt.end.as_ref().and_then(|end| end.evidence).unwrap_or_default(),
            reviewed: false,
            mark_lost: false,
        };
        let record = self.record_for(&story);
        record.landing = Some(landing);
        record.rejection = None;
        record.verification = None;
        record.hints.clear();
    }

    fn note_green(&mut self, commit: &str, checks: &[CheckResult]) {
        if checks.iter().all(|check| check.passed) {
            let passed = checks.iter().map(|check| check.command.clone()).collect();
            self.green = Some(Green { commit: commit.to_owned(), passed });
        }
    }
}

impl Run {
    fn new(start: RunStart, at: Timestamp, first_attempt: u32) -> Self {
        Self {
            start,
            started_at: at,
            last_event_at: at,
            end: None,
            first_attempt,
            pausing: false,
            waiting: None,
            phase: None,
            red_baseline: Vec::new(),
            warnings: Vec::new(),
            tasks: None,
        }
    }
}

impl Attempt {
    fn new(start: AttemptStart, run: u32, at: Timestamp) -> Self {
        Self {
            start,
            run,
            started_at: at,
            ended_at: None,
            phase: Phase::default(),
            activity: None,
            usage: Usage::default(),
            end: None,
            landed: None,
        }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.end.as_ref().map(|end| end.outcome)
    }

    /// Verified, but not on the branch yet.
    pub fn is_queued(&self) -> bool {
        self.outcome() == Some(Outcome::Verified) && self.landed.is_none()
    }
}

impl StoryRecord {
    fn reopen(&mut self) {
        self.reopened_after = self.attempts.len();
        self.landing = None;
        self.marked_by_hand = false;
        self.verification = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fold(events: impl IntoIterator<Item = Event>) -> State {
        let mut state = State::default();
        for event in events {
            state.apply(&Entry { v: 1, seq: 0, at: Timestamp::UNIX_EPOCH, event });
        }
        state
    }

    fn run(run: u32) -> Event {
        Event::RunStarted(RunStart { run, ..RunStart::default() })
    }

    fn attempt(attempt: u32, wording: &str) -> Event {
        let story = StoryRef { id: "A".into(), title: String::new(), fingerprint: wording.into() };
        Event::AttemptStarted(AttemptStart { attempt, story: Some(story), ..Default::default() })
    }

    fn spent(attempt: u32, dollars: f64) -> Event {
        Event::Usage { attempt, usage: Usage { cost_usd: Some(dollars), ..Usage::default() } }
    }

    fn current(state: &State, wording: &str) -> Option<usize> {
        state.record("A", wording).map(|record| state.current_attempts(record).count())
    }

    #[test]
    fn attempts_add_up_across_runs_until_the_story_is_reopened() {
        let mut events = vec![run(1), attempt(1, "v1"), run(2), attempt(2, "v1")];
        assert_eq!(current(&fold(events.clone()), "v1"), Some(2));

        events.push(Event::Reopened { story: "A".into() });
        assert_eq!(current(&fold(events), "v1"), Some(0));
    }

    #[test]
    fn a_rewritten_story_starts_afresh_but_keeps_its_hints() {
        let hint = Event::Steered { story: Some("A".into()), text: "use sqlite".into() };
        let state = fold([run(1), attempt(1, "v1"), hint, attempt(2, "v2")]);

        assert_eq!(current(&state, "v1"), None);
        assert_eq!(current(&state, "v2"), Some(1));
        assert_eq!(state.stories["A"].hints, ["use sqlite"]);
    }

    #[test]
    fn without_a_plan_a_hint_lasts_until_an_agent_has_worked_with_it() {
        let iteration = |attempt, outcome| {
            [
                Event::AttemptStarted(AttemptStart { attempt, ..Default::default() }),
                Event::AttemptEnded(Box::new(AttemptEnd {
                    attempt,
                    outcome,
                    ..Default::default()
                })),
            ]
        };
        let mut events = vec![run(1), Event::Steered { story: None, text: "use sqlite".into() }];

        events.extend(iteration(1, Outcome::Unavailable));
        assert_eq!(fold(events.clone()).hints, ["use sqlite"]);

        events.extend(iteration(2, Outcome::NoChange));
        assert!(fold(events).hints.is_empty());
    }

    #[test]
    fn a_resumed_run_keeps_its_cost_and_a_new_one_does_not() {
        let crashed = [run(1), attempt(1, "v1"), spent(1, 0.25), spent(1, 0.5)];

        let resumed = fold(crashed.clone().into_iter().chain([run(1)]));
        assert_eq!((resumed.iterations(), resumed.run_usage().cost_usd), (1, Some(0.5)));

        let fresh = fold(crashed.into_iter().chain([run(2)]));
        assert_eq!((fresh.iterations(), fresh.run_usage().cost_usd), (0, None));
    }
}
