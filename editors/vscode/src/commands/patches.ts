// Opening the multi-file view.

import { l10n, window } from "vscode";
import { patchUri } from "../patches";
import type { Command, Session } from "../session";
import { withoutIcons } from "../untrusted";

export async function showPatch(session: Session, uri: string | undefined, since: string): Promise<void> {
  await session.documents.show(patchUri(session.reviews.of(uri).uri, since));
}

export const patches: Record<string, Command> = {
  diffAll: (session, subject) => showPatch(session, subject?.uri, "baseline"),
  sinceLook: (session, subject) => showPatch(session, subject?.uri, "look"),
  lastTurn: (session, subject) => showPatch(session, subject?.uri, "turn"),
  showTurn: (session, subject) => showPatch(session, subject?.uri, `turn:${subject?.id ?? ""}`),
  caughtUp: (session, subject) => session.run("caughtUp", session.worktree(subject)),

  async since(session, subject) {
    const { uri } = session.worktree(subject);
    const { choices } = await session.server.request("changes", { uri, since: "look" });
    const items = choices.map(({ since, title }) => ({ label: withoutIcons(title), since }));
    const [other, title] = [{ label: l10n.t("Another…"), since: "" }, l10n.t("Show Changes Since…")];
    const item = await window.showQuickPick([...items, other], { title });
    const since = item === other ? await window.showInputBox({ title, prompt: "round:A..B" }) : item?.since;
    if (!since) return;
    await session.server.request("changes", { uri, since }); // a refusal reads better here than in an empty tab
    await showPatch(session, uri, since);
  },

  async tour(session, subject) {
    const { uri } = session.worktree(subject);
    if (await session.run("tour", { uri })) await showPatch(session, uri, "tour");
  },
};
