// Commands on the review as a whole.

import { commands, l10n, window } from "vscode";
import { confirm, describe, tell } from "../messages";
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

async function stepBy(session: Session, subject: Subject | undefined, how: Subject): Promise<void> {
  const worktree = session.worktree(subject);
  await session.run("step", { ...worktree, ...how });
  await enter(session, worktree.uri);
}

let unusedMessage = ""; // of a commit that failed, as in a hook

export const project: Record<string, Command> = {
  modeOn: onWorktree("mode", { on: true }),
  modeOff: onWorktree("mode", { on: false }),
  status: onWorktree("status"),
  export: onWorktree("export"),
  merge: onWorktree("merge"),
  stage: onWorktree("stage"),
  step: (session, subject) => stepBy(session, subject, {}),
  stepBack: (session, subject) => stepBy(session, subject, { back: true }),
  stepStop: (session, subject) => stepBy(session, subject, { stop: true }),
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

  async commit(session, subject) {
    const message = await window.showInputBox({
      title: l10n.t("Commit What Is Accepted"),
      prompt: l10n.t("The commit’s message. Unreviewed changes stay out of it."),
      value: unusedMessage,
      ignoreFocusOut: true,
    });
    if (!message) return;
    unusedMessage = message;
    try {
      await session.run("commit", { ...session.worktree(subject), message });
      unusedMessage = "";
    } catch (error) {
      const text = describe(error);
      if (text.includes("\n")) await session.documents.showReport("commit.txt", { text });
      throw error;
    }
  },

  async ignores(session, subject) {
    const worktree = session.worktree(subject);
    const result = await session.server.execute("ignores", worktree);
    if (!result?.text) return tell(result?.message ?? "");
    if (await confirm(`${l10n.t("These rules keep files out of the review:")}\n${result.text}`, l10n.t("Accept")))
      await session.run("ignores", { ...worktree, accept: true });
  },

  /** Shows the open report again, or else the open file's changes, with secrets in place of their masks. */
  reveal(session) {
    const document = window.activeTextEditor?.document.uri;
    const { verb, args } = (document && session.documents.reportIn(document)) ?? {};
    if (verb === "diff") return session.run("diff", { ...args, reveal: true });
    return session.run("diff", { uri: activeFile()?.toString() ?? session.worktree().uri, reveal: true });
  },

  setPreview,

  async preview(session, subject) {
    const open = () => session.run("preview", session.worktree(subject));
    // It is refused only for want of a usable URL.
    await open().catch(async () => (await setPreview(session, subject)) && open());
  },
};
