// What the loop itself costs, as ratios from one run. Usage: node loop.mjs PATH_TO_BINARY [NAME...]

import { execFileSync, spawn } from "node:child_process";
import { on } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [binaryArgument, ...wanted] = process.argv.slice(2);
const binary = path.resolve(binaryArgument);
const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ralph-loop-bench-")));

/** Only these are on PATH, so that no real agent can be found. */
function toolsFolder() {
  const folder = path.join(base, "tools");
  fs.mkdirSync(folder);
  for (const tool of ["git", "sh", "bash", "sleep", "true", "cat"]) {
    const places = process.env.PATH.split(path.delimiter).map((place) => path.join(place, tool));
    fs.symlinkSync(places.find(fs.existsSync), path.join(folder, tool));
  }
  return folder;
}

const env = { PATH: toolsFolder(), HOME: base, GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C" };
fs.writeFileSync(path.join(base, ".gitconfig"), "[user]\nname = B\nemail = b@example.com\n");

/** A repository whose agent does `work`, claims its story, and notes when it starts and ends. */
function project({ files, stories, work = 'echo "$RALPH_STORY_ID" > src/0/0.txt', check = "true", settings = "" }) {
  const root = fs.mkdtempSync(path.join(base, "project-"));
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  for (let file = 0; file < files; file++) {
    write(`src/${Math.floor(file / 100)}/${file}.txt`, `file ${file}\n`);
  }
  const userStories = Array.from({ length: stories }, (_, index) => ({
    id: `US-${index + 1}`,
    title: `Story ${index + 1}`,
    acceptanceCriteria: ["It works", "The tests pass"],
    passes: false,
  }));
  write("prd.json", JSON.stringify({ userStories }, null, 2));
  const times = `${root}.times`;
  const agent = `s=$EPOCHREALTIME; ${work}; echo '<promise>COMPLETE</promise>'; echo $s $EPOCHREALTIME >> ${times}`;
  write("ralph-loop.toml", `checks = ${JSON.stringify([check])}\nagent.command = ${JSON.stringify(["bash", "-c", agent])}\n${settings}`);

  const run = (program, ...words) => execFileSync(program, words, { cwd: root, env, maxBuffer: 1 << 28 }).toString();
  run("bash", "-c", "git init -q && git add -A && git -c gc.auto=0 commit -qm Start && git gc -q");
  const gaps = () => {
    const calls = pairs(fs.readFileSync(times, "utf8"));
    return calls.slice(1).map(([start], index) => (start - calls[index][1]) * 1000);
  };
  return { root, run, gaps };
}

const pairs = (text) => text.trim().split("\n").map((line) => line.split(" ").map(Number));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const ms = (value) => `${value.toFixed(1)} ms`;
const advance = (run, count) => run("sh", "-c", `"$0" run --max-iterations ${count}; [ $? = 1 ]`, binary);

function timed(action) {
  const began = performance.now();
  action();
  return performance.now() - began;
}

/** The loop and the bare commits take turns, since a machine's speed drifts. */
function overhead(files, limit) {
  const [ROUNDS, PER_ROUND] = [8, 8];
  const { run, gaps } = project({ files, stories: ROUNDS * PER_ROUND + 1 });
  const commit = "echo $i > src/0/0.txt; s=$EPOCHREALTIME; git add -A && git commit -qm $i; echo $s $EPOCHREALTIME";
  const samples = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    advance(run, PER_ROUND);
    samples[0].push(...gaps().slice(1 - PER_ROUND));
    const commits = pairs(run("bash", "-c", `for i in {1..${PER_ROUND}}; do ${commit}; done`));
    samples[1].push(...commits.map(([start, end]) => (end - start) * 1000));
  }
  const [ours, bare] = samples.map(median);
  const what = `Between two agents ÷ a bare commit, ${files.toLocaleString("en")} files`;
  return [what, `${ms(ours)} ÷ ${ms(bare)}`, ours / bare, { atMost: limit }];
}

/** 24 stories of 6 s with a check of 1 s, on 8 jobs. */
function eightJobs(settings) {
  const runs = path.join(fs.mkdtempSync(path.join(base, "checks-")), "runs");
  const work = 'sleep 6; echo > "$RALPH_STORY_ID"';
  const { run } = project({ files: 20, stories: 24, work, check: `printf x >> ${runs}; sleep 1`, settings });
  const seconds = timed(() => run(binary, "run", "--jobs", "8")) / 1000;
  return { gain: [`168 s ÷ ${seconds.toFixed(1)} s`, 168 / seconds], checks: fs.statSync(runs).size };
}

function parallel() {
  const [inTurn, atOnce] = [eightJobs(""), eightJobs("limits.parallel_checks = 8")];
  return [
    ["Ideal serial time ÷ `--jobs 8`, checks in turn", ...inTurn.gain, { atLeast: 4.5 }],
    ["The same with `parallel_checks = 8`", ...atOnce.gain, { atLeast: 6 }],
    ["Runs of the check for each story, checks in turn", `${inTurn.checks} ÷ 24`, inTurn.checks / 24, { atMost: 1.25 }],
  ];
}

/**
 * A young and an old loop take turns, since a machine's speed drifts by more than they differ. The old
 * one passes story 1,000 halfway through, and the young one is replaced before it gets far from story 10.
 */
function growth() {
  const [ROUNDS, PER_ROUND, ROUNDS_WHILE_YOUNG] = [40, 5, 4];
  const half = (ROUNDS * PER_ROUND) / 2;
  const newLoop = () => project({ files: 20, stories: 1000 + half + 1 });
  const loops = [undefined, newLoop()];
  advance(loops[1].run, 1000 - half);
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    if (round % ROUNDS_WHILE_YOUNG === 0) {
      loops[0] = newLoop();
      advance(loops[0].run, 1);
    }
    return loops.map(({ run, gaps }) => {
      advance(run, PER_ROUND);
      return median(gaps().slice(1 - PER_ROUND));
    });
  });
  const [early, late] = loops.map((_, index) => median(rounds.map((round) => round[index])));
  const ratio = median(rounds.map(([young, old]) => old / young));
  return ["An iteration near story 1,000 ÷ near story 10", `${ms(late)} ÷ ${ms(early)}`, ratio, { atMost: 1.1 }];
}

/** The journal of a real run of 100 iterations, repeated under new numbers. */
function status() {
  const { root, run } = project({ files: 20, stories: 100 });
  run(binary, "run");
  const stores = path.join(root, ".git/ralph-loop");
  const journal = path.join(stores, fs.readdirSync(stores)[0], "journal.jsonl");
  const entries = fs.readFileSync(journal, "utf8").trim().split("\n").map(JSON.parse);
  const lines = [];
  for (let round = 0; round < 100; round++) {
    // A worker drops the others from its journal as that grows.
    for (const entry of entries.filter(({ event }) => round >= 80 || !["phase", "activity", "usage"].includes(event))) {
      const attempt = entry.attempt && entry.attempt + round * 100;
      lines.push(JSON.stringify({ ...entry, seq: lines.length + 1, attempt, run: entry.run && round + 1 }));
    }
  }
  fs.writeFileSync(journal, `${lines.join("\n")}\n`);
  const commit = "commit refs/heads/long\\ncommitter B <b@example.com> %d +0000\\ndata 5\\nStory\\n";
  run("bash", "-c", `printf '${commit}' {1..10000} | git fast-import --quiet`);

  const commands = [[binary, "status", "--json"], ["git", "log", "long"]];
  const rounds = Array.from({ length: 15 }, () => commands.map((words) => timed(() => run(...words))));
  const [ours, log] = commands.map((_, index) => median(rounds.map((round) => round[index])));
  const what = "`status` after 10,000 iterations ÷ `git log` of as many commits";
  return [what, `${ms(ours)} ÷ ${ms(log)}`, ours / log, { atMost: 2 }];
}

/** A story whose agent has printed about so many megabytes of Claude Code's events, half of them on one line. */
function transcribed(megabytes) {
  const event = (type, block) => `${JSON.stringify({ type, message: { content: [block] } })}\n`;
  const call = (lines) =>
    event("assistant", { type: "tool_use", id: "1", name: "Bash", input: { command: "make" } }) +
    event("user", { tool_use_id: "1", content: "twenty bytes of it\n".repeat(lines) });
  const stream = path.join(base, `stream-${megabytes}`);
  const end = event("assistant", { type: "text", text: "<promise>COMPLETE</promise>" });
  fs.writeFileSync(stream, call(100).repeat(225 * megabytes) + call(25_000 * megabytes) + end);
  const loop = project({ files: 20, stories: 1, work: `cat ${stream}; echo > done`, settings: 'agent.kind = "claude"' });
  loop.run(binary, "run");
  return loop;
}

/** From the start of a language server to its answer, with the most memory that it took. */
async function lastPage({ root }) {
  const began = performance.now();
  const server = spawn(binary, ["lsp"], { cwd: root, env, stdio: ["pipe", "pipe", "inherit"] });
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  const chunks = on(server.stdout, "data", { close: ["end"] });
  const hear = async (words) => {
    for (let heard = ""; !heard.includes(words); ) heard += (await chunks.next()).value[0];
  };
  send({ id: 1, method: "initialize", params: { rootUri: pathToFileURL(root), capabilities: {} } });
  await hear('"capabilities"');
  send({ method: "initialized", params: {} });
  send({ id: 2, method: "ralphLoop/transcript", params: { story: "US-1" } });
  await hear('"start":');
  const time = performance.now() - began;
  const kilobytes = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${server.pid}/status`, "utf8"))[1]);
  server.kill();
  return { time, mebibytes: kilobytes / 1024 };
}

async function transcript() {
  const loops = [100, 1].map(transcribed);
  const samples = [[], []];
  for (let round = 0; round < 15; round++) {
    for (const [index, loop] of loops.entries()) samples[index].push(await lastPage(loop));
  }
  const [[long, short], [large, small]] = ["time", "mebibytes"].map((key) => samples.map((all) => median(all.map((it) => it[key]))));
  return [
    ["A transcript's last page in an editor, 100 MB of output ÷ 1 MB", `${ms(long)} ÷ ${ms(short)}`, long / short, { atMost: 1.5 }],
    ["The server's memory for that", `${large.toFixed(1)} MiB ÷ ${small.toFixed(1)} MiB`, large / small, { atMost: 1.5 }],
  ];
}

/** Each gives its rows. */
const benchmarks = {
  small: () => [overhead(20, 5)],
  large: () => [overhead(20_000, 3)],
  parallel,
  growth: () => [growth()],
  status: () => [status()],
  transcript,
};
try {
  console.log("| Loop | Measured | Ratio | Target |\n|---|---|---|---|");
  for (const name of wanted.length > 0 ? wanted : Object.keys(benchmarks)) {
    for (const [what, measured, ratio, { atMost = Infinity, atLeast = 0 }] of await benchmarks[name]()) {
      const target = atLeast > 0 ? `≥ ${atLeast}` : `≤ ${atMost}`;
      const verdict = ratio >= atLeast && ratio <= atMost ? "" : " (missed)";
      process.exitCode ||= verdict ? 1 : 0;
      console.log(`| ${what} | ${measured} | ${ratio.toFixed(2)} | ${target}${verdict} |`);
    }
  }
} finally {
  fs.rmSync(base, { recursive: true, force: true });
}
