//! The order in which finished work is to be committed. Each piece is checked on top of those ahead
//! of it, in the hope that they all get through.
//!
//! It lives only in memory. After a crash, each attempt's work is still under its own ref.

use std::sync::{Arc, MutexGuard, OnceLock};

use host::git::Oid;
use host::process::Cancel;
use host::shared::Shared;
use runner::{Check, Work};

#[derive(Default)]
pub(super) struct MergeQueue(Shared<Vec<Arc<Member>>>);

pub(super) struct Member {
    /// For those who wait for it.
    pub(super) name: String,
    /// On top of the member ahead of it.
    pub(super) work: Work,
    /// Its `verify` commands, which those behind it must not break.
    checks: Vec<Check>,
    /// Ends its checks once they are of no use.
    cancel: Cancel,
    /// Set when it leaves: to its commit, or to `None` if it got none.
    commit: OnceLock<Option<Oid>>,
}

impl Member {
    pub(super) fn new(name: String, work: Work, checks: Vec<Check>, cancel: Cancel) -> Self {
        Self { name, work, checks, cancel, commit: OnceLock::new() }
    }

    pub(super) fn has_left(&self) -> bool {
        self.commit.get().is_some()
    }

    /// Waits until it leaves. Every member does, since its [`Place`] is dropped whatever happens.
    pub(super) fn wait_for_commit(&self) -> Option<Oid> {
        *self.commit.wait()
    }
}

impl MergeQueue {
    pub(super) fn back(&self) -> Back<'_> {
        Back { queue: self, members: self.0.get() }
    }
}

/// The back of the queue. Nobody joins or leaves while it is held.
pub(super) struct Back<'a> {
    queue: &'a MergeQueue,
    members: MutexGuard<'a, Vec<Arc<Member>>>,
}

impl<'a> Back<'a> {
    pub(super) fn last(&self) -> Option<Arc<Member>> {
        self.members.last().cloned()
    }

    /// Those of all members.
    pub(super) fn checks(&self) -> impl Iterator<Item = Check> {
        self.members.iter().flat_map(|member| member.checks.clone())
    }

    pub(super) fn join(mut self, member: Member) -> Place<'a> {
        let place = Place { queue: self.queue, ahead: self.last(), own: Arc::new(member) };
        self.members.push(place.own.clone());
        place
    }
}

/// A place in the queue. Dropping it takes out all who are behind it too, since they build on it.
pub(super) struct Place<'a> {
    queue: &'a MergeQueue,
    own: Arc<Member>,
    pub(super) ahead: Option<Arc<Member>>,
}

impl Place<'_> {
    /// Whether somebody ahead has left with no commit.
    pub(super) fn is_lost(&self) -> bool {
        self.own.has_left()
    }

    /// Keeps the place for other work, as when a hook has formatted it.
    pub(super) fn amend(&mut self, work: &Work) {
        let mut members = self.queue.0.get();
        if *work == self.own.work || !remove_from(&mut members, &self.own) {
            return;
        }
        let (name, checks) = (self.own.name.clone(), self.own.checks.clone());
        self.own = Arc::new(Member::new(name, work.clone(), checks, Cancel::default()));
        members.push(self.own.clone());
    }

    /// Leaves from the front, and lets those behind go on.
    pub(super) fn leave_with(self, commit: Oid) {
        self.queue.0.get().retain(|member| !Arc::ptr_eq(member, &self.own));
        let _ = self.own.commit.set(Some(commit));
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        remove_from(&mut self.queue.0.get(), &self.own);
    }
}

/// Takes out a member and all behind it. Says whether it was there.
fn remove_from(members: &mut Vec<Arc<Member>>, first: &Arc<Member>) -> bool {
    let Some(index) = members.iter().position(|it| Arc::ptr_eq(it, first)) else { return false };
    for member in members.drain(index..) {
        let _ = member.commit.set(None);
        member.cancel.cancel();
    }
    true
}
