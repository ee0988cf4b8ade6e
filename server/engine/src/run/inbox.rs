//! Requests to a worker. Each is a file that is renamed into its inbox.

use host::files;

use crate::error::Result;
use crate::store::Store;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    Stop,
    Pause,
    Wake,
}

impl Request {
    const ALL: [Self; 3] = [Self::Stop, Self::Pause, Self::Wake];

    fn file_name(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::Pause => "pause",
            Self::Wake => "wake",
        }
    }
}

pub(crate) fn send(store: &Store, request: Request) -> Result<()> {
    Ok(files::write_private(&store.inbox().join(request.file_name()), b"")?)
}

/// Takes the requests out of the inbox.
pub(super) fn receive(store: &Store) -> Vec<Request> {
    let take =
        |request: &Request| std::fs::remove_file(store.inbox().join(request.file_name())).is_ok();
    Request::ALL.into_iter().filter(take).collect()
}

/// Drops the requests that were meant for an earlier worker.
pub(super) fn clear(store: &Store) {
    receive(store);
}
