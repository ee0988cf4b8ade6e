//! Running checks on a bench.

use host::files::Inside;
use host::process::{Exit, Finished, Launch, Limits};
use journal::{CheckResult, Phase};

use super::Bench;
use super::setup::Setup;
use crate::checklist::{Check, Origin};
use crate::error::Result;
use crate::work::Work;
use crate::{detect, text};

/// How much of a failing check's output goes into the journal, and so into the next prompt.
const OUTPUT_BYTES: usize = 4000;

const SHARED_LOG_BYTES: u64 = 4 << 20;

/// Later failures keep only their command, so that an entry of the journal stays small.
const FAILURES_WITH_OUTPUT: usize = 3;

/// What a piece of work has to pass besides the project's checks.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exam {
    /// The story's own `verify` commands.
    pub(crate) verify: Vec<String>,
    pub(crate) regressions: Vec<Check>,
}

/// Work as it was checked, which is after any hook has had its way with it.
#[derive(Debug, Clone)]
pub(crate) struct Checked {
    pub(crate) work: Work,
    pub(crate) results: Vec<CheckResult>,
    /// Whether any check was about this work, rather than about a story that is already done.
    pub(crate) had_checks: bool,
}

impl Checked {
    pub(crate) fn passed(&self) -> bool {
        self.results.iter().all(|result| result.passed)
    }

    /// Which check failed, in a few words.
    pub(crate) fn failure(&self) -> String {
        let mut failed = self.results.iter().filter(|result| !result.passed);
        let Some(first) = failed.next() else { return String::new() };
        let command = text::one_line(&first.command, 120);
        let more = match failed.count() {
            0 => String::new(),
            more => format!(", and {} more", text::count(more, "check")),
        };
        match &first.story {
            Some(story) => format!("it breaks {story}: `{command}` failed{more}"),
            None => format!("`{command}` failed{more}"),
        }
    }
}

impl Bench<'_> {
    /// Runs setup, the pre-commit hook and the checks on `work`, which is what the bench holds.
    pub(crate) fn check(&self, work: &Work, exam: &Exam) -> Result<Checked> {
        let refused =
            |result| Checked { work: work.clone(), results: vec![result], had_checks: true };
        if let Setup::Failed(result) = self.set_up()? {
            return Ok(refused(result));
        }
        let _turn = self.context.checklist.take_turn();
        let work = match self.pre_commit(work)? {
            Ok(work) => work,
            Err(result) => return Ok(refused(result)),
        };

        let project = self.context.checklist.for_tree(self.root());
        let checks = Check::list(project, &exam.verify, exam.regressions.clone());
        let mut results = self.run_checks(&checks, Phase::Check)?;
        let had_checks = results.iter().any(|result| result.story.is_none());
        // With every done story listed in every entry, the journal would grow quadratically.
        if results.len() > 20 {
            results.retain(|result| !result.passed || result.story.is_none());
        }
        Ok(Checked { work, results, had_checks })
    }

    /// Lays out `work` with its notes, then checks it.
    pub(crate) fn lay_and_check(&self, work: &Work, exam: &Exam) -> Result<Checked> {
        self.lay_with_notes(work)?;
        self.check(work, exam)
    }

    pub(crate) fn lay_with_notes(&self, work: &Work) -> Result<()> {
        self.lay(work)?;
        if self.number.is_some() {
            let inside = Inside(self.root());
            for note in &work.notes {
                let laid = inside.read(&note.path, u64::MAX)?;
                inside.set(&note.path, note.merged_into(laid.as_deref())?.as_deref())?;
            }
        }
        Ok(())
    }

    /// Runs each check. One that finds no tests to run is left out of the results.
    pub(crate) fn run_checks(&self, checks: &[Check], phase: Phase) -> Result<Vec<CheckResult>> {
        let mut results: Vec<CheckResult> = Vec::new();
        let mut failures = 0;
        for Check { command, origin } in checks {
            self.context.enter(self.attempt, phase, Some(command))?;
            let log = if phase == Phase::Prove { "proof.log" } else { "checks.log" };
            let (mut result, finished) = self.run_shell(command, log)?;
            if let (Origin::Project, Exit::Code(code)) = (origin, finished.exit)
                && detect::found_no_tests(command, code, &finished.tail)
                && !self.has_found_tests(command)
            {
                continue;
            }
            if let Origin::DoneStory(id) = origin {
                result.story = Some(id.clone());
            }
            failures += usize::from(!result.passed);
            if failures > FAILURES_WITH_OUTPUT {
                result.output.clear();
            }
            results.push(result);
        }
        Ok(results)
    }

    /// A check that once had tests has lost them, which is a failure.
    fn has_found_tests(&self, command: &str) -> bool {
        self.context.with_state(|state| {
            state.green.iter().flat_map(|green| &green.passed).any(|passed| passed == command)
        })
    }

    pub(super) fn run_shell(&self, command: &str, log: &str) -> Result<(CheckResult, Finished)> {
        self.run(command, Launch::shell(command, self.root()), log)
    }

    /// Runs a process under the time limit for checks. `name` stands for it in results.
    pub(super) fn run(
        &self,
        name: &str,
        launch: Launch,
        log: &str,
    ) -> Result<(CheckResult, Finished)> {
        let mut env = self.env();
        // Test runners that would otherwise watch for changes run once.
        if env.get("CI").is_none() {
            env.set("CI", "true");
        }
        let timeout = self.context.settings().limits.check_timeout.get();
        let (limits, log) = (Limits { timeout, idle: None }, self.log(log));
        // What belongs to no attempt is added to by every run.
        if self.attempt.is_none() && log.metadata().is_ok_and(|it| it.len() > SHARED_LOG_BYTES) {
            host::files::remove(&log)?;
        }
        host::process::Log::open(&log)?.write(format!("$ {name}\n").as_bytes());
        let finished =
            self.sandbox.run(&launch.env(env), limits, &self.context.cancel, Some(&log))?;
        host::crash::point();
        self.context.proceed()?;

        let passed = finished.exit.success();
        let mut output = String::new();
        if !passed {
            output = text::tail(&text::plain(&finished.tail), OUTPUT_BYTES).to_owned();
            if output.is_empty() || !matches!(finished.exit, Exit::Code(_)) {
                output = format!("{output}\n[{}]", finished.exit).trim_start().to_owned();
            }
        }
        let millis = finished.duration.as_millis() as u64;
        let result = CheckResult { command: name.to_owned(), passed, millis, story: None, output };
        Ok((result, finished))
    }
}
