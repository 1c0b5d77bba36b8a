// The Review side bar.

import { l10n, type Disposable } from "vscode";
import type { Session } from "../session";
import { batchRow, commentRow, fileRow, findingRow, rejectionRow, type Row } from "./rows";
import { createTree, problemRow } from "./tree";

function group(label: string, rows: Row[], folded = false): Row[] {
  return rows.length ? [{ key: label, label, description: String(rows.length), folded, children: () => rows }] : [];
}

export function createViews(session: Session): Disposable[] {
  const { server, reviews } = session;

  const changes = createTree(session, "changes", async ({ uri, warnings }) => {
    const { files } = await server.request("files", { uri });
    return [...warnings.map((warning) => problemRow(warning, "warning")), ...files.map(fileRow)];
  });

  const comments = createTree(session, "comments", async ({ uri, rejections }) => {
    const { comments } = await server.request("comments", { uri, resolved: true });
    const rejected = rejections ? (await server.request("queue", { uri })).rejections.map(rejectionRow) : [];
    const rows = (status: string) => comments.filter((comment) => comment.status === status).map(commentRow);
    return [
      ...group(l10n.t("Addressed"), rows("addressed")),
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

  reviews.onDidChange(() => {
    const [only, another] = reviews.all;
    const hunks = reviews.all.reduce((sum, review) => sum + (review.mode ? review.hunks : 0), 0);
    changes.description = only && !another ? [only.scope, ...only.paths].join(" · ") : undefined;
    changes.badge = { value: hunks, tooltip: l10n.t("{0} unreviewed", hunks) };
  });
  return [changes, comments, findings, batches];
}
