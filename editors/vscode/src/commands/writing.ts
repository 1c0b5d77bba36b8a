// The boxes in which comments are typed. Their buttons call these commands with VS Code's own objects.

import * as vscode from "vscode";
import { commands, window, workspace } from "vscode";
import { subjectAt } from "../places";
import type { Subject } from "../protocol";
import type { Session } from "../session";
import type { Message } from "../threads";

type About = [verb: string, args: Subject];

const drafts = new WeakMap<vscode.CommentThread, About>();

/** Opens an empty box, for a comment on its lines unless it is `about` something else. */
export function draft(
  session: Session,
  place: { uri: vscode.Uri; range: vscode.Range },
  label: string,
  about?: About,
): void {
  const thread = session.threads.controller.createCommentThread(place.uri, place.range, []);
  thread.label = label;
  thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  if (about) drafts.set(thread, about);
}

/** VS Code empties the box whatever happens, so text that was not stored goes to an editor. */
async function store(text: string, send: () => Promise<unknown>): Promise<void> {
  try {
    await send();
  } catch (error) {
    await window.showTextDocument(await workspace.openTextDocument({ language: "markdown", content: text }));
    throw error;
  }
  await commands.executeCommand("workbench.action.focusActiveEditorGroup");
}

export const writing = {
  async addComment(session: Session, { thread, text }: vscode.CommentReply): Promise<void> {
    await store(text, () => {
      const [verb, args] = drafts.get(thread) ?? ["comment", subjectAt(thread.uri, wholeLines(thread.range))];
      thread.dispose();
      return session.run(verb, { ...args, text });
    });
  },

  discardDraft(_session: Session, { thread }: vscode.CommentReply): void {
    thread.dispose();
  },

  async addReply(session: Session, { thread, text }: vscode.CommentReply): Promise<void> {
    await store(text, () => session.run("reply", { ...session.threads.subjectOf(thread), text }));
  },

  async saveEdit(session: Session, { subject, body }: Message): Promise<void> {
    const text = typeof body === "string" ? body : body.value;
    session.threads.setEditing(subject.id, false);
    await store(text, () => session.run("edit", { ...subject, text }));
  },

  cancelEdit(session: Session, { subject }: Message): void {
    session.threads.setEditing(subject.id, false);
  },
};

/** A thread covers its last line even if it ends in column 0, which to the server would leave that line out. */
function wholeLines(range: vscode.Range | undefined): vscode.Range | undefined {
  return range && new vscode.Range(range.start.line, 0, range.end.line, Math.max(range.end.character, 1));
}
