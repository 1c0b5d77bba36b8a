// The boxes in which comments are typed. Their buttons call these commands with VS Code's own objects.

import * as vscode from "vscode";
import { commands, l10n, window, workspace } from "vscode";
import { subjectAt } from "../places";
import type { Subject } from "../subject";
import type { Session } from "../session";
import type { Message } from "../threads";

// Only a box that VS Code opens itself gets the keyboard, and it is not handed to us until it is sent. So it is given
// an end column that no line has, by which it is known again.
let column = 1_000_000;
const drafts = new Map<number, Subject>();
const KEPT = 100; // we are not told of a box that is closed

/** Opens a box under the 0-based lines of the active editor, for a comment on `subject`. */
export async function draft(
  session: Session,
  editor: vscode.TextEditor,
  first: number,
  last: number,
  subject: Subject,
): Promise<void> {
  const { uri, lineCount } = editor.document;
  // On a line that has a thread, VS Code would only fold that thread.
  const free = [last, last + 1, last - 1, last + 2].find(
    (line) => line >= 0 && line < lineCount && !session.threads.endsOn(uri, line),
  );
  if (free === undefined) return void (await session.run("comment", subject));
  drafts.set(++column, subject);
  drafts.delete(column - KEPT);
  const range = { startLineNumber: Math.min(first, free) + 1, endLineNumber: free + 1, endColumn: column + 1 };
  await commands.executeCommand("workbench.action.addComment", { range });
}

/** VS Code empties the box whatever happens, so text that was not stored goes to an editor. */
export async function store(text: string, send: () => Promise<unknown>): Promise<void> {
  // At once: by the time that the server answers, the person may be typing elsewhere.
  void commands.executeCommand("workbench.action.focusActiveEditorGroup");
  try {
    await send();
  } catch (error) {
    await window.showTextDocument(await workspace.openTextDocument({ language: "markdown", content: text }));
    throw error;
  }
}

export const writing = {
  async addComment(session: Session, { thread, text }: vscode.CommentReply): Promise<void> {
    await store(text, async () => {
      const seen = (await workspace.openTextDocument(thread.uri)).getText();
      const subject = drafts.get(thread.range?.end.character ?? 0) ?? {
        ...subjectAt(thread.uri, wholeLines(thread.range)),
        seen,
      };
      thread.dispose();
      return session.run("comment", { ...subject, text });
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
    session.threads.setEditing(subject, false);
    const args = { ...subject, text };
    await store(text, () => (subject.created ? session.run("editReply", args) : session.run("edit", args)));
  },

  cancelEdit(session: Session, { subject }: Message): void {
    session.threads.setEditing(subject, false);
  },
};

/** A thread covers its last line even if it ends in column 0, which to the server would leave that line out. */
function wholeLines(range: vscode.Range | undefined): vscode.Range | undefined {
  return range && new vscode.Range(range.start.line, 0, range.end.line, Math.max(range.end.character, 1));
}

/** For text that has no lines to put a box under. */
export async function askText(title: string, send: (text: string) => Promise<unknown>): Promise<void> {
  const placeHolder = l10n.t("What should the agent do here?");
  const text = await window.showInputBox({ title, placeHolder, ignoreFocusOut: true });
  if (text) await store(text, () => send(text));
}

export async function askReason(): Promise<string | undefined> {
  return window.showInputBox({
    title: l10n.t("Reject with a Reason"),
    prompt: l10n.t("The agent is told why, so that it does not write this again."),
    ignoreFocusOut: true,
  });
}
