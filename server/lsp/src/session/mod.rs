//! All that the server knows, owned by one thread.
//!
//! Messages only note what has changed. When none is waiting, the session reads what is stale and
//! tells the editor what is new, so a burst of keystrokes or of journal entries is dealt with once.

mod delivery;
mod document;
mod documents;
mod handle;
mod held_up;
mod job;
mod origin;
mod pages;
mod plan_state;
mod plans;
mod story_files;
mod typing;
mod unsaved_files;
mod watcher;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use engine::{FolderOwner, ProcessId, Project};
use lsp_types::{Diagnostic, Url, WorkspaceFoldersChangeEvent};

pub(crate) use document::{Document, Role};
pub(crate) use handle::{Handle, Task};
pub(crate) use job::Job;
pub(crate) use pages::{Page, Pages};
pub(crate) use plan_state::{Pending, PlanState};

use self::held_up::HeldUp;
use self::unsaved_files::UnsavedFiles;
use self::watcher::Watcher;
use crate::capabilities::ClientCaps;
use crate::editor::Editor;
use crate::from_proto;

/// A worker that dies writes nothing, so a live run is also looked at this often.
const LIVE_POLL: Duration = Duration::from_millis(500);
/// How often to look at what cannot be watched: a missing folder, the editor's process, git's
/// reflog, or everything where the system refuses to watch files.
const BLIND_POLL: Duration = Duration::from_secs(2);

pub(crate) struct Session {
    pub(crate) editor: Editor,
    pub(crate) handle: Handle<Self>,
    pub(crate) client: ClientCaps,
    pub(crate) folders: Vec<Folder>,
    pub(crate) documents: HashMap<Url, Document>,
    pub(crate) plans: BTreeMap<PathBuf, PlanState>,
    /// The project of the work that is being started, which its last words will name.
    pub(crate) in_hand: Option<Project>,
    pub(crate) jobs: Vec<Job>,
    pub(crate) pages: Pages,
    watcher: Watcher,
    unsaved: UnsavedFiles,
    pub(crate) held_up: HeldUp,
    /// Whether to look for plans again.
    must_search: bool,
    /// Whether there is much free memory to give back. What a keystroke frees, the next one needs.
    pub(crate) must_trim: bool,
    /// The failures in the files of stories' folders, as the editor last heard.
    pub(crate) failures: BTreeMap<Url, Vec<Diagnostic>>,
    /// The plans, each with its problem, as the editor last heard.
    pub(crate) announced: Vec<(PathBuf, Option<String>)>,
    /// Whether news is held back until the editor has read what it was sent.
    pub(crate) is_awaiting_editor: bool,
    /// Counts the opens and edits, to tell which plan was touched last.
    clock: u64,
}

pub(crate) struct Folder {
    /// As the editor spells it, which may be through a link.
    uri: Url,
    /// For a story's folder, the checkout that it belongs to.
    pub(crate) path: PathBuf,
    is_storys: bool,
}

impl Session {
    pub(crate) fn new(editor: Editor, handle: Handle<Self>) -> Self {
        let listener = handle.clone();
        let watcher = Watcher::new(move |changes| {
            listener.tell(|session| match changes {
                Some((paths, change)) => paths.iter().for_each(|it| session.on_disk(it, change)),
                None => session.look_again(),
            });
        });
        Self {
            editor,
            watcher,
            unsaved: UnsavedFiles::default(),
            held_up: HeldUp::default(),
            handle,
            client: ClientCaps::default(),
            folders: Vec::new(),
            documents: HashMap::new(),
            plans: BTreeMap::new(),
            in_hand: None,
            jobs: Vec::new(),
            pages: Pages::default(),
            must_search: false,
            must_trim: false,
            announced: Vec::new(),
            failures: BTreeMap::new(),
            is_awaiting_editor: false,
            clock: 0,
        }
    }

    pub(crate) fn initialize(&mut self, client: ClientCaps, folders: &[Url]) {
        self.client = client;
        self.unsaved.editor_process = client.process_id.and_then(ProcessId::of);
        self.folders = folders.iter().filter_map(Folder::new).collect();
    }

    pub(crate) fn change_folders(&mut self, event: &WorkspaceFoldersChangeEvent) {
        self.folders.retain(|folder| event.removed.iter().all(|it| it.uri != folder.uri));
        self.folders.extend(event.added.iter().filter_map(|it| Folder::new(&it.uri)));
        self.must_search = true;
    }

    /// A command counts as touching its plan, so that the next one stays there.
    pub(crate) fn take_in_hand(&mut self, project: Option<Project>) {
        if let Some(plan) = project.as_ref().and_then(|it| self.plans.get_mut(&it.plan_file())) {
            self.clock += 1;
            plan.touched = self.clock;
        }
        self.in_hand = project;
    }

    /// Whether all that is new is in buffers that have had diagnostics before.
    pub(crate) fn has_only_typing(&self) -> bool {
        !self.must_search
            && self.plans.values().all(PlanState::is_current)
            && self.documents.values().all(|it| it.has_diagnostics || !it.needs_diagnostics)
    }

    /// Takes nothing on disk to be as it was.
    pub(crate) fn look_again(&mut self) {
        self.must_search = true;
        self.plans.values_mut().for_each(PlanState::mark_all_stale);
        self.documents.values_mut().for_each(Document::mark_file_stale);
    }

    /// A file's URI as the editor would spell it.
    pub(crate) fn uri_of(&self, path: &Path) -> Url {
        let through_folder = |folder: &Folder| {
            let spelt = folder.uri.to_file_path().ok()?.join(path.strip_prefix(&folder.path).ok()?);
            Url::from_file_path(spelt).ok()
        };
        (self.document_at(path).map(|document| document.uri.clone()))
            .or_else(|| self.folders.iter().filter(|it| !it.is_storys).find_map(through_folder))
            .unwrap_or_else(|| Url::from_file_path(path).expect("our paths are absolute"))
    }

    /// How long to wait for a message before looking unasked. An idle session waits for ever.
    pub(crate) fn patience(&self) -> Option<Duration> {
        let is_live = self.plans.values().any(|plan| plan.monitor.is_live());
        if is_live || self.documents.values().any(|document| document.origin.is_undecided()) {
            Some(LIVE_POLL)
        } else if self.watcher.is_blind()
            || self.unsaved.must_watch_editor()
            || self.held_up.is_waiting()
        {
            Some(BLIND_POLL)
        } else {
            None
        }
    }

    pub(crate) fn poll(&mut self) {
        if self.watcher.is_blind() {
            self.look_again();
        }
        let live = self.plans.values_mut().filter(|plan| plan.monitor.is_live());
        live.for_each(PlanState::mark_journal_stale);
        for document in self.documents.values_mut() {
            document.must_compare |= document.origin.is_undecided();
        }
        self.check_on_editor();
    }
}

impl Folder {
    fn new(uri: &Url) -> Option<Self> {
        let path = from_proto::path(uri).ok()?;
        let checkout = FolderOwner::of(&path).map(|owner| owner.root);
        Some(Self {
            is_storys: checkout.is_some(),
            path: checkout.unwrap_or(path),
            uri: uri.clone(),
        })
    }
}
