//! What the plan and the journal say together. Every view shows this, and the loop decides on it.

use journal::{EndReason, State, TaskCount, Usage};
use message::text::rounded_dollars;
use plan::{Plan, Story};
use protocol::{RunStatus, Status, StoryState, StoryStatus};

pub use crate::story_state::{Detail, Sources};

use crate::{order, plan_identity, rewording};

/// `plan` is `None` for a loop without one. `name` is its path from the root, and `path` the whole.
///
/// Actions and hints are left out, since only views need them.
pub fn derive(plan: Option<&Plan>, sources: &Sources, name: String, path: String) -> Status {
    let edited = plan.filter(|plan| sources.needs_done_records(plan));
    let edited = edited.map(|plan| rewording::applied(plan, sources.state));
    let sources = &Sources { state: edited.as_deref().unwrap_or(sources.state), ..*sources };
    let Sources { state, is_live, .. } = *sources;
    let stories = match plan {
        None => Vec::new(),
        Some(plan) if plan_identity::is_replaced(plan, state) => {
            Sources { state: &State::default(), ..*sources }.stories(plan)
        }
        Some(plan) => sources.stories(plan),
    };
    let pruned = plan.map_or_else(Vec::new, |plan| sources.pruned(plan));
    let all = || stories.iter().chain(&pruned);
    let count = |state| stories.iter().filter(|story| story.state == state).count();

    let run = state.run.as_ref();
    let is_complete = run.is_some_and(|run| matches!(run.end, Some((EndReason::Complete, _))));
    let (total, done) = match (plan, run.and_then(|run| run.tasks)) {
        (None, Some(TaskCount { most, .. })) if is_complete => (most as usize, most as usize),
        (None, Some(TaskCount { most, latest })) => (most as usize, (most - latest) as usize),
        _ => (stories.len(), count(StoryState::Done)),
    };
    let usage: Usage = match plan {
        Some(_) => all().map(cost).sum(),
        None => state.attempts.values().map(|attempt| attempt.usage).sum(),
    };
    let obstruction = state.obstruction.as_ref();
    let stuck = obstruction.map_or(0, |_| count(StoryState::Queued));
    let mut status = Status {
        plan: name,
        path,
        total,
        done,
        next: None,
        run: run.map(|run| RunStatus::new(run, state, is_live)),
        needs_you: stuck + all().filter(|story| story.needs_user()).count(),
        unreviewed: all().filter(|story| story.reviewed == Some(false)).count(),
        cost_usd: usage.cost_usd.map(rounded_dollars),
        cost_estimated: usage.estimated,
        forecast_usd: forecast(&stories),
        in_the_way: obstruction.map(|it| it.files.clone()).unwrap_or_default(),
        unsaved: Vec::new(),
        actions: Vec::new(),
        errors: 0,
        other_runs: Vec::new(),
        plan_argument: None,
        stories,
        pruned,
    };
    status.next = plan.and_then(|plan| Some(ready(&status, plan, state).first()?.id.clone()));
    status
}

/// The stories that can be worked on now, best first. `status` is that of `plan`.
pub fn ready<'a>(status: &Status, plan: &'a Plan, state: &State) -> Vec<&'a Story> {
    let state_of = |story: &Story| Some(status.stories.get(plan.position(&story.id)?)?.state);
    let mut ready = plan.by_priority();
    ready.retain(|story| state_of(story) == Some(StoryState::Open));
    if state.run.as_ref().is_some_and(|run| run.end.is_none() && run.start.jobs > 1) {
        let waiting = plan.stories.iter().filter(|it| state_of(it) == Some(StoryState::Waiting));
        order::put_most_needed_first(&mut ready, waiting);
    }
    ready
}

/// The done stories that keep a run from ending as complete.
pub fn failed_late<'a>(status: &'a Status, state: &State) -> Vec<&'a StoryStatus> {
    let is_late = |id| state.stories.get(id).is_some_and(|it| it.late_failure.is_some());
    status.stories.iter().filter(|it| it.contradiction.is_some() && is_late(&it.id)).collect()
}

fn cost(story: &StoryStatus) -> Usage {
    Usage { cost_usd: story.cost_usd, estimated: story.cost_estimated, ..Usage::default() }
}

fn forecast(stories: &[StoryStatus]) -> Option<f64> {
    use StoryState::{Done, Open, Running, Waiting};
    let finished = stories.iter().filter(|story| story.state == Done);
    let costs: Vec<f64> = finished.filter_map(|story| story.cost_usd).collect();
    let left = stories.iter().filter(|it| matches!(it.state, Open | Waiting | Running)).count();
    let mean = costs.iter().sum::<f64>() / costs.len() as f64;
    (!costs.is_empty() && left > 0).then(|| rounded_dollars(mean * left as f64))
}
