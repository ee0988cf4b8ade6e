//! Lines of any length in bounded memory.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// A line that grows past this has its long JSON strings shortened, or else is dropped.
const MAX_LINE: usize = 256 * 1024;

/// How much is kept at each end of a long string. The end matters, since a claim stands there.
const STRING_END: usize = 16 * 1024;

/// A line without its line feed.
pub(crate) enum Line<'a> {
    Text(&'a str),
    TooLong,
}

/// Splits a stream into lines.
#[derive(Default)]
pub(crate) struct Lines {
    partial: Vec<u8>,
    too_long: bool,
}

impl Lines {
    pub(crate) fn push(&mut self, mut bytes: &[u8], mut on_line: impl FnMut(Line)) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.extend(&bytes[..end]);
            self.finish(&mut on_line);
            bytes = &bytes[end + 1..];
        }
        self.extend(bytes);
    }

    /// Ends the line in hand, if there is one.
    pub(crate) fn finish(&mut self, mut on_line: impl FnMut(Line)) {
        if std::mem::take(&mut self.too_long) {
            on_line(Line::TooLong);
        } else if !self.partial.is_empty() {
            on_line(Line::Text(&String::from_utf8_lossy(&self.partial)));
            self.partial.clear();
        }
    }

    fn extend(&mut self, bytes: &[u8]) {
        if self.too_long {
            return;
        }
        self.partial.extend_from_slice(bytes);
        if self.partial.len() > MAX_LINE && self.partial.starts_with(b"{") {
            self.partial = shorten_strings(&self.partial);
        }
        if self.partial.len() > MAX_LINE {
            self.too_long = true;
            self.partial.clear();
        }
    }
}

/// Cuts the middle out of each long string in the first part of a JSON text.
fn shorten_strings(mut json: &[u8]) -> Vec<u8> {
    let mut short = Vec::new();
    while let Some(quote) = memchr::memchr(b'"', json) {
        let (before, rest) = json.split_at(quote + 1);
        let length = advance(rest, rest.len());
        short.extend_from_slice(before);
        let mut kept_from = 0;
        if length > 2 * STRING_END {
            short.extend_from_slice(&rest[..advance(rest, STRING_END)]);
            short.extend_from_slice(b"...");
            kept_from = advance(rest, length - STRING_END);
        }
        let (kept, after) = rest.split_at((length + 1).min(rest.len()));
        short.extend_from_slice(&kept[kept_from..]);
        json = after;
    }
    short.extend_from_slice(json);
    short
}

/// The first place in a string at or after `goal` that is inside no escape, or the string's end.
fn advance(string: &[u8], goal: usize) -> usize {
    let mut at = 0;
    while at < goal {
        let Some(offset) = memchr::memchr2(b'"', b'\\', &string[at..goal]) else { return goal };
        at += offset;
        match string[at..] {
            [b'"', ..] => return at,
            [_, b'u', ..] => at += 6,
            _ => at += 2,
        }
    }
    at.min(string.len())
}

/// The object on a line, if it holds one.
pub(crate) fn parse(line: &str) -> Option<Value> {
    // JavaScript writes half of a pair when it cuts a string, and Rust has no such character.
    static SURROGATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\u[dD][89a-fA-F]..").expect("the pattern is valid"));
    let line = Some(line.trim()).filter(|line| line.starts_with('{') && line.ends_with('}'))?;
    let repaired = || serde_json::from_str(&SURROGATE.replace_all(line, r"\ufffd")).ok();
    serde_json::from_str(line).ok().or_else(repaired)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lines_of(stream: &[u8], chunk: usize) -> Vec<Option<String>> {
        let mut found = Vec::new();
        let mut keep = |line: Line| match line {
            Line::Text(text) => found.push(Some(text.to_owned())),
            Line::TooLong => found.push(None),
        };
        let mut lines = Lines::default();
        for chunk in stream.chunks(chunk) {
            lines.push(chunk, &mut keep);
            assert!(lines.partial.len() <= MAX_LINE);
        }
        lines.finish(keep);
        found
    }

    #[test]
    fn lines_are_whole_wherever_the_chunks_end() {
        for chunk in 1..6 {
            let found = lines_of(b"caf\xc3\xa9\n\n\xffb\nlast", chunk);
            assert_eq!(found, ["café", "\u{fffd}b", "last"].map(|line| Some(line.to_owned())));
        }
    }

    #[test]
    fn a_huge_event_keeps_its_shape_and_the_ends_of_its_strings() {
        for (filler, chunk) in [("x", 65_536), ("\"\\\n", 4099), ("é\u{1}😀", 65_535)] {
            let text = format!("first{}last", filler.repeat(300_000));
            let line = json!({ "a": text, "b": [1, "\\"], "c": text }).to_string();

            let event = parse(lines_of(line.as_bytes(), chunk)[0].as_ref().unwrap()).unwrap();

            assert_eq!(event["b"], json!([1, "\\"]));
            for text in [&event["a"], &event["c"]].map(|text| text.as_str().unwrap()) {
                assert!(text.starts_with("first") && text.ends_with("last"));
            }
        }
    }

    #[test]
    fn a_line_that_cannot_be_shortened_is_dropped_alone() {
        let stream = format!("{{\"a\":[{}0]}}\nnext\n", "0,".repeat(MAX_LINE));
        assert_eq!(lines_of(stream.as_bytes(), 65_536), [None, Some("next".to_owned())]);
    }

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_event() {
        assert_eq!(parse(r#"{"text":"a\ud83d"}"#), Some(json!({ "text": "a\u{fffd}" })));
    }
}
