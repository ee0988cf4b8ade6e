//! Bringing what an attempt made together with what the user has done meanwhile.

use std::time::Duration;

use journal::{AttemptEnd, CheckResult, Event, Evidence, Outcome, Phase, StoryRef};
use plan::guard::{self, Merged, Owner};
use plan::progress::{self, Additions};
use plan::{Format, Mark, Plan};

use super::Desk;
use super::queue::Label;
use crate::bench::{Bench, Checked, Exam};
use crate::context::Context;
use crate::error::Result;
use crate::loop_files::FileChange;
use crate::plan_file::PlanFile;
use crate::project::Project;
use crate::text;
use crate::work::Work;

/// What an attempt wrote into the plan and the progress log. It outlives the attempt's code.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    /// The plan's text as the agent was given it and as it left it, where those differ.
    pub(crate) plan: Option<(String, String)>,
    pub(crate) learnings: Additions,
    /// The files that it changed, for the log's entry.
    pub(crate) files: Vec<String>,
}

/// Work that has passed its checks.
pub(crate) struct Candidate<'a> {
    pub(crate) story: Option<&'a StoryRef>,
    /// For the commit and the log.
    pub(crate) title: &'a str,
    pub(crate) verify: &'a [String],
    pub(crate) work: Work,
    pub(crate) memory: &'a Memory,
}

pub(crate) enum Integration {
    /// It is committed and recorded, and has landed unless something is in its way.
    Verified,
    /// It does not fit any more. The attempt's end says why, and is yet to be recorded.
    SentBack,
}

/// Commits a candidate on the newest verified commit, checking it again if that has changed.
pub(crate) fn integrate(
    bench: &Bench,
    context: &Context,
    candidate: Candidate,
    end: &mut AttemptEnd,
) -> Result<Integration> {
    let Candidate { story, title, verify, mut work, memory } = candidate;
    context.enter(bench.attempt, Phase::Commit, None)?;
    let message = bench.vet_message(&super::message(context, story, title, end.attempt))?;
    bench.vacate(&work)?;

    let mut desk = open_when_plan_is_sound(context)?;
    let plan = loop {
        desk.restack(Some(bench))?;
        let Ok(plan) = desk.plan()? else {
            drop(desk);
            desk = open_when_plan_is_sound(context)?;
            continue;
        };
        if let Some(change) =
            story.zip(plan.as_ref()).and_then(|(it, file)| superseded(it, &file.plan))
        {
            (end.outcome, end.charged, end.summary) = (Outcome::Superseded, false, change);
            return Ok(Integration::SentBack);
        }
        if desk.head() == work.base {
            break plan;
        }
        match desk.recheck(bench, &work, verify, story, end)? {
            Some(checked) => (work, end.checks) = (checked.work, checked.results),
            None => return Ok(Integration::SentBack),
        }
        desk.refresh()?;
    };

    let mut changes = work.notes.clone();
    let mut story = story.cloned();
    if let Some(users) = &plan {
        let (given, agents) =
            memory.plan.as_ref().map_or((&users.text, &users.text), |(a, b)| (a, b));
        let in_hand = story.as_ref().map(|story| story.id.as_str());
        let (after, merged) = merge_plan(&context.project, (given, agents), users, in_hand);
        if let Some(reworded) = merged.in_hand.as_ref().and_then(|id| after.plan.story(id))
            && story.as_ref().is_some_and(|story| *story != crate::story_ref(reworded))
        {
            story = Some(crate::story_ref(reworded));
            context.record(Event::Reassigned {
                attempt: end.attempt,
                story: crate::story_ref(reworded),
            })?;
        }
        report_plan_edits(context, memory, merged, end)?;
        changes.push(plan_change(context, users, &after));
    }
    changes.push(desk.log_entry(story.as_ref(), title, memory, end)?);
    keep_overwritten_notes(context, &work, end.attempt)?;

    let label = Label { story, verify: verify.to_vec(), end: end.clone(), ..Label::default() };
    let commit = desk.commit(None, (work.code, &changes), &message, label)?;
    end.commit = Some(commit.to_string());
    context.record(Event::AttemptEnded(Box::new(end.clone())))?;
    desk.land()?;
    Ok(Integration::Verified)
}

/// What there is to say of verified work.
pub(crate) fn summary(evidence: Evidence, checks: &[CheckResult]) -> String {
    let passed = format!("{} passed", text::count(checks.len(), "check"));
    match evidence {
        Evidence::Proven => format!("proven: {passed}, and its tests fail without its change"),
        Evidence::Checked => format!("checked: {passed}"),
        Evidence::Unchecked | Evidence::Marked => {
            "unchecked: there are no checks to run".to_owned()
        }
    }
}

/// Keeps what an attempt that does not land has learned, and its additions to the plan.
pub(crate) fn remember(
    context: &Context,
    story: Option<&StoryRef>,
    memory: &Memory,
    end: &mut AttemptEnd,
) -> Result<()> {
    let mut desk = Desk::open(context)?;
    let mut changes = Vec::new();
    if let (Some((given, agents)), Ok(Some(users))) = (&memory.plan, desk.plan()?) {
        let (after, merged) = merge_plan(&context.project, (given, agents), &users, None);
        // Rewording the story would wipe its failures from the record.
        let is_intact = story.is_none_or(|story| superseded(story, &after.plan).is_none());
        if is_intact || context.project.plan_owner() == Owner::User {
            report_plan_edits(context, memory, merged, end)?;
            changes
                .extend((after.text != users.text).then(|| plan_change(context, &users, &after)));
        }
    }
    let has_worked = !matches!(end.outcome, Outcome::Unavailable | Outcome::Interrupted);
    if has_worked || !memory.learnings.is_empty() {
        let title = story.map_or("", |story| &story.title);
        changes.push(desk.log_entry(story, title, memory, end)?);
    }
    if changes.is_empty() {
        return Ok(());
    }
    desk.enqueue(None, None, Label::default(), &changes)?;
    desk.land()
}

/// The user's plan with those of an agent's edits that may land, and with `completed` marked done.
pub(super) fn merge_plan(
    project: &Project,
    (given, agents): (&str, &str),
    users: &PlanFile,
    completed: Option<&str>,
) -> (PlanFile, Merged) {
    let format = Format::of(&users.path);
    let mut merged =
        guard::merge(given, agents, &users.text, format, project.plan_owner(), completed);
    let file = users.with_text(std::mem::take(&mut merged.text));
    let file = match merged.in_hand.as_ref().and_then(|id| file.plan.story(id)) {
        Some(story) => file.edited(&plan::edit::mark_done(&file.text, &file.plan, story)),
        None => file,
    };
    (file, merged)
}

/// How the user has changed a story since an attempt was given it, if they have.
pub(super) fn superseded(story: &StoryRef, plan: &Plan) -> Option<String> {
    let change = match plan.story(&story.id) {
        None => "removed from the plan",
        Some(now) if now.fingerprint() != story.fingerprint => "rewritten",
        Some(now) if now.mark == Mark::Blocked => "marked as blocked",
        Some(_) => return None,
    };
    Some(format!("the story was {change} meanwhile, so this work cannot complete it"))
}

fn plan_change(context: &Context, before: &PlanFile, after: &PlanFile) -> FileChange {
    let path = context.project.plan_path.clone();
    FileChange { path, before: Some(before.bytes()), after: Some(after.bytes()) }
}

fn report_plan_edits(
    context: &Context,
    memory: &Memory,
    merged: Merged,
    end: &mut AttemptEnd,
) -> Result<()> {
    const MAX_LISTED: usize = 20;
    if let Some(damage) = merged.damage {
        context
            .warn(format!("the agent damaged its copy of the plan ({damage}); yours is whole"))?;
    }
    if !merged.added.is_empty() {
        context.tell(format!("the agent added {} to the plan", text::list(&merged.added)))?;
    }
    if let Some((given, agents)) = memory.plan.as_ref().filter(|_| !merged.proposal.is_empty()) {
        host::files::create_private_dir(&context.store.attempt_folder(end.attempt))?;
        for (path, text) in context.store.plan_copies(end.attempt).iter().zip([given, agents]) {
            host::files::write_private(path, text.as_bytes())?;
        }
    }
    end.proposal =
        merged.proposal.iter().take(MAX_LISTED).map(|it| text::one_line(it, 300)).collect();
    let unlisted = merged.proposal.len().saturating_sub(MAX_LISTED);
    end.proposal.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
    Ok(())
}

/// The user's copy of a note may be the only one there is.
fn keep_overwritten_notes(context: &Context, work: &Work, attempt: u32) -> Result<()> {
    let folder = context.store.attempt_folder(attempt).join("given");
    for note in work.notes.iter().filter(|note| note.before.is_some()) {
        host::files::create_private_dir(&folder)?;
        host::files::Inside(&folder).set(&note.path, note.before.as_deref())?;
    }
    Ok(())
}

/// Takes the desk, after waiting for the user to finish an edit that has broken the plan.
fn open_when_plan_is_sound(context: &Context) -> Result<Desk<'_>> {
    let mut is_waiting = false;
    loop {
        let desk = Desk::open(context)?;
        let Err(problem) = desk.plan()? else {
            if is_waiting {
                context.record(Event::Woke)?;
            }
            return Ok(desk);
        };
        drop(desk);
        if !std::mem::replace(&mut is_waiting, true) {
            context.record(Event::Waiting { reason: problem.cause, until: None })?;
        }
        context.cancel.wait(Duration::from_millis(250));
        context.proceed()?;
    }
}

impl Desk<'_> {
    /// Replays work on the newest verified commit and checks it there.
    ///
    /// If it does not fit, `end` is made to say so.
    pub(super) fn recheck(
        &self,
        bench: &Bench,
        work: &Work,
        verify: &[String],
        story: Option<&StoryRef>,
        end: &mut AttemptEnd,
    ) -> Result<Option<Checked>> {
        let context = self.context;
        let summary = match work.replayed(&self.objects, self.head())? {
            Err(files) => {
                end.checks.clear();
                format!("it conflicts with newer commits in {}", text::list(&files))
            }
            Ok(work) => {
                let regressions = self.regressions(story.map(|story| story.id.as_str()))?;
                let checked =
                    bench.lay_and_check(&work, &Exam { verify: verify.to_vec(), regressions })?;
                bench.vacate(&work)?;
                if checked.passed() {
                    return Ok(Some(checked));
                }
                let failure = checked.failure();
                end.checks = checked.results;
                format!("it passed alone, but together with newer commits {failure}")
            }
        };
        // The first time, it was only bad luck.
        let has_happened = context.with_state(|state| {
            let record = story.and_then(|story| state.record(&story.id, &story.fingerprint));
            let mut attempts = record.into_iter().flat_map(|it| state.current_attempts(it));
            attempts.any(|attempt| attempt.outcome() == Some(Outcome::Conflict))
        });
        (end.outcome, end.charged, end.summary) = (Outcome::Conflict, has_happened, summary);
        (end.commit, end.evidence) = (None, None);
        Ok(None)
    }

    /// The `verify` commands of the stories that [`Self::head`] holds, other than `except`.
    pub(crate) fn regressions(&self, except: Option<&str>) -> Result<Vec<crate::checklist::Check>> {
        let context = self.context;
        let Ok(Some(PlanFile { mut plan, .. })) = self.plan()? else { return Ok(Vec::new()) };
        if plan.stories.iter().all(|story| story.verify.is_empty()) {
            return Ok(Vec::new());
        }
        let status = context.status(Some(&plan));
        // A queued story that is still to be replayed has no mark here, and is not in the tree.
        for (story, status) in plan.stories.iter_mut().zip(&status.stories) {
            if (story.mark != Mark::Done && !status.mark_lost) || Some(&*story.id) == except {
                story.verify.clear();
            }
        }
        Ok(context.with_state(|state| context.checklist.regressions(&plan, &status, state)))
    }

    fn log_entry(
        &self,
        story: Option<&StoryRef>,
        title: &str,
        memory: &Memory,
        end: &AttemptEnd,
    ) -> Result<FileChange> {
        let path = self.context.progress.clone();
        let before = self.read(&path)?;
        let entry = progress::Entry {
            date: jiff::ZonedDateTime::now().strftime("%Y-%m-%d").to_string(),
            iteration: end.attempt,
            story: story.map(|story| text::one_line(&story.id, 200)),
            title: text::one_line(title, 200),
            outcome: match end.outcome {
                Outcome::Verified => format!("done, {}", end.evidence.unwrap_or_default()),
                outcome => format!("{outcome}: {}", text::one_line(&end.summary, 300)),
            },
            files: memory.files.clone(),
            checks: (end.checks.iter().filter(|check| check.story.is_none() || !check.passed))
                .map(|check| (text::one_line(&check.command, 200), check.passed))
                .collect(),
        };
        let old = before.as_deref().unwrap_or_default();
        let after = match plan::encoding::decode(old) {
            Ok((text, encoding)) => {
                encoding.encode(&progress::append(&text, &memory.learnings, &entry))
            }
            // What cannot be read can still be added to.
            Err(_) => {
                [old, b"\n", progress::append("", &memory.learnings, &entry).as_bytes()].concat()
            }
        };
        Ok(FileChange { path, before, after: Some(after) })
    }
}
