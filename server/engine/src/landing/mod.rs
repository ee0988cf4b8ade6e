//! Getting verified work onto the branch and into the user's checkout.
//!
//! The user is one more committer. Work is first committed and anchored in a queue of refs, which
//! is the one point at which it counts as verified. Everything after that can be done again.
//!
//! `stack` checks a story on top of those ahead of it, `integrate` commits it, `restack` keeps the
//! queue on top of the branch, and `land` moves the branch. All need a [`LockedQueue`], and give it up while checks run.

mod announce;
mod branch;
mod commit;
mod commit_files;
mod entry;
mod integrate;
mod land;
mod late_failure;
mod locked;
mod merge_queue;
mod plan_and_log;
mod recheck;
mod restack;
mod revert;
mod sound_plan;
mod stack;
mod view;

pub(crate) use announce::{announce, call_for_user, run_hook};
pub(crate) use branch::{Branch, choose_branch, require_identity, require_usable};
pub(crate) use commit::message;
pub(crate) use entry::queued_branch;
pub(crate) use integrate::{Candidate, Integration, integrate, summary};
pub(crate) use land::finish_interrupted;
pub(crate) use late_failure::{check_fairly, note_baseline, run_remaining_regressions};
pub(crate) use locked::LockedQueue;
pub(crate) use plan_and_log::{PlanAndLogEdits, remember};
pub(crate) use restack::land_ready;
pub(crate) use revert::{KEEP_FLAG, revert};
pub(crate) use stack::{Passed, Stacked, StoryWork, check_stacked};
pub(crate) use view::QueueView;
