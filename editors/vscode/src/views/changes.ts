// The Changes view: why the change was made, then its groups, then its files in reading order.

import { posix } from "node:path";
import { l10n, Uri } from "vscode";
import type { Entry, GroupPlaceView, GroupView, PlaceView, Purpose, Status } from "../protocol";
import type { Server } from "../server";
import { firstLine, withoutIcons } from "../untrusted";
import { joined, placeOf, problemRow, type Row } from "./rows";

const UNFOLDED_GROUPS = 3; // more would push the files out of sight
const EXAMPLE_LINES = 2; // of each side

export async function changeRows(server: Server, review: Status): Promise<Row[]> {
  const { uri, warnings, hidden, overview, step } = review;
  const [{ files }, { groups }, purpose] = await Promise.all([
    server.request("files", { uri }),
    server.request("groups", { uri }),
    server.request("purpose", { uri }),
  ]);
  const shown = files.filter(({ path, hunks }) => hunks || !hidden.includes(path));
  return [
    ...warnings.map((warning) => problemRow(warning, "warning")),
    ...hidden.map((path) => hiddenRow(review, path)),
    ...overview.map((sentence, index) => overviewRow(sentence, !!step && !index)),
    ...(files.length ? purposeRows(purpose) : []),
    ...groups.map((group) => groupRow(server, review, group, groups.length > UNFOLDED_GROUPS)),
    ...shown.map(fileRow),
  ];
}

function overviewRow(sentence: string, isStep: boolean): Row {
  const row = { key: sentence, label: withoutIcons(sentence), tooltip: sentence };
  if (isStep) return { ...row, icon: "git-commit", context: "step" };
  // A side bar cuts a sentence before its figures, so they come first.
  const [, description, figures] = /^([^:：]+)[:：] ?([+\d][^:：]*?)[.。]?$/.exec(row.label) ?? [];
  return { ...row, label: figures ?? row.label, description, icon: "graph" };
}

function sizeOf({ added, removed }: { added: number; removed: number }): string {
  return `+${added} −${removed}`;
}

function hiddenRow(review: Status, path: string): Row {
  return {
    ...problemRow(l10n.t("{0} changed on disk under your unsaved edits", path), "warning"),
    command: "compareWithDisk",
    subject: { uri: uriOf(review, path) },
  };
}

function purposeRows({ reasons, earlier_commits }: Purpose): Row[] {
  const [first] = reasons;
  if (!first) return [];
  const icons = { commit: "git-commit", note: "note", pull_request: "git-pull-request" };
  const rows = reasons.map(({ source, id, title, text }): Row => ({
    key: `${source} ${id}`,
    label: firstLine(title || text),
    tooltip: [title, text].join("\n\n"),
    icon: icons[source],
    command: "read",
    subject: { text: [title, text].join("\n\n") },
  }));
  if (earlier_commits) rows.push({ key: "earlier", label: l10n.t("Earlier commits: {0}", earlier_commits) });
  const description = firstLine(first.title || first.text);
  return [{ key: "why", label: l10n.t("Why"), description, icon: "info", folded: true, children: () => rows }];
}

function groupRow(server: Server, review: Status, group: GroupView, folded: boolean): Row {
  const { id, kind, title, places, shown, kept } = group;
  const icons: Record<string, string> = { format: "whitespace", repeat: "replace-all", move: "arrow-swap" };
  const list = (key: string, label: string, rows: () => Promise<Row[]> | Row[]): Row => ({
    key,
    label,
    folded: true,
    children: rows,
  });
  const placeRows = (found: PlaceView[]) => found.map((place, index) => placeRow(review, place, index));
  const everyPlace = async () => placeRows((await server.request("group", { uri: review.uri, id })).shown);
  return {
    key: id,
    label: withoutIcons(title),
    tooltip: title,
    icon: icons[kind],
    context: "group",
    subject: { id },
    folded,
    children: () => [
      ...shown.slice(0, 1).flatMap((place) => exampleRows(review, place)),
      ...(places > 1 ? [list("places", l10n.t("All {0} places", places), everyPlace)] : []),
      ...(kept.length ? [list("kept", l10n.t("Still the old form: {0}", kept.length), () => placeRows(kept))] : []),
    ],
  };
}

function exampleRows(review: Status, place: GroupPlaceView): Row[] {
  const { path, line, source, moved, hunks } = place;
  const row = (label: string, at: number, index: number): Row => ({
    ...placeRow(review, { path, line: at, end_line: at }, index),
    label: withoutIcons(label),
    description: undefined,
    tooltip: label,
  });
  const labels = moved ? [{ label: `${placeOf(source)} → ${placeOf(place)}`, at: line }] : [];
  for (const { removed, added, new_start } of hunks.slice(0, 1)) {
    for (const text of removed.slice(0, EXAMPLE_LINES)) labels.push({ label: `− ${text.trim()}`, at: new_start });
    for (const text of added.slice(0, EXAMPLE_LINES)) labels.push({ label: `+ ${text.trim()}`, at: new_start });
  }
  return labels.map(({ label, at }, index) => row(label, at, index));
}

function placeRow(review: Status, place: PlaceView, index: number): Row {
  return {
    key: String(index),
    label: withoutIcons(placeOf(place)),
    description: folderOf(place.path),
    command: "show",
    subject: { uri: uriOf(review, place.path) },
    line: place.line,
  };
}

function fileRow(entry: Entry): Row {
  const { uri, path, hunks, accepted, status } = entry;
  const statuses: Record<string, string> = {
    added: l10n.t("added"),
    deleted: l10n.t("deleted"),
    renamed: l10n.t("renamed"),
    conflicted: l10n.t("conflicted"),
  };
  return {
    key: path,
    label: posix.basename(path),
    description: joined(hunks && sizeOf(entry), hunks && l10n.t("{0} left", hunks), statuses[status], folderOf(path)),
    tooltip: [
      entry.old_path ? `${entry.old_path} → ${path}` : path,
      accepted && l10n.t("Hunks accepted: {0}", accepted),
      entry.comments && l10n.t("Comments: {0}", entry.comments),
      entry.findings && l10n.t("Findings: {0}", entry.findings),
    ]
      .filter(Boolean)
      .join("\n"),
    file: Uri.parse(uri),
    ...(hunks
      ? { context: "file unreviewed" }
      : { context: "file", icon: "pass-filled", colour: "testing.iconPassed" }),
    command: "show",
    subject: { uri },
    line: entry.line,
  };
}

function folderOf(path: string): string | undefined {
  return path.includes("/") ? posix.dirname(path) : undefined;
}

function uriOf(review: Status, path: string): string {
  return Uri.joinPath(Uri.parse(review.uri), path).toString();
}
