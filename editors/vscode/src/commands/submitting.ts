// The queue, and the ways to send it.

import { commands, env, l10n, QuickPickItemKind, Uri, window, workspace, type QuickPickItem } from "vscode";
import { confirm, tell, warn } from "../messages";
import type { Requests } from "../protocol";
import type { Subject } from "../subject";
import { nameOf } from "../reviews";
import type { Session } from "../session";
import { setting } from "../settings";
import { firstLine, withoutIcons } from "../untrusted";
import { commentRow, rejectionRow } from "../views/rows";

type Queue = Requests["queue"];

interface Choice extends QuickPickItem {
  run?: () => unknown;
}

/** Shows the queue, under the ways to send it. */
export async function submit(session: Session, subject?: Subject, note = ""): Promise<void> {
  const review = session.reviews.of(subject?.uri);
  const { uri } = review;
  const [queue, { agents }, { worktrees }] = await Promise.all([
    session.server.request("queue", { uri }),
    session.server.request("agents", { uri }),
    session.server.request("worktrees", { uri }),
  ]);
  const way = (label: string, order: Subject): Choice => ({
    label,
    run: () => send(session, { uri, note, ...order }, [uri]),
  });
  const first = agents.find((agent) => agent.default);
  const waiting = worktrees.filter(({ queued }) => queued);
  const everywhere: Choice = {
    label: `$(run-all) ${l10n.t("The queues of all worktrees…")}`,
    run: () => submitAll(session, { uri, note, all_worktrees: true }, waiting),
  };
  await offer(l10n.t("Submit {0}: {1} queued", nameOf(review), sizeOf(queue)), [
    // With no name, the server can hand the batch to an agent that is already waiting for one.
    {
      ...way(
        `$(${queue.recipient.is_second ? "warning" : "send"}) ${first ? l10n.t("Send to {0}", first.name) : l10n.t("Send")}`,
        {},
      ),
      detail: withoutIcons(queue.recipient.text),
    },
    ...agents
      .filter((one) => one !== first)
      .map(({ name }) => way(`$(send) ${l10n.t("Send to {0}", name)}`, { agent: name })),
    ...(first ? [way(`$(send) ${l10n.t("Send to {0} in a new conversation", first.name)}`, { fresh: true })] : []),
    ...(waiting.some(({ current }) => !current) ? [everywhere] : []),
    {
      label: `$(note) ${note ? firstLine(note) : l10n.t("Add a note…")}`,
      run: async () => {
        const title = l10n.t("A note for the agent (optional)");
        const typed = await window.showInputBox({ title, value: note, ignoreFocusOut: true });
        return submit(session, { uri }, typed ?? note);
      },
    },
    way(`$(copy) ${l10n.t("Copy the prompt, to paste it yourself")}`, { print: true }),
    {
      label: `$(eye) ${l10n.t("Read the prompt")}`,
      run: () => session.documents.showReport("prompt.md", { text: queue.prompt }),
    },
    ...listed(l10n.t("Queued"), queue),
  ]);
}

async function submitAll(session: Session, order: Subject, worktrees: { uri: string; root: string }[]): Promise<void> {
  const uris = worktrees.map(({ uri }) => uri);
  const queues = await Promise.all(
    worktrees.map(async ({ uri, root }) => ({ root, ...(await session.server.request("queue", { uri })) })),
  );
  const size = queues.reduce((sum, queue) => sum + sizeOf(queue), 0);
  await offer(l10n.t("Submit all worktrees: {0} queued", size), [
    {
      label: `$(run-all) ${l10n.t("Send each queue to an agent in its worktree")}`,
      run: () => send(session, order, uris),
    },
    ...queues.flatMap((queue) => listed(nameOf(queue), queue)),
  ]);
}

async function offer(title: string, choices: Choice[]): Promise<void> {
  await (await window.showQuickPick(choices, { title, matchOnDescription: true }))?.run?.();
}

function sizeOf({ comments, rejections }: Queue): number {
  return comments.length + rejections.length;
}

function listed(heading: string, { comments, rejections }: Queue): Choice[] {
  return [
    { label: heading, kind: QuickPickItemKind.Separator },
    ...[...comments.map(commentRow), ...rejections.map(rejectionRow)].map(
      ({ label, description, icon, command, subject, line }): Choice => ({
        label: `$(${icon}) ${label}`,
        description,
        run: () => commands.executeCommand(`reviewLsp.${command}`, { ...subject, line }),
      }),
    ),
  ];
}

async function send(session: Session, order: Subject, worktrees: string[]): Promise<void> {
  // Saving these could overwrite another program's work: VS Code notices a conflict only if the file's size changed.
  const hidden = worktrees.flatMap((uri) => session.reviews.all.find((review) => review.uri === uri)?.hidden ?? []);
  if (hidden.length)
    throw new Error(
      l10n.t(
        "Nothing was sent: {0} changed on disk under your unsaved edits. Compare the two first.",
        hidden.join(", "),
      ),
    );
  const queues = await Promise.all(worktrees.map((uri) => session.server.request("queue", { uri })));
  if (!(await saveFirst(queues.flatMap(({ unsaved }) => unsaved)))) return;
  if (order.print) {
    const text = (await session.server.execute("submit", order))?.text;
    if (!text) return;
    await env.clipboard.writeText(text);
    tell(
      l10n.t(
        "The prompt is on the clipboard. When the agent is done, copy its reply and run “Review: Paste the Agent’s Reply”.",
      ),
    );
  } else {
    session.output.show(true);
    await session.run("submit", {
      model: setting("model") || undefined,
      effort: setting("effort") || undefined,
      ...order,
    });
  }
}

/** The agent reads the disk. */
async function saveFirst(unsaved: string[]): Promise<boolean> {
  if (!unsaved.length) return true;
  const files = unsaved.map((uri) => Uri.parse(uri));
  const names = files.map((file) => workspace.asRelativePath(file)).join(", ");
  const question = l10n.t("The agent cannot see the unsaved changes in {0}.", names);
  if (!(await confirm(question, l10n.t("Save and Send")))) return false;
  const isSaved = (await Promise.all(files.map(async (file) => workspace.save(file)))).every(Boolean);
  if (!isSaved) warn(l10n.t("Nothing was sent, because {0} could not be saved. Save, then submit again.", names));
  return isSaved;
}
