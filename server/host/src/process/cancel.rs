use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

/// A request to stop, shared between threads. Clones are the same token.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Token>);

#[derive(Default)]
struct Token {
    state: Mutex<State>,
    changed: Condvar,
    /// Told after the waiters, for a thread that blocks on something other than this token.
    waker: Option<Box<dyn Fn() + Send + Sync>>,
    /// Keeps the chain from the root whole when a token in the middle is dropped.
    _parent: Option<Cancel>,
}

#[derive(Default)]
struct State {
    cancelled: bool,
    children: Vec<Weak<Token>>,
}

impl Cancel {
    /// Cancels this token and its children, and wakes all who wait on them.
    pub fn cancel(&self) {
        let children = {
            let mut state = self.state();
            state.cancelled = true;
            std::mem::take(&mut state.children)
        };
        self.0.changed.notify_all();
        if let Some(waker) = &self.0.waker {
            waker();
        }
        for child in children.iter().filter_map(Weak::upgrade) {
            Cancel(child).cancel();
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().cancelled
    }

    /// A token that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Cancel {
        self.adopt(Token::default())
    }

    /// Waits for at most `duration`, and says whether the token is cancelled.
    pub fn wait(&self, duration: Duration) -> bool {
        let waited = self.0.changed.wait_timeout_while(self.state(), duration, |s| !s.cancelled);
        waited.unwrap_or_else(PoisonError::into_inner).0.cancelled
    }

    /// A child that calls `waker` when it is cancelled from now on.
    pub(super) fn waking(&self, waker: impl Fn() + Send + Sync + 'static) -> Cancel {
        self.adopt(Token { waker: Some(Box::new(waker)), ..Token::default() })
    }

    fn adopt(&self, token: Token) -> Cancel {
        let child = Cancel(Arc::new(Token { _parent: Some(self.clone()), ..token }));
        let mut state = self.state();
        child.state().cancelled = state.cancelled;
        state.children.retain(|child| child.strong_count() > 0);
        state.children.push(Arc::downgrade(&child.0));
        child
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cancel").field(&self.is_cancelled()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelling_goes_down_and_not_up() {
        let root = Cancel::default();
        let (child, grandchild) = (root.child(), root.child().child());

        child.cancel();
        assert!(!root.is_cancelled() && !grandchild.is_cancelled());

        root.cancel();
        assert!(grandchild.is_cancelled() && root.child().is_cancelled());
    }

    #[test]
    fn a_waiter_wakes_when_the_parent_is_cancelled() {
        let root = Cancel::default();
        let child = root.child();
        assert!(!child.wait(Duration::ZERO));

        let waiter = std::thread::spawn(move || child.wait(Duration::MAX));
        root.cancel();
        assert!(waiter.join().unwrap());
    }
}
