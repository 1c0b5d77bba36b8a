// Questions to the person: confirmations, and an agent's requests for permission.

import { EventEmitter, l10n, ProgressLocation, window, type CancellationToken } from "vscode";
import type { MessageActionItem, ShowMessageRequestParams } from "vscode-languageclient";
import { withoutLinks } from "./untrusted";

const TOAST_LIMIT = 300; // a notification cuts longer text, and joins lines

type Question = Pick<ShowMessageRequestParams, "message" | "actions">;
type Answer = MessageActionItem | null;

export class Questions {
  private readonly waiting = new Map<number, { question: Question; settle: (answer: Answer) => void }>();
  private lastId = 0;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  get count(): number {
    return this.waiting.size;
  }

  /** For a question that comes at any moment. It must not take the keyboard, or an Enter could answer it. */
  async post(question: Question, withdrawn: CancellationToken): Promise<Answer> {
    const id = ++this.lastId;
    const answer = new Promise<Answer>((settle) => this.waiting.set(id, { question, settle }));
    const dismiss = () => this.waiting.get(id)?.settle(null);
    withdrawn.onCancellationRequested(dismiss);
    this.changed.fire();
    // Of all notifications, an extension can take away only one that shows progress.
    const toast = { location: ProgressLocation.Notification, title: withAnswers(question, id), cancellable: true };
    await window.withProgress(toast, (_progress, cancelled) => {
      cancelled.onCancellationRequested(dismiss);
      return answer;
    });
    this.waiting.delete(id);
    this.changed.fire();
    return answer;
  }

  /** Without a `choice`, it shows the question in full. Without an `id`, that is the oldest one. */
  async answer({ id, choice }: { id?: number; choice?: number } = {}): Promise<void> {
    const { question, settle } = (id ? this.waiting.get(id) : [...this.waiting.values()][0]) ?? {};
    if (!question) return;
    const answer = choice === undefined ? await askNow(question) : question.actions?.[choice];
    if (answer) settle?.(answer);
  }

  dismissAll(): void {
    for (const { settle } of this.waiting.values()) settle(null);
  }
}

export async function askNow({ message, actions = [] }: Question): Promise<Answer> {
  const others = actions.filter(({ title }) => title !== l10n.t("Cancel")); // a dialog has its own
  return (await window.showWarningMessage(message, { modal: true }, ...others)) ?? null;
}

function withAnswers({ message, actions = [] }: Question, id: number): string {
  const link = (title: string, choice?: number) =>
    `[${title}](command:reviewLsp.answer?${encodeURIComponent(JSON.stringify([{ id, choice }]))})`;
  // A bracket in an agent's words would move the bounds of a link.
  const hasBrackets = [message, ...actions.map(({ title }) => title)].some((text) => /[[\]]/.test(text));
  const links =
    hasBrackets || message.length > TOAST_LIMIT
      ? [link(l10n.t("Read and Answer…"))]
      : actions.map(({ title }, choice) => link(title, choice));
  return `${withoutLinks(message.slice(0, TOAST_LIMIT).replaceAll("\n", " ↵ "))} — ${links.join(" · ")}`;
}
