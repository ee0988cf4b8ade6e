// Makes docs/images/vscode.png: `.ci/vscode screenshot.mjs`.
// The editor, the loop and the checks are real. The agent is a script, at a made-up price.

import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";

import { Editor } from "./support/editor.mjs";
import { required, until } from "./support/project.mjs";

const story = (title, acceptanceCriteria, more) => ({ title, acceptanceCriteria, ...more });
const stories = [
  story("Store invoices", ["An invoice survives a restart"]),
  story("Add VAT to totals", ["Totals round half up, to the cent"]),
  story("Email reminders", ["A reminder goes out 3 days after the due date"]),
  story("Export as CSV", ["One row for each invoice", "Commas in names are quoted"]),
  story("Filter by status", ["Paid, open and overdue can be chosen"]),
  story("Schedule exports", ["An export runs every Monday"], { dependsOn: ["US-004"] }),
];

const agent = `
work() { mkdir -p src; echo "export const story = '$RALPH_STORY_ID';" > "src/$1"; }
say() { echo "$1"; sleep 1; }
case $RALPH_STORY_ID in
  US-001) work store.js; claim ;;
  US-002) work vat.js; claim ;;
  US-003) echo '<promise>BLOCKED: Which mail service should send the reminders?</promise>' ;;
  US-004)
    if mkdir "$SCRATCH/tried" 2>/dev/null; then
      work csv.js; echo 'not ok 7 - quotes a comma in a name' > broken; claim
    else
      say 'Read src/csv.js'; say 'Edit src/csv.js'; wait_at photographed
    fi ;;
esac`;

/** Moves the right edge of a part of the window sideways, or its top edge up or down. */
async function dragEdge(part, by) {
  const { x, y, width, height } = await part.boundingBox();
  const from = by.x ? { x: x + width, y: y + height / 2 } : { x: x + width / 2, y };
  const { mouse } = part.page();
  await mouse.move(from.x, from.y);
  await mouse.down();
  await mouse.move(from.x + by.x, from.y + by.y);
  await mouse.up();
}

const editor = await Editor.launch(required("PLATFORM_VSIX"), {
  settings: { "breadcrumbs.enabled": false, "editor.stickyScroll.enabled": false },
});
try {
  const settings = "agent.cost_per_iteration = 0.35";
  const project = editor.project({ name: "invoices", stories, agent, settings });
  project.cli("start");
  await until("the second attempt at US-004 is under way", () =>
    project.status().run?.jobs.some((job) => job.activity?.startsWith("Edit")),
  );
  project.cli("accept", "US-001");

  const viewport = { width: 1280, height: 850 };
  const window = await editor.open([project], { file: "prd.json", viewport });
  await window.openView();
  await dragEdge(window.view, { x: 100, y: 0 });
  await window.statusBar("US-004 agent").click();
  await window.line("Edit src/csv.js").waitFor();
  await dragEdge(window.page.locator(".part.panel"), { x: 0, y: 40 });
  await window.expand(/^US-004/);
  await window.row("Attempt 2, running").waitFor();
  await window
    .row(/^US-004/)
    .getByText("Export as CSV")
    .click();
  await window.line("Commas in names").waitFor();
  await window.lens(/./).waitFor();
  await window.page.mouse.move(250, 600);

  const shown = await window.page.locator(".monaco-workbench").innerText();
  assert.ok(!shown.includes(tmpdir()), "the picture would show a path of this machine");
  const path = fileURLToPath(new URL("../../docs/images/vscode.png", import.meta.url));
  await window.page.screenshot({ path });
  project.cli("stop");
} finally {
  await editor.close();
}
