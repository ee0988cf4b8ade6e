//! How each event changes the stories, and what is known of the branch that they land on.

use jiff::Timestamp;

use crate::attempt::{AttemptEnd, AttemptStart, Outcome};
use crate::event::{Entry, Event};
use crate::results::CheckResult;
use crate::state::{Attempt, Green, Landing, Obstruction, Rejection, Said, State, StoryRecord};
use crate::story::{StoryFolder, StoryRef, Whereabouts};

impl State {
    pub(super) fn apply_to_stories(&mut self, Entry { event, at, .. }: &Entry) {
        match event {
            Event::AttemptStarted(AttemptStart { story: None, .. }) => {
                self.hints_given = self.hints.len();
            }
            Event::AttemptStarted(AttemptStart { story: Some(story), others, attempt, .. }) => {
                others.iter().for_each(|other| self.record_for(other).add_attempt(*attempt));
                let hints = std::mem::take(&mut self.hints);
                let record = self.record_for(story);
                record.add_attempt(*attempt);
                hints.into_iter().for_each(|hint| record.add_hint(*at, hint));
            }
            Event::Submitted(start) => {
                for story in start.stories() {
                    self.record_for(story).add_attempt(start.attempt);
                }
            }
            Event::Reassigned { attempt, story } => self.reassign(*attempt, story),
            Event::AttemptEnded(end) => self.end_attempt(*at, end),
            Event::Baseline { commit, checks } => self.note_green(commit, checks),
            Event::Obstructed { reason, files } => {
                self.obstruction =
                    Some(Obstruction { reason: reason.clone(), files: files.clone() });
            }
            Event::Landed { attempt, commit } => self.land(*attempt, commit),
            Event::LandingDisturbed { attempt } => {
                let landings = self.stories.values_mut().filter_map(|it| it.landing.as_mut());
                for landing in landings.filter(|it| it.attempt == *attempt) {
                    landing.was_disturbed = true;
                }
            }
            Event::Traced { branch, tip, relocations } => {
                self.traced.insert(branch.clone(), tip.clone());
                for relocation in relocations {
                    if let Some(landing) = &mut self.story(&relocation.story).landing {
                        landing.whereabouts = relocation.whereabouts.clone();
                    }
                }
            }
            Event::Tagged { name, .. } => self.unpushed_tags.push(name.clone()),
            Event::Pushed { .. } => self.unpushed_tags.clear(),
            Event::Announced { attempt } => self.unannounced.retain(|it| it != attempt),
            Event::MarkLost { story, lost } => {
                if let Some(landing) = &mut self.story(story).landing {
                    landing.mark_lost = *lost;
                }
            }
            Event::Reviewed { story } => {
                if let Some(landing) = &mut self.story(story).landing {
                    landing.reviewed = true;
                }
            }
            Event::MarkedByHand { story } => {
                let record = self.story(story);
                record.forget_lost_landing();
                record.marked_by_hand = true;
                record.before_reopening = None;
            }
            Event::Verified { story, commit, checks } => {
                let record = self.record_for(story);
                record.forget_lost_landing();
                record.verification = Some((commit.clone(), checks.clone()));
                if !checks.iter().any(CheckResult::is_blocking) {
                    record.late_failure = None;
                }
            }
            Event::FailedLate(failure) => {
                self.story(&failure.story).late_failure = Some(failure.clone());
            }
            Event::Reopened { story } => {
                self.reopen_companions(story);
                let record = self.story(story);
                if let Some(landing) =
                    record.landing.take_if(|it| it.whereabouts != Whereabouts::Gone)
                {
                    record.before_reopening = Some((landing, record.reopened_after));
                }
                record.reopen();
            }
            Event::Restored { story } => {
                let record = self.story(story);
                if let Some((landing, reopened_after)) = record.before_reopening.take() {
                    record.landing = Some(Landing { mark_lost: false, ..landing });
                    record.reopened_after = reopened_after;
                }
            }
            Event::Reworded { from, story } => self.reword(from, story),
            Event::Opened(folder) => {
                self.folders.insert(folder.story.clone(), folder.clone());
            }
            Event::Drafted { story, comments } => self.story(story).drafts.clone_from(comments),
            Event::WorkKept { story, work } => self.story(story).kept_work = Some(work.clone()),
            Event::Rejected { story, commit, reason } => {
                self.reopen_companions(story);
                let record = self.story(story);
                record.reopen();
                record.rejection =
                    Some(Rejection { commit: commit.clone(), reason: reason.clone() });
                record.before_reopening = None;
                let comments = std::mem::take(&mut record.drafts);
                record.conversation.push((*at, Said::Rejection(reason.clone(), comments)));
            }
            Event::Steered { story: Some(story), text } => {
                self.story(story).add_hint(*at, text.clone());
            }
            Event::Steered { story: None, text } => self.hints.push(text.clone()),
            Event::Split { story, parts } => {
                let StoryRecord { conversation, rejection, .. } = self.story(story).clone();
                for part in parts {
                    let record = self.story(part);
                    record.conversation.clone_from(&conversation);
                    record.rejection.clone_from(&rejection);
                }
            }
            Event::Outlined(outline) => self.outline = Some(outline.clone()),
            Event::PlanReplaced => self.forget_plan(),
            _ => {}
        }
    }

    fn story(&mut self, id: &str) -> &mut StoryRecord {
        self.stories.entry(id.to_owned()).or_default()
    }

    /// A rewritten story starts afresh, but what has been said about it still holds.
    fn record_for(&mut self, story: &StoryRef) -> &mut StoryRecord {
        let record = self.story(&story.id);
        if record.fingerprint != story.fingerprint {
            *record = StoryRecord {
                fingerprint: story.fingerprint.clone(),
                hints: std::mem::take(&mut record.hints),
                rejection: record.rejection.take(),
                conversation: std::mem::take(&mut record.conversation),
                claimed_by: record.claimed_by,
                drafts: std::mem::take(&mut record.drafts),
                kept_work: record.kept_work.take(),
                ..StoryRecord::default()
            };
        }
        record
    }

    /// Stories that can only land together get fresh attempts together.
    fn reopen_companions(&mut self, id: &str) {
        let latest = self.stories.get(id).and_then(|it| self.attempts.get(it.attempts.last()?));
        if latest.is_some_and(|attempt| attempt.landed.is_none() && !attempt.start.is_batch) {
            self.attempted_with(id).iter().for_each(|other| self.story(other).reopen());
        }
    }

    /// Its attempts keep the wording that they were given.
    fn reword(&mut self, from: &str, story: &StoryRef) {
        let Some(mut record) = self.stories.remove(from) else { return };
        record.fingerprint.clone_from(&story.fingerprint);
        record.former_id = Some(from.to_owned());
        for serial in &record.attempts {
            let Some(Attempt { start, .. }) = self.attempts.get_mut(serial) else { continue };
            let given = start.story.iter_mut().chain(&mut start.others).filter(|it| it.id == from);
            given.for_each(|given| given.id.clone_from(&story.id));
        }
        self.stories.insert(story.id.clone(), record);
        if let Some(folder) = self.folders.remove(from) {
            self.folders
                .insert(story.id.clone(), StoryFolder { story: story.id.clone(), ..folder });
        }
    }

    fn end_attempt(&mut self, at: Timestamp, end: &AttemptEnd) {
        let stories = self.attempts.get(&end.attempt).into_iter().flat_map(|it| it.start.stories());
        for story in stories.cloned().collect::<Vec<_>>() {
            let conversation = &mut self.story(&story.id).conversation;
            if conversation.iter().all(|(_, said)| *said != Said::Attempt(end.attempt)) {
                conversation.push((at, Said::Attempt(end.attempt)));
            }
        }
        let given = std::mem::take(&mut self.hints_given);
        if !end.outcome.is_cut_short() {
            self.hints.drain(..given.min(self.hints.len()));
        }
        if let (Some(commit), Outcome::Verified) = (&end.commit, end.outcome) {
            self.note_green(commit, &end.checks);
            for id in &end.also_claimed {
                self.story(id).claimed_by = Some(end.attempt);
            }
        } else if self.obstruction.is_some() && !self.attempts.values().any(Attempt::is_queued) {
            self.obstruction = None;
        }
    }

    fn reassign(&mut self, id: u32, story: &StoryRef) {
        let Some(attempt) = self.attempts.get_mut(&id) else { return };
        if let Some(former) = attempt.start.story.replace(story.clone()) {
            let record = self.story(&former.id);
            record.attempts.retain(|other| *other != id);
            record.reopened_after = record.reopened_after.min(record.attempts.len());
        }
        self.record_for(story).attempts.push(id);
    }

    fn land(&mut self, id: u32, commit: &str) {
        self.obstruction = None;
        let Some(attempt) = self.attempts.get(&id) else { return };
        let branch = attempt.end.as_ref().and_then(|end| end.branch.clone());
        // The first release, which stored no branch, did not say what it had announced either.
        if branch.is_some() {
            self.unannounced.push(id);
        }
        let of_run = || Some(self.run.as_ref()?.start.branch.clone());
        let branch = branch.or_else(of_run).unwrap_or_default();
        let stories: Vec<_> = attempt.start.stories().cloned().collect();
        if stories.is_empty() {
            return;
        }
        self.traced.insert(branch.clone(), commit.to_owned());
        let landing = Landing {
            attempt: id,
            run: self.run.as_ref().map_or(attempt.run, |run| run.start.run),
            commit: commit.to_owned(),
            branch,
            whereabouts: Whereabouts::Unmoved,
            evidence: attempt.end.as_ref().and_then(|end| end.evidence).unwrap_or_default(),
            reviewed: attempt.is_by_hand,
            mark_lost: false,
            was_disturbed: false,
        };
        for story in &stories {
            let record = self.record_for(story);
            record.landing = Some(landing.clone());
            record.rejection = None;
            record.verification = None;
            record.late_failure = None;
            record.hints.clear();
        }
    }

    fn note_green(&mut self, commit: &str, checks: &[CheckResult]) {
        self.excused = checks.iter().filter(|check| check.excused.is_some()).cloned().collect();
        if !checks.iter().any(CheckResult::is_blocking) {
            let passed = checks.iter().filter(|check| check.passed);
            let passed = passed.map(|check| check.command.clone()).collect();
            self.green = Some(Green { commit: commit.to_owned(), passed });
        }
    }
}

impl StoryRecord {
    fn add_attempt(&mut self, serial: u32) {
        self.attempts.push(serial);
        self.before_reopening = None;
    }

    fn add_hint(&mut self, at: Timestamp, hint: String) {
        self.conversation.push((at, Said::Hint(hint.clone())));
        self.hints.push(hint);
    }

    /// The user's word, or a check's, then stands in the place of the commit that is gone.
    fn forget_lost_landing(&mut self) {
        if self.landing.as_ref().is_some_and(|it| it.whereabouts == Whereabouts::Gone) {
            self.reopen();
        }
    }

    fn reopen(&mut self) {
        self.reopened_after = self.attempts.len();
        self.landing = None;
        self.marked_by_hand = false;
        self.verification = None;
        self.late_failure = None;
        self.kept_work = None;
    }
}
