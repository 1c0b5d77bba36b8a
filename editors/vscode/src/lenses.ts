// The language client gives a file its lenses. This keeps them current, and lends them to our own documents.

import { CodeLens, EventEmitter, languages, window, type Disposable, type TextDocument, type Uri } from "vscode";
import { fileOf, SCHEME, versionOf } from "./documents";
import { lines, newLines } from "./places";
import type { Subject } from "./subject";
import type { Server } from "./server";

const REMINDERS = [600, 1200, 2400, 4800]; // ms apart; they end, since an editor with lenses off never asks

export function provideLenses(server: Server): Disposable {
  const changed = new EventEmitter<void>();
  const stale = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  // VS Code waits a moment before it asks for lenses, and forgets to if the editor loses the keyboard meanwhile.
  const remind = ([pause, ...later]: number[]): void => {
    clearTimeout(timer);
    if (!pause || !stale.size) return stale.clear();
    changed.fire();
    timer = setTimeout(remind, pause, later);
  };
  const outdate = (): void => {
    const before = stale.size;
    for (const { document } of window.visibleTextEditors) if (fileOf(document.uri)) stale.add(document.uri.toString());
    if (stale.size > before) remind(REMINDERS);
  };
  server.on("fileChanged")(outdate);
  server.on("statusChanged")(outdate);
  window.onDidChangeVisibleTextEditors(outdate);

  // VS Code asks all of a document's providers together, so this one hears for the language client's too.
  return languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: SCHEME }], {
    onDidChangeCodeLenses: changed.event,
    provideCodeLenses(document) {
      stale.delete(document.uri.toString());
      return server.state === "running" && standsForFile(document.uri) ? borrow(server, document) : [];
    },
  });
}

function standsForFile(uri: Uri): boolean {
  return ["current", "baseline", "summary"].includes(versionOf(uri) ?? "");
}

/** The file's lenses, on the lines that its hunks have in this version. */
async function borrow(server: Server, document: TextDocument): Promise<CodeLens[]> {
  const [name, uri = ""] = [versionOf(document.uri), fileOf(document.uri)?.toString()];
  const state = await server.request("file", { uri });
  if (!state || (name === "baseline" && state.status !== "deleted")) return [];
  const [hunks, seen] = [new Map(state.hunks.map((hunk) => [hunk.id, hunk])), document.getText()];
  return (await server.lenses(uri)).flatMap(({ command }) => {
    const subject = command?.arguments?.[0] as Subject;
    const id = subject.id ?? subject.hunk;
    const hunk = hunks.get(id ?? "");
    if (!command || (id && !hunk)) return []; // the file changed between the two answers
    const [first, last] = hunk && name === "current" ? newLines(hunk) : [1, 1];
    const { start, end } = document.validateRange(lines(first, last));
    const range = { start: { line: start.line, character: 0 }, end: { line: end.line, character: 1 } };
    const here = subject.range ? { ...subject, range, seen } : subject;
    return new CodeLens(lines(start.line + 1), { ...command, arguments: [here] });
  });
}
