import { l10n, window } from "vscode";
import { versionOf } from "../documents";
import { codeEditor, isInFile, isOnOldSide, subjectHere } from "../places";
import type { Approval, FileState, Hunk } from "../protocol";
import type { Subject } from "../subject";
import { nameOf } from "../reviews";
import type { Command, Session } from "../session";
import { setting } from "../settings";
import { firstLine, withoutIcons } from "../untrusted";
import { step } from "./navigation";
import { askReason } from "./writing";

/** The server finds a hunk by its place in the file's own editor. From any other document it needs the id. */
export async function hunkHere(session: Session): Promise<{ uri?: string; hunk: Hunk; state: FileState }> {
  const { uri, range, side } = subjectHere();
  if (codeEditor()?.document.uri.scheme === "git")
    throw new Error(l10n.t("This is an earlier version. Open the file first."));
  const state = await session.server.request("file", { uri });
  const line = (range?.start.line ?? 0) + 1;
  const covers = (start: number, count: number) => start <= line && line < start + (count || 2);
  const hunk = state?.hunks.find((one) => {
    if (!range || one.kind !== "text") return line === 1;
    if (isInFile()) return one.line <= line && line <= one.end_line;
    return side === "old" ? covers(one.old_start, one.old_lines) : covers(one.new_start, one.new_lines);
  });
  if (!state || !hunk) throw new Error(l10n.t("There is no unreviewed hunk here. “Review: Next Hunk” goes to one."));
  return { uri, hunk, state };
}

/** The selected lines or, with none, the hunk at the cursor. In a long hunk it is the definition there. */
async function selected(session: Session): Promise<Subject> {
  const [subject, editor] = [subjectHere(), codeEditor()];
  if (editor && subject.range) {
    const { document, selection } = editor;
    const lines = !selection.isEmpty;
    const line = selection.active.line + 1;
    // Asked afresh: just after a file opens, its state has not come, and the key would take all of a long hunk.
    const mayBePart = !lines && document.uri.scheme !== "git" && !isOnOldSide();
    const state = mayBePart ? await session.server.request("file", { uri: subject.uri }) : null;
    const part = state?.parts.find((one) => one.line <= line && line <= one.end_line);
    if (part) return { uri: subject.uri, id: part.id };
    if (isInFile()) return { ...subject, lines };
    if (lines && versionOf(document.uri) === "baseline") return { ...subject, lines, seen: document.getText() };
    if (lines || document.uri.scheme === "git") return { ...subject, lines, copy: document.getText() };
  }
  return { uri: subject.uri, id: (await hunkHere(session)).hunk.id };
}

/** Only for the keyboard: after a click, the code should stay under the pointer. */
export async function moveOn(session: Session): Promise<void> {
  if (setting("moveOn") && !isOnOldSide()) await step(session, "hunk", { inclusive: true });
}

async function decide(session: Session, verb: string, subject: Subject | undefined, more = {}): Promise<void> {
  if (!subject && !session.reviews.of().mode)
    throw new Error(l10n.t("Review mode is off. “Review: Next Hunk” turns it on."));
  const here = subject ?? (verb.endsWith("File") ? { uri: subjectHere().uri } : await selected(session));
  const { ask, ...args }: Subject = { ...here, ...more };
  if (ask) {
    args.reason = await askReason();
    if (args.reason === undefined) return;
  }
  const result = await session.run(verb, args);
  if (result && !subject && !args.lines) await moveOn(session);
}

let lastVerdict: Promise<unknown> = Promise.resolve();

/** A key that is pressed early acts where the one before leaves the cursor. */
export function inTurn(command: Command): Command {
  return (session, subject) => {
    const run = () => command(session, subject);
    if (subject) return run();
    return (lastVerdict = lastVerdict.then(run, run));
  };
}

/** Says what would be undone or redone, and then does exactly that. */
function reverse(verb: "undo" | "redo"): Command {
  return async (session, subject) => {
    const worktree = session.worktree(subject);
    const next = await session.server.execute(verb, { ...worktree, dry_run: true });
    if (!next) return;
    const item = { label: withoutIcons(next.message), detail: withoutIcons(next.notes.join(" ")) };
    if (await window.showQuickPick([item], { title: verb === "undo" ? l10n.t("Undo") : l10n.t("Redo") }))
      await session.run(verb, { ...worktree, entry: Number(next.id) });
  };
}

async function approve(session: Session, uri: string, approval: Approval, note = ""): Promise<void> {
  const { seen, unseen, question, seen_button, all_button } = approval;
  const items: { label: string; detail?: string; hunks?: string[] }[] = [
    { label: `$(check) ${seen_button}`, detail: question, hunks: seen },
    ...(all_button ? [{ label: `$(check-all) ${all_button}`, hunks: [...seen, ...unseen] }] : []),
    { label: `$(note) ${note ? firstLine(note) : l10n.t("Add a note…")}` },
  ];
  const item = await window.showQuickPick(items, { title: l10n.t("Approve {0}", nameOf(session.reviews.of(uri))) });
  if (item?.hunks) {
    await session.run("approve", { uri, note, hunks: item.hunks });
  } else if (item) {
    const title = l10n.t("A note for the agent (optional)");
    const typed = await window.showInputBox({ title, value: note, ignoreFocusOut: true });
    await approve(session, uri, approval, typed ?? note);
  }
}

export const verdicts: Record<string, Command> = {
  accept: inTurn((session, subject) => decide(session, "accept", subject)),
  reject: inTurn((session, subject) => decide(session, "reject", subject)),
  rejectWithReason: inTurn((session, subject) => decide(session, "reject", subject, { ask: true })),
  acceptFile: inTurn((session, subject) => decide(session, "acceptFile", subject)),
  rejectFile: inTurn((session, subject) => decide(session, "rejectFile", subject)),
  undo: inTurn(reverse("undo")),
  redo: inTurn(reverse("redo")),
  undoSkip: (session, subject) => session.run("undo", { ...session.worktree(subject), skip: true }),

  async approve(session, subject) {
    const { uri } = session.worktree(subject);
    await approve(session, uri, await session.server.request("approval", { uri }));
  },

  async log(session, subject) {
    const { entries } = await session.server.request("log", session.worktree(subject));
    const rows = entries.map(({ id, time, summary, state }) => {
      const row = `${id}  ${new Date(time * 1000).toLocaleString()}  ${summary}`;
      return state === "undone" ? l10n.t("{0} (undone)", row) : row;
    });
    const text = rows.join("\n") || l10n.t("Nothing has been decided yet.");
    await session.documents.showReport("log.txt", { text });
  },
};
