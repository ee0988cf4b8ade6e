//! Which agents can work now, and when to try the others again. It is told the time, and does no I/O.

use std::time::Duration;

use agents::Unavailable;
use jiff::Timestamp;
use settings::Limits;

use crate::agent_selection::ResolvedAgent;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30 * 60);

/// A failure of no known kind that takes no time is seldom worth a long wait.
const LONGEST_PAUSE_AFTER_EARLY_EXIT: Duration = Duration::from_millis(500);
const MAX_EARLY_EXITS: u32 = 4;

/// Why a call came to nothing through no fault of its story's.
#[derive(Debug, Clone, PartialEq)]
pub enum AgentFailure {
    Unavailable(Unavailable),
    /// It ended at once with no work, no claim and no known reason.
    ExitedEarly(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Choice<'a> {
    Use(&'a ResolvedAgent),
    Wait {
        until: Timestamp,
        reason: String,
    },
    /// The wait would be longer than the settings allow.
    TooLate {
        until: Timestamp,
        reason: String,
    },
    /// No wait would help, for this reason.
    Nobody(String),
}

#[derive(Debug, Default)]
pub struct Availability {
    backoffs: Vec<Backoff>,
}

#[derive(Debug)]
struct Backoff {
    agent: ResolvedAgent,
    since: Timestamp,
    in_a_row: u32,
    /// `None` once it is no use trying again.
    until: Option<Timestamp>,
    reason: String,
    needs_user: bool,
}

impl AgentFailure {
    pub fn message(&self) -> String {
        match self {
            Self::Unavailable(Unavailable::NeedsUser { message, hint }) => {
                format!("{}; {hint}", message.trim_end_matches('.'))
            }
            Self::Unavailable(
                Unavailable::Limit { message, .. } | Unavailable::Outage { message },
            )
            | Self::ExitedEarly(message) => message.clone(),
        }
    }
}

impl Availability {
    /// The first of `agents` that can work.
    pub fn choose<'a>(
        &self,
        agents: &'a [ResolvedAgent],
        limits: &Limits,
        now: Timestamp,
    ) -> Choice<'a> {
        let mut backoffs = Vec::new();
        for agent in agents {
            match self.backoffs.iter().find(|backoff| backoff.agent == *agent) {
                // Only the user can mend this, and they would not want to learn of it in the morning.
                Some(backoff) if backoff.needs_user && backoffs.is_empty() => {
                    return Choice::Nobody(backoff.reason.clone());
                }
                Some(backoff) if backoff.until.is_none_or(|until| until > now) => {
                    backoffs.push(backoff)
                }
                _ => return Choice::Use(agent),
            }
        }

        let is_worth_waiting = |backoff: &&Backoff| {
            let wait =
                backoff.until.map(|until| until.duration_since(backoff.since).unsigned_abs());
            wait.zip(limits.wait.get()).is_some_and(|(wait, longest)| wait <= longest)
        };
        let soonest = backoffs.iter().copied().filter(is_worth_waiting).min_by_key(|it| it.until);
        match (soonest, backoffs.first()) {
            (Some(Backoff { until: Some(until), reason, .. }), _) => {
                Choice::Wait { until: *until, reason: reason.clone() }
            }
            (_, Some(Backoff { until: Some(until), reason, .. })) => {
                Choice::TooLate { until: *until, reason: reason.clone() }
            }
            (_, backoff) => Choice::Nobody(backoff.map(|it| it.reason.clone()).unwrap_or_default()),
        }
    }

    /// `jitter`, from 0 to 1, keeps many loops from all coming back at the same moment.
    pub fn note_failure(
        &mut self,
        agent: &ResolvedAgent,
        failure: &AgentFailure,
        limits: &Limits,
        now: Timestamp,
        jitter: f64,
    ) {
        let earlier = self.take(agent);
        // A job that was under way when another met the same trouble is not counted.
        let is_known = earlier.as_ref().is_some_and(|it| it.until.is_none_or(|until| until > now));
        let in_a_row = earlier.as_ref().map_or(0, |it| it.in_a_row) + u32::from(!is_known);
        let after = |first: Duration| {
            let doubled = first.saturating_mul(1 << (in_a_row - 1).min(16)).min(LONGEST_BACKOFF);
            now.checked_add(doubled.mul_f64(0.75 + jitter / 2.0)).ok()
        };
        let pause = limits.backoff.get().unwrap_or_default();
        let (until, since) = match failure {
            // A stated time starts the wait afresh. One that has passed says nothing.
            AgentFailure::Unavailable(Unavailable::Limit { resets_at: Some(time), .. })
                if *time > now =>
            {
                (Some(*time), None)
            }
            AgentFailure::Unavailable(Unavailable::Limit { .. }) => (after(pause), earlier),
            AgentFailure::Unavailable(Unavailable::Outage { .. }) => {
                (if in_a_row <= limits.retries { after(pause) } else { None }, earlier)
            }
            AgentFailure::ExitedEarly(_) => {
                let first = pause.min(LONGEST_PAUSE_AFTER_EARLY_EXIT);
                (if in_a_row < MAX_EARLY_EXITS { after(first) } else { None }, earlier)
            }
            AgentFailure::Unavailable(Unavailable::NeedsUser { .. }) => (None, earlier),
        };
        self.backoffs.push(Backoff {
            agent: agent.clone(),
            since: since.map_or(now, |earlier| earlier.since),
            in_a_row,
            until,
            reason: format!("{} cannot work: {}", agent.name(), failure.message()),
            needs_user: matches!(failure, AgentFailure::Unavailable(Unavailable::NeedsUser { .. })),
        });
    }

    pub fn note_work(&mut self, agent: &ResolvedAgent) {
        self.take(agent);
    }

    /// Ends every wait now.
    pub fn wake(&mut self, now: Timestamp) {
        for until in self.backoffs.iter_mut().filter_map(|backoff| backoff.until.as_mut()) {
            *until = now;
        }
    }

    fn take(&mut self, agent: &ResolvedAgent) -> Option<Backoff> {
        let position = self.backoffs.iter().position(|backoff| backoff.agent == *agent)?;
        Some(self.backoffs.swap_remove(position))
    }
}

#[cfg(test)]
mod tests {
    use ::agents::Kind;

    use super::*;
    use settings::AgentSettings;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn agents() -> [ResolvedAgent; 2] {
        [Kind::Claude, Kind::Codex].map(|kind| {
            ResolvedAgent::new(&AgentSettings { kind: Some(kind), ..Default::default() })
        })
    }

    fn limit(resets_at: i64) -> AgentFailure {
        AgentFailure::Unavailable(Unavailable::Limit {
            resets_at: Some(at(resets_at)),
            message: "limit".into(),
        })
    }

    fn wakes_at(availability: &Availability, agents: &[ResolvedAgent], now: i64) -> Option<i64> {
        match availability.choose(agents, &Limits::default(), at(now)) {
            Choice::Wait { until, .. } => Some(until.as_second()),
            Choice::TooLate { .. } | Choice::Nobody(_) => None,
            Choice::Use(agent) => panic!("{} can work", agent.name()),
        }
    }

    #[test]
    fn a_fallback_works_only_until_the_limit_lifts() {
        let (agents, limits, mut availability) =
            (agents(), Limits::default(), Availability::default());
        availability.note_failure(&agents[0], &limit(3600), &limits, at(0), 0.5);

        assert_eq!(availability.choose(&agents, &limits, at(3599)), Choice::Use(&agents[1]));
        assert_eq!(availability.choose(&agents, &limits, at(3600)), Choice::Use(&agents[0]));
        assert_eq!(wakes_at(&availability, &agents[..1], 10), Some(3600));
    }

    #[test]
    fn a_limit_that_outlasts_its_stated_time_is_backed_off() {
        let (agents, mut availability) = (agents(), Availability::default());
        availability.note_failure(&agents[0], &limit(3600), &Limits::default(), at(0), 0.5);
        availability.note_failure(&agents[0], &limit(3600), &Limits::default(), at(3601), 0.5);

        assert_eq!(wakes_at(&availability, &agents[..1], 3601), Some(3631));
    }

    #[test]
    fn a_reset_that_is_days_away_is_not_waited_for() {
        let (agents, mut availability) = (agents(), Availability::default());
        availability.note_failure(&agents[0], &limit(3 * 86_400), &Limits::default(), at(0), 0.5);

        assert_eq!(wakes_at(&availability, &agents[..1], 0), None);
    }

    #[test]
    fn an_outage_is_waited_out_a_bounded_number_of_times() {
        let (agents, mut availability) = (agents(), Availability::default());
        let outage = AgentFailure::Unavailable(Unavailable::Outage { message: "529".into() });
        let mut pauses = Vec::new();
        let mut now = 0;
        loop {
            availability.note_failure(&agents[0], &outage, &Limits::default(), at(now), 0.5);
            let Some(until) = wakes_at(&availability, &agents[..1], now) else { break };
            pauses.push(until - std::mem::replace(&mut now, until));
        }
        assert_eq!(pauses, [15, 30, 60, 120, 240, 480]);
    }
}
