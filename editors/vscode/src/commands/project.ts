// Commands on the review as a whole.

import { commands, l10n, window } from "vscode";
import type { Command } from "../session";
import { withoutIcons } from "../untrusted";
import { enter } from "./navigation";

const onWorktree =
  (verb: string, more = {}): Command =>
  (session, subject) =>
    session.run(verb, { ...session.worktree(subject), ...more });

export const project: Record<string, Command> = {
  modeOn: onWorktree("mode", { on: true }),
  modeOff: onWorktree("mode", { on: false }),
  status: onWorktree("status"),
  diffAll: onWorktree("diff"),
  preview: onWorktree("preview"),
  export: onWorktree("export"),
  merge: onWorktree("merge"),
  doctor: (session) => session.run("doctor", { uri: session.reviews.current?.uri }),
  restart: (session) => session.server.restart(),
  menu: () => commands.executeCommand("workbench.action.quickOpen", `>${l10n.t("Review")}: `),
  walkthrough: () => commands.executeCommand("workbench.action.openWalkthrough", "review-lsp.review-lsp#start"),

  async scope(session, subject) {
    const { uri } = session.worktree(subject);
    const { scopes } = await session.server.request("scopes", { uri });
    const items = scopes.map(({ scope, description, current }) => ({
      label: `$(${current ? "check" : "blank"}) ${withoutIcons(scope)}`,
      description: withoutIcons(description),
      scope,
    }));
    const other = { label: `$(edit) ${l10n.t("Another…")}`, description: "", scope: "" };
    const title = l10n.t("Choose the Scope");
    const item = await window.showQuickPick([...items, other], { title, matchOnDescription: true });
    const prompt = "branch:BASE · commit:REV · A..B · A...B · pr:NUMBER · folder:PATH";
    const scope = item === other ? await window.showInputBox({ title, prompt, ignoreFocusOut: true }) : item?.scope;
    const elsewhere = scope && (await session.run("scope", { uri, scope }))?.uri; // a pull request has its own worktree
    if (elsewhere) await enter(session, elsewhere);
  },

  async filter(session, subject) {
    const { uri, scope, paths } = session.reviews.of(subject?.uri);
    const typed = await window.showInputBox({
      title: l10n.t("Filter by Path"),
      prompt: l10n.t("Files or folders from the repository’s root, between commas. Leave it empty for all."),
      value: paths.join(", "),
    });
    if (typed === undefined) return;
    await session.run("scope", {
      uri,
      scope,
      paths: typed
        .split(/[,，]/)
        .map((path) => path.trim())
        .filter(Boolean),
    });
  },

  async setPreview(session) {
    const url = await window.showInputBox({
      title: l10n.t("Set the Preview URL"),
      placeHolder: "http://localhost:3000",
    });
    if (url) await session.run("preview", { ...session.worktree(), url });
  },
};
