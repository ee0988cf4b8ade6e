/** The report on a plan's latest run. */

import { env, ViewColumn, type WebviewPanel, window } from "vscode";

import { notify } from "./notify";
import { requests, type Target } from "./protocol";
import type { Server } from "./server";

let panel: WebviewPanel | undefined;

/** The server's page is self-contained. It gets no scripts, commands or files. */
export async function showReport(server: Server, { plan }: Target): Promise<void> {
  const page = await server.request(requests.report, { plan, format: "html" });
  if (!panel) {
    panel = window.createWebviewPanel("ralphLoop.report", "Ralph Report", ViewColumn.One, {
      enableFindWidget: true,
      localResourceRoots: [],
    });
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.webview.html = page;
  panel.reveal();
}

export async function copyReport(server: Server, { plan }: Target): Promise<void> {
  await env.clipboard.writeText(
    await server.request(requests.report, { plan, format: "markdown" }),
  );
  notify("Information", "The report is on the clipboard, ready for a pull request.");
}
