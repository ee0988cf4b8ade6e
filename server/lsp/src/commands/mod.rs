//! `workspace/executeCommand`: each command is a function of the engine.
//!
//! The session first settles what is meant and whether it may be done. Brief work is then done
//! before the answer, so that its refusal is the answer. Long work becomes a [`Job`].

mod jobs;
mod marks;
mod outcome;
mod pages;
mod review;
mod target;

use engine::{Error, Project, RunOptions, Start, actions};
use lsp_types::{ProgressToken, Url};

pub(crate) use jobs::Job;
pub(crate) use outcome::{Outcome, conclude};
pub(crate) use pages::Pages;
pub(crate) use target::story;

use crate::ext::{Arguments, Command};
use crate::session::Session;

/// Why a command is not carried out.
#[derive(Debug)]
pub(crate) enum Refusal {
    Engine(Error),
    /// Saving this document would lift it.
    Unsaved(Error, Box<Url>),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

/// What is left to do, on another thread, before a command is answered.
pub(crate) type Work = Option<Box<dyn FnOnce() -> engine::Result<Outcome> + Send>>;

fn brief(work: impl FnOnce() -> engine::Result<Outcome> + Send + 'static) -> Work {
    Some(Box::new(work))
}

pub(crate) fn prepare(
    session: &mut Session,
    command: Command,
    arguments: Arguments,
) -> Result<Work, Refusal> {
    tracing::info!(command = command.name(), ?arguments, "executing");
    // A client that saves and retries is quicker than the news of its save.
    session.look_again();
    session.catch_up();
    let project = session.choose(arguments.plan.as_ref())?.project().clone();
    let path = project.plan_file();
    if uses_saved_plan(command) {
        project.require_settings()?;
        require_saved(session, &project)?;
    }
    let plan = &session.plans[&path];
    let story = || story(plan, command, arguments.story.as_deref());

    Ok(match command {
        Command::Start | Command::Step => {
            let options = RunOptions {
                step: command == Command::Step,
                story: arguments.story,
                jobs: arguments.jobs,
                agent: arguments.agent,
                model: arguments.model,
                ..RunOptions::default()
            };
            brief(move || start(&project, &options))
        }
        Command::Pause => brief(move || actions::pause(&project).map(told)),
        Command::Wake => brief(move || actions::wake(&project).map(told)),
        Command::Stop => stop(session, project),
        Command::MarkDone | Command::Reopen => marks::set(session, project, command, &arguments)?,
        Command::Edited => marks::note(project, arguments)?,
        Command::CheckThenDone => {
            let id = story()?;
            review::check_then_done(session, project, id)
        }
        Command::Verify => review::verify(session, project, arguments.story),
        Command::Accept => {
            let id = story()?;
            review::accept(session, project, id)?
        }
        Command::Reject => {
            let id = story()?;
            review::reject(project, id, arguments.reason.unwrap_or_default(), arguments.keep)
        }
        Command::Steer => review::steer(session, project, arguments)?,
        Command::Land => review::land(session, project),
        Command::ApplyProposal => {
            let id = story()?;
            review::apply_proposal(project, id)
        }
        Command::Convert => brief(move || convert(&project)),
        Command::Show => {
            let id = story()?;
            brief(move || pages::story(&project, &id, arguments.attempt))
        }
        Command::Log => {
            let page = pages::log(plan);
            brief(move || Ok(page))
        }
        Command::Split
        | Command::Sign
        | Command::Archive
        | Command::Plan
        | Command::Init
        | Command::Report => {
            let cause = format!("this version cannot do {}", command.name());
            return Err(Error::new(cause, "update ralph-loop").into());
        }
    })
}

/// The user has cancelled a progress bar.
pub(crate) fn cancel(session: &mut Session, token: &ProgressToken) {
    session.jobs.iter().for_each(|job| job.cancel_if_shown_as(token));
    let mut plans = session.plans.values();
    if let Some(plan) = plans.find(|it| it.progress.as_ref().is_some_and(|it| it.token == *token)) {
        let project = plan.project().clone();
        stop(session, project);
    }
}

/// Whether the command would act on, or write over, a plan other than the one on screen.
fn uses_saved_plan(command: Command) -> bool {
    use Command::*;
    match command {
        Start | Step | CheckThenDone | Verify | Reject | Land | ApplyProposal | Split | Archive
        | Plan | Convert => true,
        // These two decide for themselves, since they touch the plan only sometimes.
        Accept | Steer => false,
        Pause | Stop | Wake | MarkDone | Reopen | Edited | Sign | Init | Show | Report | Log => {
            false
        }
    }
}

fn require_saved(session: &Session, project: &Project) -> Result<(), Refusal> {
    let path = project.plan_file();
    match session.document_at(&path).filter(|it| it.is_unsaved(&session.plans[&path].saved)) {
        Some(document) => {
            let cause = format!("{} has unsaved changes", project.plan_path);
            let error = Error::new(cause, "save it, then try again");
            Err(Refusal::Unsaved(error, Box::new(document.uri.clone())))
        }
        None => Ok(()),
    }
}

fn start(project: &Project, options: &RunOptions) -> engine::Result<Outcome> {
    match engine::start(project, options)? {
        Start::Started => Ok(Outcome::default()),
        Start::NothingToDo(message) => Ok(Outcome::info(format!("nothing to do: {message}"))),
        Start::AlreadyRunning if options.step => Err(Error::new(
            format!("a run of {} is going already", project.plan_path),
            "wait for it, or stop it",
        )),
        Start::AlreadyRunning => Ok(Outcome::info("a run is going already")),
    }
}

/// The run's own progress bar shows it ending.
fn stop(session: &mut Session, project: Project) -> Work {
    jobs::start(session, None, move |_| actions::stop(&project).map(told))
}

fn told(was_running: bool) -> Outcome {
    if was_running { Outcome::default() } else { Outcome::info("no run is going") }
}

fn convert(project: &Project) -> engine::Result<Outcome> {
    let actions::Conversion { path, lost } = actions::convert(project)?;
    let name = path.file_name().unwrap_or_default().display();
    let wrote = format!("wrote {name}; remove {} once you are happy with it", project.plan_path);
    let outcome = match lost[..] {
        [] => Outcome::info(wrote),
        _ => Outcome::warning(format!("{wrote}. It does not hold: {}", lost.join("; "))),
    };
    Ok(outcome.opening(path))
}
