// The lines of the multi-file view. What a group explains is shown once, with that group.

import { l10n, Uri } from "vscode";
import type { ChapterView, GroupPlaceView, GroupView, HunkView, Row, SectionView, ShownFileView } from "./protocol";

export const SIGNS = { added: "+", removed: "-", kept: " " };
const KEPT_PLACES = 50;

export interface PatchLine {
  text: string;
  /** Today's file, and where a jump goes in it. */
  uri?: string;
  line?: number;
  file?: ShownFileView;
  section?: SectionView;
  group?: GroupView;
  /** A heading has none. */
  row?: Row;
  /** Whether it is the first line of its section or group. */
  isHeading?: boolean;
  /** The sections that count as seen once this line is on screen: its own if it is a changed line, or its group's. */
  shows?: string[];
}

export function remarks(...texts: string[]): PatchLine[] {
  return texts.flatMap((text) => (text ? text.split(/\r?\n/) : [])).map((text) => ({ text: `# ${text}` }));
}

/** Of `groups`, those come first that explain something in the chapters. */
export function chapterLines(root: Uri, chapters: ChapterView[], groups: GroupView[]): PatchLine[] {
  const explained = new Set(groups.flatMap(({ hunks }) => hunks));
  const body = chapters.flatMap(({ title, note, files }) => [
    ...(title || note ? [{ text: "" }, ...remarks(title, note)] : []),
    ...files.flatMap((file) => fileLines(root, file, groups, explained)),
  ]);
  const ids = new Set(chapters.flatMap(({ files }) => files.flatMap(({ sections }) => sections.map(({ id }) => id))));
  const folded = new Set(body.map(({ group }) => group));
  const used = groups.filter((group) => folded.has(group) || group.hunks.some((id) => ids.has(id)));
  const all = [...used.flatMap((group) => [{ text: "" }, ...groupLines(root, group)]), ...body];
  return all.length ? all : remarks(l10n.t("No changes"));
}

/** Its title, the places that it shows, and those that keep the old form. */
export function groupLines(root: Uri, group: GroupView): PatchLine[] {
  const lines: PatchLine[] = [{ text: `@@ ${group.title} @@`, isHeading: true }];
  // Two places on one line would show that line twice.
  for (const place of new Map(group.shown.map((one) => [JSON.stringify(one), one])).values()) {
    const { path, line, source, moved, hunks } = place;
    const uri = Uri.joinPath(root, path).toString();
    lines.push({ text: `# ${moved ? `${source.path}:${source.line} → ` : ""}${path}:${line}`, uri, line });
    for (const row of hunks.flatMap(rowsOf)) lines.push({ text: SIGNS[row.kind] + row.text, uri, line: row.line, row });
  }
  const kept: PatchLine[] = group.kept.slice(0, KEPT_PLACES).map(({ path, line }) => ({
    text: `# ${l10n.t("Still the old form: {0}", `${path}:${line}`)}`,
    uri: Uri.joinPath(root, path).toString(),
    line,
  }));
  const more = group.kept.length > KEPT_PLACES ? remarks("…") : [];
  const hasRows = lines.some(({ row }) => row);
  return [...lines, ...kept, ...more].map((line) => ({
    ...line,
    group,
    shows: line.row || !hasRows ? group.hunks : undefined,
  }));
}

function rowsOf({ removed, added, old_start, new_start, changed }: HunkView): Row[] {
  const words = (side: string, line: number): Row["changed"] =>
    changed.flatMap((word) => (word.side === side && word.line === line ? [[word.start, word.end]] : []));
  return [
    ...removed.map((text, index): Row => {
      const changed = words("old", old_start + index);
      return { kind: "removed", text, line: new_start, side: null, old_line: null, changed };
    }),
    ...added.map((text, index): Row => {
      const line = new_start + index;
      return { kind: "added", text, line, side: "new", old_line: null, changed: words("new", line) };
    }),
  ];
}

function fileLines(root: Uri, file: ShownFileView, groups: GroupView[], explained: Set<string>): PatchLine[] {
  const { path, old_path } = file;
  const sections = file.sections.filter(({ id }) => !explained.has(id));
  if (!sections.length) return [];
  const uri = Uri.joinPath(root, path).toString();
  const moves = groups.flatMap((group) =>
    group.shown
      // A whole file that moved has no lines.
      .filter(({ moved, source }) => moved && moved !== source.path)
      .filter((place) => place.path === path || place.source.path === path)
      .map((place) => ({ group, place })),
  );
  const lines = [
    { text: `--- ${old_path ?? path}` },
    { text: `+++ ${path}` },
    ...sections.flatMap((section) => sectionLines(path, section, moves)),
  ];
  return [{ text: "" }, ...lines.map((line) => ({ line: sections[0]?.line, ...line, uri, file }))];
}

function sectionLines(
  path: string,
  section: SectionView,
  moves: { group: GroupView; place: GroupPlaceView }[],
): PatchLine[] {
  const { id, line, label, header, hunks, decidable, rows } = section;
  const state = decidable ? "" : ` · ${hunks.length ? l10n.t("changed again") : l10n.t("decided")}`;
  const heading: PatchLine = { text: `@@ ${line} · ${label}${state} @@ ${header}`, line, section, isHeading: true };
  const shows = [id];
  // A change of mode or a binary file has only its heading to show.
  const lines = [rows.some(({ kind }) => kind !== "kept") ? heading : { ...heading, shows }];
  let folded: GroupPlaceView | undefined;
  for (const row of rows) {
    // In another comparison than the review's own, a line of moved code is there because it changed.
    const move = hunks.includes(id) ? moves.find(({ place }) => onlyMoved(path, row, place)) : undefined;
    const common = { line: row.line, section, shows: row.kind === "kept" ? undefined : shows };
    if (!move) lines.push({ ...common, text: SIGNS[row.kind] + row.text, row });
    else if (move.place !== folded) lines.push({ ...common, text: foldOf(row, move.place), group: move.group });
    folded = move?.place;
  }
  return lines;
}

function onlyMoved(path: string, row: Row, place: GroupPlaceView): boolean {
  if (row.kind === "kept") return false;
  const isOld = row.kind === "removed";
  const [end, line] = isOld ? [place.source, row.old_line ?? 0] : [place, row.line];
  const differs = ({ old_start, old_lines, new_start, new_lines }: HunkView) =>
    isOld ? old_start <= line && line < old_start + old_lines : new_start <= line && line < new_start + new_lines;
  return end.path === path && end.line <= line && line <= end.end_line && !place.hunks.some(differs);
}

function foldOf({ kind }: Row, { moved, source, path }: GroupPlaceView): string {
  const name = moved ?? "";
  return `# ⋯ ${kind === "added" ? l10n.t("{0}, as it was in {1}", name, source.path) : l10n.t("{0}, as it is in {1}", name, path)}`;
}
