//! Which story a command means.

use engine::status::{StoryState, StoryStatus};
use engine::{Error, text};

use crate::ext::Command;
use crate::session::Followed;

type Test = fn(&StoryStatus) -> bool;

/// The story that is named, or else the obvious one.
pub(crate) fn story(
    plan: &Followed,
    command: Command,
    named: Option<&str>,
) -> engine::Result<String> {
    if let Some(id) = named {
        return Ok(id.to_owned());
    }
    if let Some(problem) = &plan.problem {
        return Err(problem.clone());
    }
    let needs_user: Test = |story| story.state.needs_user();
    let is_unreviewed: Test = |story| story.reviewed == Some(false);
    // The first test that any story meets decides.
    let (tests, none): (&[Test], &str) = match command {
        Command::Reopen => (&[needs_user], "no story needs you"),
        Command::Accept | Command::Reject => (
            &[|story| story.state == StoryState::Held, is_unreviewed],
            "no story is waiting for review",
        ),
        Command::ApplyProposal => (&[|story| !story.proposal.is_empty()], "there is no proposal"),
        Command::Split => (
            &[|story| story.too_big || story.state == StoryState::Failed],
            "no story has failed or proved too big",
        ),
        Command::Show => {
            let status = &plan.status;
            let first = |test: Test| status.stories.iter().find(|story| test(story));
            let story = first(needs_user).or(first(is_unreviewed)).or(status.remaining().next());
            let id = story.or(status.stories.last()).map(|story| story.id.clone());
            return id.ok_or_else(|| which("there are no stories"));
        }
        _ => return plan.status.next.clone().ok_or_else(|| which("no story is next")),
    };
    let meeting = |test: &Test| -> Vec<&String> {
        plan.status.stories.iter().filter(|story| test(story)).map(|story| &story.id).collect()
    };
    match tests.iter().map(meeting).find(|ids| !ids.is_empty()).as_deref() {
        Some([id]) => Ok((*id).clone()),
        Some(ids) => Err(which(&format!("several stories could be meant: {}", text::list(ids)))),
        None => Err(which(none)),
    }
}

fn which(cause: &str) -> Error {
    Error::new(cause, "put the cursor on a story, and use its code action")
}
