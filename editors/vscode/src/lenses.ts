// The language client gives a file its lenses. This keeps them current, and lends them to our own documents.

import { CodeLens, EventEmitter, languages, Range, window, type Disposable, type TextDocument, type Uri } from "vscode";
import { fileOf, SCHEME, versionOf } from "./documents";
import type { Patches } from "./patches";
import { lines, newLines } from "./places";
import type { Subject } from "./subject";
import type { Server } from "./server";
import { withoutIcons } from "./untrusted";

const LONG_TITLE = 40; // characters
const LAST_COLUMN = 1000; // a row is sorted by column
const REMINDERS = [600, 1200, 2400, 4800]; // ms apart; they end, since an editor with lenses off never asks

export function provideLenses(server: Server, patches: Patches): Disposable {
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
    for (const { document } of window.visibleTextEditors)
      if (document.uri.scheme === "file" || versionOf(document.uri) === "patch" || standsForFile(document.uri))
        stale.add(document.uri.toString());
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
      if (server.state !== "running") return [];
      if (versionOf(document.uri) === "patch") return patches.lenses(document);
      return standsForFile(document.uri) ? borrow(server, document).then(uncrowded) : [];
    },
  });
}

/**
 * A row of lenses does not wrap. So a hunk on line 1 gets that row to itself, as the file's own verdicts are in the
 * editor's title too, and a group's long title follows its verdicts.
 */
export function uncrowded(lenses: CodeLens[]): CodeLens[] {
  for (const lens of lenses) {
    const { command, range } = lens;
    if (!command) continue;
    command.title = withoutIcons(command.title);
    if (command.command.endsWith(".diff") && command.title.length > LONG_TITLE)
      lens.range = new Range(range.start.line, LAST_COLUMN, range.start.line, LAST_COLUMN);
  }
  const isOfFile = ({ command }: CodeLens) => /\.(next|acceptFile|rejectFile|submit)$/.test(command?.command ?? "");
  const others = lenses.filter((lens) => !isOfFile(lens));
  return others.some(({ range }) => range.start.line === 0) ? others : lenses;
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
  return (await server.lenses(uri)).flatMap(({ command, range: row }) => {
    const subject = command?.arguments?.[0] as Subject;
    if (!command) return [];
    // The lenses of a group or a definition name no hunk, but stand on one.
    const line = row.start.line + 1;
    const named = hunks.get(subject.id ?? subject.hunk ?? "");
    const hunk = named ?? state.hunks.find((one) => line > 1 && one.line <= line && line <= one.end_line);
    const shift = hunk && !named ? line - hunk.line : 0;
    const [first, last] = hunk && name === "current" ? newLines(hunk) : [1, 1];
    const { start, end } = document.validateRange(lines(first, last));
    const range = { start: { line: start.line, character: 0 }, end: { line: end.line, character: 1 } };
    const here = subject.range ? { ...subject, range, seen } : subject;
    return new CodeLens(lines(start.line + 1 + shift), { ...command, arguments: [here] });
  });
}
