//! Git, worktrees, supervised processes and the sandbox. Knows no stories.

pub mod crash;
pub mod files;
pub mod git;
pub mod lock;
pub mod process;
pub mod sandbox;
