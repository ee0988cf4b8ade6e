//! The table of outcomes, as pure functions of what an attempt did.

use std::time::Duration;

use agents::End;
use journal::Outcome;

use super::claim::{self, Claim};
use crate::crew::Setback;
use crate::text;

/// An agent that fails after this long has had a fair try.
const FIZZLE_TIME: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub(super) struct Facts {
    pub(super) end: End,
    pub(super) duration: Duration,
    pub(super) is_silent: bool,
    pub(super) message: String,
    pub(super) stderr: String,
    pub(super) claim: Claim,
    /// The work differs from its base beyond the plan and the progress log.
    pub(super) is_change: bool,
    /// The agent did something, beyond keeping what it was to continue from.
    pub(super) has_acted: bool,
    pub(super) has_verify: bool,
    /// There is no plan, so any green change lands, and a claim is about the whole job.
    pub(super) is_bare: bool,
    pub(super) protected: Vec<String>,
    /// It popped a stash of the user's into its work.
    pub(super) took_stash: bool,
    pub(super) is_suspicious: bool,
    /// It has been told about weakening checks, or has no attempt left to be told in.
    pub(super) is_past_warning: bool,
    /// The user rejected the story, and this is the same work again.
    pub(super) repeats_rejected: bool,
    /// The agent works for other stories, so ending at once is this story's own failure.
    pub(super) is_agent_sound: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Verdict {
    /// On to the next step.
    Proceed,
    End(Outcome, String),
    Setback(Setback),
}

pub(super) fn before_checks(facts: &Facts) -> Verdict {
    let end = |outcome, summary: &str| Verdict::End(outcome, summary.to_owned());
    let is_claimed = facts.claim == Claim::Done;
    let has_fizzled = !facts.has_acted
        && !facts.is_agent_sound
        && facts.claim == Claim::None
        && facts.duration < FIZZLE_TIME
        && (matches!(facts.end, End::Failed(_))
            || (facts.end == End::Finished && facts.is_silent && !facts.is_bare));

    match (&facts.end, &facts.claim) {
        _ if facts.took_stash => {
            end(Outcome::Refused, "it popped a stash of the user's, which has been put back")
        }
        (End::Cancelled, _) => end(Outcome::Interrupted, "stopped"),
        (End::Unavailable(why), _) if !(is_claimed && facts.is_change) => {
            Verdict::Setback(Setback::Unavailable(why.clone()))
        }
        _ if has_fizzled => Verdict::Setback(Setback::Fizzled(how_it_ended(facts))),
        (_, Claim::Blocked(reason)) => end(Outcome::Blocked, reason),
        _ if !facts.protected.is_empty() => {
            let files = text::list(&facts.protected);
            end(Outcome::Refused, &format!("it changed {files}, which is protected"))
        }
        (_, Claim::Done) if facts.repeats_rejected => {
            end(Outcome::Refused, "it is the same work that was rejected")
        }
        (_, Claim::Done) if !facts.is_change && !facts.has_verify && !facts.is_bare => {
            empty_claim(facts)
        }
        (End::Finished, Claim::None)
            if !facts.is_change && !facts.is_bare && claim::asks_a_question(&facts.message) =>
        {
            end(Outcome::Blocked, &claim::words(&facts.message))
        }
        (_, Claim::None) if !facts.is_change => {
            end(Outcome::NoChange, &format!("nothing changed; {}", how_it_ended(facts)))
        }
        _ if facts.is_suspicious && !facts.is_past_warning => {
            end(Outcome::Suspicious, "it weakens the checks")
        }
        _ => Verdict::Proceed,
    }
}

/// `failure` says which check failed, if one did.
pub(super) fn after_checks(facts: &Facts, failure: Option<String>) -> Verdict {
    let may_land = facts.claim == Claim::Done || (facts.is_bare && facts.end == End::Finished);
    match failure {
        Some(_) if !facts.is_change && !facts.is_bare => empty_claim(facts),
        Some(failure) => Verdict::End(Outcome::ChecksFailed, failure),
        None if !may_land => Verdict::End(
            Outcome::Unfinished,
            format!("no check fails, but {}", how_it_ended(facts)),
        ),
        None if !facts.is_change && facts.is_bare => {
            Verdict::End(Outcome::NoChange, "nothing is left to do".into())
        }
        None if facts.is_suspicious => Verdict::End(
            Outcome::Held,
            "it passes, but only with changes that weaken the checks".into(),
        ),
        None => Verdict::Proceed,
    }
}

fn empty_claim(facts: &Facts) -> Verdict {
    let words = claim::words(&facts.message);
    let words = if words.is_empty() { words } else { format!(": {words}") };
    Verdict::End(
        Outcome::Blocked,
        format!("the agent says that it is done, but changed nothing{words}"),
    )
}

fn how_it_ended(facts: &Facts) -> String {
    let how = match &facts.end {
        End::Finished if facts.is_silent => "the agent printed nothing".to_owned(),
        End::Finished => return "the agent made no claim".to_owned(),
        End::Failed(why) => format!("the agent failed: {}", text::one_line(why, 400)),
        End::TimedOut => return "the agent timed out".to_owned(),
        End::Idle => return "the agent was idle for too long".to_owned(),
        End::OverBudget => return "the agent reached the budget".to_owned(),
        End::ContextOverflow => return "the agent's context overflowed".to_owned(),
        End::Cancelled | End::Unavailable(_) => return "the agent was cut short".to_owned(),
    };
    let stderr = text::one_line(text::tail(&facts.stderr, 600), 600);
    if how.contains(&stderr) { how } else { format!("{how}; its stderr: {stderr}") }
}
