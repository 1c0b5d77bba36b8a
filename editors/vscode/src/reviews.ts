// The status of each worktree that the server serves, and which one the person is working in.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { EventEmitter, l10n, Uri, window, workspace } from "vscode";
import { activeFile } from "./places";
import type { Status } from "./protocol";
import type { Server } from "./server";

export function nameOf(review: { root: string }): string {
  return basename(review.root);
}

export class Reviews {
  private readonly statuses = new Map<string, Status>();
  private chosen?: string;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly forgotten = new EventEmitter<string>();
  /** Gives the worktree's `uri`. */
  readonly onDidForget = this.forgotten.event;

  constructor(server: Server) {
    server.on("statusChanged")((status) => {
      // A worktree that was removed, as after its merge, is no fault to show for ever.
      if (status.error && !existsSync(join(status.root, ".git"))) return this.forget(Uri.file(status.root));
      this.statuses.set(status.root, status);
      this.chosen ??= this.containing(activeFile())?.root;
      this.changed.fire();
    });
    server.onDidChange(() => {
      if (server.state !== "running") this.statuses.clear();
      this.changed.fire();
    });
    window.tabGroups.onDidChangeTabs(() => this.follow(activeFile()));
    window.onDidChangeActiveTextEditor(() => this.follow(activeFile()));
  }

  get all(): Status[] {
    return [...this.statuses.values()].sort((a, b) => a.root.localeCompare(b.root));
  }

  get current(): Status | undefined {
    return this.statuses.get(this.chosen ?? "") ?? this.containing(workspace.workspaceFolders?.[0]?.uri) ?? this.all[0];
  }

  /** The innermost worktree that holds the file. */
  containing(file: Uri | undefined): Status | undefined {
    const path = `${file?.fsPath ?? ""}/`.replaceAll("\\", "/");
    return this.all.findLast(({ uri }) => path.startsWith(`${Uri.parse(uri).fsPath}/`.replaceAll("\\", "/")));
  }

  /** The worktree of `uri`, or else the current one. */
  of(uri?: string | null): Status {
    const review = (uri ? this.containing(Uri.parse(uri)) : undefined) ?? this.current;
    if (!review) throw new Error(l10n.t("No git repository is open. Open a folder that is in one."));
    return review;
  }

  choose(status: Status): void {
    this.statuses.set(status.root, status);
    this.chosen = status.root;
    this.changed.fire();
  }

  forget(folder: Uri): void {
    const review = this.all.find(({ root }) => Uri.file(root).fsPath === folder.fsPath);
    if (!review) return;
    this.statuses.delete(review.root);
    this.forgotten.fire(review.uri);
    this.changed.fire();
  }

  /** Makes the file's worktree the current one. */
  follow(file: Uri | undefined): void {
    const review = this.containing(file);
    if (review && review.root !== this.chosen) this.choose(review);
  }
}
