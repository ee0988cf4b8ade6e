//! Git, worktrees, supervised processes and the sandbox. Knows no stories.

pub mod crash;
pub mod files;
pub mod git;
pub mod hints;
pub mod lock;
pub mod plan_folder;
pub mod process;
mod rename;
pub mod sandbox;
pub mod secrets;
pub mod shared;
pub mod text_file;
