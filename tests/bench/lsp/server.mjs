// A language server as a child process, and the least that it takes to talk to one.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";

export class Server {
  #child;
  #waiters = new Set();
  #chunks = [];
  #size = 0;
  #expected = null;
  #lastId = 0;

  constructor([program, ...args], project) {
    this.#child = spawn(program, args, {
      cwd: project.root,
      env: project.env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.#child.stdout.on("data", (chunk) => this.#read(chunk));
    this.#child.on("exit", () => this.#waiters.forEach((it) => it.reject(new Error(`${program} ended`))));
    this.root = project.root;
  }

  async initialize(capabilities) {
    const workspaceFolders = [{ uri: pathToFileURL(this.root).href, name: "bench" }];
    await this.request("initialize", { processId: null, workspaceFolders, capabilities });
    this.notify("initialized", {});
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  async request(method, params) {
    const id = ++this.#lastId;
    const answer = this.next((message) => message.id === id && !message.method);
    this.#send({ id, method, params });
    const { result, error } = await answer;
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** The next message that meets the test. */
  next(test) {
    return new Promise((resolve, reject) => this.#waiters.add({ test, resolve, reject }));
  }

  residentMiB() {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.#child.pid}/status`, "utf8"))[1]) / 1024;
  }

  /** The processor time that its threads have had. */
  cpuMs() {
    const tasks = `/proc/${this.#child.pid}/task`;
    const nanos = (task) => Number(readFileSync(`${tasks}/${task}/schedstat`, "utf8").split(" ")[0]);
    return new Map(readdirSync(tasks).map((task) => [task, nanos(task) / 1e6]));
  }

  async end() {
    this.#waiters.clear();
    const ended = once(this.#child, "exit");
    if (this.#child.kill()) await ended;
  }

  #send(message) {
    const body = Buffer.from(JSON.stringify({ jsonrpc: "2.0", ...message }));
    this.#child.stdin.write(Buffer.concat([Buffer.from(`Content-Length: ${body.length}\r\n\r\n`), body]));
  }

  #read(chunk) {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    while (this.#size >= (this.#expected ?? 1)) {
      const bytes = Buffer.concat(this.#chunks);
      let used = this.#expected;
      if (used === null) {
        used = bytes.indexOf("\r\n\r\n") + 4;
        if (used < 4) return;
        this.#expected = Number(/Content-Length: (\d+)/.exec(bytes.toString("utf8", 0, used))[1]);
      } else {
        this.#expected = null;
        this.#receive(JSON.parse(bytes.toString("utf8", 0, used)));
      }
      this.#chunks = [bytes.subarray(used)];
      this.#size = bytes.length - used;
    }
  }

  #receive(message) {
    if (message.method && "id" in message) this.#send({ id: message.id, result: null });
    for (const waiter of this.#waiters) {
      if (waiter.test(message)) {
        this.#waiters.delete(waiter);
        waiter.resolve(message);
      }
    }
  }
}
