//! Small questions about lines and spans.

use crate::Span;

pub(crate) const BOM: &str = "\u{feff}";
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The line end that the text uses first.
pub(crate) fn line_end(text: &str) -> &'static str {
    match text.find(LINE_ENDS).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// `text` with each of its line ends replaced by `eol`.
pub(crate) fn with_line_ends(text: &str, eol: &str) -> String {
    text.replace("\r\n", "\n").replace(LINE_ENDS, eol)
}

/// Where the text starts, after any byte order mark.
pub(crate) fn start(text: &str) -> usize {
    text.len() - text.trim_start_matches(BOM).len()
}

pub(crate) fn start_of_line(text: &str, offset: usize) -> usize {
    text[..offset].rfind(LINE_ENDS).map_or(start(text).min(offset), |at| at + 1)
}

/// The end of the line at `offset`, before its line end.
pub(crate) fn end_of_line(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

pub(crate) fn start_of_next_line(text: &str, offset: usize) -> usize {
    after_line_end(text, end_of_line(text, offset))
}

fn after_line_end(text: &str, end: usize) -> usize {
    let width = if text[end..].starts_with("\r\n") { 2 } else { 1 };
    (end + width).min(text.len())
}

/// The spans of the lines, without their line ends.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Span> {
    let mut at = start(text);
    std::iter::from_fn(move || {
        let line = (at < text.len()).then(|| at..end_of_line(text, at))?;
        at = after_line_end(text, line.end);
        Some(line)
    })
}

/// The start of the file, as a place for what concerns all of it.
pub(crate) fn first_line(text: &str) -> Span {
    let line = lines(text).next().unwrap_or(0..0);
    line.start..text.floor_char_boundary(line.end.min(line.start + 120))
}

/// The white space at the start of a line.
pub(crate) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '\u{a0}']).len()]
}

/// Where `part`, which must be a slice of `text`, lies in it.
pub(crate) fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    debug_assert!(start + part.len() <= text.len());
    start..start + part.len()
}

/// `text` after `prefix`, ignoring ASCII letter case.
#[inline]
pub(crate) fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    let is_same = head.bytes().zip(prefix.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
    if is_same { Some(rest) } else { None }
}

/// The runs of letters and digits, with any combining accents.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '\u{300}'..='\u{36f}'))
        .filter(|word| !word.is_empty())
}

/// Adds a line to a text of several lines.
pub(crate) fn push_line(text: &mut String, line: &str) {
    if !text.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}

/// Someone else's text, made short and harmless enough to stand in a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 72;
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut short: String = chars.by_ref().take(LONGEST).collect();
    if chars.next().is_some() {
        short.push('…');
    }
    short
}

/// Whether a line is one of those that git leaves around a conflict.
pub(crate) fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", ">>>>>>>", "|||||||"]
        .iter()
        .filter_map(|marker| line.strip_prefix(marker))
        .any(|rest| rest.is_empty() || rest.starts_with(' '))
}

pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}
