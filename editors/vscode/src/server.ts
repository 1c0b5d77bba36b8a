// The one connection of a window. It serves every repository in the workspace.

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { EventEmitter, l10n, window, type Event } from "vscode";
import {
  CodeLensRequest,
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
  type CodeLens,
  type LanguageClientOptions,
} from "vscode-languageclient/node";
import { uncrowded } from "./lenses";
import { explainMissingServer, tell, warn } from "./messages";
import type { CommandResult, Notifications, RequestParameters, Requests, Seen } from "./protocol";
import { askNow, Questions } from "./questions";
import type { Subject } from "./subject";
import { serverSettings, setting } from "./settings";
import { withoutLinks } from "./untrusted";

const PREFIX = "review-lsp.";

/** What the server is told of the person. */
interface Reports {
  seen: Seen;
  typed: { uri: string; since: number; version: number };
}

export type State = "stopped" | "missing" | "running";

export class Server {
  state: State = "stopped";
  readonly questions = new Questions();
  /** Runs the command of a lens or code action. */
  onCommand?: (verb: string, args: Subject) => Promise<void>;
  /** Whether a job is running, whose questions come at any moment. */
  isBusy = (): boolean => false;

  private commandsUnderWay = 0;
  private client?: LanguageClient;
  private starting?: Promise<LanguageClient | undefined>;
  private readonly log = window.createOutputChannel(l10n.t("Review Server"), { log: true });
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly notifications: { [M in keyof Notifications]: EventEmitter<Notifications[M]> } = {
    statusChanged: new EventEmitter(),
    fileChanged: new EventEmitter(),
    reload: new EventEmitter(),
    save: new EventEmitter(),
    output: new EventEmitter(),
  };

  on<M extends keyof Notifications>(method: M): Event<Notifications[M]> {
    return this.notifications[method].event;
  }

  async request<M extends keyof Requests>(method: M, params: Subject | RequestParameters[M]): Promise<Requests[M]> {
    return (await this.connection()).sendRequest(`review-lsp/${method}`, params);
  }

  notify<M extends keyof Reports>(method: M, params: Reports[M]): void {
    if (this.client?.isRunning()) void this.client.sendNotification(`review-lsp/${method}`, params);
  }

  async execute(verb: string, args: Subject): Promise<CommandResult | null> {
    const params = { command: PREFIX + verb, arguments: [args] };
    this.commandsUnderWay++;
    try {
      return await (await this.connection()).sendRequest<CommandResult | null>(ExecuteCommandRequest.method, params);
    } finally {
      this.commandsUnderWay--;
    }
  }

  async lenses(uri: string): Promise<CodeLens[]> {
    return (await (await this.connection()).sendRequest(CodeLensRequest.type, { textDocument: { uri } })) ?? [];
  }

  async sendSettings(): Promise<void> {
    const settings = { "review-lsp": serverSettings() };
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }

  start(): Promise<LanguageClient | undefined> {
    return (this.starting ??= this.connect());
  }

  async stop(): Promise<void> {
    await this.starting?.catch(() => undefined);
    const client = this.client;
    this.client = this.starting = undefined;
    this.become("stopped");
    if (client?.isRunning()) await client.dispose();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  private async connection(): Promise<LanguageClient> {
    const client = await this.start();
    if (!client)
      throw new Error(l10n.t("The review server is not running. Install it, then run “Review: Restart Server”."));
    return client;
  }

  private become(state: State): void {
    this.state = state;
    this.questions.dismissAll();
    this.changed.fire();
  }

  private async connect(): Promise<LanguageClient | undefined> {
    let first = await launch().catch(() => undefined);
    if (!first) {
      this.become("missing");
      void explainMissingServer(setting("server"));
      return undefined;
    }
    const relaunch = async (): Promise<ChildProcess> => {
      const process = first ?? (await launch()); // the client asks again after a crash
      first = undefined;
      return process;
    };
    const client = new LanguageClient("reviewLsp", "review-lsp", relaunch, this.options());
    this.listen(client);
    client.onDidChangeState(() => {
      if (this.client === client) this.become(client.isRunning() ? "running" : "stopped");
    });
    this.client = client;
    await client.start();
    return client;
  }

  private listen(client: LanguageClient): void {
    for (const [method, emitter] of Object.entries(this.notifications)) {
      client.onNotification(`review-lsp/${method}`, (params: unknown) => emitter.fire(params as never));
    }
    // The client's own handlers would show an agent's words with their command links alive.
    client.onNotification(ShowMessageNotification.type, ({ message, type }) =>
      (type >= MessageType.Info ? tell : warn)(message),
    );
    client.onRequest(ShowMessageRequest.type, (question, withdrawn) =>
      this.isBusy() || !this.commandsUnderWay ? this.questions.post(question, withdrawn) : askNow(question),
    );
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: [{ scheme: "file" }],
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({
        settings: serverSettings(),
        plugin: { asks: true, reloads: true, threads: true, reports: true, sees: true, attests: true },
      }),
      middleware: {
        executeCommand: (command, args) => this.onCommand?.(command.slice(PREFIX.length), (args[0] ?? {}) as Subject),
        provideCodeLenses: async (document, token, next) => uncrowded((await next(document, token)) ?? []),
        handleWorkDoneProgress: (token, progress, next) => {
          progress.message &&= withoutLinks(progress.message);
          if (progress.kind === "begin") progress.title = withoutLinks(progress.title);
          next(token, progress);
        },
      },
    };
  }
}

async function launch(): Promise<ChildProcess> {
  // Not in the workspace, where a program of that name could be the repository's own.
  const process = spawn(setting("server"), ["server", "--stdio"], { cwd: homedir() });
  await once(process, "spawn");
  return process;
}
