// Registers the commands. The language client registers the server's own as `review-lsp.…`, so these are `reviewLsp.…`.

import { commands, Uri, type Disposable } from "vscode";
import { describe, warn } from "../messages";
import type { Subject } from "../subject";
import type { Command, Session } from "../session";
import { batches } from "./batches";
import { comments } from "./comments";
import { findings } from "./findings";
import { navigation } from "./navigation";
import { project } from "./project";
import { verdicts } from "./verdicts";
import { writing } from "./writing";

const COMMANDS: Record<string, Command> = {
  ...navigation,
  ...verdicts,
  ...comments,
  ...findings,
  ...batches,
  ...project,
};

/** Lenses and code actions for which VS Code has something better than the server's way. */
const INTERCEPTED: Record<string, Command | undefined> = {
  ...Object.fromEntries(
    ["comment", "reply", "edit", "promote", "reject", "evidence", "submit", "verify"].map((verb) => [
      verb,
      COMMANDS[verb],
    ]),
  ),
  next: navigation.nextHunk,
  diff: navigation.openDiff,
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

export function registerCommands(session: Session): Disposable[] {
  session.server.onCommand = (verb, args) => {
    const command = args.text === undefined ? INTERCEPTED[verb] : undefined;
    return attempt(() => (command ? command(session, args) : session.run(verb, args)));
  };
  const register = (name: string, action: (clicked: never) => unknown) =>
    commands.registerCommand(`reviewLsp.${name}`, (clicked: never) => attempt(() => action(clicked)));
  return [
    ...Object.entries(COMMANDS).map(([name, run]) =>
      register(name, (clicked) => run(session, subjectOf(session, clicked))),
    ),
    ...Object.entries(writing).map(([name, run]) => register(name, (clicked) => run(session, clicked))),
  ];
}
