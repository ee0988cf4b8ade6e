//! Long work, which goes on after its command has been answered.

use std::sync::Arc;

use engine::{Cancel, Line, Narrator};
use lsp_types::{MessageType, ProgressToken};
use tokio::sync::oneshot::{self, error::TryRecvError};

use super::{Outcome, Work, conclude};
use crate::session::Session;

pub(crate) struct Job {
    token: Option<ProgressToken>,
    cancel: Cancel,
    /// Nothing is ever sent: the work's thread closes it by ending.
    ended: oneshot::Receiver<()>,
}

impl Job {
    /// Gives a future that is ready when the work has ended.
    pub(crate) fn cancel(self) -> oneshot::Receiver<()> {
        self.cancel.cancel();
        self.ended
    }

    pub(super) fn cancel_if_shown_as(&self, token: &ProgressToken) {
        if self.token.as_ref() == Some(token) {
            self.cancel.cancel();
        }
    }
}

/// With a `title`, the work has a progress bar by which it can be cancelled.
pub(super) fn start(
    session: &mut Session,
    title: Option<String>,
    work: impl FnOnce(&Cancel) -> engine::Result<Outcome> + Send + 'static,
) -> Work {
    start_narrated(session, title, |cancel, _| work(cancel))
}

/// As [`start`], for work that says what it is doing.
pub(super) fn start_narrated(
    session: &mut Session,
    title: Option<String>,
    work: impl FnOnce(&Cancel, Narrator) -> engine::Result<Outcome> + Send + 'static,
) -> Work {
    let title = title.filter(|_| session.abilities.shows_progress);
    let progress = title.map(|title| Arc::new(session.editor.progress(&title, "", 0)));
    let shown = progress.clone();
    let narrator = Box::new(move |line: Line| shown.iter().for_each(|it| it.report(&line.text, 0)));
    let (cancel, handle) = (Cancel::default(), session.handle.clone());
    let (running, ended) = oneshot::channel::<()>();
    let token = progress.as_ref().map(|progress| progress.token.clone());
    session.jobs.retain_mut(|job| job.ended.try_recv() == Err(TryRecvError::Empty));
    session.jobs.push(Job { token, cancel: cancel.clone(), ended });

    std::thread::spawn(move || {
        let outcome = match work(&cancel, narrator) {
            Err(_) if cancel.is_cancelled() => Outcome::info("cancelled"),
            Ok(outcome) => outcome,
            Err(error) => Outcome::failure(error.to_string()),
        };
        drop(running);
        handle.tell(move |session| {
            if let Err(error) = conclude(session, Ok(outcome)) {
                session.editor.say(MessageType::ERROR, &error.message);
            }
            drop(progress);
        });
    });
    None
}
