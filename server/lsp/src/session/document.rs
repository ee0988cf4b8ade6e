//! One file that is open in the editor.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use engine::editors::Change;
use lsp_types::Url;
use plan::discovery::Standing;

use super::origin::Origin;
use crate::source::Source;

pub(crate) struct Document {
    pub(crate) uri: Url,
    pub(crate) path: PathBuf,
    pub(crate) version: i32,
    pub(crate) source: Rc<Source>,
    pub(crate) origin: Origin,
    /// The buffer or its file has changed since the two were compared.
    pub(super) must_compare: bool,
    /// The loop's deferred writes that the buffer lacks.
    pub(super) missing: Option<Change>,
    pub(super) must_find_missing: bool,
    pub(super) offer: Option<Offer>,
    /// How much its name looks like a plan's.
    pub(super) standing: Option<Standing>,
    /// When it was last opened or edited, by the session's clock.
    pub(super) touched: u64,
    pub(crate) needs_diagnostics: bool,
    /// Whether the editor holds diagnostics of ours for it.
    pub(crate) has_diagnostics: bool,
}

/// An edit with the missing writes, which the editor has been asked to make.
pub(super) struct Offer {
    /// The version of the buffer that it fits.
    pub(super) version: i32,
    /// Whether the editor says that it has made it. `None` until it answers.
    pub(super) is_applied: Option<bool>,
    /// The digest of the buffer's text after it.
    pub(super) result: u64,
    /// What the buffer then builds on.
    pub(super) base: Rc<Source>,
}

/// What a file is to us.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plan,
    Prompt,
    ProgressLog,
    Settings,
}

impl Document {
    /// The plan that it looks like, or like a part of. That is followed even if no search finds it.
    pub(super) fn plan_to_follow(&self) -> Option<&Path> {
        match self.standing {
            Some(Standing::Live) => Some(&self.path),
            Some(Standing::Weak)
                if self.source.plan().has_marks() || self.source.plan().has_tools_stories() =>
            {
                Some(&self.path)
            }
            Some(_) => None,
            None if self.source.dialect.has_story_files() => self.path.parent(),
            None => None,
        }
    }

    /// Whether it may be a plan, so that it should not be dropped while it is half typed.
    pub(super) fn has_a_plans_name(&self) -> bool {
        self.standing.is_some_and(|standing| standing != Standing::Shelved)
    }

    /// Whether the user has changes that `saved` lacks. A buffer that is only out of date has none.
    pub(crate) fn is_unsaved(&self, saved: &Source) -> bool {
        let is_base = |base: &Rc<Source>| self.source.reads_as(base);
        !self.source.reads_as(saved) && !self.origin.base.as_ref().is_some_and(is_base)
    }

    /// Whether its file must be left alone. An edit that is on its way will make a saved buffer
    /// unsaved again.
    pub(super) fn holds_its_file(&self) -> bool {
        self.origin.has_typing() || self.offer.as_ref().is_some_and(|it| it.is_applied.is_none())
    }

    pub(super) fn mark_file_stale(&mut self) {
        self.origin.forget_disk();
        (self.must_compare, self.must_find_missing) = (true, true);
    }

    /// `reported` is the editor's own word on whether the buffer is unsaved, if it gives one.
    pub(super) fn compare(&mut self, reported: Option<bool>) {
        self.must_find_missing |= self.origin.is_undecided();
        let base = |origin: &Origin| origin.base.as_ref().map(Rc::as_ptr);
        let base_before = base(&self.origin);
        self.origin.compare(&self.path, &self.source, reported);
        // The base tells which marks the user has changed.
        self.needs_diagnostics |= base(&self.origin) != base_before;
        self.must_compare = false;
    }

    /// To be called on each change, before the user can undo it.
    pub(super) fn notice_taken_offer(&mut self) {
        if let Some(offer) = self.offer.take_if(|offer| offer.result == self.source.digest()) {
            self.origin.note_edited(offer.result);
            self.note_given(offer.base);
        }
    }

    /// The buffer holds the loop's writes up to `base`.
    pub(super) fn note_given(&mut self, base: Rc<Source>) {
        self.origin.base = Some(base);
        (self.missing, self.offer, self.must_find_missing) = (None, None, true);
    }
}
