// Unreviewed hunks in the gutter and the scroll bar.

import { commands, OverviewRulerLane, ThemeColor, Uri, window, workspace, type TextEditorDecorationType } from "vscode";
import { lines } from "./places";
import type { FileState, Hunk } from "./protocol";
import type { Server } from "./server";

type Mark = "added" | "changed" | "removed";

function markOf(hunk: Hunk): Mark {
  if (hunk.kind !== "text" || (hunk.old_lines && hunk.new_lines)) return "changed";
  return hunk.new_lines ? "added" : "removed";
}

export class Marks {
  private readonly hunks = new Map<string, Hunk[]>();
  private readonly styles = new Map<Mark, TextEditorDecorationType>();

  constructor(server: Server, media: Uri) {
    const colours = { added: "added", changed: "modified", removed: "deleted" };
    for (const mark of ["added", "changed", "removed"] as const) {
      const style = window.createTextEditorDecorationType({
        isWholeLine: true,
        gutterIconPath: Uri.joinPath(media, `${mark}.svg`),
        backgroundColor: mark === "removed" ? undefined : new ThemeColor("reviewLsp.unreviewedBackground"),
        overviewRulerColor: new ThemeColor(`editorOverviewRuler.${colours[mark]}Foreground`),
        overviewRulerLane: OverviewRulerLane.Center,
      });
      this.styles.set(mark, style);
    }
    server.on("fileChanged")((state) => this.update(state));
    server.onDidChange(() => {
      if (server.state !== "running") this.hunks.clear();
      this.draw();
    });
    window.onDidChangeVisibleTextEditors(() => this.draw());
    workspace.onDidCloseTextDocument(({ uri }) => this.hunks.delete(uri.toString()));
  }

  private update(state: FileState): void {
    if (!isFresh(state)) return;
    this.hunks.set(Uri.parse(state.uri).toString(), state.hunks);
    this.draw();
  }

  private draw(): void {
    for (const editor of window.visibleTextEditors) {
      const hunks = this.hunks.get(editor.document.uri.toString()) ?? [];
      for (const [mark, style] of this.styles) {
        const ranges = hunks.filter((hunk) => markOf(hunk) === mark).map((hunk) => lines(hunk.line, hunk.end_line));
        editor.setDecorations(style, ranges);
      }
    }
    const unreviewed = [...this.hunks].filter(([, hunks]) => hunks.length).map(([uri]) => Uri.parse(uri).fsPath);
    void commands.executeCommand("setContext", "reviewLsp.unreviewed", unreviewed);
  }
}

/** Whether the state is of the text that the editor holds now. */
export function isFresh(state: FileState): boolean {
  const uri = Uri.parse(state.uri).toString();
  return workspace.textDocuments.some(
    (document) => document.uri.toString() === uri && document.version === state.version,
  );
}
