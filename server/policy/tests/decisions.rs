//! From a plan and a journal to each story's state, the next move and a share of the budget.

use jiff::Timestamp;
use journal::{Entry, State};
use plan::guard::Owner;
use plan::{Format, Plan};
use protocol::{Status, StoryState};
use ralph_loop_policy::budget::Budget;
use ralph_loop_policy::next_move::{Move, Progress, Scope, Situation, decide};
use ralph_loop_policy::status::{self, Detail, Sources};
use serde_json::{Value, json};
use settings::Settings;

/// Two stories, of which the second depends on the first, and a run of at most 5 iterations.
struct Night {
    plan: Plan,
    state: State,
    settings: Settings,
}

impl Night {
    /// `mark` is that of A, or `o` for optional. Each word of `course` is something that then happens to A, and most are
    /// the outcome of an attempt that costs a dollar.
    fn new(mark: char, course: &str) -> Self {
        let (mark, tag) = if mark == 'o' { (' ', " (optional)") } else { (mark, "") };
        let text = format!("- [{mark}] A-1: Cart{tag}\n- [ ] B-2: Pay\n  - Depends on: A-1\n");
        let plan = Plan::parse(&text, Format::Markdown);
        let mut night = Self { plan, state: State::default(), settings: Settings::default() };
        night.record("run_started", json!({"run": 1, "branch": "main", "iteration_limit": 5}));
        course.split_whitespace().for_each(|word| night.play(word));
        night
    }

    fn record(&mut self, event: &str, mut fields: Value) {
        let head = json!({"v": 1, "seq": 0, "at": Timestamp::UNIX_EPOCH, "event": event});
        fields.as_object_mut().unwrap().extend(head.as_object().unwrap().clone());
        self.state.apply(&serde_json::from_value::<Entry>(fields).unwrap());
    }

    fn play(&mut self, word: &str) {
        let last = self.state.last_attempt();
        match word {
            "landed" => self.record(word, json!({"attempt": last, "commit": "c0ffee0"})),
            "reopened" | "pausing" => self.record(word, json!({"story": "A-1"})),
            "gone" => {
                let relocations = json!([{"story": "A-1", "whereabouts": "gone"}]);
                self.record(
                    "traced",
                    json!({"branch": "main", "tip": "0", "relocations": relocations}),
                );
            }
            "failed_late" => {
                let story = json!({"id": "A-1", "fingerprint": self.plan.stories[0].fingerprint()});
                let checks = json!([{"command": "t", "passed": false, "millis": 0}]);
                self.record("verified", json!({"story": story, "commit": "0", "checks": checks}));
                self.record(word, json!({"story": "A-1"}));
            }
            "started" => {
                let story = json!({"id": "A-1", "fingerprint": self.plan.stories[0].fingerprint()});
                self.record("attempt_started", json!({"attempt": last + 1, "story": story}));
            }
            outcome => {
                self.play("started");
                let end = json!({
                    "attempt": last + 1, "outcome": outcome, "charged": outcome != "interrupted",
                    "commit": (outcome == "verified").then_some("c0ffee0"), "evidence": "checked",
                    "usage": {"cost_usd": 1.0},
                });
                self.record("attempt_ended", end);
            }
        }
    }

    fn status(&self) -> Status {
        self.status_with(Detail::Full)
    }

    fn status_with(&self, detail: Detail) -> Status {
        let (state, limits) = (&self.state, &self.settings.limits);
        let sources =
            Sources { state, is_live: true, limits, owner: Owner::User, relocations: &[], detail };
        status::derive(Some(&self.plan), &sources, String::new(), String::new())
    }

    fn next_move(&self, options: &Scope) -> String {
        let progress = Progress { running: self.state.under_way().count(), ..Progress::default() };
        let situation = Situation {
            settings: &self.settings,
            options,
            plan: Some(&self.plan),
            status: &self.status_with(Detail::ForNextMove),
            state: &self.state,
            progress: &progress,
            now: Timestamp::UNIX_EPOCH,
        };
        match decide(&situation) {
            Move::Start(task) => task.story().unwrap().id.clone(),
            Move::Await => "await".to_owned(),
            Move::End(reason, _) => format!("{reason:?}"),
        }
    }
}

const THREE_FAILURES: &str = "checks_failed unfinished checks_failed";

#[test]
fn a_state_follows_from_the_mark_and_the_attempts() {
    use StoryState::*;
    for (mark, course, expected) in [
        (' ', "", [Open, Waiting]),
        ('x', "", [Done, Open]),
        (' ', "started", [Running, Waiting]),
        (' ', "checks_failed unfinished", [Open, Waiting]),
        (' ', THREE_FAILURES, [Failed, Waiting]),
        (' ', "interrupted interrupted interrupted", [Open, Waiting]),
        (' ', "blocked", [Blocked, Waiting]),
        (' ', "blocked reopened", [Open, Waiting]),
        (' ', "held", [Held, Waiting]),
        ('o', "", [Deferred, Waiting]),
        ('o', "held", [Held, Waiting]),
        (' ', "verified", [Queued, Open]),
        ('x', "verified landed", [Done, Open]),
        (' ', "verified landed", [Done, Open]),
        (' ', "verified landed gone", [Open, Waiting]),
    ] {
        let stories = Night::new(mark, course).status().stories;
        assert_eq!([stories[0].state, stories[1].state], expected, "[{mark}] {course}");
    }
}

#[test]
fn a_done_mark_is_worth_what_the_journal_says() {
    for (course, evidence, is_doubted) in [
        ("", "marked", false),
        ("verified landed", "checked", false),
        ("verified landed gone", "marked", true),
        ("checks_failed", "marked", true),
    ] {
        let story = &Night::new('x', course).status().stories[0];
        assert_eq!(story.evidence.unwrap().to_string(), evidence, "{course}");
        assert_eq!(story.contradiction.is_some(), is_doubted, "{course}");
    }
}

#[test]
fn the_next_move_follows_from_the_states_and_the_limits() {
    let whole = Scope::default();
    let only_a = Scope { story: Some("A-1".to_owned()), ..Scope::default() };
    let two_dollars = Scope { budget_usd: Some(2.0), ..Scope::default() };
    let five_tries =
        "checks_failed checks_failed reopened checks_failed checks_failed reopened unfinished";
    for (mark, course, scope, expected) in [
        (' ', "", &whole, "A-1"),
        ('x', "", &whole, "B-2"),
        ('x', "", &only_a, "Complete"),
        (' ', "started", &whole, "await"),
        (' ', "verified", &whole, "B-2"),
        (' ', THREE_FAILURES, &whole, "NeedsUser"),
        (' ', "pausing", &whole, "Paused"),
        (' ', "started pausing", &whole, "await"),
        (' ', "checks_failed", &two_dollars, "A-1"),
        (' ', "checks_failed checks_failed", &two_dollars, "Budget"),
        (' ', five_tries, &whole, "IterationLimit"),
    ] {
        assert_eq!(Night::new(mark, course).next_move(scope), expected, "[{mark}] {course}");
    }
}

#[test]
fn the_next_move_is_told_all_that_it_decides_on() {
    const WORDS: [&str; 8] =
        ["", "started", "verified", "landed", "gone", "reopened", "held", "failed_late"];
    for number in 0..WORDS.len().pow(4) {
        let words = [0, 1, 2, 3].map(|place| WORDS[number / WORDS.len().pow(place) % WORDS.len()]);
        let night = Night::new('x', &words.join(" "));
        let [brief, full] = [Detail::ForNextMove, Detail::Full].map(|detail| {
            let status = night.status_with(detail);
            let states: Vec<_> = status.stories.iter().map(|it| (it.state, it.mark_lost)).collect();
            (states, status::failed_late(&status, &night.state).len())
        });
        assert_eq!(brief, full, "{words:?}");
    }
}

#[test]
fn an_attempt_gets_its_share_of_what_is_left() {
    for (per_run, per_story, course, sharers, expected) in [
        (None, None, "", 1, None),
        (Some(9.0), None, "", 3, Some(3.0)),
        (Some(9.0), None, "checks_failed", 2, Some(4.0)),
        (Some(9.0), None, "started", 1, Some(4.0)),
        (Some(9.0), Some(2.5), "", 1, Some(2.0)),
    ] {
        let mut budget = Budget::new(per_run, per_story);
        budget.set_aside(1, Some(5.0));
        let share = budget.share(&Night::new(' ', course).state, sharers, 0.5);
        assert_eq!(share, expected, "{per_run:?} {per_story:?} {course}");
    }
}
