use std::fmt;

use serde::{Deserialize, Serialize};

use super::os;

/// A process, told apart from a later one that is given the same pid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: u32,
    /// When it started, in a unit that only this machine can compare.
    pub started: u64,
}

impl ProcessId {
    pub fn current() -> ProcessId {
        let pid = std::process::id();
        ProcessId::of(pid).unwrap_or(ProcessId { pid, started: 0 })
    }

    /// The process that has this pid now, unless it has exited.
    pub fn of(pid: u32) -> Option<ProcessId> {
        os::table::started(pid).map(|started| ProcessId { pid, started })
    }

    pub fn is_alive(&self) -> bool {
        ProcessId::of(self.pid) == Some(*self)
    }

    /// Ends this one process without asking, if it is still alive.
    pub fn kill(&self) {
        if self.is_alive() {
            os::table::kill(self.pid);
        }
    }

    pub(super) fn parse(text: &str) -> Option<ProcessId> {
        let (pid, started) = text.split_once('-')?;
        Some(ProcessId { pid: pid.parse().ok()?, started: started.parse().ok()? })
    }
}

impl fmt::Display for ProcessId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.pid, self.started)
    }
}
