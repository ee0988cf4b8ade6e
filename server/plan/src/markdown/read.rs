//! Decides which headings and items of a Markdown file are its stories.

use std::collections::HashSet;
use std::ops::Range;

use super::body::{self, Field};
use super::lines::{self, Kind, Line, Unclosed};
use super::sections::{self, Topic};
use super::title::{self, IdKind};
use crate::flaw::FlawKind;
use crate::sign::{Sign, SignKind, State};
use crate::text::{self, span_of};
use crate::{Edit, Fix, Plan, Shape, Story, words};

/// The lines of one story, by index.
struct Block<'a> {
    lines: Range<usize>,
    shape: Shape,
    section: Section<'a>,
}

#[derive(Clone, Copy, Default)]
struct Section<'a> {
    level: usize,
    title: Option<&'a str>,
    topic: Topic,
}

/// What counts as a story. Each reading is tried only if those before it find no work.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    BoxesAndStoryHeadings,
    NumberedHeadings,
    Bullets,
}

pub(crate) fn read(source: &str, plan: &mut Plan) {
    let (lines, unclosed) = lines::scan(source);
    flag_conflicts(source, &lines, plan);
    if let Some(unclosed) = unclosed {
        flag_unclosed(source, &lines, unclosed, plan);
    }
    let blocks = best_reading(source, &lines);
    read_header(source, &lines, &blocks, plan);
    plan.stories =
        blocks.iter().map(|block| story(source, &lines[block.lines.clone()], block)).collect();
    if plan.stories.is_empty() {
        flag_no_stories(source, &lines, plan);
    }
}

fn flag_no_stories(source: &str, lines: &[Line], plan: &mut Plan) {
    if let Some(row) = lines.iter().find(|line| line.kind == Kind::TableRow) {
        let cause = "rows of a table are not read; write each as `- [ ] title`";
        let fix = Some(Fix::suggested(
            "Turn the rows into checkboxes",
            super::table::to_checkboxes(source, lines),
        ));
        plan.flag(span_of(source, row.raw), FlawKind::NoStories { cause, fix });
    } else if lines.iter().all(|line| line.kind == Kind::Blank) {
        plan.flag_no_stories(0..0, "the file is empty");
    } else {
        let cause =
            "it has no checkboxes, story headings or list of tasks; write each as `- [ ] title`";
        plan.flag_no_stories(text::first_line(source), cause);
    }
}

/// A checklist or a status line on the side must not hide a plan that is written another way.
fn best_reading<'a>(source: &str, lines: &[Line<'a>]) -> Vec<Block<'a>> {
    let read = |reading| plausible(source, lines, blocks(source, lines, reading), reading);
    let is_required = |block: &Block| block.section.topic.state() != State::Deferred;
    let is_unmistakable = |block: &Block| {
        let lines = &lines[block.lines.clone()];
        lines.iter().any(|line| line.checkbox.is_some())
            || id_kind(source, &lines[0]) != Some(IdKind::Number)
    };
    let first = read(Reading::BoxesAndStoryHeadings);
    if first.iter().any(|block| is_required(block) && is_unmistakable(block)) {
        return first;
    }
    let mut others = [Reading::NumberedHeadings, Reading::Bullets].into_iter().map(read);
    others.find(|blocks| blocks.iter().any(is_required)).unwrap_or(first)
}

fn flag_conflicts(source: &str, lines: &[Line], plan: &mut Plan) {
    let markers =
        lines.iter().filter(|line| line.kind != Kind::Code && text::is_conflict_marker(line.raw));
    for marker in markers {
        plan.flag(span_of(source, marker.raw), FlawKind::ConflictMarker);
    }
}

fn flag_unclosed(source: &str, lines: &[Line], unclosed: Unclosed, plan: &mut Plan) {
    let is_story = |line: &Line| {
        line.checkbox.is_some()
            || (line.level().is_some() && id_kind(source, line) == Some(IdKind::Story))
    };
    let mut hidden =
        lines[unclosed.first_line..].iter().map(|line| lines::classify(line.raw)).filter(is_story);
    if let Some(first) = hidden.next() {
        let kind = FlawKind::Unclosed {
            closing: Edit::insert(
                span_of(source, first.raw).start,
                [
                    text::indentation(&source[unclosed.opener.clone()]),
                    unclosed.closer,
                    text::line_end(source),
                ]
                .concat(),
            ),
            hidden: 1 + hidden.count(),
        };
        plan.flag(unclosed.opener, kind);
    }
}

fn blocks<'a>(source: &str, lines: &[Line<'a>], reading: Reading) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    let mut sections: Vec<Section> = Vec::new();
    let first_heading = lines.iter().position(|line| line.level().is_some());
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        if let Some(level) = line.level() {
            while sections.pop_if(|section| section.level >= level).is_some() {}
        }
        let section = sections.last().copied().unwrap_or_default();
        let shape = match (line.kind, reading) {
            (Kind::Heading(_), _) => {
                is_story_heading(source, &lines[at..], reading).then_some(Shape::Heading)
            }
            (Kind::Item, _) if line.checkbox.is_some() => Some(Shape::Checkbox),
            (Kind::Item, Reading::Bullets) => Some(Shape::Bullet),
            _ => None,
        };
        let Some(shape) = shape else {
            if let Some(level) = line.level() {
                // The document's own title may be "Optional fields" or "Release notes".
                let is_title = level == 1 && Some(at) == first_heading;
                let topic = if is_title { Topic::Unknown } else { Topic::of(line.content) };
                let title = Some(line.content).filter(|_| !is_title);
                sections.push(Section { level, title, topic: topic.within(section.topic) });
            }
            at += 1;
            continue;
        };
        let length = if shape == Shape::Heading {
            section_length(&lines[at..])
        } else {
            item_length(&lines[at..])
        };
        // An item with no words is a placeholder, or is still being typed.
        if !line.content.is_empty() {
            blocks.push(Block { lines: at..at + length, shape, section });
        }
        at += length;
    }
    blocks
}

/// The lines of the section that `lines` starts with, without the blanks and rules at its end.
fn section_length(lines: &[Line]) -> usize {
    let ends = |line: &Line| line.level().is_some_and(|level| Some(level) <= lines[0].level());
    let body = &lines[1..];
    let body = &body[..body.iter().position(ends).unwrap_or(body.len())];
    let last = body.iter().rposition(|line| !matches!(line.kind, Kind::Blank | Kind::Rule));
    last.map_or(1, |last| last + 2)
}

/// The lines of the item that `lines` starts with: those indented under it, and fields just below.
fn item_length(lines: &[Line]) -> usize {
    let mut length = 1;
    let mut in_fence = false;
    for (index, line) in lines.iter().enumerate().skip(1) {
        let is_field_below =
            index == length && line.kind == Kind::Text && body::field(line).is_some();
        match line.kind {
            Kind::Blank => continue,
            Kind::Heading(_) => break,
            // One space is a slip, not nesting.
            _ if in_fence || is_field_below || line.indent > lines[0].indent + 1 => {
                length = index + 1
            }
            _ => break,
        }
        in_fence ^= line.kind == Kind::Fence;
    }
    length
}

fn id_kind(source: &str, line: &Line) -> Option<IdKind> {
    title::parse(source, line.content).id.map(|(_, kind)| kind)
}

/// Whether the heading that `lines` starts with is a story, rather than a group of stories.
fn is_story_heading(source: &str, lines: &[Line], reading: Reading) -> bool {
    let heading = &lines[0];
    let body = &lines[1..section_length(lines)];
    let kind = id_kind(source, heading);
    let holds_stories = || {
        body.iter().any(|line| match line.kind {
            Kind::Heading(_) => {
                let inner = id_kind(source, line);
                inner == Some(IdKind::Story)
                    || (inner.is_some() && inner >= kind)
                    || line.checkbox.is_some()
            }
            _ => {
                kind != Some(IdKind::Story)
                    && line.is_box_item()
                    && id_kind(source, line) == Some(IdKind::Story)
            }
        })
    };
    let own_lines =
        || body.iter().take_while(|line| line.level().is_none() || body::field(line).is_some());
    let has_before_boxes = |wanted| {
        let fields = own_lines().take_while(|line| !line.is_box_item()).filter_map(body::field);
        fields.into_iter().any(|(field, _)| field == wanted)
    };
    let is_story = match (kind, reading) {
        _ if heading.checkbox.is_some() => true,
        (Some(IdKind::Story), _) | (Some(_), Reading::NumberedHeadings) => true,
        _ if heading.level() == Some(1) => false,
        (Some(_), _) if has_before_boxes(Field::Status) && !body.iter().any(Line::is_box_item) => {
            true
        }
        _ => {
            has_before_boxes(Field::Criteria)
                && body::field(heading).is_none()
                && !body.iter().any(|line| line.level().is_some() && body::field(line).is_none())
        }
    };
    is_story && !holds_stories()
}

/// Drops what has the shape of a story but is prose.
fn plausible<'a>(
    source: &str,
    lines: &[Line],
    mut blocks: Vec<Block<'a>>,
    reading: Reading,
) -> Vec<Block<'a>> {
    let title = |block: &Block| title::parse(source, lines[block.lines.start].content);
    match reading {
        Reading::BoxesAndStoryHeadings => {
            // A heading that repeats the id of a checkbox holds that story's details or its log.
            if blocks.iter().any(|block| block.shape == Shape::Heading) {
                let id = |block: &Block| title(block).id.map(|(id, _)| id);
                let boxes = blocks.iter().filter(|block| block.shape == Shape::Checkbox);
                let box_ids: HashSet<&str> = boxes.filter_map(id).collect();
                blocks.retain(|block| {
                    block.shape == Shape::Checkbox
                        || lines[block.lines.clone()].iter().any(Line::is_box_item)
                        || id(block).is_none_or(|id| !box_ids.contains(id))
                });
            }
        }
        Reading::NumberedHeadings => {
            let is_chapter = |block: &Block| sections::is_chapter(title(block).text);
            let is_marked = |block: &Block| {
                story(source, &lines[block.lines.clone()], block).deciding_sign().is_some()
            };
            if blocks.iter().any(is_chapter) && !blocks.iter().any(is_marked) {
                blocks.clear();
            }
        }
        Reading::Bullets => keep_bullets_that_are_work(lines, &mut blocks),
    }
    blocks
}

/// Bullets are stories in sections that name work, or anywhere in a file that is little but a list.
fn keep_bullets_that_are_work(lines: &[Line], blocks: &mut Vec<Block>) {
    let names_work = |topic| matches!(topic, Topic::Work | Topic::Done | Topic::Blocked);
    let listed: usize = blocks.iter().map(|block| block.lines.len()).sum();
    let is_prose =
        |line: &&Line| line.indent == 0 && matches!(line.kind, Kind::Text | Kind::TableRow);
    let is_chapter = |line: &Line| line.level().is_some() && sections::is_chapter(line.content);
    let is_list = lines.iter().filter(is_prose).count() <= listed && !lines.iter().any(is_chapter);
    blocks.retain(|block| match block.section.topic {
        _ if block.shape == Shape::Checkbox => true,
        Topic::Unknown => is_list,
        topic => {
            (names_work(topic) || topic == Topic::Deferred)
                && body::field(&lines[block.lines.start]).is_none()
        }
    });
}

fn story(source: &str, lines: &[Line], block: &Block) -> Story {
    let head = span_of(source, lines[0].raw);
    let title = title::parse(source, lines[0].content);
    let shown =
        if title.text.is_empty() { title.id.map_or(title.text, |(id, _)| id) } else { title.text };
    let mut story = Story {
        id: title.id.map(|(id, _)| id.to_owned()).unwrap_or_default(),
        id_span: title.id.map(|(id, _)| span_of(source, id)),
        title: without_bold(shown),
        title_span: span_of(source, shown),
        description: title.rest.to_owned(),
        shape: block.shape,
        section: block.section.title.map(str::to_owned),
        section_state: block.section.topic.state(),
        span: head.start..span_of(source, lines[lines.len() - 1].raw).end,
        head,
        signs: title.tags,
        ..Story::default()
    };
    if let Some((inside, says)) = lines[0].checkbox {
        let span = span_of(source, inside);
        // Beside a checkbox, a tag such as ✅ is decoration.
        story.signs.retain(|tag| matches!(tag.says, State::Blocked | State::Deferred));
        story.signs.reserve_exact(1);
        story.signs.push(Sign { kind: SignKind::Checkbox, says, whole: span.clone(), span });
        if story.section_state == State::Done {
            story.section_state = State::Open;
        }
    }
    let remarks = lines[0].content.split('(').skip(1).filter_map(|remark| remark.split_once(')'));
    for (remark, _) in remarks {
        if let Some(list) = text::strip_prefix_ignoring_case(remark, "depends on") {
            body::read_dependencies(source, list.trim_start_matches(':'), &mut story);
        }
    }
    body::read(source, &lines[1..], &mut story);
    story
}

/// Asterisks in code spans stay, as in `src/**`.
fn without_bold(title: &str) -> String {
    if !title.contains("**") {
        return title.to_owned();
    }
    let parts = title.split('`').enumerate();
    let plain = parts
        .map(|(index, part)| if index % 2 == 0 { part.replace("**", "") } else { part.to_owned() });
    plain.collect::<Vec<_>>().join("`")
}

/// Reads what stands outside the stories: the name, the branch, the description and the checks.
fn read_header(source: &str, lines: &[Line], blocks: &[Block], plan: &mut Plan) {
    let first_story = blocks.first().map_or(lines.len(), |block| block.lines.start);
    let starts = std::iter::once(0).chain(blocks.iter().map(|block| block.lines.end));
    let ends = blocks.iter().map(|block| block.lines.start).chain([lines.len()]);
    let mut in_checks = false;
    let mut description = String::new();
    let mut description_is_open = true;
    for at in starts.zip(ends).flat_map(|(start, end)| start..end) {
        let line = &lines[at];
        let branch = body::label(line.content)
            .filter(|(name, _)| words::Folded::new(name).as_str() == "branchname")
            .map(|(_, value)| value.trim_matches(['`', '"']));
        match line.kind {
            Kind::Heading(level) => {
                in_checks = Topic::of(line.content) == Topic::Checks;
                if level == 1 && at < first_story {
                    plan.name.get_or_insert_with(|| line.content.to_owned());
                }
            }
            Kind::Text | Kind::Item | Kind::Hidden
                if at < first_story
                    && let Some(branch) = branch =>
            {
                plan.branch_name = Some(branch.to_owned()).filter(|name| !name.is_empty());
                plan.branch_span = Some(span_of(source, branch));
            }
            Kind::Item | Kind::Code if in_checks => {
                let code = body::code_span(line.content).filter(|_| line.kind == Kind::Item);
                let command = code.map_or(line.content, |(_, code, _)| code);
                plan.checks.extend(words::is_command(command).then(|| command.to_owned()));
            }
            Kind::Text if at < first_story && description_is_open && !in_checks => {
                text::push_line(&mut description, line.content);
                continue;
            }
            _ => {}
        }
        description_is_open = description.is_empty();
    }
    plan.description = Some(description).filter(|text| !text.is_empty());
}
