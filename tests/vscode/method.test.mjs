import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Editor } from "./support/editor.mjs";
import { required } from "./support/project.mjs";

let editor;
before(async () => (editor = await Editor.launch(required("PLATFORM_VSIX"))));
after(() => editor.close());

test("the welcome view leads to a plan", async (t) => {
  const project = editor.project({});
  const window = await editor.openFor(t, [project]);
  await window.openView();
  const setUp = window.view.getByRole("button", { name: "Set Up This Folder" });
  await setUp.waitFor();
  await window.photograph("welcome");
  await window.view.getByText("take the tour").click();
  await window.page.getByText("Step once, then let it run").first().waitFor();
  await window.webview.getByText("A plan is a list of small stories").waitFor();
  await window.photograph("walkthrough");

  await setUp.click();
  await window.pick("Stories");
  await window.row(/prd\.json/).waitFor();
  assert.ok(project.has("ralph-loop.toml"));
});

test("a plan is given a sign, finished, reported and archived", async (t) => {
  const project = editor.project({ stories: ["Add a cart", "Send receipts"] });
  project.cli("step");
  const window = await editor.openFor(t, [project]);
  await window.openView();
  await window.row(/^US-002/).waitFor();

  await window.command("Ralph: Add a Sign");
  await window.answer("Every attempt from now on", "Prices are in cents");
  await window.notice("every agent from now on").waitFor();
  assert.match(project.cli("prompt"), /Prices are in cents/);

  await window.command("Ralph: Start the Loop");
  await window.notice("2 of 2 done").getByRole("button", { name: "Report" }).click();
  await window.webview.getByText("Send receipts").first().waitFor();
  await window.photograph("report");

  await window.row(/prd\.json/).click();
  await window.lens("Archive").click();
  await window.view.getByRole("button", { name: "Set Up This Folder" }).waitFor();
  assert.equal(project.has("prd.json"), false);
});
