//! One plan as it is saved, with its journal.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use engine::{Error, Monitor, Project};
use journal::Event;
use plan::{LintContext, Mark};
use protocol::{Line, Notice, RunStatus, Status, StoryStatus};
use render::narrate;

use super::Document;
use crate::editor::Progress;
use crate::source::{Columns, Source};

const MOST_LINES: usize = 2000;
/// An editor that has not been reading gets only the latest.
const MOST_NOTICES: usize = 100;

pub(crate) struct PlanState {
    pub(crate) monitor: Monitor,
    pub(crate) saved: Rc<Source>,
    /// Why the saved plan can be neither run nor edited.
    pub(crate) problem: Option<Error>,
    /// While there is a problem, the last version that had none.
    last_sound: Option<Rc<Source>>,
    /// Of the saved plan or its last sound version. Without either, of as much as could be read.
    pub(crate) status: Arc<Status>,
    pub(crate) lint_context: LintContext,
    pub(crate) progress_log: PathBuf,
    pub(crate) prompts: Vec<PathBuf>,
    /// The end of the latest run, in words.
    pub(crate) history: VecDeque<Line>,
    /// The progress bar of its run.
    pub(crate) progress: Option<Progress>,
    /// When it was last opened or edited, by the session's clock.
    pub(super) touched: u64,
    /// A command has named it, so it is kept even if no search finds it.
    pub(super) is_named: bool,
    pub(crate) pending: Pending,
    /// The place and the mark of each saved story, so that editing needs no second parse in memory.
    saved_stories: HashMap<String, (usize, Mark)>,
    stale: Stale,
    has_been_read: bool,
}

/// What must be read again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Stale {
    journal: bool,
    file: bool,
    /// The settings, and the files from which checks are detected.
    surroundings: bool,
}

/// What the editor has not heard yet.
#[derive(Debug, Default)]
pub(crate) struct Pending {
    pub(crate) lines: Vec<Line>,
    pub(crate) has_status: bool,
    /// Whether diagnostics, lenses and hints may have changed.
    pub(crate) needs_refresh: bool,
    pub(crate) notices: Vec<Notice>,
    pub(crate) has_run_ended: bool,
    /// Whether the saved plan was read, changed or not.
    pub(crate) was_read: bool,
}

impl PlanState {
    /// Reads nothing until [`Self::catch_up`].
    pub(super) fn new(project: Project, columns: Columns) -> Self {
        let saved = Rc::new(Source::new(&project.plan_file(), String::new(), columns));
        let monitor = Monitor::new(project);
        Self {
            status: Arc::new(monitor.status_of(None)),
            monitor,
            saved,
            problem: None,
            last_sound: None,
            lint_context: LintContext::default(),
            progress_log: PathBuf::new(),
            prompts: Vec::new(),
            history: VecDeque::new(),
            progress: None,
            touched: 0,
            is_named: false,
            saved_stories: HashMap::new(),
            pending: Pending::default(),
            stale: Stale { journal: true, file: true, surroundings: true },
            has_been_read: false,
        }
    }

    pub(crate) fn project(&self) -> &Project {
        &self.monitor.project
    }

    pub(crate) fn active_run(&self) -> Option<&RunStatus> {
        self.status.run.as_ref().filter(|run| run.is_active())
    }

    /// As [`Status::story`], but in constant time.
    pub(crate) fn story(&self, id: &str) -> Option<&StoryStatus> {
        Some(self.saved_story(id)?.0)
    }

    /// A story's status, and the mark that it is saved with.
    pub(crate) fn saved_story(&self, id: &str) -> Option<(&StoryStatus, Mark)> {
        let (place, mark) = self.saved_stories.get(id)?;
        Some((self.status.stories.get(*place)?, *mark))
    }

    /// Frees the parse of the saved plan, which only a run needs while its buffer is being edited.
    pub(super) fn shrink(&mut self, buffer: &mut Document) {
        if self.monitor.is_live() {
            return;
        }
        let was_base = buffer.origin.base.take_if(|base| Rc::ptr_eq(base, &self.saved)).is_some();
        if let Some(saved) = Rc::get_mut(&mut self.saved) {
            saved.shrink();
        }
        if was_base {
            buffer.origin.base = Some(Rc::clone(&self.saved));
        }
    }

    pub(super) fn mark_journal_stale(&mut self) {
        self.stale.journal = true;
    }

    pub(super) fn mark_file_stale(&mut self) {
        self.stale.file = true;
    }

    pub(super) fn mark_surroundings_stale(&mut self) {
        self.stale.surroundings = true;
    }

    pub(super) fn mark_all_stale(&mut self) {
        self.stale = Stale { journal: true, file: true, surroundings: true };
    }

    /// Whether the editor has heard all that the disk has to say of it.
    pub(super) fn is_current(&self) -> bool {
        self.stale == Stale::default() && !self.pending.needs_refresh
    }

    /// Reads whatever is stale. `buffer` is the plan's, if it is open.
    pub(super) fn catch_up(&mut self, buffer: Option<&Document>) {
        let mut stale = std::mem::take(&mut self.stale);
        if stale == Stale::default() {
            return;
        }
        if stale.surroundings {
            self.reopen_project();
        }
        // A story is marked before the journal says that it landed. Read in the other order, the
        // two could show a mark as lost.
        let has_moved = self.follow_journal();
        stale.file |= has_moved;
        self.pending.was_read |= stale.file;
        let has_changed = stale.file && self.read_file(buffer);

        let plan = (!self.project().is_bare()).then(|| self.shown().plan());
        let mut status = self.monitor.status_of(plan);
        status.errors = match plan {
            Some(_) if has_changed || stale.surroundings => {
                self.project().errors_in(&self.saved.text, self.saved.plan()).len()
            }
            _ => self.status.errors,
        };
        self.pending.has_run_ended |=
            self.active_run().is_some() && status.run.as_ref().is_some_and(|run| !run.is_active());
        self.pending.needs_refresh |= has_changed || !look_alike(&status, &self.status);
        self.pending.has_status |= has_changed || status != *self.status;
        if has_changed || has_moved || stale.surroundings {
            let context = engine::query::lint_context(self.project(), self.saved.plan(), &status);
            self.pending.needs_refresh |= context != self.lint_context;
            self.lint_context = context;
        }
        if self.has_been_read && (self.problem.is_none() || self.last_sound.is_some()) {
            self.pending.notices.extend(render::notices::between(&self.status, &status));
        }
        keep_last(&mut self.pending.notices, MOST_NOTICES);
        keep_last(&mut self.pending.lines, MOST_LINES);
        self.status = Arc::new(status);
        self.has_been_read = true;
    }

    /// The version that the status is of.
    fn shown(&self) -> &Source {
        self.last_sound.as_ref().unwrap_or(&self.saved)
    }

    fn reopen_project(&mut self) {
        // A plan outside any repository keeps the root that it was found from.
        let old = self.project();
        if let Ok(project) = Project::find(&old.root, Some(&old.plan_file())) {
            let journal = |project: &Project| project.store().map(|store| store.journal_path());
            if journal(&project) == journal(old) {
                self.monitor.project = project;
            } else {
                self.monitor = Monitor::new(project);
            }
        }
        let project = &self.monitor.project;
        self.progress_log = project.root.join(project.progress_path());
        self.prompts = project.prompts();
    }

    /// Says whether more has happened than an agent's activity.
    fn follow_journal(&mut self) -> bool {
        let Self { monitor, history, pending, has_been_read, .. } = self;
        let mut has_moved = false;
        let followed = monitor.follow(|entry, state| {
            has_moved |= !entry.event.is_transient();
            if matches!(entry.event, Event::RunStarted(_)) && state.run_attempts().next().is_none()
            {
                history.clear();
            }
            let Some(line) = narrate(entry, state) else { return };
            if *has_been_read {
                pending.has_run_ended |= matches!(entry.event, Event::RunEnded { .. });
                pending.lines.push(line.clone());
            }
            if history.len() == MOST_LINES {
                history.pop_front();
            }
            history.push_back(line);
        });
        if let Err(error) = followed {
            tracing::warn!(%error, "cannot follow the journal");
        }
        has_moved
    }

    /// Says whether it has changed.
    fn read_file(&mut self, buffer: Option<&Document>) -> bool {
        let path = self.project().plan_file();
        let (text, unreadable) = match engine::editors::read_text(&path) {
            Ok((text, _)) => (text, None),
            Err(error) => (String::new(), Some(error)),
        };
        let dialect = engine::dialect_at(&path);
        let is_same = text == self.saved.text && dialect == self.saved.dialect;
        if self.has_been_read && !text.is_empty() && is_same {
            return false;
        }
        let source = match buffer {
            Some(buffer) if buffer.source.text == text && buffer.source.dialect == dialect => {
                Rc::clone(&buffer.source)
            }
            _ => Rc::new(Source::in_dialect(dialect, text, self.saved.columns)),
        };
        let mut problem = unreadable;
        if problem.is_none() && !self.project().is_bare() {
            problem = engine::problem_of(&path, &source.text, source.plan());
        }
        if problem.is_none() {
            self.last_sound = None;
        } else if self.has_been_read && self.problem.is_none() {
            self.last_sound = Some(Rc::clone(&self.saved));
        }
        (self.saved, self.problem) = (source, problem);
        let stories = self.shown().plan().stories.iter().enumerate();
        self.saved_stories = stories.map(|(place, it)| (it.id.clone(), (place, it.mark))).collect();
        true
    }
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

/// Whether they differ in no more than the agents' activity.
fn look_alike(a: &Status, b: &Status) -> bool {
    let run = |status: &Status| {
        let run = status.run.as_ref()?;
        Some((run.headline(), run.pausing, run.iterations))
    };
    a.stories == b.stories && a.summary() == b.summary() && run(a) == run(b)
}
