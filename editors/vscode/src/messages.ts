// How the person is told things.

import { commands, l10n, window, type Disposable, type MessageItem } from "vscode";
import { withButtons, type Button } from "./hints";
import { withoutIcons, withoutLinks } from "./untrusted";

let lastWhisper: Disposable | undefined;

/** For what needs no attention. */
export function whisper(text: string): void {
  lastWhisper?.dispose();
  lastWhisper = window.setStatusBarMessage(withoutIcons(text), 5000);
}

export function tell(message: string): void {
  void notify(window.showInformationMessage, message);
}

export function warn(message: string): void {
  void notify(window.showWarningMessage, message);
}

async function notify(show: typeof window.showWarningMessage, message: string): Promise<void> {
  const { text, buttons } = withButtons(message);
  // A notification shows only its first words unless it has a button.
  const items: (MessageItem & Partial<Button>)[] =
    !buttons.length && text.length > 50 ? [{ title: l10n.t("OK") }] : buttons;
  const { command, id } = (await show(withoutLinks(text), ...items)) ?? {};
  if (command) await commands.executeCommand(command, ...(id ? [{ id }] : []));
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function confirm(question: string, yes: string): Promise<boolean> {
  return (await window.showWarningMessage(question, { modal: true }, yes)) === yes;
}

export async function explainMissingServer(program: string): Promise<void> {
  const [again, locate] = [l10n.t("Try Again"), l10n.t("Set Its Path")];
  const message = l10n.t(
    "The review server, {0}, was not found. Install it with “pipx install .” in a clone of review-lsp and run “review-lsp setup vscode”, or set its path.",
    program,
  );
  const choice = await window.showErrorMessage(withoutLinks(message), again, locate);
  if (choice === again) await commands.executeCommand("reviewLsp.restart");
  if (choice === locate) await commands.executeCommand("workbench.action.openSettings", "reviewLsp.server");
}
