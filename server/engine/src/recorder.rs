//! Writing a plan's journal, and reading what it says by now.

use std::collections::HashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use host::shared::Shared;
use journal::{Event, Journal, Level, Phase, State};
use message::{Error, Result, text};
use plan::Plan;
use policy::rewording;

use crate::project::Project;
use crate::secrets;
use crate::store::Store;

/// The journal is compacted each time that it has grown by this much.
const COMPACT_EVERY: u64 = 4 << 20;

type WaitListener = Box<dyn Fn(&str) + Send + Sync>;

static WAIT_LISTENER: OnceLock<WaitListener> = OnceLock::new();

/// Has `listener` told what a command of this process waits for, whenever one has to wait.
pub fn on_wait(listener: impl Fn(&str) + Send + Sync + 'static) {
    let _ = WAIT_LISTENER.set(Box::new(listener));
}

/// Whose events a recorder takes.
pub(crate) enum Source {
    Worker,
    Command,
    /// Work that is no part of a run, and so must stay out of the journal. This gets its events.
    Aside(Box<dyn Fn(Event) + Send + Sync>),
}

pub(crate) struct Recorder {
    /// `None` outside a repository, where nothing is recorded.
    store: Option<Store>,
    source: Source,
    journal: Shared<Journal>,
    told: Shared<HashSet<String>>,
    /// The size of the journal at which it is compacted next.
    compact_at: AtomicU64,
}

impl Recorder {
    /// Changes nothing on disk. The store must be created before anything is recorded.
    pub(crate) fn open(project: &Project, source: Source) -> Result<Self> {
        secrets::learn(project);
        let store = project.store();
        let journal = store.as_ref().map(Store::journal).transpose()?;
        let journal = journal.unwrap_or_else(Journal::nowhere);
        let size = if matches!(source, Source::Worker) { 0 } else { journal.size() };
        Ok(Self {
            store,
            source,
            journal: Shared::new(journal),
            told: Shared::default(),
            compact_at: AtomicU64::new(size + COMPACT_EVERY),
        })
    }

    pub(crate) fn record(&self, event: Event) -> Result<()> {
        let event = secrets::masked(event);
        if let Source::Aside(listener) = &self.source {
            listener(event);
            return Ok(());
        }
        let Some(store) = &self.store else { return Ok(()) };
        let is_transient = event.is_transient();
        let mut journal = self.journal.get();
        let written = journal.append(event).and_then(|()| {
            if journal.size() > self.compact_at.load(Ordering::Relaxed) {
                journal.compact()?;
                self.compact_at.store(journal.size() + COMPACT_EVERY, Ordering::Relaxed);
            }
            Ok(())
        });
        if !is_transient {
            host::crash::point();
        }
        written.map_err(|error| Error::file("write", &store.journal_path(), &error))
    }

    /// Records which done stories the user has reworded, so that they keep their history.
    pub(crate) fn note_rewordings(&self, plan: &Plan) -> Result<()> {
        let events = self.with_state(|state| rewording::unrecorded(plan, state));
        let mut rewordings = events.into_iter().filter(|it| matches!(it, Event::Reworded { .. }));
        rewordings.try_for_each(|event| self.record(event))
    }

    pub(crate) fn tell(&self, text: impl Into<String>) -> Result<()> {
        self.record(Event::Notice { level: Level::Info, text: text.into() })
    }

    /// Like [`Self::tell`], unless this run has said the same before.
    pub(crate) fn tell_once(&self, text: String) -> Result<()> {
        let is_news = self.told.get().insert(text.clone());
        if is_news { self.tell(text) } else { Ok(()) }
    }

    pub(crate) fn is_workers(&self) -> bool {
        matches!(self.source, Source::Worker)
    }

    /// Says what is being waited for: a worker in its journal, and a command to whoever gave it.
    pub(crate) fn tell_of_wait(&self, words: String) {
        match (&self.source, WAIT_LISTENER.get()) {
            (Source::Command, Some(listener)) => listener(&words),
            // The wait goes on all the same, and the next entry will show what is wrong.
            _ => drop(self.tell(words)),
        }
    }

    pub(crate) fn warn(&self, text: impl Into<String>) -> Result<()> {
        self.record(Event::Notice { level: Level::Warning, text: text.into() })
    }

    pub(crate) fn enter(
        &self,
        attempt: Option<u32>,
        phase: Phase,
        detail: Option<&str>,
    ) -> Result<()> {
        let detail = detail.map(|detail| text::one_line(detail, 200));
        self.record(Event::Phase { attempt, phase, detail })
    }

    /// Looks at the state, including what other processes have recorded. `look` must not record.
    pub(crate) fn with_state<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        let mut journal = self.journal.get();
        if let Err(error) = journal.refresh() {
            tracing::warn!(%error, "cannot read the journal");
        }
        look(journal.state())
    }
}
