// How each thing in a review looks in a list.

import { posix } from "node:path";
import { env, l10n, Uri, type MarkdownString } from "vscode";
import type { Batch, Comment, Entry, Finding, Rejection } from "../protocol";
import type { Subject } from "../subject";
import { firstLine, markdown } from "../untrusted";

export interface Row {
  /** Keeps it selected and unfolded when the list changes. */
  key: string;
  label: string;
  description?: string;
  tooltip?: string | MarkdownString;
  icon?: string;
  colour?: string;
  /** Gives the file's own icon, unless there is another. */
  file?: Uri;
  /** Words that `viewItem` is matched against in package.json. */
  context?: string;
  /** What a click runs. */
  command?: string;
  subject?: Subject;
  /** Where `show` goes. */
  line?: number | null;
  children?: () => Row[] | Promise<Row[]>;
  folded?: boolean;
}

export function placeOf({ path, line }: { path: string | null; line: number | null }): string {
  if (!path) return l10n.t("Whole review");
  return line ? `${posix.basename(path)}:${line}` : posix.basename(path);
}

function joined(...parts: unknown[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function fileRow(entry: Entry): Row {
  const { uri, path, hunks, accepted, status } = entry;
  const progress = `${accepted}/${accepted + hunks}`;
  const statuses: Record<string, string> = {
    added: l10n.t("added"),
    deleted: l10n.t("deleted"),
    renamed: l10n.t("renamed"),
    conflicted: l10n.t("conflicted"),
  };
  return {
    key: path,
    label: posix.basename(path),
    description: joined(progress, statuses[status], path.includes("/") && posix.dirname(path)),
    tooltip: [
      entry.old_path ? `${entry.old_path} → ${path}` : path,
      l10n.t("Hunks accepted: {0}", progress),
      hunks && l10n.t("Unreviewed lines: +{0} -{1}", entry.added, entry.removed),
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

export function commentRow(comment: Comment): Row {
  const { id, status, anchor } = comment;
  const doubtful =
    anchor === "outdated" || anchor === "ambiguous" || (status === "addressed" && comment.code_changed === false);
  const icons = { queued: "comment", sent: "send", addressed: "comment-discussion", resolved: "check" };
  return {
    key: id,
    label: firstLine(comment.text),
    description: joined(placeOf(comment), doubtful && comment.label),
    tooltip: markdown([comment.text, ...comment.replies.map(({ text }) => text)].join("\n\n---\n\n")),
    ...(doubtful && status !== "resolved"
      ? { icon: "warning", colour: "list.warningForeground" }
      : { icon: icons[status] }),
    context: `comment ${status}`,
    command: status !== "resolved" ? "showComment" : comment.uri ? "show" : undefined,
    subject: { uri: comment.uri ?? undefined, id },
    line: comment.shown_line,
  };
}

export function rejectionRow(rejection: Rejection, index: number): Row {
  return {
    key: `rejection ${index}`,
    label: rejection.reason ? l10n.t("Rejected: {0}", firstLine(rejection.reason)) : l10n.t("Rejected"),
    description: placeOf(rejection),
    icon: "discard",
    command: "show",
    subject: { uri: rejection.uri },
    line: rejection.line,
  };
}

export function findingRow(finding: Finding, dismissed: boolean): Row {
  const { id, uri, severity, source } = finding;
  const icon = { critical: "error", high: "error", medium: "warning", low: "info", info: "info" }[severity];
  const sources: Record<string, string> = {
    rule: l10n.t("rule"),
    ai: l10n.t("AI"),
    imported: l10n.t("imported"),
    command: l10n.t("command"),
  };
  const open = ["finding", finding.fix !== null && "fixable", finding.command.length && "verifiable"];
  return {
    key: id,
    label: firstLine(finding.title),
    description: joined(placeOf({ path: finding.path, line: finding.shown_line }), sources[source]),
    tooltip: markdown([finding.title, finding.detail, finding.rule].join("\n\n")),
    icon,
    colour: `problems${icon.charAt(0).toUpperCase()}${icon.slice(1)}Icon.foreground`,
    context: dismissed ? "dismissed" : joined(...open),
    command: "show",
    subject: { uri, id },
    line: finding.shown_line,
  };
}

export function batchRow(batch: Batch): Row {
  const icons: Record<string, string> = {
    done: "check",
    failed: "error",
    cancelled: "circle-slash",
    released: "reply",
  };
  const over = icons[batch.state];
  const time = new Date(batch.created * 1000).toLocaleString(env.language, { dateStyle: "short", timeStyle: "short" });
  const outcomes = batch.comments.filter(({ outcome }) => outcome);
  return {
    key: batch.id,
    label: batch.label,
    description: joined(batch.agent, time),
    tooltip: [batch.id, batch.label, batch.note, batch.problem].filter(Boolean).join("\n"),
    icon: over ?? "clock",
    context: !over ? "batch open" : batch.files ? "batch changed" : "batch",
    subject: { id: batch.id },
    folded: true,
    ...(outcomes.length && {
      children: () =>
        outcomes.map(({ id, path, outcome, detail }) => ({
          key: id,
          label: firstLine(detail) || id,
          description: placeOf({ path, line: null }),
          tooltip: markdown(detail),
          icon: outcome === "completed" ? "check" : "close",
          command: "evidence",
          subject: { id },
        })),
    }),
  };
}
