import { commands, l10n, Uri, window } from "vscode";
import { version } from "../documents";
import { warn, whisper } from "../messages";
import { activeFile, newLines, putCursor, subjectHere, tabEditor } from "../places";
import type { RequestParameters } from "../protocol";
import type { Command, Session } from "../session";
import { withoutIcons } from "../untrusted";

export async function step(
  session: Session,
  kind: Required<RequestParameters["next"]>["kind"],
  how: { backward?: boolean; inclusive?: boolean },
): Promise<void> {
  const file = activeFile();
  const review = session.reviews.of();
  // Or the hunk that it goes to would be hidden.
  if (kind === "hunk" && !review.mode && review.hunks) await session.run("mode", { uri: review.uri, on: true });
  const from =
    session.reviews.containing(file) === review && file?.toString() !== Uri.parse(review.uri).toString()
      ? { uri: file?.toString(), line: (tabEditor()?.selection.start.line ?? 0) + 1, drawn: review.on_disk }
      : session.worktree();
  const next = await session.server.request("next", { ...from, kind, ...how });
  if (!next) {
    const none = {
      hunk: [l10n.t("Nothing left to review"), ...review.explanation].join(" · "),
      comment: l10n.t("No comments"),
      finding: l10n.t("No findings"),
    };
    return whisper(none[kind]);
  }
  if (kind === "comment") await showComment(session, next);
  else await session.goTo(next.uri, next.line);
  if (kind === "finding") await commands.executeCommand("editor.action.showHover");
  if (!how.inclusive) whisper(l10n.t("{0} of {1}", next.index, next.count));
}

async function showComment(session: Session, subject?: { id?: string }): Promise<void> {
  const shown = session.threads.get(subject?.id);
  if (!shown) return;
  const { comment, thread } = shown;
  if (comment.uri && comment.exists) await session.goTo(comment.uri, comment.shown_line ?? 1);
  else await window.showTextDocument(thread.uri, { selection: thread.range?.with({ end: thread.range.start }) });
  session.threads.expand(comment.id);
}

/** Between the ends of a move. With the side `old`, the line counts in the baseline, which only the diff shows. */
export const goTo: Command = async (session, subject) => {
  const [uri, line] = [subject?.uri ?? "", subject?.line as number];
  if (subject?.side !== "old") return session.goTo(uri, line);
  const state = await session.server.request("file", { uri });
  const hunk = state?.hunks.findLast(({ old_start }) => old_start <= line);
  await session.show(uri, state?.status === "deleted" || !hunk ? line : newLines(hunk)[0], "diff");
  const baseline = version(Uri.parse(uri), "baseline").toString();
  const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === baseline);
  if (editor) putCursor(editor, line);
};

const openAs =
  (how: "diff" | "editor"): Command =>
  async (session, { uri = "", range, side, hunk } = subjectHere()) => {
    const line = range && side !== "old" ? range.start.line + 1 : undefined;
    const hunks = hunk ? (await session.server.request("file", { uri }))?.hunks : undefined;
    const found = hunks?.find(({ id }) => id === hunk);
    await session.show(
      uri,
      line ?? (found && (session.reviews.of(uri).on_disk ? found.line : newLines(found)[0])),
      how,
    );
  };

export const navigation: Record<string, Command> = {
  nextHunk: (session) => step(session, "hunk", {}),
  previousHunk: (session) => step(session, "hunk", { backward: true }),
  nextComment: (session) => step(session, "comment", {}),
  previousComment: (session) => step(session, "comment", { backward: true }),
  nextFinding: (session) => step(session, "finding", {}),
  previousFinding: (session) => step(session, "finding", { backward: true }),
  openDiff: openAs("diff"),
  openFile: openAs("editor"),
  show: (session, subject) => session.show(subject?.uri ?? "", subject?.line as number | null),

  open: (session, subject) => enter(session, subject?.uri ?? session.worktree().uri),
  read: (session, subject) => session.documents.showReport("why.txt", { text: subject?.text as string }),
  problem(session, subject) {
    session.reviews.choose(session.reviews.of(subject?.uri)); // for the message's buttons
    warn(subject?.text as string);
  },
  openWindow: (_session, subject) =>
    commands.executeCommand("vscode.openFolder", Uri.parse(subject?.uri ?? ""), { forceNewWindow: true }),
  compareWithDisk: (_session, subject) =>
    commands.executeCommand("workbench.files.action.compareWithSaved", Uri.parse(subject?.uri ?? "")),

  showComment,

  async worktree(session) {
    const items = (await session.allWorktrees()).map(({ uri, root, branch, label }) => ({
      label: `$(git-branch) ${withoutIcons(branch)}`,
      description: label,
      detail: root,
      uri,
    }));
    const item = await window.showQuickPick(items, { title: l10n.t("Review a Worktree"), matchOnDetail: true });
    if (item) await enter(session, item.uri);
  },
};

export async function enter(session: Session, uri: string): Promise<void> {
  const status = await session.server.request("status", { uri });
  if (!status) return;
  session.reviews.choose(status);
  await session.threads.refresh(status);
  await commands.executeCommand("reviewLsp.changes.focus");
  // Or the keys would go on acting on the other worktree's file.
  await step(session, "hunk", { inclusive: true });
}
