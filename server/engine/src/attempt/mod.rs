//! One attempt: prepare, agent, judge, check, commit, land.
//!
//! This file does the steps. What follows from each is decided in `verdict`.

pub(crate) mod claim;
mod inspection;
mod judge;
mod proof;
mod reviewer;
mod verdict;

use agents::End;
use host::git::Oid;
use journal::{AttemptEnd, Event, Evidence, Outcome, Phase, Remark, StoryRef};
use plan::Story;

use self::claim::Claim;
use self::proof::Proof;
use self::reviewer::Review;
use self::verdict::Verdict;
use crate::bench::{Bench, Checked, Exam, Handout};
use crate::checklist::Check;
use crate::context::Context;
use crate::crew::{Member, Reply, Request, Role, Setback};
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
    /// The reviewer, if it was called and could work.
    pub(crate) reviewed_by: Option<Member>,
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
        stashes: Vec::new(),
        setback: None,
        reviewed_by: None,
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
    let Attempt { story, setback, reviewed_by, completes, .. } = attempt;
    Ok(Conclusion { story: story.map(|story| story.id), setback, reviewed_by, completes })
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
    /// The user's stashes before the agent started.
    stashes: Vec<(Oid, String)>,
    setback: Option<(Member, Setback)>,
    reviewed_by: Option<Member>,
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
        self.stashes = context.repository.stashes()?;
        Ok((start, checks))
    }

    fn call_agent(&mut self, checks: &[String]) -> Result<Reply> {
        let prompt = self.assignment.prompt(self.context, &self.bench.objects, checks);
        self.context.enter(self.bench.attempt, Phase::Agent, None)?;
        let request = Request {
            prompt: &prompt,
            role: Role::Agent,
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
        let (context, bench) = (self.context, self.bench);
        let review = bench.undoing(self.assignment.base, || {
            reviewer::review(context, bench, &reviewer, (story, &self.work), &mut self.end.usage)
        })?;
        self.reviewed_by = (!matches!(review, Review::Setback(_))).then(|| reviewer.clone());
        match review {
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
        self.end.charged = !outcome.is_cut_short();
        (self.end.outcome, self.end.summary) = (outcome, summary);
    }

    fn verify(&self) -> &[String] {
        self.story.as_ref().map_or(&[], |story| &story.verify)
    }
}
