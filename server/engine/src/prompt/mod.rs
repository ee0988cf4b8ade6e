//! What an agent is told. However long the plan and the log grow, it stays short.

mod history;
pub(crate) mod planning;
pub(crate) mod source;

use std::fmt::Write;
use std::path::PathBuf;

use plan::guard::Owner;
use plan::{Format, Plan, Story};

pub(crate) use history::History;

use crate::bench::{Handout, lenient_text, readable_folders};
use crate::context::Context;
use crate::loop_files::{NOTES, SIGNS};
use crate::project::Project;
use crate::text;

const MEMORY_BYTES: usize = 6000;
const MAX_CHOICES: usize = 30;

/// What an attempt is to do.
#[derive(Debug, Clone)]
pub(crate) enum Task {
    Story(Box<Story>),
    /// Any one of these, as the agent sees fit. The first is the loop's own pick.
    Choice(Vec<Story>),
    /// Whatever the user's prompt says.
    Prompt,
}

impl Task {
    pub(crate) fn story(&self) -> Option<&Story> {
        match self {
            Self::Story(story) => Some(story),
            Self::Choice(stories) => stories.first(),
            Self::Prompt => None,
        }
    }
}

pub(crate) struct Briefing<'a> {
    pub(crate) context: &'a Context,
    pub(crate) task: &'a Task,
    pub(crate) plan: Option<&'a Plan>,
    pub(crate) handout: &'a Handout,
    pub(crate) checks: &'a [String],
    pub(crate) history: &'a History,
    /// The subjects of the last few commits, newest first.
    pub(crate) commits: &'a [String],
}

impl Briefing<'_> {
    pub(crate) fn render(&self) -> String {
        let project = &self.context.project;
        let own = source::building(project).map(|path| own_prompt(project, self.handout, &path));
        joined(&[
            own.clone().unwrap_or_else(|| self.opening()),
            own.as_ref().map(|_| self.frame()).unwrap_or_default(),
            self.assignment(),
            self.checks(),
            self.history.render(),
            self.memory(),
            own.as_ref().map_or_else(|| self.rules(), |_| String::new()),
            self.signs(),
            self.ending(),
        ])
    }

    fn opening(&self) -> String {
        let project =
            self.plan.and_then(|plan| plan.description.as_deref().or(plan.name.as_deref()));
        let project = project.map(|it| format!(" The project: {}", text::one_line(it, 600)));
        format!(
            "You are one of a series of agents who work through the plan in `{}`, one story each. \
             Nobody is watching, and you remember nothing: what is known is in the files and in git.{}",
            self.context.project.plan_path,
            project.unwrap_or_default()
        )
    }

    fn frame(&self) -> String {
        let story = match self.task {
            Task::Story(_) => " It has also picked the story.",
            Task::Choice(_) | Task::Prompt => "",
        };
        format!(
            "---\n\n# From ralph-loop\n\nWhere this differs from the text above, this holds. ralph-loop owns \
             branches and commits: do not switch branches, commit, tag or push. It runs the checks on the \
             files that you leave here, and commits them if they pass.{story}"
        )
    }

    fn assignment(&self) -> String {
        let plan = &self.context.project.plan_path;
        let mut text = String::new();
        match self.task {
            Task::Prompt => {}
            Task::Story(story) => {
                text = format!("## Your story, from `{plan}`\n\n{}", describe(story))
            }
            Task::Choice(stories) => {
                text = format!(
                    "## Your story\n\nChoose the most important of these open stories in `{plan}`:\n\n"
                );
                for story in stories.iter().take(MAX_CHOICES) {
                    let _ = writeln!(text, "- {}: {}", story.id, text::one_line(&story.title, 160));
                }
                if stories.len() > MAX_CHOICES {
                    text.push_str("- or any other open one whose dependencies are done\n");
                }
            }
        }
        text + &readable(&self.context.project)
    }

    fn checks(&self) -> String {
        let own = match self.task {
            Task::Story(story) => story.verify.as_slice(),
            Task::Choice(_) | Task::Prompt => &[],
        };
        let commands = self.checks.iter().chain(own.iter().filter(|it| !self.checks.contains(it)));
        let commands: String = commands.map(|command| format!("- `{command}`\n")).collect();
        let protected = &self.context.settings().protect;
        let mut text = match commands.is_empty() {
            true => "## Checks\n\nThe project has no checks yet. Tests that you add will be run.\n"
                .to_owned(),
            false => format!(
                "## Checks\n\nYour work is kept only if these pass, so run them. Do not weaken them, \
                 and do not delete or skip tests.\n\n{commands}"
            ),
        };
        if !protected.is_empty() {
            let _ = write!(text, "\nDo not change {}.", protected.join(", "));
        }
        text
    }

    fn memory(&self) -> String {
        let path = &self.context.progress;
        let digest = plan::progress::digest(&self.handout.text(path), MEMORY_BYTES);
        let mut text =
            format!("## What is known\n\nEarlier agents left their learnings in `{path}`.");
        if !digest.trim().is_empty() {
            let _ =
                write!(text, " Its patterns and latest entries:\n\n{}", text::fenced("", &digest));
        }
        let commits: String = self.commits.iter().map(|subject| format!("- {subject}\n")).collect();
        let _ = write!(text, "\n\nThe last commits:\n\n{commits}");
        text
    }

    fn rules(&self) -> String {
        let project = &self.context.project;
        let notes = NOTES.iter().find(|name| self.handout.get(name).is_some()).unwrap_or(&NOTES[0]);
        let plan = match project.plan_owner() {
            Owner::User => {
                "If you find other work to do, add it to the plan as an open story. Change no other story."
            }
            Owner::Agent => {
                "Keep the plan current: add what you discover, and prune what is stale."
            }
        };
        format!(
            "## How to work\n\n\
             - Do one story, and do it whole: no placeholders and no stubs.\n\
             - Search the code before you assume that something is missing.\n\
             - Test what you build, and say in each test why it exists.\n\
             - If you have subagents, use many to read and search, but only one to build and test.\n\
             - Append what you learned to `{}`. Keep `{notes}` current on how to build and test.\n\
             - {plan}\n\
             - Leave branches and commits to the tool that started you.",
            self.context.progress
        )
    }

    fn signs(&self) -> String {
        let signs = self.handout.text(&self.context.project.beside_plan(SIGNS));
        let signs = signs.trim().trim_start_matches("# Signs").trim();
        if signs.is_empty() { String::new() } else { format!("## Signs\n\n{signs}") }
    }

    /// The tags stand inside sentences, so that an agent that echoes its prompt claims nothing.
    fn ending(&self) -> String {
        let project = &self.context.project;
        let mark = match Format::of(&project.plan_file()) {
            Format::Json => "mark it done in the plan, the way its other stories are marked",
            Format::Markdown => "tick it in the plan",
        };
        let done = match self.task {
            Task::Story(_) => format!(
                "When the story is done and the checks pass, {mark}, or end your final message with \
                 `<promise>COMPLETE</promise>` alone on the last line."
            ),
            Task::Choice(_) => format!("When your story is done and the checks pass, {mark}. Mark only that one."),
            Task::Prompt => "Do one piece of the work. Only when nothing at all is left, end your final message with \
                 `<promise>COMPLETE</promise>` alone on the last line. Otherwise you may say there how much is \
                 left, as in `3 TASKS REMAINING`."
                .to_owned(),
        };
        format!(
            "## When you finish\n\n{done} If you cannot go on without a person, make the last line \
             `<promise>BLOCKED: your reason or question</promise>` instead."
        )
    }
}

fn joined(sections: &[String]) -> String {
    let sections = sections.iter().map(|section| section.trim()).filter(|it| !it.is_empty());
    sections.collect::<Vec<_>>().join("\n\n") + "\n"
}

/// The text of one of the user's prompts. One that is a link is not handed out, but counts too.
fn own_prompt(project: &Project, handout: &Handout, path: &str) -> String {
    let linked = || std::fs::read(project.root.join(path)).unwrap_or_default();
    handout.get(path).map_or_else(|| lenient_text(&linked()), lenient_text)
}

fn readable(project: &Project) -> String {
    let line =
        |folder: &PathBuf| format!("\nYou may read, but not change, `{}`.", folder.display());
    readable_folders(project).iter().map(line).collect()
}

/// A story in Markdown, with its criteria numbered.
pub(crate) fn describe(story: &Story) -> String {
    let mut text = format!("**{}: {}**\n", story.id, story.title);
    if !story.description.trim().is_empty() && story.description != story.title {
        let _ = write!(text, "\n{}\n", story.description.trim());
    }
    if !story.criteria.is_empty() {
        text.push_str("\nAcceptance criteria:\n");
        for (index, criterion) in story.criteria.iter().enumerate() {
            let _ = writeln!(text, "{}. {}", index + 1, criterion.text);
        }
    }
    if !story.notes.trim().is_empty() {
        let _ = write!(text, "\nNotes: {}\n", text::tail(story.notes.trim(), 4000));
    }
    text
}
