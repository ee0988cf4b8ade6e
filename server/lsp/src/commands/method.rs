//! Setting up, planning, and tuning the prompt.

use engine::actions::{self, Draft, InitOptions, PlanOptions, PlannerOptions, Style};
use engine::{Error, Project, text};

use super::target::{Place, require_saved};
use super::{Outcome, Refusal, Work, brief, jobs, require_words};
use crate::ext::Arguments;
use crate::session::Session;

pub(super) fn init(Place { folder, .. }: Place, arguments: Arguments) -> Result<Work, Refusal> {
    let style = (arguments.style.as_deref().map(str::parse::<Style>).transpose())
        .map_err(|error| Error::new(error.to_string(), "give `prd` or `specs`"))?;
    let options =
        InitOptions { style, agent: arguments.agent, model: arguments.model, checks: None };
    Ok(brief(move || {
        let done = actions::init(&folder, &options)?;
        let created = match done.created[..] {
            [] => "everything is set up already".to_owned(),
            _ => format!("created {}", text::list(&done.created)),
        };
        let outcome = Outcome::info(format!("{created}. Next: {}", done.next_steps.join("; ")));
        Ok(match Project::find(&folder, None) {
            Ok(project) => outcome.opening(project.plan_file()),
            Err(_) => outcome,
        })
    }))
}

pub(super) fn plan(
    Place { folder, project }: Place,
    arguments: Arguments,
    session: &mut Session,
) -> Result<Work, Refusal> {
    let project = project.filter(|project| !project.is_bare() && project.is_plainly_a_plan());
    project.iter().try_for_each(|project| require_saved(session, project))?;
    let options = PlanOptions {
        planner: planner(&arguments),
        from: arguments.from,
        regenerate: arguments.regenerate,
    };
    Ok(jobs::start_narrated(session, Some("Planning".to_owned()), move |cancel, narrator| {
        let named = project.map(|project| project.plan_file());
        save(&actions::plan(&folder, named.as_deref(), &options, cancel, narrator)?)
    }))
}

pub(super) fn split(
    (project, id): (Project, String),
    named: &Arguments,
    session: &mut Session,
) -> Work {
    let options = planner(named);
    jobs::start_narrated(session, Some(format!("Splitting {id}")), move |cancel, narrator| {
        save(&actions::split(&project, &id, &options, cancel, narrator)?)
    })
}

pub(super) fn sign(Place { folder, project }: Place, arguments: Arguments) -> engine::Result<Work> {
    let instruction = require_words(arguments.text, "sign")?;
    Ok(brief(move || {
        let project = project.map_or_else(|| actions::project_to_sign(&folder, None), Ok)?;
        project.require_settings()?;
        let signed = actions::sign(&project, &instruction)?;
        Ok(Outcome::info(match signed.is_new {
            true => format!("added to {}; every agent from now on is told", signed.path),
            false => format!("{} has that sign already", signed.path),
        }))
    }))
}

pub(super) fn archive(project: Project) -> Work {
    brief(move || {
        let actions::Archived { folder, moved } = actions::archive(&project, false)?;
        Ok(Outcome::info(format!("moved {} to {folder}/", moved.join(" and "))))
    })
}

pub(super) fn convert(project: Project) -> Work {
    brief(move || {
        let actions::Conversion { path, lost } = actions::convert(&project)?;
        let name = path.file_name().unwrap_or_default().display();
        let wrote =
            format!("wrote {name}; remove {} once you are happy with it", project.plan_path);
        let outcome = match lost[..] {
            [] => Outcome::info(wrote),
            _ => Outcome::warning(format!("{wrote}. It does not hold: {}", lost.join("; "))),
        };
        Ok(outcome.opening(path))
    })
}

fn planner(Arguments { agent, model, .. }: &Arguments) -> PlannerOptions {
    PlannerOptions { agent: *agent, model: model.clone(), ..PlannerOptions::default() }
}

fn save(draft: &Draft) -> engine::Result<Outcome> {
    let path = &draft.project.plan_path;
    if draft.patch.is_empty() {
        return Ok(Outcome::info(format!("{path} needs no change")));
    }
    let archived = draft.save()?.map(|copy| format!("; the old plan is in {copy}"));
    let changes = (draft.replaces && !draft.changes.is_empty())
        .then(|| format!(": {}", text::list(&draft.changes)));
    let words = [Some(format!("wrote {path}")), changes, archived].into_iter().flatten();
    Ok(Outcome::info(words.collect::<String>()).opening(draft.project.plan_file()))
}
