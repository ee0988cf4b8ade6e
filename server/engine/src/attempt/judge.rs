//! The step after the agent: what did it change, and what does it claim?

use journal::{Event, Phase, Remark};
use plan::{guard, progress};

use super::claim::{self, Claim};
use super::verdict::Facts;
use super::{Attempt, inspection};
use crate::bench::{Returned, lenient_text};
use crate::crew::Reply;
use crate::error::Result;
use crate::landing::Desk;
use crate::prompt::{History, Task};
use crate::story_ref;
use crate::work::Work;

impl Attempt<'_> {
    /// Takes stock of what the agent left, and keeps it under the attempt's ref.
    pub(super) fn judge(
        &mut self,
        start: &Work,
        reply: Reply,
        mut checks: Vec<String>,
    ) -> Result<Facts> {
        let (context, bench) = (self.context, self.bench);
        context.enter(bench.attempt, Phase::Judge, None)?;
        let returned = bench.take_back(&self.assignment.handout, self.assignment.base)?;
        self.work = returned.work.clone();
        if returned.is_change || !self.work.notes.is_empty() {
            self.end.work =
                Some(self.work.save(context, &bench.objects, self.end.attempt)?.to_string());
        }
        // Finds out whether the agent has moved the branch.
        Desk::glance(context)?;

        let message = reply.report.final_message;
        let claim = self.read_claim(&returned, &message)?;
        checks.extend(self.verify().iter().cloned());
        checks.extend(self.assignment.regressions.iter().map(|check| check.command.clone()));
        let inspection = inspection::inspect(context, &bench.objects, &self.work, &checks)?;
        self.memory.files = inspection.files;
        (self.end.suspicions, self.end.remarks) = (inspection.suspicions, inspection.placeholders);
        let ignored = bench.set_aside_ignored_source()?.into_iter().take(20).map(|path| Remark {
            path: Some(path),
            what: "git ignores this file, so it is neither committed nor seen by the checks".into(),
            ..Remark::default()
        });
        self.end.remarks.extend(ignored);

        let history = &self.assignment.history;
        let rejected = history.rejection.as_ref().map(|rejection| {
            inspection::repeats(context, &bench.objects, &self.work, &rejection.commit)
        });
        let is_last =
            self.story.is_some() && history.number >= context.settings().limits.attempts.get();
        Ok(Facts {
            end: reply.report.end,
            duration: reply.duration,
            is_silent: reply.report.silent,
            stderr: reply.report.stderr,
            is_change: returned.is_change,
            has_acted: self.work.code != start.code
                || self.work.notes.len() != start.notes.len()
                || self.memory.plan.is_some()
                || !self.memory.learnings.is_empty(),
            has_verify: !self.verify().is_empty(),
            is_bare: self.story.is_none(),
            protected: inspection.protected,
            took_stash: inspection::return_stashes(
                context,
                &bench.objects,
                &self.work,
                &self.stashes,
            )?,
            is_suspicious: !self.end.suspicions.is_empty(),
            is_past_warning: history.was_warned || is_last,
            repeats_rejected: rejected.transpose()?.unwrap_or(false),
            is_agent_sound: self.terms.is_agent_sound,
            message,
            claim,
        })
    }

    /// Reads the agent's message and its copies of the plan and the log.
    fn read_claim(&mut self, returned: &Returned, message: &str) -> Result<Claim> {
        let context = self.context;
        let text = |bytes: &Option<Vec<u8>>| bytes.as_deref().map(lenient_text).unwrap_or_default();
        if returned.progress.as_deref() != self.assignment.handout.get(&context.progress) {
            let given = self.assignment.handout.text(&context.progress);
            self.memory.learnings = progress::additions(&given, &text(&returned.progress));
        }
        let Some(given) = &self.assignment.plan else {
            if let Some(count) = claim::tasks_remaining(message) {
                context.record(Event::TasksRemaining { count })?;
            }
            let own = context.settings().completion.as_deref().map(str::trim);
            let phrases: Vec<_> = own.into_iter().chain(["ALL COMPLETE"]).collect();
            return Ok(claim::in_message(message, &phrases));
        };

        let agents = given.with_text(text(&returned.plan));
        let marked = guard::claims(&given.plan, &agents.plan, context.project.plan_owner());
        self.memory.plan = (agents.text != given.text).then(|| (given.text.clone(), agents.text));
        let said = claim::in_message(message, &[]);
        let (candidates, may_say_done) = match &self.assignment.task {
            Task::Choice(stories) => (stories.as_slice(), stories.len() == 1),
            _ => (self.story.as_slice(), true),
        };
        let Some(chosen) = candidates.iter().find(|story| marked.contains(&story.id)).cloned()
        else {
            return Ok(if said == Claim::Done && !may_say_done { Claim::None } else { said });
        };
        if self.story.as_ref().is_some_and(|story| story.id != chosen.id) {
            self.assignment.history =
                context.with_state(|state| History::of(Some(&chosen), state, &context.store));
            context.record(Event::Reassigned {
                attempt: self.end.attempt,
                story: story_ref(&chosen),
            })?;
            self.story = Some(chosen);
        }
        Ok(if matches!(said, Claim::Blocked(_)) { said } else { Claim::Done })
    }
}
