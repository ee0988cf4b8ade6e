//! The thread that owns the session.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc;

use crate::commands;
use crate::editor::Editor;
use crate::publish::{publish, publish_typing};
use crate::session::{Handle, Session, Task};

/// How long cancelled work may take to clear up before the server ends without it.
const GRACE: Duration = Duration::from_secs(2);

/// However many messages keep coming, the editor hears from us after this many.
const LONGEST_BURST: usize = 500;
/// Trimming the heap locks it, and so waits for a lull in which the last messages are written.
const LULL: Duration = Duration::from_millis(10);

pub(crate) fn spawn(editor: Editor) -> Handle<Session> {
    let (handle, tasks) = Handle::new();
    let (own, told) = (handle.clone(), editor.clone());
    engine::on_wait(move |words| told.say(lsp_types::MessageType::INFO, words));
    std::thread::spawn(move || work(Session::new(editor, own), &tasks));
    handle
}

fn work(mut session: Session, tasks: &Receiver<Task<Session>>) {
    let mut polled_at = Instant::now();
    loop {
        let patience = session.patience();
        let first = match patience {
            _ if session.must_trim => {
                let Ok(task) = tasks.recv_timeout(LULL) else {
                    session.must_trim = false;
                    engine::trim_heap();
                    continue;
                };
                Some(task)
            }
            Some(patience) => tasks.recv_timeout(patience.saturating_sub(polled_at.elapsed())).ok(),
            None => tasks.recv().ok(),
        };
        for task in first.into_iter().chain(tasks.try_iter().take(LONGEST_BURST)) {
            survive(|| task(&mut session));
        }
        if patience.is_some_and(|patience| polled_at.elapsed() >= patience) {
            polled_at = Instant::now();
            survive(|| session.poll());
        }
        survive(|| publish_typing(&mut session));
        // Reading a long plan takes a while. A buffer that was opened meanwhile gets its
        // diagnostics ahead of the plan's status, which is the larger message.
        survive(|| session.catch_up());
        for task in tasks.try_iter().take(LONGEST_BURST) {
            survive(|| task(&mut session));
        }
        survive(|| publish(&mut session));
        survive(|| commands::land_cleared(&mut session));
    }
}

/// One feature's bug must not cost the user the stop button.
fn survive(work: impl FnOnce()) {
    if catch_unwind(AssertUnwindSafe(work)).is_err() {
        tracing::error!("going on after a panic");
    }
}

impl Handle<Session> {
    /// The question joins the queue now, not when the answer is first awaited.
    pub(crate) fn ask<T: Send + 'static, Q: FnOnce(&mut Session) -> T + Send + 'static>(
        &self,
        question: Q,
    ) -> impl Future<Output = jsonrpc::Result<T>> + use<T, Q> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |session| {
            if !reply.is_closed() {
                session.catch_up();
                let _ = reply.send(question(session));
            }
        });
        async { answer.await.map_err(|_| jsonrpc::Error::internal_error()) }
    }

    /// Like [`Self::tell`], with a future that waits for the task. It keeps an editor from sending
    /// text faster than the session takes it.
    pub(crate) fn hand_over<T: FnOnce(&mut Session) + Send + 'static>(
        &self,
        task: T,
    ) -> impl Future<Output = ()> + use<T> {
        let (taken, is_taken) = oneshot::channel::<()>();
        self.tell(move |session| {
            task(session);
            drop(taken);
        });
        async { drop(is_taken.await) }
    }

    /// Ends what the server itself is doing. Runs have their own workers, and go on.
    pub(crate) async fn close(&self) {
        let closed = self.ask(|session| {
            session.withdraw();
            session.pages.remove();
            std::mem::take(&mut session.jobs).into_iter().map(|job| job.cancel()).collect()
        });
        let finished = async {
            let jobs: Vec<_> = closed.await.unwrap_or_default();
            for job in jobs {
                let _ = job.await;
            }
        };
        let _ = tokio::time::timeout(GRACE, finished).await;
    }
}
