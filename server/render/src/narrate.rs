//! The journal in words, for terminals and editors.

use std::time::Duration;

use journal::{
    AttemptEnd, CheckResult, Entry, Event, Evidence, Excuse, Level, Outcome, Phase, State,
    Whereabouts,
};
use message::text;
use protocol::{Failure, Line, Tone};

/// How much of a failing check's output a line carries.
const OUTPUT_BYTES: usize = 800;

/// For what is no part of a run, and so is in no journal.
pub fn narrate_aside(event: &Event, at: jiff::Timestamp) -> Option<Line> {
    let (tone, words) = words(event, &State::default())?;
    Some(Line { at, tone, story: None, text: text::plain(words.trim_end()) })
}

/// `state` is the state after `entry`. Entries that tell a reader nothing give `None`.
pub fn narrate(entry: &Entry, state: &State) -> Option<Line> {
    let (tone, words) = words(&entry.event, state)?;
    let story = story_of(&entry.event, state).map(|id| text::one_line(id, 40));
    Some(Line { at: entry.at, tone, story, text: text::plain(words.trim_end()) })
}

fn story_of<'a>(event: &'a Event, state: &'a State) -> Option<&'a str> {
    let attempt = match event {
        Event::AttemptStarted(start) | Event::Submitted(start) => start.attempt,
        Event::AttemptEnded(end) => end.attempt,
        Event::Phase { attempt, .. } => (*attempt)?,
        Event::Activity { attempt, .. }
        | Event::Reassigned { attempt, .. }
        | Event::ProposalApplied { attempt }
        | Event::Tagged { attempt, .. }
        | Event::Landed { attempt, .. } => *attempt,
        Event::MarkLost { story, .. }
        | Event::MarkedByHand { story }
        | Event::Reopened { story }
        | Event::Reviewed { story }
        | Event::Split { story, .. }
        | Event::Rejected { story, .. } => return Some(story),
        Event::Steered { story, .. } => return story.as_deref(),
        Event::Verified { story, .. } => return Some(&story.id),
        Event::FailedLate(failure) => return Some(&failure.story),
        _ => return None,
    };
    Some(&state.attempts.get(&attempt)?.start.story.as_ref()?.id)
}

fn words(event: &Event, state: &State) -> Option<(Tone, String)> {
    Some(match event {
        Event::RunStarted(start) => {
            let verb = if state.run_attempts().next().is_some() { "resumed" } else { "started" };
            (Tone::Info, format!("run {} {verb} on branch {}", start.run, start.branch))
        }
        Event::RunEnded { reason, message } => {
            (crate::notices::tone_of_end(Some(*reason)), format!("run ended: {message}"))
        }
        Event::Pausing => (Tone::Info, "pausing after the attempt in hand".into()),
        Event::Waiting { reason, until: Some(until) } => {
            (Tone::Warning, format!("waiting until {}: {reason}", text::local_time(*until)))
        }
        Event::Waiting { reason, until: None } => (Tone::Warning, format!("waiting: {reason}")),
        Event::Woke => (Tone::Info, "done waiting".into()),
        Event::Notice { level: Level::Info, text } => (Tone::Info, text.clone()),
        Event::Notice { level: Level::Warning, text } => (Tone::Warning, text.clone()),
        Event::Baseline { checks, .. } => match failures(checks) {
            failures if failures.is_empty() => (Tone::Info, "the checks pass to begin with".into()),
            failures => (Tone::Warning, format!("the baseline is red: {failures}")),
        },
        Event::AttemptStarted(start) => match &start.story {
            Some(story) => {
                let title = text::one_line(&story.title, 100);
                let record = state.stories.get(&story.id);
                let number = record.map_or(start.number as usize, |it| it.attempts.len());
                let others: Vec<_> =
                    start.others.iter().map(|it| text::one_line(&it.id, 40)).collect();
                let others = if others.is_empty() {
                    String::new()
                } else {
                    format!(", together with {}", text::list(&others))
                };
                (Tone::Info, format!("attempt {number}: {title}{others}"))
            }
            None => (Tone::Info, format!("iteration {}", start.attempt)),
        },
        Event::Submitted(start) => {
            let number = state.stories.get(&start.story.as_ref()?.id)?.attempts.len();
            (Tone::Info, format!("attempt {number}: submitted by you"))
        }
        Event::Reassigned { story, .. } => {
            (Tone::Info, format!("the agent worked on: {}", text::one_line(&story.title, 100)))
        }
        Event::Phase {
            phase: phase @ (Phase::Setup | Phase::Review),
            detail: Some(detail),
            ..
        } => (Tone::Info, format!("{phase}: {detail}")),
        Event::Phase { phase, detail: Some(detail), .. } => {
            (Tone::Detail, format!("{phase}: {detail}"))
        }
        Event::Activity { text, .. } => (Tone::Detail, text.clone()),
        Event::AttemptEnded(end) => attempt_end(end, state),
        Event::Obstructed { reason, .. } => {
            (Tone::Warning, format!("verified work cannot land yet: {reason}"))
        }
        Event::Landed { commit, .. } => {
            (Tone::Success, format!("landed as {}", text::short_commit(commit)))
        }
        Event::Traced { branch, relocations, .. } => {
            let gone = relocations.iter().filter(|it| it.whereabouts == Whereabouts::Gone);
            let gone: Vec<_> = gone.map(|it| &it.story).collect();
            if gone.is_empty() {
                return None;
            }
            (Tone::Warning, format!("{branch} no longer has the work of {}", text::list(&gone)))
        }
        Event::Tagged { name, .. } => (Tone::Info, format!("tagged {name}")),
        Event::Pushed { branch } => (Tone::Info, format!("pushed {branch}")),
        Event::MarkLost { lost: true, .. } => {
            (Tone::Warning, "its mark has vanished from the plan; it is not run again".into())
        }
        Event::MarkedByHand { .. } => (Tone::Info, "marked done by hand".into()),
        Event::Verified { checks, .. } if checks.iter().any(CheckResult::is_blocking) => {
            (Tone::Failure, failures(checks))
        }
        Event::Verified { .. } => (Tone::Success, "its checks pass".into()),
        Event::FailedLate(failure) => (Tone::Failure, failure.to_string()),
        Event::Reopened { .. } => (Tone::Info, "reopened".into()),
        Event::Reviewed { .. } => (Tone::Info, "accepted".into()),
        Event::Rejected { reason, .. } => (Tone::Warning, format!("rejected: {reason}")),
        Event::Steered { text, .. } => (Tone::Info, format!("hint for the next attempt: {text}")),
        Event::TasksRemaining { count } => {
            (Tone::Info, format!("{} remaining", text::count(*count as usize, "task")))
        }
        Event::ProposalApplied { .. } => {
            (Tone::Info, "its proposal was applied to the plan".into())
        }
        Event::Split { parts, .. } => (Tone::Info, format!("split into {}", text::list(parts))),
        Event::PlanReplaced => (Tone::Info, "the plan was replaced".into()),
        Event::Phase { detail: None, .. }
        | Event::MarkLost { lost: false, .. }
        | Event::LandingDisturbed { .. }
        | Event::Announced { .. }
        | Event::Branched(_)
        | Event::Outlined(_)
        | Event::Opened(_)
        | Event::Restored { .. }
        | Event::Reworded { .. }
        | Event::Drafted { .. }
        | Event::WorkKept { .. }
        | Event::Usage { .. }
        | Event::Unknown => return None,
    })
}

fn attempt_end(end: &AttemptEnd, state: &State) -> (Tone, String) {
    let tone = match end.outcome {
        Outcome::Verified if end.evidence == Some(Evidence::Unchecked) => Tone::Warning,
        Outcome::Verified => Tone::Info,
        Outcome::ChecksFailed | Outcome::Refused | Outcome::Suspicious => Tone::Failure,
        _ => Tone::Warning,
    };
    let attempt = state.attempts.get(&end.attempt);
    let took = attempt.and_then(|it| Some(it.ended_at?.duration_since(it.started_at)));
    let figures = [
        took.and_then(|took| Duration::try_from(took).ok()).map(text::duration),
        end.usage.cost_usd.map(|cost| text::dollars(cost, end.usage.estimated)),
        end.usage.context_percent.map(|percent| format!("context {percent}%")),
    ];
    let figures = figures.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let label = match end.outcome {
        Outcome::Blocked | Outcome::Held => format!("{}: ", end.outcome),
        _ => String::new(),
    };

    let mut lines = vec![format!("{label}{} ({figures})", end.summary)];
    let details =
        Failure::first_of(&end.checks).map(|failure| crate::failure::brief(&failure, OUTPUT_BYTES));
    lines.extend(details.iter().flat_map(|it| it.lines()).map(|line| format!("│ {line}")));
    // The summary names the only hold, or the first.
    let holds = end.suspicions.iter().filter(|it| !end.summary.ends_with(&it.to_string()));
    lines.extend(holds.chain(&end.remarks).map(|finding| format!("- {finding}")));
    lines.extend(end.proposal.iter().map(|edit| format!("- proposed for the plan: {edit}")));
    let is_broken_up = attempt.is_some_and(|it| it.start.is_batch && !it.is_decisive())
        && !end.outcome.is_cut_short()
        && end.outcome != Outcome::Superseded;
    lines.extend(is_broken_up.then(|| "- the stories of this batch go on singly".to_owned()));
    lines.extend(end.too_big.then(|| "- the story looks too big for one attempt".to_owned()));
    (tone, lines.join("\n"))
}

fn failures(checks: &[CheckResult]) -> String {
    let words = |check: &CheckResult| match check.excused {
        None => format!("`{}` fails", check.command),
        Some(Excuse::Known) => format!(
            "`{}` has {}, and may gain none",
            check.command,
            text::count(check.failure_count(), "failure")
        ),
        Some(Excuse::Unreadable) => {
            format!("`{}` fails, and counts only once it has passed", check.command)
        }
    };
    checks.iter().filter(|check| !check.passed).map(words).collect::<Vec<_>>().join("; ")
}
