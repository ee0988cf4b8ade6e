// What each supported CLI must do.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { AGENTS } from "./support/agents.mjs";
import { CLAIM, works } from "./support/model.mjs";
import { Project, WRITE_NOTE } from "./support/project.mjs";

for (const [name, agent] of Object.entries(AGENTS)) {
  describe(name, () => {
    const agents = [agent];

    test("completes a story", async (t) => {
      const project = await Project.create(t, { agents, script: works(WRITE_NOTE) });

      await project.run("run");

      const [story] = (await project.status()).stories;
      assert.deepEqual([story.state, story.attempts], ["done", 1]);
      assert.equal(project.git("show", "HEAD:US-001.txt"), "note");
      assert.deepEqual(project.processes(), []);
    });

    test("stops at a failed login, names the remedy and charges no attempt", async (t) => {
      const project = await Project.create(t, { agents, script: () => ({ error: "login" }) });

      const output = await project.run("run", 1);

      const [story] = (await project.status()).stories;
      assert.deepEqual([story.state, story.attempts], ["open", 0]);
      assert.match(output, /, or check .*(key|token)/i);
      assert.ok(project.model.requests.length <= 4, "it sat through the CLI's retries");
    });

    test("reviews another agent's work", async (t) => {
      const findings = [{ criterion: 1, met: false, note: "it is empty" }];
      const answer = `No.\n\n\`\`\`json\n${JSON.stringify({ verdict: "refuse", findings })}\n\`\`\``;
      const worker = { kind: "command", command: ["sh", "-c", `${WRITE_NOTE}; echo '${CLAIM}'`] };
      const settings = { agent: worker, reviewer: agent("").settings };
      const script = works("cat US-001.txt", { text: answer });
      const project = await Project.create(t, { agents, script, settings });

      await project.run("step", 1);

      assert.deepEqual((await project.status()).stories[0].findings, findings);
    });

    test("is stopped in the middle of a tool call, and leaves no process", async (t) => {
      const hang = `setsid sh -c 'trap "" TERM; sleep 601' & sleep 602`;
      const project = await Project.create(t, { agents, script: works(hang) });
      await project.run("start");
      await project.untilRunning("sleep 601");
      await project.untilRunning("sleep 602");

      await project.run("stop");

      assert.deepEqual(project.processes(), []);
      assert.equal((await project.status()).run.state, "ended");
    });
  });
}
