//! Running one check in a workspace, and reading its output.

use host::files::Inside;
use host::process::{self, Exit, Launch, Limits, Tail};
use message::{Error, Result, text};
use plan::encoding::lenient_text;

use super::workspace::Workspace;
use super::{environment, unrunnable};
use crate::job::{Check, Origin};
use crate::known_failures::Red;
use crate::result::{CheckReport, JobEvent, Purpose};

/// How much of a failing check's output is searched for failures.
const READ_BYTES: usize = 32 << 20;
/// How much of it a report holds.
const OUTPUT_BYTES: usize = 4000;
const SCRIPT_BYTES: u64 = 1 << 20;
const SHARED_LOG_BYTES: u64 = 4 << 20;

/// `None` if the check finds no tests to run, and need not find any.
pub(super) fn run_check(
    workspace: &Workspace,
    check: &Check,
    purpose: Purpose,
) -> Result<Option<CheckReport>> {
    (workspace.tell)(JobEvent::Running(purpose, check.command.clone()))?;
    let log = if purpose == Purpose::Prove { "proof.log" } else { "checks.log" };
    let launch = Launch::shell(&check.command, workspace.root());
    let (mut report, found_no_tests) = supervise(workspace, &check.command, launch, log)?;
    if found_no_tests && check.may_find_no_tests {
        return Ok(None);
    }
    // A Makefile often offers a linter that its project does not require, and stories can do without.
    let is_optional = matches!(check.origin, Origin::Detected(role) if role != detect::Role::Test);
    if !is_optional && report.cannot_run.is_none() {
        report.cannot_run =
            unrunnable::cause_in_recipe(workspace.root(), &check.command, &report.output);
    }
    if let Origin::DoneStory(id) = &check.origin {
        report.story = Some(id.clone());
    }
    Ok(Some(report))
}

/// Runs a setup command or a hook, and gives its report if it fails.
pub(super) fn refusal(
    workspace: &Workspace,
    name: &str,
    launch: Launch,
    log: &str,
) -> Result<Option<CheckReport>> {
    let (report, _) = supervise(workspace, name, launch, log)?;
    Ok(if report.passed { None } else { Some(report) })
}

/// Runs a process under the time limit for checks. `name` stands for it in the report.
/// Also says whether it found no tests.
fn supervise(
    workspace: &Workspace,
    name: &str,
    launch: Launch,
    log_name: &str,
) -> Result<(CheckReport, bool)> {
    let mut env = environment::variables(workspace);
    // Test runners that would otherwise watch for changes run once.
    if env.get("CI").is_none() {
        env.set("CI", "true");
    }
    let (limits, log) =
        (Limits { timeout: workspace.rules.check_timeout, idle: None }, workspace.log(log_name));
    if workspace.site.shares_logs && log.metadata().is_ok_and(|it| it.len() > SHARED_LOG_BYTES) {
        host::files::remove(&log)?;
    }
    process::Log::open(&log)?.write(format!("$ {name}\n").as_bytes());
    let (launch, mut output) =
        (workspace.sandbox().confine(&launch.env(env))?, Tail::new(READ_BYTES));
    let keep = |bytes: &[u8]| output.push(bytes);
    let finished = process::run_watched(&launch, limits, workspace.cancel, Some(&log), keep)?;
    host::crash::point();
    if workspace.cancel.is_cancelled() {
        return Err(Error { cause: "stopped".into(), hint: None });
    }

    let mut report = CheckReport {
        command: name.to_owned(),
        passed: finished.exit.success(),
        duration: finished.duration,
        ..CheckReport::default()
    };
    let found_no_tests = matches!(finished.exit, Exit::Code(code)
        if detect::found_no_tests(name, code, &finished.tail));
    if report.passed {
        return Ok((report, found_no_tests));
    }

    let has_exited = matches!(finished.exit, Exit::Code(_));
    report.output = text::tail(&text::plain(&finished.tail), OUTPUT_BYTES).to_owned();
    if report.output.is_empty() || !has_exited {
        report.output = format!("{}\n[{}]", report.output, finished.exit).trim_start().into();
    }
    report.log = Some(log_name.to_owned());
    report.cannot_run = unrunnable::cause(workspace.root(), name, finished.exit, &report.output);
    let mut red = read_failures(workspace, name, &output.text())?;
    red.reading.is_complete &= has_exited && output.is_whole();
    report.failures.clone_from(&red.reading.failures);
    report.red = Some(red);
    Ok((report, found_no_tests))
}

fn read_failures(workspace: &Workspace, command: &str, output: &str) -> Result<Red> {
    let (root, files) = (workspace.root().to_string_lossy(), workspace.worktree.tracked()?);
    // As a shell would echo it, since its flags can say that it stops at the first failure.
    let output = format!("$ {}\n{output}", text::one_line(command, usize::MAX));
    let reading = failures::read(&output, &failures::Project { root: &root, files: &files });
    let read = |path: &str| {
        Inside(workspace.root()).read(path, SCRIPT_BYTES).ok()?.as_deref().map(lenient_text)
    };
    let reached_end = match tamper::programs(command, &read).as_slice() {
        [_, .., last] => reading.tools.contains(last),
        _ => true,
    };
    Ok(Red { reading, reached_end })
}
