import { commands, l10n, Uri, window, workspace } from "vscode";
import { whisper } from "../messages";
import { codeEditor, isOnOldSide, subjectHere } from "../places";
import type { Comment } from "../protocol";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { firstLine } from "../untrusted";
import { placeOf } from "../views/rows";
import { move } from "./moving";
import { showPatch } from "./patches";
import { draft, store } from "./writing";

async function pickComment(comments: Comment[]): Promise<Comment | undefined> {
  if (!comments.length) throw new Error(l10n.t("There is no comment that this applies to."));
  const items = comments.map((one) => ({
    comment: one,
    label: firstLine(one.text),
    description: `${placeOf(one)} · ${one.label}`,
  }));
  return (await window.showQuickPick(items, { title: l10n.t("Which Comment?"), matchOnDescription: true }))?.comment;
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
    const found = here.length === 1 ? here[0] : await pickComment(here.length ? here : await all());
    return found && act(session, { uri: found.uri ?? uri, id: found.id });
  };
}

async function reveal(session: Session, subject: Subject): Promise<void> {
  const uri = session.threads.get(subject.id)?.thread.uri.toString();
  if (uri !== codeEditor()?.document.uri.toString()) await commands.executeCommand("reviewLsp.showComment", subject);
}

async function comment(session: Session, subject: Subject = subjectHere()): Promise<unknown> {
  const { uri = "", hunk, range, side } = subject;
  const editor = codeEditor();
  // With no lines to put a box under, the server opens a Markdown draft.
  if (!range || !editor) return session.run("comment", subject);
  const { start, end } = range;
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  if (hunk) {
    const found = (await session.server.request("file", { uri }))?.hunks.find(({ id }) => id === hunk);
    if (!(found?.kind === "text" && found.new_lines)) return draft(session, editor, start.line, last, { uri, hunk });
  } else if (side === "old" && !isOnOldSide()) {
    const { text: seen } = await session.server.request("text", { uri });
    return draft(session, editor, editor.selection.end.line, editor.selection.end.line, { ...subject, seen });
  }
  // The agent may edit the file while the person types: the lines are those of the text that they saw.
  const seen = subject.seen ?? (hunk ? await workspace.openTextDocument(Uri.parse(uri)) : editor.document).getText();
  return draft(session, editor, start.line, last, { uri, range, side, seen });
}

export const comments: Record<string, Command> = {
  comment,
  commentOnFile: (session, { uri } = subjectHere()) => session.run("comment", { uri }),
  commentOnReview: (session, subject) => session.run("comment", session.worktree(subject)),
  resolve: onComment((session, subject) => session.run("resolve", subject)),
  reopen: onComment(
    async (session, subject) => {
      const [title, prompt] = [l10n.t("Reopen"), l10n.t("Tell the agent why, or leave it empty.")];
      const reason = await window.showInputBox({ title, prompt, ignoreFocusOut: true });
      if (reason !== undefined) await session.run("reopen", { ...subject, reason });
    },
    ({ status }) => status === "addressed" || status === "resolved",
  ),
  queueComment: onComment(
    (session, subject) => session.run("queueComment", subject),
    ({ can_queue }) => can_queue,
  ),
  delete: onComment((session, subject) =>
    subject.created ? session.run("deleteReply", subject) : session.run("delete", subject),
  ),

  reply: onComment(async (session, subject) => {
    const { foreign, status } = session.threads.get(subject.id)?.comment ?? {};
    const text = await window.showInputBox({
      title: l10n.t("Reply"),
      prompt:
        foreign || status === "open"
          ? l10n.t("For the people in this thread. It goes out when you sync or publish.")
          : l10n.t("A reply queues the comment again."),
      ignoreFocusOut: true,
    });
    if (text) await store(text, () => session.run("reply", { ...subject, text }));
  }),

  edit: onComment(async (session, subject) => {
    await reveal(session, subject);
    session.threads.setEditing(subject, true);
  }),

  async move(session, subject) {
    const worktree = session.worktree(subject);
    const { comments } = await session.server.request("comments", worktree);
    const found = subject ? comments.find(({ id }) => id === subject.id) : await pickComment(comments);
    if (found) await move(session, found, worktree.uri);
  },

  resolveFix: onComment(
    async (session, subject) => {
      const result = await session.server.execute("resolveFix", subject);
      if (!result) return;
      whisper([result.message, ...result.notes].join(" "));
      if (result.id) await showPatch(session, subject.uri, `comment:${result.id}`);
      else session.documents.outdatePatches();
    },
    ({ status }) => status === "addressed",
  ),

  evidence: onComment(
    (session, { uri, id = "" }) => showPatch(session, uri, `comment:${id}`),
    ({ code_changed }) => code_changed !== null,
  ),
};
