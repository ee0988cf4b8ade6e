//! Telling a worker what to do.

use std::time::Duration;

use host::process;

use crate::error::Result;
use crate::project::Project;
use crate::run::inbox::{self, Request};

/// Asks the run to end after the attempts in hand. Says whether there was one to ask.
pub fn pause(project: &Project) -> Result<bool> {
    send(project, Request::Pause)
}

/// Asks a waiting run to try again now. Says whether there was one to ask.
pub fn wake(project: &Project) -> Result<bool> {
    send(project, Request::Wake)
}

/// Ends the run now, and returns when its processes are gone. Says whether there was one.
pub fn stop(project: &Project) -> Result<bool> {
    let Some(store) = project.store() else { return Ok(false) };
    let mut was_running = false;
    // Sent again and again, because a worker that is just starting empties its inbox.
    while send(project, Request::Stop)? {
        was_running = true;
        std::thread::sleep(Duration::from_millis(20));
    }
    // A worker that was killed may have left processes. The lock keeps a new one's out of harm's way.
    if store.roll().exists()
        && let Some(_no_worker) = host::lock::Lock::try_acquire_shared(&store.worker_lock())?
    {
        process::wait_for_survivors(&store.roll());
    }
    Ok(was_running)
}

fn send(project: &Project, request: Request) -> Result<bool> {
    let Some(store) = project.store().filter(|store| store.has_worker()) else { return Ok(false) };
    inbox::send(&store, request)?;
    Ok(true)
}
