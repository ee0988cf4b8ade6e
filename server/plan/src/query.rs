//! What an editor asks about a place in a plan.

use crate::json::keys::{self, Role};
use crate::json::tree::{Kind, Member, Value};
use crate::json::{syntax, write};
use crate::markdown::body::{self, Field};
use crate::markdown::lines;
use crate::{Format, Plan, Span, Story, text};

/// The story whose text holds `offset`. Its end counts.
pub fn story_at(plan: &Plan, offset: usize) -> Option<&Story> {
    let after = plan.stories.partition_point(|story| story.span.start <= offset);
    plan.stories[..after].last().filter(|story| offset <= story.span.end)
}

/// The story that the text at `offset` names, and the span of that name: a story's own id, a
/// dependency, or a mention in prose.
pub fn id_at<'p>(text: &str, plan: &'p Plan, offset: usize) -> Option<(&'p Story, Span)> {
    let holds = |span: &&Span| span.start <= offset && offset <= span.end;
    let here = story_at(plan, offset);
    let own = here.and_then(|story| Some((story, story.id_span.as_ref().filter(holds)?.clone())));
    let dependency = || {
        let dependency = here?.depends_on.iter().find(|dependency| holds(&&dependency.span))?;
        Some((plan.story(&dependency.id)?, dependency.span.clone()))
    };
    own.or_else(dependency).or_else(|| mention_at(text, plan, offset))
}

/// The story of `plan` that is mentioned at `offset` in any text, such as a progress log.
pub fn mention_at<'p>(text: &str, plan: &'p Plan, offset: usize) -> Option<(&'p Story, Span)> {
    const REACH: usize = 80;
    let start = text.floor_char_boundary(offset.saturating_sub(REACH));
    let near = &text[start..text.ceil_char_boundary(offset.saturating_add(REACH))];
    let found = plan.stories.iter().filter(|story| near.contains(&story.id)).flat_map(|story| {
        mentions(near, &story.id)
            .into_iter()
            .map(move |span| (story, start + span.start..start + span.end))
    });
    found
        .filter(|(_, span)| span.start <= offset && offset <= span.end)
        .max_by_key(|(_, span)| span.len())
}

/// Every place in the plan that names a story, its own id included, in file order.
pub fn references(text: &str, plan: &Plan, story: &Story) -> Vec<Span> {
    let dependencies = plan.stories.iter().flat_map(|other| &other.depends_on);
    let mut spans: Vec<Span> =
        dependencies.filter(|d| d.id == story.id).map(|d| d.span.clone()).collect();
    spans.extend(story.id_span.clone());
    // An id that is a plain word, such as "docs", is mostly just that word.
    if story.id.contains(|c: char| c.is_ascii_digit() || c == '-') {
        let declares_another = |span: &Span| {
            story_at(plan, span.start)
                .and_then(|other| other.id_span.as_ref())
                .is_some_and(|id| id.contains(&span.start))
        };
        spans.extend(mentions(text, &story.id).into_iter().filter(|span| !declares_another(span)));
    }
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|later, earlier| later.start < earlier.end);
    spans
}

/// The places where `id` stands as a word of its own in any text, such as a progress log.
///
/// An id that is a bare number counts only after `#`, a word such as "story", or a heading's dash.
pub fn mentions(text: &str, id: &str) -> Vec<Span> {
    let is_number = !id.contains(char::is_alphabetic);
    let is_whole = |span: &Span| {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        // In a JSON string, the `n` of a line break is no part of the word.
        let before = before.strip_suffix("\\n").map_or(before, |_| "");
        let joined_before =
            before.strip_suffix(['-', '.', '/']).unwrap_or(before).ends_with(is_word);
        let joined_after =
            after.strip_prefix(['-', '.', '/']).unwrap_or(after).starts_with(is_word);
        !joined_before && !joined_after && (!is_number || introduces_number(before))
    };
    let spans = text.match_indices(id).map(|(at, _)| at..at + id.len());
    spans.filter(|span| !id.is_empty() && is_whole(span)).collect()
}

fn introduces_number(before: &str) -> bool {
    let tail = before[before.ceil_char_boundary(before.len().saturating_sub(6))..].to_lowercase();
    let is_in_heading =
        || before[text::start_of_line(before, before.len())..].starts_with(['#', '=']);
    ["#", "story ", "task "].iter().any(|lead| tail.ends_with(lead))
        || (tail.ends_with(" - ") && is_in_heading())
}

/// The spans of what look like relative paths of files in a story. Whether they exist is not checked.
pub fn file_paths(text: &str, story: &Story) -> Vec<Span> {
    let paths = paths(&text[story.span.clone()]);
    paths.map(|path| text::span_of(text, path)).collect()
}

/// The words that have a folder or a file's extension, and nothing that a path would not have.
pub(crate) fn paths(text: &str) -> impl Iterator<Item = &str> {
    const EXTENSIONS: &str = "md txt json jsonc toml yaml yml rs ts tsx js jsx mjs py go rb java kt \
        swift c h cpp hpp cs php lua sh sql css html vue svelte xml ini cfg lock";
    let words = text
        .split("\\n")
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`(),;[]\\".contains(c)));
    let words =
        words.map(|word| word.trim_start_matches('*').trim_end_matches(['.', ':', '*', '!', '?']));
    let without_line = words.map(|word| {
        word.split_once(':')
            .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(word, |(path, _)| path)
    });
    without_line.map(|word| word.split('#').next().unwrap_or(word)).filter(|word| {
        let extension = word
            .rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .map(|(_, extension)| extension);
        let is_file = extension.is_some_and(|extension| {
            crate::words::is_listed(EXTENSIONS, extension)
                || (word.contains('/') && extension.chars().all(|c| c.is_ascii_lowercase()))
        });
        is_file
            && !word.starts_with(['/', '-'])
            && word.chars().all(|c| c.is_alphanumeric() || "/._-@+".contains(c))
    })
}

/// Something that could be typed at a place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub kind: CompletionKind,
    pub label: String,
    /// What a key is for, or a story's title.
    pub detail: String,
    /// What is typed so far, with any quotes. It lies on one line and holds the offset.
    pub span: Span,
    /// What replaces `span`.
    pub text: String,
}

/// What a completion completes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    StoryId,
}

/// The keys or story ids that fit at `offset`, even in half-typed text. The editor filters them.
pub fn completions(text: &str, plan: &Plan, offset: usize) -> Vec<Completion> {
    let offset = text.floor_char_boundary(offset);
    match plan.format {
        _ if text.len() > crate::MAX_BYTES => Vec::new(),
        Format::Json => json_completions(text, plan, offset),
        Format::Markdown => markdown_completions(text, plan, offset),
    }
}

fn json_completions(text: &str, plan: &Plan, offset: usize) -> Vec<Completion> {
    let story = story_at(plan, offset).filter(|story| story.head.start < offset);
    let (object, known) = match story {
        Some(story) => (syntax::value_at(text, &story.head), keys::STORY_KEYS),
        None => (syntax::parse(text).0, keys::TOP_KEYS),
    };
    let is_closed_before = object.span().end <= offset && object.raw.ends_with('}');
    if !object.is_object() || offset <= object.start || is_closed_before {
        return Vec::new();
    }
    // A token that is not closed runs to the end of its line, which must not be replaced.
    let typed = |start: usize, raw: &str| {
        if raw.len() > 1 && raw.ends_with('"') { start..start + raw.len() } else { start..offset }
    };
    let member = object.members().iter().rfind(|member| member.start <= offset);
    let key_end = |member: &Member| member.start + member.raw_key.len();
    match member {
        Some(member) if offset <= key_end(member) => {
            let has_colon = text[key_end(member)..].trim_start_matches(' ').starts_with(':');
            key_completions(&object, known, typed(member.start, member.raw_key), has_colon)
        }
        Some(member)
            if offset <= member.value.span().end
                || !text[member.value.span().end..offset].contains([',', '\n']) =>
        {
            if !matches!(keys::role(&member.key()), Some(Role::DependsOn | Role::Dependencies))
                || member.value.span().end == offset && member.value.raw.ends_with(']')
            {
                return Vec::new();
            }
            let is_here = |entry: &&Value| {
                matches!(entry.kind, Kind::String | Kind::Number)
                    && entry.start < offset
                    && offset <= entry.span().end
            };
            let span = member
                .value
                .as_list()
                .iter()
                .find(is_here)
                .map_or(offset..offset, |entry| typed(entry.start, entry.raw));
            id_completions(plan, story, &span, |other| {
                crate::edit::render::json_id(text, Some(other), &other.id)
            })
        }
        _ => key_completions(&object, known, offset..offset, false),
    }
}

fn key_completions(
    object: &Value,
    known: &[(&str, &str)],
    span: Span,
    has_colon: bool,
) -> Vec<Completion> {
    let is_same = |a: &str, b: &str| {
        (keys::role(a).is_some() && keys::role(a) == keys::role(b))
            || (keys::list_rank(a).is_some() && keys::list_rank(b).is_some())
            || a == b
    };
    let is_given = |key: &str| {
        object
            .members()
            .iter()
            .any(|member| member.start != span.start && is_same(&member.key(), key))
    };
    let completions =
        known.iter().filter(|(key, _)| !is_given(key)).map(|(key, purpose)| Completion {
            kind: CompletionKind::Key,
            label: (*key).to_owned(),
            detail: (*purpose).to_owned(),
            span: span.clone(),
            text: write::string(key) + if has_colon { "" } else { ": " },
        });
    completions.collect()
}

/// The ids that `story` could also depend on.
fn id_completions(
    plan: &Plan,
    story: Option<&Story>,
    span: &Span,
    written: impl Fn(&Story) -> String,
) -> Vec<Completion> {
    let is_named = |other: &Story| {
        story.is_some_and(|story| {
            story.id == other.id
                || story
                    .depends_on
                    .iter()
                    .any(|d| d.id == other.id && !span.contains(&d.span.start))
        })
    };
    let completions =
        plan.stories.iter().filter(|other| !is_named(other)).map(|other| Completion {
            kind: CompletionKind::StoryId,
            label: other.id.clone(),
            detail: other.title.clone(),
            span: span.clone(),
            text: written(other),
        });
    completions.collect()
}

fn markdown_completions(text: &str, plan: &Plan, offset: usize) -> Vec<Completion> {
    const LABELS: [(&str, &str); 6] = [
        ("Verify", "verify"),
        ("Depends on", "dependsOn"),
        ("Priority", "priority"),
        ("Note", "notes"),
        ("Agent", "agent"),
        ("Model", "model"),
    ];
    let start = text::start_of_line(text, offset);
    let line = lines::classify(&text[start..offset]);
    let story = story_at(plan, offset);
    if let Some((Field::DependsOn, list)) =
        body::field(&line).filter(|_| line.content.contains(':'))
    {
        let word = list.rsplit(',').next().unwrap_or(list).trim_start();
        let span =
            if word.is_empty() { offset..offset } else { text::span_of(text, word).start..offset };
        return id_completions(plan, story, &span, |other| other.id.clone());
    }
    let is_under_story = story.is_some_and(|story| story.head.end < start);
    let typed = line.content.trim_start_matches('*');
    let fits = |label: &str| {
        !typed.is_empty()
            && line.checkbox.is_none()
            && text::strip_prefix_ignoring_case(label, typed).is_some()
    };
    let completions =
        LABELS.iter().filter(|(label, _)| is_under_story && fits(label)).map(|(label, key)| {
            Completion {
                kind: CompletionKind::Key,
                label: (*label).to_owned(),
                detail: keys::purpose(key).to_owned(),
                span: text::span_of(text, typed).start..offset,
                text: format!("{label}:{} ", &line.content[..line.content.len() - typed.len()]),
            }
        });
    completions.collect()
}
