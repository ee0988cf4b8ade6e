//! Telling the editor what is new.

use std::path::PathBuf;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{MessageType, PublishDiagnosticsParams, Url};
use message::text;
use protocol::{RunStatus, Tone};

use crate::editor::Editor;
use crate::ext::{self, Outgoing};
use crate::features;
use crate::session::{Pending, PlanState, Session};

pub(crate) fn publish(session: &mut Session) {
    session.catch_up();
    if session.editor.has_backlog() {
        return await_editor(session);
    }
    session.offer_missing_writes();
    let mut pending: Vec<(PathBuf, Pending)> = (session.plans.iter_mut())
        .map(|(path, plan)| (path.clone(), std::mem::take(&mut plan.pending)))
        .collect();
    for (path, pending) in pending.iter_mut().filter(|(_, pending)| !pending.lines.is_empty()) {
        let lines = std::mem::take(&mut pending.lines);
        let params = ext::LogParams { plan: session.uri_of(path), lines };
        session.editor.notify::<ext::Logged>(Outgoing(params));
    }

    let is_broken = |path| session.plans[path].problem.is_some();
    let has_last_status = pending.iter().any(|(path, it)| it.has_status && is_broken(path));
    let has_new_plans = note_plans(session);
    if has_new_plans || has_last_status {
        session.editor.notify::<ext::PlansChanged>(());
    }
    let needs_refresh = has_new_plans || pending.iter().any(|(_, pending)| pending.needs_refresh);
    publish_diagnostics(session, needs_refresh);
    if needs_refresh {
        refresh_decorations(session);
    }
    if has_new_plans || pending.iter().any(|(_, pending)| pending.has_status) {
        publish_failures(session);
    }

    for (path, pending) in pending {
        let Some(plan) = session.plans.get_mut(&path) else { continue };
        // Reading a plan takes more memory than keeping it.
        session.must_trim |= pending.was_read && plan.saved.is_long();
        if session.client.shows_progress {
            show_progress(&session.editor, plan, &pending);
        }
        if pending.has_status && plan.problem.is_none() {
            session.editor.notify::<ext::StatusChanged>(Outgoing(plan.status.clone()));
        }
        for notice in pending.notices {
            if session.client.wants_notices {
                let words = format!("{}: {}", plan.status.plan, notice.text);
                session.editor.say(message_type(notice.tone), &words);
            }
            session.editor.notify::<ext::Noticed>(Outgoing(notice));
        }
    }
}

/// Answers a keystroke at once. Telling the loop of it writes to the disk, and changes no diagnostic.
pub(crate) fn publish_typing(session: &mut Session) {
    if session.has_only_typing() && !session.editor.has_backlog() {
        publish_diagnostics(session, false);
    }
}

/// Meanwhile the news stays in the session, where the latest takes the place of what came before.
fn await_editor(session: &mut Session) {
    if !std::mem::replace(&mut session.is_awaiting_editor, true) {
        let handle = session.handle.clone();
        session.editor.after_backlog(move || handle.tell(|it| it.is_awaiting_editor = false));
    }
}

/// Says whether the plans or their problems are others than the editor has heard of.
fn note_plans(session: &mut Session) -> bool {
    let problem = |plan: &PlanState| plan.problem.as_ref().map(|problem| problem.cause.clone());
    let plans = session.plans.iter().map(|(path, plan)| (path.clone(), problem(plan)));
    std::mem::replace(&mut session.announced, plans.collect()) != session.announced
}

fn publish_diagnostics(session: &mut Session, for_all: bool) {
    let stale = session.documents.values().filter(|it| for_all || it.needs_diagnostics);
    for uri in stale.map(|document| document.uri.clone()).collect::<Vec<Url>>() {
        let diagnostics = features::diagnostics(session, &session.documents[&uri]);
        let Some(document) = session.documents.get_mut(&uri) else { continue };
        document.needs_diagnostics = false;
        if std::mem::replace(&mut document.has_diagnostics, diagnostics.is_some())
            || diagnostics.is_some()
        {
            let (diagnostics, version) = (diagnostics.unwrap_or_default(), document.version);
            let params = PublishDiagnosticsParams::new(uri, diagnostics, Some(version));
            session.editor.notify::<PublishDiagnostics>(params);
        }
    }
}

/// These files need not be open.
fn publish_failures(session: &mut Session) {
    let now = features::failures_in_folders(session);
    let before = std::mem::replace(&mut session.failures, now);
    let mended = before
        .keys()
        .filter(|uri| !session.failures.contains_key(uri))
        .map(|uri| (uri, Vec::new()));
    let changed = session.failures.iter().filter(|(uri, list)| before.get(uri) != Some(list));
    for (uri, list) in mended.chain(changed.map(|(uri, list)| (uri, list.clone()))) {
        session.editor.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(
            uri.clone(),
            list,
            None,
        ));
    }
}

fn refresh_decorations(session: &Session) {
    if session.documents.is_empty() {
        return;
    }
    if session.client.refreshes_lenses {
        session.editor.refresh_lenses();
    }
    if session.client.refreshes_hints {
        session.editor.refresh_hints();
    }
}

fn show_progress(editor: &Editor, plan: &mut PlanState, pending: &Pending) {
    let run = plan.status.run.as_ref().filter(|run| run.is_active() || pending.has_run_ended);
    let Some(run) = run else { return plan.progress = None };
    let (message, percent) = (doing(run), plan.status.percent());
    match &plan.progress {
        Some(progress) => progress.report(&message, percent),
        None => plan.progress = Some(editor.progress(ext::NAME, &message, percent)),
    }
    if !run.is_active() {
        plan.progress = None;
    }
}

/// `US-002 agent: Bash: npm test`. Several jobs leave no room for their activity.
fn doing(run: &RunStatus) -> String {
    let detail = match &run.jobs[..] {
        _ if !run.is_active() => return format!("ended: {}", run.message.as_deref().unwrap_or("")),
        [job] => job.activity.as_ref(),
        _ => run.message.as_ref(),
    };
    let pausing = if run.pausing { " (pausing)" } else { "" };
    let detail = detail.map(|it| format!(": {}", text::one_line(it, 100))).unwrap_or_default();
    format!("{}{pausing}{detail}", run.headline())
}

fn message_type(tone: Tone) -> MessageType {
    match tone {
        Tone::Failure => MessageType::ERROR,
        Tone::Warning => MessageType::WARNING,
        Tone::Detail | Tone::Info | Tone::Success => MessageType::INFO,
    }
}
