// Where the person is, in the server's terms.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  l10n,
  Range,
  Selection,
  TextEditorRevealType,
  TabInputText,
  TabInputTextDiff,
  window,
  type Tab,
  type TextEditor,
  type Uri,
} from "vscode";
import { fileOf, version, versionOf } from "./documents";
import type { HunkView, Status } from "./protocol";
import type { Subject } from "./subject";

/** From 1-based lines, both included. */
export function lines(first: number, last = first): Range {
  return new Range(Math.max(first - 1, 0), 0, Math.max(last - 1, 0), 0);
}

/** A hunk's first and last line in the scope's new side. Removed lines are marked on the line after them. */
export function newLines({ kind, new_start, new_lines }: HunkView): [number, number] {
  if (kind !== "text") return [1, 1];
  return new_lines ? [new_start, new_start + new_lines - 1] : [new_start + 1, new_start + 1];
}

function uriIn(tab: Tab | undefined): Uri | undefined {
  const input = tab?.input as { uri?: Uri; modified?: Uri } | undefined;
  return input?.modified ?? input?.uri;
}

function activeTabUri(): Uri | undefined {
  return uriIn(window.tabGroups.activeTabGroup.activeTab);
}

/** Also pictures and others that have no text editor. */
export function visibleDocuments(): Uri[] {
  const tabs = window.tabGroups.all.map(({ activeTab }) => activeTab).filter((tab) => !isText(tab));
  return [...window.visibleTextEditors.map(({ document }) => document.uri), ...tabs.flatMap((tab) => uriIn(tab) ?? [])];
}

function isText(tab: Tab | undefined): boolean {
  return tab?.input instanceof TabInputText || tab?.input instanceof TabInputTextDiff;
}

/** In a diff, the editor of its right side. */
export function tabEditor(): TextEditor | undefined {
  const tab = activeTabUri()?.toString();
  const { viewColumn } = window.tabGroups.activeTabGroup;
  const editors = window.visibleTextEditors.filter(({ document }) => document.uri.toString() === tab);
  return editors.find((editor) => editor.viewColumn === viewColumn) ?? editors[0];
}

/** The editor of the code, also while the keyboard is in a comment's box or the output. */
export function codeEditor(): TextEditor | undefined {
  const active = window.activeTextEditor;
  return active && fileOf(active.document.uri) ? active : tabEditor();
}

/** The baseline, or the left of Source Control's diff. */
export function isOnOldSide(document = codeEditor()?.document.uri): boolean {
  if (document?.scheme !== "git") return !!document && versionOf(document) === "baseline";
  const input = window.tabGroups.activeTabGroup.activeTab?.input;
  return !(input instanceof TabInputTextDiff && input.modified.toString() === document.toString());
}

/** Whether the cursor is in the file itself, rather than in another version of it. */
export function isInFile(): boolean {
  return codeEditor()?.document.uri.scheme === "file";
}

/** Also a picture or another file that has no text editor. */
export function activeFile(): Uri | undefined {
  const uri = codeEditor()?.document.uri ?? activeTabUri();
  return uri && fileOf(uri);
}

/** A range of any of our documents, in the server's terms. */
export function subjectAt(document: Uri, range: Range | undefined): Subject {
  const name = versionOf(document);
  const uri = fileOf(document)?.toString();
  if (!range || name === "review" || name === "summary" || name === "patch") return { uri };
  const { start, end } = range;
  return {
    uri,
    side: isOnOldSide(document) ? "old" : "new",
    range: {
      start: { line: start.line, character: start.character },
      end: { line: end.line, character: end.character },
    },
  };
}

export function subjectHere(): Subject {
  const editor = codeEditor();
  if (editor && fileOf(editor.document.uri)) return subjectAt(editor.document.uri, editor.selection);
  const file = activeFile();
  if (!file) throw new Error(l10n.t("No file is open. Open one from the Review view."));
  return { uri: file.toString() };
}

/** The document that holds the scope's new side. */
export function newSide(file: Uri, review: Status): Uri {
  return review.on_disk ? file : version(file, "current");
}

export function isInRepository(uri: Uri): boolean {
  const holdsGit = (path: string): boolean =>
    existsSync(join(path, ".git")) || (dirname(path) !== path && holdsGit(dirname(path)));
  return uri.scheme === "file" && holdsGit(uri.fsPath);
}

export function putCursor(editor: TextEditor, line: number): void {
  const { start } = lines(line);
  editor.selection = new Selection(start, start);
  editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
}
