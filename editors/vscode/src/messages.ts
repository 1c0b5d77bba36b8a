// How the person is told things.

import { commands, l10n, window, type Disposable } from "vscode";
import type { MessageActionItem, ShowMessageRequestParams } from "vscode-languageclient";
import { withoutIcons, withoutLinks } from "./untrusted";

const TOAST_LIMIT = 300; // a notification cuts longer text, and joins lines

let lastWhisper: Disposable | undefined;

/** For what needs no attention. */
export function whisper(text: string): void {
  lastWhisper?.dispose();
  lastWhisper = window.setStatusBarMessage(withoutIcons(text), 5000);
}

/** A notification shows only its first words unless it has a button. */
function unfolding(text: string): string[] {
  return text.length > 50 ? [l10n.t("OK")] : [];
}

export function tell(text: string): void {
  void window.showInformationMessage(withoutLinks(text), ...unfolding(text));
}

export function warn(text: string): void {
  void window.showWarningMessage(withoutLinks(text), ...unfolding(text));
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function confirm(question: string, yes: string): Promise<boolean> {
  return (await window.showWarningMessage(question, { modal: true }, yes)) === yes;
}

/** A question that comes `unbidden` must not take the keyboard: an Enter meant for the code would answer it. */
export async function ask(question: ShowMessageRequestParams, unbidden: boolean): Promise<MessageActionItem | null> {
  const { message, actions = [] } = question;
  if (unbidden) {
    const start = withoutLinks(message.slice(0, TOAST_LIMIT).replaceAll("\n", " ↵ "));
    if (message.length <= TOAST_LIMIT) return (await window.showWarningMessage(start, ...actions)) ?? null;
    if (!(await window.showWarningMessage(start, l10n.t("Read and Answer…")))) return null;
  }
  // A dialog has a Cancel of its own.
  const others = actions.filter(({ title }) => title !== l10n.t("Cancel"));
  return (await window.showWarningMessage(message, { modal: true }, ...others)) ?? null;
}

export async function explainMissingServer(program: string): Promise<void> {
  const [again, locate] = [l10n.t("Try Again"), l10n.t("Set Its Path")];
  const message = l10n.t(
    "The review server, {0}, was not found. Install it with “pipx install .” in a clone of review-lsp, or set its path.",
    program,
  );
  const choice = await window.showErrorMessage(withoutLinks(message), again, locate);
  if (choice === again) await commands.executeCommand("reviewLsp.restart");
  if (choice === locate) await commands.executeCommand("workbench.action.openSettings", "reviewLsp.server");
}
