import { l10n, ProcessExecution, Task, TaskRevealKind, tasks, TaskScope, Uri, window, workspace } from "vscode";
import { codeEditor, subjectHere } from "../places";
import type { Finding } from "../protocol";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { setting } from "../settings";
import { firstLine } from "../untrusted";
import { hunkHere } from "./verdicts";

/** A command on the finding that was clicked, or is under the cursor, or else is picked from a list. */
function onFinding(act: (session: Session, subject: Subject) => unknown): Command {
  return async (session, subject) => {
    if (subject) return act(session, subject);
    const { findings } = await session.server.request("findings", session.worktree());
    if (!findings.length) throw new Error(l10n.t("No findings"));
    const here = findings.filter(isUnderCursor);
    const items = (here.length ? here : findings).map(({ id, uri, title, path, shown_line }) => ({
      label: firstLine(title),
      description: `${path}:${shown_line}`,
      subject: { uri, id },
    }));
    const item = here.length === 1 ? items[0] : await window.showQuickPick(items, { title: l10n.t("Which Finding?") });
    return item && act(session, item.subject);
  };
}

function isUnderCursor({ uri, shown_line, shown_end_line }: Finding): boolean {
  const editor = codeEditor();
  const line = (editor?.selection.active.line ?? -1) + 1;
  return editor?.document.uri.toString() === uri && shown_line <= line && line <= shown_end_line;
}

async function hunkSubject(session: Session): Promise<Subject> {
  const { uri, hunk } = await hunkHere(session);
  return { uri, hunk: hunk.id };
}

const lastRuns = new Map<string, string | undefined>(); // by worktree

export const findings: Record<string, Command> = {
  dismiss: onFinding((session, subject) => session.run("dismiss", subject)),
  restore: (session, subject) => session.run("restore", subject ?? {}),
  fix: onFinding((session, subject) => session.run("fix", subject)),
  promote: onFinding(async (session, subject) => {
    const id = (await session.run("promote", subject))?.id ?? undefined;
    await session.threads.refresh(session.reviews.of(subject.uri));
    const { comment } = session.threads.get(id) ?? {};
    if (comment?.uri) await session.goTo(comment.uri, comment.shown_line);
    session.threads.setEditing({ id }, true);
  }),

  checkHunk: async (session) => session.run("check", await hunkSubject(session)),
  checkFile: (session, subject = subjectHere()) => session.run("check", { uri: subject.uri }),
  explainHunk: async (session) => session.run("explain", await hunkSubject(session)),
  explainFile: (session, subject = subjectHere()) => session.run("explain", { uri: subject.uri }),

  async checkScope(session, subject) {
    const presets = [
      { label: l10n.t("Balanced"), description: l10n.t("All changes but generated files"), preset: "balanced" },
      { label: l10n.t("Economical"), description: l10n.t("Only the hunks that look risky"), preset: "economical" },
      { label: l10n.t("Deep"), description: l10n.t("With whole files as context"), preset: "deep" },
      { label: l10n.t("Describe what to review…") },
    ];
    const item = await window.showQuickPick(presets, { title: l10n.t("AI Review") });
    if (!item) return;
    const { preset } = item;
    const request = preset ? undefined : await window.showInputBox({ title: item.label, ignoreFocusOut: true });
    if (!(preset ?? request)) return;
    const { uri } = session.worktree(subject);
    lastRuns.set(uri, (await session.run("check", { uri, preset, request }))?.id ?? undefined);
  },

  queueSummary(session, subject) {
    const { uri } = session.worktree(subject);
    const id = lastRuns.get(uri);
    if (!id) throw new Error(l10n.t("Run “Review: AI Review…” first."));
    return session.run("queueSummary", { uri, id });
  },

  /** The command line shows the exact command and asks. A task's terminal, unlike another, stays open afterwards. */
  async verify(session, subject) {
    const name = (subject?.name as string | undefined) ?? subject?.id ?? "";
    // VS Code expands ${…} in a task's arguments, and the name may be the repository's. Without one, `verify` asks.
    const args = /^\w[\w.-]*$/.test(name) ? ["verify", name] : ["verify"];
    const { root } = session.reviews.of(subject?.uri);
    const scope = workspace.getWorkspaceFolder(Uri.file(root)) ?? TaskScope.Workspace;
    const execution = new ProcessExecution(setting("server"), args, { cwd: root });
    const task = new Task({ type: "process" }, scope, l10n.t("Verify"), "review-lsp", execution, []);
    task.presentationOptions = { reveal: TaskRevealKind.Always, focus: true, echo: false, clear: true };
    await tasks.executeTask(task);
  },
};
