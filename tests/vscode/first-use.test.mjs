import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Editor } from "./support/editor.mjs";
import { PRINT_EVENTS, required } from "./support/project.mjs";

const STORY = {
  id: "US-001",
  title: "Draw the board",
  acceptanceCriteria: ["board.txt exists"],
  passes: false,
};

test("from a plain folder to a landed story, with no terminal", async (t) => {
  const editor = await Editor.launch(required("PLATFORM_VSIX"));
  const project = editor.project({ name: "game" });
  fs.rmSync(join(project.root, ".git"), { recursive: true });
  fs.rmSync(join(editor.env.HOME, ".gitconfig"));
  project.write("check.sh", "test -e ready\n");
  project.write(".gitignore", "ready\n");
  // A script under the name of an agent, so that it is found.
  project.tool(
    "claude",
    `${PRINT_EVENTS}
    case $1 in --version) echo 2.1.0; exit ;; esac
    cat > /dev/null
    if [ "$RALPH_STORY_ID" ]; then echo 'nine squares' > board.txt
    else echo '${JSON.stringify({ userStories: [STORY] }, null, 2)}' > "$RALPH_PLAN"; fi
    finish 'I assumed two players.'`,
  );
  const window = await editor.openFor(t, [project]);
  t.after(() => editor.close());

  await window.openView();
  const setUp = window.view.getByRole("button", { name: "Set Up This Folder" });
  await setUp.waitFor();
  await window.photograph("welcome");
  await window.view.getByText("take the tour").click();
  await window.page.getByText("Step once, then let it run").first().waitFor();
  await window.webview.getByText("A plan is a list of small stories").waitFor();
  assert.equal(await window.tab("Setup VS Code").count(), 0);
  await window.photograph("walkthrough");

  await setUp.click();
  await window.pick("Stories");
  await window.answer("must pass before a story is done", "sh check.sh");
  await window.answer("Is there another?", "");
  await window.answer("ready for the checks", ": > ready");
  await window.answer("Is there another?", "");
  await window.answer("Which name", "Ada");
  await window.answer("which email address", "ada@example.invalid");
  await window
    .dialog("a git repository?")
    .getByRole("button", { name: "Commit and Continue" })
    .click();
  await window.lens("Write a plan").waitFor();
  await window.photograph("set up");

  await window.row("have an agent write the plan").click();
  await window.pick("An idea");
  await window.answer("What should be built?", "Tic-tac-toe.");
  await window.notice("I assumed two players").waitFor();
  await window.photograph("planned");
  await window.press(/^US-001 Draw the board/, "Step a Story");

  await window.row(/^US-001.*to review/).waitFor();
  assert.equal(project.story("US-001").evidence, "checked");
  assert.match(project.git("log", "-1", "--format=%an %s"), /^Ada .*Draw the board/);
});
