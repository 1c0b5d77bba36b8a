// Where a comment goes when it is moved.

import { l10n, Uri, window, type QuickPickItem } from "vscode";
import { fileOf, versionOf } from "../documents";
import { codeEditor, subjectAt } from "../places";
import type { Comment } from "../protocol";
import type { Subject } from "../subject";
import type { Session } from "../session";
import { firstLine, withoutIcons } from "../untrusted";
import { placeOf } from "../views/rows";

interface Destination extends QuickPickItem {
  to: Subject;
}

/** Offers the places that an ambiguous comment may belong to, and the selection. */
export async function move(session: Session, comment: Comment, root: string): Promise<void> {
  const items = [...candidates(comment, root), ...selection(session, root)];
  if (!items.length) throw new Error(l10n.t("Open a file of this review, and select the lines to move it to."));
  const item = await window.showQuickPick(items, { title: l10n.t("Move “{0}” To", firstLine(comment.text)) });
  if (!item) return;
  const { uri = "", range, side } = item.to;
  // Otherwise the server counts lines in the file's own editor, which in this scope shows another text.
  const counted = side === "new" && !session.reviews.of(root).on_disk;
  const seen =
    item.to.seen ?? (counted ? (await session.server.request("text", { uri, side: "current" })).text : undefined);
  await session.run("move", { ...item.to, id: comment.id, seen });
  if (range && side === "new") await session.goTo(uri, range.start.line + 1);
}

function candidates({ candidates, side }: Comment, root: string): Destination[] {
  return candidates.map(({ path, line, end_line }) => ({
    label: withoutIcons(`${path}:${line}`),
    to: {
      uri: Uri.joinPath(Uri.parse(root), path).toString(),
      range: { start: { line: line - 1, character: 0 }, end: { line: end_line, character: 0 } },
      side,
    },
  }));
}

function selection(session: Session, root: string): Destination[] {
  const editor = codeEditor();
  if (!editor) return [];
  const { uri } = editor.document;
  const [file, name] = [fileOf(uri), versionOf(uri)];
  if (!file || session.reviews.containing(file)?.uri !== root || name === "patch") return [];
  const description = withoutIcons(placeOf({ path: file.path, line: editor.selection.start.line + 1 }));
  const seen = session.reviews.of(root).on_disk ? undefined : editor.document.getText();
  return [{ label: l10n.t("The selection"), description, to: { ...subjectAt(uri, editor.selection), seen } }];
}
