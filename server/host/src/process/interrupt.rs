//! Ctrl-C and its kin.

use std::io;

use crate::shared::Shared;

type Handler = Box<dyn Fn() + Send>;

static HANDLERS: Shared<Vec<Handler>> = Shared::new(Vec::new());

/// Calls `handler` on another thread for each Ctrl-C, SIGTERM or SIGHUP, which then no longer end
/// this process. A SIGHUP that `nohup` has turned off stays off.
pub fn on_interrupt(handler: impl Fn() + Send + 'static) {
    let mut handlers = HANDLERS.get();
    if handlers.is_empty()
        && let Err(error) = catch_interrupts(call_handlers)
    {
        tracing::warn!(%error, "cannot catch interrupts");
    }
    handlers.push(Box::new(handler));
}

fn call_handlers() {
    for handler in HANDLERS.get().iter() {
        handler();
    }
}

#[cfg(unix)]
fn catch_interrupts(handler: fn()) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe wrapper reads a signal's action without changing it")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
fn catch_interrupts(handler: fn()) -> io::Result<()> {
    ctrlc::set_handler(handler).map_err(io::Error::other)
}
