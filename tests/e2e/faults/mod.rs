//! What goes wrong in real loops, and the right outcome of each case.

mod agents_git;
mod check_guard;
mod claims;
mod crashes;
mod git_setups;
mod in_place;
mod left_branch;
mod limits;
mod mixer;
mod plan_guard;
mod processes;
mod rewritten_history;
mod transactions;
mod unwanted;
mod user;
