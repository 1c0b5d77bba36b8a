import {
  commands,
  ConfigurationTarget,
  env,
  l10n,
  QuickPickItemKind,
  Uri,
  window,
  workspace,
  type QuickPickItem,
} from "vscode";
import { confirm, tell } from "../messages";
import type { Subject } from "../protocol";
import { nameOf } from "../reviews";
import type { Command, Session } from "../session";
import { SECTION, setting } from "../settings";
import { firstLine } from "../untrusted";
import { commentRow, rejectionRow } from "../views/rows";

interface Choice extends QuickPickItem {
  run?: () => unknown;
}

/** The agent reads the disk. */
async function saveFirst(unsaved: string[]): Promise<boolean> {
  if (!unsaved.length) return true;
  const files = unsaved.map((uri) => Uri.parse(uri));
  const names = files.map((file) => workspace.asRelativePath(file)).join(", ");
  const question = l10n.t("The agent cannot see the unsaved changes in {0}.", names);
  if (!(await confirm(question, l10n.t("Save and Send")))) return false;
  return (await Promise.all(files.map(async (file) => workspace.save(file)))).every(Boolean);
}

async function send(session: Session, order: Subject): Promise<void> {
  if (!(await saveFirst((await session.server.request("queue", { uri: order.uri })).unsaved))) return;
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

/** Shows the queue, under the ways to send it. */
async function submit(session: Session, subject?: Subject, note = ""): Promise<void> {
  const review = session.reviews.of(subject?.uri);
  const { uri } = review;
  const [queue, { agents }, { worktrees }] = await Promise.all([
    session.server.request("queue", { uri }),
    session.server.request("agents", { uri }),
    session.server.request("worktrees", { uri }),
  ]);
  const way = (label: string, order: Subject): Choice => ({
    label,
    run: () => send(session, { uri, note, ...order }),
  });
  const first = agents.find((agent) => agent.default);
  const choices: Choice[] = [
    // With no name, the server can hand the batch to an agent that is already waiting for one.
    way(`$(send) ${first ? l10n.t("Send to {0}", first.name) : l10n.t("Send")}`, {}),
    ...agents
      .filter((one) => one !== first)
      .map(({ name }) => way(`$(send) ${l10n.t("Send to {0}", name)}`, { agent: name })),
    ...(worktrees.some(({ current, queued }) => queued && !current)
      ? [way(`$(run-all) ${l10n.t("Send the queues of all worktrees")}`, { all_worktrees: true })]
      : []),
    {
      label: `$(note) ${note ? firstLine(note) : l10n.t("Add a note…")}`,
      run: async () => {
        const title = l10n.t("A note for the agent (optional)");
        return submit(
          session,
          subject,
          (await window.showInputBox({ title, value: note, ignoreFocusOut: true })) ?? note,
        );
      },
    },
    way(`$(copy) ${l10n.t("Copy the prompt, to paste it yourself")}`, { print: true }),
    {
      label: `$(eye) ${l10n.t("Read the prompt")}`,
      run: () => session.documents.showReport("prompt.md", queue.prompt),
    },
    { label: l10n.t("Queued"), kind: QuickPickItemKind.Separator },
    ...[...queue.comments.map(commentRow), ...queue.rejections.map(rejectionRow)].map(
      ({ label, description, icon, command, subject, line }): Choice => ({
        label: `$(${icon}) ${label}`,
        description,
        run: () => commands.executeCommand(`reviewLsp.${command}`, { ...subject, line }),
      }),
    ),
  ];
  const title = l10n.t("Submit {0}: {1} queued", nameOf(review), queue.comments.length + queue.rejections.length);
  await (await window.showQuickPick(choices, { title, matchOnDescription: true }))?.run?.();
}

export const batches: Record<string, Command> = {
  submit,
  cancel: (session, subject) => session.run("cancel", session.worktree(subject)),
  output: (session) => session.output.show(),
  lastTurn: (session, subject) => session.run("diff", { ...session.worktree(subject), since_batch: true }),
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
