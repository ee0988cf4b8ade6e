//! Working out the state of each story from its mark and its record.

use journal::{
    Attempt, AttemptEnd, Evidence, Outcome, Relocation, State, StoryRecord, Usage, Whereabouts,
};
use message::text;
use plan::guard::Owner;
use plan::{Mark, Plan, Story, StoryRole};
use protocol::{Failure, StoryState, StoryStatus};
use settings::Limits;
use tamper::findings;

use crate::order::Order;
use crate::plan_identity::story_ref;
use crate::{rewording, together};

/// All that a story's state follows from, besides the plan.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub state: &'a State,
    /// Whether a worker is alive.
    pub is_live: bool,
    pub limits: &'a Limits,
    pub owner: Owner,
    /// What has become of landed commits since the journal last heard of them.
    pub relocations: &'a [Relocation],
    pub detail: Detail,
}

/// How much is worked out of a story that has landed, and is marked done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Only its mark, unless more has happened to it since. The next move is the same, and takes no
    /// longer late in a long plan.
    ForNextMove,
}

impl Sources<'_> {
    /// In file order.
    pub fn stories(&self, plan: &Plan) -> Vec<StoryStatus> {
        let Self { state, is_live, owner, .. } = *self;
        let mut stories: Vec<_> = plan.stories.iter().map(|story| self.status(story)).collect();

        // A story that is reworded has no record any more, but its agent is still at work.
        let under_way = if is_live { rewording::under_way(plan, state) } else { Vec::new() };
        for (index, attempt) in under_way {
            let (status, now) = (&mut stories[index], story_ref(&plan.stories[index]));
            if matches!(status.state, StoryState::Open | StoryState::Deferred) {
                status.state = StoryState::Running;
                status.reworded = attempt.start.stories().all(|given| *given != now);
            }
            if status.reworded && status.state == StoryState::Running {
                status.reason =
                    Some("this attempt is for the old wording, and will not land".into());
            }
        }

        let is_met_elsewhere = |id: &str| owner == Owner::Agent || state.has_landed(id);
        let order =
            Order::new(plan, stories.iter().map(|it| it.state).collect(), &is_met_elsewhere);
        for (index, reason) in order.waiting() {
            (stories[index].state, stories[index].reason) = (StoryState::Waiting, Some(reason));
        }
        for (story, status) in plan.stories.iter().zip(&mut stories) {
            let is_a_persons =
                story.role == StoryRole::Person && status.state == StoryState::Deferred;
            if is_a_persons && order.obstacle(story).is_none() {
                status.for_you = true;
                status.reason = Some("it is a task for a person".to_owned());
            }
        }
        stories
    }

    /// In the order in which they landed.
    pub fn pruned(&self, plan: &Plan) -> Vec<StoryStatus> {
        if self.owner != Owner::Agent {
            return Vec::new();
        }
        let (state, sources) = (self.state, Self { is_live: false, ..*self });
        let gone = state.stories.iter().filter(|(id, _)| plan.story(id).is_none());
        let mut landed: Vec<_> =
            gone.filter_map(|(id, it)| Some(((it.landing.as_ref()?.attempt, id), it))).collect();
        landed.sort_by_key(|(attempt, _)| *attempt);
        let status = |((_, id), record): ((u32, &String), _)| {
            let story = rewording::landed_as(state, id, record)?.clone();
            let done = StoryStatus {
                id: story.id,
                title: story.title,
                state: StoryState::Done,
                ..StoryStatus::default()
            };
            Some(sources.with_record(done, record))
        };
        landed.into_iter().filter_map(status).collect()
    }

    /// Whether more than its mark is wanted of any story that is marked done.
    pub(crate) fn needs_done_records(&self, plan: &Plan) -> bool {
        let mut done = plan.stories.iter().filter(|story| story.mark == Mark::Done);
        done.any(|story| !self.state.stories.get(&story.id).is_some_and(|it| self.leaves_out(it)))
    }

    /// Of a story that is marked done.
    fn leaves_out(&self, record: &StoryRecord) -> bool {
        let landed = record.landing.as_ref().map(|landing| &landing.attempt);
        self.detail == Detail::ForNextMove
            && landed == record.attempts.last()
            && record.late_failure.is_none()
    }

    /// The story's status, apart from its dependencies.
    fn status(&self, story: &Story) -> StoryStatus {
        let marked = StoryStatus {
            id: story.id.clone(),
            title: story.title.clone(),
            state: story.mark.into(),
            evidence: (story.mark == Mark::Done).then_some(Evidence::Marked),
            reason: (story.mark == Mark::Blocked)
                .then(|| "the plan marks it as blocked".to_owned()),
            folder: self.state.folders.get(&story.id).map(|folder| folder.path.clone()),
            ..StoryStatus::default()
        };
        let Some(known) = self.state.stories.get(&story.id) else { return marked };
        if story.mark == Mark::Done && self.leaves_out(known) {
            return marked;
        }
        let marked = StoryStatus {
            drafts: known.drafts.len(),
            messages: known.conversation.len(),
            ..marked
        };
        match self.state.record(&story.id, &story.fingerprint()) {
            Some(record) => self.with_record(marked, record),
            None => marked,
        }
    }

    fn with_record(&self, mut status: StoryStatus, record: &StoryRecord) -> StoryStatus {
        let all = record.attempts.iter().filter_map(|id| self.state.attempts.get(id));
        let usage: Usage = all.map(Attempt::usage_per_story).sum();
        status.cost_usd = usage.cost_usd.map(text::rounded_dollars);
        status.cost_estimated = usage.estimated;
        status.attempts_made = record.attempts.len();

        let is_marked = status.state == StoryState::Done;
        if let Some(landing) = &record.landing {
            let is_its = |id: &String| *id == status.id || Some(id) == record.former_id.as_ref();
            let relocation = self.relocations.iter().find(|it| is_its(&it.story));
            let commit = match relocation.map_or(&landing.whereabouts, |it| &it.whereabouts) {
                Whereabouts::Unmoved => &landing.commit,
                Whereabouts::At(commit) => commit,
                Whereabouts::Gone => {
                    let commit = text::short_commit(&landing.commit);
                    let gone = format!("its commit {commit} is no longer on {}", landing.branch);
                    if is_marked {
                        status.evidence = Some(Evidence::Marked);
                        status.contradiction = Some(gone);
                    }
                    return status;
                }
            };
            let run = self.state.run.as_ref().filter(|run| self.is_live && run.end.is_none());
            let is_of_live_run = run.is_some_and(|run| run.start.run == landing.run);
            if !is_marked && !landing.mark_lost && !landing.was_disturbed && !is_of_live_run {
                // Its mark was cleared between runs, which reopens it.
                return status;
            }
            status.state = StoryState::Done;
            status.evidence = Some(landing.evidence);
            status.commit = Some(commit.clone());
            status.reviewed = Some(landing.reviewed);
            status.reworded = rewording::landed_as(self.state, &status.id, record)
                .is_some_and(|it| it.fingerprint != record.fingerprint);
            status.mark_lost = !is_marked;
            if !is_marked {
                let commit = text::short_commit(commit);
                status.reason = Some(format!(
                    "done in commit {commit}, but its mark has vanished from the plan"
                ));
            }
        }

        let attempts: Vec<&Attempt> = self.state.current_attempts(record).collect();
        let is_running = self.is_live && attempts.last().is_some_and(|last| last.end.is_none());
        let ends = || attempts.iter().filter_map(|attempt| attempt.end.as_deref());
        status.attempts = ends().filter(|end| end.charged).count() as u32 + u32::from(is_running);
        let decisive =
            attempts.iter().rfind(|attempt| attempt.is_decisive() && attempt.end.is_some());
        let last = decisive.and_then(|attempt| attempt.end.as_deref());
        if let (Some(attempt), Some(last)) = (decisive, last) {
            let (findings, remarks) = together::about_story(attempt, last, &status.id);
            status.findings = findings;
            status.proposal.clone_from(&last.proposal);
            if last.outcome == Outcome::Verified {
                status.remarks = remarks;
            }
        }

        if attempts.last().is_some_and(|last| last.is_queued()) {
            status.state = StoryState::Queued;
            status.evidence = None;
            status.commit = last.and_then(|end| end.commit.clone());
            status.reason = self.state.obstruction.as_ref().map(|it| it.reason.clone());
        } else if status.state == StoryState::Done {
            weigh_evidence(&mut status, record, last);
            weigh_doubts(&mut status);
        } else if is_running {
            status.state = StoryState::Running;
            status.failure = last.and_then(|end| Failure::first_of(&end.checks));
        } else if let Some(last) = last
            && (status.state == StoryState::Open
                // Held work waits for the user, even if the story was only run because they asked.
                || (status.state == StoryState::Deferred && last.outcome == Outcome::Held))
        {
            let spent = attempts.iter().map(|it| it.usage_per_story()).sum::<Usage>().cost_usd;
            status.too_big = ends().any(|end| end.too_big);
            self.weigh_attempts(&mut status, last, spent.unwrap_or(0.0));
        }
        if let Some(submission) = attempts.last().filter(|it| it.is_by_hand && !it.is_decisive())
            && let Some(end) = submission.end.as_deref().filter(|it| !it.outcome.is_cut_short())
            && !status.state.is_finished()
        {
            status.reason = Some(format!("your work did not land: {}", end.summary));
            status.failure = Failure::first_of(&end.checks);
        }
        status
    }

    fn weigh_attempts(&self, status: &mut StoryStatus, last: &AttemptEnd, spent: f64) {
        status.reason = Some(last.summary.clone());
        status.failure = Failure::first_of(&last.checks);
        let budget = self.limits.story_budget_usd.filter(|budget| spent >= budget.0);
        status.state = match (last.outcome, budget) {
            (Outcome::Held, _) => {
                status.holds.clone_from(&last.suspicions);
                status.remarks.clone_from(&last.remarks);
                StoryState::Held
            }
            (Outcome::Blocked, _) => {
                let says_more = !last.summary.contains(&text::one_line(&last.message, usize::MAX));
                if says_more {
                    status.question = Some(last.message.clone());
                }
                StoryState::Blocked
            }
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

fn weigh_evidence(status: &mut StoryStatus, record: &StoryRecord, last: Option<&AttemptEnd>) {
    if let Some((commit, checks)) = &record.verification {
        status.failure = Failure::first_of(checks);
        if let Some(Failure { command, .. }) = &status.failure {
            let commit = text::short_commit(commit);
            let cause =
                record.late_failure.as_ref().map(|it| format!("; {it}")).unwrap_or_default();
            status.contradiction = Some(format!("`{command}` failed on commit {commit}{cause}"));
            status.evidence = Some(Evidence::Marked);
        } else if checks.iter().any(|it| it.is_evidence())
            && status.evidence != Some(Evidence::Proven)
        {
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

/// A landed story waits for the user while there is a criterion that nobody has verified.
fn weigh_doubts(status: &mut StoryStatus) {
    let doubts = status.remarks.iter().filter(|it| findings::UNVERIFIED.is_kind_of(it));
    let doubts: Vec<&str> = doubts.map(|it| it.what.as_str()).collect();
    if status.reviewed == Some(false) && !doubts.is_empty() {
        status.unverified = true;
        status.reason.get_or_insert_with(|| doubts.join("; "));
    }
}
