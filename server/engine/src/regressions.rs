//! The `verify` commands of done stories: which of them work has to pass, in what order, and where
//! each was last seen to run.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use host::git::{Objects, Oid};
use host::shared::Shared;
use journal::{CheckResult, Evidence, State};
use plan::Plan;
use protocol::Status;
use runner::{Check, Origin};

use crate::checklist;

/// One run of a command.
pub(crate) struct CommandRun {
    pub(crate) command: String,
    pub(crate) passed: bool,
    /// `None` if an earlier process saw it.
    pub(crate) duration: Option<Duration>,
}

impl From<&CheckResult> for CommandRun {
    fn from(result: &CheckResult) -> Self {
        let duration = Some(Duration::from_millis(result.millis));
        Self { command: result.command.clone(), passed: result.passed, duration }
    }
}

pub(crate) struct Regressions {
    time_limit: Option<Duration>,
    latest: Shared<HashMap<String, LatestRun>>,
    /// The files that the commit of each done story changes.
    story_files: Shared<HashMap<Oid, Vec<String>>>,
}

#[derive(Clone, Copy)]
struct LatestRun {
    commit: Oid,
    /// Higher for a later one.
    sequence: usize,
    duration: Option<Duration>,
    last_passed_on: Option<Oid>,
}

/// How near a change comes to a done story, nearest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    SameFile,
    SameFolder,
    Elsewhere,
}

impl Regressions {
    pub(crate) fn new(time_limit: Option<Duration>) -> Self {
        Self { time_limit, latest: Shared::default(), story_files: Shared::default() }
    }

    /// Takes note of commands that have run on a verified commit.
    pub(crate) fn note(&self, commit: Oid, runs: impl IntoIterator<Item = CommandRun>) {
        let mut latest = self.latest.get();
        let sequence = latest.values().map(|run| run.sequence).max().unwrap_or(0) + 1;
        for CommandRun { command, passed, duration } in runs {
            let earlier = latest.get(&command).and_then(|run| run.last_passed_on);
            let last_passed_on = if passed { Some(commit) } else { earlier };
            latest.insert(command, LatestRun { commit, sequence, duration, last_passed_on });
        }
    }

    pub(crate) fn has_run_on(&self, commit: Oid, command: &str) -> bool {
        self.latest.get().get(command).is_some_and(|run| run.commit == commit)
    }

    pub(crate) fn last_passed_on(&self, command: &str) -> Option<Oid> {
        self.latest.get().get(command)?.last_passed_on
    }

    /// Those that an attempt must not break.
    ///
    /// One that has never been seen to pass, or fails without the attempt, is not its fault.
    pub(crate) fn required(&self, plan: &Plan, status: &Status, state: &State) -> Vec<Check> {
        let red = state.run.iter().flat_map(|run| &run.red_baseline);
        let red: HashSet<&str> = red.map(|check| check.command.as_str()).collect();
        let mut required = Vec::new();
        for (story, status) in plan.stories.iter().zip(&status.stories) {
            let is_required = |check: &Check| match self.latest.get().get(&check.command) {
                Some(run) => run.last_passed_on == Some(run.commit),
                None => status.evidence != Some(Evidence::Marked) && !red.contains(&*check.command),
            };
            if status.state.is_finished() {
                required.extend(checklist::of_done(story).filter(is_required));
            }
        }
        required
    }

    /// If there may not be time for all, puts first those that a change to these files is most likely
    /// to break, and among equals those that have waited longest.
    pub(crate) fn put_in_order(
        &self,
        checks: &mut [Check],
        changed: &[String],
        repository: (&Objects, &State),
    ) {
        let latest = self.latest.get();
        let durations = checks.iter().map(|check| latest.get(&check.command)?.duration);
        let needed: Option<Duration> = durations.sum();
        // Some margin, as their times vary.
        if self.time_limit.is_none_or(|limit| needed.is_some_and(|needed| needed * 2 < limit)) {
            return;
        }
        let files: HashSet<&Path> = changed.iter().map(Path::new).collect();
        let folders: HashSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        checks.sort_by_cached_key(|check| {
            let own = self.files_of(check, repository);
            let own = own.iter().map(Path::new);
            let named = check.command.split([' ', '"', '\'', ':', '=']);
            let named = named.map(|word| Path::new(word.trim_start_matches("./")));
            let distance = if own.clone().chain(named).any(|file| files.contains(file)) {
                Distance::SameFile
            } else if own.filter_map(Path::parent).any(|folder| folders.contains(folder)) {
                Distance::SameFolder
            } else {
                Distance::Elsewhere
            };
            (distance, latest.get(&check.command).map(|run| run.sequence))
        });
    }

    /// The files that the check's story has changed, as far as they are known.
    fn files_of(&self, check: &Check, (objects, state): (&Objects, &State)) -> Vec<String> {
        let Origin::DoneStory(id) = &check.origin else { return Vec::new() };
        // The attempt's work, unlike its commit, leaves out the plan and the log.
        let work = state.latest_work(id).and_then(|end| end.work.as_ref()?.parse().ok());
        let Some(work) = work else { return Vec::new() };
        let read = || {
            let changes = objects.changed_paths(objects.commit(work).ok()?.parent?, work).ok()?;
            Some(changes.into_iter().map(|change| change.path).collect())
        };
        self.story_files.get().entry(work).or_insert_with(|| read().unwrap_or_default()).clone()
    }
}
