//! Stories in Markdown. What comes from plans, agents and checks stays text.

use engine::journal::CriterionFinding;
use engine::status::StoryStatus;
use engine::text;

/// One line that renders as itself.
pub(crate) fn escape(words: &str) -> String {
    let line = text::one_line(words, 2000);
    let mut escaped = String::with_capacity(line.len());
    let mut is_at_start = true;
    for (at, character) in line.char_indices() {
        let is_special = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '|' | '$' | '#' => true,
            '-' | '+' | '=' | '.' | ')' if is_at_start => true,
            // A bare address would become a link.
            ':' => line[at..].starts_with("://"),
            _ => false,
        };
        escaped.extend(is_special.then_some('\\'));
        escaped.push(character);
        is_at_start &= character.is_ascii_digit();
    }
    escaped
}

pub(crate) fn code(words: &str) -> String {
    let line = text::one_line(words, 500);
    let ticks = "`".repeat(text::most_backticks(&line) + 1);
    let pad = if line.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

pub(crate) fn block(language: &str, words: &str) -> String {
    text::fenced(language, &text::plain(words))
}

/// A heading in bold, and items that are Markdown already. Nothing, if there are no items.
pub(crate) fn list(heading: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: String = items.map(|item| format!("\n- {item}")).collect();
    (!items.is_empty()).then(|| format!("**{heading}**\n{items}"))
}

pub(crate) fn paragraphs(parts: impl IntoIterator<Item = Option<String>>) -> String {
    let parts = parts.into_iter().flatten().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n\n")
}

/// A criterion, with what the reviewer said of it.
pub(crate) fn criterion(words: &str, finding: Option<&CriterionFinding>) -> String {
    let Some(CriterionFinding { met, note, .. }) = finding else { return escape(words) };
    let note = if note.is_empty() { String::new() } else { format!(" (reviewer: {note})") };
    escape(&format!("{} {words}{note}", verdict(*met)))
}

/// Its state and facts, why it is so, and the check that failed.
pub(crate) fn standing(story: &StoryStatus) -> String {
    let facts = [story.state.to_string(), story.facts()];
    let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
    paragraphs([
        Some(escape(&facts.join(" · "))),
        story.reason.as_deref().filter(|it| !story.facts().contains(it)).map(escape),
        story.contradiction.as_ref().map(|it| escape(&format!("Marked done, but {it}"))),
        (story.failure.as_ref()).map(|it| {
            block("text", &format!("$ {}\n{}", it.command, text::tail(&it.output, 1500)))
        }),
        list("Proposed for the plan", story.proposal.iter().map(|edit| escape(edit))),
    ])
}

pub(crate) fn verdict(is_good: bool) -> char {
    if is_good { '✓' } else { '✗' }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escape("# ![x](http://e/) <b>\n$(zap)"), r"\# !\[x\](http\://e/) \<b\> \$(zap)");
        assert_eq!(escape("1. US-001 - a.rs"), r"1\. US-001 - a.rs");
    }

    #[test]
    fn code_cannot_close_its_own_quotes() {
        assert_eq!(code("`a``"), "``` `a`` ```");
        assert_eq!(block("text", "```\n\x1b[31mred"), "````text\n```\nred\n````");
    }
}
