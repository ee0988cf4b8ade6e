use std::sync::{Mutex, PoisonError};

use super::os;

type Handler = Box<dyn Fn() + Send>;

static HANDLERS: Mutex<Vec<Handler>> = Mutex::new(Vec::new());

/// Calls `handler` on another thread for each Ctrl-C, SIGTERM or SIGHUP, which then no longer end
/// this process. A SIGHUP that `nohup` has turned off stays off.
pub fn on_interrupt(handler: impl Fn() + Send + 'static) {
    let mut handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    if handlers.is_empty()
        && let Err(error) = os::catch_interrupts(call_handlers)
    {
        tracing::warn!(%error, "cannot catch interrupts");
    }
    handlers.push(Box::new(handler));
}

fn call_handlers() {
    for handler in HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        handler();
    }
}
