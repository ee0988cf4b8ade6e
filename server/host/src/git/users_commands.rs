//! Keeping out of the way of a git command that the user is in the middle of.
//!
//! A command such as `git pull --autostash` takes several steps, and holds no lock between them. If
//! the branch moves meanwhile, it can fail with the user's edits stashed, or write a stale index.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

/// One that takes longer is probably waiting for its user, who may have gone to bed.
const PATIENCE: Duration = Duration::from_secs(3);
const PRUNING_PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(5);

#[rustfmt::skip]
const CHANGES_CHECKOUT: &[&str] = &[
    "add", "am", "checkout", "cherry-pick", "clean", "commit", "merge", "mv", "pull", "rebase",
    "reset", "restore", "revert", "rm", "stash", "switch",
];

/// Waits a moment for commands that change the checkout. Says whether there was one.
pub(super) fn wait_for(root: &Path) -> bool {
    wait(root, PATIENCE, changes_checkout)
}

/// Waits for a command that deletes all new objects that had no ref when it began. Says whether
/// there was one, since what is about to land may then be gone.
pub(super) fn wait_for_pruning(root: &Path) -> bool {
    wait(root, PRUNING_PATIENCE, prunes_at_once)
}

/// Like [`wait_for`] and then [`wait_for_pruning`]. Mostly there is neither, which one look can tell.
pub(super) fn wait_for_all(root: &Path) -> bool {
    if !is_any_running(root, |command| changes_checkout(command) || prunes_at_once(command)) {
        return false;
    }
    wait_for(root);
    wait_for_pruning(root)
}

fn wait(root: &Path, patience: Duration, matters: fn(&[&str]) -> bool) -> bool {
    let (began, mut has_waited) = (Instant::now(), false);
    while began.elapsed() < patience && is_any_running(root, matters) {
        has_waited = true;
        std::thread::sleep(POLL);
    }
    has_waited
}

/// Only Linux has the folder that this reads.
fn is_any_running(root: &Path, matters: fn(&[&str]) -> bool) -> bool {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let is_process =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    let mut processes = entries.filter(is_process).map(|entry| entry.path());
    processes.any(|process| {
        fs::read_link(process.join("cwd")).is_ok_and(|folder| folder == root)
            && fs::read(process.join("cmdline"))
                .is_ok_and(|line| matters(&git_command(&String::from_utf8_lossy(&line))))
    })
}

/// The subcommand and its arguments, if this is git. The words of `command_line` each end in a NUL.
fn git_command(command_line: &str) -> Vec<&str> {
    let mut words = command_line.split('\0').peekable();
    if words.next().is_none_or(|program| !Path::new(program).ends_with("git")) {
        return Vec::new();
    }
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        words.next_if(|_| ["-c", "-C"].contains(&option));
    }
    words.collect()
}

fn changes_checkout(command: &[&str]) -> bool {
    command.first().is_some_and(|name| CHANGES_CHECKOUT.contains(name))
}

fn prunes_at_once(command: &[&str]) -> bool {
    match command {
        ["gc", options @ ..] => {
            options.iter().any(|it| ["--prune=now", "--prune=all"].contains(it))
        }
        ["prune", options @ ..] => !options.contains(&"--expire"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_git_that_writes_is_waited_for() {
        for (line, changes, prunes) in [
            ("git pull --autostash", true, false),
            ("/usr/lib/git-core/git -c a.b=log --no-pager stash", true, false),
            ("git log --grep commit", false, false),
            ("git -C commit status", false, false),
            ("legit commit", false, false),
            ("git gc -q --prune=now", false, true),
            ("git gc --auto", false, false),
            ("git prune", false, true),
            ("git prune --expire 2.weeks.ago", false, false),
        ] {
            let words = line.replace(' ', "\0");
            let command = git_command(&words);
            assert_eq!(
                (changes_checkout(&command), prunes_at_once(&command)),
                (changes, prunes),
                "{line}"
            );
        }
    }
}
