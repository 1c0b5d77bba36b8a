// What the keys and lenses do in the multi-file view.

import { commands, l10n, type TextEditor } from "vscode";
import { detailsOf, fileOf } from "../documents";
import type { PatchLine } from "../layout";
import { patchUri, type Patch } from "../patches";
import { putCursor } from "../places";
import type { GroupView, Row } from "../protocol";
import type { Session } from "../session";
import type { Subject } from "../subject";
import { commentOnGroup } from "./groups";
import { showPatch } from "./patches";
import { askReason, askText } from "./writing";

type PatchCommand = (session: Session, editor: TextEditor, patch: Patch) => unknown;
type Verb = "accept" | "reject";

/** These stand in for the commands of the same names. */
export const inPatch: Record<string, PatchCommand | undefined> = {
  accept: (session, editor, patch) => decide(session, editor, patch, "accept"),
  reject: (session, editor, patch) => decide(session, editor, patch, "reject"),
  acceptFile: (session, editor, patch) => onSections(session, editor, patch, "accept", inFile(editor, patch)),
  rejectFile: (session, editor, patch) => onSections(session, editor, patch, "reject", inFile(editor, patch)),
  acceptGroup: (session, editor, patch) => onGroup(session, editor, patch, "accept"),
  rejectGroup: (session, editor, patch) => onGroup(session, editor, patch, "reject"),
  showGroup: (session, editor, patch) => showPatch(session, rootOf(editor), `group:${groupAt(editor, patch).id}`),
  commentGroup: (session, editor, patch) => commentOnGroup(session, rootOf(editor), groupAt(editor, patch).id),
  nextHunk: (_session, editor, patch) => goToStop(editor, patch, false),
  previousHunk: (_session, editor, patch) => goToStop(editor, patch, true),
  openDiff: (session, editor, patch) => open(session, lineAt(editor, patch), "diff"),
  openFile: (session, editor, patch) => open(session, lineAt(editor, patch), "editor"),

  async rejectWithReason(session, editor, patch) {
    const reason = await askReason();
    if (reason !== undefined) await decide(session, editor, patch, "reject", reason);
  },

  reveal: (session, editor) => session.documents.show(patchUri(rootOf(editor), sinceOf(editor), true)),

  async comment(session, editor, patch) {
    const here = patch.lines[editor.selection.start.line];
    if (here?.group && !here.row?.side) return commentOnGroup(session, rootOf(editor), here.group.id);
    const { uri, row, section } = lineAt(editor, patch);
    const picked = row
      ? selectedLines(editor, patch)
      : patch.lines.filter((line) => isChanged(line) && section && line.section === section);
    const rows = picked.flatMap((line) => (line.uri === uri && line.row ? line.row : []));
    const subject = await subjectOf(session, editor, patch, uri, rows);
    await askText(l10n.t("Comment"), (text) => session.run("comment", { ...subject, text }));
  },
};

function rootOf({ document }: TextEditor): string {
  return fileOf(document.uri)?.toString() ?? "";
}

function sinceOf({ document }: TextEditor): string {
  return detailsOf(document.uri)[0] ?? "";
}

function noHunkHere(): Error {
  return new Error(l10n.t("There is no unreviewed hunk here. “Review: Next Hunk” goes to one."));
}

function outOfDate(session: Session, editor: TextEditor): Error {
  session.documents.outdate([editor.document.uri]);
  return new Error(l10n.t("The view was out of date. Look at it again."));
}

function lineAt({ selection }: TextEditor, patch: Patch): PatchLine & { uri: string } {
  const { line } = selection.start;
  const here = patch.lines[line];
  const found = here?.group && here.isHeading ? patch.lines[line + 1] : here;
  if (!found?.uri) throw noHunkHere();
  return { ...found, uri: found.uri };
}

function groupAt({ selection }: TextEditor, patch: Patch): GroupView {
  const group = patch.lines[selection.start.line]?.group;
  if (!group) throw new Error(l10n.t("No group explains this hunk."));
  return group;
}

function selectedLines({ selection: { start, end } }: TextEditor, patch: Patch): PatchLine[] {
  return patch.lines.slice(start.line, end.character === 0 && end.line > start.line ? end.line : end.line + 1);
}

function isChanged({ row }: PatchLine): boolean {
  return !!row && row.kind !== "kept";
}

function inFile(editor: TextEditor, patch: Patch): PatchLine[] {
  const { file } = lineAt(editor, patch);
  return patch.lines.filter((line) => file && line.file === file);
}

/** The lines from the first of the rows to the last, with the text that they count in. */
async function subjectOf(session: Session, editor: TextEditor, patch: Patch, uri: string, rows: Row[]) {
  const side = rows.length && rows.every((one) => one.side === "old") ? "old" : "new";
  const numbers = rows.map((one) => (side === "old" ? (one.old_line ?? 1) : one.line));
  const range = numbers.length
    ? { start: { line: Math.min(...numbers) - 1, character: 0 }, end: { line: Math.max(...numbers), character: 0 } }
    : undefined;
  const { text: seen } = await session.server.request("text", { uri, side: side === "old" ? "baseline" : "current" });
  if ((await session.patches.fetch(editor.document.uri)).text !== patch.text) throw outOfDate(session, editor);
  return { uri, range, side, seen };
}

/** The definition of a long hunk that an added line is in. */
async function partAt(session: Session, editor: TextEditor, { uri, row, section }: PatchLine) {
  // Another comparison's hunks are not the review's own, or stop being so once a part is decided.
  if (row?.kind !== "added" || !section || sinceOf(editor) !== "baseline") return undefined;
  const state = await session.server.request("file", { uri });
  const part = state?.parts.find(({ line, end_line }) => line <= row.line && row.line <= end_line);
  const isAsShown = state?.hunks.some(({ id, line }) => id === section.id && line === section.line);
  if (part && !isAsShown) throw outOfDate(session, editor);
  return part;
}

function decide(session: Session, editor: TextEditor, patch: Patch, verb: Verb, reason?: string): Promise<void> {
  return (editor.selection.isEmpty ? atCursor : onSelection)(session, editor, patch, verb, reason);
}

/** On the group, definition or hunk there. */
async function atCursor(session: Session, editor: TextEditor, patch: Patch, verb: Verb, reason?: string) {
  const { group, row } = patch.lines[editor.selection.start.line] ?? {};
  if (group?.kind === "move" && row && verb === "reject")
    throw new Error(l10n.t("Accept the move first. What differs is then a hunk that you can reject."));
  if (group) return onGroup(session, editor, patch, verb, reason);
  const here = lineAt(editor, patch);
  const part = await partAt(session, editor, here);
  if (!part) return onSections(session, editor, patch, verb, [here], reason);
  const next = { uri: here.uri, line: verb === "accept" ? part.end_line + 1 : part.line };
  return runAndMoveOn(session, editor, patch, verb, { uri: here.uri, id: part.id, reason }, next);
}

/** On hunks that are selected whole, or on lines of one hunk. */
async function onSelection(session: Session, editor: TextEditor, patch: Patch, verb: Verb, reason?: string) {
  const selected = new Set(selectedLines(editor, patch).filter(isChanged));
  const sections = new Set([...selected].map(({ section }) => section));
  const isPart = (line: PatchLine) => isChanged(line) || line.group; // moved code is folded into one line
  const isWhole = !patch.lines.some((line) => isPart(line) && sections.has(line.section) && !selected.has(line));
  if (selectedLines(editor, patch).some(({ group }) => group))
    throw new Error(l10n.t("To decide on these lines alone, open the file."));
  if (isWhole) return onSections(session, editor, patch, verb, [...selected], reason);
  const rows = [...selected].flatMap(({ row }) => row ?? []);
  const { uri = "", section, row } = [...selected][0] ?? {};
  const isOwnHunk = sections.size === 1 && section?.hunks.includes(section.id);
  if (!isOwnHunk || rows.some(({ side }) => side !== row?.side))
    throw new Error(l10n.t("To decide on these lines alone, open the file."));
  const subject = await subjectOf(session, editor, patch, uri, rows);
  return runAndMoveOn(session, editor, patch, verb, { ...subject, lines: true, reason });
}

async function onSections(
  session: Session,
  editor: TextEditor,
  patch: Patch,
  verb: Verb,
  picked: PatchLine[],
  reason?: string,
): Promise<void> {
  const ids = [...new Set(picked.flatMap(({ section }) => (section?.decidable ? section.id : [])))];
  if (!ids.length && picked.some(({ section }) => section))
    throw new Error(l10n.t("This change was decided, or its lines have changed again."));
  if (!ids.length) throw noHunkHere();
  const args = { uri: rootOf(editor), since: sinceOf(editor), ids, reason };
  await runAndMoveOn(session, editor, patch, verb === "accept" ? "acceptShown" : "rejectShown", args);
}

async function onGroup(session: Session, editor: TextEditor, patch: Patch, verb: Verb, reason?: string) {
  const [uri, { id, title, hunks }] = [rootOf(editor), groupAt(editor, patch)];
  // The side bar has listed the group's newest places, which this view may lack.
  const now = (await session.server.request("groups", { uri })).groups.find((group) => group.id === id);
  const isRevealed = detailsOf(editor.document.uri).length > 1; // its title then has no masks
  if (String(now?.hunks) !== String(hunks) || (now?.title !== title && !isRevealed)) throw outOfDate(session, editor);
  await runAndMoveOn(session, editor, patch, verb, { uri, id, reason });
  if (sinceOf(editor) === `group:${id}`) await showPatch(session, uri, "baseline"); // its own view is empty now
}

/** Leaves the cursor on what takes the decided change's place: the added line `wanted`, if it is there, or a heading. */
async function runAndMoveOn(
  session: Session,
  editor: TextEditor,
  patch: Patch,
  verb: string,
  args: Subject,
  wanted?: { uri: string; line: number },
) {
  const { document, selection } = editor;
  const passed = stopsOf(patch).filter((line) => line <= selection.start.line).length;
  const isOnFileName = !patch.lines[selection.start.line]?.section && !patch.lines[selection.start.line]?.group;
  try {
    await session.run(verb, args);
  } catch (error) {
    session.documents.outdate([document.uri]);
    throw error;
  }
  await session.documents.reread(document);
  const now = session.patches.in(document);
  const stops = now ? stopsOf(now) : [];
  const isWanted = ({ uri, row }: PatchLine) =>
    uri === wanted?.uri && row?.kind === "added" && row.line === wanted?.line;
  const index = now?.lines.findIndex(isWanted) ?? -1;
  const next = index >= 0 ? index : (stops[isOnFileName ? passed : passed - 1] ?? stops[0]);
  if (next !== undefined) putCursor(editor, next + 1);
}

/** The headings of all that takes a verdict. */
function stopsOf(patch: Patch): number[] {
  return patch.lines.flatMap(({ isHeading, section }, line) => (isHeading && section?.decidable !== false ? line : []));
}

function goToStop(editor: TextEditor, patch: Patch, backward: boolean): void {
  const stops = patch.lines.flatMap(({ isHeading }, line) => (isHeading ? line : []));
  const here = editor.selection.start.line;
  const next = backward
    ? (stops.findLast((line) => line < here) ?? stops.at(-1))
    : (stops.find((line) => line > here) ?? stops[0]);
  if (next !== undefined) putCursor(editor, next + 1);
}

async function open(session: Session, { uri, line }: PatchLine & { uri: string }, how: "diff" | "editor") {
  await commands.executeCommand("workbench.action.keepEditor"); // a comment's fix too
  await session.show(uri, line, how);
}
