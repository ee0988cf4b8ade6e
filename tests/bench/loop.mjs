// What the loop itself costs, as ratios from one run. Usage: node loop.mjs PATH_TO_BINARY [NAME...]

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [binaryArgument, ...wanted] = process.argv.slice(2);
const binary = path.resolve(binaryArgument);
const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ralph-loop-bench-")));
const SAMPLES = 40;

/** Only these are on PATH, so that no real agent can be found. */
function toolsFolder() {
  const folder = path.join(base, "tools");
  fs.mkdirSync(folder);
  for (const tool of ["git", "sh", "bash", "sleep", "true"]) {
    const places = process.env.PATH.split(path.delimiter).map((place) => path.join(place, tool));
    fs.symlinkSync(places.find(fs.existsSync), path.join(folder, tool));
  }
  return folder;
}

const env = { PATH: toolsFolder(), HOME: base, GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C" };
fs.writeFileSync(path.join(base, ".gitconfig"), "[user]\nname = B\nemail = b@example.com\n");

/** A repository whose agent does `work`, claims its story, and notes when it starts and ends. */
function project({ files, stories, work = 'echo "$RALPH_STORY_ID" > src/0/0.txt' }) {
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
  write("ralph-loop.toml", `checks = ["true"]\nagent.command = ${JSON.stringify(["bash", "-c", agent])}\n`);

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

function timed(action) {
  const began = performance.now();
  action();
  return performance.now() - began;
}

function overhead(files, limit) {
  const { run, gaps } = project({ files, stories: SAMPLES + 1 });
  run(binary, "run");
  const commit = "echo $i > src/0/0.txt; s=$EPOCHREALTIME; git add -A && git commit -qm $i; echo $s $EPOCHREALTIME";
  const commits = pairs(run("bash", "-c", `for i in {1..${SAMPLES}}; do ${commit}; done`));
  const [ours, bare] = [median(gaps()), median(commits.map(([start, end]) => (end - start) * 1000))];
  const what = `Between two agents ÷ a bare commit, ${files.toLocaleString("en")} files`;
  return [what, `${ms(ours)} ÷ ${ms(bare)}`, ours / bare, { atMost: limit }];
}

function parallel() {
  const { run } = project({ files: 20, stories: 12, work: 'sleep 3; echo > "$RALPH_STORY_ID"' });
  const seconds = timed(() => run(binary, "run", "--jobs", "4")) / 1000;
  return ["Twelve 3 s stories, ideal serial ÷ `--jobs 4`", `36 s ÷ ${seconds.toFixed(2)} s`, 36 / seconds, { atLeast: 3.2 }];
}

/** A young and an old loop take turns, since a machine's speed drifts over a run of 1,000 stories. */
function growth() {
  const [ROUNDS, PER_ROUND] = [8, 6];
  const loops = [9, 1000 - ROUNDS * PER_ROUND].map((done) => {
    const loop = project({ files: 20, stories: 1001 });
    const advance = (count) => loop.run("sh", "-c", `"$0" run --max-iterations ${count}; [ $? = 1 ]`, binary);
    advance(done);
    return { ...loop, advance, samples: [] };
  });
  for (let round = 0; round < ROUNDS; round++) {
    for (const loop of loops) {
      loop.advance(PER_ROUND);
      loop.samples.push(...loop.gaps().slice(1 - PER_ROUND));
    }
  }
  const [early, late] = loops.map(({ samples }) => median(samples));
  return ["An iteration near story 1,000 ÷ near story 10", `${ms(late)} ÷ ${ms(early)}`, late / early, { atMost: 1.1 }];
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

const benchmarks = { small: () => overhead(20, 10), large: () => overhead(20_000, 5), parallel, growth, status };
try {
  console.log("| Loop | Measured | Ratio | Target |\n|---|---|---|---|");
  for (const name of wanted.length > 0 ? wanted : Object.keys(benchmarks)) {
    const [what, measured, ratio, { atMost = Infinity, atLeast = 0 }] = benchmarks[name]();
    const target = atLeast > 0 ? `≥ ${atLeast}` : `≤ ${atMost}`;
    const verdict = ratio >= atLeast && ratio <= atMost ? "" : " (missed)";
    process.exitCode ||= verdict ? 1 : 0;
    console.log(`| ${what} | ${measured} | ${ratio.toFixed(2)} | ${target}${verdict} |`);
  }
} finally {
  fs.rmSync(base, { recursive: true, force: true });
}
