// What a user sees and does in one VS Code window.

import { join } from "node:path";

import { until } from "./project.mjs";

const TOOLTIP_MILLIS = 5000;

export class Window {
  constructor(page) {
    this.page = page;
  }

  async openView() {
    await this.page
      .locator(".activitybar")
      .getByRole("tab", { name: /^Ralph/ })
      .click();
  }

  get view() {
    return this.page.locator(".part.sidebar");
  }

  get badge() {
    const tab = this.page.locator(".activitybar").getByRole("tab", { name: /^Ralph/ });
    return tab.locator(".badge-content");
  }

  row(name) {
    return this.view.getByRole("treeitem", { name });
  }

  /** Presses one of a row's inline buttons. */
  async press(rowName, button) {
    const target = this.row(rowName).getByRole("button", { name: button });
    // A row that is redrawn or moved forgets the mouse.
    await until(`${rowName} offers ${button}`, async () => {
      await this.row(rowName).hover();
      return target.isVisible();
    });
    await target.click();
  }

  async tooltip(rowName) {
    const tooltip = this.page.locator(".workbench-hover");
    // A row that is redrawn drops its tooltip, until the mouse comes anew.
    await until(`${rowName} has a tooltip`, async () => {
      await this.page.mouse.move(0, 0);
      await this.row(rowName).locator(".label-name").hover();
      return tooltip.waitFor({ timeout: TOOLTIP_MILLIS }).then(
        () => true,
        () => false,
      );
    });
    return tooltip;
  }

  async expand(rowName) {
    await this.row(rowName).locator(".monaco-tl-twistie").click();
  }

  statusBar(text) {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  notice(text) {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  dialog(text) {
    return this.page.locator(".monaco-dialog-box", { hasText: text });
  }

  tab(text) {
    return this.page.locator(".tab", { hasText: text });
  }

  /** Waits until the file is the active editor, with the cursor on this line. */
  async cursorIn(file, line) {
    await this.page
      .locator(".editor-group-container.active .tab.active", { hasText: file })
      .waitFor();
    await this.statusBar(`Ln ${line}, Col 1`).waitFor();
  }

  get unsavedTab() {
    return this.page.locator(".tab.dirty");
  }

  /** A line in any editor, diff or output channel. */
  line(text) {
    return this.page.locator(".view-line", { hasText: text }).first();
  }

  lens(text) {
    return this.page.locator(".codelens-decoration a", { hasText: text }).first();
  }

  get gutterMarks() {
    return this.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]");
  }

  /** VS Code's own frame around a page. */
  get #webviewHost() {
    return this.page.frameLocator("iframe.webview.ready:visible");
  }

  /** The story's page, or the report. */
  get webview() {
    return this.#webviewHost.frameLocator("#active-frame");
  }

  /** A link or a button on the story's page. */
  link(name) {
    return this.webview.getByRole("link", { name, exact: true });
  }

  /**
   * Presses a link or a button on the story's page. VS Code polls whether a page has the focus. If
   * it saw that only after the click, it would take the focus from whatever the link has opened.
   */
  async follow(name) {
    const activePage = this.page.locator(".editor-group-container.active [id^=webview-editor]");
    await until(`the page with ${name} has the focus`, async () => {
      // It would never hear of a focus that left and came back between two polls.
      await this.#nextFocusPoll();
      await this.link(name).focus();
      return (await activePage.count()) > 0;
    });
    await this.link(name).click();
  }

  async #nextFocusPoll() {
    await this.#webviewHost.locator(":root").evaluate(
      ({ ownerDocument }) =>
        new Promise((resolve) => {
          ownerDocument.hasFocus = () => {
            delete ownerDocument.hasFocus;
            resolve();
            return ownerDocument.hasFocus();
          };
        }),
    );
  }

  /** The list under a heading of the story's page. */
  section(title) {
    return this.webview.locator(`h2:has-text("${title}") + ul`);
  }

  /** The one of several pages in sight that has this text. */
  async pageWith(text) {
    let found;
    await until(`a page has ${text}`, async () => {
      for (const frame of this.page.frames()) {
        if (
          await frame
            .locator("main")
            .getByText(text)
            .count()
            .catch(() => 0)
        )
          found = frame;
      }
      return found;
    });
    return found;
  }

  /** A row of the Problems view, or of the Comments view. */
  panelRow(text) {
    return this.page.locator(".part.panel .monaco-list-row", { hasText: text });
  }

  thread(text) {
    return this.page.locator(".review-widget:visible", { hasText: text });
  }

  async comment(lineText, text, lastLine) {
    await this.startComment(lineText, text, lastLine);
    await this.addComment(text);
  }

  /** Presses the plus in a diff's margin, or drags it down to `lastLine`, and types. */
  async startComment(lineText, text, lastLine = lineText) {
    const plus = this.page.locator(".comment-range-glyph.line-hover:visible");
    await until(`${lineText} can be commented on`, async () => {
      await this.page.mouse.move(0, 0);
      await this.line(lineText).hover({ position: { x: 20, y: 8 } });
      return (await plus.count()) > 0;
    });
    const [from, to] = [await plus.first().boundingBox(), await this.line(lastLine).boundingBox()];
    const { mouse } = this.page;
    await mouse.move(from.x + from.width / 2, from.y + from.height / 2);
    await mouse.down();
    await mouse.move(from.x + from.width / 2, to.y + to.height / 2, { steps: 3 });
    await mouse.up();

    await this.page.locator(".review-widget .monaco-editor.focused").waitFor();
    await this.page.keyboard.insertText(text);
  }

  async addComment(text) {
    await this.thread("Add Comment")
      .locator(".monaco-button:not(.disabled)", { hasText: "Add Comment" })
      .click();
    await this.page.locator(".review-comment", { hasText: text }).waitFor();
  }

  /** Replaces a whole line of the active editor. */
  async retype(lineText, text) {
    await this.page
      .locator(".editor-group-container.active .view-line", { hasText: lineText })
      .click();
    for (const key of ["End", "Shift+Home"]) await this.page.keyboard.press(key);
    await this.page.keyboard.insertText(text);
    await this.page.locator(".editor-group-container.active .tab.active.dirty").waitFor();
  }

  async reload() {
    // A page that takes the focus back would close the palette.
    await this.view.locator(".title-label").click();
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.page.locator(".monaco-workbench .statusbar").waitFor();
  }

  get quickInput() {
    return this.page.locator(".quick-input-widget");
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.quickInput.locator("input[type=text]").fill(`>${title}`);
    // Until the list is filtered, a recent command is in a row that another will take over.
    const rows = this.quickInput.locator(".monaco-list-row:has(.highlight)", { hasText: title });
    await rows.first().click();
  }

  /** Notifications can cover what a test wants to click. */
  async clearNotices() {
    await this.command("Notifications: Clear All Notifications");
  }

  async pick(text) {
    await this.quickInput.locator(".monaco-list-row", { hasText: text }).first().click();
  }

  /** Waits for an input box that shows `question`, and answers it. */
  async answer(question, text) {
    await this.quickInput.getByText(question).waitFor();
    await this.quickInput.locator("input[type=text]").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** Types just before the closing quote and comma of a line of JSON. */
  async typeInto(lineText, text) {
    await this.line(lineText).click();
    for (const key of ["End", "ArrowLeft", "ArrowLeft"]) await this.page.keyboard.press(key);
    await this.page.keyboard.insertText(text);
    await this.unsavedTab.waitFor();
  }

  /** What is in sight, for the log of a test that has failed. */
  async describe() {
    const parts = {
      tabs: ".tab",
      "active tab": ".editor-group-container.active .tab.active",
      rows: ".part.sidebar .monaco-list-row",
      notices: ".notification-toast",
      questions: ".monaco-dialog-box, .quick-input-widget:visible",
      status: ".statusbar-item",
    };
    const seen = {};
    for (const [name, selector] of Object.entries(parts)) {
      seen[name] = await this.page.locator(selector).allInnerTexts();
    }
    return JSON.stringify(seen);
  }

  /** Keeps a picture if SCREENSHOTS names a folder. */
  async photograph(name) {
    if (!process.env.SCREENSHOTS) return;
    const path = join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "-").slice(0, 40)}.png`);
    await this.page.screenshot({ path });
  }
}
