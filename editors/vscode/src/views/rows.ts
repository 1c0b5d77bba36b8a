// How each thing in a review looks in a list.

import { posix } from "node:path";
import { env, l10n, Uri, type MarkdownString } from "vscode";
import { withButtons } from "../hints";
import type { Batch, WorktreeEntry, Comment, Finding, Rejection } from "../protocol";
import type { Subject } from "../subject";
import { firstLine, markdown, withoutIcons } from "../untrusted";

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

export function joined(...parts: unknown[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** Words that a comment's buttons are matched against in package.json. */
export function contextOf({ status, anchor, can_queue, foreign }: Comment): string {
  return joined(status, anchor, can_queue && "queueable", foreign && "foreign");
}

export function problemRow(text: string, icon: "error" | "warning"): Row {
  const tooltip = withButtons(text).text;
  const colour = `list.${icon}Foreground`;
  return { key: text, label: withoutIcons(tooltip), tooltip, icon, colour, command: "problem", subject: { text } };
}

export function commentRow(comment: Comment): Row {
  const { id, status, anchor } = comment;
  const doubtful =
    anchor === "outdated" || anchor === "ambiguous" || (status === "addressed" && comment.change !== "here");
  const thread = [comment, ...comment.replies].map(({ text }) => text).join("\n\n---\n\n");
  const icons = {
    open: "account",
    queued: "comment",
    sent: "send",
    addressed: "comment-discussion",
    resolved: "check",
  };
  return {
    key: id,
    label: firstLine(comment.text),
    description: joined(
      placeOf(comment),
      comment.foreign && comment.author,
      (doubtful || comment.awaits_answer) && comment.label,
      id,
    ),
    tooltip: [comment, ...comment.replies].some(({ foreign }) => foreign) ? thread : markdown(thread),
    ...(doubtful && status !== "resolved"
      ? { icon: "warning", colour: "list.warningForeground" }
      : { icon: icons[status] }),
    context: `comment ${contextOf(comment)}`,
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
    description: joined(placeOf({ path: finding.path, line: finding.shown_line }), sources[source], id),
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
    description: joined(batch.agent, time, batch.id),
    tooltip: [batch.label, batch.note, batch.problem].filter(Boolean).join("\n"),
    icon: over ?? "clock",
    context: !over ? `batch open ${batch.state}` : batch.files ? "batch changed" : "batch",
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
          command: "showTurn",
          subject: { id: batch.id },
        })),
    }),
  };
}

export function worktreeRow(worktree: WorktreeEntry): Row {
  const { uri, root, branch, state, label, overlaps } = worktree;
  const icons = { asking: "question", working: "loading~spin", ready: "eye", done: "pass-filled", failed: "error" };
  const rows = overlaps.map(({ path, line, branch: other }, index): Row => {
    const text = l10n.t("{0} is changed in {1} too", `${path}:${line}`, other);
    const subject = { uri: Uri.joinPath(Uri.parse(uri), path).toString() };
    return { key: String(index), label: withoutIcons(text), icon: "warning", command: "show", subject, line };
  });
  return {
    key: root,
    label: withoutIcons(branch),
    description: label,
    tooltip: root,
    icon: icons[state],
    context: "inbox",
    command: "open",
    subject: { uri },
    ...(rows.length && { children: () => rows }),
  };
}
