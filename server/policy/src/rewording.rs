//! Knowing a story again after the user has edited it, so that a typo fix costs it no history.

use std::borrow::Cow;
use std::collections::HashSet;

use jiff::Timestamp;
use journal::{Attempt, Entry, Event, State, StoryRecord, StoryRef};
use plan::{Mark, Plan, Story};

use crate::plan_identity::{is_outlined, is_renamed, story_ref};

/// How alike two titles have to be, from 0 to 1. An id that stays the same is evidence too.
const ALIKE_WITH_SAME_ID: f64 = 0.6;
const ALIKE_BY_TITLE: f64 = 0.7;
/// A running story is only shown as such, and gains no evidence.
const ALIKE_WHILE_RUNNING: f64 = 0.3;
/// Past this many comparisons, the plan has been rewritten rather than edited.
const MAX_COMPARISONS: usize = 10_000;

/// What the journal has yet to hear of the plan's done stories.
pub fn unrecorded(plan: &Plan, state: &State) -> Vec<Event> {
    let (mut events, mut unknown) = (Vec::new(), Vec::new());
    if state.stories.is_empty() || is_renamed(plan, state) {
        return events;
    }
    let reworded =
        |from: &str, story| Event::Reworded { from: from.to_owned(), story: story_ref(story) };
    for story in plan.stories.iter().filter(|story| story.mark == Mark::Done) {
        let Some(record) = state.stories.get(&story.id) else {
            unknown.push(story);
            continue;
        };
        let is_reworded = record.fingerprint != story.fingerprint();
        if !is_reworded && record.landing.is_some() {
            continue;
        }
        let Some(landed) = landed_as(state, &story.id, record) else { continue };
        if is_reworded {
            if likeness(&landed.title, &story.title) < ALIKE_WITH_SAME_ID {
                continue;
            }
            events.push(reworded(&story.id, story));
        }
        if record.landing.is_none() {
            events.push(Event::Restored { story: story.id.clone() });
        }
    }

    // Where no id is written, it follows from the title and changes with it.
    unknown.retain(|story| story.id_span.is_none() && !is_outlined(story, state));
    if unknown.is_empty() {
        return events;
    }
    let gone =
        state.stories.iter().filter(|(id, it)| it.landing.is_some() && plan.story(id).is_none());
    let gone: Vec<_> = gone.filter_map(|(id, it)| Some((id, landed_as(state, id, it)?))).collect();
    if gone.len() * unknown.len() > MAX_COMPARISONS {
        return events;
    }
    let mut pairs = Vec::new();
    for (from, landed) in gone {
        pairs.extend(
            unknown.iter().map(|story| (likeness(&landed.title, &story.title), from, *story)),
        );
    }
    pairs.retain(|(likeness, ..)| *likeness >= ALIKE_BY_TITLE);
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let mut paired = HashSet::new();
    for (_, from, story) in pairs {
        if !paired.contains(from) && !paired.contains(&story.id) {
            paired.extend([from, &story.id]);
            events.push(reworded(from, story));
        }
    }
    events
}

/// `state` as it will be once the journal has heard of those edits.
pub fn applied<'a>(plan: &Plan, state: &'a State) -> Cow<'a, State> {
    let mut state = Cow::Borrowed(state);
    let at = state.run.as_ref().map_or(Timestamp::UNIX_EPOCH, |run| run.last_event_at);
    for event in unrecorded(plan, &state) {
        state.to_mut().apply(&Entry { v: 1, seq: 0, at, event });
    }
    state
}

/// Each attempt that is under way, with the place in the plan of each story that it was given.
pub fn under_way<'a>(plan: &Plan, state: &'a State) -> Vec<(usize, &'a Attempt)> {
    let place = |given: &StoryRef| {
        plan.position(&given.id).or_else(|| {
            let is_new = |story: &Story| {
                story.mark == Mark::Open
                    && story.id_span.is_none()
                    && !state.stories.contains_key(&story.id)
                    && !is_outlined(story, state)
            };
            let new = plan.stories.iter().enumerate().filter(|(_, story)| is_new(story));
            let scored = new.map(|(index, story)| (likeness(&given.title, &story.title), index));
            let (likeness, index) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
            if likeness < ALIKE_WHILE_RUNNING {
                return None;
            }
            Some(index)
        })
    };
    let places = |attempt: &'a Attempt| {
        attempt.start.stories().filter_map(place).map(move |index| (index, attempt))
    };
    state.under_way().flat_map(places).collect()
}

/// The story as it read when it landed, even if it has been reopened since.
pub(crate) fn landed_as<'a>(
    state: &'a State,
    id: &str,
    record: &StoryRecord,
) -> Option<&'a StoryRef> {
    let reopened = record.before_reopening.as_ref().map(|(landing, _)| landing);
    state
        .attempts
        .get(&record.landing.as_ref().or(reopened)?.attempt)?
        .start
        .stories()
        .find(|story| story.id == id)
}

/// Words that are only added to a title leave it the same story.
fn likeness(old: &str, new: &str) -> f64 {
    let (old, new) = (old.to_lowercase(), new.to_lowercase());
    let by_letters = strsim::normalized_levenshtein(&old, &new);
    if new.contains(&old) { by_letters.max(ALIKE_BY_TITLE) } else { by_letters }
}
