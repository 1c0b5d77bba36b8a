// Pull requests, the git remote, and other people's branches.

import { CancellationTokenSource, l10n, window } from "vscode";
import { tell } from "../messages";
import type { Command, Session } from "../session";
import { withoutIcons } from "../untrusted";
import { enter } from "./navigation";

let lastOffer: CancellationTokenSource | undefined;

/** The preview opens as a report, since it is too long for a dialog. */
async function publish(session: Session, what: Record<string, unknown>): Promise<void> {
  lastOffer?.cancel(); // its preview is about to be replaced
  const { token } = (lastOffer = new CancellationTokenSource());
  const preview = await session.server.execute("publish", { ...what, dry_run: true });
  if (!preview) return;
  const { id: confirmed, text, message } = preview;
  if (text) await session.documents.showReport("publish.md", { text });
  if (!confirmed) return tell(message);
  const [yes, add] = [l10n.t("Publish"), l10n.t("Write a Summary…")];
  // A dialog would cover the preview, and an ordinary notification would be gone before that is read.
  const question = { message: l10n.t("Publish what the preview shows?"), actions: [{ title: yes }, { title: add }] };
  const choice = (await session.server.questions.post(question, token))?.title;
  if (choice === yes) await session.run("publish", { ...what, confirmed });
  if (choice !== add) return;
  const summary = await window.showInputBox({ title: add, value: what.message as string, ignoreFocusOut: true });
  const [verdict] = confirmed.split(":");
  await publish(session, { ...what, verdict, message: summary ?? what.message });
}

async function pickBranch(session: Session, uri: string): Promise<string | undefined> {
  const { branches } = await session.server.request("branches", { uri });
  const items = branches.map((branch) => ({ label: `$(git-branch) ${withoutIcons(branch)}`, branch }));
  const other = { label: `$(edit) ${l10n.t("Another…")}`, branch: "", alwaysShow: true };
  const title = l10n.t("Open a Branch");
  const item = items.length ? await window.showQuickPick([...items, other], { title }) : other;
  const prompt = l10n.t("The branch’s name. It need not be fetched yet.");
  return item === other ? window.showInputBox({ title, prompt, ignoreFocusOut: true }) : item?.branch;
}

export const sharing: Record<string, Command> = {
  sync: (session, subject) => session.run("sync", session.worktree(subject)),
  fetchThreads: (session, subject) => session.run("fetchThreads", session.worktree(subject)),
  publish: (session, subject) => publish(session, session.worktree(subject)),
  publishThread: (session, subject) => publish(session, { ...session.worktree(subject), id: [subject?.id] }),

  async openBranch(session, subject) {
    const worktree = session.worktree(subject);
    const branch = await pickBranch(session, worktree.uri);
    const uri = branch && (await session.run("openBranch", { ...worktree, branch }))?.uri;
    if (uri) await enter(session, uri);
  },
};
