// Commands on the review as a whole.

import { commands, l10n, window } from "vscode";
import { activeFile } from "../places";
import type { Status } from "../protocol";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { withoutIcons } from "../untrusted";
import { enter } from "./navigation";

const onWorktree =
  (verb: string, more = {}): Command =>
  (session, subject) =>
    session.run(verb, { ...session.worktree(subject), ...more });

async function setPreview(session: Session, subject?: Subject): Promise<string | undefined> {
  const url = await window.showInputBox({
    title: l10n.t("Set the Preview URL"),
    prompt: l10n.t("Where this project runs. Leave it empty to forget the URL."),
    placeHolder: "http://localhost:3000",
    ignoreFocusOut: true,
  });
  if (url !== undefined) await session.run("preview", { ...session.worktree(subject), url });
  return url;
}

/** Between a scope of the disk and one of the index or a commit, the open file's new side is another document. */
async function showNewSide(session: Session, before: Status): Promise<void> {
  const now = await session.server.request("status", { uri: before.uri });
  if (!now || now.on_disk === before.on_disk) return;
  session.reviews.choose(now);
  const file = activeFile();
  if (file && session.reviews.containing(file) === now) await session.show(file.toString());
}

export const project: Record<string, Command> = {
  modeOn: onWorktree("mode", { on: true }),
  modeOff: onWorktree("mode", { on: false }),
  status: onWorktree("status"),
  diffAll: onWorktree("diff"),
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
    if (!scope) return;
    const before = session.reviews.of(uri);
    const elsewhere = (await session.run("scope", { uri, scope }))?.uri; // a pull request has its own worktree
    await (elsewhere ? enter(session, elsewhere) : showNewSide(session, before));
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

  setPreview,

  async preview(session, subject) {
    const open = () => session.run("preview", session.worktree(subject));
    // It is refused only for want of a usable URL.
    await open().catch(async () => (await setPreview(session, subject)) && open());
  },
};
