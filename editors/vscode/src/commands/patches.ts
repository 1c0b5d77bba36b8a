// Opening the multi-file view, and what the keys and lenses do in it.

import { commands, l10n, window, type TextEditor } from "vscode";
import { detailsOf, fileOf } from "../documents";
import { patchUri, type Patch, type PatchLine } from "../patches";
import { putCursor } from "../places";
import type { Command, Session } from "../session";
import { withoutIcons } from "../untrusted";
import { askReason, askText } from "./writing";

export async function showPatch(session: Session, uri: string | undefined, since: string): Promise<void> {
  await session.documents.show(patchUri(session.reviews.of(uri).uri, since));
}

export const patches: Record<string, Command> = {
  diffAll: (session, subject) => showPatch(session, subject?.uri, "baseline"),
  sinceLook: (session, subject) => showPatch(session, subject?.uri, "look"),
  lastTurn: (session, subject) => showPatch(session, subject?.uri, "turn"),
  showTurn: (session, subject) => showPatch(session, subject?.uri, `turn:${subject?.id ?? ""}`),
  caughtUp: (session, subject) => session.run("caughtUp", session.worktree(subject)),

  async since(session, subject) {
    const { uri } = session.worktree(subject);
    const { choices } = await session.server.request("changes", { uri, since: "look" });
    const items = choices.map(({ since, title }) => ({ label: withoutIcons(title), since }));
    const [other, title] = [{ label: l10n.t("Another…"), since: "" }, l10n.t("Show Changes Since…")];
    const item = await window.showQuickPick([...items, other], { title });
    const since = item === other ? await window.showInputBox({ title, prompt: "round:A..B" }) : item?.since;
    if (!since) return;
    await session.server.request("changes", { uri, since }); // a refusal reads better here than in an empty tab
    await showPatch(session, uri, since);
  },

  async tour(session, subject) {
    const { uri } = session.worktree(subject);
    if (await session.run("tour", { uri })) await showPatch(session, uri, "tour");
  },
};

type PatchCommand = (session: Session, editor: TextEditor, patch: Patch) => unknown;

/** These stand in for the commands of the same names. */
export const inPatch: Record<string, PatchCommand | undefined> = {
  accept: (session, editor, patch) => decide(session, editor, "acceptShown", chosen(editor, patch)),
  reject: (session, editor, patch) => decide(session, editor, "rejectShown", chosen(editor, patch)),
  acceptFile: (session, editor, patch) => decide(session, editor, "acceptShown", inFile(editor, patch)),
  rejectFile: (session, editor, patch) => decide(session, editor, "rejectShown", inFile(editor, patch)),
  nextHunk: (_session, editor, patch) => goToSection(editor, patch, false),
  previousHunk: (_session, editor, patch) => goToSection(editor, patch, true),
  openDiff: (session, editor, patch) => open(session, lineAt(editor, patch), "diff"),
  openFile: (session, editor, patch) => open(session, lineAt(editor, patch), "editor"),

  async rejectWithReason(session, editor, patch) {
    const [picked, reason] = [chosen(editor, patch), await askReason()];
    if (reason !== undefined) await decide(session, editor, "rejectShown", picked, reason);
  },

  reveal(session, { document }) {
    const [root = "", [since = ""]] = [fileOf(document.uri)?.toString(), detailsOf(document.uri)];
    return session.documents.show(patchUri(root, since, true));
  },

  async comment(session, editor, patch) {
    const { uri, row, section } = lineAt(editor, patch);
    const picked = row
      ? selectedLines(editor, patch)
      : patch.lines.filter((line) => isChanged(line) && line.section === section);
    const rows = picked.flatMap((line) => (line.uri === uri && line.row ? line.row : []));
    const side = rows.length && rows.every((one) => one.side === "old") ? "old" : "new";
    const numbers = rows.map((one) => (side === "old" ? (one.old_line ?? 1) : one.line));
    const range = numbers.length
      ? { start: { line: Math.min(...numbers) - 1, character: 0 }, end: { line: Math.max(...numbers), character: 0 } }
      : undefined;
    // The numbers must count in the text that the comment is made on.
    const { text: seen } = await session.server.request("text", { uri, side: side === "old" ? "baseline" : "current" });
    if ((await session.patches.fetch(editor.document.uri, false)).text !== patch.text) {
      session.documents.outdate([editor.document.uri]);
      throw new Error(l10n.t("The view was out of date. Look at it again."));
    }
    await askText(l10n.t("Comment"), (text) => session.run("comment", { uri, range, side, seen, text }));
  },
};

function lineAt({ selection }: TextEditor, patch: Patch): PatchLine & { uri: string } {
  const line = patch.lines[selection.start.line];
  if (!line?.uri) throw new Error(l10n.t("There is no unreviewed hunk here. “Review: Next Hunk” goes to one."));
  return { ...line, uri: line.uri };
}

function selectedLines({ selection: { start, end } }: TextEditor, patch: Patch): PatchLine[] {
  return patch.lines.slice(start.line, end.character === 0 && end.line > start.line ? end.line : end.line + 1);
}

function isChanged({ row }: PatchLine): boolean {
  return !!row && row.kind !== "kept";
}

/** The hunk at the cursor, or those that are selected whole. */
function chosen(editor: TextEditor, patch: Patch): PatchLine[] {
  if (editor.selection.isEmpty) return [lineAt(editor, patch)];
  const selected = new Set(selectedLines(editor, patch).filter(isChanged));
  const sections = new Set([...selected].map(({ section }) => section));
  if (patch.lines.some((line) => isChanged(line) && sections.has(line.section) && !selected.has(line)))
    throw new Error(l10n.t("Select whole hunks here. To decide on single lines, open the file."));
  return [...selected];
}

function inFile(editor: TextEditor, patch: Patch): PatchLine[] {
  const { uri } = lineAt(editor, patch);
  return patch.lines.filter((line) => line.uri === uri);
}

async function decide(session: Session, editor: TextEditor, verb: string, picked: PatchLine[], reason?: string) {
  const { uri } = editor.document;
  const ids = [...new Set(picked.flatMap(({ section }) => (section?.decidable ? section.id : [])))];
  if (!ids.length) throw new Error(l10n.t("There is no unreviewed hunk here. “Review: Next Hunk” goes to one."));
  try {
    await session.run(verb, { uri: fileOf(uri)?.toString(), since: detailsOf(uri)[0], ids, reason });
  } finally {
    session.documents.outdate([uri]);
  }
}

function goToSection(editor: TextEditor, patch: Patch, backward: boolean): void {
  const headings = patch.lines.flatMap(({ section, row }, line) => (section && !row ? line : []));
  const here = editor.selection.start.line;
  const next = backward
    ? (headings.findLast((line) => line < here) ?? headings.at(-1))
    : (headings.find((line) => line > here) ?? headings[0]);
  if (next !== undefined) putCursor(editor, next + 1);
}

async function open(session: Session, { uri, row, section }: PatchLine & { uri: string }, how: "diff" | "editor") {
  await commands.executeCommand("workbench.action.keepEditor"); // or the file would take the view's tab
  await session.show(uri, row?.line ?? section?.line, how);
}
