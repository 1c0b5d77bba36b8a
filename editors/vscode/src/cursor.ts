// VS Code reads a file again as one edit, from its first changed line to its last, and leaves the cursor at the end of
// that. The next key would then decide on a hunk that may be off the screen.

import { Position, Selection, window, workspace, type Disposable } from "vscode";

export function keepCursors(): Disposable {
  return workspace.onDidChangeTextDocument(({ document, contentChanges: [edit, another], reason }) => {
    if (document.uri.scheme !== "file" || document.isDirty || reason !== undefined || !edit || another) return;
    const { start, end } = edit.range;
    const lastLine = start.line + edit.text.split("\n").length - 1;
    for (const editor of window.visibleTextEditors) {
      const { isEmpty, active } = editor.selection; // still that from before the edit
      if (editor.document !== document || !isEmpty || lastLine === start.line) continue;
      if (active.line < start.line || active.line >= end.line) continue;
      const kept = new Position(Math.min(active.line, lastLine - 1), active.character);
      editor.selection = new Selection(kept, kept);
    }
  });
}
