// Read-only documents: the versions of a file that are not on disk, and reports.

import { EventEmitter, l10n, Uri, ViewColumn, window, workspace, type TextDocumentContentProvider } from "vscode";
import type { Server } from "./server";

export const SCHEME = "review-lsp";

/**
 * `review` stands for the whole review, so that comments on it have somewhere to be.
 * `summary` stands for what cannot be opened as itself, such as a link or a submodule.
 */
export type Version = "baseline" | "current" | "summary" | "review" | "before" | "after" | "report";

export function versionOf(uri: Uri): Version | undefined {
  return uri.scheme === SCHEME ? (uri.query as Version) : undefined;
}

/** `before` and `after` are around the turn that handled the `comment`. */
export function version(file: Uri, name: Version, comment = ""): Uri {
  return file.with({ scheme: SCHEME, query: name, fragment: comment });
}

export function wholeReview(root: Uri): Uri {
  return version(Uri.joinPath(root, l10n.t("Whole review")), "review");
}

/** The file, or for the whole review the folder, that a document stands for. */
export function fileOf(uri: Uri): Uri | undefined {
  if (uri.scheme === "file") return uri;
  if (uri.scheme !== SCHEME || versionOf(uri) === "report") return undefined;
  const file = uri.with({ scheme: "file", query: "", fragment: "" });
  return versionOf(uri) === "review" ? Uri.joinPath(file, "..") : file;
}

export class Documents implements TextDocumentContentProvider {
  private readonly reports = new Map<string, string>();
  private readonly changed = new EventEmitter<Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    server.on("statusChanged")(() => {
      for (const { uri } of workspace.textDocuments) {
        if (["baseline", "current", "summary"].includes(versionOf(uri) ?? "")) this.changed.fire(uri);
      }
    });
  }

  async provideTextDocumentContent(document: Uri): Promise<string> {
    const [name, uri] = [versionOf(document), fileOf(document)?.toString()];
    switch (name) {
      case "baseline":
      case "current":
        return (await this.server.request("text", { uri, side: name })).text;
      case "before":
      case "after":
        return (await this.server.request("evidence", { uri, id: document.fragment }))?.[name] ?? "";
      case "summary":
        return (await this.server.execute("diff", { uri }))?.text ?? "";
      case "review":
        return l10n.t("Comments on the whole review");
      default:
        return this.reports.get(document.path) ?? "";
    }
  }

  /** As source: a Markdown preview would fetch the images that a model names. */
  async showReport(name: string, text: string, beside = false): Promise<void> {
    const uri = version(Uri.file(`/${name}`), "report");
    this.reports.set(uri.path, text);
    this.changed.fire(uri);
    await window.showTextDocument(uri, beside ? { viewColumn: ViewColumn.Beside, preserveFocus: true } : {});
  }
}
