//! Settings, prompts, the loop and the user's actions. Never prints.

pub mod detect;
pub mod guard;
