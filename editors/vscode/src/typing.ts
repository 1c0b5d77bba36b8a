// Tells the server which changes the person typed. VS Code does not say who made one, so this goes by what the cursor did.

import { TextEditorSelectionChangeKind, window, workspace } from "vscode";
import type { Disposable, Selection, TextDocument, TextDocumentContentChangeEvent } from "vscode";
import type { Server } from "./server";

const SAME_KEYSTROKE = 250; // ms between a change and the cursor's move
const CONTINUED_COMMENT = /^\r?\n\s*\* (\r?\n\s*\*\/)?$/; // what Enter writes in a block comment

interface Change {
  document: TextDocument;
  version: number;
  time: number;
  /** Backspace, Delete, Enter and Tab are not reported as keys. What they write is blank. */
  isBlank: boolean;
}

export function attestTyping(server: Server): Disposable[] {
  const runs = new WeakMap<TextDocument, { since: number; version: number }>(); // of typed changes, with no other between
  let unconfirmed: Change | undefined;

  const attest = (document: TextDocument): void => {
    const [{ uri, version }, run] = [document, runs.get(document)];
    const since = run?.version === version - 1 ? run.since : version - 1;
    runs.set(document, { since, version });
    server.notify("typed", { uri: uri.toString(), since, version });
  };

  const confirm = (document: TextDocument, byKey: boolean): void => {
    if (unconfirmed?.document !== document || !(byKey || unconfirmed.isBlank)) return;
    // A file that was read again from the disk is not dirty.
    if (!document.isDirty || document.version !== unconfirmed.version) return;
    if (Date.now() - unconfirmed.time < SAME_KEYSTROKE) attest(document);
    unconfirmed = undefined;
  };

  return [
    workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      const editor = window.activeTextEditor;
      if (document.uri.scheme !== "file" || editor?.document !== document) return;
      if (!contentChanges.length) return confirm(document, false); // it has become dirty
      unconfirmed = undefined;
      const isUndoOfTyping = reason !== undefined && runs.get(document)?.version === document.version - 1;
      if (isUndoOfTyping) return attest(document);
      // The selections are still those from before the change.
      const { selections } = editor;
      if (!contentChanges.every(({ range }) => selections.some((selection) => range.intersection(selection)))) return;
      const isBlank = contentChanges.every((change) => selections.some((selection) => isBlankAt(change, selection)));
      unconfirmed = { document, version: document.version, time: Date.now(), isBlank };
      confirm(document, false);
    }),
    window.onDidChangeTextEditorSelection(({ textEditor: { document }, kind }) => {
      confirm(document, kind === TextEditorSelectionChangeKind.Keyboard);
      if (!unconfirmed?.isBlank) unconfirmed = undefined;
    }),
  ];
}

/** Nothing but white space, in place of exactly the selection or, at a cursor, of a line end or some of its line. */
function isBlankAt({ range, rangeLength, text }: TextDocumentContentChangeEvent, selection: Selection): boolean {
  if (text.trim() && !CONTINUED_COMMENT.test(text)) return false;
  if (!selection.isEmpty) return range.isEqual(selection);
  const isBeside = range.start.isEqual(selection.active) || range.end.isEqual(selection.active);
  return isBeside && (range.isSingleLine || rangeLength <= "\r\n".length);
}
