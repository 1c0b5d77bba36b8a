// Pull requests, the git remote, and other people's branches.

import { l10n } from "vscode";
import { offer, tell } from "../messages";
import type { Command, Session } from "../session";
import { enter } from "./navigation";

/** The preview opens as a report, since it is too long for a dialog. */
async function publish(session: Session, what: object): Promise<void> {
  const preview = await session.server.execute("publish", { ...what, dry_run: true });
  if (!preview) return;
  const { id: confirmed, text, message } = preview;
  if (text) await session.documents.showReport("publish.md", { text });
  if (!confirmed) return tell(message);
  if (await offer(l10n.t("Publish what the preview shows?"), l10n.t("Publish")))
    await session.run("publish", { ...what, confirmed });
}

export const sharing: Record<string, Command> = {
  sync: (session, subject) => session.run("sync", session.worktree(subject)),
  fetchThreads: (session, subject) => session.run("fetchThreads", session.worktree(subject)),
  publish: (session, subject) => publish(session, session.worktree(subject)),
  publishThread: (session, subject) => publish(session, { ...session.worktree(subject), id: [subject?.id] }),

  async openBranch(session, subject) {
    const uri = (await session.run("openBranch", session.worktree(subject)))?.uri;
    if (uri) await enter(session, uri);
  },
};
