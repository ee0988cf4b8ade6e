//! Minimal edits, written the way the file is written.
//!
//! Each function takes a text with the plan that was parsed from it, and returns edits to that
//! text. No edits means that there is nothing to change.

mod mark;

pub use mark::{defer, mark_done, reopen, reopen_with_steps};

use crate::Span;

/// The replacement of one span of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(crate) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub(crate) fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// Applies edits, given in any order, whose spans all refer to `text`.
///
/// Insertions at one place keep their order. An edit that overlaps an earlier one is left out.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut result = String::with_capacity(text.len());
    let mut at = 0;
    for edit in ordered {
        if let Some(kept) = text.get(at..edit.span.start) {
            result.push_str(kept);
            result.push_str(&edit.text);
            at = edit.span.end;
        }
    }
    result + &text[at..]
}
