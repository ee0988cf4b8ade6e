use std::time::{Duration, Instant};

/// How often a clock must be read to keep time.
pub(super) const TICK: Duration = Duration::from_millis(100);

/// A longer gap between two readings means that this process did not run.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// Counts only the time in which this process ran. `Instant` goes on through sleep on some
/// systems, and through a paused virtual machine or a Ctrl-Z on all of them.
pub(super) struct AwakeClock {
    last_reading: Instant,
    elapsed: Duration,
}

impl AwakeClock {
    pub(super) fn start() -> AwakeClock {
        AwakeClock { last_reading: Instant::now(), elapsed: Duration::ZERO }
    }

    pub(super) fn elapsed(&mut self) -> Duration {
        self.elapsed_at(Instant::now())
    }

    fn elapsed_at(&mut self, now: Instant) -> Duration {
        self.elapsed += now.duration_since(self.last_reading).min(LONGEST_GAP);
        self.last_reading = now;
        self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_of_sleep_count_as_a_moment() {
        let mut clock = AwakeClock::start();
        let start = clock.last_reading;

        assert_eq!(clock.elapsed_at(start + TICK), TICK);
        assert_eq!(clock.elapsed_at(start + Duration::from_secs(8 * 3600)), TICK + LONGEST_GAP);
    }
}
