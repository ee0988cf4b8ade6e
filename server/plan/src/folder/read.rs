//! From the files of a folder to their stories.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::front_matter::FrontMatter;
use super::packed::{self, File};
use super::sections::{Purpose, Section, sections};
use super::settings::{FILE, PROJECT, task_number};
use crate::flaw::{Flaw, FlawKind};
use crate::indicator::{Indicator, IndicatorKind, State};
use crate::markdown::commands;
use crate::markdown::lines::{Kind, Line};
use crate::text::span_of;
use crate::words::Folded;
use crate::yaml::{self, Entry};
use crate::{
    Criterion, Dependency, Dialect, Plan, Shape, Span, Story, StoryRole, Tick, text, words,
};

/// The keys that say nothing about what is to be built.
const BOOKKEEPING: &str = "status assignee reporter createddate updateddate modifiedfiles ordinal";

/// Fewer are read sooner than another thread wakes.
pub const FILES_FOR_A_THREAD: usize = 250;

pub(crate) fn read(text: &str, plan: &mut Plan) {
    let lone_name = plan.dialect.settings.entry(FILE).or_default().clone();
    let read_file = |file: File| {
        let name = if file.name.is_empty() { &lone_name } else { file.name };
        if !plan.dialect.is_story_file(name) || (file.is_readable && file.text.trim().is_empty()) {
            return None;
        }
        let (dialect, mut flaws) = (&plan.dialect, Vec::new());
        let reader =
            Reader { text, dialect, flaws: &mut flaws, story: Story::default(), parent: None };
        Some((reader.read(&file, name), flaws))
    };
    let files: Vec<_> = packed::files(text).collect();
    let read: Vec<_> =
        files.into_par_iter().with_min_len(FILES_FOR_A_THREAD).map(read_file).collect();

    let mut parents = Vec::new();
    plan.stories.reserve(read.len());
    for (story, flaws) in read.into_iter().flatten() {
        plan.flaws.extend(flaws);
        match story {
            Ok((story, parent)) => {
                parents.extend(parent.map(|parent| (plan.stories.len(), parent)));
                plan.stories.push(story);
            }
            Err(flaw) => plan.flaws.push(flaw),
        }
    }
    plan.name = plan.dialect.setting(PROJECT).map(str::to_owned);
    if plan.dialect.is_backlog() {
        link_tasks(plan, &parents);
    }
    if plan.stories.is_empty() && plan.flaws.is_empty() {
        plan.flag_no_stories(0..0, "no file in the folder is a story");
    }
}

/// Points dependencies at the tasks with their numbers, and has a parent wait for its subtasks.
fn link_tasks(plan: &mut Plan, parents: &[(usize, String)]) {
    let stories = &mut plan.stories;
    let ids: HashSet<&str> = stories.iter().map(|story| story.id.as_str()).collect();
    let mut dependencies = stories.iter().flat_map(|story| &story.depends_on);
    if parents.is_empty() && dependencies.all(|it| ids.contains(&*it.id)) {
        return;
    }
    let numbered = stories.iter().enumerate().rev();
    let by_number: HashMap<String, (usize, String)> = numbered
        .filter_map(|(index, story)| Some((task_number(&story.id)?, (index, story.id.clone()))))
        .collect();
    let completed: HashSet<&str> = plan.dialect.completed().collect();
    for story in stories.iter_mut() {
        story.depends_on.retain_mut(|dependency| {
            let Some(number) = task_number(&dependency.id) else { return true };
            let Some((_, id)) = by_number.get(&number) else {
                return !completed.contains(&*number);
            };
            dependency.id.clone_from(id);
            true
        });
    }
    for (child, parent) in parents {
        let Some((parent, parents_id)) = task_number(parent).and_then(|it| by_number.get(&it))
        else {
            continue;
        };
        let (id, waits_for) = (stories[*child].id.clone(), &stories[*child].depends_on);
        if parent == child || waits_for.iter().any(|it| it.id == *parents_id) {
            continue;
        }
        stories[*child].section = Some(stories[*parent].title.clone());
        let parent = &mut stories[*parent];
        parent.role = StoryRole::Checkpoint;
        if parent.depends_on.iter().all(|it| it.id != id) {
            parent.depends_on.push(Dependency::implied(id));
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    dialect: &'a Dialect,
    flaws: &'a mut Vec<Flaw>,
    story: Story,
    parent: Option<String>,
}

impl Reader<'_> {
    /// Gives the story, and the id of its parent as it is written.
    fn read(mut self, file: &File, name: &str) -> Result<(Story, Option<String>), Flaw> {
        let start = file.span.start + text::start(file.text);
        let head = start..text::end_of_line(&self.text[..file.span.end], start);
        let refuse = |message: &str| Flaw {
            span: head.clone(),
            kind: FlawKind::Syntax { message: message.to_owned(), fix: None },
        };
        if !file.is_readable {
            return Err(Flaw {
                span: start..start,
                ..refuse("this is a link, or is not UTF-8; save the story as a plain file")
            });
        }
        self.story.span = start..file.span.end;
        (self.story.head, self.story.title_span) = (head.clone(), start..start);
        self.story.shape = Shape::Heading;

        let mut body = self.story.span.clone();
        if let Some(front) = FrontMatter::of(self.text, file).transpose()? {
            let decides_work = |key: &str| matches!(key, "id" | "status");
            self.flaws.extend(yaml::duplicate_keys(self.text, &front.root, decides_work));
            front.root.entries().iter().for_each(|entry| self.read_entry(entry));
            body.start = front.end;
        } else if self.text[head.clone()].trim_end() == "---" {
            return Err(refuse("the front matter has no `---` at its end"));
        }
        if self.story.id_span.is_none() && self.dialect.is_backlog() {
            return Err(refuse("a task needs front matter with an `id`"));
        }
        sections(self.text, body).iter().for_each(|section| self.read_section(section));

        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if self.story.id_span.is_none() {
            let id = id_in(stem);
            self.story.id = id.to_owned();
            let in_header = file.name.get(..id.len()).map(|id| span_of(self.text, id));
            self.story.id_span = in_header.or(Some(start..start));
        }
        if self.story.title.is_empty() {
            self.story.title = stem.to_owned();
        }
        self.story.description = self.story.description.trim().to_owned();
        Ok((self.story, self.parent))
    }

    fn read_entry(&mut self, entry: &Entry) {
        let (story, value) = (&mut self.story, &entry.value);
        let items = || value.as_list().iter().filter_map(|it| Some((it.text()?, it.inner_span())));
        match (Folded::new(entry.key()).as_str(), value.text()) {
            ("id", Some(id)) => (story.id, story.id_span) = (id.into(), Some(value.inner_span())),
            ("title", Some(title)) => {
                (story.title, story.title_span) = (title.into(), value.inner_span());
            }
            ("status", _) => self.read_status_entry(entry),
            ("priority", Some(priority)) => {
                story.priority = words::priority(priority);
                story.priority_span = Some(value.inner_span());
            }
            ("ordinal", Some(ordinal)) => story.ordinal = ordinal.parse().ok(),
            ("dependencies" | "dependson", _) => {
                let dependency =
                    |(id, span): (&str, Span)| Dependency { id: id.into(), span, tentative: false };
                story.depends_on.extend(items().map(dependency));
            }
            ("verify", _) => story.verify.extend(items().map(|(command, _)| command.to_owned())),
            ("agent", Some(agent)) => story.agent = Some(agent.into()),
            ("model", Some(model)) => story.model = Some(model.into()),
            ("milestone", Some(milestone)) => story.section = Some(milestone.into()),
            ("parenttaskid", Some(parent)) => self.parent = Some(parent.into()),
            _ => {}
        }
    }

    fn read_status_entry(&mut self, entry: &Entry) {
        let value = &entry.value;
        if !matches!(value.kind, yaml::Kind::Null | yaml::Kind::Scalar(_)) || value.is_shared {
            let message = "`status` must be a word or two".to_owned();
            let kind = FlawKind::Syntax { message, fix: None };
            return self.flaws.push(Flaw { span: value.span.clone(), kind });
        }
        let span = entry.span();
        let lines = span.start..text::start_of_next_line(self.text, span.end);
        self.story.indicators.clear();
        self.add_status(value.text().unwrap_or_default(), value.span.clone(), lines);
    }

    fn add_status(&mut self, word: &str, span: Span, whole: Span) {
        let says = self.dialect.state_of(word);
        if says.is_none() && !word.is_empty() {
            let kind = FlawKind::UnknownStatus { word: word.to_owned() };
            self.flaws.push(Flaw { span: span.clone(), kind });
        }
        let says = says.unwrap_or_default();
        self.story.indicators.push(Indicator { kind: IndicatorKind::Status, says, span, whole });
    }

    fn read_section(&mut self, section: &Section) {
        let prose = section.lines.iter().filter(|line| line.kind != Kind::Code);
        for line in prose.filter(|line| text::is_conflict_marker(line.raw)) {
            let span = span_of(self.text, line.raw);
            self.flaws.push(Flaw { span, kind: FlawKind::ConflictMarker });
        }
        let purpose = section.purpose();
        if purpose == Purpose::Notes {
            let content = section.content();
            if !content.is_empty() {
                text::push_line(&mut self.story.notes, &format!("{}:\n{content}", section.heading));
            }
            return;
        }
        let mut prose = String::new();
        // The indentation of the criterion that the line before belongs to.
        let mut continued = None;
        for line in &section.lines {
            let is_listed = line.kind == Kind::Item && purpose == Purpose::Criteria;
            if self.read_label(line, section.heading.is_empty()) {
                continued = None;
            } else if line.is_box_item() || is_listed {
                self.add_criterion(line);
                continued = Some(line.indent);
            } else if let Some(last) = self.story.criteria.last_mut()
                && line.kind == Kind::Text
                && continued.is_some_and(|indent| line.indent > indent)
            {
                last.text.extend([" ", line.content]);
                last.span.end = span_of(self.text, line.content).end;
            } else {
                prose.extend([line.raw, "\n"]);
                continued = None;
            }
        }
        let (description, prose) = (&mut self.story.description, prose.trim());
        match section.heading {
            _ if prose.is_empty() => {}
            "" | "Description" => description.extend([prose, "\n\n"]),
            heading => description.extend([heading, ":\n", prose, "\n\n"]),
        }
    }

    /// Reads a title, or a line such as `Verify: npm test`. Says whether it was one.
    fn read_label(&mut self, line: &Line, is_at_top: bool) -> bool {
        if line.kind == Kind::Heading(1) && is_at_top && self.story.title.is_empty() {
            self.story.title = line.content.to_owned();
            self.story.title_span = span_of(self.text, line.content);
            return true;
        }
        let labelled = line.content.split_once(':');
        let (Some((label, value)), Kind::Text | Kind::Item, None) =
            (labelled, line.kind, line.checkbox)
        else {
            return false;
        };
        let value = value.trim_start_matches('*').trim();
        let is_field = is_at_top && !self.dialect.is_backlog();
        match Folded::new(label.trim_matches('*')).as_str() {
            "verify" => {
                let Some(commands) = commands::in_line(value) else { return false };
                self.story.verify.extend(commands.into_iter().map(str::to_owned));
            }
            "status" if is_field && self.story.indicators.is_empty() => {
                self.add_status(value, span_of(self.text, value), span_of(self.text, line.raw));
            }
            "dependson" if is_field => {
                for id in value.split(',').map(str::trim).filter(|id| !id.is_empty()) {
                    let span = span_of(self.text, id);
                    self.story.depends_on.push(Dependency { id: id.into(), span, tentative: true });
                }
            }
            _ => return false,
        }
        true
    }

    fn add_criterion(&mut self, line: &Line) {
        let words = without_number(line.content);
        let tick = line.checkbox.map(|(inside, state)| Tick {
            done: state == State::Done,
            span: span_of(self.text, inside),
        });
        let span = span_of(self.text, words);
        self.story.criteria.push(Criterion { text: words.to_owned(), span, tick });
    }
}

/// Backlog.md numbers criteria as `#1`, and afresh whenever one is removed.
pub(crate) fn without_number(criterion: &str) -> &str {
    let numbered = criterion.strip_prefix('#').and_then(|rest| rest.split_once(' '));
    match numbered {
        Some((number, words)) if number.parse::<u32>().is_ok() => words.trim_start(),
        _ => criterion,
    }
}

/// `012` of `012-cart` and `US-3` of `US-3 Cart`. A name that starts with no such id is one itself.
fn id_in(stem: &str) -> &str {
    let after_letters = stem.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let number = after_letters.strip_prefix('-').unwrap_or(after_letters);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let next = rest.trim_start_matches(['-', '_', ' ']);
    // A date, or a number in parts, would be the same for many files.
    if rest.len() == number.len() || next.len() == rest.len() || next.starts_with(char::is_numeric)
    {
        return stem;
    }
    &stem[..stem.len() - rest.len()]
}

/// Whether a key of the front matter says nothing about what is to be built.
pub(crate) fn is_bookkeeping(key: &str) -> bool {
    words::is_listed(BOOKKEEPING, Folded::new(key).as_str())
}
