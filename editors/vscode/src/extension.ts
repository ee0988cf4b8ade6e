/** Shows what `ralph-loop lsp` says and forwards what the user asks. It knows no plan or loop logic. */

import { commands, type ExtensionContext, workspace } from "vscode";

import { Activity } from "./activity";
import { registerCommands } from "./commands";
import { TypedWords } from "./commands/typedWords";
import { Details } from "./details";
import { explainServer } from "./errors";
import { Folders } from "./folders";
import { showGutterMarks } from "./gutter";
import { showNotices } from "./notices";
import { Report } from "./pages/report";
import { TranscriptPage } from "./pages/transcript";
import { Plans } from "./plans";
import { StoryFiles } from "./review/documents";
import { Drafts } from "./review/drafts";
import { showProblems } from "./review/problems";
import { provideProposals } from "./review/proposal";
import { Review } from "./review/review";
import { UnfinishedComment } from "./review/unfinished";
import { Server } from "./server";
import { showStatusBar } from "./statusBar";
import { showTree } from "./tree";
import { reportUnsaved } from "./unsaved";
import { followSetup } from "./welcome";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = (running = new Server(context));
  const plans = new Plans(server);
  showNotices(server, plans);
  const details = new Details(server, plans);
  const unfinished = new UnfinishedComment(context.workspaceState);
  const review = new Review(server, plans, details, unfinished, context.extensionUri);
  const views = {
    activity: new Activity(server, plans),
    review,
    drafts: new Drafts(server, plans, details, unfinished),
    unfinished,
    transcript: new TranscriptPage(server, plans, context.extensionUri),
    report: new Report(server, plans),
    folders: new Folders(server, plans, review),
  };
  const typed = new TypedWords(context.workspaceState);
  context.subscriptions.push(
    details,
    ...Object.values(views),
    registerCommands({ server, plans, typed, ...views }),
    commands.registerCommand("ralphLoop.tour", () => openTour(context)),
    new StoryFiles(server, details),
    provideProposals(server),
    showProblems(server, plans, details),
    followSetup(server, plans),
    showTree(server, plans),
    showStatusBar(plans),
    showGutterMarks(server, plans),
    reportUnsaved(server),
    workspace.onDidGrantWorkspaceTrust(() => start(server)),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("ralphLoop.path")) void start(server);
    }),
  );
  void start(server);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/**
 * VS Code reads the extensions' walkthroughs only when it is first asked about one, and answers that
 * request with its own. So it is first asked about a step that does not exist, which it refuses.
 */
async function openTour({ extension }: ExtensionContext): Promise<void> {
  const tour = `${extension.id}#start`;
  await Promise.allSettled([commands.executeCommand("welcome.markStepIncomplete", `${tour}#none`)]);
  await commands.executeCommand("workbench.action.openWalkthrough", tour);
}

/** Any Markdown file wakes the extension, so it complains only where Ralph is plainly in use. */
async function start(server: Server): Promise<void> {
  await server.restart();
  if (server.state.kind !== "unusable") return;
  const signs = await workspace.findFiles("**/{prd.json,ralph-loop.toml}", "**/node_modules", 1);
  if (signs.length > 0) explainServer(server.state);
}
