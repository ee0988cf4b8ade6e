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
    /// A code fence or comment that is never closed and has stories after it.
    Unclosed {
        closer: String,
        hidden: usize,
        first_hidden: usize,
    },
    NoStories {
        cause: String,
    },
}
