//! What a heading says about the items under it.

use crate::sign::State;
use crate::{text, words};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Topic {
    #[default]
    Unknown,
    /// A queue of work.
    Work,
    Done,
    Blocked,
    /// Work that never keeps a run going.
    Deferred,
    /// Conditions on the work as a whole. Its boxes are deferred, and its bullets are prose.
    Checklist,
    /// Commands to run for every story.
    Checks,
    Prose,
}

const DEFERRED_ANYWHERE: &[&str] = &["nice to have", "nice to haves", "out of scope", "post mvp"];
const DEFERRED: &[&str] = &[
    "optional",
    "future",
    "deferred",
    "later",
    "someday",
    "stretch",
    "icebox",
    "wishlist",
    "ideas",
    "postponed",
    "skipped",
    "won t",
    "manual testing",
    "manual tests",
    "manual steps",
    "manual verification",
    "manual checks",
    "manual tasks",
    "post completion",
];
const CHECKLIST: &[&str] = &[
    "definition of done",
    "success criteria",
    "success metrics",
    "exit criteria",
    "completion criteria",
    "done criteria",
    "open questions",
    "non goals",
    "legend",
];
const CHECKS: &[&str] = &["quality gates", "quality checks", "validation commands", "checks"];
const DONE: &[&str] =
    &["completed", "done", "finished", "resolved", "shipped", "recently completed"];
const PROSE: &[&str] = &[
    "notes",
    "note",
    "learnings",
    "key learnings",
    "lessons",
    "overview",
    "introduction",
    "summary",
    "goals",
    "goal",
    "background",
    "context",
    "references",
    "resources",
    "constraints",
    "rules",
    "instructions",
    "conventions",
    "decisions",
    "architecture",
    "assumptions",
    "risks",
    "changelog",
];
const WORK: &[&str] = &[
    "todo",
    "to do",
    "tasks",
    "backlog",
    "in progress",
    "priority",
    "remaining",
    "next",
    "pending",
    "bugs",
    "issues",
    "fixes",
    "stories",
    "phase",
    "milestone",
    "queue",
];

impl Topic {
    pub(crate) fn of(heading: &str) -> Self {
        let lower = heading.to_lowercase();
        let spaced = |part: &str| {
            let words =
                text::words(part).skip_while(|word| word.starts_with(|c: char| c.is_ascii_digit()));
            words.fold(String::from(" "), |spaced, word| spaced + word + " ")
        };
        let whole = spaced(&lower);
        let has = |phrases: &[&str]| phrases.iter().any(|phrase| has_phrase(&whole, phrase));
        // "Phase 4: Future work" and "Polish (optional)" count, but not "Parse optional fields".
        let clauses: Vec<String> = lower
            .split([':', '(', '[', '—', '–', '/', '&'])
            .flat_map(|c| c.split(" - "))
            .map(spaced)
            .collect();
        let leads = |phrases: &[&str]| {
            clauses
                .iter()
                .any(|clause| phrases.iter().any(|phrase| starts_with_phrase(clause, phrase)))
        };
        let is = |phrases: &[&str]| clauses.iter().any(|clause| phrases.contains(&clause.trim()));
        let shows = |state| {
            heading.char_indices().any(|(at, _)| {
                words::leading_emoji(&heading[at..]).is_some_and(|(s, _)| s == state)
            })
        };
        if leads(DEFERRED) || has(DEFERRED_ANYWHERE) || is(&["manual"]) {
            Self::Deferred
        } else if has(CHECKLIST) {
            Self::Checklist
        } else if is(CHECKS) {
            Self::Checks
        } else if leads(&["blocked", "on hold"]) {
            Self::Blocked
        } else if leads(DONE) || is(&["complete", "fixed"]) || shows(State::Done) {
            Self::Done
        } else if is(PROSE) || has(&["notes", "learnings"]) {
            Self::Prose
        } else if has(WORK) {
            Self::Work
        } else {
            Self::Unknown
        }
    }

    /// The topic of a section inside one whose topic is `parent`.
    pub(crate) fn within(self, parent: Self) -> Self {
        match (parent, self) {
            (Self::Unknown, _) => self,
            (_, Self::Unknown) => parent,
            (Self::Work, _) | (_, Self::Done | Self::Deferred) => self,
            _ => parent,
        }
    }

    pub(crate) fn state(self) -> State {
        match self {
            Self::Done => State::Done,
            Self::Blocked => State::Blocked,
            Self::Deferred | Self::Checklist | Self::Checks => State::Deferred,
            Self::Unknown | Self::Work | Self::Prose => State::Open,
        }
    }
}

/// `spaced` has one space before, between and after its words.
fn starts_with_phrase(spaced: &str, phrase: &str) -> bool {
    spaced[1..].strip_prefix(phrase).is_some_and(|rest| rest.starts_with(' '))
}

fn has_phrase(spaced: &str, phrase: &str) -> bool {
    spaced.match_indices(' ').any(|(at, _)| starts_with_phrase(&spaced[at..], phrase))
}
