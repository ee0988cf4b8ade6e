//! Reads the lines under a story's title: labelled fields, criteria and description.

use super::lines::{Kind, Line};
use super::title;
use crate::sign::{Sign, SignKind, State};
use crate::text::{self, push_line, span_of};
use crate::words::{self, Folded};
use crate::{Criterion, Dependency, Shape, Story, Tick};

/// What a label such as `**Priority:**` introduces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Status,
    Priority,
    DependsOn,
    Verify,
    Agent,
    Model,
    Criteria,
    Notes,
    Description,
}

impl Field {
    fn named(label: &str) -> Option<Self> {
        Some(match Folded::new(label).as_str() {
            "status" => Self::Status,
            "priority" => Self::Priority,
            "dependson" | "depends" | "dependencies" | "blockedby" | "requires" => Self::DependsOn,
            "verify" => Self::Verify,
            "agent" => Self::Agent,
            "model" => Self::Model,
            "acceptancecriteria" | "acceptance" | "criteria" | "donewhen" => Self::Criteria,
            "notes" | "note" => Self::Notes,
            "description" => Self::Description,
            _ => return None,
        })
    }
}

/// The label and value of `Label: value`, `**Label:** value` or `**Label**: value`.
pub(crate) fn label(content: &str) -> Option<(&str, &str)> {
    const LONGEST: usize = 28;
    const EMPHASIS: [char; 2] = ['*', '_'];
    let (head, tail) = content.split_at(content.bytes().take(LONGEST).position(|b| b == b':')?);
    let name = head.trim_start_matches(EMPHASIS);
    let still_open = if name.ends_with(EMPHASIS) { "" } else { &head[..head.len() - name.len()] };
    let value = tail[1..].strip_prefix(still_open).unwrap_or_else(|| {
        // The emphasis closes at the end of the line, as in `**Status: done**`.
        tail[1..].trim_end_matches(EMPHASIS)
    });
    Some((name.trim_end_matches(EMPHASIS).trim(), value.trim()))
}

/// The field that a line gives, with its value. A heading or a line in bold needs no colon.
pub(crate) fn field<'a>(line: &Line<'a>) -> Option<(Field, &'a str)> {
    let content = line.content;
    if line.checkbox.is_some() || !matches!(line.kind, Kind::Item | Kind::Text | Kind::Heading(_)) {
        return None;
    }
    let (name, value) = label(content).or_else(|| {
        let is_title = line.level().is_some() || content.starts_with("**");
        is_title.then(|| (content.trim_matches('*'), &content[content.len()..]))
    })?;
    Some((Field::named(name)?, value))
}

/// The commands of a value that holds nothing but code spans, or is plainly a command itself.
pub(crate) fn commands(value: &str) -> Option<Vec<&str>> {
    const FILLER: &str = "and then passes pass succeeds must should";
    let mut commands = Vec::new();
    let mut rest = value;
    while let Some((before, code, after)) = code_span(rest) {
        if text::words(before).any(|word| !words::is_listed(FILLER, word)) {
            return None;
        }
        commands.push(code);
        rest = after;
    }
    if commands.is_empty() {
        return words::is_command(value).then(|| vec![value]);
    }
    // A remark may follow, in brackets or after a dash.
    let rest = rest.split(['(', '—', '–', '-']).next().unwrap_or_default();
    text::words(rest).all(|word| words::is_listed(FILLER, word)).then_some(commands)
}

/// The text before, inside and after the first code span.
pub(crate) fn code_span(text: &str) -> Option<(&str, &str, &str)> {
    let (before, opened) = text.split_at(text.find('`')?);
    let inside = opened.trim_start_matches('`');
    let (code, after) = inside.split_once(&opened[..opened.len() - inside.len()])?;
    Some((before, code.trim(), after)).filter(|_| !code.trim().is_empty())
}

/// Adds the stories that a list such as `US-1, US-2 and #3` names. It may hold prose too.
pub(super) fn read_dependencies(source: &str, list: &str, story: &mut Story) {
    for part in list.split([',', ';', '&']).flat_map(|part| part.split(" and ")) {
        let part = part.trim_matches(|c: char| c.is_whitespace() || "*`[].#".contains(c));
        let mut names = vec![title::leading_id(part).map_or(part, |(id, ..)| id)];
        if part.split_whitespace().all(|word| word.contains(|c: char| c.is_ascii_digit())) {
            names =
                part.split_whitespace().map(|word| word.trim_matches(['#', '`', '*'])).collect();
        }
        story.depends_on.extend(names.into_iter().filter(|name| !name.is_empty()).map(|name| {
            Dependency { id: name.to_owned(), span: span_of(source, name), tentative: true }
        }));
    }
}

pub(super) fn read(source: &str, lines: &[Line], story: &mut Story) {
    // A label with nothing after it takes in the lines that follow.
    let mut block: Option<(Field, &Line)> = None;
    let mut continues_criterion = false;
    let first = lines.iter().position(|line| line.kind != Kind::Blank);
    for (index, line) in lines.iter().enumerate() {
        let is_wrapped = std::mem::take(&mut continues_criterion) && line.kind == Kind::Text;
        if matches!(line.kind, Kind::Blank | Kind::Rule | Kind::Hidden) {
            continue;
        }
        block.take_if(|(_, opener)| ends_block(opener, line));
        if let Some((field, value)) = field(line)
            && read_field(source, field, value, line, story)
        {
            let takes_more = value.is_empty() || matches!(field, Field::Notes | Field::Description);
            block = takes_more.then_some((field, line));
            continue;
        }
        let within = block.map(|(field, _)| field);
        let is_listed_criterion = line.kind == Kind::Item
            && match within {
                Some(Field::Notes) => line.checkbox.is_some(),
                Some(Field::Criteria | Field::Verify) => true,
                Some(_) => line.checkbox.is_some(),
                None => line.checkbox.is_some() || story.shape != Shape::Heading,
            };
        match (within, line.kind) {
            (Some(Field::Verify), Kind::Fence) => {}
            (Some(Field::Verify), Kind::Code) => {
                let is_command = !line.content.is_empty() && !line.content.starts_with('#');
                story.verify.extend(is_command.then(|| line.content.to_owned()));
            }
            (Some(Field::Verify), _)
                if let Some(found) = commands(line.content).filter(|_| line.checkbox.is_none()) =>
            {
                story.verify.extend(found.into_iter().map(str::to_owned));
            }
            (Some(Field::DependsOn), Kind::Item) if line.checkbox.is_none() => {
                read_dependencies(source, line.content, story);
            }
            _ if is_listed_criterion => {
                story.criteria.push(criterion(source, line.content, line));
                continues_criterion = true;
            }
            (Some(Field::Notes), _) => push_line(&mut story.notes, line.content),
            _ if is_wrapped
                && line.indent > 0
                && let Some(criterion) = story.criteria.last_mut() =>
            {
                criterion.text.extend([" ", line.content]);
                criterion.span.end = span_of(source, line.content).end;
                continues_criterion = true;
            }
            _ => read_description(source, line, Some(index) == first, story),
        }
    }
}

fn ends_block(opener: &Line, line: &Line) -> bool {
    let is_label =
        line.kind == Kind::Text && line.content.starts_with("**") && label(line.content).is_some();
    match opener.kind {
        Kind::Item => line.indent <= opener.indent && !matches!(line.kind, Kind::Code),
        _ => line.level().is_some() || is_label,
    }
}

/// Returns whether the line was the field that its label promised.
fn read_field(source: &str, field: Field, value: &str, line: &Line, story: &mut Story) -> bool {
    let word = value.trim_matches(['*', '`', '_']);
    // "Model: add a User table" is prose.
    let name = Some(word.to_owned()).filter(|word| !word.is_empty() && !word.contains(' '));
    match field {
        Field::Status => {
            let (says, length) = words::leading_state(word).unwrap_or((State::Open, word.len()));
            let line = span_of(source, line.raw);
            let whole = source[..line.start].trim_end().len()..line.end;
            let whole = text::end_of_line(source, whole.start)..whole.end;
            story.signs.push(Sign {
                kind: SignKind::Status,
                says,
                span: span_of(source, &word[..length]),
                whole,
            });
        }
        Field::Priority => {
            story.priority = words::priority(word);
            story.priority_span = Some(span_of(source, word));
        }
        Field::DependsOn => read_dependencies(source, value, story),
        Field::Agent | Field::Model if name.is_none() => return false,
        Field::Agent => story.agent = name,
        Field::Model => story.model = name,
        _ if value.is_empty() => {}
        Field::Verify => match commands(value) {
            Some(found) => story.verify.extend(found.into_iter().map(str::to_owned)),
            None => story.criteria.push(criterion(source, value, line)),
        },
        Field::Criteria => story.criteria.push(criterion(source, value, line)),
        Field::Notes => push_line(&mut story.notes, value),
        Field::Description => push_line(&mut story.description, value),
    }
    true
}

fn criterion(source: &str, content: &str, line: &Line) -> Criterion {
    let tick = line
        .checkbox
        .map(|(inside, says)| Tick { done: says == State::Done, span: span_of(source, inside) });
    Criterion { text: content.to_owned(), span: span_of(source, content), tick }
}

/// Some files end a heading story's first line with its tag.
fn read_description(source: &str, line: &Line, is_first: bool, story: &mut Story) {
    let mut content = if line.kind == Kind::Code { line.raw.trim_end() } else { line.raw.trim() };
    if is_first && story.shape == Shape::Heading {
        let tag = title::trailing_tag(source, content);
        if let Some((tag, before)) = tag.filter(|(tag, _)| source[tag.span.clone()].contains('[')) {
            story.signs.push(tag);
            content = before;
        }
    }
    push_line(&mut story.description, content);
}
