//! The part of a log that goes into a prompt.

use super::outline;
use crate::text;

const GAP: &str = "\n\n";

/// The log's patterns and as many of its latest entries as fit in `max_bytes`.
///
/// A log that fits is given whole. Otherwise the patterns get up to half of the room.
pub fn digest(text: &str, max_bytes: usize) -> String {
    let text = text[text::start(text)..].trim();
    if text.len() <= max_bytes {
        return text::with_line_ends(text, "\n");
    }
    let outline = outline(text);
    let patterns = outline.patterns.as_ref().map_or("", |patterns| &text[patterns.span.clone()]);
    let patterns = first_lines(patterns, max_bytes / 2);
    let mut room = max_bytes.saturating_sub(patterns.len() + GAP.len());
    let mut parts = Vec::new();
    for entry in outline.entries.iter().rev().map(|entry| &text[entry.span.clone()]) {
        if entry.len() > room {
            // An entry's learnings come last, so its end is the part to keep.
            parts.extend(parts.is_empty().then(|| last_lines(entry, room)));
            break;
        }
        parts.push(entry);
        room = room.saturating_sub(entry.len() + GAP.len());
    }
    if outline.entries.is_empty() {
        let start =
            outline.patterns.as_ref().map_or(0, |section| section.span.start + patterns.len());
        parts.push(last_lines(text[start..].trim_start(), room));
    }
    parts.push(patterns);
    parts.retain(|part| !part.is_empty());
    parts.reverse();
    text::with_line_ends(&parts.join(GAP), "\n")
}

fn first_lines(text: &str, max_bytes: usize) -> &str {
    let head = &text[..text.floor_char_boundary(max_bytes)];
    if head.len() == text.len() {
        text
    } else {
        head.rsplit_once('\n').map_or(head, |(whole, _)| whole.trim_end())
    }
}

fn last_lines(text: &str, max_bytes: usize) -> &str {
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..];
    if tail.len() == text.len() {
        text
    } else {
        tail.split_once('\n').map_or(tail, |(_, whole)| whole)
    }
}
