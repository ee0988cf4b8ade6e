//! Waking up when files change.

use std::path::Path;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// Calls back when something in its folders changes, until it is dropped.
///
/// A call is only a hint to read again, and some systems give none, so whoever waits on one also
/// looks by itself now and then.
pub struct Watch {
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    pub fn new(folders: &[&Path], on_change: impl Fn() + Send + 'static) -> Self {
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher =
            RecommendedWatcher::new(move |_| on_change(), config).and_then(|mut watcher| {
                folders.iter().try_for_each(|it| watcher.watch(it, RecursiveMode::NonRecursive))?;
                Ok(watcher)
            });
        Self { _watcher: watcher.inspect_err(|error| tracing::warn!(%error, "cannot watch")).ok() }
    }
}
