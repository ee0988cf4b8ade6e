import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Editor } from "./support/editor.mjs";
import { required } from "./support/project.mjs";

test("nothing runs until the workspace is trusted; an old or missing binary is explained", async (t) => {
  const editor = await Editor.launch(required("UNIVERSAL_VSIX"), { asksForTrust: true });
  const project = editor.project({ stories: ["Add a cart"] });
  const [binary, trace] = [join(editor.env.PATH, "ralph-loop"), join(project.scratch, "ran")];
  fs.writeFileSync(binary, `#!/bin/sh\n: > '${trace}'; echo ralph-loop 0.0.1\n`, { mode: 0o755 });
  const window = await editor.openFor(t, [project]);
  t.after(() => editor.close());

  await window.statusBar("Restricted Mode").waitFor();
  await window.openView();
  await window.view.getByText("starts nothing until you trust").waitFor();
  await window.command("Ralph: Start the Loop");
  await window.notice("starts nothing until you trust").waitFor();
  await window.photograph("untrusted");
  assert.equal(fs.existsSync(trace), false);

  await window.view.getByRole("button", { name: "Manage Workspace Trust" }).click();
  await window.page
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await window.notice("is version 0.0.1, but this extension needs").waitFor();
  assert.equal(fs.existsSync(trace), true);
  await window.page
    .locator(".monaco-modal-editor-block")
    .getByRole("button", { name: /^Close/ })
    .first()
    .click();

  fs.rmSync(binary);
  await window.notice("is version 0.0.1").getByRole("button", { name: "Try Again" }).click();
  await window.notice("not on PATH").waitFor();
  await window.photograph("missing binary");

  fs.symlinkSync(required("RALPH_LOOP_BIN"), binary);
  await window.view.getByRole("button", { name: "Try Again" }).click();
  await window.row(/US-001 Add a cart/).waitFor();
});
