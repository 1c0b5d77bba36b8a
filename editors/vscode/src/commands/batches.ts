import { ConfigurationTarget, env, l10n, window, workspace } from "vscode";
import type { Command } from "../session";
import { SECTION } from "../settings";
import { submit } from "./submitting";

export const batches: Record<string, Command> = {
  submit,
  cancel: (session, subject) => session.run("cancel", session.worktree(subject)),
  output: (session) => session.output.show(),
  settle: (session, subject) => session.run("settle", { ...session.worktree(subject), id: subject?.id }),
  cancelTurn: (session, subject) => session.run("cancelTurn", { ...session.worktree(subject), id: subject?.id }),
  release: (session, subject) => session.run("release", { ...session.worktree(subject), id: subject?.id }),
  undoTurn: (session, subject) => session.run("undoTurn", { ...session.worktree(subject), id: subject?.id }),

  async report(session, subject) {
    const text = await env.clipboard.readText();
    await session.run("report", { ...session.worktree(subject), id: subject?.id, text });
  },

  async agent(session) {
    const { agents } = await session.server.request("agents", session.worktree());
    if (!agents.length) throw new Error(l10n.t("No agent was found. “Review: Run Doctor” says how to add one."));
    const items = agents.map((one) => ({ label: one.name, description: one.default ? l10n.t("current") : undefined }));
    const item = await window.showQuickPick(items, { title: l10n.t("Choose the Agent") });
    if (item) await workspace.getConfiguration(SECTION).update("agent", item.label, ConfigurationTarget.Global);
  },
};
