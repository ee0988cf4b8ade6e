//! What an agent's final message claims. Only its last line counts.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

const COMPLETE: &str = "<promise>COMPLETE</promise>";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Claim {
    None,
    Done,
    Blocked(String),
}

/// `phrases` are more last lines that mean done.
pub(crate) fn in_message(message: &str, phrases: &[&str]) -> Claim {
    let Some(line) = last_line(message) else { return Claim::None };
    let blocked =
        line.strip_prefix("<promise>BLOCKED").and_then(|rest| rest.strip_suffix("</promise>"));
    match blocked.map(|reason| (reason.is_empty(), reason.strip_prefix(':'))) {
        Some((true, _)) => Claim::Blocked("the agent gave no reason".into()),
        Some((_, Some(reason))) => Claim::Blocked(text::one_line(reason, 2000)),
        _ if line == COMPLETE || phrases.contains(&line.as_str()) => Claim::Done,
        _ => Claim::None,
    }
}

/// The last line, unless it is indented as code or lies in a code block that was never closed.
fn last_line(message: &str) -> Option<String> {
    let message = text::plain(message);
    let is_fence = |line: &&str| ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
    let line = message.trim_end().lines().next_back()?;
    let is_code = message.lines().filter(is_fence).count() % 2 == 1
        || line.starts_with("    ")
        || line.starts_with('\t');
    (!is_code).then(|| line.trim().to_owned())
}

/// The number in a line such as `3 TASKS REMAINING`.
pub(super) fn tasks_remaining(message: &str) -> Option<u32> {
    static COUNT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\W*(\d+) TASKS? REMAINING\W*$").expect("valid"));
    COUNT.captures_iter(message).last()?[1].parse().ok()
}

pub(super) fn asks_a_question(message: &str) -> bool {
    static QUESTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)\w[)`'"]*\?[*_"]*(\s|$)|[？؟]"#).expect("valid"));
    QUESTION.is_match(text::tail(message, 1000))
}

/// The end of a message, to show as the agent's own words.
pub(super) fn words(message: &str) -> String {
    text::one_line(text::tail(&message.replace(COMPLETE, ""), 1000), 1000)
}

/// A title for a commit that has no story: the first line of the agent's message that says something.
pub(super) fn headline(message: &str) -> String {
    let is_signal = |line: &str| {
        line.contains("<promise>") || line == "ALL COMPLETE" || tasks_remaining(line).is_some()
    };
    let lines = message.lines().map(|line| line.trim_matches(['#', '*', '-', '.', ' ', '\r']));
    let mut lines = lines.filter(|line| line.chars().any(char::is_alphabetic) && !is_signal(line));
    text::one_line(lines.next().unwrap_or("continue the work"), 66)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tag_alone_on_the_last_line_is_a_claim() {
        for message in [
            "<promise>COMPLETE</promise>",
            "Done.\r\n```\nx\n```\n <promise>COMPLETE</promise> \r\n\n",
        ] {
            assert_eq!(in_message(message, &[]), Claim::Done, "{message:?}");
        }
    }

    #[test]
    fn the_tag_anywhere_else_is_prose() {
        for message in [
            "I cannot say <promise>COMPLETE</promise>",
            "`<promise>COMPLETE</promise>`",
            "> <promise>COMPLETE</promise>",
            "```\n<promise>COMPLETE</promise>\n```",
            "```\n<promise>COMPLETE</promise>",
            "For example:\n\n    <promise>COMPLETE</promise>",
            "<promise>COMPLETE</promise>\nis what I would say, if it were.",
            "ALL COMPLETE",
        ] {
            assert_eq!(in_message(message, &[]), Claim::None, "{message:?}");
        }
    }

    #[test]
    fn blocked_carries_its_reason() {
        let claim = in_message("Sorry.\n<promise>BLOCKED: which database?</promise>", &[]);
        assert_eq!(claim, Claim::Blocked("which database?".into()));
    }

    #[test]
    fn remaining_tasks_are_counted() {
        assert_eq!(tasks_remaining("3 TASKS REMAINING\n**1 TASK REMAINING**\n"), Some(1));
        assert_eq!(tasks_remaining("say 3 TASKS REMAINING if so"), None);
    }
}
