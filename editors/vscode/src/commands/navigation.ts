import { commands, l10n, Uri, window } from "vscode";
import { versionOf } from "../documents";
import { whisper } from "../messages";
import { activeFile, codeEditor, subjectHere } from "../places";
import type { Kind } from "../protocol";
import type { Command, Session } from "../session";

export async function step(
  session: Session,
  kind: Kind,
  how: { backward?: boolean; inclusive?: boolean },
): Promise<void> {
  const file = activeFile();
  const from = session.reviews.containing(file)
    ? { uri: file?.toString(), line: (codeEditor()?.selection.start.line ?? 0) + 1 }
    : session.worktree();
  const next = await session.server.request("next", { ...from, kind, ...how });
  if (!next) {
    const none = {
      hunk: l10n.t("Nothing left to review"),
      comment: l10n.t("No comments"),
      finding: l10n.t("No findings"),
    };
    return whisper(none[kind]);
  }
  await session.goTo(next.uri, next.line);
  if (kind === "comment") session.threads.expand(next.id);
  if (kind === "finding") await commands.executeCommand("editor.action.showHover");
  if (!how.inclusive) whisper(l10n.t("{0} of {1}", next.index, next.count));
}

const openAs =
  (how: "diff" | "editor"): Command =>
  async (session, { uri = "", range, side, hunk } = subjectHere()) => {
    const line = range && side !== "old" ? range.start.line + 1 : undefined;
    const hunks = hunk ? (await session.server.request("file", { uri }))?.hunks : undefined;
    await session.show(uri, line ?? hunks?.find(({ id }) => id === hunk)?.line, how);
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

  async showComment(session, subject) {
    const shown = session.threads.get(subject?.id);
    if (!shown) return;
    const { comment, thread } = shown;
    if (versionOf(thread.uri) === "review") await window.showTextDocument(thread.uri);
    else await session.show(comment.uri ?? "", comment.exists ? comment.shown_line : comment.line);
    session.threads.expand(comment.id);
  },

  async worktree(session) {
    const { worktrees } = await session.server.request("worktrees", session.worktree());
    const others = session.reviews.all.filter(({ root }) => !worktrees.some((worktree) => worktree.root === root));
    const items = [...worktrees, ...others].map(({ uri, root, branch, queued }) => ({
      label: `$(git-branch) ${branch}`,
      description: queued ? l10n.t("{0} queued", queued) : undefined,
      detail: Uri.parse(uri).fsPath,
      root,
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
}
