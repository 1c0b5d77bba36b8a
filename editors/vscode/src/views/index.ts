// The Review side bar.

import { commands, l10n, type Disposable, type Memento } from "vscode";
import type { Session } from "../session";
import { changeRows } from "./changes";
import { batchRow, commentRow, findingRow, joined, rejectionRow, worktreeRow, type Row } from "./rows";
import { createList, createTree } from "./tree";

const IS_OPEN = "isSideBarOpen";

function group(label: string, rows: Row[], folded = false): Row[] {
  return rows.length ? [{ key: label, label, description: String(rows.length), folded, children: () => rows }] : [];
}

export function createViews(session: Session, memory: Memento): Disposable[] {
  const { server, reviews } = session;

  const changes = createTree(session, "changes", (review) => changeRows(server, review));

  const comments = createTree(session, "comments", async ({ uri, rejections }) => {
    const { comments } = await server.request("comments", { uri, resolved: true });
    const rejected = rejections ? (await server.request("queue", { uri })).rejections.map(rejectionRow) : [];
    const rows = (status: string) => comments.filter((comment) => comment.status === status).map(commentRow);
    return [
      ...group(l10n.t("Addressed"), rows("addressed")),
      ...group(l10n.t("With others"), rows("open")),
      ...group(l10n.t("Queued"), [...rows("queued"), ...rejected]),
      ...group(l10n.t("Sent"), rows("sent")),
      ...group(l10n.t("Resolved"), rows("resolved"), true),
    ];
  });

  const findings = createTree(session, "findings", async ({ uri }) => {
    const rows = async (dismissed: boolean) =>
      (await server.request("findings", { uri, dismissed })).findings.map((finding) => findingRow(finding, dismissed));
    return [...(await rows(false)), ...group(l10n.t("Dismissed"), await rows(true), true)];
  });

  const batches = createTree(session, "batches", async ({ uri }) =>
    (await server.request("batches", { uri })).batches.map(batchRow),
  );

  const worktrees = createList(session, "worktrees", () => ({
    key: "",
    label: "",
    children: async () => (await session.allWorktrees()).map(worktreeRow),
  }));

  // After a reload the side bar does not exist until a review does, so VS Code shows the Explorer instead.
  let wasOpen = memory.get(IS_OPEN, false);
  changes.onDidChangeVisibility(({ visible }) => memory.update(IS_OPEN, visible));

  reviews.onDidChange(() => {
    const [only, another] = reviews.all;
    if (only && wasOpen) {
      wasOpen = false;
      void commands.executeCommand("reviewLsp.changes.focus", { preserveFocus: true });
    }
    const hunks = reviews.all.reduce((sum, review) => sum + (review.mode ? review.hunks : 0), 0);
    changes.description = only && !another ? joined(only.scope, ...only.paths) : undefined;
    changes.badge = { value: hunks, tooltip: l10n.t("{0} unreviewed", hunks) };
  });
  return [worktrees, changes, comments, findings, batches];
}
