// What every command works with, and the ways in which it answers.

import { basename } from "node:path";
import { commands, l10n, Uri, window, type OutputChannel, type TextEditor } from "vscode";
import { detailsOf, Documents, version, versionOf } from "./documents";
import { Files } from "./files";
import { tell, warn, whisper } from "./messages";
import { showOutput } from "./output";
import { Patches } from "./patches";
import { lines, newSide, putCursor, tabEditor } from "./places";
import type { CommandResult, WorktreeEntry } from "./protocol";
import type { Subject } from "./subject";
import { Reviews } from "./reviews";
import { Server } from "./server";
import { setting } from "./settings";
import { Threads } from "./threads";

/** `subject` is the row, thread or lens that was clicked. From the keyboard there is none. */
export type Command = (session: Session, subject?: Subject) => unknown;

const LONG = [
  "submit",
  "check",
  "report",
  "merge",
  "undoTurn",
  "status",
  "stage",
  "commit",
  "step",
  "settle",
  "fetchThreads",
  "publish",
  "sync",
]; // their result is worth a notification

/** After these, the multi-file view is read again. */
const DECIDING = ["accept", "reject", "acceptFile", "rejectFile", "approve", "undo", "redo", "undoTurn", "scope"];

export class Session {
  readonly server = new Server();
  readonly reviews = new Reviews(this.server);
  readonly patches = new Patches(this.server);
  readonly documents = new Documents(this.server, this.patches);
  readonly files = new Files(this.server);
  readonly threads = new Threads(this.server, this.reviews);
  readonly output: OutputChannel = showOutput(this.server);

  /** The worktree of the subject, as a subject. */
  worktree(subject?: Subject): { uri: string } {
    return { uri: this.reviews.of(subject?.uri).uri };
  }

  /** Those of every repository in the window. */
  async allWorktrees(): Promise<WorktreeEntry[]> {
    const lists = await Promise.all(this.reviews.all.map(({ uri }) => this.server.request("worktrees", { uri })));
    return [...new Map(lists.flatMap((list) => list.worktrees).map((one) => [one.root, one])).values()];
  }

  /** Runs a command of the server and shows what it says. */
  async run(verb: string, args: Subject): Promise<CommandResult | null> {
    this.reviews.follow(args.uri ? Uri.parse(args.uri) : undefined); // so that Undo takes this back
    const view = ["undo", "redo"].includes(verb) ? activePatchEditor() : undefined;
    const result = await this.server.execute(verb, args);
    if (!result) return null;
    await this.files.reloaded();
    if (view) await this.goToRestored(view);
    else if (result.location) await this.goTo(result.location.uri, result.location.line);
    const beside = verb === "explain"; // it is read with its code
    const { text, format } = result;
    if (text) await this.documents.showReport(`${verb}.${format ?? "txt"}`, { text, verb, args }, beside);
    if (verb === "queueComment")
      whisper([result.message, ...result.notes].join(" ")); // its notes are no warning
    else if (result.notes.length) warn([result.message, ...result.notes].join(" "));
    else if (LONG.includes(verb)) tell(result.message);
    else if (result.message) whisper(result.message);
    if (DECIDING.includes(verb) && !view) this.documents.outdatePatches();
    return result;
  }

  async show(uri: string, line?: number | null, how?: "diff" | "editor"): Promise<void> {
    const file = Uri.parse(uri);
    const state = await this.server.request("file", { uri });
    const [baseline, current] = [version(file, "baseline"), newSide(file, this.reviews.of(uri))];
    const options = { selection: line ? lines(line) : undefined };
    const has = (...kinds: string[]) => state?.hunks.some(({ kind }) => kinds.includes(kind));
    // With no hunk left, the two sides of a diff would be the same.
    how ??= state?.hunks.length || !state?.mode ? setting("openIn") : "editor";
    // Or the file would take the view's tab. Comments' fixes are many, and each is read once.
    const view = activePatchEditor()?.document.uri;
    if (view && !detailsOf(view)[0]?.startsWith("comment:"))
      await commands.executeCommand("workbench.action.keepEditor");
    if (has("submodule", "folder", "link")) {
      await commands.executeCommand("vscode.open", version(file, "summary"));
    } else if (state?.status === "deleted") {
      await commands.executeCommand("vscode.open", baseline, options, l10n.t("{0} (deleted)", basename(file.path)));
    } else if (how === "diff" && state?.status && state.status !== "added" && !has("binary", "large")) {
      const title = l10n.t("{0} (review)", basename(file.path));
      await commands.executeCommand("vscode.diff", baseline, current, title, options);
    } else {
      await commands.executeCommand("vscode.open", current, options);
    }
  }

  /** Stays in the editor that shows the file already, be it a diff or not. */
  async goTo(uri: string, line: number | null): Promise<void> {
    const editor = tabEditor();
    if (!line || editor?.document.uri.toString() !== newSide(Uri.parse(uri), this.reviews.of(uri)).toString())
      return this.show(uri, line);
    putCursor(editor, line);
  }

  /** Reads the multi-file view again, and goes to the first hunk or group that takes a verdict again. */
  private async goToRestored(editor: TextEditor): Promise<void> {
    const undecided = () =>
      (this.patches.in(editor.document)?.lines ?? []).map(({ isHeading, section, group }) =>
        isHeading && section?.decidable !== false ? (section ?? group)?.id : undefined,
      );
    const before = new Set(undecided());
    await this.documents.reread(editor.document);
    const index = undecided().findIndex((id) => id && !before.has(id));
    if (index >= 0) putCursor(editor, index + 1);
  }
}

function activePatchEditor(): TextEditor | undefined {
  const editor = window.activeTextEditor;
  return editor && versionOf(editor.document.uri) === "patch" ? editor : undefined;
}
