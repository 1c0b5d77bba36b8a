// The state of each open file. What is on screen is reported to the server as seen, and nothing else is.

import { EventEmitter, Uri, window, workspace, type TextDocument } from "vscode";
import { fileOf, nextChange, versionOf } from "./documents";
import { visibleDocuments } from "./places";
import type { FileState } from "./protocol";
import type { Server } from "./server";

export class Files {
  private readonly states = new Map<string, FileState>(); // by the document that shows the file
  private readonly reloads = new Set<Promise<unknown>>();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    server.on("fileChanged")((state) => {
      if (isFresh(state)) this.update(Uri.parse(state.uri), state);
    });
    server.on("statusChanged")(({ error }) => error ?? this.askForCopies());
    server.on("reload")(({ uri }) => this.expectReload(Uri.parse(uri)));
    server.onDidChange(() => {
      if (server.state !== "running") this.states.clear();
      this.changed.fire();
    });
    window.onDidChangeVisibleTextEditors(() => this.look());
    window.tabGroups.onDidChangeTabs(({ opened }) => opened.length && this.look());
    workspace.onDidCloseTextDocument(({ uri }) => this.states.delete(uri.toString()));
  }

  get(document: Uri): FileState | undefined {
    return this.states.get(document.toString());
  }

  get unreviewed(): Uri[] {
    return [...this.states.values()].filter(({ hunks }) => hunks.length).map(({ uri }) => Uri.parse(uri));
  }

  /** Waits for the editors to show what the server has written on disk. */
  async reloaded(): Promise<void> {
    await Promise.all(this.reloads);
  }

  private look(): void {
    if (this.server.state !== "running") return;
    this.changed.fire();
    for (const document of visibleDocuments()) {
      const state = this.get(document);
      if (state && document.scheme === "file" && isFresh(state)) this.reportSeen(state);
    }
    this.askForCopies();
  }

  /** The server pushes the state of open text files only. */
  private askForCopies(): void {
    for (const document of visibleDocuments()) {
      const [name, uri] = [versionOf(document), fileOf(document)?.toString()];
      const isPicture = document.scheme === "file" && !openDocument(document);
      if (!isPicture && name !== "current" && name !== "summary" && name !== "baseline") continue;
      this.server.request("file", { uri }).then(
        (state) => state && (name !== "baseline" || state.status === "deleted") && this.update(document, state),
        () => undefined, // the status reports it
      );
    }
  }

  private update(document: Uri, state: FileState): void {
    this.states.set(document.toString(), state);
    this.changed.fire();
    if (visibleDocuments().some((visible) => visible.toString() === document.toString())) this.reportSeen(state);
  }

  private reportSeen({ uri, version, shown }: FileState): void {
    this.server.notify("seen", { uri, version, shown });
  }

  private expectReload(file: Uri): void {
    const reload: Promise<unknown> = nextChange(file).then(() => this.reloads.delete(reload));
    this.reloads.add(reload);
  }
}

function openDocument(file: Uri): TextDocument | undefined {
  return workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
}

/** Whether the state is of the text that the editor holds now. */
export function isFresh(state: FileState): boolean {
  return openDocument(Uri.parse(state.uri))?.version === state.version;
}
