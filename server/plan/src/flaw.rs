//! What the readers notice on their way. The lints word it and add the fixes.

use crate::{Edit, Fix, Span};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Flaw {
    pub span: Span,
    pub kind: FlawKind,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FlawKind {
    TooLarge,
    TooDeep,
    ConflictMarker,
    Syntax {
        message: String,
        fix: Option<Fix>,
    },
    /// `removal` deletes the earlier member, which JSON readers ignore.
    DuplicateKey {
        key: String,
        same_value: bool,
        decides_work: bool,
        removal: Vec<Edit>,
    },
    WrongType {
        what: String,
        expected: &'static str,
    },
    MisspeltKey {
        key: String,
        meant: &'static str,
    },
    UnknownStatus {
        word: String,
    },
    /// A quality gate that may or may not be a command.
    UnreadCheck {
        text: String,
    },
    /// A code fence or comment that is never closed and has stories after it.
    Unclosed {
        hidden: usize,
        closing: Edit,
    },
    NoStories {
        cause: &'static str,
        fix: Option<Fix>,
    },
}

impl Flaw {
    /// Whether it leaves in doubt what the stories are, or which of them are done.
    pub(crate) fn is_fatal(&self) -> bool {
        self.garbles()
            || matches!(
                self.kind,
                FlawKind::NoStories { .. } | FlawKind::DuplicateKey { decides_work: true, .. }
            )
    }

    /// Whether the text around it may have been misread.
    pub(crate) fn garbles(&self) -> bool {
        use FlawKind::{ConflictMarker, Syntax, TooDeep, TooLarge, Unclosed};
        matches!(self.kind, TooLarge | TooDeep | ConflictMarker | Syntax { .. } | Unclosed { .. })
    }
}
