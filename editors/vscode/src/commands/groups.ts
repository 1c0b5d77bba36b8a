import { l10n } from "vscode";
import { newLines } from "../places";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { setting } from "../settings";
import { showPatch } from "./patches";
import { hunkHere, inTurn, moveOn } from "./verdicts";
import { askText } from "./writing";

/** A command on the group that was clicked, or else on the one that explains the hunk at the cursor. */
function onGroup(act: (session: Session, subject: Subject) => Promise<unknown>, verb?: "accept" | "reject"): Command {
  return async (session, subject) => {
    if (subject) return act(session, { uri: subject.uri, id: subject.id });
    const { uri, hunk, state } = await hunkHere(session);
    const move = state.moves.find(({ side, line, end_line }) => {
      const [start, count] = side === "old" ? [hunk.old_start, hunk.old_lines] : [hunk.new_start, hunk.new_lines];
      return count && line < start + count && start <= end_line;
    });
    const id = hunk.group ?? move?.group;
    if (!id) throw new Error(l10n.t("No group explains this hunk."));
    const result = await act(session, { uri, id });
    if (!result || !verb) return;
    // What differed in moved code is a hunk now, and may come earlier in the reading order.
    const [differs] = verb === "accept" && move?.group === id && setting("moveOn") ? move.differs : [];
    if (differs) await session.goTo((move?.side === "old" ? move.other_uri : uri) ?? "", newLines(differs)[0]);
    else await moveOn(session);
  };
}

export function commentOnGroup(session: Session, uri?: string, id?: string): Promise<void> {
  return askText(l10n.t("Comment on the Group"), (text) => session.run("commentGroup", { uri, id, text }));
}

export const groups: Record<string, Command> = {
  acceptGroup: inTurn(onGroup((session, subject) => session.run("accept", subject), "accept")),
  rejectGroup: inTurn(onGroup((session, subject) => session.run("reject", subject), "reject")),
  showGroup: onGroup((session, { uri, id }) => showPatch(session, uri, `group:${id ?? ""}`)),
  commentGroup: onGroup((session, { uri, id }) => commentOnGroup(session, uri, id)),

  async acceptFormatting(session, subject) {
    const { uri } = session.worktree(subject);
    const id = (await session.server.request("groups", { uri })).groups.find(({ kind }) => kind === "format")?.id;
    if (!id) throw new Error(l10n.t("No change is only formatting."));
    await session.run("accept", { uri, id });
  },
};
