import { basename } from "node:path";
import { commands, l10n, Range, Uri, window, type TextEditor } from "vscode";
import { version, wholeReview } from "../documents";
import { codeEditor, lines, subjectHere } from "../places";
import type { Comment, Subject } from "../protocol";
import type { Command, Session } from "../session";
import { firstLine } from "../untrusted";
import { placeOf } from "../views/rows";
import { draft } from "./writing";

function requireEditor(): TextEditor {
  const editor = codeEditor();
  if (!editor) throw new Error(l10n.t("No file is open. Open one from the Review view."));
  return editor;
}

async function pickComment(comments: Comment[]): Promise<string | undefined> {
  if (!comments.length) throw new Error(l10n.t("There is no comment that this applies to."));
  const items = comments.map((one) => ({
    id: one.id,
    label: firstLine(one.text),
    description: `${placeOf(one)} · ${one.label}`,
  }));
  return (await window.showQuickPick(items, { title: l10n.t("Which Comment?"), matchOnDescription: true }))?.id;
}

/** A command on the comment that was clicked, or is under the cursor, or else is picked from a list. */
function onComment(
  act: (session: Session, subject: Subject) => unknown,
  applies: (comment: Comment) => boolean = ({ status }) => status !== "resolved",
): Command {
  return async (session, subject) => {
    if (subject) return act(session, subject);
    const editor = codeEditor();
    const here = editor ? session.threads.at(editor.document.uri, editor.selection.active.line).filter(applies) : [];
    const { uri } = session.worktree();
    const all = async () =>
      (await session.server.request("comments", { uri, resolved: true })).comments.filter(applies);
    const id = here.length === 1 ? here[0]?.id : await pickComment(here.length ? here : await all());
    return id && act(session, { uri, id });
  };
}

async function reveal(session: Session, subject: Subject): Promise<void> {
  const uri = session.threads.get(subject.id)?.thread.uri.toString();
  if (uri !== codeEditor()?.document.uri.toString()) await commands.executeCommand("reviewLsp.showComment", subject);
}

async function commentOnReview(session: Session, subject?: Subject): Promise<void> {
  const worktree = session.worktree(subject);
  const uri = wholeReview(Uri.parse(worktree.uri));
  await window.showTextDocument(uri);
  draft(session, { uri, range: lines(1) }, l10n.t("Comment on the whole review"), ["comment", worktree]);
}

async function comment(session: Session, subject: Subject = subjectHere()): Promise<void> {
  if (subject.uri === session.worktree(subject).uri) return commentOnReview(session, subject);
  const { uri = "", hunk, range } = subject;
  if (!hunk && !range && uri !== codeEditor()?.document.uri.toString()) await session.show(uri);
  const editor = codeEditor();
  if (!editor) {
    // A picture, say, has no place for a box.
    const text = await window.showInputBox({ title: l10n.t("Comment on the whole file"), ignoreFocusOut: true });
    if (text) await session.run("comment", { uri, text });
    return;
  }
  const document = editor.document.uri;
  if (range) {
    const { start, end } = range;
    const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
    // Its lines are read when it is saved, for the box moves with the code while the person types.
    draft(session, { uri: document, range: new Range(start.line, 0, last, 0) }, l10n.t("New comment"));
  } else if (hunk) {
    const found = (await session.server.request("file", { uri }))?.hunks.find(({ id }) => id === hunk);
    const place = { uri: Uri.parse(uri), range: lines(found?.line ?? 1, found?.end_line) };
    draft(session, place, l10n.t("Comment on this hunk"), ["comment", { uri, hunk }]);
  } else {
    draft(session, { uri: document, range: lines(1) }, l10n.t("Comment on the whole file"), ["comment", { uri }]);
  }
}

export const comments: Record<string, Command> = {
  comment,
  commentOnFile: (session, subject = subjectHere()) => comment(session, { uri: subject.uri }),
  commentOnReview,
  resolve: onComment((session, subject) => session.run("resolve", subject)),
  reopen: onComment(
    (session, subject) => session.run("reopen", subject),
    ({ status }) => status === "addressed" || status === "resolved",
  ),
  delete: onComment((session, subject) => session.run("delete", subject)),

  reply: onComment(async (session, subject) => {
    await reveal(session, subject);
    const { uri, range } = session.threads.get(subject.id)?.thread ?? { uri: requireEditor().document.uri };
    draft(session, { uri, range: range ?? lines(1) }, l10n.t("Reply"), ["reply", subject]);
  }),

  edit: onComment(async (session, subject) => {
    await reveal(session, subject);
    session.threads.setEditing(subject.id, true);
  }),

  async move(session, subject) {
    if (subject?.range) return session.run("move", subject);
    const here = subjectHere();
    const id =
      subject?.id ?? (await pickComment((await session.server.request("comments", session.worktree())).comments));
    return id && session.run("move", { ...here, id });
  },

  evidence: onComment(
    async (session, subject) => {
      const { id = "" } = subject;
      const evidence = await session.server.request("evidence", subject);
      if (!evidence) return session.run("evidence", subject);
      const file = Uri.parse(evidence.uri);
      const title = l10n.t("{0} (the agent’s turn)", basename(file.path));
      const sides = [version(file, "before", id), version(file, "after", id)];
      return commands.executeCommand("vscode.diff", ...sides, title, { selection: lines(evidence.line) });
    },
    ({ code_changed }) => code_changed !== null,
  ),
};
