// Unreviewed hunks in the gutter and the scroll bar, their changed words, what groups explain, and what is new since the last look.

import { commands, OverviewRulerLane, Range, ThemeColor, Uri, window, workspace } from "vscode";
import type { DecorationRenderOptions, TextDocument } from "vscode";
import { versionOf } from "./documents";
import type { Files } from "./files";
import { changedWords, columnOf, type Patches } from "./patches";
import { lines, newLines } from "./places";
import type { FileState, Hunk, HunkView } from "./protocol";

type Bar = "added" | "changed" | "removed";
type Mark = Bar | "unexplained" | "explained" | "sinceLook" | "word" | "removedWord";

export function drawMarks(files: Files, patches: Patches, media: Uri): void {
  const bar = (name: Bar, colour: string): DecorationRenderOptions => ({
    gutterIconPath: Uri.joinPath(media, `${name}.svg`),
    isWholeLine: true,
    overviewRulerColor: new ThemeColor(`editorOverviewRuler.${colour}Foreground`),
    overviewRulerLane: OverviewRulerLane.Center,
  });
  const looks: Record<Mark, DecorationRenderOptions> = {
    added: bar("added", "added"),
    changed: bar("changed", "modified"),
    removed: bar("removed", "deleted"),
    unexplained: { isWholeLine: true, backgroundColor: new ThemeColor("reviewLsp.unreviewedBackground") },
    explained: { opacity: "0.5" },
    sinceLook: {
      isWholeLine: true,
      backgroundColor: new ThemeColor("reviewLsp.sinceLookBackground"),
      overviewRulerColor: new ThemeColor("editorOverviewRuler.findMatchForeground"),
    },
    removedWord: { backgroundColor: new ThemeColor("diffEditor.removedTextBackground") },
    word: { backgroundColor: new ThemeColor("diffEditor.insertedTextBackground") },
  };
  const styles = Object.entries(looks).map(([mark, look]) => ({
    mark: mark as Mark,
    style: window.createTextEditorDecorationType(look),
  }));
  const draw = (): void => {
    for (const editor of window.visibleTextEditors) {
      const { document } = editor;
      const isNewSide = document.uri.scheme === "file" || versionOf(document.uri) === "current";
      const state = isNewSide ? files.get(document.uri) : undefined;
      const patch = patches.in(document);
      const marks: Partial<Record<Mark, Range[]>> | undefined = patch
        ? { word: changedWords(patch, "added"), removedWord: changedWords(patch, "removed") }
        : state && marksOf(state, document);
      for (const { mark, style } of styles) editor.setDecorations(style, marks?.[mark] ?? []);
    }
    const paths = files.unreviewed.map(({ fsPath }) => fsPath);
    void commands.executeCommand("setContext", "reviewLsp.unreviewed", paths);
  };
  files.onDidChange(draw);
  workspace.onDidChangeTextDocument(({ document }) => versionOf(document.uri) === "patch" && draw());
}

function marksOf({ hunks, moves, since_look }: FileState, document: TextDocument): Record<Mark, Range[]> {
  const marks: Record<Mark, Range[]> = {
    added: [],
    changed: [],
    removed: [],
    unexplained: [],
    explained: [],
    word: [],
    removedWord: [],
    sinceLook: since_look.map((hunk) => lines(...newLines(hunk))),
  };
  const arrivals = moves.filter(({ side }) => side === "new");
  const differences = arrivals.flatMap(({ differs }) => differs);
  const hasMoved = (line: number) => arrivals.some((move) => move.line <= line && line <= move.end_line);
  const differs = (line: number) => differences.some((one) => one.new_start <= line && line <= newLines(one)[1]);
  for (const hunk of hunks) {
    const [first, last] = document.uri.scheme === "file" ? [hunk.line, hunk.end_line] : newLines(hunk);
    const bar = barOf(hunk);
    marks[bar].push(lines(first, last));
    if (bar === "removed") continue;
    for (let line = first; line <= last; line++) {
      const isExplained = hunk.group ?? (hasMoved(line) && !differs(line));
      marks[isExplained ? "explained" : "unexplained"].push(new Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER));
    }
    if (!hunk.group && bar === "changed")
      marks.word.push(...wordsOf(hunk, document).filter(({ start }) => !hasMoved(start.line + 1)));
  }
  const rewritten = since_look.filter(({ old_lines }) => old_lines); // in lines that are only added, every word is new
  marks.word.push(...[...differences, ...rewritten].flatMap((hunk) => wordsOf(hunk, document)));
  return marks;
}

function barOf(hunk: Hunk): Bar {
  if (hunk.kind !== "text" || (hunk.old_lines && hunk.new_lines)) return "changed";
  return hunk.new_lines ? "added" : "removed";
}

function wordsOf({ changed, added, new_start }: HunkView, document: TextDocument): Range[] {
  return changed.flatMap(({ side, line, start, end }) => {
    const text = added[line - new_start];
    // In a line with a masked secret, the columns are not the document's.
    if (side !== "new" || line > document.lineCount || text !== document.lineAt(line - 1).text) return [];
    return new Range(line - 1, columnOf(text, start), line - 1, columnOf(text, end));
  });
}
