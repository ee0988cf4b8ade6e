//! Looking for plans on disk.

use std::fs;
use std::path::{Path, PathBuf};

use plan::discovery::{Rank, Standing, may_hold_plans, rank};

use crate::error::{Error, Result};
use crate::plan_file::PlanFile;
use crate::text;

/// The prompts that a loop without a plan repeats, best first.
pub(crate) const BARE_PROMPTS: &[&str] = &["PROMPT.md", "prompt.md", "PROMPT_build.md"];

/// The plans in and below `folder` that might be meant, best first.
///
/// Archives and templates are never among them, and documents that merely could be plans only
/// when there is nothing better.
pub fn plans_in(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    walk(folder, "", &mut found, &mut Vec::new());
    found.retain(|(rank, _)| rank.standing != Standing::Shelved);
    found.sort();

    let has_stories =
        |path: &str| PlanFile::read(&folder.join(path)).is_ok_and(|file| file.plan.has_marks());
    let (live, weak): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|(rank, _)| rank.standing == Standing::Live);
    let chosen = if live.is_empty() {
        weak.into_iter().filter(|(_, path)| has_stories(path)).collect()
    } else {
        live
    };
    chosen.into_iter().map(|(_, path)| folder.join(path)).collect()
}

/// The folders that [`plans_in`] looks into, for whoever wants to notice a new plan.
pub fn plan_folders(folder: &Path) -> Vec<PathBuf> {
    let mut entered = Vec::new();
    walk(folder, "", &mut Vec::new(), &mut entered);
    entered
}

fn walk(root: &Path, folder: &str, found: &mut Vec<(Rank, String)>, entered: &mut Vec<PathBuf>) {
    entered.push(root.join(folder).components().collect());
    for entry in fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
        let Ok(name) = entry.file_name().into_string() else { continue };
        let path = if folder.is_empty() { name } else { format!("{folder}/{name}") };
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(rank(&path).filter(|_| entry.path().is_file()).map(|rank| (rank, path)));
        } else if may_hold_plans(&path) && !entry.path().join(".git").exists() {
            walk(root, &path, found, entered);
        }
    }
}

/// The one plan that a command given in `folder` means, or the prompt of a loop without a plan.
pub(crate) fn the_plan(root: &Path, folder: &Path) -> Result<PathBuf> {
    let nearby = plans_in(folder);
    let mut plans = if nearby.is_empty() && folder != root { plans_in(root) } else { nearby };
    if plans.len() > 1 {
        let names: Vec<_> = (plans.iter())
            .map(|plan| plan.strip_prefix(folder).unwrap_or(plan).display().to_string())
            .collect();
        return Err(Error::new(
            format!("there are several plans here: {}", text::list(&names)),
            format!(
                "choose one with `--plan {}`, or set `plan` in ralph-loop.toml",
                text::shell_word(&names[0])
            ),
        ));
    }
    let prompt = || BARE_PROMPTS.iter().map(|name| root.join(name)).find(|path| path.is_file());
    // Beside a prompt for planning, the one for building is meant for the plan that is to come.
    let awaits_plan = root.join("PROMPT_plan.md").is_file();
    let prompt = || prompt().filter(|it| !(awaits_plan && it.ends_with("PROMPT_build.md")));
    plans.pop().or_else(prompt).ok_or_else(|| {
        let start = if awaits_plan {
            "run `ralph-loop plan` to write one"
        } else if root.join(crate::settings::FILE_NAME).is_file() {
            "run `ralph-loop plan --from \"an idea\"` or `ralph-loop init` to start one"
        } else {
            "run `ralph-loop init` to start one"
        };
        Error::new(
            format!("there is no plan in {}", root.display()),
            format!("{start}, or name yours with `--plan PATH`"),
        )
    })
}
