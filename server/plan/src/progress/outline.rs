//! Finds the patterns and the entries of a log.

use crate::markdown::lines::{self, Kind};
use crate::markdown::title;
use crate::{Span, text};

/// The parts of a progress log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    /// The section of lasting advice, such as "Codebase Patterns".
    pub patterns: Option<Section>,
    /// In file order.
    pub entries: Vec<Section>,
}

/// A heading and what stands under it, or an entry of one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// The heading without its marks.
    pub title: String,
    pub title_span: Span,
    /// From the heading's line to the last line of text, without any rule after it.
    pub span: Span,
}

/// How a line starts an entry or a section.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Head {
    Hashes(usize),
    /// `=== Iteration 3 ===`
    Banner,
    /// A line that starts with a date.
    Dated,
}

pub(super) fn head(line: &str) -> Option<(Head, &str)> {
    match line.as_bytes().first()? {
        b'#' => {
            let line = lines::classify(line);
            Some((Head::Hashes(line.level()?), line.content))
        }
        b'=' if line.starts_with("===") => Some((Head::Banner, line.trim_matches(['=', ' '])))
            .filter(|(_, title)| !title.is_empty()),
        _ => starts_with_date(without_bullets(line).trim_start_matches('['))
            .then_some((Head::Dated, line.trim_end())),
    }
}

/// `trim_start_matches` would set up a search for every line of the log.
fn without_bullets(mut line: &str) -> &str {
    while let Some(rest) = line.strip_prefix("- ") {
        line = rest;
    }
    line
}

pub(super) fn starts_with_date(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'1' | b'2', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-' | b'/', b'0'..=b'9', ..]
    )
}

pub(super) fn is_rule(line: &str) -> bool {
    line.starts_with(['-', '*', '_']) && lines::classify(line).kind == Kind::Rule
}

/// Whether a heading names a date, an iteration or a story, as the heading of an entry does.
pub(super) fn is_entry_title(title: &str) -> bool {
    let mut words = title.split([' ', '(', '[']);
    words.any(starts_with_date)
        || text::strip_prefix_ignoring_case(title, "iteration").is_some()
        || story_in(title).is_some()
}

pub(super) fn is_patterns_title(title: &str) -> bool {
    const MOST_WORDS: usize = 3;
    let last = title.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    let names_patterns = last.is_some_and(|word| word.eq_ignore_ascii_case("patterns"));
    names_patterns && text::words(title).count() <= MOST_WORDS && !is_entry_title(title)
}

fn story_in(title: &str) -> Option<&str> {
    let starts = title.match_indices([' ', '[']).map(|(at, _)| at + 1);
    let mut ids =
        std::iter::once(0).chain(starts).take(12).filter_map(|at| title::leading_id(&title[at..]));
    let named = ids.find(|(id, ..)| id.starts_with(char::is_alphabetic)).map(|(id, ..)| id);
    // In "DATE - ID", the id may be any one word.
    let after_dash = || {
        let word = title.split(" - ").nth(1)?.split(':').next()?.trim();
        Some(word).filter(|word| !word.is_empty() && !word.contains(' ') && !starts_with_date(word))
    };
    named.or_else(after_dash)
}

/// The patterns and entries of a log, in any of the usual styles.
pub fn outline(text: &str) -> Outline {
    let heads: Vec<(Span, Head, &str)> = text::lines(text)
        .filter_map(|line| head(&text[line.clone()]).map(|(head, title)| (line, head, title)))
        .collect();
    let is_named = |wanted: Head| {
        heads.iter().any(|(_, head, title)| *head == wanted && is_entry_title(title))
    };
    let is_used = |wanted: &Head| {
        heads.iter().any(|(_, head, title)| head == wanted && !is_patterns_title(title))
    };
    let styles = [Head::Hashes(2), Head::Banner, Head::Hashes(3), Head::Hashes(1), Head::Dated];
    let named_style = styles
        .into_iter()
        .find(|style| is_named(*style) || (*style == Head::Dated && is_used(style)));
    let style = named_style.or_else(|| styles[..3].iter().copied().find(is_used));

    let mut starts: Vec<(&Span, &str, bool)> = Vec::new();
    let mut has_patterns = false;
    for (line, head, title) in &heads {
        let follows_rule =
            || text[..line.start].trim_end().rsplit(['\n', '\r']).next().is_some_and(is_rule);
        let is_first_patterns = || {
            let is_inside_entry = !starts.is_empty() && matches!(head, Head::Hashes(3..));
            !has_patterns && !is_inside_entry && is_patterns_title(title)
        };
        let is_entry = Some(*head) == style
            && (named_style.is_none()
                || *head == Head::Dated
                || is_entry_title(title)
                || follows_rule());
        // A section of the same rank ends the patterns, whatever it is called.
        let ends_patterns = matches!(head, Head::Hashes(..=2))
            && starts.last().is_some_and(|(.., is_patterns)| *is_patterns);
        if is_first_patterns() {
            starts.push((line, title, true));
            has_patterns = true;
        } else if is_entry || ends_patterns {
            starts.push((line, title, false));
        }
    }

    let mut outline = Outline::default();
    let ends = starts.iter().skip(1).map(|(line, ..)| line.start).chain([text.len()]);
    for (&(line, title, is_patterns), end) in starts.iter().zip(ends) {
        let mut body = &text[line.start..end];
        if is_patterns && let Some(rule) = text::lines(body).find(|it| is_rule(&body[it.clone()])) {
            body = &body[..rule.start];
        }
        let last = body.rsplit(['\n', '\r']).find(|line| !line.trim().is_empty() && !is_rule(line));
        let section = Section {
            title: title.to_owned(),
            title_span: text::span_of(text, title),
            span: line.start..last.map_or(line.end, |last| text::span_of(text, last).end),
        };
        if is_patterns { outline.patterns = Some(section) } else { outline.entries.push(section) }
    }
    outline
}
