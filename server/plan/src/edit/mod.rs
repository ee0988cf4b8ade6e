//! Minimal edits, written the way the file is written.
//!
//! Each function takes a text with the plan that was parsed from it, and returns edits to that
//! text. No edits means that there is nothing to change.

pub(crate) mod add;
mod carry_over;
mod convert;
pub(crate) mod fields;
pub(crate) mod mark;
pub(crate) mod order;
pub(crate) mod rename;
pub(crate) mod render;
mod split;
mod wording;

pub use add::{NewStory, add_story, remove_story};
pub use carry_over::{CarriedOver, carry_over};
pub use convert::{Converted, convert};
pub use fields::{add_criteria, add_notes, add_verify};
pub use mark::{defer, mark_done, reopen, reopen_with_steps};
pub use order::do_next;
pub use rename::{RenameError, rename};
pub use split::split;

use crate::{Format, Plan, Span, Story};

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
    let mut result = String::with_capacity(text.len());
    let mut at = 0;
    for edit in in_order(edits) {
        if let Some(kept) = text.get(at..edit.span.start) {
            result.push_str(kept);
            result.push_str(&edit.text);
            at = edit.span.end;
        }
    }
    result + &text[at..]
}

/// The edits that [`apply`] makes, from the start of the text to its end.
pub fn in_order(edits: &[Edit]) -> impl Iterator<Item = &Edit> {
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| (edit.span.start, edit.span.end));
    ordered.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    ordered.into_iter()
}

/// The one edit that turns `old` into `new`, without what they share at either end.
pub fn difference(old: &str, new: &str) -> Vec<Edit> {
    let same = |(a, b): &(u8, u8)| a == b;
    let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
    // Editors have no position between the halves of a CRLF.
    let start = start - usize::from(old[..start].ends_with('\r'));
    let shared =
        old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(same).count();
    let mut end = old.ceil_char_boundary(old.len() - shared);
    end += usize::from(old[..end].ends_with('\r') && old[end..].starts_with('\n'));
    let edit = Edit::replace(start..end, &new[start..new.len() - (old.len() - end)]);
    if old == new { Vec::new() } else { vec![edit] }
}

/// A text and its plan, kept in step through several rounds of edits.
#[derive(Clone)]
pub(crate) struct Draft {
    pub text: String,
    pub plan: Plan,
}

impl Draft {
    pub(crate) fn new(text: impl Into<String>, format: Format) -> Self {
        let text = text.into();
        Self { plan: Plan::parse(&text, format), text }
    }

    pub(crate) fn edited(&self, edits: &[Edit]) -> Self {
        Self::new(apply(&self.text, edits), self.plan.format)
    }

    pub(crate) fn edit(&mut self, edits: impl FnOnce(&str, &Plan) -> Vec<Edit>) {
        let edits = edits(&self.text, &self.plan);
        if !edits.is_empty() {
            *self = self.edited(&edits);
        }
    }

    /// The text of a story as it is written.
    pub(crate) fn source(&self, story: &Story) -> &str {
        &self.text[story.span.clone()]
    }
}
