//! One attempt: prepare, agent, judge, check, commit, land.
//!
//! This file does the steps. What follows from each is decided in `verdict`.

pub(crate) mod claim;
mod inspection;
mod proof;
mod reviewer;
mod verdict;

use agents::End;
use host::git::Oid;
use journal::{AttemptEnd, Event, Evidence, Outcome, Phase, Remark, StoryRef};
use plan::{Story, guard, progress};

use self::claim::Claim;
use self::proof::Proof;
use self::reviewer::Review;
use self::verdict::{Facts, Verdict};
use crate::bench::{Bench, Checked, Exam, Handout, Returned, lenient_text};
use crate::checklist::Check;
use crate::context::Context;
use crate::crew::{Member, Reply, Request, Setback};
use crate::error::Result;
use crate::landing::{self, Candidate, Desk, Integration, Memory};
use crate::plan_file::PlanFile;
use crate::prompt::{Briefing, History, Task};
use crate::work::Work;
use crate::{story_ref, text};

/// All that an attempt starts from.
pub(crate) struct Assignment {
    pub(crate) task: Task,
    pub(crate) base: Oid,
    pub(crate) plan: Option<PlanFile>,
    pub(crate) handout: Handout,
    pub(crate) history: History,
    pub(crate) regressions: Vec<Check>,
}

/// Who works on an attempt, and on what terms.
pub(crate) struct Terms {
    pub(crate) attempt: u32,
    pub(crate) member: Member,
    pub(crate) reviewer: Option<Member>,
    pub(crate) budget_usd: Option<f64>,
    /// The agent has been seen to work, so its failing at once would be this story's failure.
    pub(crate) is_agent_sound: bool,
}

/// What the loop needs to know of an attempt, beyond what the journal says.
pub(crate) struct Conclusion {
    pub(crate) story: Option<String>,
    pub(crate) setback: Option<(Member, Setback)>,
    /// In a loop without a plan, the agent said that nothing is left, and the checks pass.
    pub(crate) completes: bool,
}

impl Assignment {
    pub(crate) fn new(
        desk: &Desk,
        task: Task,
        plan: Option<PlanFile>,
        history: History,
    ) -> Result<Self> {
        Ok(Self {
            base: desk.head(),
            handout: Handout::gather(desk)?,
            regressions: desk.regressions(None)?,
            task,
            plan,
            history,
        })
    }

    pub(crate) fn prompt(
        &self,
        context: &Context,
        objects: &host::git::Objects,
        checks: &[String],
    ) -> String {
        let subjects =
            objects.history(self.base).take(5).map(|it| text::one_line(it.subject(), 120));
        Briefing {
            context,
            task: &self.task,
            plan: self.plan.as_ref().map(|file| &file.plan),
            handout: &self.handout,
            checks,
            history: &self.history,
            commits: &subjects.collect::<Vec<_>>(),
        }
        .render()
    }
}

/// Makes an attempt whose start has been recorded, and records its end whatever happens.
pub(crate) fn make(
    context: &Context,
    bench: &Bench,
    assignment: Assignment,
    terms: Terms,
) -> Result<Conclusion> {
    let mut attempt = Attempt {
        context,
        bench,
        story: assignment.task.story().cloned(),
        work: Work::none(&bench.objects, assignment.base)?,
        memory: Memory::default(),
        end: AttemptEnd { attempt: terms.attempt, ..AttemptEnd::default() },
        setback: None,
        completes: false,
        assignment,
        terms,
    };
    let result = attempt.steps();
    if let Err(error) = &result {
        attempt.end_as(Outcome::Interrupted, text::one_line(&error.cause, 300));
    }
    let concluded = attempt.conclude();
    // Being told to stop is no error.
    if context.halted().is_none() {
        result?;
        concluded?;
    }
    let Attempt { story, setback, completes, .. } = attempt;
    Ok(Conclusion { story: story.map(|story| story.id), setback, completes })
}

struct Attempt<'a> {
    context: &'a Context,
    bench: &'a Bench<'a>,
    assignment: Assignment,
    terms: Terms,
    story: Option<Story>,
    work: Work,
    memory: Memory,
    /// Filled in step by step.
    end: AttemptEnd,
    setback: Option<(Member, Setback)>,
    completes: bool,
}

impl Attempt<'_> {
    fn steps(&mut self) -> Result<()> {
        let (start, checks) = self.prepare()?;
        let reply = self.call_agent(&checks)?;
        let facts = self.judge(&start, reply, checks)?;
        if !self.follow(verdict::before_checks(&facts)) {
            return Ok(());
        }

        let checked = self.check()?;
        let failure = (!checked.passed()).then(|| checked.failure());
        let says_complete = facts.is_bare && facts.claim == Claim::Done && failure.is_none();
        if !self.follow(verdict::after_checks(&facts, failure)) {
            self.completes = says_complete && self.end.outcome == Outcome::NoChange;
            return Ok(());
        }
        if self.review()? {
            self.weigh_evidence(&checked)?;
            self.commit(&facts.message)?;
            self.completes = says_complete && self.end.outcome == Outcome::Verified;
        }
        Ok(())
    }

    /// Gives the work that the agent starts from, and the project's checks.
    fn prepare(&mut self) -> Result<(Work, Vec<String>)> {
        let (context, bench, base) = (self.context, self.bench, self.assignment.base);
        bench.prepare(base)?;
        let history = &mut self.assignment.history;
        let unfinished =
            history.unfinished.as_ref().map(|commit| Work::load(context, &bench.objects, commit));
        let unfinished =
            unfinished.transpose()?.flatten().map(|work| work.replayed(&bench.objects, base));
        let start = match unfinished.transpose()? {
            Some(Ok(work)) => bench.lay(&work).map(|()| work)?,
            Some(Err(_)) | None => {
                history.unfinished = None;
                self.work.clone()
            }
        };
        let checks = context.checklist.for_tree(bench.root());
        bench.hand_out(&mut self.assignment.handout, base, &start.notes)?;
        Ok((start, checks))
    }

    fn call_agent(&mut self, checks: &[String]) -> Result<Reply> {
        let prompt = self.assignment.prompt(self.context, &self.bench.objects, checks);
        self.context.enter(self.bench.attempt, Phase::Agent, None)?;
        let request = Request {
            prompt: &prompt,
            role: "agent",
            story: self.story.as_ref().map(|story| story.id.as_str()),
            number: self.assignment.history.number,
            budget_usd: self.terms.budget_usd,
            spent: self.end.usage,
        };
        let reply = self.terms.member.call(self.context, self.bench, &request)?;
        let threshold = self.context.settings().limits.context_percent;
        self.end.usage = reply.usage;
        self.end.too_big = reply.report.end == End::ContextOverflow
            || reply.usage.context_percent.is_some_and(|percent| percent > threshold);
        Ok(reply)
    }

    /// Takes stock of what the agent left, and keeps it under the attempt's ref.
    fn judge(&mut self, start: &Work, reply: Reply, mut checks: Vec<String>) -> Result<Facts> {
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

    fn check(&mut self) -> Result<Checked> {
        let exam = Exam {
            verify: self.verify().to_vec(),
            regressions: self.assignment.regressions.clone(),
        };
        let checked = self.bench.check(&self.work, &exam)?;
        self.work = checked.work.clone();
        self.end.checks.clone_from(&checked.results);
        Ok(checked)
    }

    /// Whether the work may go on: there is no reviewer, or it approves.
    fn review(&mut self) -> Result<bool> {
        let (Some(reviewer), Some(story)) = (self.terms.reviewer.clone(), &self.story) else {
            return Ok(true);
        };
        match reviewer::review(
            self.context,
            self.bench,
            &reviewer,
            (story, &self.work),
            &mut self.end.usage,
        )? {
            Review::Approved(findings) => {
                self.end.findings = findings;
                return Ok(true);
            }
            Review::Refused(findings) => {
                let first =
                    findings.iter().find(|finding| !finding.met).map(|it| format!(": {}", it.note));
                self.end_as(
                    Outcome::Refused,
                    format!("the reviewer refused it{}", first.unwrap_or_default()),
                );
                self.end.findings = findings;
            }
            Review::Unreadable => self.end_as(
                Outcome::Held,
                "it passes, but the reviewer's answer could not be read".into(),
            ),
            Review::Setback(setback) => self.suffer(reviewer, setback),
        }
        Ok(false)
    }

    fn weigh_evidence(&mut self, checked: &Checked) -> Result<()> {
        let mut evidence = if checked.had_checks { Evidence::Checked } else { Evidence::Unchecked };
        if checked.had_checks {
            match proof::prove(self.context, self.bench, &self.work, self.verify())? {
                Proof::Proven => evidence = Evidence::Proven,
                Proof::Independent => self.end.remarks.push(Remark {
                    what: "its tests do not depend on its change: they pass on the old code too"
                        .into(),
                    ..Remark::default()
                }),
                Proof::NotApplicable => {}
            }
        }
        self.end.evidence = Some(evidence);
        self.end_as(Outcome::Verified, landing::summary(evidence, &checked.results));
        Ok(())
    }

    fn commit(&mut self, message: &str) -> Result<()> {
        let story: Option<StoryRef> = self.story.as_ref().map(story_ref);
        let title =
            story.as_ref().map_or_else(|| claim::headline(message), |story| story.title.clone());
        let candidate = Candidate {
            story: story.as_ref(),
            title: &title,
            verify: self.story.as_ref().map_or(&[], |story| &story.verify),
            work: self.work.clone(),
            memory: &self.memory,
        };
        if let Integration::SentBack =
            landing::integrate(self.bench, self.context, candidate, &mut self.end)?
        {
            self.end.evidence = None;
        }
        Ok(())
    }

    /// Records the end of an attempt that was not committed.
    fn conclude(&mut self) -> Result<()> {
        if self.end.commit.is_some() {
            return Ok(());
        }
        self.end.evidence = None;
        let story = self.story.as_ref().map(story_ref);
        let remembered = (self.bench.vacate(&self.work)).and_then(|()| {
            landing::remember(self.context, story.as_ref(), &self.memory, &mut self.end)
        });
        self.context.record(Event::AttemptEnded(Box::new(self.end.clone())))?;
        remembered
    }

    /// Whether the attempt goes on after a verdict.
    fn follow(&mut self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Proceed => return true,
            Verdict::End(outcome, summary) => self.end_as(outcome, summary),
            Verdict::Setback(setback) => self.suffer(self.terms.member.clone(), setback),
        }
        false
    }

    fn suffer(&mut self, member: Member, setback: Setback) {
        let summary = format!("{} could not work: {}", member.name(), setback.message());
        self.end_as(Outcome::Unavailable, text::one_line(&summary, 1200));
        self.setback = Some((member, setback));
    }

    fn end_as(&mut self, outcome: Outcome, summary: String) {
        self.end.charged = !matches!(outcome, Outcome::Unavailable | Outcome::Interrupted);
        (self.end.outcome, self.end.summary) = (outcome, summary);
    }

    fn verify(&self) -> &[String] {
        self.story.as_ref().map_or(&[], |story| &story.verify)
    }
}
