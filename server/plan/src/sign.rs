//! The places in a story that say what state it is in, and how a file likes to write them.

use crate::{Mark, Shape, Span, Story};

/// What a sign says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Open,
    InProgress,
    Done,
    Blocked,
    Deferred,
}

impl State {
    const COUNT: usize = 5;

    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::InProgress)
    }
}

/// Where signs disagree, the kind that is listed first decides whether the story is done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SignKind {
    /// `"passes": true`
    Flag,
    /// `[x]`
    Checkbox,
    /// `"status": "done"` or `**Status:** done`
    Status,
    /// `✅` or `**[COMPLETE]**`
    Tag,
    /// `"skipped": true`, `"owner": "human"` or `(optional)`. It never makes a story done.
    Hold,
}

impl SignKind {
    const COUNT: usize = 5;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sign {
    pub kind: SignKind,
    pub says: State,
    /// What to replace to make it say something else.
    pub span: Span,
    /// The whole JSON member, or what to delete to be rid of it in Markdown.
    pub whole: Span,
}

impl Story {
    pub(crate) fn deciding_sign(&self) -> Option<&Sign> {
        self.signs.iter().filter(|sign| sign.kind != SignKind::Hold).min_by_key(|sign| sign.kind)
    }

    pub(crate) fn sign(&self, kind: SignKind) -> Option<&Sign> {
        self.signs.iter().find(|sign| sign.kind == kind)
    }

    /// Whether any sign says done, even one that another overrules.
    pub(crate) fn has_done_sign(&self) -> bool {
        self.signs.iter().any(|sign| sign.says == State::Done)
    }

    /// The state of each checkbox under a heading story. Only there can steps stand for a mark.
    pub(crate) fn boxes(&self) -> impl Iterator<Item = bool> {
        let steps = if self.shape == Shape::Heading { &self.criteria[..] } else { &[] };
        steps.iter().filter_map(|step| Some(step.tick.as_ref()?.done))
    }

    /// Whether the story would be done if it had no sign of its own.
    pub(crate) fn is_done_by_default(&self) -> bool {
        match self.boxes().next() {
            Some(_) => self.boxes().all(|done| done),
            None => self.section_state == State::Done,
        }
    }

    pub(crate) fn read_mark(&self) -> Mark {
        let said =
            |state| self.section_state == state || self.signs.iter().any(|s| s.says == state);
        let done = match self.deciding_sign() {
            Some(sign) => sign.says == State::Done,
            None => self.is_done_by_default(),
        };
        if done {
            Mark::Done
        } else if said(State::Blocked) {
            Mark::Blocked
        } else if said(State::Deferred) {
            Mark::Deferred
        } else {
            Mark::Open
        }
    }
}

/// The first example in a plan of each way to say each state, for edits to imitate.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Habits {
    examples: [[Option<Sign>; State::COUNT]; SignKind::COUNT],
    has_unsigned_story: bool,
}

impl Habits {
    pub(crate) fn of(stories: &[Story]) -> Self {
        let mut habits = Self::default();
        for story in stories {
            habits.has_unsigned_story |= story.deciding_sign().is_none();
            for sign in &story.signs {
                habits.examples[sign.kind as usize][sign.says as usize]
                    .get_or_insert_with(|| sign.clone());
            }
        }
        habits
    }

    pub(crate) fn example(&self, kind: SignKind, state: State) -> Option<&Sign> {
        self.examples[kind as usize][state as usize].as_ref()
    }

    pub(crate) fn any_example(&self, kind: SignKind) -> Option<&Sign> {
        self.examples[kind as usize].iter().flatten().next()
    }

    /// Whether this file leaves the sign out to say that a story is open.
    pub(crate) fn omits_when_open(&self, kind: SignKind) -> bool {
        self.has_unsigned_story && self.example(kind, State::Open).is_none()
    }
}
