//! Commits that an agent has made on one of the user's branches.

use host::git::{Oid, branch_ref};
use message::Result;
use runner::AGENT_NAME;

use super::workspaces::Workspaces;

/// Takes an agent's unchecked commits off the branch that it has left its worktree on. A move of
/// the run's own branch ends the run instead, and is left for the user to look at.
pub(super) fn put_back(workspaces: &Workspaces, branch: &str, commit: Oid) -> Result<()> {
    if branch == workspaces.branch {
        return Ok(());
    }
    let (repository, name) = (&workspaces.machine.repository, branch_ref(branch));
    let moves = repository.moves(branch)?;
    match moves.iter().position(|(_, mover)| mover != AGENT_NAME) {
        None if !moves.is_empty() => Ok(repository.delete_ref(&name)?),
        None | Some(0) => Ok(()),
        Some(users) => {
            repository.move_ref(&name, commit, moves[users].0, "ralph-loop: not verified")?;
            workspaces
                .recorder
                .warn(format!("the agent committed on {branch}, which is put back as it was"))
        }
    }
}
