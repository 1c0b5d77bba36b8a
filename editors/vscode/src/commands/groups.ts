import { l10n } from "vscode";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { hunkHere, moveOn } from "./verdicts";
import { askText } from "./writing";

/** A command on the group that was clicked, or else on the one that explains the hunk at the cursor. */
function onGroup(act: (session: Session, subject: Subject) => Promise<unknown>, movesOn = false): Command {
  return async (session, subject) => {
    if (subject) return act(session, { uri: subject.uri, id: subject.id });
    const { uri, hunk, state } = await hunkHere(session);
    const move = state.moves.find(({ line, end_line }) => line <= hunk.end_line && hunk.line <= end_line);
    const id = hunk.group ?? move?.group;
    if (!id) throw new Error(l10n.t("No group explains this hunk."));
    if ((await act(session, { uri, id })) && movesOn) await moveOn(session);
  };
}

export const groups: Record<string, Command> = {
  acceptGroup: onGroup((session, subject) => session.run("accept", subject), true),
  rejectGroup: onGroup((session, subject) => session.run("reject", subject), true),
  showGroup: onGroup((session, { uri, id }) => session.run("diff", { uri, group: id })),

  commentGroup: onGroup((session, subject) =>
    askText(l10n.t("Comment on the Group"), (text) => session.run("commentGroup", { ...subject, text })),
  ),

  async acceptFormatting(session, subject) {
    const { uri } = session.worktree(subject);
    const id = (await session.server.request("groups", { uri })).groups.find(({ kind }) => kind === "format")?.id;
    if (!id) throw new Error(l10n.t("No change is only formatting."));
    await session.run("accept", { uri, id });
  },
};
