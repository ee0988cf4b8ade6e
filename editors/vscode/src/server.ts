/** The life of the one language server that serves a window. */

import { delimiter, dirname } from "node:path";
import { commands, EventEmitter, type ExtensionContext, window, workspace } from "vscode";
import {
  ExecuteCommandRequest,
  type LanguageClient,
  type RequestParam,
  type RequestType,
  State,
} from "vscode-languageclient/node";

import { findBinary } from "./binary";
import { createClient } from "./client";
import type { Refusal } from "./protocol";

/** The welcome view in package.json has a text for each of these. */
export type ServerState =
  { kind: "starting" | "ready" | "untrusted" | "stopped" } | { kind: "unusable"; problem: string };

/** Thrown when there is no server to ask. */
export class NoServer extends Error {
  constructor(readonly state: ServerState) {
    super(state.kind === "unusable" ? state.problem : `The language server is ${state.kind}.`);
  }
}

export class Server {
  state: ServerState = { kind: "starting" };
  private client?: LanguageClient;
  private transition = Promise.resolve();
  private readonly output = window.createOutputChannel("Ralph Server", { log: true });
  private readonly changed = new EventEmitter<ServerState>();
  private readonly created = new EventEmitter<LanguageClient>();

  readonly onDidChangeState = this.changed.event;
  /** The moment to add notification handlers. */
  readonly onWillStart = this.created.event;

  constructor(private readonly context: ExtensionContext) {}

  /** Starts the server, in place of any that is running. Runs are not affected. */
  restart(): Promise<void> {
    this.transition = this.transition.then(() => this.stop()).then(() => this.start());
    return this.transition;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.output.warn(String(error)));
  }

  /** Waits for a start that is under way. Throws `NoServer` if it comes to nothing. */
  async ready(): Promise<LanguageClient> {
    await this.transition;
    if (!this.client || this.state.kind !== "ready") throw new NoServer(this.state);
    return this.client;
  }

  async request<P, R>(type: RequestType<P, R, Refusal>, params: RequestParam<P>): Promise<R> {
    return (await this.ready()).sendRequest(type, params);
  }

  async execute(name: string, argument: object): Promise<void> {
    const params = { command: `ralphLoop.${name}`, arguments: [argument] };
    await (await this.ready()).sendRequest(ExecuteCommandRequest.type, params);
  }

  /** Lets work that the user did not ask for fail into the log. */
  inBackground(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.output.warn(String(error)));
  }

  private async start(): Promise<void> {
    this.enter({ kind: workspace.isTrusted ? "starting" : "untrusted" });
    if (!workspace.isTrusted) return;
    try {
      const binary = await findBinary(this.context);
      // The hints in messages name commands, which should work in the terminal.
      this.context.environmentVariableCollection.append("PATH", delimiter + dirname(binary));
      const client = (this.client = createClient(binary, this.output));
      this.created.fire(client);
      await client.start();
      // The client starts a crashed server again by itself, a few times.
      client.onDidChangeState(({ newState }) => {
        if (client !== this.client) return;
        this.enter({ kind: newState === State.Running ? "ready" : "stopped" });
      });
      this.enter({ kind: "ready" });
    } catch (error) {
      this.enter({ kind: "unusable", problem: (error as Error).message });
    }
  }

  private enter(state: ServerState): void {
    this.state = state;
    void commands.executeCommand("setContext", "ralphLoop.server", state.kind);
    this.changed.fire(state);
  }
}
