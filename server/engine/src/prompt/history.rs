//! What an attempt should know of those before it, and of what the user has said.

use std::fmt::Write;

use journal::{Attempt, AttemptEnd, CheckResult, Outcome, Rejection, State};
use plan::Story;

use crate::store::Store;
use crate::text;

#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    /// Which of the story's attempts comes next, from 1.
    pub(crate) number: u32,
    /// The last attempt that came to an outcome of its own, and the ref of its work.
    last: Option<(AttemptEnd, String)>,
    /// The commit with the work that the next attempt continues from.
    pub(crate) unfinished: Option<String>,
    /// Whether an earlier attempt was told that it had weakened a check.
    pub(crate) was_warned: bool,
    pub(crate) rejection: Option<Rejection>,
    /// What the story has cost since it was last reopened.
    pub(crate) spent_usd: f64,
    hints: Vec<String>,
    red_baseline: Vec<CheckResult>,
}

impl History {
    /// `story` is `None` in a loop without a plan.
    pub(crate) fn of(story: Option<&Story>, state: &State, store: &Store) -> Self {
        let record = story.and_then(|story| state.record(&story.id, &story.fingerprint()));
        let current: Vec<&Attempt> = match (story, record) {
            (Some(_), Some(record)) if record.landing.is_none() => {
                state.current_attempts(record).collect()
            }
            (Some(_), _) => Vec::new(),
            (None, _) => {
                let newest_first = state.attempts.values().rev();
                let since_landing =
                    newest_first.take_while(|it| it.outcome() != Some(Outcome::Verified));
                since_landing.collect::<Vec<_>>().into_iter().rev().collect()
            }
        };
        let ends = || current.iter().filter_map(|attempt| attempt.end.as_deref());
        let is_cut_short = |end: &&AttemptEnd| end.outcome.is_cut_short();

        // What came before a reopening still tells what the user is answering.
        let before_reopening =
            record.and_then(|record| state.attempts.get(record.attempts.last()?)?.end.as_deref());
        let last = ends()
            .rfind(|end| !is_cut_short(end))
            .or(before_reopening.filter(|end| !is_cut_short(end)));
        let last = last.filter(|end| end.outcome != Outcome::Verified);
        let latest = ends().rfind(|end| !is_cut_short(end) || end.work.is_some());
        let continues = |end: &&AttemptEnd| is_cut_short(end) || end.outcome == Outcome::Unfinished;

        let said = story.and_then(|story| state.stories.get(&story.id));
        let has_landed = state.run_attempts().any(|it| it.outcome() == Some(Outcome::Verified));
        let red_baseline =
            state.run.as_ref().filter(|_| !has_landed).map(|run| run.red_baseline.clone());
        Self {
            number: match story {
                Some(_) => ends().filter(|end| end.charged).count() as u32 + 1,
                None => {
                    state
                        .run
                        .as_ref()
                        .filter(|run| run.end.is_none())
                        .map_or(0, |_| state.iterations())
                        + 1
                }
            },
            last: last.map(|end| (end.clone(), store.attempt_ref(end.attempt))),
            unfinished: latest.filter(continues).and_then(|end| end.work.clone()),
            was_warned: ends().any(|end| end.outcome == Outcome::Suspicious),
            rejection: said.and_then(|said| said.rejection.clone()),
            spent_usd: current.iter().filter_map(|attempt| attempt.usage.cost_usd).sum(),
            hints: said.iter().flat_map(|said| &said.hints).chain(&state.hints).cloned().collect(),
            red_baseline: red_baseline.unwrap_or_default(),
        }
    }

    pub(super) fn render(&self) -> String {
        let mut text = String::new();
        if !self.red_baseline.is_empty() {
            text.push_str("## Failing already\n\nThese failed before any agent started.\n\n");
            write_failures(&mut text, self.red_baseline.iter());
        }
        if let Some((end, work_ref)) = &self.last {
            let words =
                if end.outcome == Outcome::Blocked { "It was blocked" } else { "It did not land" };
            let _ = write!(text, "## The last attempt\n\n{words}: {}\n\n", end.summary);
            write_failures(&mut text, end.failed_checks());
            write_objections(&mut text, end);
            if end.work.is_some() && self.unfinished.is_none() {
                let _ = write!(
                    text,
                    "You start clean. `git show {work_ref}` shows its work; take what is good.\n\n"
                );
            }
        }
        if self.unfinished.is_some() {
            text.push_str(
                "An earlier attempt did not finish. Its work is in your files: see `git status`, \
                 and continue from it.\n\n",
            );
        }
        if self.rejection.is_some() || !self.hints.is_empty() {
            text.push_str("## From the user\n\n");
        }
        if let Some(Rejection { commit, reason }) = &self.rejection {
            let commit = text::short_commit(commit);
            let _ = writeln!(
                text,
                "- They rejected this story as it was done in commit {commit}: {reason}"
            );
        }
        for hint in &self.hints {
            let _ = writeln!(text, "- {hint}");
        }
        text
    }
}

fn write_failures<'a>(text: &mut String, failed: impl Iterator<Item = &'a CheckResult>) {
    for CheckResult { command, story, output, .. } in failed.take(10) {
        let whose = story.as_ref().map(|story| format!(", which checks the done story {story},"));
        let _ = write!(text, "`{command}`{} failed.\n\n", whose.unwrap_or_default());
        if !output.is_empty() {
            let _ = write!(text, "{}\n\n", text::fenced("", output));
        }
    }
}

fn write_objections(text: &mut String, end: &AttemptEnd) {
    let about_files = end.remarks.iter().filter(|remark| remark.path.is_some());
    let suspicions = end.suspicions.iter().chain(about_files).map(|remark| format!("- {remark}\n"));
    let findings =
        end.findings.iter().filter(|finding| !finding.met).map(|finding| match finding.criterion {
            Some(number) => format!("- Criterion {number} is not met: {}\n", finding.note),
            None => format!("- {}\n", finding.note),
        });
    let objections: String = suspicions.chain(findings).collect();
    if !objections.is_empty() {
        let _ = writeln!(text, "{objections}");
    }
    if end.outcome == Outcome::Suspicious {
        text.push_str(
            "Make the checks pass as they are. If the story truly needs these changes, make them again \
             and say why: the work is then held for a person to review.\n\n",
        );
    }
}
