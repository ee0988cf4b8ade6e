//! Git, worktrees, supervised processes and the sandbox. Knows no stories.

pub mod process;
pub mod sandbox;
