// Usage limits, as the real CLIs report them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AGENTS } from "./support/agents.mjs";
import { CLAIM, works } from "./support/model.mjs";
import { Project, until, WRITE_NOTE } from "./support/project.mjs";

const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;

/** With an API key, Claude Code takes a usage limit for an ordinary 429. */
function subscriber(url) {
  const claude = AGENTS.claude(url);
  delete claude.env.ANTHROPIC_API_KEY;
  claude.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
  return claude;
}

for (const [name, agent] of Object.entries({ claude: subscriber, codex: AGENTS.codex })) {
  test(`${name} meets a usage limit, and the run waits for the stated time`, async (t) => {
    const resetsAt = inSeconds(3600);
    const script = () => ({ error: "limit", resetsAt });
    const project = await Project.create(t, { agents: [agent], script });
    project.env.TZ = "Asia/Kolkata";

    await project.run("start");
    const { run, stories } = await until(async () => {
      const status = await project.status();
      return status.run.state !== "running" && status;
    });

    assert.equal(run.state, "waiting");
    assert.ok(Math.abs(Date.parse(run.wakes_at) / 1000 - resetsAt) <= 120, run.wakes_at);
    assert.equal(stories[0].attempts, 0);

    project.model.script = works(WRITE_NOTE);
    await project.run("wake");
    await until(async () => (await project.status()).run.state === "ended");
    const [story] = (await project.status()).stories;
    assert.deepEqual([story.state, story.attempts], ["done", 1]);
  });
}

test("codex takes over while claude is at its limit", async (t) => {
  const work = works(WRITE_NOTE);
  const script = (turn) =>
    JSON.parse(turn.request).messages ? { error: "limit", resetsAt: inSeconds(3600) } : work(turn);
  const settings = { agent: { fallback: [{ kind: "codex", model: "gpt-5.4" }] } };
  const project = await Project.create(t, { agents: [subscriber, AGENTS.codex], script, settings });

  await project.run("run");

  assert.equal((await project.status()).stories[0].attempts, 1);
});

test("an agent that reads and quotes a limit message goes on", async (t) => {
  const quote = "You have hit your session limit · resets 9pm";
  const script = works(`${WRITE_NOTE}; echo ${quote} >&2`, { text: `${quote}\n${CLAIM}` });
  const project = await Project.create(t, { agents: [subscriber], script });

  await project.run("run");

  assert.equal((await project.status()).run.iterations, 1);
});
