// Read-only documents: the versions of a file that are not on disk, and reports.

import * as vscode from "vscode";
import { EventEmitter, FileChangeType, FileSystemError, FileType, l10n, Uri, window, workspace } from "vscode";
import type { Patches } from "./patches";
import type { Server } from "./server";
import type { Subject } from "./subject";

export const SCHEME = "review-lsp";
const RELOAD_PATIENCE = 3000; // ms; VS Code does not watch every file, and the same text is no change
const BOM = "\ufeff"; // so that VS Code reads UTF-8, whatever `files.encoding` is

/**
 * `review` stands for the whole review, so that comments on it have somewhere to be.
 * `summary` stands for what cannot be opened as itself, such as a link or a submodule.
 * `patch` is the multi-file view; its details are what it compares with, and whether it reveals secrets.
 */
export type Version = "baseline" | "current" | "summary" | "review" | "patch" | "report";

export interface Report {
  text: string;
  /** The server's command that gave it. */
  verb?: string;
  args?: Subject;
}

export function versionOf(uri: Uri): Version | undefined {
  return uri.scheme === SCHEME ? (uri.query.split("/")[0] as Version) : undefined;
}

export function detailsOf(uri: Uri): string[] {
  return uri.scheme === SCHEME ? uri.query.split("/").slice(1) : [];
}

export function version(file: Uri, name: Version, ...details: string[]): Uri {
  return file.with({ scheme: SCHEME, query: [name, ...details].join("/") });
}

export function wholeReview(root: Uri): Uri {
  return version(Uri.joinPath(root, l10n.t("Whole review")), "review");
}

/** The file, or for the whole review and a patch the folder, that a document stands for. Source Control's are of the scheme `git`. */
export function fileOf(uri: Uri): Uri | undefined {
  if (!["file", "git", SCHEME].includes(uri.scheme) || versionOf(uri) === "report") return undefined;
  const file = uri.with({ scheme: "file", query: "", fragment: "" });
  return versionOf(uri) === "review" || versionOf(uri) === "patch" ? Uri.joinPath(file, "..") : file;
}

/** Ends at the document's next change, or after a while without one. */
export function nextChange(uri: Uri): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      listener.dispose();
      resolve();
    };
    const listener = workspace.onDidChangeTextDocument(
      ({ document }) => document.uri.toString() === uri.toString() && finish(),
    );
    setTimeout(finish, RELOAD_PATIENCE);
  });
}

function refuse(): never {
  throw FileSystemError.NoPermissions();
}

/** A file system, because after a reload VS Code restores only the tabs that have one. */
export class Documents implements vscode.FileSystemProvider {
  private readonly reports = new Map<string, Report>();
  private visiblePatches: string[] = [];
  private revision = Date.now();
  private readonly changed = new EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  constructor(
    private readonly server: Server,
    private readonly patches: Patches,
  ) {
    // A patch holds still while it is read. It is read again when it comes on screen.
    window.onDidChangeVisibleTextEditors((editors) => {
      const visible = editors.map(({ document }) => document.uri).filter((uri) => versionOf(uri) === "patch");
      const fresh = visible.filter((uri) => !this.visiblePatches.includes(uri.toString()));
      this.visiblePatches = visible.map(String);
      this.outdate(fresh);
    });
    server.on("statusChanged")(() => {
      const open = workspace.textDocuments.map(({ uri }) => uri);
      this.outdate(open.filter((uri) => ["baseline", "current", "summary"].includes(versionOf(uri) ?? "")));
    });
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  stat(): vscode.FileStat {
    return { type: FileType.File, ctime: 0, mtime: this.revision, size: 0 };
  }

  readDirectory(): [] {
    return [];
  }

  async readFile(document: Uri): Promise<Uint8Array> {
    return Buffer.from(BOM + (await this.textOf(document)));
  }

  reportIn(document: Uri): Report | undefined {
    return versionOf(document) === "report" ? this.reports.get(document.path) : undefined;
  }

  /** As source: a Markdown preview would fetch the images that a model names. */
  async showReport(name: string, report: Report, beside = false): Promise<void> {
    const uri = version(Uri.file(`/${name}`), "report");
    this.reports.set(uri.path, report);
    await this.show(uri, beside);
  }

  async show(uri: Uri, beside = false): Promise<void> {
    this.outdate([uri]);
    await window.showTextDocument(uri, beside ? { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true } : {});
  }

  /** Ends once the document has its new text. */
  async reread(document: vscode.TextDocument): Promise<void> {
    const changed = nextChange(document.uri);
    this.outdate([document.uri]);
    await changed;
  }

  outdatePatches(): void {
    this.outdate(this.visiblePatches.map((uri) => Uri.parse(uri)));
  }

  outdate(documents: Uri[]): void {
    this.revision++;
    this.changed.fire(documents.map((uri) => ({ type: FileChangeType.Changed, uri })));
  }

  private async textOf(document: Uri): Promise<string> {
    const [name, uri] = [versionOf(document), fileOf(document)?.toString()];
    switch (name) {
      case "baseline":
      case "current":
        return (await this.server.request("text", { uri, side: name })).text;
      case "patch":
        return this.patches.read(document);
      case "summary":
        return (await this.server.execute("diff", { uri }))?.text ?? "";
      case "review":
        return l10n.t("Comments on the whole review");
      default:
        return this.reportIn(document)?.text ?? l10n.t("Reports are not kept over a reload. Run its command again.");
    }
  }
}
