import { l10n, window } from "vscode";
import { isInFile, subjectHere } from "../places";
import type { Subject } from "../subject";
import { nameOf } from "../reviews";
import type { Command, Session } from "../session";
import { setting } from "../settings";
import { withoutLinks } from "../untrusted";
import { step } from "./navigation";

/** The server finds a hunk by its place in the file's own editor. From any other document it needs the id. */
export async function hunkHere(session: Session): Promise<Subject & { id: string }> {
  const { uri, range, side } = subjectHere();
  const hunks = (await session.server.request("file", { uri }))?.hunks ?? [];
  const line = (range?.start.line ?? 0) + 1;
  const covers = (start: number, count: number) => start <= line && line < start + (count || 2);
  const hunk = hunks.find((one) => {
    if (!range || one.kind !== "text") return line === 1;
    if (isInFile()) return one.line <= line && line <= one.end_line;
    return side === "old" ? covers(one.old_start, one.old_lines) : covers(one.new_start, one.new_lines);
  });
  if (!hunk) throw new Error(l10n.t("There is no unreviewed hunk here. “Review: Next Hunk” goes to one."));
  return { uri, id: hunk.id };
}

async function decide(session: Session, verb: string, subject: Subject | undefined, more = {}): Promise<void> {
  const { uri, range } = subject ?? subjectHere();
  const here = verb.endsWith("File") ? { uri } : isInFile() ? { uri, range } : undefined;
  const { ask, ...args }: Subject = { ...(subject ?? here ?? (await hunkHere(session))), ...more };
  if (ask) {
    args.reason = await window.showInputBox({
      title: l10n.t("Reject with a Reason"),
      prompt: l10n.t("The agent is told why, so that it does not write this again."),
      ignoreFocusOut: true,
    });
    if (args.reason === undefined) return;
  }
  const result = await session.run(verb, args);
  // Only from the keyboard: after a click, the code should stay under the pointer.
  if (result && !subject && setting("moveOn")) await step(session, "hunk", { inclusive: true });
}

export const verdicts: Record<string, Command> = {
  accept: (session, subject) => decide(session, "accept", subject),
  reject: (session, subject) => decide(session, "reject", subject),
  rejectWithReason: (session, subject) => decide(session, "reject", subject, { ask: true }),
  acceptFile: (session, subject) => decide(session, "acceptFile", subject),
  rejectFile: (session, subject) => decide(session, "rejectFile", subject),
  undo: (session, subject) => session.run("undo", session.worktree(subject)),
  redo: (session, subject) => session.run("redo", session.worktree(subject)),
  undoSkip: (session, subject) => session.run("undo", { ...session.worktree(subject), skip: true }),

  async approve(session, subject) {
    const review = session.reviews.of(subject?.uri);
    const note = await window.showInputBox({
      title: l10n.t("Approve {0}", nameOf(review)),
      prompt: withoutLinks(review.summary),
      placeHolder: l10n.t("A note for the agent (optional)"),
      ignoreFocusOut: true,
    });
    if (note !== undefined) await session.run("approve", { uri: review.uri, note });
  },

  async log(session, subject) {
    const { entries } = await session.server.request("log", session.worktree(subject));
    const rows = entries.map(({ time, summary, state }) => {
      const row = `${new Date(time * 1000).toLocaleString()}  ${summary}`;
      return state === "undone" ? l10n.t("{0} (undone)", row) : row;
    });
    await session.documents.showReport("log.txt", rows.join("\n") || l10n.t("Nothing has been decided yet."));
  },
};
