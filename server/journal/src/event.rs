//! What a journal can say.
//!
//! These types are a stored format. Add events and optional fields freely; never rename or remove.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::attempt::{AttemptEnd, AttemptStart, Phase};
use crate::comment::Comment;
use crate::results::CheckResult;
use crate::run::{EndReason, PlanBranch, RunStart};
use crate::story::{LateFailure, Outline, Relocation, StoryFolder, StoryRef};
use crate::usage::Usage;

/// One line of a journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The format version.
    pub v: u32,
    /// Grows with every entry, so that a reader keeps its place when the file is compacted.
    pub seq: u64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

/// Something that happened. `attempt` is an attempt's serial number within its plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Repeats the last run's number when a crashed run is resumed.
    RunStarted(RunStart),
    RunEnded {
        reason: EndReason,
        message: String,
    },
    /// The run will end after the attempts in hand.
    Pausing,
    Waiting {
        reason: String,
        until: Option<Timestamp>,
    },
    Woke,
    Notice {
        level: Level,
        text: String,
    },
    /// The run has made its branch, switched to it, or begun to work on it apart.
    Branched(PlanBranch),
    /// The checks ran before any agent did.
    Baseline {
        commit: String,
        checks: Vec<CheckResult>,
    },
    AttemptStarted(AttemptStart),
    /// The user handed in work of their own. It is no part of a run, so it counts as cut short until
    /// it ends, and no worker takes it for one that it has to rescue.
    Submitted(AttemptStart),
    /// A story has a folder for the user to work in, or that folder has been brought up to date.
    Opened(StoryFolder),
    /// The attempt turned out to be for another story, or reworded its own.
    Reassigned {
        attempt: u32,
        story: StoryRef,
    },
    /// Without an attempt, this is the run's own work, such as the baseline.
    Phase {
        attempt: Option<u32>,
        phase: Phase,
        detail: Option<String>,
    },
    Activity {
        attempt: u32,
        text: String,
    },
    /// The attempt's totals so far.
    Usage {
        attempt: u32,
        #[serde(flatten)]
        usage: Usage,
    },
    /// A second one for the same attempt replaces the first, as when held work is accepted.
    AttemptEnded(Box<AttemptEnd>),
    /// Verified work cannot land yet.
    Obstructed {
        reason: String,
        files: Vec<String>,
    },
    Landed {
        attempt: u32,
        commit: String,
    },
    /// A crash or a git command of the user's came between a landing's move of the branch and its
    /// mark. Git then shows the unmarked plan as an edit, which may come back, as from a stash.
    LandingDisturbed {
        attempt: u32,
    },
    /// The branch has moved to `tip` by other means than a landing, with this effect on stories.
    Traced {
        branch: String,
        tip: String,
        relocations: Vec<Relocation>,
    },
    Tagged {
        attempt: u32,
        name: String,
    },
    /// The branch was pushed, with all tags so far.
    Pushed {
        branch: String,
    },
    /// The tag, the push and the hooks of a landing have been seen to.
    Announced {
        attempt: u32,
    },
    /// The mark that this run set has vanished from the plan, or has come back.
    MarkLost {
        story: String,
        lost: bool,
    },
    MarkedByHand {
        story: String,
    },
    /// The checks ran again for a story that is marked done.
    Verified {
        story: StoryRef,
        commit: String,
        checks: Vec<CheckResult>,
    },
    /// Follows the `Verified` that has the failure.
    FailedLate(LateFailure),
    /// The user took the edits to the plan that an attempt proposed.
    ProposalApplied {
        attempt: u32,
    },
    Reopened {
        story: String,
    },
    /// A story that was reopened has its mark back, with no attempt in between.
    Restored {
        story: String,
    },
    /// The story that landed with the id `from` reads like this now.
    Reworded {
        from: String,
        story: StoryRef,
    },
    Reviewed {
        story: String,
    },
    /// All of the line comments that the story's next rejection will send.
    Drafted {
        story: String,
        comments: Vec<Comment>,
    },
    /// The story's next attempt goes on from this work, which has not landed.
    WorkKept {
        story: String,
        work: String,
    },
    Rejected {
        story: String,
        commit: String,
        reason: String,
    },
    /// Without a story, the hint is for whichever attempt starts next.
    Steered {
        story: Option<String>,
        text: String,
    },
    /// The story was replaced with these, which take over its conversation.
    Split {
        story: String,
        parts: Vec<String>,
    },
    /// The agent of a loop without a plan counted what is left.
    TasksRemaining {
        count: u32,
    },
    /// What the plan looked like when the loop last had it in hand.
    Outlined(Outline),
    /// From here on the file holds another plan, whatever its ids.
    PlanReplaced,
    /// Written by a later release.
    #[serde(other)]
    Unknown,
}

impl Event {
    /// Whether the event only matters while its run is going.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Phase { .. } | Self::Activity { .. } | Self::Usage { .. })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Warning,
    #[serde(other)]
    Info,
}
