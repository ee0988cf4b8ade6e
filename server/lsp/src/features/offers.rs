//! What can be done with a plan or a story now. Lenses and code actions both come from here, so
//! that an editor without lenses lacks nothing.

use engine::journal::Evidence;
use engine::status::{RunState, StoryState};
use lsp_types::Url;
use plan::Story;
use serde_json::json;

use super::View;
use crate::ext::Command;
use crate::session::Followed;
use crate::to_proto;

pub(super) struct Offer {
    pub(super) command: Command,
    /// Its words as a code action, in which `{}` stands for the story's id.
    title: &'static str,
    /// Its words as a lens, if it deserves one.
    pub(super) lens: Option<&'static str>,
}

impl Offer {
    fn lens(command: Command, lens: &'static str, title: &'static str) -> Self {
        Self { command, title, lens: Some(lens) }
    }

    fn action(command: Command, title: &'static str) -> Self {
        Self { command, title, lens: None }
    }

    pub(super) fn title(&self, story: Option<&Story>) -> String {
        let id = story.map(|story| engine::text::one_line(&story.id, 40));
        self.title.replace("{}", &id.unwrap_or_default())
    }

    pub(super) fn call(
        &self,
        title: &str,
        plan: &Url,
        story: Option<&Story>,
    ) -> lsp_types::Command {
        let argument = match story {
            Some(story) => json!({ "plan": plan, "story": story.id }),
            None => json!({ "plan": plan }),
        };
        to_proto::command(title, self.command, argument)
    }
}

/// The first is what a click on the summary does.
pub(super) fn for_plan(plan: &Followed) -> Vec<Offer> {
    use Command::*;
    let status = &plan.status;
    let mut offers = vec![Offer::action(Report, "Show the report")];
    let is_bare = plan.project().is_bare();
    if let Some(run) = plan.active_run() {
        offers.push(Offer::lens(Stop, "Stop", "Stop the run"));
        if !run.pausing {
            offers.push(Offer::lens(Pause, "Pause", "Pause the run after this attempt"));
        }
        if run.state == RunState::Waiting {
            offers.push(Offer::lens(Wake, "Wake", "Wake the run, and try again now"));
        }
    } else if is_bare || plan.problem.is_some() || status.remaining().next().is_some() {
        offers.push(Offer::lens(Start, "Start", "Start the loop"));
        if is_bare {
            offers.push(Offer::lens(Step, "Step", "Run one iteration"));
        }
    } else if status.is_finished() {
        offers.push(Offer::lens(Archive, "Archive", "Archive the finished plan"));
    }
    if status.stories.iter().any(|story| story.state == StoryState::Queued) {
        offers.push(Offer::lens(Land, "Land", "Land the verified stories"));
    }
    if status.run.is_some() {
        offers.push(Offer::lens(Log, "Log", "Show the run's log"));
    }
    offers
}

pub(super) fn for_story(view: View, story: &Story) -> Vec<Offer> {
    use Command::*;
    let status = view.status(story);
    let is_idle = view.followed.active_run().is_none();
    let step = || is_idle.then(|| Offer::lens(Step, "Step", "Step {}"));
    let mark_done = || Offer::lens(MarkDone, "Mark done", "Mark {} done");
    let check = || Offer::action(CheckThenDone, "Check {}, then mark it done");
    let hint = || Offer::action(Steer, "Give {} a hint…");
    let show = || Offer::lens(Show, "Show", "Show {}");
    let reopen = || Offer::lens(Reopen, "Reopen", "Reopen {}");
    let accept = || Offer::lens(Accept, "Accept", "Accept {}");
    let reject = || Offer::lens(Reject, "Reject…", "Reject {}…");
    let split = || Offer::lens(Split, "Split", "Split {} into smaller stories");
    let quiet = |offer: Offer| Offer { lens: None, ..offer };

    let mut offers = Vec::new();
    match view.state(story) {
        StoryState::Open => {
            offers.extend(step());
            offers.extend([mark_done(), check(), hint()]);
            offers.push(if status.is_some_and(|it| it.too_big) { split() } else { quiet(split()) });
            offers.extend(status.is_some_and(|it| it.attempts > 0).then(show));
        }
        StoryState::Waiting => offers.extend([mark_done(), check(), hint(), quiet(split())]),
        StoryState::Running => offers.extend([Offer::lens(Stop, "Stop", "Stop the run"), hint()]),
        StoryState::Queued => {
            offers.extend([
                Offer::lens(Land, "Land", "Land the verified stories"),
                show(),
                reject(),
            ]);
        }
        StoryState::Failed => offers.extend([
            show(),
            reopen(),
            Offer::lens(Steer, "Hint…", "Give {} a hint, and reopen it…"),
            split(),
            Offer::action(Sign, "Add a sign to the prompt…"),
            quiet(mark_done()),
            check(),
        ]),
        StoryState::Blocked => offers.extend([
            Offer::lens(Steer, "Answer…", "Answer {}…"),
            reopen(),
            show(),
            quiet(mark_done()),
            check(),
        ]),
        StoryState::Held => offers.extend([show(), accept(), reject(), reopen()]),
        StoryState::Deferred => offers.extend([reopen(), quiet(mark_done())]),
        StoryState::Done if status.is_some_and(|it| it.mark_lost) => offers
            .extend([Offer::lens(MarkDone, "Restore mark", "Restore the mark of {}"), reopen()]),
        StoryState::Done => {
            match status.and_then(|it| it.reviewed) {
                Some(false) => offers.extend([show(), accept(), reject(), quiet(reopen())]),
                Some(true) => offers.extend([show(), reopen(), quiet(reject())]),
                None => offers.push(reopen()),
            }
            let verify = Offer::lens(Verify, "Verify", "Verify {}");
            let is_unchecked = status.is_some_and(|it| it.evidence == Some(Evidence::Marked));
            offers.push(if is_unchecked { verify } else { quiet(verify) });
        }
    }
    if status.is_some_and(|status| !status.proposal.is_empty()) {
        offers.push(Offer::lens(ApplyProposal, "Apply proposal", "Apply the proposal of {}"));
    }
    offers
}
