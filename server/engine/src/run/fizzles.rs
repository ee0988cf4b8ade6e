//! Whose fault it is when an agent keeps ending at once with nothing to show: its own, or the
//! story's. Trying another story tells.

/// After this many fizzles in a row on one story, another one is tried.
const PATIENCE: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Fizzles {
    /// The story of the latest fizzle, and how many it has had in a row.
    latest: Option<(String, u32)>,
    set_aside: Option<String>,
    at_fault: Vec<String>,
}

impl Fizzles {
    pub(super) fn note_fizzle(&mut self, story: String) {
        let earlier =
            self.latest.take().filter(|(id, _)| *id == story).map_or(0, |(_, count)| count);
        if earlier + 1 >= PATIENCE {
            self.set_aside = Some(story.clone());
        }
        self.latest = Some((story, earlier + 1));
    }

    pub(super) fn note_work(&mut self, story: Option<&str>) {
        self.latest = None;
        self.at_fault.extend(self.set_aside.take().filter(|id| Some(id.as_str()) != story));
    }

    /// The story to pick last.
    pub(super) fn set_aside(&self) -> Option<&str> {
        self.set_aside.as_deref()
    }

    /// Whether the agent fizzles on this story although it works on others.
    pub(super) fn is_story_at_fault(&self, id: &str) -> bool {
        self.at_fault.iter().any(|story| story == id)
    }
}
