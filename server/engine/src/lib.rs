//! The loop and the user's commands. It alone writes the journal, the queue and the plan, and it
//! never prints.
//!
//! Each thing that a user can do is one function in [`run`](mod@run), [`review`], [`query`],
//! [`planning`] or [`setup`], which the CLI and the language server both call. What a run does goes
//! into its journal, and a [`Monitor`] reads it from there.

pub mod editors;
pub mod planning;
pub mod query;
pub mod review;
pub mod run;
pub mod setup;

mod apart;
mod attempt;
mod checklist;
mod cluster_jobs;
mod deprecated;
mod discovery;
mod documents;
mod former_marks;
mod jobs;
mod landing;
mod monitor;
mod plan_file;
mod project;
mod prompt;
mod recorder;
mod regressions;
mod running_work;
mod saved_work;
mod secrets;
mod session;
mod starter;
mod stop;
mod store;
mod story_commit;
mod story_folder;
mod transaction;
mod tree_changes;
mod watch;
mod whereabouts;

pub use agents::Kind as AgentKind;
pub use deprecated::*;
pub use discovery::{plan_folders, plans_in};
pub use documents::dialect_at;
pub use former_marks::reopening;
pub use host::process::{Cancel, ProcessId, on_interrupt, share_one_heap, trim_heap};
pub use host::text_file::read_text;
pub use kubernetes::in_pod;
pub use message::{Error, Result};
pub use monitor::Monitor;
pub use plan_file::{PlanFile, problem_of};
pub use project::Project;
pub use recorder::on_wait;
pub use run::{RunOptions, RunOutcome, Start, run, start, work_detached};
pub use stop::refuse_inside_loop;
pub use store::Store;
pub use story_folder::FolderOwner;
pub use watch::Watch;
