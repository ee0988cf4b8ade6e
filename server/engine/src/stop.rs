//! Ending a run early, and refusing to begin inside one.

use host::process::Cancel;
use host::shared::Shared;
use journal::EndReason;
use message::{Error, Result};

pub(crate) struct StopSignal {
    pub(crate) cancel: Cancel,
    reason: Shared<Option<(EndReason, String)>>,
}

impl StopSignal {
    /// It also fires when `cancel` does.
    pub(crate) fn new(cancel: &Cancel) -> Self {
        Self { cancel: cancel.child(), reason: Shared::default() }
    }

    /// Ends the run now. The first reason given stands.
    pub(crate) fn halt(&self, reason: EndReason, message: &str) {
        self.reason.get().get_or_insert_with(|| (reason, message.to_owned()));
        self.cancel.cancel();
    }

    pub(crate) fn halted(&self) -> Option<(EndReason, String)> {
        let stopped = || (EndReason::Stopped, "stopped; `ralph-loop run` resumes".to_owned());
        self.reason.get().clone().or_else(|| self.cancel.is_cancelled().then(stopped))
    }

    /// Fails once the run has been told to stop, so that `?` unwinds the work in hand.
    pub(crate) fn proceed(&self) -> Result<()> {
        match self.halted() {
            Some((_, cause)) => Err(Error { cause, hint: None }),
            None => Ok(()),
        }
    }
}

/// An agent must not start a loop of its own, nor mark or accept its own work.
pub fn refuse_inside_loop() -> Result<()> {
    if std::env::var_os(runner::INSIDE_LOOP).is_none() {
        return Ok(());
    }
    Err(Error::new(
        "this command was started from inside a loop, by its agent or a check",
        "work on the story in hand; the loop that is running does the rest",
    ))
}
