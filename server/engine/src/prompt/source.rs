//! Finding the user's own prompts.

use crate::project::Project;

/// The path of the prompt that stands in for the built-in one.
pub(crate) fn building(project: &Project) -> Option<String> {
    if project.is_bare() {
        return Some(project.plan_path.clone());
    }
    // At the root, that name is Claude Code's project memory rather than a prompt.
    let is_in_subfolder = project.plan_path.contains('/') && project.plan_path.ends_with(".json");
    let claude = is_in_subfolder.then(|| project.beside_plan("CLAUDE.md"));
    let claude = claude.filter(|path| project.root.join(path).is_file());
    let names = ["PROMPT_build.md", "PROMPT.md", "prompt.md"];
    let named =
        project.settings.prompt.as_ref().map(|path| path.trim_start_matches("./").to_owned());
    named.or_else(|| beside_plan(project, &names)).or(claude).or_else(|| at_root(project, &names))
}

/// The path of the user's prompt for planning.
pub(crate) fn planning(project: &Project) -> Option<String> {
    beside_plan(project, &["PROMPT_plan.md"]).or_else(|| at_root(project, &["PROMPT_plan.md"]))
}

fn beside_plan(project: &Project, names: &[&str]) -> Option<String> {
    first_existing(project, names.iter().map(|name| project.beside_plan(name)))
}

fn at_root(project: &Project, names: &[&str]) -> Option<String> {
    first_existing(project, names.iter().map(|name| (*name).to_owned()))
}

fn first_existing(project: &Project, mut paths: impl Iterator<Item = String>) -> Option<String> {
    paths.find(|path| crate::loop_files::is_listed(&project.root, path))
}
