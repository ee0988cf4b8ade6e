//! The plumbing, so that a test can read as the story of one fault.

mod agent;
mod outcome;
mod project;

use std::time::{Duration, Instant};

pub use agent::Agent;
pub use outcome::{Outcome, Running};
pub use project::Project;

/// Waits for a condition. The limit is only there to fail a test that would hang.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(90), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unexpected: &str) {
    assert!(!text.contains(unexpected), "did not expect {unexpected:?} in:\n{text}");
}

/// A word for a shell script.
pub fn quote(text: impl AsRef<std::ffi::OsStr>) -> String {
    format!("'{}'", text.as_ref().to_string_lossy().replace('\'', r"'\''"))
}

/// A zombie counts as gone: it can do nothing, and may have nobody to reap it.
pub fn is_alive(pid: u32) -> bool {
    if cfg!(target_os = "linux") {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        return stat.rsplit_once(") ").is_some_and(|(_, rest)| !rest.starts_with('Z'));
    }
    std::process::Command::new("kill")
        .args(["-0", &pid.to_string()])
        .output()
        .unwrap()
        .status
        .success()
}

/// Sends a signal, such as `KILL`, to a process that the test has caused to start.
pub fn signal(pid: u32, name: &str) {
    let script = format!("kill -s {name} {pid}");
    assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
}
