// code-server with a packaged extension, and a browser to look at it.

import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

import { chromium } from "playwright-core";

import { bareEnvironment, PATIENCE_MILLIS, Project, required, scratch, until } from "./project.mjs";
import { installServiceWorker } from "./service-worker.mjs";
import { untilWatched } from "./watcher.mjs";
import { Window } from "./window.mjs";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  // As on the desktop. code-server's own default would hide what happens to unsaved buffers.
  "files.autoSave": "off",
};

// Those that draw what the tests look at, or act on a plan's file. Each slows every window's start.
const BUILT_IN_EXTENSIONS = [
  "diff",
  "javascript",
  "json",
  "json-language-features",
  "log",
  "markdown-basics",
  "markdown-language-features",
  "media-preview",
  "theme-defaults",
  "theme-seti",
  "yaml",
];

// A window is gone before optimised code has paid for its compiling.
const BROWSER_FLAGS = ["--disable-gpu", "--js-flags=--no-turbofan --no-maglev"];

function linkBuiltInExtensions(program) {
  const folder = scratch("built-in");
  for (const name of [...BUILT_IN_EXTENSIONS, "node_modules"]) {
    fs.symlinkSync(join(program, "lib", "vscode", "extensions", name), join(folder, name));
  }
  return folder;
}

export class Editor {
  env = bareEnvironment();

  static async launch(vsix, { asksForTrust = false, settings = {} } = {}) {
    const editor = new Editor();
    await editor.#serve(vsix, asksForTrust, settings);
    const executablePath = execFileSync("sh", ["-c", "command -v chromium-headless-shell"])
      .toString()
      .trim();
    editor.browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
    return editor;
  }

  async #serve(vsix, asksForTrust, settings) {
    const data = scratch("code-server");
    fs.mkdirSync(join(data, "User"));
    const settingsFile = join(data, "User", "settings.json");
    fs.writeFileSync(settingsFile, JSON.stringify({ ...SETTINGS, ...settings }));

    const prefix = required("CODE_SERVER");
    const node = join(prefix, "bin", "node");
    const program = join(prefix, "share", "code-server");
    const common = [
      join(program, "out", "node", "entry.js"),
      `--builtin-extensions-dir=${linkBuiltInExtensions(program)}`,
      `--user-data-dir=${data}`,
      `--extensions-dir=${join(data, "extensions")}`,
      "--disable-telemetry",
      "--disable-update-check",
    ];
    // VSCODE_CLI keeps it from taking a login shell's PATH, which might hold a real agent.
    const env = { ...this.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    env.NODE_COMPILE_CACHE = join(tmpdir(), "compile-cache");
    execFileSync(node, [...common, "--install-extension", vsix], { env });

    const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-getting-started-override"];
    if (!asksForTrust) flags.push("--disable-workspace-trust");
    this.server = spawn(node, [...common, ...flags], { env, stdio: ["ignore", "pipe", "ignore"] });
    let output = "";
    this.server.stdout.on("data", (chunk) => (output += chunk));
    await until("code-server listens", () => {
      this.url = /listening on (http:\S+)\s/.exec(output)?.[1];
      return this.url;
    });
  }

  project(options) {
    return new Project(this.env, options);
  }

  /** Opens a window on the projects, with a file of the first in its editor. */
  async open(projects, { file, viewport = { width: 1400, height: 850 } } = {}) {
    const [first] = projects;
    const url = new URL(this.url);
    if (projects.length === 1) {
      url.searchParams.set("folder", first.root);
    } else {
      const workspace = join(first.scratch, "all.code-workspace");
      const folders = projects.map(({ root }) => ({ path: root }));
      fs.writeFileSync(workspace, JSON.stringify({ folders }));
      url.searchParams.set("workspace", workspace);
    }
    if (file) {
      const uri = `vscode-remote://${url.host}${join(first.root, file)}`;
      url.searchParams.set("payload", JSON.stringify([["openFile", uri]]));
    }
    // One context for all windows, for the sake of its cache. Compression only costs, on loopback.
    const extraHTTPHeaders = { "accept-encoding": "identity" };
    this.context ??= await this.browser.newContext({ extraHTTPHeaders });
    const page = await this.context.newPage();
    page.setDefaultTimeout(PATIENCE_MILLIS);
    await page.setViewportSize(viewport);
    const load = async () => {
      await page.goto(url.href);
      await page.locator(".monaco-workbench .statusbar").waitFor({ timeout: 2 * PATIENCE_MILLIS });
    };
    await load();
    if (projects.length > 1) {
      // Under load, code-server has come up with none of a workspace file's folders.
      const folder = page.locator(".explorer-folders-view").getByText(basename(first.root)).first();
      await folder.waitFor({ timeout: PATIENCE_MILLIS / 2 }).catch(load);
      await folder.waitFor();
    }
    await installServiceWorker(page);
    for (const { root } of projects) await untilWatched(root);
    return new Window(page);
  }

  /** Opens a window for one test. */
  async openFor(test, projects, options) {
    const window = await this.open(projects, options);
    const describeIfFailed = async ({ error, name }) => {
      if (error) test.diagnostic(`after "${name}": ${await window.describe()}`);
    };
    test.afterEach(describeIfFailed);
    test.after(async () => {
      await describeIfFailed(test);
      await window.photograph(`end of ${test.name}`);
      await window.page.close();
    });
    return window;
  }

  async close() {
    await this.browser?.close();
    this.server?.kill();
  }
}
