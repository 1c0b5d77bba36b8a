// Registers the commands. The language client registers the server's own as `review-lsp.…`, so these are `reviewLsp.…`.

import { commands, l10n, Uri, window, type Disposable } from "vscode";
import { versionOf } from "../documents";
import { isInMenu } from "../manifest";
import { describe, warn } from "../messages";
import { putCursor } from "../places";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { batches } from "./batches";
import { comments } from "./comments";
import { findings } from "./findings";
import { groups } from "./groups";
import { inPatch } from "./inPatch";
import { goTo, navigation } from "./navigation";
import { patches } from "./patches";
import { project } from "./project";
import { sharing } from "./sharing";
import { inTurn, verdicts } from "./verdicts";
import { writing } from "./writing";

const COMMANDS: Record<string, Command> = {
  ...navigation,
  ...verdicts,
  ...groups,
  ...patches,
  ...comments,
  ...findings,
  ...batches,
  ...project,
  ...sharing,
};

/** Lenses and code actions for which VS Code has something better than the server's way. */
const INTERCEPTED: Record<string, Command | undefined> = {
  ...Object.fromEntries(
    ["comment", "commentGroup", "reply", "edit", "promote", "reject", "evidence", "submit", "verify"].map((verb) => [
      verb,
      COMMANDS[verb],
    ]),
  ),
  goTo,
  next: navigation.nextHunk,
  diff: (session, subject) =>
    subject?.group
      ? groups.showGroup?.(session, { uri: subject.uri, id: subject.group as string })
      : navigation.openDiff?.(session, subject),
};

async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    warn(describe(error));
  }
}

/** A row or a message carries its subject. An editor's menus give only the file, and mean the cursor. */
function subjectOf(session: Session, clicked: unknown): Subject | undefined {
  if (!clicked || typeof clicked !== "object" || clicked instanceof Uri) return undefined;
  if ("subject" in clicked) return clicked.subject as Subject;
  const thread = "thread" in clicked ? clicked.thread : clicked;
  return (session.threads.subjectOf(thread) ?? clicked) as Subject;
}

/** During a refresh, a row's button comes without its row. It must not act on the cursor instead. */
function hasLostItsRow(command: string, args: unknown[]): boolean {
  return args.length > 0 && !args[0] && isInMenu("view/item/context", command) && !isInMenu("view/title", command);
}

async function dispatch(session: Session, name: string, subject?: Subject): Promise<unknown> {
  await session.patches.reportSeen(); // a verdict may depend on it
  const [editor, command] = [window.activeTextEditor, inPatch[name]];
  if (subject || !command || !editor || versionOf(editor.document.uri) !== "patch")
    return COMMANDS[name]?.(session, subject);
  return inTurn(() => {
    const patch = session.patches.in(editor.document);
    if (!patch) throw new Error(l10n.t("The view was out of date. Look at it again."));
    return command(session, editor, patch);
  })(session);
}

export function registerCommands(session: Session): Disposable[] {
  session.server.onCommand = (verb, args) => {
    const command = args.text === undefined ? INTERCEPTED[verb] : undefined;
    return attempt(() => (command ? command(session, args) : session.run(verb, args)));
  };
  const register = (name: string, action: (clicked: never) => unknown) =>
    commands.registerCommand(`reviewLsp.${name}`, (...args: unknown[]) => {
      if (hasLostItsRow(`reviewLsp.${name}`, args)) return warn(l10n.t("The list changed just then. Try again."));
      return attempt(() => action(args[0] as never));
    });
  return [
    ...Object.keys(COMMANDS).map((name) =>
      register(name, (clicked) => dispatch(session, name, subjectOf(session, clicked))),
    ),
    register("atLine", ({ line, name }: { line: number; name: string }) => {
      if (window.activeTextEditor) putCursor(window.activeTextEditor, line + 1);
      return dispatch(session, name);
    }),
    register("answer", (link) => session.server.questions.answer(link)),
    ...Object.entries(writing).map(([name, run]) => register(name, (clicked) => run(session, clicked))),
  ];
}
