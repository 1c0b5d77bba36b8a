// The server's messages name terminal commands. Where the extension has the same, a message offers that instead.

import { titleOf } from "./manifest";

const BATCH_ID = / b[0-9a-f]{8}$/;
const COMMANDS: Record<string, string> = {
  "batch cancel": "cancel",
  "batch list": "batches.focus",
  "batch release": "release",
  "batch report": "report",
  "batch settle": "settle",
  "batch show": "batches.focus",
  "batch undo": "undoTurn",
  check: "checkScope",
  "comment list": "comments.focus",
  diff: "diffAll",
  doctor: "doctor",
  "finding list": "findings.focus",
  ignores: "ignores",
  log: "log",
  "preview URL": "setPreview",
  scope: "scope",
  "scope auto": "scope",
  "scope pr:NUMBER": "scope",
  status: "status",
  step: "step",
  submit: "submit",
  tour: "tour",
  undo: "undo",
  "undo --skip": "undoSkip",
  "verify --list": "verify",
};

export interface Button {
  title: string;
  command: string;
}

export function withButtons(message: string): { text: string; buttons: Button[] } {
  const buttons = new Map<string, Button>();
  const text = message.replace(/`review-lsp ([^`]+)`/g, (whole, words: string) => {
    const name = COMMANDS[words.replace(BATCH_ID, "")];
    const command = `reviewLsp.${name ?? ""}`;
    const title = titleOf(command);
    if (!title) return whole;
    buttons.set(command, { title, command });
    return `“${title}”`;
  });
  return { text, buttons: [...buttons.values()] };
}
