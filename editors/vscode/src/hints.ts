// The server's messages name terminal commands. Where the extension has the same, a message offers that instead.

import { titleOf } from "./manifest";

const BATCH_ID = /(?<= )b[0-9a-f]{8}$/;
const COMMANDS: Record<string, string> = {
  "batch cancel": "cancel",
  "batch cancel ID": "cancelTurn",
  "batch list": "batches.focus",
  "batch release": "release",
  "batch release ID": "release",
  "batch report": "report",
  "batch report ID": "report",
  "batch settle": "settle",
  "batch settle ID": "settle",
  "batch show": "batches.focus",
  "batch show ID": "showTurn",
  "batch undo": "undoTurn",
  "batch undo ID": "undoTurn",
  check: "checkScope",
  "comment list": "comments.focus",
  diff: "diffAll",
  doctor: "doctor",
  "finding list": "findings.focus",
  "finding list --dismissed": "findings.focus",
  ignores: "ignores",
  "ignores --accept": "ignores",
  log: "log",
  "preview URL": "setPreview",
  scope: "scope",
  "scope auto": "scope",
  "scope pr:NUMBER": "scope",
  status: "status",
  step: "step",
  submit: "submit",
  "submit --new": "submit",
  "submit --print": "submit",
  tour: "tour",
  undo: "undo",
  "undo --skip": "undoSkip",
  "verify --list": "verify",
};

/** Only these, since a message may quote an agent, and a button must not offer a verdict on its word. */
const NAMED = ["nextHunk", "restart", "doctor", "checkScope", "report"];

export interface Button {
  title: string;
  command: string;
  /** The batch that the message names. */
  id?: string;
}

export function withButtons(message: string): { text: string; buttons: Button[] } {
  const buttons = new Map<string, Button>();
  const text = message.replace(/`review-lsp ([^`]+)`/g, (whole, words: string) => {
    const name = COMMANDS[words.replace(BATCH_ID, "ID")];
    const command = `reviewLsp.${name ?? ""}`;
    const title = titleOf(command);
    if (!title) return whole;
    buttons.set(command, { title, command, id: BATCH_ID.exec(words)?.[0] });
    return `“${title}”`;
  });
  // The extension's own messages name commands as the palette does.
  for (const [, title = ""] of message.matchAll(/“[^“”:]+: ([^“”]+)”/g)) {
    const command = NAMED.map((name) => `reviewLsp.${name}`).find((id) => titleOf(id) === title);
    if (command) buttons.set(command, { title, command });
  }
  return { text, buttons: [...buttons.values()] };
}
